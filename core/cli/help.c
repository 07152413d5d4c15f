#include "cli/help.h"

#include "config/keys.h"

enum { FLAG_COLUMNS = 26 };

static void add_key(const key *row, text *out) {
    size_t start = out->length;
    text_add_format(out, "  --%s", row->name);
    for (char *letter = out->data + start; *letter; letter++)
        if (*letter == '_' && row->scopes == SCOPE_FLAG) *letter = '-';
    if (*row->hint)
        text_add_format(out, " %s%s", row->traits & KEY_FAMILY ? "NAME=" : "", row->hint);
    size_t width = out->length - start;
    if (width >= FLAG_COLUMNS) text_add(out, "\n");
    text_add_format(out, "%*s%s\n", (int)(FLAG_COLUMNS - (width < FLAG_COLUMNS ? width : 0)), "",
                    row->help);
}

void help_settings(text *out) {
    text_add(out, "\nEvery INI key is a flag too; in a file, --attr axis=-1 is attr.axis = -1.\n");
    const key *row;
    for (size_t i = 0; (row = keys_at(i)); i++) {
        if (row->name)
            add_key(row, out);
        else
            text_add_format(out, "\n%s\n", row->help);
    }
}
