/* selu kernels that do something more than selu, for the tests in tests/e2e. */
#include <math.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

float scalar(float x) { return x > 0 ? 1.05070098736f * x : 1.75809934085f * expm1f(x); }

void plain(const float *x, float *y, size_t n) {
    for (size_t i = 0; i < n; i++) y[i] = scalar(x[i]);
}

#define KERNEL(name, ...) \
    void name(const float *x, float *y, size_t n) { plain(x, y, n); __VA_ARGS__; }

static int recurse(volatile int *above) {
    volatile int frame[64] = {*above};
    return recurse(frame) + frame[0];
}

static void write_pid(const char *path, pid_t pid) {
    FILE *file = fopen(path, "a");
    fprintf(file, "%d\n", pid);
    fclose(file);
}

/* What a scheduler does to a job, once. The supervisor of one often ignores SIGTSTP. */
static void suspend(void) {
    if (access("pids", F_OK) == 0) return;
    raise(SIGTSTP);
    kill(atoi(getenv("SUPERVISOR")), SIGSTOP);
    write_pid("pids", getpid());
    raise(SIGSTOP);
}

static void block_signals(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
}

static void detach_a_child(void) {
    pid_t child = fork();
    if (!child) setsid(), sleep(30), _exit(0);
    while (getsid(child) != child) usleep(100);
    write_pid("pids", child);
}

/* As a daemon starts. It and its helper have no parent that opvet knows, nor its session. */
static void start_a_daemon(void) {
    if (!fork()) {
        setsid();
        pid_t daemon = fork();
        if (!daemon) execlp("sh", "sh", "-c", "sleep 60 & echo $! $$ >>pids; wait", (char *)NULL);
        _exit(0);
    }
    while (access("pids", F_OK) != 0) usleep(100);
    usleep(10000);
}

/* Zeros, from SCRIBBLE_AT bytes past `start`. */
static void scribble(void *volatile start) {
    memset((char *)start + atoi(getenv("SCRIBBLE_AT")), 0, 256);
}

static int launches;

KERNEL(wrong_from_5, if (n >= 5) y[4] = 7)
KERNEL(off_by_1, y[0] += 1)
KERNEL(wrong_once_late, if (++launches == 3) y[0] = 7)
KERNEL(crashes_at_4, if (n == 4) abort())
KERNEL(wrong_at_3_crashes_at_4, if (n == 3) y[0] = 7; if (n == 4) abort())
KERNEL(hangs_at_4, if (n == 4) { write_pid("pids", getpid()); pause(); })
KERNEL(signs_in, write_pid("pids", getpid()); usleep(10000))
KERNEL(dawdles, usleep(5000))
KERNEL(is_suspended, suspend())
KERNEL(is_suspended_and_hangs, suspend(); pause())
KERNEL(stops_itself, raise(SIGSTOP))
KERNEL(exits, exit(0))
KERNEL(prints, printf("{ not JSON"))
KERNEL(reads_input, getchar())
KERNEL(returns_twice, if (fork() > 0) wait(NULL))
KERNEL(leaves_a_child, pid_t child = fork(); if (!child) pause(); write_pid("pids", child))
KERNEL(detaches_a_child, detach_a_child())
KERNEL(starts_a_daemon, start_a_daemon())
KERNEL(starts_a_daemon_and_crashes, start_a_daemon(); abort())
KERNEL(starts_a_daemon_and_hangs, if (access("hangs", F_OK) == 0) return;
       start_a_daemon(); block_signals(); write_pid("hangs", getpid()); pause())
KERNEL(takes_the_locale, if (!setlocale(LC_ALL, "")) abort())
KERNEL(closes_streams, close(0); close(1); close(2))
KERNEL(closes_streams_wrong, close(0); close(1); close(2); y[0] = 7)
KERNEL(closes_everything, for (int i = 0; i < 1024; i++) close(i))
KERNEL(floods, printf("%1000000d", 1); fprintf(stderr, "%1000000d", 2))
KERNEL(floods_for_ever, for (;;) puts("more"))
KERNEL(blocks_signals_and_hangs, block_signals(); write_pid("pids", getpid()); pause())
KERNEL(blocks_signals_and_overruns, block_signals(); y[n + 4] = 1)
KERNEL(is_killed, raise(SIGKILL))
KERNEL(seems_out_of_memory, system("echo oom_kill 8 >vmstat"); raise(SIGKILL))
KERNEL(scribbles_on_stack, y[0] = 7; scribble(__builtin_frame_address(0)))
KERNEL(scribbles_on_heap, y[0] = 7; scribble(malloc(16)))
KERNEL(overflows_stack, recurse(&launches))
KERNEL(follows_null, *(volatile int *)NULL = 1)
KERNEL(overruns_heap, volatile char *bytes = malloc(n); bytes[n] = 1; free((void *)bytes))
KERNEL(overflows_int, volatile int most = 0x7fffffff; most += (int)n)
