#include "report/progress.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine.h"

enum { BAR_COLUMNS = 20, TICK_NANOSECONDS = 250000000 };

/* Work that ends sooner shows no bar. */
static const double DELAY_SECONDS = 1;

#define ERASE_LINE "\r\033[K"

bool progress_is_terminal(int descriptor) {
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

/* "[=====               ] 25%  about 3 min left  label". A negative time is not known yet. */
static void progress_write(double share, double seconds_left, const char *label, size_t columns,
                           text *out) {
    size_t start = out->length;
    text_add(out, "[");
    for (int i = 0; i < BAR_COLUMNS; i++) text_add(out, i + 1 <= share * BAR_COLUMNS ? "=" : " ");
    text_add_format(out, "] %2d%%  ", (int)(100 * share));
    if (seconds_left >= 5400)
        text_add_format(out, "about %.1f h left  ", seconds_left / 3600);
    else if (seconds_left >= 90)
        text_add_format(out, "about %.0f min left  ", seconds_left / 60);
    else if (seconds_left >= 0)
        text_add_format(out, "about %.0f s left  ", ceil(seconds_left));
    /* A line that wrapped could not be erased, so each byte must take one column. */
    for (; *label; label++) text_add_bytes(out, *label >= ' ' && *label <= '~' ? label : "?", 1);
    text_truncate(out, size_min(out->length, start + columns - 1));
}

static void erase(progress *self) {
    if (self->is_drawn) file_write_all(STDERR_FILENO, ERASE_LINE, strlen(ERASE_LINE));
    self->is_drawn = false;
}

static void draw(progress *self) {
    double now = machine_seconds();
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (self->is_held || now < self->started + DELAY_SECONDS ||
        (foreground > 0 && foreground != getpgrp()))
        return;
    double share =
        fmin(((double)self->steps_done + self->share_of_step) / (double)self->steps, 0.99);
    double left = -1;
    if (share > 0) {
        /* It counts down between moves, but not into the time of the work after this move. */
        double expected = (self->moved - self->started) * (1 - share) / share;
        left = fmax(expected - (now - self->moved), expected / 2);
    }
    struct winsize window;
    bool is_sized = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col;
    text line = {0};
    text_add(&line, ERASE_LINE);
    progress_write(share, left, self->label, is_sized ? window.ws_col : 80, &line);
    text_add(&line, "\r");
    self->is_drawn = file_write_all(STDERR_FILENO, line.data, line.length);
    text_free(&line);
}

static void *paint(void *context) {
    progress *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->is_ending) {
        draw(self);
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + TICK_NANOSECONDS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + TICK_NANOSECONDS) % 1000000000;
        pthread_cond_timedwait(&self->wake, &self->lock, &until);
    }
    erase(self);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

void progress_start(progress *self, size_t steps) {
    if (!steps || !progress_is_terminal(STDERR_FILENO)) return;
    *self = (progress){.lock = PTHREAD_MUTEX_INITIALIZER,
                       .wake = PTHREAD_COND_INITIALIZER,
                       .started = machine_seconds(),
                       .steps = steps};
    /* Signals are for the first thread, whose waits they end. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    self->is_on = pthread_create(&self->painter, NULL, paint, self) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool take_lock(progress *self) {
    return self->is_on && pthread_mutex_lock(&self->lock) == 0;
}

void progress_stop(progress *self) {
    if (!take_lock(self)) return;
    self->is_ending = true;
    pthread_cond_signal(&self->wake);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->painter, NULL);
    self->is_on = false;
}

void progress_begin_step(progress *self, const char *label) {
    if (!take_lock(self)) return;
    snprintf(self->label, sizeof self->label, "%s", label);
    pthread_mutex_unlock(&self->lock);
}

void progress_advance(progress *self, double share_of_step) {
    if (!take_lock(self)) return;
    if (share_of_step > self->share_of_step) {
        self->share_of_step = fmin(share_of_step, 1);
        self->moved = machine_seconds();
    }
    pthread_mutex_unlock(&self->lock);
}

void progress_end_step(progress *self) {
    if (!take_lock(self)) return;
    self->steps_done++;
    self->share_of_step = 0;
    self->moved = machine_seconds();
    pthread_mutex_unlock(&self->lock);
}

void progress_hold(progress *self, bool is_held) {
    if (!take_lock(self)) return;
    self->is_held = is_held;
    if (is_held)
        erase(self);
    else
        draw(self);
    pthread_mutex_unlock(&self->lock);
}
