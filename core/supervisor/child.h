/* One worker process, from the supervisor's side. */
#pragma once

#include <sys/types.h>

#include "model/protocol.h"

typedef struct child_recipe {
    const char *program;
    strings wrapper;     /* a tool to run it under, which gets the terminal and no timeouts */
    const char *preload; /* sanitizers' runtimes, or NULL */
    size_t jobs;
} child_recipe;

typedef enum child_state {
    CHILD_NONE,
    CHILD_IDLE,
    CHILD_BUSY,
    CHILD_REPLIED,
    CHILD_DEAD, /* with no reply; its board can still be read */
} child_state;

/* How a worker ended. */
typedef struct demise {
    int status; /* from waitpid */
    bool timed_out, is_wrapped, lacked_memory;
    phase phase;
    double time_limit;
} demise;

/* Starts as {0}. */
typedef struct child {
    child_state state;
    pid_t pid;  /* of its keeper, or of the tool that it runs under */
    int socket; /* -1 once closed */
    bool is_wrapped;
    board *shared;
    vigil clock;
    double memory_kills; /* at its start */
    size_t taken;        /* of the board's results */
    text reply;
    demise end;
} child;

/* Whether the program's arguments are those of a worker. If so, it may return in a new process. */
bool child_is_this_process(const char *const *words);

bool child_start(child *self, const child_recipe *recipe, cause *why);

/* Makes an idle worker busy. Its results must have been taken. */
void child_send(child *self, const text *request);

/* Waits for a moment, or until a busy worker replies or dies. Kills those past their deadline. */
void child_await(child *all, size_t count);

/* Appends the results that it has posted since the last call. */
void child_take_results(child *self, text *results);

/* Stops an idle worker, with any threads that a kernel left spinning, or lets it go on. */
void child_pause(child *self, bool is_paused);

/* Ends them and all that they started, and waits for them. An idle one may first clean up.
 * Returns the exit status of one that was idle and exited with another than 0, or else 0. */
int child_end(child *all, size_t count);
