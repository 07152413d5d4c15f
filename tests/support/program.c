#include "support/program.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/process.h"

static const char results_file[] = "results.jsonl";

/* What the current test has been given. */
static arena kept;
static json_t *kept_lines;

int program_enter(void **state) {
    if (scratch_enter(state) != 0) return -1;
    kept_lines = json_array();
    const char *path = getenv("PATH"), *bin = BUILD_DIR "/bin:";
    if (!path) path = "/usr/bin:/bin";
    if (strncmp(path, bin, strlen(bin)) != 0) path = formatted("%s%s", bin, path);
    return setenv("PATH", path, 1) || setenv("SOURCE_DIR", SOURCE_DIR, 1) ||
           setenv("BUILD_DIR", BUILD_DIR, 1) ||
           setenv("OPVET_CACHE", path_resolve(&kept, NULL, "cache"), 1) ||
           unsetenv("OPVET_CONFIG") || unsetenv("OPVET_PLUGIN_PATH");
}

int program_leave(void **state) {
    json_decref(kept_lines);
    arena_free(&kept);
    return scratch_leave(state);
}

static const char *keep(char *allocated) {
    assert_non_null(allocated);
    const char *copy = arena_copy(&kept, allocated);
    free(allocated);
    return copy;
}

__attribute__((format(printf, 1, 0))) static const char *format_list(const char *format,
                                                                     va_list arguments) {
    char *made = NULL;
    assert_true(vasprintf(&made, format, arguments) >= 0);
    return keep(made);
}

const char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *made = format_list(format, arguments);
    va_end(arguments);
    return made;
}

/* NULL if there is no such file. */
static const char *contents_of(const char *path) {
    text contents = {0};
    cause ignored;
    bool found = file_read(path, SIZE_MAX / 2, &contents, &ignored);
    const char *copy = found ? arena_copy(&kept, text_string(&contents)) : NULL;
    text_free(&contents);
    return copy;
}

static json_t *read_lines(const char *rest) {
    json_t *lines = json_array();
    json_array_append_new(kept_lines, lines);
    while (rest && *rest) {
        size_t length = strcspn(rest, "\n");
        json_t *line = json_loadb(rest, length, JSON_REJECT_DUPLICATES, NULL);
        if (!line || !rest[length]) fail_msg("not a whole line of JSON: %.*s", (int)length, rest);
        json_array_append_new(lines, line);
        rest += length + 1;
    }
    return lines;
}

static int create(const char *path) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    assert_true(descriptor >= 0);
    return descriptor;
}

outcome shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *command = format_list(format, arguments);
    va_end(arguments);

    unlink(results_file);
    const process_descriptor given[] = {{create(".out"), STDOUT_FILENO},
                                        {create(".err"), STDERR_FILENO}};
    process_recipe recipe = {WORDS("/bin/sh", "-c", formatted("export SUPERVISOR=$$; %s", command)),
                             NULL, given, COUNT_OF(given)};
    pid_t child;
    cause ignored;
    int status;
    struct rusage used;
    assert_true(process_start(&recipe, &child, &ignored));
    assert_int_equal(wait4(child, &status, 0, &used), child);
    for (size_t i = 0; i < COUNT_OF(given); i++) close(given[i].ours);
    return (outcome){.command = command,
                     .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                     .peak_kib = used.ru_maxrss,
                     .out = contents_of(".out"),
                     .err = contents_of(".err"),
                     .lines = read_lines(contents_of(results_file))};
}

const char *field(const json_t *line, const char *key) {
    const json_t *value = json_object_get(line, key);
    if (!value) return "";
    if (json_is_string(value)) return json_string_value(value);
    return keep(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
}

static bool matches(const json_t *line, const char *filter) {
    while (*filter) {
        size_t length = strcspn(filter, " "), key_length = strcspn(filter, "=");
        assert_true(key_length < length);
        char *key = arena_copy_part(&kept, filter, length);
        key[key_length] = '\0';
        if (strcmp(field(line, key), key + key_length + 1) != 0) return false;
        filter += length + strspn(filter + length, " ");
    }
    return true;
}

size_t count_lines(outcome ran, const char *filter) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(ran.lines); i++)
        count += matches(json_array_get(ran.lines, i), filter);
    return count;
}

static void show(outcome ran) {
    fprintf(stderr, "$ %s\n%s%s(exit status %d)\n", ran.command, ran.out, ran.err, ran.status);
}

const json_t *last_line(outcome ran, const char *filter) {
    for (size_t i = json_array_size(ran.lines); i-- > 0;)
        if (matches(json_array_get(ran.lines, i), filter)) return json_array_get(ran.lines, i);
    show(ran);
    fail_msg("no line has %s", filter);
    return NULL;
}

void check_status(outcome ran, int expected, const char *in_errors, const char *file, int line) {
    if (ran.status == expected && strstr(ran.err, in_errors)) return;
    show(ran);
    print_error("expected exit status %d, and \"%s\" on standard error\n", expected, in_errors);
    _fail(file, line);
}

void assert_replays(const json_t *failure) {
    outcome again = shell("mkdir -p elsewhere && cd elsewhere && %s --json ../%s",
                          field(failure, "replay"), results_file);
    assert_status(again, 1);
    assert_int_equal(count_lines(again, "type=case"), 1);
    last_line(again, formatted("id=%s fault=%s", field(failure, "id"), field(failure, "fault")));
}

void skip_without(const char *command) {
    if (shell("%s", command).status == 0) return;
    print_message("skipped, since this fails: %s\n", command);
    skip();
}

outcome shell_with_mounts(const char *command) {
    skip_without("unshare -Urm mount -t tmpfs none .");
    scratch_write(".script", command);
    return shell("exec unshare -Urm sh .script");
}
