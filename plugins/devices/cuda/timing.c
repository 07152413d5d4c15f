/* Cold caches, and the limits of this GPU. */
#include <math.h>
#include <opvet/kit/common.h>

#include "device.h"

enum {
    PACK_BYTES = 16,
    STREAM_BLOCK_BYTES = 8192,
    PASSES = 7,
    CACHES_OF_BALLAST = 4, /* since the cache does not always drop the oldest line */
    BLOCKS_FOR_UNIT = 8,
    FLOPS_IN_ROUND = 8,
    MOST_ROUNDS = 1 << 20,
};

static const double MULTIPLY_SECONDS = 1e-3;

static bool start_stream(cuda_device *cuda, void *from, uint64_t reads, void *to, uint64_t writes) {
    size_t blocks = opvet_ceil_div(opvet_greater(reads, writes), STREAM_BLOCK_BYTES);
    return tools_start(cuda, TOOL_STREAM, opvet_greater(blocks, 1), 0,
                       (void *[]){&from, &reads, &to, &writes});
}

/* Other data is read, and not written, or the timed kernel would pay for writing it back. */
opvet_status cuda_evict(void *device, const opvet_memory *const *memories) {
    cuda_device *cuda = device;
    opvet_memory *ballast = &cuda->ballast;
    (void)memories;
    if (!ballast->address) {
        ballast->bytes = CACHES_OF_BALLAST * (size_t)cuda->cache_bytes;
        if (cuda_allocate(cuda, ballast) != OPVET_OK) return OPVET_FAILED;
    }
    return status_of(start_stream(cuda, ballast->address, ballast->bytes, NULL, 0) &&
                     cuda_wait(cuda));
}

/* One pass of a probe, timed as a kernel is. */
typedef struct probe {
    bool (*start)(cuda_device *cuda, const struct probe *self);
    opvet_memory from, to;
    uint64_t reads, writes;
    tool multiplier;
    uint32_t rounds;
    bool is_cold;
} probe;

static bool start_streaming(cuda_device *cuda, const probe *self) {
    return start_stream(cuda, self->from.address, self->reads, self->to.address, self->writes);
}

static bool start_copying(cuda_device *cuda, const probe *self) {
    return DRIVER_CALL(&cuda->driver, cuMemcpyDtoDAsync, (uintptr_t)self->to.address,
                       (uintptr_t)self->from.address, (self->reads + self->writes) / 2,
                       cuda->stream);
}

static size_t multiply_blocks(const cuda_device *cuda) {
    return (size_t)cuda->units * BLOCKS_FOR_UNIT;
}

static bool start_multiplying(cuda_device *cuda, const probe *self) {
    return tools_start(
        cuda, self->multiplier, multiply_blocks(cuda), 0,
        (void *[]){&(uint32_t){self->rounds}, &(double){0}, &(void *){self->to.address}});
}

/* Lowers `best` to the time of the fastest pass. */
static bool time_passes(cuda_device *cuda, const probe *self, int passes, double *best) {
    const cuda_driver *driver = &cuda->driver;
    for (int i = 0; i < passes; i++) {
        double seconds;
        if ((self->is_cold && cuda_evict(cuda, NULL) != OPVET_OK) || !tools_hold(cuda) ||
            !DRIVER_CALL(driver, cuEventRecord, cuda->start, cuda->stream) ||
            !self->start(cuda, self) ||
            !DRIVER_CALL(driver, cuEventRecord, cuda->stop, cuda->stream) || !cuda_wait(cuda) ||
            !cuda_read_clock(cuda, &seconds))
            return false;
        *best = fmin(*best, seconds);
    }
    return true;
}

/* The better of the driver's copy, and a kernel that reads and writes as much as the work does. */
static bool measure_bandwidth(cuda_device *cuda, probe self, double *rate) {
    double best = INFINITY;
    self.start = start_copying;
    if (!time_passes(cuda, &self, PASSES, &best)) return false;
    self.start = start_streaming;
    if (!time_passes(cuda, &self, PASSES, &best)) return false;
    *rate = (double)(self.reads + self.writes) / best;
    return true;
}

static bool measure_arithmetic(cuda_device *cuda, probe self, double *rate) {
    self.start = start_multiplying;
    self.is_cold = false;
    double best = 0;
    for (self.rounds = 1; best < MULTIPLY_SECONDS && self.rounds < MOST_ROUNDS;) {
        self.rounds *= 4;
        best = INFINITY;
        if (!time_passes(cuda, &self, 2, &best)) return false;
    }
    *rate = (double)multiply_blocks(cuda) * TOOL_THREADS * FLOPS_IN_ROUND * self.rounds / best;
    return true;
}

/* The limit for narrower types is that of the tensor cores, which is left unknown. */
opvet_status cuda_roofline(void *device, const opvet_counts *work, opvet_dtype dtype, bool is_cold,
                           opvet_roofline *limits) {
    cuda_device *cuda = device;
    probe self = {.reads = PACK_BYTES * (uint64_t)ceil(work->read / PACK_BYTES),
                  .writes = PACK_BYTES * (uint64_t)ceil(work->written / PACK_BYTES),
                  .multiplier = dtype == OPVET_FLOAT64 ? TOOL_MULTIPLY_F64 : TOOL_MULTIPLY_F32,
                  .is_cold = is_cold};
    size_t copied = (self.reads + self.writes) / 2;
    if (!copied) return OPVET_OK;
    self.from.bytes = opvet_greater(self.reads, copied);
    self.to.bytes = opvet_greater(self.writes, copied);
    bool ok = cuda_allocate(cuda, &self.from) == OPVET_OK &&
              cuda_allocate(cuda, &self.to) == OPVET_OK &&
              measure_bandwidth(cuda, self, &limits->bytes_per_second) &&
              ((dtype != OPVET_FLOAT32 && dtype != OPVET_FLOAT64) ||
               measure_arithmetic(cuda, self, &limits->flops_per_second));
    cuda_release(cuda, &self.from);
    cuda_release(cuda, &self.to);
    return status_of(ok);
}
