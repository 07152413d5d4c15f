#include "cli/completion.h"

#include <string.h>

#include "cli/command.h"
#include "cli/help.h"
#include "driver/runner.h"

/* Only installed plugins and OPVET_PLUGIN_PATH's are loaded: a tab must not run what a line names.
 */
static void add_plugins_names(bool of_devices, text *out) {
    runner from = {0};
    cause ignored;
    const strings *names = of_devices ? &from.device_types : &from.ops;
    if (runner_start(&from, (const char *[]){NULL}, &ignored))
        for (size_t i = 0; i < names->count; i++) text_add_format(out, "%s\n", names->items[i]);
    runner_free(&from);
}

static bool reads(arena *owner, const key *row, const char *value) {
    test into = {0};
    member one = {0};
    cause ignored;
    return row->read(&(reading){owner, value},
                     row->traits & KEY_FAMILY ? (void *)&one : (char *)&into + row->offset,
                     &ignored);
}

/* A key that takes a few words only names them in its help, and its reader knows which they are. */
static void add_choices(arena *owner, const key *row, text *out) {
    strings words = {0};
    if (reads(owner, row, "unlisted")) return;
    char *rest =
        arena_format(owner, "%s%s", row->help, row->traits & KEY_SWITCH ? " true false" : "");
    for (const char *word; (word = strsep(&rest, " ,.:;()"));) {
        if (*word < 'a' || strings_find(&words, word) >= 0 || !reads(owner, row, word)) continue;
        strings_add(owner, &words, word);
        text_add_format(out, "%s\n", word);
    }
}

static void add_values(arena *owner, const key *row, text *out) {
    bool is_device = strcmp(row->name, "device") == 0 || strcmp(row->name, "type") == 0;
    if (is_device || strcmp(row->name, "op") == 0)
        add_plugins_names(is_device, out);
    else if (row->read == read_dtypes)
        for (size_t i = 0; dtype_at(i); i++) text_add_format(out, "%s\n", dtype_at(i)->name);
    else if (row->traits & KEY_PATHS || strstr(row->hint, "FILE") || strstr(row->hint, "DIR"))
        text_add(out, ":files\n");
    else
        add_choices(owner, row, out);
}

static void add_flags(arena *owner, text *out) {
    strings flags = {0};
    const key *row;
    for (size_t i = 0; (row = keys_at(i)); i++) {
        const char *flag = row->name ? help_flag(owner, row) : NULL;
        if (!flag || strings_find(&flags, flag) >= 0) continue;
        strings_add(owner, &flags, flag);
        text_add_format(out, "%s\t%s\n", flag, row->help);
    }
}

/* They are read from the command's usage, in which "a|b" is a choice of words. */
static void add_operands(arena *owner, const char *name, text *out) {
    const command *each;
    for (size_t i = 0; (each = command_at(i)) && strcmp(each->name, name) != 0; i++) continue;
    if (!each) return;
    if (strstr(each->arguments, "OP")) add_plugins_names(false, out);
    if (strstr(each->arguments, "...")) text_add(out, ":files\n");
    char *rest = *each->arguments >= 'a' ? arena_copy(owner, each->arguments) : NULL;
    for (const char *word; (word = strsep(&rest, "|"));) text_add_format(out, "%s\n", word);
}

/* The key whose value comes after this word, or NULL. */
static const key *awaiting_value(arena *owner, const char *word) {
    const key *row;
    const char *spelling;
    cause ignored;
    if (strncmp(word, "--", 2) != 0) return NULL;
    char *rest = arena_copy(owner, word + 2);
    const char *name = strsep(&rest, "=");
    if (rest && *rest) return NULL;
    if (!keys_find(owner, name, SCOPE_FLAG, &row, &spelling, &ignored) &&
        !keys_find(owner, arena_format(owner, "%s.x", name), SCOPE_FLAG, &row, &spelling, &ignored))
        return NULL;
    return rest || !(row->traits & KEY_SWITCH) ? row : NULL;
}

void completion_write(const char *const *words, text *out) {
    arena scratch = {0};
    size_t count = 0;
    while (words[count]) count++;
    const key *row = count > 2 ? awaiting_value(&scratch, words[count - 2]) : NULL;
    const command *each;
    if (count < 2) {
        for (size_t i = 0; (each = command_at(i)); i++)
            text_add_format(out, "%s\t%s\n", each->name, each->summary);
        text_add(out, "--help\n--version\n");
    } else if (row) {
        add_values(&scratch, row, out);
    } else if (*words[count - 1] == '-') {
        add_flags(&scratch, out);
    } else {
        add_operands(&scratch, words[0], out);
    }
    arena_free(&scratch);
}
