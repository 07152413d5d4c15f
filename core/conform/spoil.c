#include "conform/spoil.h"

#include <math.h>
#include <string.h>

#include "conform/split.h"
#include "judge/judge.h"
#include "judge/reference.h"
#include "numeric/view.h"

enum { SPOIL_FIRST, SPOIL_MIDDLE, SPOIL_LAST, SPOIL_ALL };

static const char *const DESCRIPTIONS[SPOIL_KINDS] = {
    "garbage in its first element", "garbage in its middle element", "garbage in its last element",
    "every float a quarter too large, or every integer off by one"};

static void spoil_element(const opvet_tensor *output, size_t index, bool is_slight) {
    char *element = (char *)output->data + index * opvet_dtype_size(output->dtype);
    if (opvet_dtype_is_float(output->dtype)) {
        double value;
        view_load(output, index, 1, &value);
        value = is_slight ? 1.25 * value : isnan(value) ? 1 : NAN;
        array_best()->narrow(output->dtype, &value, 1, element);
    } else {
        int64_t value;
        view_load_integers(output, index, 1, &value);
        value = is_slight ? value ^ 1 : ~value;
        array_best()->narrow_integers(output->dtype, &value, 1, element);
    }
}

static void spoil(const opvet_tensor *output, int kind) {
    size_t size = opvet_size(output);
    if (kind != SPOIL_ALL) spoil_element(output, (size - 1) * kind / SPOIL_LAST, false);
    for (size_t i = 0; kind == SPOIL_ALL && i < size; i++) spoil_element(output, i, true);
}

static bool count_wrong(const hearing *matter, size_t *count, cause *why) {
    verdict found;
    if (!judge(matter, NULL, &found, why)) return false;
    *count = 0;
    for (size_t i = 0; i < OPVET_MAX_OUTPUTS; i++) *count += found.wrong[i].count;
    return true;
}

static bool check_compare_is_pure(const hearing *matter, size_t wrong, cause *why) {
    split cut;
    hearing again = *matter;
    size_t wrong_again;
    split_make(&cut, matter->op, matter->problem, ODD_PIECE);
    again.op = &cut.op, again.problem = &cut.problem;
    return count_wrong(&again, &wrong_again, why) &&
           (wrong == wrong_again ||
            FAIL(why, "`compare` is not pure: it rejects %zu elements, and %zu in ranges of %d",
                 wrong, wrong_again, ODD_PIECE));
}

static bool spoil_output(specimen *self, const hearing *matter, int32_t i, spoil_tally *tally,
                         cause *why) {
    const opvet_tensor *output = &matter->problem->outputs[i];
    size_t bytes = specimen_bytes(output), wrong;
    const void *right = memcpy(arena_new(&self->memory, bytes, 1), output->data, bytes);
    /* Other patterns cancel on purpose, and then a sound kernel may be far off. */
    bool is_usual = planned_is_usual(self->next);
    for (int kind = 0; bytes && kind < (is_usual ? SPOIL_KINDS : SPOIL_ALL); kind++) {
        spoil(output, kind);
        if (memcmp(output->data, right, bytes) == 0) continue;
        if (!count_wrong(matter, &wrong, why) || (matter->op->compare && kind != SPOIL_ALL &&
                                                  !check_compare_is_pure(matter, wrong, why)))
            return false;
        tally->tried[i][kind]++;
        tally->passed[i][kind] += !wrong;
        memcpy(output->data, right, bytes);
    }
    return true;
}

bool spoil_try(specimen *self, spoil_tally *tally, cause *why) {
    const subject *bound = self->bound;
    const opvet_problem *problem = &self->next->tensors.problem;
    hearing matter = {.op = bound->op, .problem = problem};
    for (int32_t i = 0; i < bound->output_count; i++)
        matter.rules[i] =
            rule_for(bound->test, bound->op, problem->outputs[i].dtype, bound->compute);
    size_t wrong;
    if (!reference_store(bound->op, problem, NULL, problem->outputs, why) ||
        !count_wrong(&matter, &wrong, why))
        return false;
    if (wrong)
        return FAIL(why, "the reference's own results, rounded, are judged wrong: %zu of them",
                    wrong);
    for (int32_t i = 0; i < bound->output_count; i++)
        if (!spoil_output(self, &matter, i, tally, why)) return false;
    return true;
}

bool spoil_check_tally(const subject *bound, const spoil_tally *tally, cause *why) {
    for (int32_t i = 0; i < bound->output_count; i++)
        for (int kind = 0; kind < SPOIL_KINDS; kind++) {
            size_t tried = tally->tried[i][kind], passed = tally->passed[i][kind];
            if (!passed || 2 * passed < tried) continue;
            return FAIL(why, "%s passes with %s, in %zu of %zu cases: %s",
                        bound->tensors[bound->input_count + i].name, DESCRIPTIONS[kind], passed,
                        tried,
                        bound->op->compare ? "`compare` or the allowed error is too lax"
                                           : "the allowed error is too large");
        }
    return true;
}
