#include "worker/worker.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/tables.h"
#include "worker/conformance.h"
#include "worker/describe.h"
#include "worker/needs.h"
#include "worker/series.h"
#include "worker/tensor_files.h"
#include "worker/timing_requests.h"
#include "worker/watch.h"

static const double LOAD_SECONDS = 20;

typedef struct worker {
    size_t jobs;
    host services;
    registry plugins;
    stage on;
    series open;
    wire request;
    text reply;
    cause why;
} worker;

typedef bool request_handler(worker *self);

/* With `failures`, a plugin that does not load is listed there, and the others are still tried. */
static bool load_plugins(worker *self, arena *owner, strings *failures) {
    strings paths = {0};
    wire_get_strings(&self->request, owner, &paths);
    for (size_t i = 0; i < paths.count; i++) {
        watch_set_subject(self->on.shared, paths.items[i], false);
        watch_enter(self->on.shared, PHASE_LOADING, LOAD_SECONDS);
        if (registry_load(&self->plugins, paths.items[i], &self->why)) continue;
        cause_write_before(&self->why, "%s", paths.items[i]);
        if (!failures) return false;
        strings_add(owner, failures, arena_copy(owner, self->why.text));
    }
    watch_enter(self->on.shared, PHASE_PLANNING, watch_patience(0));
    return true;
}

static void discover(worker *self, arena *owner, strings *warnings) {
    const registry *plugins = &self->plugins;
    strings ops = {0}, types = {0};
    const char *usual_type = NULL;
    const opvet_operator *op;
    const opvet_device *device;
    describe_operator_names(plugins, owner, &ops);
    for (size_t i = 0; i < ops.count; i++)
        if (!registry_find_operator(plugins, ops.items[i], &op, &self->why))
            strings_add(owner, warnings, arena_copy(owner, self->why.text));
    for (size_t i = 0; i < plugins->device_count; i++) {
        device = plugins->devices[i].device;
        /* The installed plugins come last, and another device must not take their place unasked. */
        if (device->runs_host_code) usual_type = device->type;
        if (strings_find(&types, device->type) < 0)
            strings_add(owner, &types, device->type);
        else if (!registry_find_device(plugins, device->type, &device, &self->why))
            strings_add(owner, warnings, arena_copy(owner, self->why.text));
    }
    wire_put_strings(&self->reply, warnings);
    wire_put_strings(&self->reply, &ops);
    wire_put_strings(&self->reply, &types);
    wire_put_string(&self->reply, usual_type);
}

static bool reply_with(worker *self, text *written) {
    wire_put_string(&self->reply, text_string(written));
    text_free(written);
    return true;
}

static bool list(worker *self) {
    text lines = {0};
    bool of_devices = wire_get(&self->request);
    for (size_t i = 0; of_devices && i < self->plugins.device_count; i++)
        describe_device(self->plugins.devices[i].device, &self->services.services, &lines);
    if (!of_devices) describe_operators(&self->plugins, &lines);
    return reply_with(self, &lines);
}

static bool describe(worker *self) {
    const opvet_operator *op;
    text lines = {0};
    if (!registry_find_operator(&self->plugins, wire_get_string(&self->request), &op, &self->why))
        return false;
    describe_operator(&self->plugins, op, &lines);
    return reply_with(self, &lines);
}

static bool read_test(worker *self, const opvet_operator **op) {
    const test *asked = &self->open.asked;
    series_free(&self->open);
    return series_read(&self->open, &self->request, &self->why) &&
           (registry_find_operator(&self->plugins, asked->ops.items[0], op, &self->why) ||
            test_blame(asked, "op", &self->why));
}

static bool reference(worker *self) {
    series *open = &self->open;
    const opvet_operator *op;
    dtypes found;
    if (!read_test(self, &op) || !subject_dtypes(&open->asked, op, &found, &self->why))
        return false;
    if (open->asked.dtypes.items[1]) return FAIL(&self->why, "--dtype: give one dtype");
    if (!subject_bind(&open->memory, &open->asked, &self->services.services, op, found.items[0],
                      &open->bound, &self->why))
        return false;
    watch_enter(self->on.shared, PHASE_JUDGING, 0);
    pool_set_width(self->on.threads, self->jobs);
    return tensor_files_reference(&open->bound, self->on.threads, &self->why);
}

static bool contents(worker *self) {
    conformance_list_contents(&self->plugins, &self->request, &self->reply);
    return true;
}

static bool conform(worker *self) {
    pool_set_width(self->on.threads, self->jobs);
    return conformance_serve(&self->plugins, &self->on, &self->open, &self->request, &self->reply,
                             &self->why);
}

static bool check_dtype(worker *self, const opvet_operator *op, opvet_dtype dtype,
                        const char *unmet) {
    series *open = &self->open;
    const subject *bound = &open->bound;
    const char *skip = unmet;
    bool is_excused = true;
    if (!unmet) {
        if (!series_bind(open, &self->plugins, &self->services.services, op, dtype, &self->why))
            return false;
        if (open->asked.shapes.count || open->asked.attributes.count || bound->given_inputs) {
            plan_make(&open->memory, bound, &open->cases);
            if (!open->asked.run.only_case && !survey_check_given(&open->cases, &self->why))
                return false;
        }
        is_excused = bound->unrunnable.count > 0;
        if (!bound->variant_count)
            skip =
                is_excused ? "this CPU runs none of its variants" : "no plugin has a kernel for it";
    }
    opvet_dtype output = op->outputs[0].dtype ? op->outputs[0].dtype : dtype;
    wire_put(&self->reply, dtype);
    wire_put(&self->reply, op->traits & OPVET_EXACT || !opvet_dtype_is_float(output));
    wire_put(&self->reply, output == OPVET_BOOL);
    wire_put_string(&self->reply, skip);
    wire_put(&self->reply, skip && is_excused);
    return true;
}

static bool check(worker *self) {
    test *asked = &self->open.asked;
    const opvet_operator *op;
    if (!read_test(self, &op)) return false;
    strings paths = {0};
    registry_paths_for(&self->plugins, op->name, asked->device.type, &self->open.memory, &paths);
    wire_put_strings(&self->reply, &paths);

    /* When every operator is meant, --dtype picks among them. */
    bool is_named = wire_get(&self->request);
    if (!is_named && asked->dtypes.items[0]) {
        dtypes taken = {0};
        for (int i = 0; i < tables_dtypes(asked->dtypes.items); i++)
            if (tables_has_dtype(op->dtypes, asked->dtypes.items[i]))
                taken.items[tables_dtypes(taken.items)] = asked->dtypes.items[i];
        asked->dtypes = taken;
        if (!taken.items[0]) return true;
    }
    dtypes found;
    const char *unmet;
    if (!needs_find_unmet(asked, &self->plugins, &self->services.services, &unmet, &self->why))
        return false;
    if (unmet)
        unmet = arena_format(&self->open.memory, "it needs %s, which this machine lacks", unmet);
    bool ok = subject_dtypes(asked, op, &found, &self->why);
    for (int i = 0; ok && i < tables_dtypes(found.items); i++)
        ok = check_dtype(self, op, found.items[i], unmet);
    return ok;
}

static const char *find_lack(worker *self) {
    const subject *bound = &self->open.bound;
    for (int32_t i = -1; i < bound->tensor_count; i++) {
        opvet_dtype dtype = i < 0 ? bound->dtype : bound->tensors[i].dtype;
        if (dtype && tables_has_dtype(self->on.facts.lacks, dtype))
            return arena_format(&self->open.memory, "this device lacks %s", dtype_name(dtype));
    }
    return NULL;
}

static bool open_series(worker *self) {
    series *open = &self->open;
    const opvet_operator *op;
    if (!read_test(self, &op) ||
        !series_bind(open, &self->plugins, &self->services.services, op,
                     open->asked.dtypes.items[0], &self->why) ||
        !series_open(open, &self->services, &self->on, self->jobs, &self->why))
        return false;
    plan_make(&open->memory, &open->bound, &open->cases);
    if (!wire_get(&self->request)) return true;

    const char *lack = find_lack(self);
    wire_put_string(&self->reply, lack);
    if (lack) return true;
    survey found;
    if (!survey_plan(&open->memory, &open->cases, self->jobs, &found, &self->why) ||
        (open->asked.run.build_only && !series_build(open, &self->why)))
        return false;
    wire_put(&self->reply, found.left_out);
    wire_put(&self->reply, found.hash);
    wire_put_strings(&self->reply, &open->bound.unrunnable);
    for (size_t i = 0; i < found.chunk_count; i++) {
        found.chunks[i].runs_alone |= self->on.facts.wants_one_worker;
        chunk_put(&self->reply, &found.chunks[i]);
    }
    return true;
}

static bool run(worker *self) {
    chunk range = chunk_get(&self->request);
    pool_set_width(self->on.threads, range.runs_alone ? self->jobs : 1);
    wire_put(&self->reply, series_run(&self->open, &range));
    chunk_put(&self->reply, &range);
    return true;
}

static bool run_one(worker *self) {
    const char *encoded = wire_get_string(&self->request), *dump = wire_get_string(&self->request);
    pool_set_width(self->on.threads, self->jobs);
    series_run_one(&self->open, encoded, dump);
    return true;
}

static bool time_open_test(worker *self, request_kind kind) {
    pool_set_width(self->on.threads, self->jobs);
    return timing_requests_serve(&self->open, kind, &self->request, &self->reply, &self->why);
}

static bool serve(worker *self, request_kind kind) {
    static request_handler *const handlers[] = {
        [REQUEST_LIST] = list,   [REQUEST_DESCRIBE] = describe, [REQUEST_REFERENCE] = reference,
        [REQUEST_CHECK] = check, [REQUEST_OPEN] = open_series,  [REQUEST_RUN] = run,
        [REQUEST_ONE] = run_one, [REQUEST_CONTENTS] = contents, [REQUEST_CONFORM] = conform};
    arena scratch = {0};
    strings warnings = {0};
    bool discovers = kind == REQUEST_DISCOVER;
    bool ok =
        load_plugins(self, &scratch, discovers ? &warnings : NULL) &&
        (discovers || (kind >= REQUEST_SPACE ? time_open_test(self, kind) : handlers[kind](self)));
    if (discovers) discover(self, &scratch, &warnings);
    arena_free(&scratch);
    return ok;
}

int worker_main(void) {
    board *shared = watch_start();
    if (!shared) {
        fputs("opvet: only opvet itself starts workers\n", stderr);
        return 2;
    }
    /* A sanitizer's runtime is for this process, and not for the compilers that it starts. */
    if (shared->has_preload) unsetenv("LD_PRELOAD");
    /* Cases are read and written with a decimal point, whatever locale a loaded library sets. */
    uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    setvbuf(stdout, NULL, _IOLBF, 0); /* what a kernel prints must survive its crash */

    static worker state; /* to the end of the process: plugins' exit handlers may use the host */
    worker *self = &state;
    self->jobs = shared->jobs;
    self->on = (stage){&self->services.services, pool_new(self->jobs), shared};
    host_init(&self->services, self->on.threads);
    self->services.services.restart_clock = watch_restart_clock;
    text request = {0};
    while (wire_receive(WORKER_SOCKET, &request)) {
        self->request = wire_of(&request);
        text_truncate(&self->reply, 0);
        wire_put_string(&self->reply, NULL);
        if (!serve(self, (request_kind)wire_get(&self->request))) {
            text_truncate(&self->reply, 0);
            wire_put_string(&self->reply, self->why.text);
        }
        watch_enter(shared, PHASE_IDLE, 0);
        if (!wire_send(WORKER_SOCKET, &self->reply)) break;
    }
    text_free(&request);
    stopwatch_free(&self->open.clock);
    kept_inputs_free(&self->open.at.inputs);
    stage_close(&self->on);
    fflush(stdout);
    return 0;
}
