/* The manual's list of keys is the table of settings. */
#include "config/keys.h"
#include "support/generated_page.h"

static const char MARK[] = "<!-- From core/config/keys.c. To renew: cmake --build build --target "
                           "manual -->\n";

static void add_key(const key *row, text *out) {
    bool is_flag = row->scopes == SCOPE_FLAG;
    text_add(out, is_flag ? "| `--" : "| `");
    for (const char *letter = row->name; *letter; letter++)
        text_add_format(out, "%c", is_flag && *letter == '_' ? '-' : *letter);
    text_add_format(out, "%s` | %s", row->traits & KEY_FAMILY ? ".NAME" : "",
                    *row->hint ? "`" : "");
    add_escaped(row->hint, "|", out);
    text_add(out, *row->hint ? "` | " : " | ");
    add_escaped(row->help, "|*$<", out);
    text_add(out, row->scopes & SCOPE_TOLERANCE ? " Also in `[tolerance]`. |\n" : " |\n");
}

static void add_keys(text *out) {
    const key *row;
    for (size_t i = 0; (row = keys_at(i)); i++) {
        if (row->name)
            add_key(row, out);
        else
            text_add_format(out, "\n### %s\n\n| key | value | meaning |\n| --- | --- | --- |\n",
                            row->help);
    }
}

int main(int count, char **arguments) {
    return page_main((generated_page){SOURCE_DIR "/docs/configuration.md", MARK, add_keys}, count,
                     arguments);
}
