/* A list of strings that owns them and ends with NULL: a command, or a compiler's flags. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Start it as {0}, and look at `out_of_memory` once, when it is complete. */
typedef struct word_list {
    char **items;
    size_t count;
    bool out_of_memory;
} word_list;

void word_list_add(word_list *list, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Each of `items`, which may be NULL, after `prefix`. */
void word_list_add_all(word_list *list, const char *prefix, const char *const *items);

/* The words of a line, which blanks separate. */
void word_list_add_split(word_list *list, const char *line);

/* The words of an environment variable, or of `usual` if it has none. */
void word_list_add_command(word_list *list, const char *variable, const char *usual);

void word_list_free(word_list *list);

static inline const char *const *word_list_items(const word_list *list) {
    return (const char *const *)list->items;
}

/* Whether the last dot of `path` starts `suffix`. */
bool has_suffix(const char *path, const char *suffix);
