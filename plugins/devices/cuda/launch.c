/* Launches between two events, waits, and tells a kernel's fault from the device's. */
#include <stdio.h>
#include <time.h>

#include "device.h"

/* For compiling a staggered edition, and for its waits. */
static const double STAGGER_SECONDS = 30;

/* Finding that the GPU is idle takes the driver less than this. */
static const double IDLE_SECONDS = 20e-6;

/* After any of these only a new process can use the GPU. */
static const struct {
    CUresult error;
    const char *fault, *advice;
} FAULTS[] = {
    {CUDA_ERROR_ILLEGAL_ADDRESS, "out_of_bounds",
     "\nfor the line and the address, replay it with --wrapper compute-sanitizer"},
    {CUDA_ERROR_MISALIGNED_ADDRESS, "crash",
     "\nmost likely a vector access at an offset that is no multiple of its size"},
    {CUDA_ERROR_LAUNCH_TIMEOUT, "timeout", "\nthe driver's watchdog ended it"},
    {CUDA_ERROR_ASSERT, "crash", ""},
    {CUDA_ERROR_HARDWARE_STACK_ERROR, "crash", ""},
    {CUDA_ERROR_ILLEGAL_INSTRUCTION, "crash", ""},
    {CUDA_ERROR_INVALID_ADDRESS_SPACE, "crash", ""},
    {CUDA_ERROR_INVALID_PC, "crash", ""},
    {CUDA_ERROR_LAUNCH_FAILED, "crash", ""},
    {CUDA_ERROR_TENSOR_MEMORY_LEAK, "crash", ""},
};

static bool blame_kernel(const cuda_driver *driver, CUresult error, opvet_observation *seen) {
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++) {
        if (FAULTS[i].error != error) continue;
        seen->fault = FAULTS[i].fault;
        seen->is_fatal = true;
        snprintf(seen->detail, sizeof seen->detail, "the GPU stopped the kernel: %.140s%s",
                 driver_explain(driver, error).text, FAULTS[i].advice);
        return true;
    }
    return false;
}

bool cuda_check_queue(const cuda_device *cuda, const char *function, CUresult result) {
    opvet_observation ignored;
    return !blame_kernel(&cuda->driver, result, &ignored) &&
           driver_check(&cuda->driver, function, result);
}

bool cuda_wait(const cuda_device *cuda) {
    return driver_check(&cuda->driver, "cuCtxSynchronize", cuda->driver.cuCtxSynchronize());
}

bool cuda_read_clock(const cuda_device *cuda, double *seconds) {
    float milliseconds = 0;
    bool ok =
        DRIVER_CALL(&cuda->driver, cuEventElapsedTime, &milliseconds, cuda->start, cuda->stop);
    *seconds = 1e-3 * milliseconds;
    return ok;
}

/* Shared memory keeps what the last block left there, which is often the zero that would hide a
 * kernel's failure to clear it. A timed launch is held back instead, until the host has enqueued
 * it, so that the time is the GPU's alone. */
static bool start_clock(cuda_device *cuda, bool uses_shared_memory) {
    flight *current = &cuda->current;
    if (current->has_started) return true;
    bool is_ready = current->is_timed ? tools_hold(cuda)
                                      : !uses_shared_memory || tools_soil(cuda, current->junk);
    return current->has_started =
               is_ready && DRIVER_CALL(&cuda->driver, cuEventRecord, cuda->start, cuda->stream);
}

static double host_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A launcher may use streams of its own. `beyond` is how long those went on after the device's. */
static CUresult wait_for_all(const cuda_device *cuda, double *beyond) {
    const cuda_driver *driver = &cuda->driver;
    *beyond = 0;
    if (!cuda->current.is_timed || !cuda->current.is_launcher) return driver->cuCtxSynchronize();
    CUresult result = driver->cuEventSynchronize(cuda->stop);
    double start = host_seconds();
    if (result == CUDA_SUCCESS) result = driver->cuCtxSynchronize();
    double taken = host_seconds() - start;
    if (taken > IDLE_SECONDS) *beyond = taken;
    return result;
}

/* A fault in one kernel may show as a failure to enqueue the next, so it waits in any case. */
static opvet_status finish(cuda_device *cuda, opvet_status enqueued, opvet_observation *seen) {
    const cuda_driver *driver = &cuda->driver;
    double beyond;
    CUresult recorded = driver->cuEventRecord(cuda->stop, cuda->stream);
    CUresult waited = wait_for_all(cuda, &beyond);
    if (blame_kernel(driver, waited, seen)) return OPVET_OK;
    if (enqueued != OPVET_OK || !driver_check(driver, "cuCtxSynchronize", waited) ||
        !driver_check(driver, "cuEventRecord", recorded) ||
        (cuda->current.has_started && !cuda_read_clock(cuda, &seen->seconds)))
        return OPVET_FAILED;
    seen->seconds += beyond;
    return OPVET_OK;
}

/* A staggered edition takes its order before the kernel's own arguments. */
opvet_status cuda_enqueue(void *device, void *function, const opvet_call *call) {
    cuda_device *cuda = device;
    cuda_function *callee = function;
    if (function_check_call(cuda, callee, call) != OPVET_OK) return OPVET_FAILED;
    /* All are set, for a driver that can't say how many it will read. */
    uint64_t words[MOST_ARGUMENTS] = {0};
    uint32_t order = callee->is_staggered ? stagger_order(call) : 0;
    void *addresses[1 + MOST_ARGUMENTS] = {&order};
    for (size_t i = 0; i < MOST_ARGUMENTS; i++) addresses[1 + i] = &words[i];
    for (size_t i = 0; i < call->argument_count; i++) {
        const opvet_argument *argument = &call->arguments[i];
        words[i] = argument_word(argument);
        if (argument->kind == OPVET_ARGUMENT_STRUCT) addresses[1 + i] = (void *)argument->bytes;
    }
    const uint64_t *grid = call->grid.sizes, *block = call->block.sizes;
    if (!start_clock(cuda, callee->static_shared || call->shared)) return OPVET_FAILED;
    CUresult result = cuda->driver.cuLaunchKernel(
        callee->kernel, (unsigned)grid[0], (unsigned)grid[1], (unsigned)grid[2], (unsigned)block[0],
        (unsigned)block[1], (unsigned)block[2], (unsigned)call->shared, cuda->stream,
        addresses + !callee->is_staggered, NULL);
    return status_of(cuda_check_queue(cuda, "cuLaunchKernel", result));
}

static opvet_status call_launcher(cuda_device *cuda, const cuda_function *callee,
                                  const opvet_call *call) {
    if (signature_prepare(cuda->host, &cuda->signature, call) != OPVET_OK) return OPVET_FAILED;
    uint64_t words[MOST_ARGUMENTS];
    for (size_t i = 0; i < call->argument_count; i++)
        words[i] = call->arguments[i].kind == OPVET_ARGUMENT_STREAM
                       ? (uintptr_t)cuda->stream
                       : argument_word(&call->arguments[i]);
    /* A copy may return before its bytes arrive, and a launcher's own stream would not wait. */
    if (!cuda->current.has_started &&
        !(tools_soil(cuda, cuda->current.junk) && cuda_wait(cuda) && start_clock(cuda, false)))
        return OPVET_FAILED;
    signature_call(&cuda->signature, callee->launcher, words);
    /* It may have chosen another context. */
    return status_of(
        cuda_check_queue(cuda, "cuCtxSetCurrent", cuda->driver.cuCtxSetCurrent(cuda->context)));
}

/* The waits are not the kernel's, so they don't count against its time limit. */
static opvet_status call_staggered(cuda_device *cuda, cuda_function *callee, const opvet_call *call,
                                   opvet_observation *seen) {
    cuda->host->restart_clock(STAGGER_SECONDS);
    opvet_status status =
        finish(cuda, cuda_enqueue(cuda, function_staggered(cuda, callee, call), call), seen);
    seen->seconds = 1e-9;
    return status;
}

opvet_status cuda_call(void *device, void *function, const opvet_call *call,
                       opvet_observation *seen) {
    cuda_device *cuda = device;
    cuda_function *callee = function;
    cuda->current = (flight){seen->junk, seen->repeats > 0, callee->launcher != NULL};
    if (call->is_reordered && callee->kernel) return call_staggered(cuda, callee, call, seen);
    opvet_status status = OPVET_OK;
    for (size_t i = 0; status == OPVET_OK && (i == 0 || i < seen->repeats); i++) {
        const opvet_call *next = i ? seen->calls[i] : call;
        status =
            callee->launcher ? call_launcher(cuda, callee, next) : cuda_enqueue(cuda, callee, next);
    }
    return finish(cuda, status, seen);
}

opvet_status cuda_launch(void *device, opvet_launch *kernel, const opvet_problem *problem,
                         opvet_observation *seen) {
    cuda_device *cuda = device;
    cuda->current = (flight){seen->junk, seen->repeats > 0};
    opvet_status status = kernel(problem);
    for (size_t i = 1; status == OPVET_OK && i < seen->repeats; i++)
        status = kernel(seen->problems[i]);
    return finish(cuda, status, seen);
}
