#include "report/documents.h"

#include <string.h>

#include "base/file.h"
#include "report/html.h"
#include "report/junit.h"

static bool is_one_file(const char *a, const char *b) {
    return b && (strcmp(a, b) == 0 || file_is_same(a, b));
}

static bool check_one(const char *flag, const char *path, const char *other, const strings *inputs,
                      cause *why) {
    if (!path) return true;
    if (strcmp(path, "-") == 0) return FAIL(why, "%s: name a file", flag);
    /* As in `--html *.jsonl`, where the page's name was forgotten. */
    bool clashes = is_one_file(path, other) || path_ends_with(path, ".jsonl");
    for (size_t i = 0; i < inputs->count; i++) clashes |= is_one_file(path, inputs->items[i]);
    if (clashes) return FAIL(why, "%s: this would write over the results in %s", flag, path);
    return file_check_replaceable(path, why) || FAIL_IN(why, "%s", flag);
}

bool documents_check(const run_options *options, const strings *inputs, cause *why) {
    return check_one("--junit", options->junit, NULL, inputs, why) &&
           check_one("--html", options->html, options->junit, inputs, why);
}

static bool write_one(const char *flag, const char *path, void (*write)(const digest *, text *),
                      const digest *all, cause *why) {
    if (!path) return true;
    text contents = {0};
    write(all, &contents);
    bool ok = file_replace(path, &(file_part){contents.data, contents.length}, 1, why);
    text_free(&contents);
    return ok || FAIL_IN(why, "%s", flag);
}

bool documents_write(const run_options *options, const digest *all, cause *why) {
    bool has_junit = write_one("--junit", options->junit, junit_write, all, why);
    return write_one("--html", options->html, html_write, all, why) && has_junit;
}
