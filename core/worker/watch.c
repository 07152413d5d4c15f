#include "worker/watch.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

/* For the signal handler and the fork handler. */
static board *watched;
static volatile sig_atomic_t is_fork;
static char signal_stack[1 << 16]; /* a kernel may have used up its own */

static int access_of(const ucontext_t *context) {
#ifdef __x86_64__
    enum { PAGE_FAULT = 14, WAS_WRITE = 2 };
    const greg_t *registers = context->uc_mcontext.gregs;
    if (registers[REG_TRAPNO] == PAGE_FAULT) return registers[REG_ERR] & WAS_WRITE ? 'w' : 'r';
#endif
    (void)context;
    return 0;
}

/* It exits, and does not raise the signal again, so that a sweep leaves no core files. */
static void on_fatal_signal(int number, siginfo_t *details, void *context) {
    if (!is_fork) {
        watched->signal_code = details->si_code;
        watched->address = (uintptr_t)details->si_addr;
        watched->access = access_of(context);
        watched->signal = number;
    }
    _exit(128 + number);
}

static void on_fork(void) { is_fork = 1; }

board *watch_start(void) {
    void *mapped = mmap(NULL, sizeof(board), PROT_READ | PROT_WRITE, MAP_SHARED, WORKER_BOARD, 0);
    if (mapped == MAP_FAILED) return NULL;
    watched = mapped;
    watched->stack_start = (uintptr_t)__builtin_frame_address(0);
    close(WORKER_BOARD);
    fcntl(WORKER_SOCKET, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    pthread_atfork(NULL, NULL, on_fork);

    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fatal_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK};
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) sigaction(fatal[i], &action, NULL);
    return watched;
}

moment watch_enter(board *shared, phase next, double seconds) {
    moment now = vigil_read(&shared->clock);
    shared->time_limit = seconds;
    shared->allowance = 0;
    atomic_store_explicit(&shared->deadline, seconds > 0 ? now.watched + seconds : 0,
                          memory_order_release);
    atomic_store_explicit(&shared->phase, next, memory_order_release);
    return now;
}

void watch_restart_clock(double allowance) {
    watched->allowance = allowance;
    if (watched->time_limit > 0)
        watched->deadline = vigil_read(&watched->clock).watched + watched->time_limit + allowance;
}

void watch_set_subject(board *shared, const char *subject, bool is_case) {
    size_t length = strnlen(subject, sizeof shared->subject - 1);
    memcpy(shared->subject, subject, length);
    shared->subject[length] = '\0';
    shared->has_case = is_case;
}

void watch_give_up(board *shared, const opvet_observation *seen) {
    case_set_label(shared->fatal_fault, seen->fault);
    snprintf(shared->fatal_detail, sizeof shared->fatal_detail, "%.*s",
             (int)sizeof seen->detail - 1, *seen->detail ? seen->detail : seen->fault);
    fflush(stdout);
    _exit(1); /* a driver's exit handlers may wait for the device for ever */
}

void watch_end_forks(void) {
    if (is_fork) _exit(0);
}
