/* Runs the chunks of the current test on all workers, and hands on their results in plan order. */
#pragma once

#include "supervisor/crew.h"

typedef struct batch_reader batch_reader;
struct batch_reader {
    /* Gets each result before the first failure or error. It may change the result. */
    void (*take)(batch_reader *self, result *item);
    /* Called before each wait, with the share of the chunks that are done. Returns whether to go
     * on. */
    bool (*on_wait)(batch_reader *self, double share);
};

/* Returns the first failure or error, with its strings in `owner`; if there is none, a pass. */
result batch_run(crew *workers, arena *owner, const outline *cases, batch_reader *reader);
