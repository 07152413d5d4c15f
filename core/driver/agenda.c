#include "driver/agenda.h"

#include <stdio.h>
#include <string.h>

#include "config/keys.h"
#include "driver/inputs.h"

typedef struct drafter {
    runner *from;
    agenda *made;
    test_case only; /* from --case */
    bool has_call;
    arena scratch;
    cause *why;
} drafter;

bool agenda_read_test(const suite *from, const declared *which, const selection *chosen,
                      arena *owner, test *read, cause *why) {
    settings merged;
    merge_settings(from, which, chosen, owner, &merged);
    if (!keys_read(owner, &merged, read, why)) return false;
    read->name = which->section.name;
    read->at = which->section.at;
    return keys_check(read, why);
}

static bool add_fixtures(drafter *self, const declared *which, selection chosen) {
    runner *from = self->from;
    arena *memory = &from->given.memory;
    test asked = {.name = which->section.name, .at = which->section.at};
    merge_settings(&from->given, which, &chosen, &self->scratch, &asked.settings);
    /* One worker answers all, and keeps what it has loaded. */
    text *request =
        crew_request(&from->workers, REQUEST_CHECK, self->made->count ? NULL : &from->plugins);
    test_put(request, &asked);
    wire_put(request, !from->given.names_no_test);
    wire answer;
    if (!crew_ask(&from->workers, &answer, self->why)) {
        /* A refusal names its own cause and place; a worker that died could not. */
        if (from->workers.members->state != CHILD_NONE) return false;
        cause_write_before(self->why, "%s", chosen.op);
        return place_blame(asked.at, self->why);
    }

    fixture next = {which, {arena_copy(memory, chosen.op), arena_copy(memory, chosen.device)}};
    wire_get_strings(&answer, memory, &next.plugins);
    bool is_needed = !from->given.names_no_test && wire_has_more(&answer);
    while (wire_has_more(&answer)) {
        next.chosen.dtype = (opvet_dtype)wire_get(&answer);
        next.chosen.is_exact = wire_get(&answer);
        next.chosen.gives_bool = wire_get(&answer);
        const char *skip = wire_get_string(&answer);
        next.skip = skip ? arena_copy(memory, skip) : NULL;
        if (wire_get(&answer) || !skip) is_needed = false;
        next.ends_test = !wire_has_more(&answer);
        *ARENA_PUSH(memory, self->made->items, self->made->count) = next;
    }
    if (!is_needed) return true;
    cause_write(self->why, "no plugin has a kernel for %s on %s; give the test a `call`", chosen.op,
                chosen.device);
    return place_blame(asked.at, self->why);
}

/* A replay names its test, and the case says which operator, device and dtype. */
static bool add_replay(drafter *self, const declared *which, const test *asked) {
    const test_case *only = &self->only;
    if (self->from->given.tests.count > 1 && strings_find(&asked->ops, only->op) < 0) return true;
    return (runner_check_operator(self->from, only->op, self->why) &&
            runner_check_device(self->from, only->device, self->why) &&
            add_fixtures(self, which, (selection){only->op, only->device, only->dtype})) ||
           FAIL_IN(self->why, "--case");
}

static bool add_test(drafter *self, const declared *which) {
    runner *from = self->from;
    /* Each name on the command line is a test already, so --op must not multiply them. */
    selection named = {which->section.at.file ? NULL : which->section.name};
    test asked;
    if (!agenda_read_test(&from->given, which, &named, &self->scratch, &asked, self->why))
        return false;
    self->has_call |= asked.call != NULL;
    if (from->given.run.only_case) return add_replay(self, which, &asked);
    if (!asked.ops.count) {
        cause_write(self->why, "the test '%s' has no `op`; `opvet list ops` shows them",
                    asked.name);
        return place_blame(asked.at, self->why);
    }
    if (!asked.devices.count) strings_add(&self->scratch, &asked.devices, from->usual_device);
    for (size_t i = 0; i < asked.ops.count; i++) {
        if (!runner_check_operator(from, asked.ops.items[i], self->why))
            return named.op ? false : test_blame(&asked, "op", self->why);
        for (size_t j = 0; j < asked.devices.count; j++) {
            if (!runner_check_device(from, asked.devices.items[j], self->why))
                return test_blame(&asked, "device", self->why);
            if (!add_fixtures(self, which, (selection){asked.ops.items[i], asked.devices.items[j]}))
                return false;
        }
    }
    return true;
}

static bool draft(runner *from, agenda *made, cause *why) {
    suite *given = &from->given;
    drafter self = {from, made, .why = why};
    *made = (agenda){0};
    for (size_t i = 0; given->names_no_test && i < from->ops.count; i++)
        suite_add_operator(given, from->ops.items[i]);
    bool ok = suite_pick(given, why) &&
              merge_check_tolerances(given, &from->ops, &from->device_types, why) &&
              (!given->run.only_case || case_parse(given->run.only_case, &self.only, why));
    for (size_t i = 0; ok && i < given->tests.count; i++) {
        ok = add_test(&self, &given->tests.items[i]);
        arena_free(&self.scratch);
    }
    if (ok && given->run.sanitizers.count && !self.has_call)
        fputs("opvet: warning: --sanitize does nothing here: no test has a `call`\n", stderr);
    return ok && (made->count || FAIL(why, "no test is left to run"));
}

/* Notes the command, and refuses the flags that only others heed. */
static bool check_flags(runner *self, const char *command, cause *why) {
    run_options *given = &self->given.run;
    given->command = command;
    if (given->shard.count && strcmp(command, "run") != 0)
        return FAIL(why, "--shard is for opvet run; split this work with --test");
    if (given->shard.count && given->only_case)
        return FAIL(why, "--shard can't go with --case, which is one case");
    if (given->outputs.count) return FAIL(why, "--output is for opvet ref, in this form");
    if (given->best && strcmp(command, "tune") != 0)
        return FAIL(why, "--output is for opvet ref and opvet tune");
    if (given->baseline && strcmp(command, "bench") != 0)
        return FAIL(why, "--baseline is for opvet bench");
    return !given->only_case || strcmp(command, "run") == 0 || FAIL(why, "--case is for opvet run");
}

bool agenda_start(runner *from, const char *command, const char *const *words, agenda *made,
                  cause *why) {
    return runner_start(from, words, why) && check_flags(from, command, why) &&
           draft(from, made, why) && inputs_guard(from, made, why);
}
