/* The device "opencl": any device of any installed driver, through OpenCL 1.2. */
#include "opencl.h"

#include <opvet/plugin.h>
#include <stdlib.h>
#include <string.h>

#include "sources.h"

enum {
    DLPACK_OPENCL = 4,
    LEAST_ALIGNMENT = 128, /* of a long16, which a kernel may count on */
    MARGIN = 4096,         /* takes what a whole work-group of floats writes too far */
};

/* An option is left to the device, or takes the one value that overrules it. */
typedef struct choices {
    bool copies, is_parallel, is_unmonitored;
} choices;

static opvet_status opencl_list(const opvet_host *host, opvet_listing *listing) {
    driver cl;
    roster found;
    if (driver_open(host, 0, &cl, &found) != OPVET_OK) return OPVET_FAILED;
    for (int32_t i = 0; i < found.count; i++)
        listing->add(listing, i, found.entries[i].description);
    return OPVET_OK;
}

static opvet_status read_options(const opvet_host *host, const char *const *options,
                                 choices *chosen) {
    for (; options && *options; options++) {
        if (strcmp(*options, "memory=copied") == 0)
            chosen->copies = true;
        else if (strcmp(*options, "blocks=parallel") == 0)
            chosen->is_parallel = true;
        else if (strcmp(*options, "monitor=off") == 0)
            chosen->is_unmonitored = true;
        else if (strcmp(*options, "memory=auto") != 0 && strcmp(*options, "blocks=auto") != 0 &&
                 strcmp(*options, "monitor=auto") != 0)
            return host->fail(host,
                              "option.%s: opencl takes option.memory = auto or copied, "
                              "option.blocks = auto or parallel, and option.monitor = auto or off",
                              *options);
    }
    return OPVET_OK;
}

opvet_status lane_open(opencl_device *self, lane *which) {
    if (which->queue) return OPVET_OK;
    cl_int error = CL_SUCCESS;
    handlers kept;
    handlers_save(&kept);
    if (!which->context)
        which->context = self->cl.CreateContext(NULL, 1, &which->id, NULL, NULL, &error);
    if (which->context)
        which->queue = self->cl.CreateCommandQueue(which->context, which->id,
                                                   CL_QUEUE_PROFILING_ENABLE, &error);
    handlers_restore(&kept);
    return driver_check(self->host, error, "open a context and a queue");
}

static void lane_close(const opencl_device *self, const lane *which) {
    if (which->queue) self->cl.ReleaseCommandQueue(which->queue);
    if (which->context) self->cl.ReleaseContext(which->context);
}

/* Any unsigned property, on a little-endian host; 0 if the device does not know it. */
static uint64_t property(const opencl_device *self, cl_device_info name) {
    uint64_t value = 0;
    self->cl.GetDeviceInfo(self->usual.id, name, sizeof value, &value, NULL);
    return value;
}

static void gather_facts(opencl_device *self, choices chosen) {
    bool is_cpu = property(self, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    uint32_t alignment = (uint32_t)property(self, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    self->local_bytes = property(self, CL_DEVICE_LOCAL_MEM_SIZE);
    self->cache_bytes = property(self, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    self->largest_buffer = property(self, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    self->facts = (opvet_device_facts){
        .alignment = alignment > LEAST_ALIGNMENT ? alignment : LEAST_ALIGNMENT,
        .units = (uint32_t)property(self, CL_DEVICE_MAX_COMPUTE_UNITS),
        .largest_block = (uint32_t)property(self, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .is_serial = is_cpu && !chosen.is_parallel,
        .reorders = is_cpu,
        .lacks = {property(self, CL_DEVICE_DOUBLE_FP_CONFIG) ? 0 : OPVET_FLOAT64},
    };
    self->shares_memory = is_cpu && !chosen.copies && memory_is_shared(self);
    if (self->shares_memory) return;
    self->facts.margin = MARGIN;
    self->twin.id = NULL; /* a buffer belongs to one context */
}

static void opencl_close(void *device) {
    opencl_device *self = device;
    if (self->scratch.bytes) memory_release(self, &self->scratch);
    if (self->ballast.bytes) memory_release(self, &self->ballast);
    build_free_all(self);
    if (self->narrow.queue) self->cl.ReleaseCommandQueue(self->narrow.queue);
    if (self->narrow.id && self->narrow.id != self->usual.id)
        self->cl.ReleaseDevice(self->narrow.id);
    lane_close(self, &self->twin);
    lane_close(self, &self->usual);
    free(self->monitor);
    free(self);
}

/* The twin has one thread too, but PoCL would read its built-ins again for it, which is slow. */
static opvet_status open_monitor(opencl_device *self) {
    static const cl_device_partition_property ONE_CORE[] = {
        CL_DEVICE_PARTITION_BY_COUNTS, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    self->wants_monitor = self->facts.reorders && driver_is_pocl(&self->cl, self->usual.id);
    if (!self->wants_monitor || self->facts.largest_block > MOST_ITEMS) return OPVET_OK;
    cl_device_id id = self->usual.id;
    if (self->facts.units > 1 &&
        self->cl.CreateSubDevices(id, ONE_CORE, 1, &id, NULL) != CL_SUCCESS)
        return OPVET_OK;
    self->narrow = (lane){id, self->usual.context};
    if (lane_open(self, &self->narrow) != OPVET_OK) return OPVET_OK;
    self->monitor = monitor_new();
    return self->monitor ? OPVET_OK : self->host->fail(self->host, "out of memory");
}

static opvet_status start(opencl_device *self, const opvet_device_options *options) {
    const opvet_host *host = self->host;
    choices chosen = {0};
    roster found;
    if (read_options(host, options->options, &chosen) != OPVET_OK ||
        driver_open(host, options->cores, &self->cl, &found) != OPVET_OK)
        return OPVET_FAILED;
    if (options->index >= found.count)
        return host->fail(host, "there is no OpenCL device with index %d; see `opvet list devices`",
                          (int)options->index);
    self->usual.id = found.entries[options->index].id;
    self->twin.id = found.entries[options->index].twin;
    if (lane_open(self, &self->usual) != OPVET_OK) return OPVET_FAILED;
    gather_facts(self, chosen);
    return chosen.is_unmonitored ? OPVET_OK : open_monitor(self);
}

static opvet_status opencl_open(const opvet_host *host, const opvet_device_options *options,
                                void **device) {
    opencl_device *self = calloc(1, sizeof *self);
    if (!self) return host->fail(host, "out of memory");
    self->host = host;
    self->build_only = options->build_only;
    opvet_status status = start(self, options);
    if (status == OPVET_OK)
        *device = self;
    else
        opencl_close(self);
    return status;
}

static void opencl_describe(void *device, opvet_device_facts *facts) {
    *facts = ((const opencl_device *)device)->facts;
}

static const opvet_queue queue = {sizeof queue, SOURCE_PRELUDE, build_code, launch_enqueue,
                                  memory_scratch};

static const opvet_device opencl = {
    .type = "opencl",
    .dlpack_type = DLPACK_OPENCL,
    .takes = OPVET_TAKES_RANGE | OPVET_TAKES_HOST_LAUNCHER,
    .queue = &queue,
    .list = opencl_list,
    .open = opencl_open,
    .close = opencl_close,
    .describe = opencl_describe,
    .allocate = memory_allocate,
    .release = memory_release,
    .seal = memory_seal,
    .write = memory_write,
    .read = memory_read,
    .launch = launch_kernel,
    .build = build_program,
    .call = call_function,
    .evict = timing_evict,
    .roofline = timing_roofline,
    .save = build_save,
};

static const opvet_device *const devices[] = {&opencl, NULL};

OPVET_PLUGIN(.devices = devices);
