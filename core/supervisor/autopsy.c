#include "supervisor/autopsy.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* Further from a tensor's memory than this, an address says nothing of that tensor. */
enum { NEAR_BYTES = 4 << 20, PAGE_BYTES = 4096 };

/* Linux keeps this much below the start of a stack for it alone. */
enum { STACK_GAP_BYTES = 128 << 20 };

static const char *subject_of(arena *owner, const board *shared) {
    return arena_copy_part(owner, shared->subject, strnlen(shared->subject, CASE_MAX_TEXT - 1));
}

static uintptr_t distance_from(uintptr_t start, size_t bytes, uintptr_t address) {
    if (address < start) return start - address;
    return address - start < bytes ? 0 : address - start - bytes + 1;
}

static bool has_address(const board *shared) {
    return (shared->signal == SIGSEGV || shared->signal == SIGBUS) && shared->signal_code > 0 &&
           shared->signal_code != SI_KERNEL;
}

static const landmark *nearest_landmark(const board *shared) {
    const landmark *nearest = NULL;
    uintptr_t least = NEAR_BYTES;
    for (size_t i = 0; i < size_min(shared->landmark_count, BOARD_LANDMARKS); i++) {
        const landmark *mark = &shared->landmarks[i];
        uintptr_t distance = distance_from(mark->memory_start, mark->memory_bytes, shared->address);
        if (distance < least) nearest = mark, least = distance;
    }
    return nearest;
}

/* Memory that is there faults only when it is written, so the kind of access need not be known. */
static fault explain_access(const board *shared, const landmark *mark, text *out) {
    bool is_mapped = !distance_from(mark->memory_start, mark->memory_bytes, shared->address);
    int access = is_mapped ? 'w' : shared->access;
    text_add(out, access == 'w' ? "wrote " : access == 'r' ? "read " : "touched ");
    landmark_explain(mark, shared->address, out);
    if (mark->is_input && !distance_from(mark->start, mark->bytes, shared->address)) {
        text_add(out, ", which is an input");
        return FAULT_INPUT_MODIFIED;
    }
    if (access == 'r' && mark->is_input && shared->address >= mark->start)
        text_add(out, "\nif its callers leave room for that, declare it: overread = BYTES");
    return FAULT_OUT_OF_BOUNDS;
}

static void explain_end(const board *shared, const demise *end, text *out) {
    int number = shared->signal             ? shared->signal
                 : WIFSIGNALED(end->status) ? WTERMSIG(end->status)
                                            : 0;
    if (end->timed_out) {
        text_add_format(out, "did not return within %g s", end->time_limit);
    } else if (end->lacked_memory) {
        text_add(out, "ran out of memory, and the system killed it");
    } else if (!number && end->is_wrapped) {
        text_add_format(out, "did not finish: the wrapper exited with status %d",
                        WEXITSTATUS(end->status));
    } else if (!number) {
        text_add_format(out, "exited with status %d", WEXITSTATUS(end->status));
        if (shared->has_preload) text_add(out, "; a sanitizer's report is on standard error");
    } else {
        text_add_format(out, "crashed with signal %d (%s)", number, strsignal(number));
        if (has_address(shared) && shared->address < PAGE_BYTES)
            text_add(out, " on a null pointer");
        else if (has_address(shared) && shared->stack_start - shared->address < STACK_GAP_BYTES)
            text_add(out, ": it overflowed its stack");
    }
}

static fault explain_device_fault(const board *shared, text *out) {
    label name = {0};
    memcpy(name, shared->fatal_fault, sizeof name - 1);
    text_add_format(out, "%.*s", (int)sizeof shared->fatal_detail, shared->fatal_detail);
    fault kind;
    cause ignored;
    return fault_parse(name, &kind, &ignored) ? kind : FAULT_CRASH;
}

static fault explain_launch(const board *shared, const demise *end, text *out) {
    if (*shared->fatal_fault) return explain_device_fault(shared, out);
    const landmark *mark = has_address(shared) && !end->timed_out ? nearest_landmark(shared) : NULL;
    if (mark) return explain_access(shared, mark, out);
    text_add(out, "the kernel ");
    explain_end(shared, end, out);
    if (end->timed_out) return FAULT_TIMEOUT;
    if (shared->signal == SIGSEGV && shared->signal_code == SI_KERNEL)
        text_add(out, "\nmost likely an aligned vector access to a pointer that is not aligned; if "
                      "its callers align them, declare it: align = BYTES");
    if (shared->signal == SIGILL)
        text_add(out,
                 "\nif it uses instructions that this CPU lacks, declare them: needs = FEATURE");
    return FAULT_CRASH;
}

static const char *actor_of(phase doing) {
    switch (doing) {
    case PHASE_PLANNING: return "a plugin's hook";
    case PHASE_BUILDING: return "building or loading the kernel";
    case PHASE_GENERATING: return "the operator's `gen`, not the kernel,";
    case PHASE_JUDGING: return "the operator's `ref` or `compare`, not the kernel,";
    default: return "the worker";
    }
}

result autopsy(arena *owner, const board *shared, const demise *end) {
    result found = {STATUS_ERROR, .encoded = shared->has_case ? subject_of(owner, shared) : NULL};
    text message = {0};
    bool is_device_at_work = end->phase == PHASE_LAUNCHING && shared->allowance > 0;
    if (is_device_at_work && shared->signal == SIGABRT) {
        text_add(&message, "the device's driver aborted as it compiled the kernel, or watched it "
                           "for races; its own report is on standard error");
    } else if (is_device_at_work && end->timed_out) {
        text_add_format(&message,
                        "the device took over %g s to compile the kernel, or to watch it for races",
                        end->time_limit + shared->allowance);
    } else if (end->phase == PHASE_LAUNCHING && found.encoded && !end->lacked_memory) {
        found.status = STATUS_FAIL;
        found.fault = explain_launch(shared, end, &message);
    } else {
        if (end->phase == PHASE_LOADING)
            text_add_format(&message, "%s: loading it ", subject_of(owner, shared));
        else
            text_add_format(&message, "%s ", actor_of(end->phase));
        explain_end(shared, end, &message);
        if (end->phase == PHASE_IDLE && !end->status && !end->is_wrapped)
            text_add_format(&message, ": the code that it ran closed its socket, descriptor %d",
                            WORKER_SOCKET);
    }
    found.message = arena_copy(owner, text_string(&message));
    text_free(&message);
    return found;
}
