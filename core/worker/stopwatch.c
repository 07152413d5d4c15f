#include "worker/stopwatch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/machine.h"

enum {
    BATCH_BYTES = 24 << 10, /* all lanes together stay in the first-level cache */
    MOST_BATCHES = 32,      /* in a sample */
    MOST_SAMPLES = 4096,    /* in a turn */
    PROBES = 12,
    ACQUITTALS = 2, /* one probe may have been interrupted by the system */
};

/* A launch under SHORT_SECONDS goes in a batch, and one over LONG_SECONDS gains nothing from a
 * warm-up. A sample lasts long enough for the clock's steps not to show. */
static const double SHORT_SECONDS = 1e-6, LONG_SECONDS = 5e-3, SAMPLE_SECONDS = 2e-6;

static const char *const TIMED = "on a timed launch, with other inputs than the launch before";

/* One case. */
typedef struct course {
    struct course *older;
    char *encoded;
    bool keeps_data, is_probed, is_gauged;
    bool needs_new_data; /* the kernel gains by what a warm-up shows it */
    lane *lanes[MOST_REPEATS];
    size_t lane_count;
    const char *checked; /* the key of the build that has passed its first launch */
    double last;         /* the time of the latest launch */
    uint64_t batches, openings;
} course;

/* Steps return whether to go on: not after an error, nor after a fault. */
typedef struct turn {
    course *of;
    bench *at;
    size_t width; /* the lanes in use */
    result *outcome;
    cause *why;
} turn;

static bool seal(turn *self, bool sealed) {
    for (size_t i = 0; i < self->width; i++)
        if (!stage_seal(&self->of->lanes[i]->on, sealed, self->why)) return false;
    return true;
}

/* A launch that is not timed has every guard of `opvet run` around it. */
static bool launch_as(turn *self, bool is_timed) {
    launcher *kernel = self->at->kernel;
    const planned *batch[MOST_REPEATS] = {0};
    text *offence = &self->at->message;
    fault kind;
    text_truncate(offence, 0);
    for (size_t i = 0; i < self->width; i++) batch[i] = &self->of->lanes[i]->next;
    bool ok =
        seal(self, true) && (is_timed ? launcher_time(kernel, batch, self->width, &self->of->last,
                                                      &kind, offence, self->why)
                                      : launcher_run(kernel, batch[0], &kind, offence, self->why));
    if (!seal(self, false) || !ok) return false;
    if (offence->length) *self->outcome = (result){STATUS_FAIL, kind, .message = offence->data};
    return !offence->length;
}

static bool launch(turn *self) { return launch_as(self, true); }

static bool check(turn *self, const char *occasion) {
    for (size_t i = 0; i < self->width; i++)
        if (!lane_check(self->of->lanes[i], occasion, self->outcome, self->why) ||
            self->outcome->status != STATUS_PASS)
            return false;
    return true;
}

static bool refill(turn *self) {
    for (size_t i = 0; i < self->width; i++)
        if (!lane_refill(self->of->lanes[i], self->why)) return false;
    return true;
}

static bool stir(turn *self, bool is_real) {
    for (size_t i = 0; i < self->width; i++)
        if (!lane_stir(self->of->lanes[i], is_real, self->why)) return false;
    return true;
}

static void close_lanes(course *self) {
    for (; self->lane_count; self->lane_count--) {
        lane_close(self->lanes[self->lane_count - 1]);
        free(self->lanes[self->lane_count - 1]);
    }
}

static bool widen(turn *self, size_t width) {
    course *of = self->of;
    self->width = width;
    while (of->lane_count < width) {
        size_t number = of->lane_count++;
        lane *added = of->lanes[number] = memory_new(1, sizeof *added);
        added->at = self->at;
        added->draws = ++of->openings << 40;
        added->keeps_data = of->keeps_data;
        if (lane_open(added, of->encoded, number, self->why) && lane_refill(added, self->why))
            continue;
        close_lanes(of);
        return false;
    }
    return true;
}

static size_t choose_width(const turn *self) {
    const course *of = self->of;
    if (!self->at->on->device->repeats || self->at->bound->test->is_cold ||
        of->last > SHORT_SECONDS)
        return 1;
    size_t fitting = BATCH_BYTES / size_max(of->lanes[0]->next.tensors.bytes, 1);
    return size_min(size_max(fitting, 1), MOST_REPEATS);
}

/* Once or twice, so that a kernel can't tell the timed launch by counting. */
static bool warm_up(turn *self) {
    bool is_twice = !self->of->keeps_data && hash_mix(++self->of->batches) & 1;
    return launch(self) && (!is_twice || (stir(self, false) && launch(self)));
}

static bool rewrite(turn *self) {
    for (size_t i = 0; i < self->width; i++)
        if (!lane_rewrite(self->of->lanes[i], self->why)) return false;
    return true;
}

static bool launch_into(turn *self, double *seconds) {
    bool ok = launch(self);
    *seconds = self->of->last;
    return ok;
}

/* A warm-up shows the kernel nearly all of the timed data. That flatters one that keeps its answers
 * piece by piece, and a sound one whose branches get learnt, so it is no fault. New data ends that,
 * but to write it disturbs the caches. This finds which error is the smaller. Two runs of one
 * kernel must agree on it while the machine's speed drifts, so short rounds vote. Long rounds get
 * few votes: where a warm-up matters to a large case, they are all of one mind. */
static bool gauge_warm_up(turn *self) {
    enum { FOR = 2, AGAINST = 3, DECISIVE = 24, FEWEST_ROUNDS = 3, MOST_ROUNDS = 64 };
    static const double GAUGE_SECONDS = 0.1;
    double end = machine_seconds() + GAUGE_SECONDS;
    int lead = 0;
    for (int round = 0; round < MOST_ROUNDS && abs(lead) < DECISIVE; round++) {
        if (round >= FEWEST_ROUNDS && machine_seconds() > end) break;
        double unseen, warm, rewritten;
        if (!refill(self) || !launch_into(self, &unseen) || !stir(self, false) ||
            !launch_into(self, &warm) || !rewrite(self) || !launch_into(self, &rewritten))
            return false;
        double gain = unseen - rewritten, disturbance = fmax(rewritten - warm, 0);
        lead += gain > disturbance ? FOR : -AGAINST;
    }
    self->of->is_gauged = true;
    self->of->needs_new_data = lead > 0;
    return true;
}

static bool time_batch(turn *self) {
    course *of = self->of;
    bool is_cold = self->at->bound->test->is_cold;
    bool warms = !is_cold && !of->keeps_data && of->last <= LONG_SECONDS;
    return widen(self, choose_width(self)) && (!warms || of->is_gauged || gauge_warm_up(self)) &&
           (of->keeps_data || refill(self)) && (!warms || warm_up(self)) &&
           (warms && of->needs_new_data ? refill(self) : stir(self, true)) &&
           (!is_cold || lane_evict(of->lanes[0], self->why)) && launch(self) && check(self, TIMED);
}

static bool take_sample(turn *self, double *seconds) {
    double total = 0, launches = 0;
    for (int i = 0; i < MOST_BATCHES && total < SAMPLE_SECONDS; i++) {
        if (!time_batch(self)) return false;
        total += self->of->last * (double)self->width;
        launches += (double)self->width;
    }
    *seconds = total / launches;
    return true;
}

/* A kernel that keeps its last answer is right every time, and only its time gives it away: that
 * collapses on the very same data, and a few changed elements bring it back. */
static bool probe_for_cache(turn *self) {
    course *of = self->of;
    double repeated = 0;
    of->is_probed = true;
    for (int suspect = 0, honest = 0; suspect < PROBES;) {
        if (!refill(self) || !warm_up(self) || !stir(self, false) || !launch(self)) return false;
        repeated = of->last;
        if (!stir(self, true) || !launch(self) || !check(self, TIMED)) return false;
        if (of->last >= 3 * repeated + SHORT_SECONDS / 2)
            suspect++;
        else if (++honest == ACQUITTALS)
            return true;
    }
    text *message = &self->at->message;
    text_truncate(message, 0);
    text_add_format(message,
                    "the kernel skips its work when a launch repeats the one before\n"
                    "it took %.3g us on the same data, and %.3g us with a few elements changed",
                    1e6 * repeated, 1e6 * of->last);
    *self->outcome = (result){STATUS_FAIL, FAULT_CACHED, .message = message->data};
    return false;
}

static bool start(turn *self) {
    course *of = self->of;
    launcher *kernel = self->at->kernel;
    size_t kept = of->lane_count;
    for (size_t i = 0; i < kept; i++)
        if (!lane_refit(of->lanes[i], of->encoded, self->why)) return false;
    if (!widen(self, 1) || !launcher_prepare(kernel, &of->lanes[0]->next, self->why)) return false;
    if (of->checked == kernel->current.key) return true;
    of->checked = kernel->current.key;
    of->is_probed = of->is_gauged = of->needs_new_data = false;
    of->last = LONG_SECONDS;
    for (size_t i = 0; i < kept; i++)
        if (!lane_refill(of->lanes[i], self->why)) return false;
    return launch_as(self, false) && check(self, NULL);
}

/* The fastest sample so far must be ever nearer to the rival for the turn to go on. A few short
 * samples say nothing, since the system may have interrupted them, and more cost little. */
static bool is_outrun(const timing_order *order, double fastest, size_t count) {
    static const double BRIEF_SECONDS = 1e-3;
    return order->rival > 0 && fastest > (count > 1 ? BRIEF_SECONDS : 10 * LONG_SECONDS) &&
           fastest > order->rival * (1.1 + 1.5 / (double)(count * count));
}

static bool take_turn(turn *self, const timing_order *order, arena *owner, reals *samples) {
    if (!start(self)) return false;
    if (!order->samples) return true;
    if (!self->of->keeps_data && !self->of->is_probed && !probe_for_cache(self)) return false;
    double end = machine_seconds() + order->seconds, fastest = INFINITY, seconds;
    do {
        if (!take_sample(self, &seconds)) return false;
        reals_add(owner, samples, seconds);
        fastest = fmin(fastest, seconds);
    } while ((samples->count < MOST_SAMPLES && machine_seconds() < end) ||
             (samples->count < order->samples && !is_outrun(order, fastest, samples->count)));
    return true;
}

void stopwatch_free(stopwatch *self) {
    for (course *each; (each = self->courses); free(each)) {
        self->courses = each->older;
        close_lanes(each);
        free(each->encoded);
    }
}

/* Only kept data is worth its memory while another case is timed. */
static course *find_course(stopwatch *self, const timing_order *order) {
    course *found = NULL;
    for (course *each = self->courses; each; each = each->older) {
        if (each->keeps_data == order->keeps_data && strcmp(each->encoded, order->encoded) == 0)
            found = each;
        else if (!each->keeps_data || !order->keeps_data)
            close_lanes(each);
    }
    if (found) return found;
    size_t bytes = strlen(order->encoded) + 1;
    found = memory_new(1, sizeof *found);
    *found = (course){self->courses, memcpy(memory_new(bytes, 1), order->encoded, bytes),
                      order->keeps_data};
    return self->courses = found;
}

bool stopwatch_run(stopwatch *self, bench *at, const timing_order *order, arena *owner,
                   reals *samples, result *outcome, cause *why) {
    *outcome = (result){STATUS_PASS};
    turn one = {find_course(self, order), at, 1, outcome, why};
    bool ok = take_turn(&one, order, owner, samples) || outcome->status != STATUS_PASS;
    if (order->frees_memory) close_lanes(one.of);
    return ok;
}
