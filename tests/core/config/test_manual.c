/* The manual's list of keys is the table of settings. With --write, this program makes it so. */
#include <stdio.h>

#include "base/file.h"
#include "config/keys.h"
#include "support/check.h"

static const char PAGE[] = SOURCE_DIR "/docs/configuration.md";
static const char MARK[] = "<!-- From core/config/keys.c. To renew: cmake --build build --target "
                           "manual -->\n";

static void add_escaped(const char *words, const char *special, text *out) {
    for (; *words; words++)
        text_add_format(out, "%s%c", strchr(special, *words) ? "\\" : "", *words);
}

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

/* The page as it is, and as it should be: the same up to the mark, and then the keys. */
static bool read_page(text *found, text *wanted) {
    cause why;
    const char *mark = file_read(PAGE, 1 << 20, found, &why) ? strstr(found->data, MARK) : NULL;
    if (!mark) return false;
    text_add_bytes(wanted, found->data, (size_t)(mark - found->data) + strlen(MARK));
    const key *row;
    for (size_t i = 0; (row = keys_at(i)); i++) {
        if (row->name)
            add_key(row, wanted);
        else
            text_add_format(wanted, "\n### %s\n\n| key | value | meaning |\n| --- | --- | --- |\n",
                            row->help);
    }
    return true;
}

static bool write_page(void) {
    text found = {0}, wanted = {0};
    FILE *page = read_page(&found, &wanted) ? fopen(PAGE, "w") : NULL;
    bool ok = page && fputs(wanted.data, page) >= 0;
    if (page && fclose(page) != 0) ok = false;
    if (!ok) fprintf(stderr, "can't renew the keys in %s\n", PAGE);
    text_free(&found);
    text_free(&wanted);
    return ok;
}

TEST(the_manual_lists_the_keys_as_they_are) {
    text found = {0}, wanted = {0};
    assert_true(read_page(&found, &wanted));
    if (strcmp(text_string(&found), text_string(&wanted)) != 0)
        fail_msg("%s is out of date; run: cmake --build %s --target manual", PAGE, BUILD_DIR);
    text_free(&found);
    text_free(&wanted);
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "--write") == 0) return !write_page();
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_manual_lists_the_keys_as_they_are)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
