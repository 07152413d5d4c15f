/* The operators that move elements, and the shapes that they sweep. */
#include "movement.h"

#include <opvet/plugin.h>
#include <stdio.h>

/* The length is a whole tensor, the width of a few rows, or the number of short ones. */
static opvet_shape shape_around(int64_t length, size_t i, int turn) {
    int64_t round = (int64_t)i / 3;
    opvet_shape shape = {(i % 3 ? 2 : 1) + turn};
    for (int32_t axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = turn         ? 2 + (round + axis) % 2
                           : i % 3 == 1 ? 2 + round % 4
                                        : 1 + round % 5;
    shape.dims[i % 3 == 0 ? round % shape.rank : shape.rank - (int64_t)(i % 3)] = length;
    return shape;
}

bool swept_shape(shape_walk *walk, size_t *index, opvet_shape *shape) {
    static const int64_t lengths[] = {0,  1,  2,  3,  4,  5,  7,  8,   9,   15,  16,
                                      17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 257};
    static const opvet_shape others[] = {{0},
                                         {2, {1, 1}},
                                         {2, {8, 8}},
                                         {2, {16, 16}},
                                         {2, {17, 19}},
                                         {2, {32, 64}},
                                         {2, {67, 35}},
                                         {3, {3, 5, 7}},
                                         {3, {4, 4, 4}},
                                         {3, {0, 5, 7}},
                                         {3, {3, 0, 7}},
                                         {3, {1, 5, 7}},
                                         {3, {3, 1, 7}},
                                         {3, {3, 5, 1}},
                                         {3, {2, 33, 17}},
                                         {4, {2, 3, 4, 5}},
                                         {4, {2, 1, 3, 1}},
                                         {4, {2, 3, 8, 16}},
                                         {5, {2, 3, 2, 3, 4}},
                                         {6, {2, 2, 3, 1, 2, 3}},
                                         {1, {4099}},
                                         {2, {64, 64}},
                                         {2, {130, 131}},
                                         {3, {2, 3, 67}},
                                         {3, {2, 35, 34}},
                                         {4, {2, 2, 3, 67}},
                                         {4, {2, 35, 2, 3}},
                                         {4, {1, 2, 35, 18}},
                                         {3, {19, 2, 3}},
                                         {4, {19, 2, 3, 2}},
                                         {2, {66001, 4}}};
    enum { SWEPT = 3 * COUNT_OF(lengths), TURNS = 5 };
    while (walk->index < SWEPT && !walk->sweep->wants(walk->sweep, walk->turn, TURNS)) {
        walk->index++;
        walk->turn = 0;
    }
    size_t i = *index = walk->index;
    if (i >= SWEPT + COUNT_OF(others)) return false;
    *shape =
        i < SWEPT ? shape_around(lengths[i / 3], i, walk->turn++) : others[walk->index++ - SWEPT];
    return true;
}

static words joined(const char *open, const char *between, const char *close, const int64_t *values,
                    int32_t count) {
    words made;
    size_t used = (size_t)snprintf(made.text, sizeof made.text, "%s", open);
    for (int32_t i = 0; i < count; i++)
        used += (size_t)snprintf(made.text + used, sizeof made.text - used, "%s%lld",
                                 i ? between : "", (long long)values[i]);
    snprintf(made.text + used, sizeof made.text - used, "%s", close);
    return made;
}

words shape_words(const opvet_shape *shape) {
    return joined(shape->rank ? "" : "()", "x", "", shape->dims, shape->rank);
}

/* A call can be given a number, and no list. */
words list_words(const int64_t *values, int32_t count) {
    return joined(count == 1 ? "" : "[", ",", count == 1 ? "" : "]", values, count);
}

OPVET_OPERATORS(&transpose_operator, &slice_operator, &tile_operator, &expand_operator,
                &concat_operator, &pad_operator, &gather_operator, &scatter_elements_operator);
