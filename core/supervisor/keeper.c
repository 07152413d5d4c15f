#include "supervisor/keeper.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/protocol.h"

static bool has_child(idtype_t kind, pid_t pid) {
    siginfo_t ignored;
    return waitid(kind, (id_t)pid, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Returns whether there were any. Their own children are the keeper's from then on. */
static bool end_children(void) {
    DIR *processes = has_child(P_ALL, 0) ? opendir("/proc") : NULL;
    if (!processes) return false;
    bool has_ended = false;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && has_child(P_PID, pid) && kill(pid, SIGKILL) == 0)
            has_ended |= waitpid(pid, NULL, 0) == pid;
    }
    closedir(processes);
    return has_ended;
}

static int await_worker(pid_t worker, pid_t supervisor, const sigset_t *all) {
    for (;;) {
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == worker) return status;
        if (getppid() != supervisor || sigwaitinfo(all, NULL) == SIGTERM) {
            kill(worker, SIGKILL);
            waitpid(worker, &status, 0);
            return status;
        }
    }
}

_Noreturn static void end_as(int status) {
    if (WIFSIGNALED(status)) {
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(status));
        prctl(PR_SET_DUMPABLE, 0);
        signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
        raise(WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

/* None of these is the kernel's doing. Slurm sends SIGTSTP seconds before SIGSTOP, and it would
 * leave the supervisor running; the others come of where the output goes. */
static void ignore_outside_signals(void) {
    static const int outside[] = {SIGTSTP, SIGTTOU, SIGPIPE, SIGXFSZ};
    for (size_t i = 0; i < COUNT_OF(outside); i++) signal(outside[i], SIG_IGN);
}

void keeper_start(void) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    pid_t supervisor = getppid();
    prctl(PR_SET_PDEATHSIG, SIGCONT); /* which wakes it even while its group is paused */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t worker = fork();
    if (worker == 0) {
        ignore_outside_signals();
        sigprocmask(SIG_SETMASK, &before, NULL);
        return;
    }
    if (worker < 0) {
        perror("opvet: can't start a worker");
        _exit(2);
    }
    close(WORKER_SOCKET);
    close(WORKER_BOARD);
    int status = await_worker(worker, supervisor, &all);
    while (end_children()) continue;
    end_as(status);
}

void keeper_dismiss(pid_t keeper) {
    kill(keeper, SIGTERM);
    kill(keeper, SIGCONT);
}
