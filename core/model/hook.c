#include "model/hook.h"

opvet_status hook_fail(const opvet_host *services, const char *format, ...) {
    hook_host *self = (hook_host *)services;
    if (atomic_exchange(&self->failed, true)) return OPVET_FAILED;
    va_list arguments;
    va_start(arguments, format);
    cause_write_list(&self->failure, format, arguments);
    va_end(arguments);
    return OPVET_FAILED;
}

bool hook_check(const opvet_host *services, opvet_status status, cause *why) {
    hook_host *self = (hook_host *)services;
    if (status == OPVET_OK && !self->failed) return true;
    bool has_cause = atomic_exchange(&self->failed, false);
    return FAIL(why, "%s", has_cause ? self->failure.text : "it failed and gave no cause");
}
