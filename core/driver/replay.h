/* The shell command that runs a failure again, from any directory. */
#pragma once

#include "driver/agenda.h"

/* Appends the command for one case or, if `encoded` is NULL, for all of the fixture's. */
void replay_write(const char *command, const suite *from, const fixture *item, const test *asked,
                  const char *encoded, text *out);
