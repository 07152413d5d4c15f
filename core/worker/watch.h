/* Keeps the board up to date, so that the supervisor can tell what a dead worker was doing. */
#pragma once

#include <opvet/device.h>

#include "model/protocol.h"

/* Maps the board, and has fatal signals leave their address on it. NULL if there is no board. */
board *watch_start(void);

/* Starts a phase that may last `seconds`. Returns the time now. */
moment watch_enter(board *shared, phase next, double seconds);

/* Lets the current phase last its time and `allowance` more, from now. */
void watch_restart_clock(double allowance);

/* The seconds after which a plugin's hook is taken to hang. */
static inline double watch_patience(size_t elements) { return 120 + 1e-5 * (double)elements; }

void watch_set_subject(board *shared, const char *subject, bool is_case);

/* Ends the worker, in the middle of a launch, over a fault that has ruined its device. */
_Noreturn void watch_give_up(board *shared, const opvet_observation *seen);

/* Ends a process that a kernel forked and that came back from the launch. */
void watch_end_forks(void);
