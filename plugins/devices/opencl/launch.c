/* Enqueues kernels, waits for them, and times them by their events. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "opencl.h"
#include "sources.h"

enum {
    TWIN_ELEMENTS = 1 << 19, /* in all tensors: up to here a launch is not worth waking threads */
    SOIL_THREADS = 16,
    SOIL_GROUPS = 8,    /* for each compute unit, so that all are likely to get one */
    SOIL_PADDING = 4096 /* that a driver may put between a kernel's arrays */
};

static const double COMPILE_SECONDS = 900;

typedef struct range {
    cl_uint rank;
    size_t global[OPVET_MAX_LAUNCH_RANK], local[OPVET_MAX_LAUNCH_RANK];
    bool has_local;
} range;

static range range_of(const opvet_call *call) {
    range made = {(cl_uint)call->global.rank, .has_local = call->local.rank || call->block.rank};
    if (call->grid.rank)
        made.rank =
            (cl_uint)(call->grid.rank > call->block.rank ? call->grid.rank : call->block.rank);
    for (cl_uint i = 0; i < made.rank; i++) {
        made.local[i] = (call->grid.rank ? &call->block : &call->local)->sizes[i];
        made.global[i] =
            call->grid.rank ? call->grid.sizes[i] * made.local[i] : call->global.sizes[i];
    }
    return made;
}

static opvet_status fail_to_enqueue(const opencl_device *self, const function *called,
                                    cl_kernel kernel, cl_int error) {
    const opvet_host *host = self->host;
    size_t most = 0, fixed[OPVET_MAX_LAUNCH_RANK] = {0};
    cl_device_id id = self->current.on->id;
    if (error != CL_INVALID_WORK_GROUP_SIZE && error != CL_INVALID_WORK_ITEM_SIZE)
        return host->fail(host, "can't launch %s: %s (%d)", called->symbol,
                          driver_error_name(error), (int)error);
    self->cl.GetKernelWorkGroupInfo(kernel, id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most,
                                    NULL);
    self->cl.GetKernelWorkGroupInfo(kernel, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof fixed,
                                    fixed, NULL);
    if (fixed[0])
        return host->fail(host, "%s requires a work-group of %zu, %zu, %zu; give that as `local`",
                          called->symbol, fixed[0], fixed[1], fixed[2]);
    return host->fail(host,
                      "`local` is too large: on this device %s takes %zu work-items in a group",
                      called->symbol, most);
}

/* A driver may compile between the enqueue and the start, which is not the kernel's time. */
static void await_start(const opencl_device *self, cl_event event) {
    self->cl.Flush(self->current.on->queue);
    cl_int state = CL_QUEUED;
    while (self->cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                                 NULL) == CL_SUCCESS &&
           state > CL_RUNNING)
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

static void record(opencl_device *self, cl_event event) {
    flight *current = &self->current;
    if (current->last && current->last != current->first) self->cl.ReleaseEvent(current->last);
    if (!current->first) current->first = event;
    current->last = event;
}

static opvet_status submit(opencl_device *self, function *called, edition which,
                           const opvet_call *call, bool is_timed) {
    compiled *code = &called->editions[which];
    range sizes = range_of(call);
    if (arguments_set(self, called, code->kernel, call) != OPVET_OK) return OPVET_FAILED;
    if (!code->has_run) self->host->restart_clock(COMPILE_SECONDS);
    /* See source/monitor.cl. */
    const size_t offset[OPVET_MAX_LAUNCH_RANK] = {
        which >= EDITION_MONITORED ? (uintptr_t)self->monitor : 0};
    cl_event event;
    cl_int error = self->cl.EnqueueNDRangeKernel(
        self->current.on->queue, code->kernel, sizes.rank, offset, sizes.global,
        sizes.has_local ? sizes.local : NULL, 0, NULL, &event);
    if (error != CL_SUCCESS) return fail_to_enqueue(self, called, code->kernel, error);
    if (!code->has_run) {
        await_start(self, event);
        self->host->restart_clock(0);
        code->has_run = true;
    }
    if (is_timed)
        record(self, event);
    else
        self->cl.ReleaseEvent(event);
    return OPVET_OK;
}

opvet_status launch_build(opencl_device *self, function *called, edition which) {
    if (called->editions[which].kernel) return OPVET_OK;
    self->host->restart_clock(COMPILE_SECONDS);
    opvet_status status = build_edition(self, called, which);
    self->host->restart_clock(0);
    return status;
}

static opvet_status build_tools(opencl_device *self) {
    if (self->tools[0]) return OPVET_OK;
    const opvet_code code = {
        "tools.cl", (const char *const[]){SOURCE_TOOLS, NULL}, NULL,
        (const char *const[]){[TOOL_SOIL] = "soil", [TOOL_STREAM] = "stream", NULL}};
    self->host->restart_clock(COMPILE_SECONDS);
    opvet_status status = build_code(self, &code, self->tools);
    self->host->restart_clock(0);
    return status;
}

static opvet_status soil(opencl_device *self, size_t bytes) {
    bytes = bytes + SOIL_PADDING < self->local_bytes / 2 ? bytes + SOIL_PADDING : bytes;
    const opvet_argument arguments[] = {
        {OPVET_ARGUMENT_LOCAL, .bits = bytes},
        {OPVET_ARGUMENT_VALUE, OPVET_UINT32, bytes / 4},
        {OPVET_ARGUMENT_VALUE, OPVET_UINT32, self->current.junk * (uint64_t)0x01010101}};
    opvet_call call = {arguments, sizeof arguments / sizeof *arguments,
                       .grid = {1, {(uint64_t)SOIL_GROUPS * self->facts.units}},
                       .block = {1, {self->facts.is_serial ? 1 : SOIL_THREADS}}};
    if (build_tools(self) != OPVET_OK ||
        launch_build(self, self->tools[TOOL_SOIL], EDITION_USUAL) != OPVET_OK)
        return OPVET_FAILED;
    return submit(self, self->tools[TOOL_SOIL], EDITION_USUAL, &call, false);
}

static size_t local_bytes(const function *called, edition which, const opvet_call *call) {
    size_t bytes = called->editions[which].local_bytes;
    for (size_t i = 0; i < call->argument_count; i++)
        if (call->arguments[i].kind == OPVET_ARGUMENT_LOCAL) bytes += call->arguments[i].bits;
    return bytes;
}

opvet_status launch_edition(opencl_device *self, function *called, edition which,
                            const opvet_call *call) {
    if (launch_build(self, called, which) != OPVET_OK) return OPVET_FAILED;
    size_t bytes = local_bytes(called, which, call);
    if (bytes > self->local_bytes)
        return self->host->fail(self->host,
                                "%s needs %zu bytes of local memory, and the device has %zu",
                                called->symbol, bytes, self->local_bytes);
    /* Between two kernels it would be timed with them. */
    bool soils = bytes && which != EDITION_TWIN && !self->current.first;
    if (soils && soil(self, bytes) != OPVET_OK) return OPVET_FAILED;
    return submit(self, called, which, call, true);
}

opvet_status launch_enqueue(void *device, void *called, const opvet_call *call) {
    opencl_device *self = device;
    return launch_edition(self, called,
                          self->current.on == &self->twin ? EDITION_TWIN : EDITION_USUAL, call);
}

static cl_ulong time_of(const opencl_device *self, cl_event event, cl_profiling_info moment) {
    cl_ulong nanoseconds = 0;
    self->cl.GetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL);
    return nanoseconds;
}

/* An error that only the wait shows is the running kernel's, and leaves the context in doubt. */
static void observe(const opencl_device *self, cl_int error, opvet_observation *seen) {
    const flight *current = &self->current;
    if (!error && current->last)
        self->cl.GetEventInfo(current->last, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof error,
                              &error, NULL);
    if (error < 0) {
        seen->fault = "crash";
        seen->is_fatal = true;
        snprintf(
            seen->detail, sizeof seen->detail,
            "the device stopped the kernel with %s (%d), most often for an access out of bounds",
            driver_error_name(error), (int)error);
    } else if (current->last) {
        cl_ulong start = time_of(self, current->first, CL_PROFILING_COMMAND_START);
        cl_ulong end = time_of(self, current->last, CL_PROFILING_COMMAND_END);
        if (start && end > start) seen->seconds = 1e-9 * (double)(end - start);
    }
}

opvet_status launch_land(opencl_device *self, opvet_status status, opvet_observation *seen) {
    flight *current = &self->current;
    observe(self, self->cl.Finish(current->on->queue), seen);
    if (seen->is_fatal) return OPVET_OK;
    if (current->last != current->first) self->cl.ReleaseEvent(current->last);
    if (current->first) self->cl.ReleaseEvent(current->first);
    current->first = current->last = NULL;
    while (current->view_count)
        self->cl.ReleaseMemObject(current->views[--current->view_count].buffer);
    return status;
}

static bool is_small(const opvet_problem *problem) {
    size_t elements = 0;
    for (int32_t i = 0; i < problem->input_count; i++) elements += opvet_size(&problem->inputs[i]);
    for (int32_t i = 0; i < problem->output_count; i++)
        elements += opvet_size(&problem->outputs[i]);
    return elements <= TWIN_ELEMENTS;
}

opvet_status launch_kernel(void *device, opvet_launch *kernel, const opvet_problem *problem,
                           opvet_observation *seen) {
    opencl_device *self = device;
    self->current.junk = seen->junk;
    self->current.on = self->twin.id && is_small(problem) ? &self->twin : &self->usual;
    if (lane_open(self, self->current.on) != OPVET_OK) return OPVET_FAILED;
    return launch_land(self, kernel(problem), seen);
}

opvet_status launch_tool(opencl_device *self, lane *on, tool which, const opvet_call *call,
                         double *seconds) {
    opvet_observation seen = {0};
    self->current.on = on;
    if (lane_open(self, on) != OPVET_OK || build_tools(self) != OPVET_OK) return OPVET_FAILED;
    opvet_status status = launch_land(self, launch_enqueue(self, self->tools[which], call), &seen);
    *seconds = seen.seconds;
    return seen.fault ? self->host->fail(self->host, "%s", seen.detail) : status;
}

opvet_status launch_mark(opencl_device *self) {
    cl_event event;
    cl_int error = self->cl.EnqueueMarkerWithWaitList(self->usual.queue, 0, NULL, &event);
    if (error == CL_SUCCESS) record(self, event);
    return driver_check(self->host, error, "enqueue a marker");
}
