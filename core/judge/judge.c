#include "judge/judge.h"

#include <math.h>
#include <opvet/kit/block.h>
#include <string.h>

#include "judge/reference.h"
#include "numeric/view.h"

/* A worse error than this passes only where a ULP is a poor unit, as when a sum cancels. */
static const double PLAIN_ULPS = 32;

typedef struct comparison {
    const hearing *matter;
    const array_functions *array;
    verdict *verdicts;
} comparison;

static void merge_findings(finding *into, const finding *other) {
    if (!other->count) return;
    finding sum = into->count && into->first < other->first ? *into : *other;
    if (into->count) {
        size_t apart = size_max(into->first, other->first) - sum.first;
        sum.count = into->count + other->count;
        sum.last = size_max(into->last, other->last);
        sum.step =
            into->step == 1 ? 1 : common_divisor(apart, common_divisor(into->step, other->step));
        sum.first_column = size_min(into->first_column, other->first_column);
        sum.last_column = size_max(into->last_column, other->last_column);
    }
    *into = sum;
}

/* `index` is past all that it holds. */
static void extend_finding(finding *self, size_t index, size_t column) {
    if (!self->count++) {
        self->first = index;
        self->first_column = column;
    } else if (self->step != 1) {
        self->step = common_divisor(index - self->last, self->step);
    }
    self->last = index;
    self->first_column = size_min(self->first_column, column);
    self->last_column = size_max(self->last_column, column);
}

static void add_finding(const opvet_tensor *output, const opvet_tile *tile,
                        const array_limit *limit, finding *found, finding *into) {
    if (!found->count) return;
    size_t i = found->first - tile->first;
    if (opvet_dtype_is_float(output->dtype)) {
        found->exact = tile->exact[i];
        found->limit =
            array_limit_of(limit, output->dtype, found->exact, tile->error ? tile->error[i] : 0);
    } else {
        found->integer = tile->integers[i];
    }
    merge_findings(into, found);
}

static void record_wrong(const hearing *matter, const opvet_tile *tile, const array_limit *limit,
                         const bool *wrong, verdict *into) {
    if (!memchr(wrong, true, tile->count)) return;
    const opvet_tensor *output = &matter->problem->outputs[tile->output];
    const char *poison = (const char *)&matter->poison[tile->output];
    size_t size = opvet_dtype_size(output->dtype);
    size_t columns = output->rank ? (size_t)output->shape[output->rank - 1] : 1;
    finding mismatched = {0}, unwritten = {0};
    for (size_t i = 0, column = tile->first % columns; i < tile->count; i++, column++) {
        if (column == columns) column = 0;
        if (!wrong[i]) continue;
        const char *got = (char *)output->data + (tile->first + i) * size;
        if (matter->is_poisoned[tile->output] && *got == *poison && !memcmp(got, poison, size))
            extend_finding(&unwritten, tile->first + i, column);
        else
            extend_finding(&mismatched, tile->first + i, column);
    }
    add_finding(output, tile, limit, &mismatched, &into->wrong[tile->output]);
    add_finding(output, tile, limit, &unwritten, &into->unwritten[tile->output]);
}

/* Would the limit, or no limit at all, tell these values from zeros? */
static void try_zeros(const comparison *self, const opvet_tile *tile, const array_limit *limit,
                      opvet_dtype dtype, verdict *into) {
    static const int64_t zeros[OPVET_BLOCK];
    array_limit strict = {.ulps = 0.5, .overflow = INFINITY};
    into->rejects_zeros = self->array->compare(limit, dtype, zeros, tile, NULL, NULL).wrong > 0;
    into->expects_nonzero |=
        self->array->compare(&strict, dtype, zeros, tile, NULL, NULL).wrong > 0;
}

/* A kernel's arithmetic may overflow at a value that its output could hold. */
static void excuse_overflows(const opvet_tensor *output, const opvet_tile *tile,
                             const array_limit *limit, double overflow, bool *wrong) {
    double got[OPVET_BLOCK];
    view_load(output, tile->first, tile->count, got);
    for (size_t i = 0; i < tile->count; i++) {
        double exact = tile->exact[i], error = tile->error ? tile->error[i] : 0;
        if (!wrong[i] || !isinf(got[i]) || !isfinite(exact)) continue;
        double toward_got = got[i] > 0 ? exact : -exact;
        if (toward_got + array_limit_of(limit, output->dtype, exact, error) >= overflow)
            wrong[i] = false;
    }
}

/* An element that is excused is another right answer, so its distance is no error. */
static void hear_appeals(const hearing *matter, const opvet_tile *emitted, const opvet_tile *tile,
                         const array_limit *limit, bool *wrong, double *ulps) {
    double overflow = matter->rules[tile->output].compute_overflow;
    if (overflow > 0)
        excuse_overflows(&matter->problem->outputs[tile->output], tile, limit, overflow, wrong);
    if (!matter->op->compare) return;
    bool was_wrong[OPVET_BLOCK];
    memcpy(was_wrong, wrong, tile->count * sizeof *wrong);
    opvet_problem prepared = *matter->problem;
    prepared.state = reference_state_of(emitted);
    matter->op->compare(&prepared, emitted, wrong);
    if (!memcmp(was_wrong, wrong, tile->count * sizeof *wrong)) return;
    for (size_t i = 0; i < tile->count; i++)
        if (was_wrong[i] > wrong[i]) ulps[i] = 0;
}

static double share_of_limit(const opvet_tensor *output, const opvet_tile *tile,
                             const array_limit *limit, size_t i) {
    if (!opvet_dtype_is_float(output->dtype)) return 0;
    double got, exact = tile->exact[i];
    view_load(output, tile->first + i, 1, &got);
    double allowed = array_limit_of(limit, output->dtype, exact, tile->error ? tile->error[i] : 0);
    return allowed > 0 ? fabs(got - exact) / allowed : 0;
}

size_t judge_worst_of(const double *ulps, size_t count) {
    size_t worst = 0;
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        if (__builtin_expect(!(ulps[i] > most), 1)) continue;
        most = ulps[i];
        worst = i;
    }
    return worst;
}

static void note_worst(const opvet_tensor *output, const opvet_tile *tile, const array_limit *limit,
                       const double *ulps, verdict *into) {
    size_t worst = judge_worst_of(ulps, tile->count);
    if (!(ulps[worst] > into->max_ulp)) return;
    into->max_ulp = ulps[worst];
    into->limit_share = ulps[worst] > PLAIN_ULPS ? share_of_limit(output, tile, limit, worst) : 0;
    if (tile->output == 0) into->worst = tile->first + worst;
}

static void judge_tile(void *context, const opvet_tile *emitted, size_t thread) {
    const comparison *self = context;
    const hearing *matter = self->matter;
    const rule *applies = &matter->rules[emitted->output];
    const opvet_tensor *output = &matter->problem->outputs[emitted->output];
    const char *got = (char *)output->data + emitted->first * opvet_dtype_size(output->dtype);
    verdict *into = &self->verdicts[thread];

    opvet_tile tile = *emitted;
    if (!applies->uses_error) tile.error = NULL;
    array_limit limit = applies->limit;
    limit.relative += tile.own_relative;
    limit.absolute += tile.own_absolute;
    array_verdict quick = self->array->compare(&limit, output->dtype, got, &tile, NULL, NULL);
    /* The next results are then on their way from memory while the reference works. */
    opvet_prefetch(output, tile.first + tile.count, tile.count);
    if (applies->is_tolerance && !into->rejects_zeros)
        try_zeros(self, &tile, &limit, output->dtype, into);
    bool is_worst = quick.max_ulp > into->max_ulp;
    if (quick.saw_nan) into->saw_nan = true;
    bool locates = is_worst && (matter->finds_worst || quick.max_ulp > PLAIN_ULPS);
    bool may_accuse = matter->op->compare && !(matter->op->traits & OPVET_FORGIVES);
    if (!quick.wrong && !locates && !may_accuse && !matter->onlooker) {
        if (is_worst) into->max_ulp = quick.max_ulp;
        return;
    }

    bool wrong[OPVET_BLOCK];
    double ulps[OPVET_BLOCK];
    self->array->compare(&limit, output->dtype, got, &tile, wrong, ulps);
    hear_appeals(matter, emitted, &tile, &limit, wrong, ulps);
    record_wrong(matter, &tile, &limit, wrong, into);
    if (matter->onlooker)
        matter->onlooker->see(matter->onlooker, &(heard_tile){&tile, &limit, wrong, ulps}, thread);
    if (is_worst) note_worst(output, &tile, &limit, ulps, into);
}

static void merge_verdicts(verdict *into, const verdict *other) {
    for (size_t i = 0; i < OPVET_MAX_OUTPUTS; i++) {
        merge_findings(&into->wrong[i], &other->wrong[i]);
        merge_findings(&into->unwritten[i], &other->unwritten[i]);
    }
    if (other->max_ulp > into->max_ulp) {
        into->max_ulp = other->max_ulp;
        into->limit_share = other->limit_share;
        into->worst = other->worst;
    }
    into->saw_nan |= other->saw_nan;
    into->expects_nonzero |= other->expects_nonzero;
    into->rejects_zeros |= other->rejects_zeros;
}

bool judge(const hearing *matter, pool *threads, verdict *verdicts, cause *why) {
    size_t width = pool_width(threads);
    memset(verdicts, 0, width * sizeof *verdicts);
    comparison self = {matter, array_best(), verdicts};
    if (!reference_run(matter->op, matter->problem, threads, judge_tile, &self, why)) return false;
    for (size_t i = 1; i < width; i++) merge_verdicts(&verdicts[0], &verdicts[i]);
    return true;
}
