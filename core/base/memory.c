#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct arena_block {
    struct arena_block *next;
    size_t used, capacity;
    max_align_t data[];
};

/* AddressSanitizer sees only the ends of blocks, so for the fuzzers each allocation is one. */
#ifdef OPVET_EXACT_ARENAS
enum { BLOCK_BYTES = 0, GRAIN = 1 };
#else
enum { BLOCK_BYTES = 8192, GRAIN = _Alignof(max_align_t) };
#endif

static void *checked(void *memory) {
    if (memory) return memory;
    fputs("opvet: out of memory\n", stderr);
    _exit(2);
}

void *memory_new(size_t count, size_t size) {
    return checked(calloc(size_max(count, 1), size_max(size, 1)));
}

void *memory_resize(void *memory, size_t bytes) {
    return checked(realloc(memory, size_max(bytes, 1)));
}

void *arena_new(arena *owner, size_t count, size_t size) {
    size_t bytes = ceil_div(count * size, GRAIN) * GRAIN;
    struct arena_block *block = owner->blocks;
    if (!block || block->capacity - block->used < bytes) {
        size_t capacity = size_max(bytes, BLOCK_BYTES);
        block = memory_new(1, sizeof *block + capacity);
        block->capacity = capacity;
        block->next = owner->blocks;
        owner->blocks = block;
    }
    void *memory = (char *)block->data + block->used;
    block->used += bytes;
    return memory;
}

char *arena_copy_part(arena *owner, const char *string, size_t length) {
    return memcpy(arena_new(owner, length + 1, 1), string, length);
}

char *arena_copy(arena *owner, const char *string) {
    return arena_copy_part(owner, string, strlen(string));
}

char *arena_format(arena *owner, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *made = NULL;
    if (vasprintf(&made, format, arguments) < 0) made = NULL;
    va_end(arguments);
    char *copy = arena_copy(owner, checked(made));
    free(made);
    return copy;
}

void arena_free(arena *owner) {
    while (owner->blocks) {
        struct arena_block *next = owner->blocks->next;
        free(owner->blocks);
        owner->blocks = next;
    }
}

void *arena_grow(arena *owner, const void *items, size_t count, size_t size) {
    /* The capacity is implied: the array doubles whenever its count is a power of two. */
    if (items && (count & (count - 1)) != 0) return (void *)items;
    void *grown = arena_new(owner, size_max(2 * count, 1) + 1, size);
    return items ? memcpy(grown, items, count * size) : grown;
}

void strings_add_all(arena *owner, strings *list, const char *const *items) {
    for (; items && *items; items++) strings_add(owner, list, *items);
}

const char *const *strings_terminated(const strings *list) {
    static const char *const none[] = {NULL};
    return list->items ? list->items : none;
}

int strings_find(const strings *list, const char *string) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], string) == 0) return (int)i;
    return -1;
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(strings *list) {
    if (list->count) qsort(list->items, list->count, sizeof *list->items, by_text);
}
