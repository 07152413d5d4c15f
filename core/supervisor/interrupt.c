#include "supervisor/interrupt.h"

#include <signal.h>
#include <stddef.h>

#include "base/memory.h"

static volatile sig_atomic_t caught;

static void on_stop(int number) { caught = number; }

static void on_child(int number) { (void)number; }

void interrupt_install(void) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        /* A second signal ends opvet at once, even in a blocked write; workers die with it. */
        struct sigaction action = {.sa_handler = on_stop, .sa_flags = SA_RESTART | SA_RESETHAND};
        struct sigaction before;
        sigaction(stops[i], NULL, &before);
        if (stops[i] != SIGHUP || before.sa_handler != SIG_IGN) sigaction(stops[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = on_child}, NULL);
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
}

int interrupt_signal(void) { return caught; }

void interrupt_poll(struct pollfd *watched, nfds_t count, double seconds) {
    sigset_t none;
    sigemptyset(&none);
    ppoll(watched, count, &(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, &none);
}

void interrupt_pass_on(void) {
    if (caught) raise(caught);
}
