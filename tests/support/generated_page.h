/* A page of the manual whose end is generated. Its test checks that the page is current or, given
 * --write, makes it so. */
#pragma once

#include <stdio.h>

#include "base/file.h"
#include "support/check.h"

typedef struct generated_page {
    const char *path;
    const char *mark; /* the last line that people write */
    void (*generate)(text *out);
} generated_page;

static inline void add_escaped(const char *words, const char *special, text *out) {
    for (; *words; words++)
        text_add_format(out, "%s%c", strchr(special, *words) ? "\\" : "", *words);
}

/* The page as it is, and as it should be. */
static inline bool page_read(const generated_page *page, text *found, text *wanted) {
    cause why;
    if (!file_read(page->path, 1 << 20, found, &why)) return false;
    const char *mark = strstr(found->data, page->mark);
    if (!mark) return false;
    text_add_bytes(wanted, found->data, (size_t)(mark - found->data) + strlen(page->mark));
    page->generate(wanted);
    return true;
}

static inline bool page_write(const generated_page *page) {
    text found = {0}, wanted = {0};
    FILE *file = page_read(page, &found, &wanted) ? fopen(page->path, "w") : NULL;
    bool ok = file && fputs(wanted.data, file) >= 0;
    if (file && fclose(file) != 0) ok = false;
    if (!ok) fprintf(stderr, "can't renew %s\n", page->path);
    text_free(&found);
    text_free(&wanted);
    return ok;
}

static inline void the_page_is_current(void **state) {
    const generated_page *page = *state;
    text found = {0}, wanted = {0};
    assert_true(page_read(page, &found, &wanted));
    if (strcmp(text_string(&found), text_string(&wanted)) != 0)
        fail_msg("%s is out of date; run: cmake --build %s --target manual", page->path, BUILD_DIR);
    text_free(&found);
    text_free(&wanted);
}

static inline int page_main(generated_page page, int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "--write") == 0) return !page_write(&page);
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(the_page_is_current, &page)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
