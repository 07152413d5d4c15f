#include "driver/heat.h"

#include <math.h>
#include <stdlib.h>

#include "driver/race.h"
#include "supervisor/interrupt.h"

enum { USUAL_SAMPLES = 7 };

/* A core that has just woken needs a millisecond or two to reach its speed. */
static const double TURN_SECONDS = 6e-3;

/* What one worker is doing. */
typedef struct job {
    candidate *of;
    size_t next_case;
    bool is_opening;
} job;

/* A wrong value or a refused build leaves a worker as good as new, with its tensors. */
static bool spares_worker(const result *failure) {
    return failure->status == STATUS_ERROR || failure->fault == FAULT_MISMATCH ||
           failure->fault == FAULT_UNWRITTEN;
}

/* Gives the worker the order or, if it is new, first the test. */
static void send_order(const heat *self, size_t seat, job *doing, timing_order order) {
    cause why;
    doing->is_opening = !self->workers->has_opened[seat];
    order.encoded = self->cases->items[doing->next_case].encoded;
    order.values = doing->of->values;
    order.keeps_data = true;
    if (!doing->is_opening)
        turn_send(self->workers, seat, &order);
    else if (!crew_send_opening(self->workers, seat, false, &why))
        doing->of->failure = (result){STATUS_ERROR, .message = arena_copy(self->owner, why.text)};
}

static void collect(const heat *self, size_t seat, job *doing, reals *samples) {
    crew *workers = self->workers;
    candidate *of = doing->of;
    wire answer;
    cause why;
    if (doing->is_opening && workers->members[seat].state == CHILD_REPLIED) {
        if (crew_read_reply(workers, seat, &answer, &why)) return;
        of->failure = (result){STATUS_ERROR, .message = arena_copy(self->owner, why.text)};
        crew_dismiss_one(workers, seat);
        return;
    }
    result found = turn_collect(workers, seat, self->owner, samples);
    doing->next_case++;
    of->max_ulp = fmax(of->max_ulp, found.max_ulp);
    if (found.status == STATUS_PASS) return;
    of->failure = found;
    if (!spares_worker(&found)) crew_dismiss_one(workers, seat);
}

static bool has_more(const heat *self, const job *doing) {
    return doing->of && candidate_is_sound(doing->of) && doing->next_case < self->cases->count;
}

void heat_build(const heat *self, candidate *const *all, size_t count, size_t *built_by) {
    child *seated = self->workers->members;
    job *jobs = memory_new(self->seats, sizeof *jobs);
    size_t given = 0;
    for (bool is_busy = true; is_busy && !interrupt_signal();) {
        is_busy = false;
        for (size_t seat = 0; seat < self->seats; seat++) {
            job *doing = &jobs[seat];
            if (seated[seat].state > CHILD_BUSY) collect(self, seat, doing, &(reals){0});
            while (seated[seat].state != CHILD_BUSY && (has_more(self, doing) || given < count)) {
                if (has_more(self, doing)) {
                    send_order(self, seat, doing, (timing_order){0});
                } else {
                    built_by[given] = seat;
                    *doing = (job){all[given++]};
                }
            }
            is_busy |= seated[seat].state == CHILD_BUSY;
        }
        if (is_busy) child_await(seated, self->seats);
    }
    free(jobs);
}

static void pause_others(const heat *self, size_t seat, bool is_paused) {
    for (size_t i = 0; i < self->seats; i++)
        if (i != seat) child_pause(&self->workers->members[i], is_paused);
}

void heat_time(const heat *self, candidate *next, size_t seat, const candidate *leader) {
    const test *asked = self->workers->asked;
    child *worker = &self->workers->members[seat];
    timing_order order = {.samples = asked->samples ? asked->samples : USUAL_SAMPLES,
                          .seconds = asked->samples ? 0 : TURN_SECONDS};
    job doing = {next};
    pause_others(self, seat, true);
    while (has_more(self, &doing) && !interrupt_signal()) {
        size_t at = doing.next_case;
        reals samples = {0};
        order.rival = leader && !asked->samples ? leader->timings[at].time.median : 0;
        send_order(self, seat, &doing, order);
        while (worker->state == CHILD_BUSY && !interrupt_signal()) child_await(worker, 1);
        if (worker->state > CHILD_BUSY) collect(self, seat, &doing, &samples);
        if (!samples.count) continue;
        next->timings[at] = race_sum_up(&samples, &samples, asked->is_cold);
        next->record.is_dropped |= samples.count < order.samples;
    }
    pause_others(self, seat, false);
}
