/* Cold caches, and the most bytes that the device moves in a second. */
#include <math.h>

#include "opencl.h"

enum {
    UNIT = 16, /* bytes that `stream` moves at a time */
    STREAM_THREADS = 256,
    SERIAL_BYTES = 256 << 10,   /* for one work-group of a CPU */
    LEAST_EVICTION = 128 << 20, /* drivers report a near cache, or none */
    PASSES = 8,
};

/* Touched, since untouched host pages are all one page. */
static opvet_status reserve(opencl_device *self, opvet_memory *memory, size_t bytes) {
    *memory = (opvet_memory){bytes + self->facts.margin + UNIT};
    if (memory_allocate(self, memory) != OPVET_OK) {
        memory->bytes = 0;
        return OPVET_FAILED;
    }
    return memory_clear(self, memory);
}

static opvet_status stream(opencl_device *self, lane *on, const opvet_memory *from, size_t read,
                           const opvet_memory *to, size_t written, double *seconds) {
    int64_t sizes[] = {(int64_t)read + UNIT, (int64_t)written + UNIT};
    opvet_tensor source = {from->address, .rank = 1, OPVET_UINT8, &sizes[0]};
    opvet_tensor target = {to->address, .rank = 1, OPVET_UINT8, &sizes[1]};
    size_t threads =
        self->facts.largest_block < STREAM_THREADS ? self->facts.largest_block : STREAM_THREADS;
    size_t share = self->facts.is_serial ? SERIAL_BYTES : 2 * threads * UNIT;
    const opvet_argument arguments[] = {{OPVET_ARGUMENT_POINTER, .tensor = &source},
                                        {OPVET_ARGUMENT_VALUE, OPVET_UINT64, read / UNIT},
                                        {OPVET_ARGUMENT_POINTER, .tensor = &target},
                                        {OPVET_ARGUMENT_VALUE, OPVET_UINT64, written / UNIT}};
    opvet_call call = {arguments, sizeof arguments / sizeof *arguments,
                       .grid = {1, {1 + (read + written) / share}},
                       .block = {1, {self->facts.is_serial ? 1 : threads}}};
    return launch_tool(self, on, TOOL_STREAM, &call, seconds);
}

/* OpenCL can't flush a cache, so other data push the tensors out. */
opvet_status timing_evict(void *device, const opvet_memory *const *memories) {
    opencl_device *self = device;
    (void)memories;
    size_t bytes = 4 * self->cache_bytes > LEAST_EVICTION ? 4 * self->cache_bytes : LEAST_EVICTION;
    if (!self->ballast.bytes && reserve(self, &self->ballast, bytes) != OPVET_OK)
        return OPVET_FAILED;
    double seconds;
    return stream(self, &self->usual, &self->ballast, bytes, &self->ballast, 0, &seconds);
}

opvet_status timing_roofline(void *device, const opvet_counts *work, opvet_dtype dtype,
                             bool is_cold, opvet_roofline *limits) {
    opencl_device *self = device;
    (void)dtype;
    size_t read = (size_t)work->read, written = (size_t)work->written;
    opvet_memory from = {0}, to = {0};
    opvet_status status = reserve(self, &from, read);
    if (status == OPVET_OK) status = reserve(self, &to, written);
    double best = INFINITY;
    for (int pass = 0; status == OPVET_OK && pass < PASSES; pass++) {
        double seconds = 0;
        lane *on = pass % 2 && self->twin.id ? &self->twin : &self->usual;
        if (is_cold) status = timing_evict(self, NULL);
        if (status == OPVET_OK) status = stream(self, on, &from, read, &to, written, &seconds);
        if (seconds > 0) best = fmin(best, seconds);
    }
    *limits = (opvet_roofline){(double)(read + written) / best};
    if (from.bytes) memory_release(self, &from);
    if (to.bytes) memory_release(self, &to);
    return status;
}
