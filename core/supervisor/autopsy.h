/* Tells from a dead worker's board whose fault its death was. */
#pragma once

#include "model/result.h"
#include "supervisor/child.h"

/* A failure if it died in a launch with memory to spare, else an error; if it died loading a
 * plugin, the message starts with the plugin's path. The strings go into `owner`. */
result autopsy(arena *owner, const board *shared, const demise *end);
