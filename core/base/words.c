#include "base/words.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"

static bool is_quote(char c) { return c == '"' || c == '\''; }

char *words_trim(arena *owner, const char *source, size_t length) {
    for (; length && isspace((unsigned char)source[0]); length--) source++;
    while (length && isspace((unsigned char)source[length - 1])) length--;
    if (length >= 2 && is_quote(*source) &&
        memchr(source + 1, *source, length - 1) == source + length - 1)
        return arena_copy_part(owner, source + 1, length - 2);
    return arena_copy_part(owner, source, length);
}

/* The comma or NUL that ends the item at `source`, or NULL if its brackets don't pair. */
static const char *item_end(const char *source) {
    source += strspn(source, " \t");
    const char *closing = is_quote(*source) ? strchr(source + 1, *source) : NULL;
    int depth = 0;
    for (source = closing ? closing : source; *source && (*source != ',' || depth); source++) {
        depth += (*source == '(' || *source == '[') - (*source == ')' || *source == ']');
        if (depth < 0) return NULL;
    }
    return depth ? NULL : source;
}

bool words_split_list(arena *owner, const char *source, strings *items, cause *why) {
    for (const char *rest = source; rest[strspn(rest, " \t")];) {
        const char *end = item_end(rest);
        if (!end) return FAIL(why, "the brackets in '%.60s' do not pair up", rest);
        const char *item = words_trim(owner, rest, (size_t)(end - rest));
        if (!*item) return FAIL(why, "the list has an empty item");
        strings_add(owner, items, item);
        rest = end + (*end == ',');
    }
    return true;
}

bool words_split_command(arena *owner, const char *source, strings *items, cause *why) {
    char *next = arena_new(owner, strlen(source) + 1, 1);
    while (*(source += strspn(source, " \t"))) {
        strings_add(owner, items, next);
        char quote = '\0';
        for (; *source && (quote || !isblank((unsigned char)*source)); source++) {
            if (*source == quote)
                quote = '\0';
            else if (!quote && is_quote(*source))
                quote = *source;
            else
                *next++ = *source;
        }
        if (quote) return FAIL(why, "a %c is not closed", quote);
        next++;
    }
    return true;
}

bool words_to_unsigned(const char *source, uint64_t *value, cause *why) {
    char *end;
    errno = 0;
    *value = strtoull(source, &end, strncasecmp(source, "0x", 2) ? 10 : 16);
    if (!isdigit((unsigned char)*source) || *end)
        return FAIL(why, "'%s' is not a whole number of zero or more", source);
    return errno == 0 || FAIL(why, "%s is too large", source);
}

bool words_to_real(const char *source, double *value, cause *why) {
    char *end;
    *value = strtod(source, &end);
    if (end != source && *end == ',' && isdigit((unsigned char)end[1]))
        return FAIL(why, "'%s' has a comma; write one number, with a decimal point", source);
    if (end == source || *end) return FAIL(why, "'%s' is not a number", source);
    return isfinite(*value) || FAIL(why, "'%s' is not a finite number", source);
}

bool words_choose(const char *word, const char *const *choices, const char *what, int *choice,
                  cause *why) {
    for (*choice = 0; choices[*choice]; ++*choice)
        if (strcasecmp(word, choices[*choice]) == 0) return true;
    nearest search = {.word = word};
    for (; *choices; choices++) nearest_offer(&search, *choices);
    cause_write(why, "unknown %s '%s'", what, word);
    nearest_suggest(&search, why);
    return false;
}
