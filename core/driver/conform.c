/* opvet conform */
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "config/flags.h"
#include "driver/commands.h"
#include "driver/runner.h"
#include "registry/search.h"
#include "report/report.h"
#include "supervisor/interrupt.h"

/* Starts as {0}. */
typedef struct examination {
    runner from;
    arena memory;
    strings operands, ops, device_types;
    size_t passed, failed;
    line_file out;
} examination;

static bool names_plugin(const char *operand) {
    return strchr(operand, '/') || path_ends_with(operand, ".so");
}

/* The runner would take a path for an INI file, so it gets the plugins as `plugin_path`. */
static bool start(examination *self, const char *const *words, cause *why) {
    static const char *heeded[] = {"dtype", "level", "seed", "jobs", "plugin_path", "wrapper"};
    arena *memory = &self->memory;
    settings flags = {0};
    strings passed_on = {0};
    if (!flags_parse(memory, words, &flags, &self->operands, why)) return false;
    for (size_t i = 0; i < flags.count; i++) {
        const setting *flag = &flags.items[i];
        if (strings_find(&(strings){heeded, COUNT_OF(heeded)}, flag->key) < 0)
            return FAIL(why, "--%s means nothing to opvet conform", flag->key);
        strings_add(memory, &passed_on, arena_format(memory, "--%s=%s", flag->key, flag->value));
    }
    for (size_t i = 0; i < self->operands.count; i++) {
        const char *operand = self->operands.items[i];
        if (!names_plugin(operand)) continue;
        if (!path_ends_with(operand, ".so"))
            return FAIL(why, "%s: name an operator, or a plugin's .so file", operand);
        strings_add(memory, &passed_on, arena_format(memory, "--plugin_path=\"%s\"", operand));
    }
    return runner_start(&self->from, strings_terminated(&passed_on), why);
}

static bool add_plugin(examination *self, const char *operand, cause *why) {
    strings real = {0};
    if (!search_plugins(&self->memory, operand, &real, why)) return false;
    size_t before = self->ops.count + self->device_types.count;
    for (size_t i = 0; i < real.count; i++) {
        wire answer;
        wire_put_string(crew_request(&self->from.workers, REQUEST_CONTENTS, NULL), real.items[i]);
        if (!crew_ask(&self->from.workers, &answer, why)) return false;
        wire_get_strings(&answer, &self->memory, &self->ops);
        wire_get_strings(&answer, &self->memory, &self->device_types);
    }
    return self->ops.count + self->device_types.count > before ||
           FAIL(why, "%s: it has no operator, kernel or device", operand);
}

/* Several plugins may serve one operator. */
static strings distinct(arena *owner, const strings *names) {
    strings found = {0};
    for (size_t i = 0; i < names->count; i++)
        if (strings_find(&found, names->items[i]) < 0) strings_add(owner, &found, names->items[i]);
    return found;
}

static bool choose(examination *self, cause *why) {
    if (!self->operands.count)
        self->ops = self->from.ops, self->device_types = self->from.device_types;
    for (size_t i = 0; i < self->operands.count; i++) {
        const char *operand = self->operands.items[i];
        if (names_plugin(operand) ? !add_plugin(self, operand, why)
                                  : !runner_check_operator(&self->from, operand, why))
            return false;
        if (!names_plugin(operand)) strings_add(&self->memory, &self->ops, operand);
    }
    self->ops = distinct(&self->memory, &self->ops);
    return self->ops.count + self->device_types.count || FAIL(why, "there is no plugin to check");
}

static void add_indented(text *out, const char *lines) {
    for (size_t length; *lines; lines += length + (lines[length] != '\0')) {
        length = strcspn(lines, "\n");
        text_add_format(out, "      %.*s\n", (int)length, lines);
    }
}

/* `key` is "op" or "device". Fails only if the examination can't go on. */
static bool examine(examination *self, const char *key, const char *name, cause *why) {
    runner *from = &self->from;
    bool is_device = strcmp(key, "device") == 0;
    test asked = {.name = name};
    settings_add(&self->memory, &asked.settings, (setting){key, name});
    if (!is_device) settings_add(&self->memory, &asked.settings, (setting){"device", "none"});
    for (size_t i = 0; i < from->given.flags.count; i++)
        settings_add(&self->memory, &asked.settings, from->given.flags.items[i]);
    test_put(crew_request(&from->workers, REQUEST_CONFORM, &from->plugins), &asked);
    wire answer;
    cause breach;
    bool passes = crew_ask(&from->workers, &answer, &breach);
    if (interrupt_signal()) return false;
    text *out = &self->out.pending;
    text_add_format(out, "%s  %s%s", passes ? "PASS" : "FAIL", is_device ? "device " : "", name);
    if (passes) text_add_format(out, "  %s", wire_get_string(&answer));
    text_add(out, "\n");
    if (!passes) add_indented(out, breach.text);
    ++*(passes ? &self->passed : &self->failed);
    /* What a broken hook or a driver leaves behind must not be laid to the next. */
    if (!passes || is_device) crew_dismiss(&from->workers);
    return line_file_flush(&self->out, why);
}

int command_conform(const char *const *words, cause *why) {
    examination self = {.out = line_file_of(STDOUT_FILENO, "standard output")};
    bool ok = start(&self, words, why) && choose(&self, why);
    for (size_t i = 0; ok && i < self.ops.count; i++)
        ok = examine(&self, "op", self.ops.items[i], why);
    for (size_t i = 0; ok && i < self.device_types.count; i++)
        ok = examine(&self, "device", self.device_types.items[i], why);
    if (ok) {
        text_add_format(&self.out.pending, "\n%zu passed, %zu failed\n", self.passed, self.failed);
        *why->text = '\0';
    }
    ok = line_file_close(&self.out, why) && ok && !self.failed;
    runner_free(&self.from);
    arena_free(&self.memory);
    return ok ? EXIT_PASSED : EXIT_TROUBLE;
}
