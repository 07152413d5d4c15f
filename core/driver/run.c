/* opvet run */
#include "driver/commands.h"
#include "driver/verify.h"

int command_run(const char *const *words, cause *why) {
    runner from = {0};
    agenda planned;
    bool ok = runner_start(&from, words, why) && runner_check_flags(&from, "run", why) &&
              agenda_make(&from, &planned, why);
    int exit_status = ok ? verify_agenda(&from, &planned, why) : EXIT_TROUBLE;
    runner_free(&from);
    return exit_status;
}
