/* A device, and a kernel of the built-in selu for it:
 *
 *     opvet run selu --plugin_path build --device simulator --dtype float32
 *
 * It stands for an accelerator whose memory the host can reach by copies only. A real one would
 * call its driver where this calls malloc and memcpy. */
#include <math.h>
#include <opvet/plugin.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64, DLPACK_EXTENSION_DEVICE = 12 };

typedef struct simulator {
    const opvet_host *host;
} simulator;

static opvet_status list(const opvet_host *host, opvet_listing *listing) {
    (void)host;
    listing->add(listing, 0, "a simulated accelerator");
    return OPVET_OK;
}

static opvet_status open_device(const opvet_host *host, const opvet_device_options *options,
                                void **device) {
    if (options->index != 0) return host->fail(host, "there is one simulator, of index 0");
    if (options->options[0]) return host->fail(host, "unknown option %s", options->options[0]);
    simulator *self = malloc(sizeof *self);
    if (!self) return host->fail(host, "out of memory");
    self->host = host;
    *device = self;
    return OPVET_OK;
}

/* Its memory has no guard pages, so opvet is asked for a wide margin of canaries. */
static void describe(void *device, opvet_device_facts *facts) {
    (void)device;
    facts->alignment = ALIGNMENT;
    facts->margin = 4096;
}

/* With no `host_view`, opvet goes through `write` and `read`. */
static opvet_status allocate(void *device, opvet_memory *memory) {
    const opvet_host *host = ((simulator *)device)->host;
    memory->bytes = (memory->bytes / ALIGNMENT + 1) * ALIGNMENT;
    memory->address = aligned_alloc(ALIGNMENT, memory->bytes);
    return memory->address ? OPVET_OK : host->fail(host, "no room for %zu bytes", memory->bytes);
}

static void release(void *device, opvet_memory *memory) {
    (void)device;
    free(memory->address);
}

static opvet_status copy_in(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                            const void *source) {
    (void)device;
    memcpy((char *)memory->address + offset, source, bytes);
    return OPVET_OK;
}

static opvet_status copy_out(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                             void *target) {
    (void)device;
    memcpy(target, (char *)memory->address + offset, bytes);
    return OPVET_OK;
}

/* A real device waits here until its queue is empty, and notes any fault in `seen`. */
static opvet_status launch(void *device, opvet_launch *kernel, const opvet_problem *problem,
                           opvet_observation *seen) {
    (void)device, (void)seen;
    return kernel(problem);
}

static const opvet_device device = {.type = "simulator",
                                    .dlpack_type = DLPACK_EXTENSION_DEVICE,
                                    .list = list,
                                    .open = open_device,
                                    .close = free,
                                    .describe = describe,
                                    .allocate = allocate,
                                    .release = release,
                                    .write = copy_in,
                                    .read = copy_out,
                                    .launch = launch};

/* Off the host, `data` is the allocation and `byte_offset` the tensor's place in it. */
static float *elements_of(const opvet_tensor *tensor) {
    return (float *)((char *)tensor->data + tensor->byte_offset);
}

static opvet_status launch_selu(const opvet_problem *problem) {
    const float *x = elements_of(&problem->inputs[0]);
    float *y = elements_of(&problem->outputs[0]);
    for (size_t i = 0, count = opvet_size(&problem->outputs[0]); i < count; i++)
        y[i] = x[i] > 0 ? 1.05070099F * x[i] : 1.75809934F * expm1f(x[i]);
    return OPVET_OK;
}

static const opvet_kernel selu = {
    .op = "selu", .device = "simulator", .dtypes = {OPVET_FLOAT32}, .launch = launch_selu};

static const opvet_kernel *const kernels[] = {&selu, NULL};
static const opvet_device *const devices[] = {&device, NULL};

OPVET_PLUGIN(.kernels = kernels, .devices = devices);
