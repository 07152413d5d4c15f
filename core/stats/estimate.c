#include "stats/estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TAIL = 0.025, LEAST_DIFFERENCE = 1.03;

static int compare_reals(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double *sorted_copy(const reals *values) {
    double *sorted = memory_new(values->count, sizeof *sorted);
    memcpy(sorted, values->items, values->count * sizeof *sorted);
    qsort(sorted, values->count, sizeof *sorted, compare_reals);
    return sorted;
}

static double interpolate(const double *sorted, size_t count, double share) {
    double place = share * (double)(count - 1);
    size_t below = (size_t)place, above = size_min(below + 1, count - 1);
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

double estimate_quantile(const reals *values, double share) {
    double *sorted = sorted_copy(values), found = interpolate(sorted, values->count, share);
    free(sorted);
    return found;
}

/* The values that fall below the true median are as many as heads in `count` tosses. */
static size_t count_to_trim(size_t count) {
    double log_chance = -(double)count * M_LN2, tail = exp(log_chance);
    size_t trimmed = 0;
    for (;; trimmed++) {
        log_chance += log((double)(count - trimmed) / (double)(trimmed + 1));
        tail += exp(log_chance);
        if (tail > TAIL) return trimmed;
    }
}

estimate estimate_median(const reals *values) {
    size_t count = values->count, trimmed = count_to_trim(count);
    double *sorted = sorted_copy(values);
    estimate found = {interpolate(sorted, count, 0.5), sorted[trimmed],
                      sorted[count - 1 - trimmed]};
    free(sorted);
    return found;
}

estimate estimate_ratio(const reals *first, const reals *second) {
    size_t count = size_min(first->count, second->count);
    reals ratios = {memory_new(count, sizeof(double)), count};
    for (size_t i = 0; i < count; i++) ratios.items[i] = first->items[i] / second->items[i];
    estimate found = estimate_median(&ratios);
    free(ratios.items);
    return found;
}

int estimate_direction(estimate ratio) {
    return (ratio.low > 1 && ratio.median > LEAST_DIFFERENCE) -
           (ratio.high < 1 && ratio.median < 1 / LEAST_DIFFERENCE);
}
