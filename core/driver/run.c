/* opvet run */
#include "driver/commands.h"
#include "driver/fingerprint.h"
#include "driver/verify.h"

int command_run(const char *const *words, cause *why) {
    runner from = {0};
    agenda planned;
    bool ok = agenda_start(&from, "run", words, &planned, why);
    if (ok && from.given.run.shard.count)
        from.given.run.fingerprint = fingerprint_of(&from.given, &planned);
    int exit_status = ok ? verify_agenda(&from, &planned, why) : EXIT_TROUBLE;
    runner_free(&from);
    return exit_status;
}
