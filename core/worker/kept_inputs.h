/* Inputs made for the current shapes and attributes. Every variant and layout gets the same ones,
 * and a copy is far cheaper than drawing them again. Most also give the same outputs, bit for bit,
 * so those that have passed are noted. */
#pragma once

#include "base/pages.h"
#include "data/supply.h"
#include "judge/judge.h"
#include "model/case.h"

enum { KEPT_INPUTS_BYTES = 96 << 20, KEPT_INPUTS_SETS = 64, KEPT_PASSES = 8 };

/* The verdict on outputs with no wrong element. */
typedef struct kept_pass {
    uint64_t hash;
    uint32_t skipped;
    double max_ulp, limit_share;
    size_t worst;
    bool saw_nan, expects_nonzero, rejects_zeros;
} kept_pass;

typedef struct kept_set {
    label pattern;
    uint64_t seed, origin;
    uint32_t skipped; /* by the last fill. Such inputs hold other values, so passes are apart */
    size_t pass_count;
    kept_pass passes[KEPT_PASSES];
} kept_set;

/* For one test in one dtype. It starts as {0}. */
typedef struct kept_inputs {
    text form, next_form;
    pages memory;
    bool lacks_room;
    size_t count; /* of sets, which are all of one size */
    kept_set sets[KEPT_INPUTS_SETS];
} kept_inputs;

/* Does what supply_fill does, for a case of this form. Gives the set that keeps its inputs until
 * the next call, or NULL if none does. */
bool kept_inputs_fill(kept_inputs *self, const form *shaped, const supply *from, uint32_t skipped,
                      pool *threads, kept_set **set, cause *why);

/* Readies it for another test or dtype. The memory stays, as clearing fresh pages is slow. */
void kept_inputs_forget(kept_inputs *self);
void kept_inputs_free(kept_inputs *self);

/* Gives the verdict on outputs of this hash, if they have passed on the set's inputs. */
bool kept_set_recall(const kept_set *set, uint64_t hash, verdict *heard);

/* Notes a verdict, unless it finds a fault. */
void kept_set_note(kept_set *set, uint64_t hash, const verdict *heard);
