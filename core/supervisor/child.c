#include "supervisor/child.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/machine.h"
#include "base/process.h"
#include "supervisor/interrupt.h"
#include "supervisor/keeper.h"

static const char CHILD_COMMAND[] = "__worker";

static const double TICK_SECONDS = 0.02, START_SECONDS = 120, EXIT_SECONDS = 2;

/* A launch that ends just past its limit is left for the worker to report. */
static const double GRACE_SECONDS = 0.02;

/* With no look at a worker for so long, opvet is taken to be stopped, and time limits wait. */
static const double ABSENCE_SECONDS = 0.05;

/* A tool such as a debugger must find the worker in the process that it starts. */
static const char WITHOUT_KEEPER[] = "wrapped";

bool child_is_this_process(const char *const *words) {
    if (!words[0] || strcmp(words[0], CHILD_COMMAND) != 0) return false;
    if (!words[1]) keeper_start();
    return true;
}

static const char *const *variables_for(const child_recipe *recipe, arena *owner) {
    if (!recipe->preload) return NULL;
    const char *options = getenv("ASAN_OPTIONS");
    strings list = {0};
    strings_add(owner, &list, arena_format(owner, "LD_PRELOAD=%s", recipe->preload));
    strings_add(owner, &list,
                arena_format(owner, "ASAN_OPTIONS=detect_leaks=0:%s", options ? options : ""));
    return list.items;
}

/* What a kernel prints goes to standard error, so that standard output holds results alone. */
static bool spawn(child *self, const child_recipe *recipe, int socket, int page, cause *why) {
    if (sysconf(_SC_OPEN_MAX) <= WORKER_BOARD)
        return FAIL(why, "can't start a worker: it needs a ulimit -n of %d", WORKER_BOARD + 1);
    arena scratch = {0};
    strings command = {0};
    strings_add_all(&scratch, &command, recipe->wrapper.items);
    strings_add(&scratch, &command, recipe->program);
    strings_add(&scratch, &command, CHILD_COMMAND);
    if (self->is_wrapped) strings_add(&scratch, &command, WITHOUT_KEEPER);
    const process_descriptor given[] = {
        {socket, WORKER_SOCKET}, {page, WORKER_BOARD}, {STDERR_FILENO, STDOUT_FILENO}};
    process_recipe how = {
        command.items,   variables_for(recipe, &scratch), given,
        COUNT_OF(given), .keeps_input = self->is_wrapped, .leads_group = !self->is_wrapped};
    bool ok = process_start(&how, &self->pid, why);
    arena_free(&scratch);
    return ok;
}

static board *map_board(int page) {
    if (page < 0 || ftruncate(page, sizeof(board)) != 0) return NULL;
    void *mapped = mmap(NULL, sizeof(board), PROT_READ | PROT_WRITE, MAP_SHARED, page, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

bool child_start(child *self, const child_recipe *recipe, cause *why) {
    int ends[2] = {-1, -1}, page = memfd_create("opvet-board", MFD_CLOEXEC);
    *self = (child){.is_wrapped = recipe->wrapper.count > 0, .shared = map_board(page)};
    bool ok = (self->shared && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) ||
              FAIL(why, "can't start a worker: %s", strerror(errno));
    if (ok) {
        self->shared->jobs = recipe->jobs;
        self->shared->has_preload = recipe->preload != NULL;
        self->shared->time_limit = START_SECONDS;
        self->shared->deadline = START_SECONDS;
        /* Half a message, such as a kernel's stray write, must not block the supervisor. */
        setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){5}, sizeof(struct timeval));
        ok = spawn(self, recipe, ends[1], page, why);
        close(ends[1]);
        self->memory_kills = machine_memory_kills();
    }
    if (page >= 0) close(page);
    self->socket = ends[0];
    self->state = ok ? CHILD_IDLE : CHILD_DEAD;
    if (!ok) child_end(self, 1);
    return ok;
}

static void close_socket(child *self) {
    if (self->socket >= 0) close(self->socket);
    self->socket = -1;
}

/* The board gets a copy, since a kernel might write over it. */
static double wind_clock(child *self) {
    double now = vigil_wind(&self->clock, ABSENCE_SECONDS);
    self->shared->clock.lost = self->clock.lost;
    self->shared->clock.limit = self->clock.limit;
    return now;
}

void child_send(child *self, const text *request) {
    wind_clock(self);
    self->state = CHILD_BUSY;
    self->shared->result_bytes = self->taken = 0;
    if (!wire_send(self->socket, request)) close_socket(self);
}

/* It is left a zombie, so that its number still names its process group. */
static bool has_exited(const child *self, int options) {
    siginfo_t details = {0};
    while (waitid(P_PID, (id_t)self->pid, &details, WEXITED | WNOWAIT | options) != 0)
        if (errno != EINTR) return true;
    return details.si_pid != 0 && details.si_code != CLD_STOPPED;
}

/* The group is killed too, in case its keeper was. */
static void bury(child *self) {
    if (!self->is_wrapped) {
        do keeper_dismiss(self->pid);
        while (!has_exited(self, WSTOPPED));
    }
    kill(self->is_wrapped ? self->pid : -self->pid, SIGKILL);
    while (waitpid(self->pid, &self->end.status, 0) < 0 && errno == EINTR) continue;
    self->state = CHILD_DEAD;
}

static void look_at(child *self, bool is_readable) {
    if (is_readable && wire_receive(self->socket, &self->reply)) {
        self->state = CHILD_REPLIED;
        return;
    }
    if (is_readable) close_socket(self);
    bool is_gone = has_exited(self, WNOHANG);
    double now = wind_clock(self);
    self->end = (demise){.phase = self->shared->phase,
                         .time_limit = self->shared->time_limit,
                         .is_wrapped = self->is_wrapped};
    double deadline = self->shared->deadline;
    self->end.timed_out =
        !is_gone && !self->is_wrapped && deadline > 0 && now > deadline + GRACE_SECONDS;
    if (is_gone || self->end.timed_out) bury(self);
    self->end.lacked_memory =
        is_gone && self->end.status == SIGKILL && machine_memory_kills() > self->memory_kills;
}

void child_await(child *all, size_t count) {
    struct pollfd *watched = memory_new(count, sizeof *watched);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){all[i].state == CHILD_BUSY ? all[i].socket : -1, POLLIN};
    interrupt_poll(watched, count, TICK_SECONDS);
    for (size_t i = 0; i < count; i++)
        if (all[i].state == CHILD_BUSY) look_at(&all[i], watched[i].revents != 0);
    free(watched);
}

void child_take_results(child *self, text *results) {
    size_t posted = size_min(self->shared->result_bytes, sizeof self->shared->results);
    if (posted <= self->taken) return;
    text_add_bytes(results, self->shared->results + self->taken, posted - self->taken);
    self->taken = posted;
}

void child_pause(child *self, bool is_paused) {
    if (self->state == CHILD_IDLE && !self->is_wrapped)
        kill(-self->pid, is_paused ? SIGSTOP : SIGCONT);
}

static void await_exit(const child *self, double deadline) {
    while (!has_exited(self, WNOHANG) && !interrupt_signal() &&
           (self->is_wrapped || machine_seconds() < deadline))
        interrupt_poll(NULL, 0, TICK_SECONDS);
}

int child_end(child *all, size_t count) {
    int exit_status = 0;
    for (child *self = all; self < all + count; self++)
        if (self->state != CHILD_NONE) close_socket(self);
    double deadline = machine_seconds() + EXIT_SECONDS;
    for (child *self = all; self < all + count; self++) {
        if (self->state == CHILD_NONE) continue;
        bool is_idle = self->state == CHILD_IDLE || self->state == CHILD_REPLIED;
        if (is_idle) await_exit(self, deadline);
        if (self->state != CHILD_DEAD) bury(self);
        if (is_idle && !exit_status && WIFEXITED(self->end.status))
            exit_status = WEXITSTATUS(self->end.status);
        if (self->shared) munmap(self->shared, sizeof(board));
        text_free(&self->reply);
        *self = (child){0};
    }
    return exit_status;
}
