#include "data/supply.h"

#include <opvet/kit/block.h>
#include <stdatomic.h>
#include <string.h>

#include "base/memory.h"
#include "model/hook.h"
#include "model/tables.h"

enum { TASK_ELEMENTS = 32 * OPVET_BLOCK };

typedef struct filling {
    const supply *from;
    canvas canvases[OPVET_MAX_INPUTS];
    int32_t input;
    size_t size;
    atomic_bool failed;
} filling;

typedef struct lent_fill {
    opvet_fill fill;
    const filling *whole;
} lent_fill;

const pattern *supply_base_pattern(const opvet_operator *op, const char *name) {
    for (int i = 0; i < tables_patterns(op); i++)
        if (strcmp(op->patterns[i].name, name) == 0)
            return op->patterns[i].base ? pattern_find(op->patterns[i].base) : pattern_at(0);
    return pattern_find(name);
}

opvet_values supply_values(const opvet_operator *op, const opvet_problem *problem, int32_t input) {
    opvet_values values = op->inputs[input].values;
    if (op->tailor) op->tailor(problem, input, &values);
    return values;
}

bool supply_bounds(const supply *from, int32_t input, bounds *limits, cause *why) {
    opvet_values values = supply_values(from->op, from->problem, input);
    return bounds_make(&values, &from->sources[input], from->problem->inputs[input].dtype,
                       from->compute, from->flushes, limits, why) ||
           FAIL_IN(why, "domain.%s", from->op->inputs[input].name);
}

static void draw(const opvet_fill *fill, int32_t input, size_t first, size_t count,
                 void *elements) {
    const filling *whole = ((const lent_fill *)fill)->whole;
    pattern_fill(&whole->canvases[input], whole->from->origin + first, count, elements);
}

static void generate_block(filling *whole, size_t first, size_t count, void *elements) {
    const supply *from = whole->from;
    const bounds *limits = &whole->canvases[whole->input].limits;
    lent_fill lent = {{from->pattern, from->seed, whole->input, first, count, elements, draw},
                      whole};
    opvet_status status = from->op->gen(from->problem, &lent.fill);
    if (status == OPVET_DECLINED)
        draw(&lent.fill, whole->input, first, count, elements);
    else if (status != OPVET_OK)
        whole->failed = true;
    else if (!bounds_are_open(limits))
        bounds_confine(limits, from->seed + first, count, elements);
}

static void fill_range(void *context, size_t index, size_t thread) {
    (void)thread;
    filling *whole = context;
    const supply *from = whole->from;
    const opvet_tensor *tensor = &from->problem->inputs[whole->input];
    size_t size = opvet_dtype_size(tensor->dtype);
    size_t first = index * TASK_ELEMENTS, end = size_min(first + TASK_ELEMENTS, whole->size);
    if (!from->op->gen || source_is_given(&from->sources[whole->input])) {
        pattern_fill(&whole->canvases[whole->input], from->origin + first, end - first,
                     (char *)tensor->data + first * size);
        return;
    }
    for (; first < end; first += OPVET_BLOCK) {
        opvet_prefetch(tensor, first + OPVET_BLOCK, OPVET_BLOCK);
        generate_block(whole, first, size_min(end - first, OPVET_BLOCK),
                       (char *)tensor->data + first * size);
    }
}

static bool prepare_canvas(const supply *from, int32_t input, canvas *on, cause *why) {
    const pattern *base = supply_base_pattern(from->op, from->pattern);
    if (!base) return FAIL(why, "the pattern '%s' has no base that opvet knows", from->pattern);
    if (!supply_bounds(from, input, &on->limits, why)) return false;
    bool is_usual =
        source_is_given(&from->sources[input]) || from->op->inputs[input].values.stays_usual;
    on->paints = is_usual ? pattern_at(0) : base;
    on->geometry = rows_of(from->op, from->problem, input);
    on->seed = from->seed;
    on->input = (uint32_t)input;
    pattern_prepare(on);
    return true;
}

bool supply_fill(const supply *from, uint32_t skipped, pool *threads, cause *why) {
    const opvet_problem *problem = from->problem;
    filling whole;
    whole.from = from;
    atomic_init(&whole.failed, false);
    for (int32_t i = 0; i < problem->input_count; i++)
        if (!prepare_canvas(from, i, &whole.canvases[i], why)) return false;
    for (int32_t i = 0; i < problem->input_count; i++) {
        const input_source *source = &from->sources[i];
        const opvet_tensor *tensor = &problem->inputs[i];
        if (skipped >> i & 1) continue;
        if (source->file) {
            if (!npy_read(source->file, &source->header, tensor->dtype, tensor->data, why))
                return false;
            continue;
        }
        whole.input = i;
        whole.size = opvet_size(tensor);
        pool_run(threads, ceil_div(whole.size, TASK_ELEMENTS), fill_range, &whole);
        if (!hook_check(problem->host, whole.failed ? OPVET_FAILED : OPVET_OK, why))
            return FAIL_IN(why, "the `gen` of %s", from->op->name);
    }
    return true;
}
