#include "cli/man_page.h"

#include "cli/command.h"
#include "cli/help.h"

static const char HEAD[] =
    ".TH OPVET 1 \"\" \"opvet " OPVET_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\nopvet \\- check, time and tune tensor kernels\n"
    ".SH SYNOPSIS\n.B opvet\n.I command\n[\\fIargument\\fR]... [\\fIoption\\fR]...\n"
    ".SH DESCRIPTION\n"
    "opvet builds a kernel, generates inputs, launches it on a device, and compares its output "
    "with a float64 reference.\nOperators and devices are plugins; tests are sections of INI "
    "files.\n"
    "An INI file or a plugin runs code with your rights.\n";

static const char TAIL[] =
    ".SH EXIT STATUS\n" HELP_ON_EXIT_STATUS ".SH ENVIRONMENT\n"
    ".TP\n.B OPVET_PLUGIN_PATH\nFolders of plugins, with colons between, to load as well.\n"
    ".TP\n.B OPVET_CONFIG\nA file to read in place of default.ini.\n"
    ".TP\n.B OPVET_CACHE\nThe folder for built kernels.\n"
    ".TP\n.B OPVET_ISA\nbaseline or avx2 hides newer x86-64 features.\n"
    ".TP\n.BR CC \", \" CXX\nThe compilers of users' kernels.\n"
    ".SH FILES\n"
    "These lie under the prefix that holds bin/opvet.\n"
    ".TP\n.I " OPVET_DATA_DIR "/default.ini\nDefaults for every run.\n"
    ".TP\n.I " OPVET_PLUGIN_DIR "\nThe operators and devices.\n"
    ".TP\n.I share/doc/opvet\nThe manual.\n";

/* `words` as roff shows them unchanged. Quotes and dashes must stay ASCII, to be pasted. */
static void add_literal(const char *words, text *out) {
    text_add(out, "\\&");
    for (; *words; words++) {
        switch (*words) {
        case '\\': text_add(out, "\\e"); break;
        case '-': text_add(out, "\\-"); break;
        case '\'': text_add(out, "\\(aq"); break;
        case '`': text_add(out, "\\(ga"); break;
        default: text_add_bytes(out, words, 1);
        }
    }
}

static void add_item(const char *bold, const char *rest, const char *meaning, text *out) {
    text_add(out, ".TP\n\\fB");
    add_literal(bold, out);
    text_add(out, "\\fR");
    add_literal(rest, out);
    text_add(out, "\n");
    add_literal(meaning, out);
    text_add(out, "\n");
}

void man_page_write(text *out) {
    arena scratch = {0};
    text_add(out, HEAD);
    text_add(out, ".SH COMMANDS\n");
    const command *each;
    for (size_t i = 0; (each = command_at(i)); i++)
        add_item(arena_format(&scratch, "opvet %s ", each->name), each->arguments, each->summary,
                 out);
    text_add(out, ".SH OPTIONS\n");
    add_literal(HELP_ON_KEYS "\n", out);
    const key *row;
    for (size_t i = 0; (row = keys_at(i)); i++) {
        if (row->name) {
            add_item(help_flag(&scratch, row), help_value(&scratch, row), row->help, out);
            continue;
        }
        text_add(out, ".SS ");
        add_literal(arena_format(&scratch, "%s\n", row->help), out);
    }
    text_add(out, TAIL);
    arena_free(&scratch);
}
