/* Puts outputs that were worked by hand, right and wrong, before each build's reference. */
#pragma once

#include <stdlib.h>

#include "sitting.h"

/* Lists of numbers fill the tensors in order; a '|' parts one list of outputs from the next. */
typedef struct example {
    const char *asked, *inputs, *right, *wrong;
    opvet_dtype dtype; /* default: float32 */
} example;

static inline const char *fill_from(const sitting *self, const opvet_tensor *tensors, int32_t count,
                                    const char *numbers) {
    for (int32_t i = 0; i < count; i++)
        for (size_t at = 0; at < opvet_size(&tensors[i]); at++) {
            char *end;
            trial_put(&self->builds, &tensors[i], at, strtold(numbers, &end));
            assert_true(end > numbers);
            numbers = end + strspn(end, " ;");
        }
    assert_true(*numbers == '|' || !*numbers);
    return *numbers ? numbers + 1 : NULL;
}

static inline void check_examples(const char *plugin, const example *table, size_t count) {
    for (const example *row = table; row < table + count; row++) {
        sitting self;
        assert_true(
            sitting_open(&self, plugin, row->dtype ? row->dtype : OPVET_FLOAT32, row->asked));
        const opvet_problem *problem = self.problem;
        fill_from(&self, problem->inputs, problem->input_count, row->inputs);
        for (int is_right = 0; is_right < 2; is_right++)
            for (const char *next = is_right ? row->right : row->wrong; next;) {
                char what[256];
                snprintf(what, sizeof what, "%s of %s: %.*s", row->asked, row->inputs,
                         (int)strcspn(next, "|"), next);
                next = fill_from(&self, problem->outputs, problem->output_count, next);
                assert_verdict(&self, is_right, 0, what);
            }
        assert_own_kernels_pass(&self, row->asked);
        sitting_close(&self);
    }
}

static inline void assert_rejected(const char *plugin, const char *asked, const char *words) {
    sitting self;
    assert_false(sitting_open(&self, plugin, OPVET_FLOAT32, asked));
    assert_contains(self.why.text, words);
    sitting_close(&self);
}
