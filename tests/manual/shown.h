/* Holds what a command printed against what a page shows. There "..." stands for anything, and so
 * do short fractions and numbers of cases, which follow the processor. Under ```console varies, so
 * does each word with a digit, with its unit of time, and a comparison; and a line may go on. */
#pragma once

#include <fnmatch.h>
#include <regex.h>

#include "base/text.h"
#include "support/program.h"

/* The length of what matches at the start. */
static inline size_t starts_like(const char *words, const char *pattern) {
    regex_t compiled;
    regmatch_t match;
    assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED), 0);
    bool found = regexec(&compiled, words, 1, &match, 0) == 0;
    regfree(&compiled);
    return found ? (size_t)match.rm_eo : 0;
}

static inline bool shown_matches(const char *shown, bool varies, const char *printed) {
    text glob = {0};
    while (*shown) {
        size_t loose = starts_like(shown, "^([.]{3}\n?|[0-9]+[.][0-9]{1,3}\\b|[0-9]{3,} cases)");
        if (varies && !loose)
            loose = starts_like(shown, "^(faster than| *[^ \n]*[0-9][^ \n]*( [num]?s\\b)?)");
        text_add_format(&glob, loose ? "*" : varies && *shown == '\n' ? "*%c" : "\\%c", *shown);
        shown += loose ? loose : 1;
    }
    bool matches = fnmatch(text_string(&glob), printed, 0) == 0;
    text_free(&glob);
    return matches;
}
