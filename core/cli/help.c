#include "cli/help.h"

enum { FLAG_COLUMNS = 26 };

const char *help_flag(arena *owner, const key *row) {
    char *flag = arena_format(owner, "--%s", row->name);
    for (char *letter = flag; *letter; letter++)
        if (*letter == '_' && row->scopes == SCOPE_FLAG) *letter = '-';
    return flag;
}

const char *help_value(arena *owner, const key *row) {
    if (!*row->hint) return "";
    return arena_format(owner, " %s%s", row->traits & KEY_FAMILY ? "NAME=" : "", row->hint);
}

static void add_key(const key *row, text *out) {
    arena scratch = {0};
    size_t start = out->length;
    text_add_format(out, "  %s%s", help_flag(&scratch, row), help_value(&scratch, row));
    arena_free(&scratch);
    size_t width = out->length - start;
    if (width >= FLAG_COLUMNS) text_add(out, "\n");
    text_add_format(out, "%*s%s\n", (int)(FLAG_COLUMNS - (width < FLAG_COLUMNS ? width : 0)), "",
                    row->help);
}

void help_settings(text *out) {
    text_add(out, "\n" HELP_ON_KEYS "\n");
    const key *row;
    for (size_t i = 0; (row = keys_at(i)); i++) {
        if (row->name)
            add_key(row, out);
        else
            text_add_format(out, "\n%s\n", row->help);
    }
}
