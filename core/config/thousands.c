#include "config/thousands.h"

#include <ctype.h>
#include <string.h>

#include "base/words.h"

static size_t count_digits(const char *word) { return strspn(word, "0123456789"); }

/* 1,500 and 8x1,500 could be one value; 1000,500 and 4x4,128x2 are two. */
static bool could_be_joined(const char *left, const char *right) {
    const char *end = strchr(left, '\0'), *number = end;
    while (number > left && isdigit((unsigned char)number[-1])) number--;
    return number < end && end - number <= 3 && *number != '0' && !strchr(left, '.') &&
           count_digits(right) == 3 && (number == left || !right[3]);
}

/* One comma with no space that plainly parts the list shows that the others do too. */
static bool check_items(const char *list, const strings *items, cause *why) {
    const char *left = NULL, *right = NULL;
    for (size_t i = 0; i + 1 < items->count; i++) {
        list = strstr(list, items->items[i]) + strlen(items->items[i]);
        if (list[0] != ',' || isblank((unsigned char)list[1])) continue;
        left = items->items[i];
        right = items->items[i + 1];
        if (!could_be_joined(left, right)) return true;
    }
    return !left ||
           FAIL(why,
                "'%s,%s' may have a thousands separator; write %s%s, or a space after the comma",
                left, right, left, right);
}

/* Between brackets [3,500] is usual, so it takes another comma, with a space, to raise a doubt. */
static bool check_brackets(arena *owner, const char *item, cause *why) {
    strings entries = {0};
    if (!strchr("([", *item) || !strstr(item, ", ")) return true;
    const char *inside = arena_copy_part(owner, item + 1, strcspn(item + 1, "])"));
    return words_split_list(owner, inside, &entries, why) && check_items(inside, &entries, why);
}

bool thousands_check(arena *owner, const char *list, cause *why) {
    strings items = {0};
    bool ok = words_split_list(owner, list, &items, why) && check_items(list, &items, why);
    for (size_t i = 0; ok && i < items.count; i++) ok = check_brackets(owner, items.items[i], why);
    return ok;
}
