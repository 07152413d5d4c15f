/* What the fuzzers share. Each defines fuzz(), which gives one input to a parser. */
#pragma once

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

/* `input` has a NUL after its last byte, and may be changed. */
static void fuzz(arena *memory, char *input, size_t size, cause *why);

static inline void require(bool condition) {
    if (!condition) abort();
}

/* Passes a parser's answer on. A refusal must have a cause. */
static inline bool accepted(bool ok, cause *why) {
    require(ok || why->text[0]);
    why->text[0] = '\0';
    return ok;
}

enum { MOST_FILES = 4 };

/* The path of a file in memory, which holds the bytes until its slot is used again. */
static inline const char *as_file(arena *memory, size_t slot, const char *bytes, size_t size) {
    static int descriptors[MOST_FILES];
    if (!descriptors[slot]) descriptors[slot] = memfd_create("input", 0);
    require(pwrite(descriptors[slot], bytes, size, 0) == (ssize_t)size &&
            ftruncate(descriptors[slot], (off_t)size) == 0);
    return arena_format(memory, "/proc/self/fd/%d", descriptors[slot]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    arena memory = {0};
    cause why;
    why.text[0] = '\0';
    fuzz(&memory, arena_copy_part(&memory, (const char *)data, size), size, &why);
    arena_free(&memory);
    return 0;
}
