/* Readers of the keys for bench and tune. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/words.h"
#include "config/readers.h"

enum { MOST_CANDIDATES = 4096 }; /* of one parameter */

bool read_positive(const reading *in, void *field, cause *why) {
    return read_count(in, field, why) && (*(uint64_t *)field || FAIL(why, "it must be 1 or more"));
}

bool read_cache(const reading *in, void *field, cause *why) {
    return read_either(in, "warm", "cold", field, why);
}

/* A bare 0.1 or 10 could each mean a tenth. */
bool read_percentage(const reading *in, void *field, cause *why) {
    size_t length = strlen(in->value);
    if (in->value[length - 1] != '%')
        return FAIL(why, "'%s' is not a percentage, such as 10%%", in->value);
    reading number = {in->owner, words_trim(in->owner, in->value, length - 1), in->at};
    if (!read_limit(&number, field, why)) return false;
    ((optional *)field)->value /= 100;
    return true;
}

bool read_strategy(const reading *in, void *field, cause *why) {
    int choice;
    if (!words_choose(in->value, (const char *[]){"model", "random", NULL}, "strategy", &choice,
                      why))
        return false;
    *(strategy *)field = (strategy)choice;
    return true;
}

static bool add_candidate(arena *owner, strings *values, const char *value, cause *why) {
    if (strings_find(values, value) >= 0) return true;
    strings_add(owner, values, value);
    return values->count <= MOST_CANDIDATES ||
           FAIL(why, "a parameter has at most %d values", MOST_CANDIDATES);
}

static bool add_range(arena *owner, strings *values, const char *range, cause *why) {
    char *dots, *end;
    int64_t first = strtoll(range, &dots, 10);
    bool has_first = dots > range && strncmp(dots, "..", 2) == 0;
    int64_t last = has_first ? strtoll(dots + 2, &end, 10) : 0;
    if (!has_first || end == dots + 2 || *end || last < first || last == INT64_MAX)
        return FAIL(why, "'%s' is not a rising range of integers, such as 1..8", range);
    for (; first <= last; first++)
        if (!add_candidate(owner, values, arena_format(owner, "%" PRId64, first), why))
            return false;
    return true;
}

static bool is_made_of(const char *word, const char *others) {
    for (; *word; word++)
        if (!isalnum((unsigned char)*word) && !strchr(others, *word)) return false;
    return true;
}

bool read_member_candidates(const reading *in, void *field, cause *why) {
    member *parameter = field;
    strings written = {0};
    if (!is_made_of(parameter->name, "_") || isdigit((unsigned char)*parameter->name))
        return FAIL(why, "'%s' is no name in C", parameter->name);
    bool ok = words_split_list(in->owner, in->value, &written, why);
    for (size_t i = 0; ok && i < written.count; i++) {
        const char *value = written.items[i];
        if (!*value || !is_made_of(value, "_.+-:"))
            return FAIL(why, "'%s' is no number and no name; put commas between values", value);
        if (*value == '0' && strlen(value) == 3 && strspn(value, "0123456789") == 3)
            return FAIL(why, "'%s' starts with 0; write numbers without separators", value);
        ok = (strstr(value, "..") ? add_range : add_candidate)(in->owner, &parameter->items, value,
                                                               why);
    }
    return ok;
}
