/* Tries a few candidates: all are built and checked side by side, then timed one at a time. */
#pragma once

#include "driver/candidate.h"
#include "supervisor/turn.h"

typedef struct heat {
    crew *workers; /* with the test open */
    size_t seats;  /* how many of them to use */
    const timed_cases *cases;
    arena *owner;
} heat;

/* Sets the failure of each candidate that fails. `built_by` gets the seat that holds each build. */
void heat_build(const heat *self, candidate *const *all, size_t count, size_t *built_by);

/* Times one of them while every other worker is stopped. `leader` may be NULL. */
void heat_time(const heat *self, candidate *next, size_t seat, const candidate *leader);
