/* A bar with an estimate, on standard error, for long work that someone is watching. */
#pragma once

#include <pthread.h>

#include "base/text.h"

/* Starts as {0}. Where standard error is no terminal, the functions do nothing. */
typedef struct progress {
    bool is_on, is_ending, is_drawn, is_held;
    pthread_t painter; /* it goes on while the first thread waits for a worker */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    double started, moved; /* when it began, and when the share last grew */
    size_t steps, steps_done;
    double share_of_step;
    char label[96];
} progress;

/* Whether the descriptor is a terminal that takes escape sequences. */
bool progress_is_terminal(int descriptor);

void progress_start(progress *self, size_t steps);
void progress_stop(progress *self);

void progress_begin_step(progress *self, const char *label);
void progress_advance(progress *self, double share_of_step);
void progress_end_step(progress *self);

/* While it is held, the bar is off the screen, so that other output can be written. */
void progress_hold(progress *self, bool is_held);
