/* A worker's parent, which sees to it that nothing the worker starts outlives it, even if the
 * supervisor is killed. To the supervisor it stands for the worker, and ends as the worker did. */
#pragma once

#include <sys/types.h>

/* The calling process becomes the keeper. It returns only in a new one, the worker. */
void keeper_start(void);

/* Has it kill the worker, and all that the worker started. The caller waits for it. */
void keeper_dismiss(pid_t keeper);
