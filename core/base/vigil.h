/* A clock that runs only while one process keeps winding it, so it stands still while a job is
 * suspended. Others may read it in shared memory, and need not wake in any order. */
#pragma once

#include <stdatomic.h>

/* Starts as {0}. */
typedef struct vigil {
    _Atomic double lost;  /* how far it is behind machine_seconds */
    _Atomic double limit; /* the reading at which it runs down */
} vigil;

typedef struct moment {
    double real, watched; /* by machine_seconds, and by the vigil */
} moment;

moment vigil_read(const vigil *self);

/* Lets it run for `seconds` from now, and returns its reading. */
double vigil_wind(vigil *self, double seconds);
