/* top_k: the best k elements of each row, and their places. */
#pragma once

#include <opvet/kit/panel.h>

#include "extrema_order.h"

enum { TOP_K = 1, TOP_LARGEST, TOP_SORTED };
enum { TOP_VALUES, TOP_INDICES };

typedef struct entry {
    int64_t key, place;
} entry;

static inline order top_order(const opvet_problem *problem) {
    return (order){opvet_takes_floats(problem), !problem->attributes[TOP_LARGEST].integer, false};
}

static inline size_t top_count(const opvet_problem *problem) {
    return (size_t)problem->attributes[TOP_K].integer;
}

static inline void top_write(const opvet_piece *piece, size_t row, const entry *best) {
    size_t k = top_count(piece->problem), width = piece->width;
    const double *x = piece->in[0] + opvet_row_start(piece, row);
    for (size_t i = 0, to = opvet_row_start_in(piece, row, k); i < k; i++, to += width) {
        memcpy(piece->out[TOP_VALUES] + to, x + (size_t)best[i].place * width, sizeof *x);
        memcpy(piece->out[TOP_INDICES] + to, &best[i].place, sizeof *x);
    }
}

/* Of 16 keys. */
static inline bool are_at_most(const int64_t *keys, int64_t bar) {
    opvet_i64v above = {0};
    for (size_t i = 0; i < 16; i += OPVET_F64_LANES)
        above |= (opvet_i64v)opvet_load_f64(keys + i) > bar;
    int64_t any = 0;
    for (size_t lane = 0; lane < OPVET_F64_LANES; lane++) any |= above[lane];
    return !any;
}

/* The first of equal elements stays ahead. */
static inline bool is_ahead(entry a, entry b) {
    return (a.key > b.key) | ((a.key == b.key) & (a.place < b.place));
}

enum { FEW_ENTRIES = 8 };

/* An entry's place is the number of those ahead of it, which takes no branch to find. */
static inline void sort_few(entry *all, size_t count) {
    entry given[FEW_ENTRIES];
    for (size_t i = 0; i < FEW_ENTRIES && i < count; i++) given[i] = all[i];
    for (size_t i = 0; i < count; i++) {
        size_t ahead = 0;
        for (size_t j = 0; j < count; j++) ahead += is_ahead(given[j], given[i]);
        all[ahead] = given[i];
    }
}

/* Quicksort, only so far that the entries from `first` to before `end` are in their places. */
static void sort_part(entry *all, size_t count, size_t first, size_t end) {
    while (count > FEW_ENTRIES && first < end) {
        /* No order of the data is likely to defeat this choice. */
        size_t chosen =
            ((uint64_t)all->place + count) * UINT64_C(0x9e3779b97f4a7c15) / 4096 % count;
        entry pivot = all[chosen];
        all[chosen] = all[--count];
        size_t ahead = 0;
        for (size_t i = 0; i < count; i++) {
            entry next = all[i];
            all[i] = all[ahead];
            all[ahead] = next;
            ahead += is_ahead(next, pivot);
        }
        all[count] = all[ahead];
        all[ahead] = pivot;
        sort_part(all, ahead, first, opvet_lesser(end, ahead));
        if (end <= ahead + 1) return;
        first = first > ahead ? first - ahead - 1 : 0;
        end -= ahead + 1;
        all += ahead + 1;
        count -= ahead;
    }
    if (first < end) sort_few(all, count);
}

/* Collects the elements that beat the k-th best so far, and now and then drops all but k. */
static void top_reference(opvet_piece *piece) {
    order by = top_order(piece->problem);
    size_t k = top_count(piece->problem), length = piece->length, width = piece->width;
    size_t room = opvet_greater(2 * k, FEW_ENTRIES);
    int64_t *keys = (int64_t *)piece->error;
    entry *best = (entry *)piece->spare;
    for (size_t i = 0; i < piece->slabs * length * width; i += OPVET_F64_LANES)
        opvet_store_f64(keys + i, (opvet_f64v)keys_of(by, opvet_load_f64(piece->in[0] + i)));
    for (size_t row = 0; row < piece->slabs * width; row++) {
        const int64_t *key = keys + opvet_row_start(piece, row);
        size_t count = 0, place = 0;
        for (; place < length && place < room; place++)
            best[count++] = (entry){key[place * width], (int64_t)place};
        while (place < length) {
            sort_part(best, count, k - 1, k);
            int64_t bar = best[k - 1].key;
            for (count = k; place < length && count < room; place++) {
                while (width == 1 && place % 16 == 0 && place + 16 < length &&
                       are_at_most(key + place, bar))
                    place += 16;
                best[count] = (entry){key[place * width], (int64_t)place};
                count += key[place * width] > bar;
            }
        }
        sort_part(best, count, 0, k);
        top_write(piece, row, best);
    }
    piece->is_exact = true;
}

/* The kernel keeps a heap with the worst on top, and passes over vectors that can't beat it. Its
 * keys are the elements' bits, made to rise with them. */

static inline opvet_i64v rising_bits(opvet_f64v wide, bool is_float, int64_t turn) {
    if (!is_float) return (opvet_i64v)wide ^ turn;
    opvet_i64v bits =
        (opvet_i64v)opvet_select(opvet_abs(wide) <= INFINITY, wide + 0.0, opvet_f64(NAN));
    return bits ^ (opvet_i64v)((opvet_u64v)(bits < 0) >> 1) ^ turn;
}

static inline bool is_worse(entry a, entry b) {
    return (a.key < b.key) | ((a.key == b.key) & (a.place > b.place));
}

static inline void sift(entry *heap, size_t count, size_t at, entry added) {
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_worse(heap[child + 1], heap[child]);
        if (!is_worse(heap[child], added)) break;
        heap[at] = heap[child];
    }
    heap[at] = added;
}

static inline void select_by_heap(const int64_t *keys, size_t length, size_t step, entry *heap,
                                  size_t k) {
    enum { RUN = 32 };
    for (size_t i = k; i-- > 0;) sift(heap, k, i, (entry){keys[i * step], (int64_t)i});
    for (size_t first = k; first < length; first += RUN) {
        size_t end = opvet_lesser(first + RUN, length);
        int64_t gains = step != 1 || first + RUN > length;
        if (!gains)
            for (size_t i = 0; i < RUN; i++) gains |= keys[first + i] > heap->key;
        for (size_t i = first; gains && i < end; i++)
            if (keys[i * step] > heap->key) sift(heap, k, 0, (entry){keys[i * step], (int64_t)i});
    }
    for (size_t count = k; count-- > 1;) {
        entry last = heap[count];
        heap[count] = heap[0];
        sift(heap, count, 0, last);
    }
}

static void top_kernel(opvet_piece *piece) {
    const opvet_problem *problem = piece->problem;
    bool is_float = opvet_takes_floats(problem);
    int64_t *keys = (int64_t *)piece->error, turn = problem->attributes[TOP_LARGEST].integer - 1;
    for (size_t i = 0; i < piece->slabs * piece->length * piece->width; i += OPVET_F64_LANES)
        opvet_store_f64(keys + i,
                        (opvet_f64v)rising_bits(opvet_load_f64(piece->in[0] + i), is_float, turn));
    for (size_t row = 0; row < piece->slabs * piece->width; row++) {
        select_by_heap(keys + opvet_row_start(piece, row), piece->length, piece->width,
                       (entry *)piece->spare, top_count(problem));
        top_write(piece, row, (entry *)piece->spare);
    }
}

/* Judging. Where a row differs from the reference's, it is held against the definition. */

typedef struct top_row {
    size_t length, k;
    int64_t *x, *values, *places, *is_taken;
} top_row;

static inline void load_line(const opvet_host *host, const opvet_tensor *tensor, size_t row,
                             size_t length, size_t inner, int64_t *wide) {
    int64_t shape = (int64_t)length, stride = (int64_t)inner;
    void *start = opvet_element(tensor, row / inner * length * inner + row % inner);
    opvet_tensor line = {start, 1, 0, 1, tensor->dtype, &shape, &stride, 0};
    opvet_load_wide(host, &line, 0, length, wide);
}

/* Places are distinct, and each value is the element at its place. */
static inline bool is_consistent(const top_row *row, order by) {
    memset(row->is_taken, 0, row->length * sizeof *row->is_taken);
    for (size_t i = 0; i < row->k; i++) {
        size_t place = (size_t)row->places[i];
        if (place >= row->length || row->is_taken[place]++) return false;
        if (key_of(by, row->values[i]) != key_of(by, row->x[place])) return false;
    }
    return true;
}

/* No element that is left out beats one that is taken, with `nan` for the key of a NaN. */
static inline bool is_best(const top_row *row, order by, bool is_sorted, int64_t nan) {
    int64_t worst = INT64_MAX;
    for (size_t i = 0; i < row->k + row->length; i++) {
        bool is_result = i < row->k;
        if (!is_result && row->is_taken[i - row->k]) continue;
        int64_t key = key_of(by, is_result ? row->values[i] : row->x[i - row->k]);
        if (is_nan_key(by, key)) key = nan;
        if (key > worst && (is_sorted || !is_result)) return false;
        if (is_result && key < worst) worst = key;
    }
    return true;
}

static inline bool is_sound_row(const opvet_problem *problem, const top_row *row, size_t index,
                                size_t inner) {
    order by = top_order(problem);
    bool is_sorted = problem->attributes[TOP_SORTED].integer;
    load_line(problem->host, problem->inputs, index, row->length, inner, row->x);
    load_line(problem->host, &problem->outputs[TOP_VALUES], index, row->k, inner, row->values);
    load_line(problem->host, &problem->outputs[TOP_INDICES], index, row->k, inner, row->places);
    return is_consistent(row, by) &&
           (is_best(row, by, is_sorted, INT64_MAX) || is_best(row, by, is_sorted, INT64_MIN));
}

static void top_compare(const opvet_problem *problem, const opvet_tile *tile, bool *wrong) {
    opvet_rows rows = opvet_rows_along_axis(problem);
    size_t k = top_count(problem), length = rows.length, inner = rows.inner;
    int64_t *memory = opvet_scratch(problem->host, 2 * (length + k), sizeof *memory);
    if (!memory) {
        opvet_fail_memory(problem->host);
        return;
    }
    top_row row = {
        length, k, memory, memory + length, memory + length + k, memory + length + 2 * k};
    bool is_judged[OPVET_BLOCK] = {false};
    for (size_t i = 0; i < tile->count; i++) {
        if (!wrong[i] || is_judged[i]) continue;
        size_t at = tile->first + i, left = k - at / inner % k;
        bool is_sound = is_sound_row(problem, &row, at / (k * inner) * inner + at % inner, inner);
        for (size_t j = i; j < tile->count && left > 0; j += inner, left--) {
            wrong[j] &= !is_sound;
            is_judged[j] = true;
        }
    }
    free(memory);
}
