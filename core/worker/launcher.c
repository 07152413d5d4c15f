#include "worker/launcher.h"

#include <string.h>

#include "numeric/array.h"
#include "plan/geometry.h"
#include "plan/parameters.h"
#include "worker/openmp.h"
#include "worker/watch.h"

static bool list_macros(const subject *bound, const planned *next, arena *owner, strings *defines,
                        text *key, cause *why) {
    expr_values values = {next->tensors.placed, next->tensors.problem.attributes};
    for (size_t i = 0; i < bound->test->tunes.count; i++) {
        strings_add(owner, defines,
                    arena_format(owner, "%s=%s", bound->test->tunes.items[i].name,
                                 bound->parameters[i].text));
        text_add_format(key, "%s %s\n", next->kernel->name, defines->items[i]);
    }
    for (size_t i = 0; i < bound->test->defines.count; i++) {
        const macro *each = &bound->macros[i];
        expr_number number;
        if (!expr_evaluate(each->value, &values, &number, why))
            return setting_blame(each->setting->from, why);
        size_t start = key->length;
        text_add_format(key, "%s=", each->setting->name);
        if (number.is_real)
            text_add_format(key, "%a", number.real);
        else
            text_add_integer(key, number.integer);
        strings_add(owner, defines, arena_copy(owner, key->data + start));
        text_add(key, " ");
    }
    return true;
}

static bool build_call(launcher *self, arena *scratch, const strings *defines, built *made,
                       cause *why) {
    const test *asked = self->bound->test;
    strings cflags = {0};
    strings_add_all(scratch, &cflags, asked->cflags.items);
    for (size_t i = 0; i < asked->run.sanitizers.count; i++)
        strings_add(scratch, &cflags,
                    arena_format(scratch, "-fsanitize=%s", asked->run.sanitizers.items[i]));
    if (asked->run.sanitizers.count) strings_add(scratch, &cflags, "-fno-sanitize-recover=all");
    opvet_program program = {strings_terminated(&asked->sources),
                             asked->library,
                             strings_terminated(&cflags),
                             strings_terminated(&asked->ldflags),
                             strings_terminated(defines),
                             self->bound->call.symbol,
                             asked->is_host_launcher,
                             self->is_searching};
    opvet_status built_well = self->on->device->build(self->on->handle, &program, &made->state);
    if (hook_check(self->bound->host, built_well, why)) return true;
    bool is_about_symbol = strstr(why->text, arena_format(scratch, "'%s'", program.symbol));
    return test_blame(asked,
                      is_about_symbol        ? "call"
                      : asked->sources.count ? "source"
                                             : "library",
                      why);
}

static bool build_variant(launcher *self, const planned *next, built *made, cause *why) {
    const opvet_kernel *kernel = &next->kernel->entry->kernel;
    opvet_problem problem = {.host = self->bound->host,
                             .dtype = self->bound->dtype,
                             .compute = next->tensors.problem.compute,
                             .accumulate = next->tensors.problem.accumulate,
                             .device = self->on->handle,
                             .facts = &self->on->facts,
                             .queue = self->on->device->queue,
                             .parameters = made->parameters};
    parameters_for_kernel(self->bound, kernel, made->parameters);
    return !kernel->build || hook_check(problem.host, kernel->build(&problem, &made->state), why) ||
           FAIL_IN(why, "%s: building the variant %s", next->kernel->entry->from->path,
                   kernel->variant);
}

static bool build(launcher *self, const planned *next, arena *scratch, const strings *defines,
                  const char *key, cause *why) {
    built made = {arena_copy(self->owner, key), .state_before = fp_state_read()};
    const kernel_entry *entry = next->kernel->entry;
    watch_enter(self->on->shared, PHASE_BUILDING, BUILD_SECONDS);
    text_truncate(&self->services->product, 0);
    bool ok = entry ? build_variant(self, next, &made, why)
                    : build_call(self, scratch, defines, &made, why);
    if (self->services->product.length)
        made.product = arena_copy(self->owner, self->services->product.data);
    for (size_t i = 0; i < defines->count; i++)
        strings_add(self->owner, &made.defines, arena_copy(self->owner, defines->items[i]));
    made.state_after = fp_state_read();
    if (made.state_after != made.state_before) {
        fp_state_write(made.state_before);
    } else if (entry) {
        made.state_before = entry->from->state_before;
        made.state_after = entry->from->state_after;
    }
    if (ok) self->current = *ARENA_PUSH(self->owner, self->builds, self->build_count) = made;
    return ok;
}

static bool find_build(launcher *self, const char *key) {
    for (size_t i = self->build_count; i-- > 0;) {
        if (strcmp(self->builds[i].key, key) != 0) continue;
        self->current = self->builds[i];
        return true;
    }
    return false;
}

bool launcher_prepare(launcher *self, const planned *next, cause *why) {
    arena scratch = {0};
    strings defines = {0};
    text macros = {0};
    bool ok = list_macros(self->bound, next, &scratch, &defines, &macros, why);
    const char *key = macros.length ? macros.data : next->kernel->name;
    ok = ok && (find_build(self, key) || build(self, next, &scratch, &defines, key, why));
    text_free(&macros);
    arena_free(&scratch);
    return ok;
}

/* The seconds that one launch may take. */
static double launcher_time_limit(const subject *bound, const planned *next) {
    const optional *asked = &bound->test->timeout;
    return asked->is_set ? asked->value : 10 + 1e-7 * (double)next->tensors.elements;
}

/* A local variable that a kernel never sets is then NaN, or huge, and not the zero that would hide
 * it. */
__attribute__((noinline)) static void soil_stack(unsigned char junk) {
    char below[8192];
    array_best()->fill(junk, 1, sizeof below, below);
    __asm__ volatile("" : : "r"(below) : "memory");
}

/* A call, with all that it points to. */
typedef struct bound_call {
    opvet_call call;
    opvet_argument arguments[CALL_MAX_ARGUMENTS];
    opvet_tensor views[CALL_MAX_ARGUMENTS];
    int64_t strides[CALL_MAX_ARGUMENTS][OPVET_MAX_RANK];
} bound_call;

static bool bind_call(const subject *bound, const planned *next, bound_call *made, cause *why) {
    const call *parsed = &bound->call;
    if (!instance_bind_call(bound, &next->tensors, made->arguments, why)) return false;
    const opvet_tensor *returned =
        parsed->result < 0 ? NULL : &next->tensors.placed[parsed->result];
    for (size_t i = 0; returned && !bound->op->infer && i < parsed->argument_count; i++) {
        opvet_argument *argument = &made->arguments[i];
        if (argument->kind != OPVET_ARGUMENT_ELEMENT) continue;
        made->views[i] = opvet_broadcast(argument->tensor, returned, made->strides[i]);
        argument->tensor = &made->views[i];
    }
    made->call = (opvet_call){made->arguments, parsed->argument_count, returned};
    return geometry_evaluate(bound, &next->tensors, &made->call, why);
}

static bool launch_call(launcher *self, const planned *const *batch, opvet_observation *seen,
                        cause *why) {
    bound_call made[MOST_REPEATS];
    const opvet_call *calls[MOST_REPEATS];
    for (size_t i = 0; i == 0 || i < seen->repeats; i++) {
        if (!bind_call(self->bound, batch[i], &made[i], why)) return false;
        made[i].call.is_reordered = self->reorders;
        made[i].call.overread = self->bound->test->overread;
        calls[i] = &made[i].call;
    }
    if (geometry_is_empty(calls[0])) return true;
    if (!seen->repeats) soil_stack(seen->junk);
    seen->calls = calls;
    opvet_status called =
        self->on->device->call(self->on->handle, self->current.state, calls[0], seen);
    seen->calls = NULL;
    return hook_check(self->bound->host, called, why) || test_blame(self->bound->test, "call", why);
}

static opvet_problem problem_of(const launcher *self, const planned *next) {
    opvet_problem problem = next->tensors.problem;
    problem.inputs = next->tensors.placed;
    problem.outputs = next->tensors.placed + problem.input_count;
    problem.state = self->current.state;
    problem.device = self->on->handle;
    problem.facts = &self->on->facts;
    problem.queue = self->on->device->queue;
    problem.parameters = self->current.parameters;
    return problem;
}

static bool launch_variant(launcher *self, const planned *const *batch, opvet_observation *seen,
                           cause *why) {
    const kernel_entry *entry = batch[0]->kernel->entry;
    opvet_problem made[MOST_REPEATS];
    const opvet_problem *problems[MOST_REPEATS];
    for (size_t i = 0; i == 0 || i < seen->repeats; i++) {
        made[i] = problem_of(self, batch[i]);
        problems[i] = &made[i];
    }
    if (!seen->repeats) soil_stack(seen->junk);
    seen->problems = problems;
    opvet_status launched =
        self->on->device->launch(self->on->handle, entry->kernel.launch, made, seen);
    seen->problems = NULL;
    return hook_check(self->bound->host, launched, why) ||
           FAIL_IN(why, "%s: launching the variant %s", entry->from->path, entry->kernel.variant);
}

static bool blame_state(const char *who, fp_state before, fp_state after, fault *kind,
                        text *offence) {
    if (before == after) return false;
    *kind = FAULT_FP_STATE;
    text_add(offence, who);
    fp_state_describe(before, after, offence);
    return true;
}

/* `seconds` is NULL for a launch that is not timed. */
static bool run_batch(launcher *self, const planned *const *batch, size_t count, double *seconds,
                      fault *kind, text *offence, cause *why) {
    const planned *next = batch[0];
    const built *kernel = &self->current;
    board *shared = self->on->shared;
    opvet_observation seen;
    seen.fault = NULL;
    seen.detail[0] = '\0';
    seen.junk = self->on->canary & 1 ? 0xff : 0x7b;
    seen.is_fatal = false;
    seen.seconds = 0;
    seen.repeats = seconds && self->on->device->repeats ? count : 0;
    double limit = launcher_time_limit(self->bound, next);
    fp_state before = fp_state_read();
    moment start = watch_enter(shared, PHASE_LAUNCHING, limit);
    bool ok = (next->kernel->entry ? launch_variant : launch_call)(self, batch, &seen, why);
    fp_state after = fp_state_read();
    if (after != before) fp_state_write(before);
    watch_end_forks();
    if (ok && seen.fault && seen.is_fatal) watch_give_up(shared, &seen);
    moment end = watch_enter(shared, PHASE_JUDGING, watch_patience(next->tensors.elements));
    if (!ok) return false;
    double taken = seen.seconds > 0 ? seen.seconds / (double)count : end.real - start.real;
    if (seconds) *seconds = taken;

    if (self->services->task_changed_state) {
        self->services->task_changed_state = false;
        if (after == before) after = self->services->state_left;
    }
    if (seen.fault) {
        text_add_format(offence, "%.*s", (int)sizeof seen.detail,
                        *seen.detail ? seen.detail : seen.fault);
        return fault_parse(seen.fault, kind, why);
    }
    /* To wake its threads is slow, so only the first case of each shape does. */
    bool visits = !seconds && next->item.layout.kind == LAYOUT_DENSE && planned_is_usual(next);
    fp_state in_threads = visits ? openmp_restore_state(before) : before;
    if (blame_state("the kernel ", before, after, kind, offence) ||
        blame_state("in OpenMP's threads, the kernel ", before, in_threads, kind, offence) ||
        blame_state("loading the kernel ", kernel->state_before, kernel->state_after, kind,
                    offence))
        return true;
    if (taken > limit && end.watched - start.watched > limit &&
        !self->bound->test->run.wrapper.count) {
        *kind = FAULT_TIMEOUT;
        text_add_format(offence, "the launch took %.3g s, and the limit is %g s", taken, limit);
    }
    return true;
}

bool launcher_run(launcher *self, const planned *next, fault *kind, text *offence, cause *why) {
    return run_batch(self, &next, 1, NULL, kind, offence, why);
}

bool launcher_time(launcher *self, const planned *const *batch, size_t count, double *seconds,
                   fault *kind, text *offence, cause *why) {
    return run_batch(self, batch, count, seconds, kind, offence, why);
}
