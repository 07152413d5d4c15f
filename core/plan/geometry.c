#include "plan/geometry.h"

#include <inttypes.h>

static const struct {
    const char *name;
    uint32_t family;
    size_t most;
    const char *example; /* of a key that is required */
} KEYS[LAUNCH_KEYS] = {
    [LAUNCH_GLOBAL] = {"global", OPVET_TAKES_RANGE, OPVET_MAX_LAUNCH_RANK, "y.size"},
    [LAUNCH_LOCAL] = {"local", OPVET_TAKES_RANGE, OPVET_MAX_LAUNCH_RANK},
    [LAUNCH_GRID] = {"grid", OPVET_TAKES_GRID, OPVET_MAX_LAUNCH_RANK, "ceil_div(y.size, 256)"},
    [LAUNCH_BLOCK] = {"block", OPVET_TAKES_GRID, OPVET_MAX_LAUNCH_RANK, "256"},
    [LAUNCH_SHARED] = {"shared", OPVET_TAKES_GRID, 1},
};

bool geometry_parse(arena *owner, const expr_names *names, subject *bound, uint64_t *variables,
                    cause *why) {
    const strings *written = bound->test->launch_sizes;
    *variables = 0;
    for (launch_key key = 0; key < LAUNCH_KEYS; key++) {
        bool ok = written[key].count <= KEYS[key].most ||
                  FAIL(why, "it has %zu sizes, and takes at most %zu", written[key].count,
                       KEYS[key].most);
        for (size_t i = 0; ok && i < written[key].count; i++) {
            ok = expr_parse(owner, written[key].items[i], names, &bound->launch_sizes[key][i], why);
            if (ok) *variables |= expr_variables(bound->launch_sizes[key][i]);
        }
        if (!ok) return test_blame(bound->test, KEYS[key].name, why);
    }
    size_t global = written[LAUNCH_GLOBAL].count, local = written[LAUNCH_LOCAL].count;
    if (!global || !local || global == local) return true;
    cause_write(why, "`global` has %zu dimensions and `local` %zu; give both as many", global,
                local);
    return test_blame(bound->test, "local", why);
}

static bool refuse(const subject *bound, const char *key, const char *what, cause *why) {
    const opvet_device *device = bound->device;
    cause_write(why, "the device %s does not take %s; %s", device->type, what,
                device->takes & OPVET_TAKES_RANGE  ? "it launches by `global` and `local`"
                : device->takes & OPVET_TAKES_GRID ? "it launches by `grid`, `block` and `shared`"
                                                   : "for an accelerator's kernel, set `device`");
    return test_blame(bound->test, key, why);
}

static bool check_keys(const subject *bound, cause *why) {
    const test *asked = bound->test;
    uint32_t takes = bound->device->takes;
    if (asked->is_host_launcher && !(takes & OPVET_TAKES_HOST_LAUNCHER))
        return refuse(bound, "launcher", "a host launcher", why);
    for (launch_key key = 0; key < LAUNCH_KEYS; key++) {
        if (!asked->launch_sizes[key].count) continue;
        if (!(takes & KEYS[key].family)) return refuse(bound, KEYS[key].name, "this key", why);
        if (!asked->is_host_launcher) continue;
        cause_write(why, "with `launcher = host` the function chooses its own sizes; remove this");
        return test_blame(asked, KEYS[key].name, why);
    }
    for (launch_key key = 0; key < LAUNCH_KEYS && !asked->is_host_launcher; key++) {
        if (asked->launch_sizes[key].count || !(takes & KEYS[key].family) || !KEYS[key].example)
            continue;
        cause_write(why, "a kernel on %s needs its launch size, such as `%s = %s`",
                    bound->device->type, KEYS[key].name, KEYS[key].example);
        return test_blame(asked, "call", why);
    }
    return true;
}

static bool check_arguments(const subject *bound, cause *why) {
    const opvet_device *device = bound->device;
    bool is_host_launcher = bound->test->is_host_launcher;
    if (bound->call.form != CALL_PLAIN && !device->runs_host_code)
        return FAIL(why, "a kernel on %s returns nothing; pass the output as an argument",
                    device->type);
    for (size_t i = 0; i < bound->call.argument_count; i++) {
        const call_argument *argument = &bound->call.arguments[i];
        if (argument->kind == OPVET_ARGUMENT_STREAM && !is_host_launcher)
            return FAIL(why, "`stream` is for a host function, with `launcher = host`");
        if (argument->kind == OPVET_ARGUMENT_LOCAL &&
            (is_host_launcher || !(device->takes & OPVET_TAKES_RANGE)))
            return FAIL(why, "%s takes no %s%s",
                        is_host_launcher ? "a host function" : device->type, argument->source,
                        device->takes & OPVET_TAKES_GRID ? "; dynamic memory is `shared`" : "");
    }
    return true;
}

bool geometry_check_device(const subject *bound, cause *why) {
    return (check_arguments(bound, why) || test_blame(bound->test, "call", why)) &&
           check_keys(bound, why);
}

static bool has_zero(const opvet_launch_size *extent) {
    for (int32_t i = 0; i < extent->rank; i++)
        if (!extent->sizes[i]) return true;
    return false;
}

bool geometry_is_empty(const opvet_call *sized) {
    return has_zero(&sized->global) || has_zero(&sized->grid);
}

static bool check_blocks(const test *asked, const opvet_call *sized, cause *why) {
    if (has_zero(&sized->local) || has_zero(&sized->block)) {
        cause_write(why, "a size is 0, which leaves no thread to do the work");
        return test_blame(asked, sized->local.rank ? "local" : "block", why);
    }
    for (int32_t i = 0; i < sized->local.rank; i++) {
        uint64_t all = sized->global.sizes[i], each = sized->local.sizes[i];
        if (all % each == 0) continue;
        cause_write(why,
                    "%" PRIu64 " is no multiple of the local size %" PRIu64
                    "; round it up, as in ceil_div(%s, %s) * %" PRIu64
                    ", or leave such cases out with `requires`",
                    all, each, asked->launch_sizes[LAUNCH_GLOBAL].items[i],
                    asked->launch_sizes[LAUNCH_LOCAL].items[i], each);
        return test_blame(asked, "global", why);
    }
    return true;
}

bool geometry_evaluate(const subject *bound, const instance *laid_out, opvet_call *sized,
                       cause *why) {
    const test *asked = bound->test;
    expr_values values = {laid_out->placed, laid_out->problem.attributes};
    opvet_launch_size shared;
    opvet_launch_size *extents[LAUNCH_KEYS] = {&sized->global, &sized->local, &sized->grid,
                                               &sized->block, &shared};
    for (launch_key key = 0; key < LAUNCH_KEYS; key++) {
        opvet_launch_size *extent = extents[key];
        *extent = (opvet_launch_size){(int32_t)asked->launch_sizes[key].count, {1, 1, 1}};
        for (int32_t i = 0; i < extent->rank; i++)
            if (!expr_count(bound->launch_sizes[key][i], &values, &extent->sizes[i], why))
                return test_blame(asked, KEYS[key].name, why);
    }
    sized->shared = shared.rank ? shared.sizes[0] : 0;
    return geometry_is_empty(sized) || check_blocks(asked, sized, why);
}
