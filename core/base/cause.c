#include "base/cause.h"

#include <stdio.h>
#include <string.h>

static void append_list(cause *why, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

static void append_list(cause *why, const char *format, va_list arguments) {
    size_t used = strlen(why->text);
    vsnprintf(why->text + used, sizeof why->text - used, format, arguments);
}

void cause_write_list(cause *why, const char *format, va_list arguments) {
    why->text[0] = '\0';
    append_list(why, format, arguments);
}

void cause_write(cause *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    cause_write_list(why, format, arguments);
    va_end(arguments);
}

void cause_write_before(cause *why, const char *format, ...) {
    cause inner = *why;
    va_list arguments;
    va_start(arguments, format);
    cause_write_list(why, format, arguments);
    va_end(arguments);
    cause_append(why, ": %s", inner.text);
}

void cause_append(cause *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append_list(why, format, arguments);
    va_end(arguments);
}
