#include "search/space.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/words.h"

enum { MOST_POINT_BITS = 62, SHUFFLE_ROUNDS = 4 };

static int compare_numbers(const void *first, const void *second) {
    double a = strtod(*(const char *const *)first, NULL);
    double b = strtod(*(const char *const *)second, NULL);
    return (a > b) - (a < b);
}

bool space_add(arena *owner, space *self, const strings *values, cause *why) {
    if (self->points > ((uint64_t)1 << MOST_POINT_BITS) / values->count)
        return FAIL(why, "the parameters have over 2^%d combinations", MOST_POINT_BITS);
    dimension added = {.is_ordered = true, .stride = self->points};
    for (size_t i = 0; i < values->count; i++) {
        double number;
        strings_add(owner, &added.values, values->items[i]);
        added.is_ordered &= words_to_real(values->items[i], &number, why);
    }
    if (added.is_ordered)
        qsort(added.values.items, values->count, sizeof *values->items, compare_numbers);
    self->usual += added.stride * (uint64_t)strings_find(&added.values, values->items[0]);
    self->points *= values->count;
    *ARENA_PUSH(owner, self->dimensions, self->count) = added;
    return true;
}

strings space_values(arena *owner, const space *self, uint64_t point) {
    strings values = {0};
    for (size_t i = 0; i < self->count; i++)
        strings_add(owner, &values, self->dimensions[i].values.items[space_rank(self, point, i)]);
    return values;
}

/* A Feistel network permutes the numbers of so many bits; applied until the number is a point
 * again, it permutes the points. */
uint64_t space_shuffled(const space *self, uint64_t seed, uint64_t step) {
    unsigned half = 1;
    while ((self->points - 1) >> 2 * half) half++;
    uint64_t mask = ((uint64_t)1 << half) - 1, key = hash_mix(seed);
    do {
        for (uint64_t round = 0; round < SHUFFLE_ROUNDS; round++) {
            uint64_t low = step & mask;
            step = low << half | ((step >> half ^ hash_mix(key + (round << 32) + low)) & mask);
        }
    } while (step >= self->points);
    return step;
}
