/* What `--build-only --dump` hands to an outside tuner: a folder for each case, with the kernel,
 * its inputs, the expected outputs and how to call it. */
#pragma once

#include "worker/launcher.h"

/* For a case whose kernel is the launcher's current one. It uses no memory of the device. */
bool handover_write(launcher *kernel, planned *next, cause *why);
