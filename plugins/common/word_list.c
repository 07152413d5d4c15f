#include "common/word_list.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void word_list_add(word_list *list, const char *format, ...) {
    char **items = realloc(list->items, (list->count + 2) * sizeof *items);
    if (items) list->items = items;
    va_list arguments;
    va_start(arguments, format);
    if (items && vasprintf(&items[list->count], format, arguments) >= 0)
        list->count++;
    else
        list->out_of_memory = true;
    va_end(arguments);
    if (items) items[list->count] = NULL;
}

void word_list_add_all(word_list *list, const char *prefix, const char *const *items) {
    for (; items && *items; items++) word_list_add(list, "%s%s", prefix, *items);
}

void word_list_add_split(word_list *list, const char *line) {
    while (*(line += strspn(line, " \t"))) {
        size_t length = strcspn(line, " \t");
        word_list_add(list, "%.*s", (int)length, line);
        line += length;
    }
}

void word_list_add_command(word_list *list, const char *variable, const char *usual) {
    size_t before = list->count;
    const char *value = getenv(variable);
    if (value) word_list_add_split(list, value);
    if (list->count == before) word_list_add_split(list, usual);
}

void word_list_free(word_list *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free(list->items);
    *list = (word_list){0};
}

bool has_suffix(const char *path, const char *suffix) {
    const char *last = strrchr(path, '.');
    return last && strcmp(last, suffix) == 0;
}
