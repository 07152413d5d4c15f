/* The table of commands. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/nearest.h"
#include "cli/command.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "cli/man_page.h"
#include "report/report.h"
#include "supervisor/child.h"
#include "supervisor/interrupt.h"
#include "worker/worker.h"

static const command COMMANDS[] = {
    {"run", command_run, "[OP | FILE.ini]...",
     "Verify kernels; with no argument, every operator's own on the CPU."},
    {"bench", command_bench, "[OP | FILE.ini]...",
     "Verify, then time; tests of one operator are compared."},
    {"tune", command_tune, "[OP | FILE.ini]...",
     "Find the fastest values of the `tune` keys that verify; --output best.ini."},
    {"report", command_report, "FILE.jsonl... [--html FILE] [--junit FILE]",
     "Merge results from --json, such as a run's shards, and give their verdict."},
    {"ref", command_ref, "OP --input x=x.npy --output y=y.npy",
     "Run an operator's reference on your data."},
    {"list", command_list, "ops|devices", "List them, one a line."},
    {"describe", command_describe, "OP",
     "Show its tensors, attributes, dtypes and allowed error, and a [test] to paste."},
    {"new", command_new, "NAME", "Write ./NAME/, a project with an operator plugin and its test."},
    {"conform", command_conform, "[OP | FILE.so]...",
     "Check that plugins keep their contract: tables, pure hooks, a strict comparison."},
};

const command *command_at(size_t i) { return i < COUNT_OF(COMMANDS) ? &COMMANDS[i] : NULL; }

static void add_usage(text *out) {
    text_add(out, "opvet checks tensor kernels.\n\nusage:\n");
    for (const command *each = COMMANDS; each < COMMANDS + COUNT_OF(COMMANDS); each++)
        text_add_format(out, "  opvet %s %s\n      %s\n", each->name, each->arguments,
                        each->summary);
    text_add(out, "  opvet --help | --version\n\n"
                  "Exit status: " HELP_ON_EXIT_STATUS);
}

static bool asks_for_help(const char *const *words) {
    if (strcmp(*words, "help") == 0) return true;
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) return true;
    return false;
}

static int dispatch(const char *const *words, cause *why) {
    nearest search = {.word = *words};
    for (const command *each = COMMANDS; each < COMMANDS + COUNT_OF(COMMANDS); each++) {
        if (strcmp(each->name, *words) == 0) return each->run(words + 1, why);
        nearest_offer(&search, each->name);
    }
    cause_write(why, "unknown command '%s'", *words);
    nearest_suggest(&search, why);
    return EXIT_TROUBLE;
}

static int obey(const char *const *words, cause *why) {
    line_file out = line_file_of(*words ? STDOUT_FILENO : STDERR_FILENO, "standard output");
    if (!*words) {
        add_usage(&out.pending);
    } else if (strcmp(*words, COMPLETION_COMMAND) == 0) {
        completion_write(words + 1, &out.pending);
    } else if (strcmp(*words, MAN_PAGE_COMMAND) == 0) {
        man_page_write(&out.pending);
    } else if (asks_for_help(words)) {
        add_usage(&out.pending);
        help_settings(&out.pending);
    } else if (strcmp(*words, "--version") == 0) {
        text_add(&out.pending, "opvet " OPVET_VERSION "\n");
    } else {
        return dispatch(words, why);
    }
    return line_file_close(&out, why) && *words ? EXIT_PASSED : EXIT_TROUBLE;
}

/* With one of them closed, the next file to be opened would take its place. */
static void hold_standard_streams(void) {
    int spare;
    while ((spare = open("/dev/null", O_RDWR)) >= 0 && spare <= STDERR_FILENO) continue;
    if (spare >= 0) close(spare);
}

int main(int count, char **arguments) {
    const char *const *words = (const char *const *)arguments + (count > 0);
    if (child_is_this_process(words)) return worker_main();
    hold_standard_streams();
    interrupt_install();
    cause why = {""};
    int exit_status = obey(words, &why);
    if (interrupt_signal()) cause_write(&why, "interrupted");
    if (exit_status == EXIT_TROUBLE && *why.text) fprintf(stderr, "opvet: %s\n", why.text);
    interrupt_pass_on();
    return exit_status;
}
