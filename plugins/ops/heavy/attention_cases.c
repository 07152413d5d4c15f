/* The shapes and the inputs that attention is swept on. */
#include <stdio.h>

#include "attention.h"

static void add_case(opvet_sweep *sweep, const char *q, const char *k, const char *v,
                     const char *masks, int causal, bool has_scale) {
    sweep->add(sweep, "%s:%s:%s%s attr.is_causal=%s attr.causal_corner=%s attr.scale=%s", q, k, v,
               masks, causal ? "true" : "false", causal == 2 ? "bottom_right" : "top_left",
               has_scale ? "0.3" : "none");
}

/* A call that names `scale` gets only the cases that have a number for it. */
static void add_both_scales(opvet_sweep *sweep, const char *q, const char *k, const char *v,
                            const char *masks, int causal) {
    add_case(sweep, q, k, v, masks, causal, false);
    add_case(sweep, q, k, v, masks, causal, true);
}

/* Queries, keys and depth, in the first form that the test takes: with or without a scale and each
 * kind of mask, with as many keys as queries, and at each rank from `heads` on. */
static void add_sizes(opvet_sweep *sweep, const int sizes[3], const char *heads, int causal,
                      bool has_scale) {
    enum { MASKS = 7 };
    const char *const all_heads[] = {heads, "", "2x", "1x2x"};
    for (int turn = 0; sweep->wants(sweep, turn, 4 * MASKS * (int)COUNT_OF(all_heads)); turn++) {
        const char *before = all_heads[turn / 4 / MASKS];
        int queries = sizes[0], keys = sizes[1], kind = turn / 4 % MASKS;
        if (turn & 2) queries = keys = queries > keys || keys > 131 ? queries : keys;
        char q[32], k[32], mask[32] = "";
        snprintf(q, sizeof q, "%s%dx%d", before, queries, sizes[2]);
        snprintf(k, sizeof k, "%s%dx%d", before, keys, sizes[2]);
        if (kind)
            snprintf(mask, sizeof mask, "%s:%s%dx%d", kind % 2 ? "" : ":0", kind > 2 ? before : "",
                     kind > 4 ? 1 : queries, keys);
        add_case(sweep, q, k, k, mask, causal, has_scale != (turn & 1));
    }
}

static void add_listed(opvet_sweep *sweep) {
    static const struct {
        const char *q, *k, *v, *masks;
        int causal; /* 1 and 2 are the corners */
    } listed[] = {{"1x1x1x1", "1x1x1x1", "1x1x1x1", ""},
                  {"2x2x3x4", "2x2x5x4", "2x2x5x6", ""},
                  {"0x2x3x4", "0x2x5x4", "0x2x5x4", ""},
                  {"1x2x0x4", "1x2x5x4", "1x2x5x4", ""},
                  {"1x2x3x4", "1x2x0x4", "1x2x0x4", ""},
                  {"5x4", "5x4", "5x4", ""},
                  {"5x4", "5x4", "5x4", "", 1},
                  {"3x8", "67x8", "67x5", ""},
                  {"3x8", "67x8", "67x8", ":3x67"},
                  {"2x5x4", "2x5x4", "2x5x4", "", 1},
                  {"2x3x8", "2x67x8", "2x67x8", ""},
                  {"2x4x3x4", "2x2x5x4", "2x2x5x4", ""},
                  {"1x6x4x4", "1x2x4x4", "1x2x4x4", "", 1},
                  {"2x3x1x4", "2x1x9x4", "2x1x9x4", ""},
                  {"9x2x2x4", "9x2x3x4", "9x2x3x4", ""},
                  {"1x40x2x4", "1x5x3x4", "1x5x3x4", ""},
                  {"1x1x2x259", "1x1x3x259", "1x1x3x259", ""},
                  {"1x2x3x4", "1x2x7x4", "1x2x7x4", "", 1},
                  {"1x2x7x4", "1x2x3x4", "1x2x3x4", "", 1},
                  {"1x2x3x4", "1x2x7x4", "1x2x7x4", "", 2},
                  {"1x2x7x4", "1x2x3x4", "1x2x3x4", "", 2},
                  {"2x2x5x4", "2x2x7x4", "2x2x7x4", ":5x7"},
                  {"2x2x5x4", "2x2x5x4", "2x2x5x4", ":5x5", 1},
                  {"2x2x5x4", "2x2x7x4", "2x2x7x4", ":2x2x5x7"},
                  {"2x4x3x4", "2x2x7x4", "2x2x7x4", ":2x1x1x7"},
                  {"1x1x8x4", "1x1x131x4", "1x1x131x4", ":8x131"},
                  {"1x1x8x4", "1x1x131x4", "1x1x131x4", ":1x1x8x131"},
                  {"2x2x5x4", "2x2x2x4", "2x2x2x4", ":0:5x2"},
                  {"2x2x5x4", "2x2x37x4", "2x2x37x4", ":0:2x2x5x37", 1},
                  {"2x2x3x4", "2x2x7x4", "2x2x7x4", ":2x3x1:2x1x1x7"},
                  {"1x1x35x8", "1x1x35x8", "1x1x35x8", "", 1},
                  {"1x2x32x32", "1x2x32x32", "1x2x32x32", ""},
                  {"1x1x1x64", "1x1x257x64", "1x1x257x64", ""},
                  {"1x1x2x128", "1x1x33x128", "1x1x33x128", ""},
                  {"1x1x2x8", "1x1x2051x8", "1x1x2051x8", ""}};
    for (size_t i = 0; i < COUNT_OF(listed); i++)
        add_both_scales(sweep, listed[i].q, listed[i].k, listed[i].v, listed[i].masks,
                        listed[i].causal);
}

void attention_cases(opvet_sweep *sweep) {
    add_listed(sweep);
    static const int lengths[] = {2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 129};
    for (size_t i = 0; i < 3 * COUNT_OF(lengths); i++) {
        int sizes[] = {3, 5, 4};
        sizes[i % 3] = lengths[i / 3];
        add_sizes(sweep, sizes, "1x1x", 0, i % 2);
    }
    /* A kernel may take just one corner, and must still get past its first tile. */
    static const char *const heads[] = {"", "2x", "1x2x"};
    static const int ragged[][3] = {{67, 67, 5}, {35, 131, 3}, {3, 18, 37}};
    for (size_t i = 0; i < 9 * COUNT_OF(ragged); i++)
        add_sizes(sweep, ragged[i / 9], heads[i % 3], (int)(i / 3 % 3), (i + i / 9) % 2);
    add_sizes(sweep, (const int[]){259, 259, 2}, "1x1x", 1, false);
    add_sizes(sweep, (const int[]){1, 8209, 2}, "1x1x", 0, false);
    /* Whole tiles, for kernels that take nothing else. */
    static const char *const whole[] = {"64x64", "2x32x64", "2x2x32x16", "1x2x64x64", "1x1x64x128"};
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        add_both_scales(sweep, whole[i], whole[i], whole[i], "", (int)i % 2);
    add_both_scales(sweep, "1x1x131x16", "1x1x131x16", "1x1x131x16", "", 1);
    add_both_scales(sweep, "1x1x128x64", "1x1x128x64", "1x1x128x64", "", 0);
}

/* Of q and k, but for the elements that "lure" and "sunken" set. */
static const double USUAL_REACH = 16;

static double room_of(const opvet_problem *problem) {
    return fmin(problem->compute.largest, problem->accumulate.largest) / 8;
}

/* The size of q and k up to which no score overflows. */
static double reach_of(const opvet_problem *problem, const attention_sizes *all) {
    return sqrt(room_of(problem) / ((double)all->depth * fmax(fabs(all->scale), 1)));
}

/* Scores reach past where exp overflows. Kernels differ on what a hidden NaN does. */
void attention_tailor(const opvet_problem *problem, int32_t input, opvet_values *values) {
    attention_sizes all = attention_sizes_of(problem);
    values->is_finite = input < MASK;
    if (input == V) values->largest = room_of(problem) / (double)opvet_greater(all.keys, 1);
    if (input == MASK) values->largest = fmin(1e4, room_of(problem));
    if (input != Q && input != K) return;
    values->largest = reach_of(problem, &all);
    values->low = -USUAL_REACH;
    values->high = USUAL_REACH;
}

static bool hides_last_key(const opvet_problem *problem, const attention_sizes *all, int32_t mask) {
    return all->keys > 1 && length_back(&problem->inputs[mask], 0) == all->keys;
}

/* The pattern "lure": the last key has a score of 10^12 for each query that it is hidden from,
 * which shows through a mask that adds a finite number. This gives the first element of a row of q
 * or k. */
static double lure(const opvet_problem *problem, const attention_sizes *all, int32_t input,
                   size_t row) {
    if (input == K) return row % all->keys + 1 == all->keys ? 4e9 / all->scale : 0;
    bool is_hidden = keys_seen(all, row % all->queries) < all->keys ||
                     hides_last_key(problem, all, MASK) || hides_last_key(problem, all, BOOL_MASK);
    return is_hidden ? 256 : 0;
}

/* The pattern "sunken": scores lie under -10^4, and so under a mask that puts such a number in
 * their place. The first query's lie under -10^9, if no kernel's roundoff in them can overflow exp;
 * they are the scale times a power of two, so most kernels have none. */
static double sunken(const opvet_problem *problem, const attention_sizes *all, int32_t input,
                     size_t row) {
    if (input == K) return copysign(128, -all->scale);
    double step = 128 * fabs(all->scale), deep = exp2(ceil(log2(1.01e9 / step)));
    bool is_deep = row % all->queries == 0 && deep * step < 0x1p31 * M_LN2 &&
                   problem->compute.roundoff <= 0x1p-24;
    return is_deep ? deep : exp2(ceil(log2(1.2e4 / step)));
}

static void shape_factors(const opvet_problem *problem, const opvet_fill *fill, double *values) {
    attention_sizes all = attention_sizes_of(problem);
    bool lures = strcmp(fill->pattern, "lure") == 0, sinks = strcmp(fill->pattern, "sunken") == 0;
    for (size_t i = 0; i < fill->count; i++)
        if (fabs(values[i]) > USUAL_REACH) values[i] = USUAL_REACH * frexp(values[i], &(int){0});
    if ((!lures && !sinks) || all.scale == 0) return;
    double most =
        fmin(reach_of(problem, &all), opvet_largest(problem->inputs[fill->input].dtype)) / 2;
    for (size_t i = 0, at = fill->first; i < fill->count; i++, at++) {
        size_t row = at / all.depth;
        if (at % all.depth == 0)
            values[i] =
                fmax(-most, fmin((lures ? lure : sunken)(problem, &all, fill->input, row), most));
        else if (sinks && fill->input == Q && row % all.queries == 0)
            values[i] = 0;
    }
}

/* The only mask that is no number is minus infinity. */
static void shape_mask(const opvet_problem *problem, const opvet_fill *fill, double *values) {
    attention_sizes all = attention_sizes_of(problem);
    bool lures = strcmp(fill->pattern, "lure") == 0 && hides_last_key(problem, &all, fill->input);
    for (size_t i = 0; i < fill->count; i++)
        if (!isfinite(values[i]) || (lures && (fill->first + i + 1) % all.keys == 0))
            values[i] = fill->input == MASK ? -INFINITY : 0;
}

opvet_status attention_gen(const opvet_problem *problem, const opvet_fill *fill) {
    if (fill->input == V || strcmp(fill->pattern, "usual") == 0) return OPVET_DECLINED;
    double values[OPVET_BLOCK];
    opvet_draw_values(problem, fill, values);
    (fill->input < V ? shape_factors : shape_mask)(problem, fill, values);
    problem->host->store(problem->inputs[fill->input].dtype, values, fill->count, fill->elements);
    return OPVET_OK;
}
