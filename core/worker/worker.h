/* The process that loads plugins and runs kernels, on the supervisor's requests. */
#pragma once

/* Serves until the socket closes. Returns the exit status. */
int worker_main(void);
