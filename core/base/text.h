/* A growing string, which also serves for bytes. It starts as {0}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/cause.h"

typedef struct text {
    char *data; /* NUL-terminated, or NULL before the first append */
    size_t length, capacity;
} text;

void text_add_bytes(text *out, const void *bytes, size_t count);
void text_add(text *out, const char *string);
void text_add_format(text *out, const char *format, ...) PRINTF_LIKE(2);
void text_add_integer(text *out, int64_t value);
void text_add_unsigned(text *out, uint64_t value);

/* The fewest digits that read back as the same double. */
void text_add_real(text *out, double value);

/* A size for people: "1.5 GiB". */
void text_add_size(text *out, double bytes);

/* `word` as one word of a POSIX shell's command. */
void text_add_shell_word(text *out, const char *word);

static inline const char *text_string(const text *in) { return in->data ? in->data : ""; }

/* Keeps the first `length` bytes. */
void text_truncate(text *out, size_t length);
void text_free(text *out);
