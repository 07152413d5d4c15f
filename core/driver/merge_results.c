/* opvet report */
#include <string.h>

#include "config/flags.h"
#include "config/keys.h"
#include "driver/commands.h"
#include "report/documents.h"
#include "report/outputs.h"
#include "report/report.h"
#include "report/result_files.h"

static bool read_words(arena *owner, const char *const *words, test *asked, strings *paths,
                       cause *why) {
    settings flags = {0};
    if (!flags_parse(owner, words, &flags, paths, why)) return false;
    for (size_t i = 0; i < flags.count; i++)
        if (strcmp(flags.items[i].key, "html") != 0 && strcmp(flags.items[i].key, "junit") != 0)
            return FAIL(why, "--%s: opvet report takes only --html and --junit",
                        flags.items[i].key);
    return keys_read(owner, &flags, asked, why) &&
           (paths->count || FAIL(why, "name the files that --json wrote: opvet report A.jsonl"));
}

int command_report(const char *const *words, cause *why) {
    arena memory = {0};
    test asked;
    strings paths = {0};
    digest all = {0};
    bool ok = read_words(&memory, words, &asked, &paths, why) &&
              outputs_check(&asked.run, &paths, why) && result_files_read(&paths, &all, why) &&
              documents_write(&asked.run, &all, why);
    int exit_status = ok ? report_retell(&all, why) : EXIT_TROUBLE;
    digest_free(&all);
    arena_free(&memory);
    return exit_status;
}
