#include "base/nearest.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

enum { LONGEST = 63 };

static bool same(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

/* Edits from one word to the other, where swapping neighbours is one edit. */
static size_t distance(const char *a, const char *b) {
    size_t rows = strnlen(a, LONGEST), columns = strnlen(b, LONGEST);
    unsigned char cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                best = size_min(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = size_min(best, cost[i - 1][j - 1] + (size_t)!same(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                best = size_min(best, cost[i - 2][j - 2] + (size_t)1);
            cost[i][j] = (unsigned char)best;
        }
    return cost[rows][columns];
}

void nearest_offer(nearest *search, const char *name) {
    if (search->count < COUNT_OF(search->known)) search->known[search->count] = name;
    search->count++;
    size_t edits = distance(search->word, name);
    if (search->best && edits >= search->distance) return;
    search->best = name;
    search->distance = edits;
}

void nearest_suggest(const nearest *search, cause *why) {
    if (!search->best) return;
    size_t longer = size_max(strnlen(search->word, LONGEST), strnlen(search->best, LONGEST));
    if (2 * search->distance <= longer) {
        cause_append(why, "; did you mean '%s'?", search->best);
    } else if (search->count <= COUNT_OF(search->known)) {
        for (size_t i = 0; i < search->count; i++)
            cause_append(why, "%s%s", i ? ", " : "; choose from ", search->known[i]);
    } else {
        cause_append(why, "; the nearest is '%s'", search->best);
    }
}
