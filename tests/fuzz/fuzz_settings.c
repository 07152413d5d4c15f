/* A command line, one word a line, and so the value of every key. */
#include "config/flags.h"
#include "harness.h"

static void fuzz(arena *memory, char *input, size_t size, cause *why) {
    (void)size;
    strings words = {0}, operands = {0};
    settings flags = {0};
    while (input) strings_add(memory, &words, arena_copy(memory, strsep(&input, "\n")));
    accepted(flags_parse(memory, words.items, &flags, &operands, why), why);
}
