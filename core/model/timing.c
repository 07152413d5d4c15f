#include "model/timing.h"

#include <math.h>

void timing_order_put(text *out, const timing_order *order) {
    wire_put_string(out, order->encoded);
    wire_put_strings(out, &order->values);
    wire_put(out, order->samples);
    wire_put_real(out, order->seconds);
    wire_put_real(out, order->rival);
    wire_put(out, order->keeps_data);
    wire_put(out, order->frees_memory);
}

timing_order timing_order_get(wire *in, arena *owner) {
    timing_order order = {wire_get_string(in)};
    wire_get_strings(in, owner, &order.values);
    order.samples = wire_get(in);
    order.seconds = wire_get_real(in);
    order.rival = wire_get_real(in);
    order.keeps_data = wire_get(in);
    order.frees_memory = wire_get(in);
    return order;
}

void timed_cases_put(text *out, const timed_cases *list) {
    for (size_t i = 0; i < list->count; i++) {
        const timed_case *each = &list->items[i];
        wire_put_string(out, each->encoded);
        wire_put_real(out, each->counts.read);
        wire_put_real(out, each->counts.written);
        wire_put_real(out, each->counts.flops);
    }
}

timed_cases timed_cases_get(wire *in, arena *owner) {
    timed_cases list = {0};
    for (const char *encoded; wire_has_more(in) && (encoded = wire_get_string(in));) {
        timed_case *each = ARENA_PUSH(owner, list.items, list.count);
        each->encoded = arena_copy(owner, encoded);
        each->counts.read = wire_get_real(in);
        each->counts.written = wire_get_real(in);
        each->counts.flops = wire_get_real(in);
    }
    return list;
}

double timing_roofline_share(const timing *measured) {
    const opvet_counts *counts = &measured->counts;
    const opvet_roofline *limits = &measured->limits;
    if (!(limits->bytes_per_second > 0)) return 0;
    double moving = (counts->read + counts->written) / limits->bytes_per_second;
    double computing = limits->flops_per_second > 0 ? counts->flops / limits->flops_per_second : 0;
    return fmax(moving, computing) / measured->time.median;
}
