#include "report/tally.h"

#include "model/case.h"

static void keep_curve(tally *self, const result *item) {
    test_case drawn;
    cause ignored;
    if (!item->encoded || !case_parse(item->encoded, &drawn, &ignored)) return;
    size_t slot = curve_slot(drawn.pattern);
    if (!(item->max_ulp > self->curves[slot].max_ulp)) return;
    self->curves[slot].max_ulp = item->max_ulp;
    text_truncate(&self->curves[slot].written, 0);
    text_add(&self->curves[slot].written, item->curve);
}

void tally_add(tally *self, const result *item) {
    self->counts[item->status]++;
    self->test_faults += fault_is_of_test(item->fault);
    self->passes_zeros |= item->passes_zeros;
    if (item->status == STATUS_FAIL) self->last_fault = item->fault;
    if (item->status == STATUS_XFAIL) self->expected_faults |= 1U << item->fault;
    if (item->status == STATUS_SKIP && item->message && !self->skip_reason.length)
        text_add(&self->skip_reason, item->message);
    if (item->status == STATUS_PASS && item->curve) keep_curve(self, item);
    if (item->status != STATUS_PASS || !(item->max_ulp > self->max_ulp)) return;
    self->max_ulp = item->max_ulp;
    self->limit_share = item->limit_share;
    text_truncate(&self->worst, 0);
    if (item->worst) text_add(&self->worst, item->worst);
}

uint64_t tally_checked(const tally *self) {
    return self->counts[STATUS_PASS] + self->counts[STATUS_FAIL] + self->counts[STATUS_XFAIL] -
           self->test_faults;
}

status tally_status(const tally *self) {
    static const status by_weight[] = {STATUS_ERROR, STATUS_FAIL, STATUS_XFAIL, STATUS_PASS};
    for (size_t i = 0; i < COUNT_OF(by_weight); i++)
        if (self->counts[by_weight[i]]) return by_weight[i];
    return self->is_built ? STATUS_PASS : STATUS_SKIP;
}

void tally_free(tally *self) {
    text_free(&self->timings);
    text_free(&self->rejections);
    for (size_t i = 0; i < CURVE_SLOTS; i++) text_free(&self->curves[i].written);
    text_free(&self->worst);
    text_free(&self->skip_reason);
    *self = (tally){0};
}
