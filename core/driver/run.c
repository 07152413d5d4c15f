/* opvet run */
#include "driver/commands.h"
#include "driver/verify.h"
#include "supervisor/interrupt.h"

static int verify_all(runner *from, const agenda *planned, cause *why) {
    report out;
    if (!report_open(&out, &from->given.run, from->workers.size, why)) return EXIT_TROUBLE;
    history so_far = {0};
    for (size_t i = 0; i < planned->count && !interrupt_signal() && !out.is_broken; i++)
        verify_fixture(from, &planned->items[i], &so_far, &out);
    return report_close(&out, !interrupt_signal(), why);
}

int command_run(const char *const *words, cause *why) {
    runner from = {0};
    agenda planned;
    bool ok = runner_start(&from, words, why) &&
              (!from.given.run.outputs.count || FAIL(why, "--output is for opvet ref")) &&
              agenda_make(&from, &planned, why);
    int exit_status = ok ? verify_all(&from, &planned, why) : EXIT_TROUBLE;
    runner_free(&from);
    return exit_status;
}
