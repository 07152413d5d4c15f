#include "model/result.h"

#include "base/words.h"

static const char *const STATUSES[] = {"pass", "fail", "xfail", "skip", "error"};

static const char *const FAULTS[] = {
    "mismatch", "unwritten", "out_of_bounds", "input_modified", "nondeterministic",
    "fp_state", "registers", "crash",         "timeout",        "cached",
    NULL};

/* Those that no case can have, from FAULT_UNEXPECTED_PASS on. */
static const char *const OTHER_FAULTS[] = {"unexpected_pass", "regression", "no_winner"};

const char *status_name(status value) { return STATUSES[value]; }

const char *fault_name(fault value) {
    return value < FAULT_UNEXPECTED_PASS ? FAULTS[value]
                                         : OTHER_FAULTS[value - FAULT_UNEXPECTED_PASS];
}

bool fault_parse(const char *name, fault *value, cause *why) {
    int choice;
    if (!words_choose(name, FAULTS, "fault", &choice, why)) return false;
    *value = (fault)choice;
    return true;
}

void result_put(text *out, const result *item) {
    wire_put(out, item->status | item->fault << 8 | (unsigned)item->passes_zeros << 16);
    wire_put_real(out, item->max_ulp);
    wire_put_real(out, item->limit_share);
    wire_put(out, item->first_wrong);
    wire_put_string(out, item->encoded);
    wire_put_string(out, item->message);
    wire_put_string(out, item->worst);
    wire_put_string(out, item->map);
    wire_put_string(out, item->curve);
}

bool result_get(wire *in, result *item) {
    uint64_t codes = wire_get(in);
    in->broken |= (codes & 0xff) >= STATUS_COUNT || (codes >> 8 & 0xff) >= FAULT_UNEXPECTED_PASS;
    *item = (result){.status = (status)(codes & 0xff),
                     .fault = (fault)(codes >> 8 & 0xff),
                     .passes_zeros = codes >> 16 & 1};
    item->max_ulp = wire_get_real(in);
    item->limit_share = wire_get_real(in);
    item->first_wrong = wire_get(in);
    item->encoded = wire_get_string(in);
    item->message = wire_get_string(in);
    item->worst = wire_get_string(in);
    item->map = wire_get_string(in);
    item->curve = wire_get_string(in);
    return !in->broken;
}

void result_keep(arena *owner, result *item) {
    const char **fields[] = {&item->encoded, &item->message, &item->worst, &item->map,
                             &item->curve};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (*fields[i]) *fields[i] = arena_copy(owner, *fields[i]);
}
