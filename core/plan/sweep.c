#include "plan/sweep.h"

#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "plan/entry.h"
#include "plan/stand_in.h"

/* Past two vectors of the widest kind, unrolled, with a tail. */
enum { LONGEST_OF_ALL = 131 };

typedef struct collector {
    opvet_sweep sweep;
    const subject *bound;
    arena *owner;
    strings *entries;
    void *seen;     /* a tsearch tree of them */
    bool is_choosy; /* the test may take fewer entries than the operator does */
    int turn;       /* in a loop of `wants`, from 1; else 0 */
    bool has_taken; /* an entry of that loop */
} collector;

static int compare_entries(const void *a, const void *b) { return strcmp(a, b); }

static void keep_entry(void *entry) { (void)entry; }

static void add(opvet_sweep *sweep, const char *format, ...) PRINTF_LIKE(2);

static void add(opvet_sweep *sweep, const char *format, ...) {
    collector *self = (collector *)sweep;
    char written[CASE_MAX_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(written, sizeof written, format, arguments);
    va_end(arguments);
    bool is_taken =
        !self->is_choosy || !self->turn || entry_is_taken(self->bound, ENTRY_SWEPT, written);
    self->has_taken |= is_taken;
    if (!is_taken && self->turn > 1) return;
    const char *entry = arena_copy(self->owner, written);
    const char *const *first = tsearch(entry, &self->seen, compare_entries);
    if (!first || *first == entry) strings_add(self->owner, self->entries, entry);
}

static bool wants(opvet_sweep *sweep, int turn, int count) {
    collector *self = (collector *)sweep;
    self->has_taken &= turn > 0;
    self->turn = turn < count && !self->has_taken ? turn + 1 : 0;
    return self->turn;
}

/* The i-th length to sweep, or -1 past the last up to 2^power + 1. After 2^k and its neighbours
 * comes a length between the powers, with another remainder each time. */
static int length_at(int i, int power) {
    static const int off_powers[] = {0, 37, 22, 59, 44, 0, 29, 50};
    if (i <= LONGEST_OF_ALL) return i;
    int k = 8 + (i - LONGEST_OF_ALL - 1) / 4, step = (i - LONGEST_OF_ALL - 1) % 4;
    if (k > power || (k == power && step == 3)) return -1;
    return step < 3 ? (1 << k) - 1 + step : (3 << (k - 1)) + off_powers[k - 8];
}

static void add_ranks(opvet_sweep *sweep) {
    static const char *const shapes_to_vary[] = {"5x7", "3x5x7", "2x3x4x5"};
    for (size_t i = 0; i < COUNT_OF(shapes_to_vary); i++) {
        const char *shape = shapes_to_vary[i];
        add(sweep, "%s", shape);
        for (int at = 0; at < (int)strlen(shape); at += 2)
            for (int length = 0; length < 2; length++)
                add(sweep, "%.*s%d%s", at, shape, length, shape + at + 1);
    }
    static const char *const others[] = {
        "0x0",         "1x1",           "1x1x1",           "16x16",    "32x33",
        "64x64",       "67x129",        "4x16x33",         "3x130x17", "2x3x2x3x5",
        "2x2x3x2x2x3", "2x1x2x3x2x1x3", "2x2x1x2x3x2x2x3", "257x255"};
    for (size_t i = 0; i < COUNT_OF(others); i++) add(sweep, "%s", others[i]);
    /* Each axis goes past a tile, with others on both sides. */
    static const char *const lopsided[] = {"35x2x3",   "2x3x259",  "35x2x3x2",
                                           "2x35x3x2", "2x3x35x2", "2x2x3x67"};
    for (size_t i = 0; i < COUNT_OF(lopsided); i++) add(sweep, "%s", lopsided[i]);
}

/* Gives each input in turn the shape `odd`, and the others `usual`. */
static void add_pair(opvet_sweep *sweep, const char *usual, const char *odd) {
    int inputs = ((collector *)sweep)->bound->input_count;
    for (int chosen = inputs - 1; chosen >= 0; chosen--) {
        text entry = {0};
        for (int i = 0; i < inputs; i++)
            text_add_format(&entry, "%s%s", i ? ":" : "", i == chosen ? odd : usual);
        add(sweep, "%s", text_string(&entry));
        text_free(&entry);
    }
}

static void add_broadcasts(opvet_sweep *sweep) {
    char usual[32], odd[32];
    for (int i = 0, length; (length = length_at(i, 16)) >= 0; i++) {
        snprintf(usual, sizeof usual, "%d", length);
        /* Of the long ones, those that leave a tail of 1: the rest would differ only in it. */
        if (length != 1 && (length <= LONGEST_OF_ALL || length % 128 == 1))
            add_pair(sweep, usual, "1");
    }
    for (int i = 0, length; (length = length_at(i, 10)) >= 0; i += i < 36 || i > 126 ? 1 : 7) {
        snprintf(usual, sizeof usual, "%dx%d", 2 + i % 4, length);
        snprintf(odd, sizeof odd, "%d", length);
        add_pair(sweep, usual, odd);
        snprintf(odd, sizeof odd, "%dx1", 2 + i % 4);
        if (length != 1) add_pair(sweep, usual, odd);
    }
    static const char *const pairs[][2] = {{"1", "()"},
                                           {"37", "()"},
                                           {"5x7", "()"},
                                           {"5x7", "1x1"},
                                           {"5x7", "1x7"},
                                           {"5x1", "1x7"},
                                           {"33x1", "65"},
                                           {"0x7", "7"},
                                           {"5x0", "5x1"},
                                           {"3x5x7", "5x1"},
                                           {"3x5x7", "3x1x7"},
                                           {"3x1x7", "5x1"},
                                           {"1025x3", "3"},
                                           {"1025x3", "1025x1"},
                                           {"2x3x4x5", "3x1x1"},
                                           {"2x1x4x1", "1x3x1x5"},
                                           {"2x3x1x2x19", "3x2x1x1"},
                                           {"3x4099", "4099"},
                                           {"521x509", "509"},
                                           {"257x1", "1x255"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) add_pair(sweep, pairs[i][0], pairs[i][1]);
}

static bool broadcasts(const subject *bound) {
    return !bound->op->infer && bound->input_count > 1 &&
           !(bound->op->traits & OPVET_SAME_SHAPES) &&
           (!bound->test->call || bound->test->supports & OPVET_SUPPORTS_BROADCAST);
}

/* Small shapes go first: the first failure ends a test, and should need little shrinking. */
static void add_standard(opvet_sweep *sweep) {
    const subject *bound = ((collector *)sweep)->bound;
    int length;
    for (int i = 0; (length = length_at(i, 16)) >= 0; i++) add(sweep, "%d", length);
    add(sweep, "()");
    add_ranks(sweep);
    for (int i = 0; (length = length_at(i, 12)) >= 0; i++) add(sweep, "%dx%d", 2 + i % 5, length);
    for (int i = 0; (length = length_at(i, 12)) >= 0; i++) add(sweep, "%dx%d", length, 1 + i % 5);
    if (broadcasts(bound)) add_broadcasts(sweep);
    add(sweep, "65539x2");
    if (bound->op->traits & OPVET_SUMS) {
        /* Enough rows for the comb pattern to show one term lost from so long a sum. */
        add(sweep, "17x8197");
        add(sweep, "48x16391");
        add(sweep, "%d", LONGEST_DENSE_SUM);
    }
    add(sweep, "%d", LONG_SUM + 61);
}

static void add_stand_ins(collector *self) {
    strings listed = *self->entries;
    *self->entries = (strings){0};
    bool *is_taken = arena_new(self->owner, listed.count, sizeof *is_taken);
    taste likes = {self->bound};
    for (size_t i = 0; i < listed.count; i++) is_taken[i] = taste_try(&likes, listed.items[i]);
    text found = {0};
    for (size_t i = 0; i < listed.count; i++) {
        strings_add(self->owner, self->entries, listed.items[i]);
        if (!is_taken[i] && stand_in_find(&likes, listed.items[i], i, &found))
            add(&self->sweep, "%s", text_string(&found));
    }
    text_free(&found);
}

void sweep_shapes(arena *owner, const subject *bound, strings *entries) {
    const test *asked = bound->test;
    collector self = {{add, add_standard, wants},
                      bound,
                      owner,
                      entries,
                      .is_choosy = asked->call || asked->requirement || asked->attributes.count};
    (bound->op->cases ? bound->op->cases : add_standard)(&self.sweep);
    if (self.is_choosy) add_stand_ins(&self);
    tdestroy(self.seen, keep_entry);
}
