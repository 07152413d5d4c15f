#include "driver/race.h"

#include <math.h>

#include "base/machine.h"
#include "supervisor/interrupt.h"

/* Samples that follow each other are not independent, so intervals are drawn from whole turns. */
enum {
    LEAST_TURNS = 7, /* even past the budget: six give the first interval of 95% */
    USUAL_TURNS = 12,
    TURNS_TO_COMPARE = 24,
    MOST_TURNS = 2000,
};

static const double TURN_SECONDS = 2e-3;
static const double TIGHT = 0.01, LOOSE = 0.05; /* half-widths of an interval */
static const double SCATTERED = 0.3;            /* between the quartiles of the samples */

static bool is_in(const racer *self) { return self->outcome.status == STATUS_PASS; }

static void take_turn(racer *self, bool is_alone, arena *owner) {
    timing_order order = self->order;
    size_t before = self->all.count;
    order.samples = 1;
    order.seconds = self->samples ? 0 : TURN_SECONDS;
    if (self->samples > before && self->turns.count < TURNS_TO_COMPARE)
        order.samples = ceil_div(self->samples - before, TURNS_TO_COMPARE - self->turns.count);
    double start = machine_seconds();
    child_pause(self->workers->members, false);
    self->outcome = turn_take(self->workers, &order, owner, &self->all);
    if (!is_alone) child_pause(self->workers->members, true);
    if (!is_in(self)) return;
    /* The first turn also builds, checks and warms up. */
    if (self->turns.count) self->spent += machine_seconds() - start;
    reals taken = {self->all.items + before, self->all.count - before};
    reals_add(owner, &self->turns, estimate_quantile(&taken, 0.5));
}

static bool is_done(const racer *self, const racer *leader, bool is_alone) {
    size_t turns = self->turns.count;
    if (!is_in(self) || turns >= MOST_TURNS) return true;
    if (self->samples) return self->all.count >= self->samples;
    if (turns >= LEAST_TURNS && self->spent >= self->budget) return true;
    return turns >= (is_alone ? USUAL_TURNS : TURNS_TO_COMPARE) &&
           estimate_spread(estimate_median(&self->turns)) <= TIGHT &&
           estimate_spread(estimate_ratio(&self->turns, &leader->turns)) <= TIGHT;
}

static bool is_over(const racer *racers, size_t count) {
    const racer *leader = racers;
    while (leader < racers + count && !is_in(leader)) leader++;
    for (size_t i = 0; i < count; i++)
        if (!is_done(&racers[i], leader, count == 1)) return false;
    return true;
}

timing race_sum_up(const reals *turns, const reals *samples, bool is_cold) {
    timing measured = {estimate_median(turns), samples->count, is_cold};
    double scatter = estimate_quantile(samples, 0.75) - estimate_quantile(samples, 0.25);
    measured.is_noisy =
        estimate_spread(measured.time) > LOOSE || scatter > SCATTERED * measured.time.median;
    return measured;
}

void race_run(racer *racers, size_t count, arena *owner) {
    for (size_t round = 0; !is_over(racers, count) && !interrupt_signal(); round++) {
        for (size_t i = 0; i < count; i++) {
            racer *next = &racers[(i + round) % count];
            if (is_in(next) && !(next->samples && next->all.count >= next->samples))
                take_turn(next, count == 1, owner);
        }
    }
    for (racer *each = racers; each < racers + count; each++) {
        child_pause(each->workers->members, false);
        if (interrupt_signal()) each->outcome = (result){STATUS_ERROR, .message = "interrupted"};
        if (is_in(each))
            each->measured = race_sum_up(&each->turns, &each->all, each->workers->asked->is_cold);
    }
}
