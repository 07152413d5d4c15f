/* Why something failed, in words for the user. A function that can fail returns false and fills
 * one in. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef struct cause {
    char text[8192]; /* room for the start of a compiler's log */
} cause;

void cause_write_list(cause *why, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void cause_write(cause *why, const char *format, ...) PRINTF_LIKE(2);
void cause_write_before(cause *why, const char *format, ...) PRINTF_LIKE(2);
void cause_append(cause *why, const char *format, ...) PRINTF_LIKE(2);

static inline bool cause_false(void) { return false; }

/* `return FAIL(why, ...)` sets the cause; FAIL_IN puts "context: " before the one that is there.
 * They are macros so that compilers and analysers see the false. */
#define FAIL(why, ...) (cause_write(why, __VA_ARGS__), cause_false())
#define FAIL_IN(why, ...) (cause_write_before(why, __VA_ARGS__), cause_false())
