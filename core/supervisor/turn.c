#include "supervisor/turn.h"

#include <math.h>

/* Frees the request. */
static bool ask(crew *workers, text *request, wire *answer, cause *why) {
    bool ok = crew_send_to_first(workers, request, why);
    text_free(request);
    if (ok && workers->members->state == CHILD_DEAD)
        return FAIL(why, "%s", crew_bury(workers, &workers->memory, 0).message);
    return ok && crew_read_reply(workers, 0, answer, why);
}

bool turn_ask_space(crew *workers, arena *owner, const char **variant, settings *declared,
                    cause *why) {
    text request = {0};
    wire answer;
    protocol_start(&request, REQUEST_SPACE, NULL);
    if (!ask(workers, &request, &answer, why)) return false;
    const char *name = wire_get_string(&answer);
    *variant = name ? arena_copy(owner, name) : NULL;
    while (wire_has_more(&answer)) {
        const char *key = arena_format(owner, "tune.%s", wire_get_string(&answer));
        settings_add(owner, declared, (setting){key, arena_copy(owner, wire_get_string(&answer))});
    }
    return true;
}

bool turn_ask_cases(crew *workers, arena *owner, const strings *values, bool one_size,
                    timed_cases *found, cause *why) {
    text request = {0};
    wire answer;
    protocol_start(&request, REQUEST_TIMED, NULL);
    wire_put_strings(&request, values);
    wire_put(&request, one_size);
    if (!ask(workers, &request, &answer, why)) return false;
    *found = timed_cases_get(&answer, owner);
    return true;
}

bool turn_ask_roofline(crew *workers, const opvet_counts *work, opvet_roofline *limits,
                       cause *why) {
    text request = {0};
    wire answer;
    protocol_start(&request, REQUEST_ROOFLINE, NULL);
    wire_put_real(&request, work->read);
    wire_put_real(&request, work->written);
    if (!ask(workers, &request, &answer, why)) return false;
    limits->bytes_per_second = wire_get_real(&answer);
    limits->flops_per_second = wire_get_real(&answer);
    return true;
}

void turn_send(crew *workers, size_t seat, const timing_order *order) {
    timing_order_put(crew_request(workers, REQUEST_TIME, NULL), order);
    child_send(&workers->members[seat], &workers->request);
}

result turn_collect(crew *workers, size_t seat, arena *owner, reals *samples) {
    if (workers->members[seat].state == CHILD_DEAD) return crew_bury(workers, owner, seat);
    wire answer;
    cause why;
    result found;
    if (!crew_read_reply(workers, seat, &answer, &why))
        found = (result){STATUS_ERROR, .message = why.text};
    else if (!result_get(&answer, &found))
        found = (result){STATUS_ERROR, .message = RESULT_GARBLED};
    while (found.status == STATUS_PASS && wire_has_more(&answer)) {
        double seconds = wire_get_real(&answer);
        if (seconds > 0 && isfinite(seconds))
            reals_add(owner, samples, seconds);
        else
            found = (result){STATUS_ERROR, .message = "the device's clock gave no time"};
    }
    result_keep(owner, &found);
    return found;
}

result turn_take(crew *workers, const timing_order *order, arena *owner, reals *samples) {
    text request = {0};
    cause why;
    protocol_start(&request, REQUEST_TIME, NULL);
    timing_order_put(&request, order);
    result found = crew_send_to_first(workers, &request, &why)
                       ? turn_collect(workers, 0, owner, samples)
                       : (result){STATUS_ERROR, .message = arena_copy(owner, why.text)};
    text_free(&request);
    if (found.status != STATUS_PASS) crew_dismiss_one(workers, 0);
    return found;
}
