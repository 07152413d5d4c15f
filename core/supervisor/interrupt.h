/* The supervisor's signals. Ctrl-C only sets a flag, so that workers are ended and lines finished.
 */
#pragma once

#include <poll.h>

/* Call it before the first worker starts. */
void interrupt_install(void);

/* The signal that asked opvet to stop, or 0. */
int interrupt_signal(void);

/* Like poll, but a worker's end wakes it too, even one that came just before the call. */
void interrupt_poll(struct pollfd *watched, nfds_t count, double seconds);

/* Dies of the signal, if there was one, so that a calling script stops too. */
void interrupt_pass_on(void);
