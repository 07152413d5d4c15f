/* The commands that are one question to a worker: opvet ref, list and describe. */
#include <string.h>
#include <unistd.h>

#include "base/words.h"
#include "driver/agenda.h"
#include "driver/commands.h"
#include "report/report.h"

/* The one operator that the command line names. */
static bool find_operator(const runner *from, const char *usage, const declared **named,
                          cause *why) {
    *named = from->given.tests.items;
    if (from->given.tests.count != 1 || (*named)->root) return FAIL(why, "usage: opvet %s", usage);
    return runner_check_operator(from, (*named)->section.name, why);
}

static bool print_answer(runner *from, cause *why) {
    wire answer;
    if (!crew_ask(&from->workers, &answer, why)) return false;
    line_file out = line_file_of(STDOUT_FILENO, "standard output");
    text_add(&out.pending, wire_get_string(&answer));
    return line_file_close(&out, why);
}

static int finish(runner *from, bool ok) {
    runner_free(from);
    return ok ? EXIT_PASSED : EXIT_TROUBLE;
}

int command_list(const char *const *words, cause *why) {
    static const char *const kinds[] = {"ops", "devices", NULL};
    static const char usage[] = "usage: opvet list ops|devices";
    runner from = {0};
    int of_devices;
    if (!*words || **words == '-') return finish(&from, FAIL(why, "%s", usage));
    if (!words_choose(*words, kinds, "list", &of_devices, why) ||
        !runner_start(&from, words + 1, why))
        return finish(&from, false);
    if (from.given.tests.count && !from.given.tests.items->root)
        return finish(&from, FAIL(why, "%s", usage));
    wire_put(crew_request(&from.workers, REQUEST_LIST, NULL), (uint64_t)of_devices);
    return finish(&from, print_answer(&from, why));
}

int command_describe(const char *const *words, cause *why) {
    runner from = {0};
    const declared *named;
    if (!runner_start(&from, words, why) || !find_operator(&from, "describe OP", &named, why))
        return finish(&from, false);
    wire_put_string(crew_request(&from.workers, REQUEST_DESCRIBE, NULL), named->section.name);
    return finish(&from, print_answer(&from, why));
}

int command_ref(const char *const *words, cause *why) {
    runner from = {0};
    const declared *named;
    if (!runner_start(&from, words, why) ||
        !find_operator(&from, "ref OP --input x=x.npy --output y=y.npy", &named, why))
        return finish(&from, false);
    /* A site's defaults are for tests: they must not change what is computed from given files. */
    test asked = {.name = named->section.name};
    arena *memory = &from.given.memory;
    settings_add(memory, &asked.settings, (setting){"op", asked.name});
    for (size_t i = 0; i < from.given.flags.count; i++)
        settings_add(memory, &asked.settings, from.given.flags.items[i]);
    test_put(crew_request(&from.workers, REQUEST_REFERENCE, NULL), &asked);
    wire answer;
    return finish(&from, crew_ask(&from.workers, &answer, why));
}
