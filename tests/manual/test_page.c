/* Follows one page of the manual from top to bottom, as a reader with an installed opvet would.
 * reader.sh runs each command, and lists those that it can't run as they are written.
 *
 *     ```sh              Each line is a command, which must succeed.
 *     ```console         Each "$ " line is a command, which must print the lines after it.
 *     ```yaml            Each `run:` is a command.
 *     ```ini, ```c       It must pass, or compile. With file=NAME it is saved for later commands.
 *     `opvet list ops`   In the prose, a command is run too, and a path of the tree must exist.
 *
 * A link must lead to a page, and a heading, that are installed. */
#include <ctype.h>

#include "base/file.h"
#include "manual/shown.h"

enum { STATUS_SKIPPED = 77 };

#define READER "sh \"$SOURCE_DIR/tests/manual/reader.sh\" "

static const char *page_path;

/* Cuts `*rest` at `mark`, and gives what came before; NULL once nothing is left. */
static char *cut_at(char **rest, const char *mark) {
    char *start = *rest, *found = start ? strstr(start, mark) : NULL;
    if (found) *found = '\0';
    *rest = found ? found + strlen(mark) : NULL;
    return start;
}

/* `shown` is NULL where the page shows no output. A command may fail only where it shows that. */
static int run(const char *command, const char *shown, bool varies, int last_status) {
    assert_int_equal(setenv("COMMAND", command, 1), 0);
    outcome ran = shell(READER "run \"$COMMAND\" %d", last_status);
    ran.command = command;
    if (ran.status == STATUS_SKIPPED) {
        print_message("skipped: %s\n%s", command, ran.err);
        return 0;
    }
    if (shown && !shown_matches(shown, varies, ran.out))
        fail_msg("%s\nprinted:\n%s%s\nbut the page shows:\n%s", command, ran.out, ran.err, shown);
    assert_status(ran, shown && strstr(shown, "FAIL  ") ? 1 : 0);
    return ran.status;
}

/* Cuts off the first line, with those that continue it. */
static char *cut_command(char **rest) {
    char *start = *rest, *end = strchr(start, '\n');
    while (end && end > start && end[-1] == '\\') end = strchr(end + 1, '\n');
    if (end) *end = '\0';
    *rest = end ? end + 1 : NULL;
    return start;
}

static void follow_script(char *block) {
    while (block) {
        char *command = cut_command(&block), *comment = strstr(command, "  #");
        while (comment && comment > command && comment[-1] == ' ') comment--;
        if (comment) *comment = '\0';
        run(command, NULL, false, 0);
    }
}

static void follow_session(char *block, bool varies) {
    assert_memory_equal(block, "$ ", 2);
    block += 2;
    for (int status = 0; block;) {
        char *shown = cut_at(&block, "\n$ "), *command = cut_command(&shown);
        status = run(command, shown ? formatted("%s\n", shown) : "", varies, status);
    }
}

static void follow_workflow(char *block) {
    while (cut_at(&block, "- run: ") && block) run(cut_at(&block, "\n"), NULL, false, 0);
}

static void follow_file(const char *language, const char *name, const char *block) {
    const char *saved = name ? name : formatted("shown.%s", language);
    scratch_write(saved, formatted("%s\n", block));
    if (strcmp(language, "c") == 0)
        run(formatted("cc -fsyntax-only -Wall -Werror -I \"$PREFIX/include\" %s", saved), NULL,
            false, 0);
    else if (strcmp(language, "ini") == 0)
        run(formatted("opvet run %s %s", saved,
                      name ? "--build-only" : "equal --level smoke --shape 3x67"),
            NULL, false, 0);
    else if (!name)
        fail_msg("no test reads this block of '%s':\n%s", language, block);
}

static void follow_block(char *label, char *block) {
    const char *language = cut_at(&label, " ");
    if (strcmp(language, "sh") == 0)
        follow_script(block);
    else if (strcmp(language, "console") == 0)
        follow_session(block, label && strcmp(label, "varies") == 0);
    else if (strcmp(language, "yaml") == 0)
        follow_workflow(block);
    else
        follow_file(language, cut_at(&label, "file=") ? label : NULL, block);
}

/* Whether words in the prose are a command: a known program, or a script with arguments. */
static bool is_command(const char *words) {
    return starts_like(words, "^([A-Z_]+=[^ ]* )*(([^ ]*/)?(opvet|cmake|ctest|cpack|cc|python3?|sh|"
                              "sudo|apt-get|pip|check|[^ ]*[.](sh|py))|[.][^ ]*/[^ ]*) +[^=]") > 0;
}

static void follow_span(const char *span) {
    if (is_command(span))
        run(span, NULL, false, 0);
    else if (starts_like(span, "^(tests|core|plugins|conf|examples|[.]ci)/[^ ]*$"))
        assert_status(shell("cd \"$SOURCE_DIR\" && ls -d %s", span), 0);
}

static bool has_heading(const char *path, const char *anchor) {
    text page = {0};
    cause why;
    bool found = false;
    assert_true(file_read(path, 1 << 20, &page, &why));
    for (char *rest = page.data; !found && cut_at(&rest, "## ") && rest;) {
        char *heading = cut_at(&rest, "\n"), *end = heading;
        for (const unsigned char *letter = (unsigned char *)heading; *letter; letter++)
            if (isalnum(*letter) || strchr(" _-", *letter))
                *end++ = (char)(*letter == ' ' ? '-' : tolower(*letter));
        *end = '\0';
        found = strcmp(heading, anchor) == 0;
    }
    text_free(&page);
    return found;
}

static void follow_link(char *anchor) {
    if (starts_like(anchor, "^https://")) return;
    const char *file = cut_at(&anchor, "#"), *slash = strrchr(page_path, '/');
    const char *own = formatted("%s/share/doc/opvet/%s", getenv("PREFIX"), page_path);
    int folder = (int)(strlen(own) - strlen(slash ? slash + 1 : page_path));
    const char *path = *file ? formatted("%.*s%s", folder, own, file) : own;
    if (access(path, R_OK) != 0) fail_msg("a link leads to %s, which is not installed", file);
    if (anchor && !has_heading(path, anchor)) fail_msg("%s has no heading #%s", path, anchor);
}

static void follow_prose(char *rest) {
    for (const char *line = rest; (line = strstr(line, "\n    ")); line++)
        if (is_command(line + strspn(line, "\n ")))
            fail_msg("this command is in no block:%.100s", line);
    while (rest) {
        for (char *words = cut_at(&rest, "`"); cut_at(&words, "](") && words;)
            follow_link(cut_at(&words, ")"));
        char *span = cut_at(&rest, "`");
        for (char *end = span; end && (end = strchr(end, '\n'));) *end = ' ';
        if (span) follow_span(span);
    }
}

TEST(the_page_is_true) {
    assert_int_equal(setenv("PREFIX", shell("printf %%s \"$PWD/installed\"").out, 1), 0);
    outcome prepared = shell(READER "prepare");
    if (prepared.status == STATUS_SKIPPED) {
        print_message("%s", prepared.err);
        skip();
    }
    assert_status(prepared, 0);
    text page = {0};
    cause why;
    assert_true(file_read(formatted(SOURCE_DIR "/%s", page_path), 1 << 20, &page, &why));
    for (char *rest = page.data; rest;) {
        follow_prose(cut_at(&rest, "```"));
        char *label = cut_at(&rest, "\n"), *block = cut_at(&rest, "\n```");
        if (block) follow_block(label, block);
    }
    text_free(&page);
}

int main(int count, char **arguments) {
    if (count != 2) return 2;
    page_path = arguments[1];
    /* A replay command repeats the compilers, and the pages show none. */
    if (setenv("PAGE", page_path, 1) || unsetenv("CC") || unsetenv("CXX")) return 2;
    const struct CMUnitTest tests[] = {program_test(the_page_is_true)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
