#include "report/documents.h"

#include "base/file.h"
#include "report/html.h"
#include "report/junit.h"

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
