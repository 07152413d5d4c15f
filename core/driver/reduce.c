#include "driver/reduce.h"

#include "base/machine.h"
#include "plan/shrink.h"
#include "supervisor/interrupt.h"

/* No new candidate is started after this long. */
static const double BUDGET_SECONDS = 5;

/* A race may need several tries to show again. */
enum { REPEATS = 3 };

typedef struct search {
    crew *workers;
    arena *owner;
    double deadline;
    result best;
} search;

static bool has_time(const search *self) {
    return machine_seconds() < self->deadline && !interrupt_signal();
}

static bool fails_alike(search *self, const char *encoded, result *found) {
    *found = crew_run_one(self->workers, self->owner, encoded, NULL);
    return found->status == STATUS_FAIL && found->fault == self->best.fault;
}

/* A worker lasts for as long as cases pass, so a failure may owe something to those. A failure
 * ends the worker, and so the second run is a fresh one's. */
static bool fails_alone(search *self, const char *encoded, result *found) {
    bool is_fresh = self->workers->members->state == CHILD_NONE;
    return fails_alike(self, encoded, found) && (is_fresh || fails_alike(self, encoded, found));
}

static bool shrink_once(search *self) {
    test_case failed;
    cause ignored;
    arena scratch = {0};
    strings candidates = {0};
    if (case_parse(self->best.encoded, &failed, &ignored))
        shrink_candidates(&scratch, &failed, self->best.first_wrong, &candidates);
    result found;
    bool is_smaller = false;
    for (size_t i = 0; !is_smaller && i < candidates.count && has_time(self); i++)
        is_smaller = fails_alone(self, candidates.items[i], &found);
    if (is_smaller) self->best = found;
    arena_free(&scratch);
    return is_smaller;
}

static bool is_repeatable(search *self) {
    for (int i = 0; i < REPEATS && (i == 0 || has_time(self)); i++) {
        crew_dismiss(self->workers);
        if (crew_run_one(self->workers, self->owner, self->best.encoded, NULL).status !=
            STATUS_PASS)
            return true;
    }
    return false;
}

result reduce_failure(crew *workers, arena *owner, const result *failure) {
    search self = {workers, owner, machine_seconds() + BUDGET_SECONDS, *failure};
    crew_dismiss(workers);
    while (shrink_once(&self)) self.best.shrunk_from = failure->encoded;
    if (!self.best.shrunk_from) self.best.flaky = !is_repeatable(&self);
    return self.best;
}
