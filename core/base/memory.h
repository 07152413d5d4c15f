/* Allocation of small things. Running out of it ends the process with status 2; memory for tensors
 * comes from devices, where it is an ordinary error. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t size_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t size_max(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t ceil_div(size_t a, size_t b) { return a / b + (a % b != 0); }
static inline size_t common_divisor(size_t a, size_t b) { return b ? common_divisor(b, a % b) : a; }

/* Zeroed; the caller frees it. */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *memory, size_t bytes) __attribute__((returns_nonnull));

/* Owns many allocations, which are freed together. It starts as {0}. */
typedef struct arena {
    struct arena_block *blocks;
} arena;

/* Zeroed. */
void *arena_new(arena *owner, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_copy(arena *owner, const char *string) __attribute__((returns_nonnull));
char *arena_copy_part(arena *owner, const char *string, size_t length)
    __attribute__((returns_nonnull));
char *arena_format(arena *owner, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
void arena_free(arena *owner);

/* Gives an array of `count` items, grown only by this function from NULL, room for one more and a
 * zeroed one after it. */
void *arena_grow(arena *owner, const void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* Appends a zeroed item to `items` and yields its address. */
#define ARENA_PUSH(owner, items, count)                                                            \
    ((items) = arena_grow(owner, items, count, sizeof(__typeof__(*(items)))), &(items)[(count)++])

/* A list of strings in an arena. `items` ends with NULL, or is NULL while the list is empty. */
typedef struct strings {
    const char **items;
    size_t count;
} strings;

static inline void strings_add(arena *owner, strings *list, const char *string) {
    *ARENA_PUSH(owner, list->items, list->count) = string;
}

/* Appends the items of a NULL-terminated list, which may itself be NULL. */
void strings_add_all(arena *owner, strings *list, const char *const *items);

/* The items, NULL-terminated even when there are none. */
const char *const *strings_terminated(const strings *list);

/* The place of `string` in the list, or -1. */
int strings_find(const strings *list, const char *string);

/* Into the order of strcmp. */
void strings_sort(strings *list);
