/* Tensors' memory. Where kernels work on the host's pages, it lies between guards, and a buffer is
 * made around a tensor for each launch. Elsewhere it is a buffer, and a launch gets a part of it.
 */
#include <stdalign.h>
#include <string.h>

#include "common/guarded_memory.h"
#include "opencl.h"

/* Unused bytes on each side of a buffer, so that a stray write spoils nothing of the driver's. */
enum { SLACK = 1 << 20 };

/* OpenCL lets a driver keep a copy of a host-backed buffer, so it takes a trial to tell. The odd
 * address stands for any `align`. */
bool memory_is_shared(opencl_device *self) {
    const driver *cl = &self->cl;
    alignas(8) unsigned char bytes[8] = {0};
    const unsigned char one = 1;
    cl_mem buffer = cl->CreateBuffer(self->usual.context, CL_MEM_USE_HOST_PTR, 4, bytes + 1, NULL);
    if (!buffer) return false;
    cl->EnqueueFillBuffer(self->usual.queue, buffer, &one, 1, 0, 4, 0, NULL, NULL);
    cl->Finish(self->usual.queue);
    bool is_shared = bytes[1] == one;
    cl->ReleaseMemObject(buffer);
    return is_shared;
}

static opvet_status fail_too_large(const opencl_device *self, size_t bytes) {
    return self->host->fail(self->host,
                            "a tensor needs %zu bytes, and the device's largest buffer has %zu",
                            bytes, self->largest_buffer);
}

opvet_status memory_allocate(void *device, opvet_memory *memory) {
    opencl_device *self = device;
    if (self->shares_memory) return guarded_allocate(self->host, memory);
    size_t bytes = SLACK + memory->bytes + SLACK;
    if (bytes > self->largest_buffer) return fail_too_large(self, bytes);
    cl_int error;
    memory->address =
        self->cl.CreateBuffer(self->usual.context, CL_MEM_READ_WRITE, bytes, NULL, &error);
    return driver_check(self->host, error, "allocate a tensor");
}

void memory_release(void *device, opvet_memory *memory) {
    const opencl_device *self = device;
    if (self->shares_memory)
        guarded_release(memory);
    else
        self->cl.ReleaseMemObject(memory->address);
}

opvet_status memory_seal(void *device, opvet_memory *memory, bool sealed) {
    const opencl_device *self = device;
    return self->shares_memory ? guarded_seal(self->host, memory, sealed) : OPVET_OK;
}

opvet_status memory_write(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                          const void *source) {
    const opencl_device *self = device;
    cl_int error = self->cl.EnqueueWriteBuffer(self->usual.queue, memory->address, CL_TRUE,
                                               SLACK + offset, bytes, source, 0, NULL, NULL);
    return driver_check(self->host, error, "copy a tensor to the device");
}

opvet_status memory_read(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                         void *target) {
    const opencl_device *self = device;
    cl_int error = self->cl.EnqueueReadBuffer(self->usual.queue, memory->address, CL_TRUE,
                                              SLACK + offset, bytes, target, 0, NULL, NULL);
    return driver_check(self->host, error, "copy a tensor from the device");
}

opvet_status memory_clear(opencl_device *self, const opvet_memory *memory) {
    if (memory->host_view) {
        memset(memory->host_view, 0, memory->bytes);
        return OPVET_OK;
    }
    cl_int error = self->cl.EnqueueFillBuffer(self->usual.queue, memory->address, "", 1, SLACK,
                                              memory->bytes, 0, NULL, NULL);
    return driver_check(self->host, error, "clear a buffer");
}

opvet_status memory_scratch(void *device, size_t bytes, opvet_tensor *tensor) {
    opencl_device *self = device;
    opvet_memory *scratch = &self->scratch;
    size_t needed = bytes ? bytes : 1;
    if (needed > scratch->bytes) {
        if (scratch->bytes) {
            self->cl.Finish(self->current.on->queue);
            /* The new memory may get the address of the old, and must not get its view. */
            for (size_t i = 0; i < self->current.view_count; i++)
                if (self->current.views[i].data == scratch->address)
                    self->current.views[i].data = NULL;
            memory_release(self, scratch);
        }
        *scratch = (opvet_memory){2 * needed};
        if (memory_allocate(self, scratch) != OPVET_OK) {
            scratch->bytes = 0;
            return OPVET_FAILED;
        }
    }
    tensor->data = scratch->address;
    tensor->byte_offset = 0;
    return OPVET_OK;
}

size_t memory_span(const opvet_tensor *tensor) {
    size_t elements = opvet_size(tensor);
    if (elements && tensor->strides) {
        elements = 1;
        for (int32_t i = 0; i < tensor->rank; i++)
            elements += (size_t)((tensor->shape[i] - 1) * tensor->strides[i]);
    }
    return elements * opvet_dtype_size(tensor->dtype);
}

/* A view takes in the canaries after the tensor, for a device that drops writes past a buffer. No
 * buffer may be empty. */
static opvet_status make_view(opencl_device *self, const opvet_tensor *tensor, cl_mem *buffer) {
    size_t bytes = tensor->data == self->scratch.address ? self->scratch.bytes
                                                         : memory_span(tensor) + self->facts.margin;
    if (!bytes) bytes = 1;
    if (bytes > self->largest_buffer) return fail_too_large(self, bytes);
    cl_int error;
    if (self->shares_memory)
        *buffer = self->cl.CreateBuffer(self->current.on->context, CL_MEM_USE_HOST_PTR, bytes,
                                        (char *)tensor->data + tensor->byte_offset, &error);
    else
        *buffer = self->cl.CreateSubBuffer(tensor->data, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                           &(cl_buffer_region){SLACK + tensor->byte_offset, bytes},
                                           &error);
    if (error != CL_MISALIGNED_SUB_BUFFER_OFFSET)
        return driver_check(self->host, error, "make a buffer of a tensor");
    return self->host->fail(self->host, "this device's buffers start on %u bytes; remove `align`",
                            (unsigned)self->facts.alignment);
}

/* Buffers must not overlap, so one tensor in two places is one buffer. */
opvet_status memory_view(opencl_device *self, const opvet_tensor *tensor, cl_mem *buffer) {
    flight *current = &self->current;
    *buffer = NULL;
    if (!tensor) return OPVET_OK;
    for (const struct view *each = current->views; each < current->views + current->view_count;
         each++)
        if (each->data == tensor->data && each->offset == tensor->byte_offset)
            *buffer = each->buffer;
    if (*buffer) return OPVET_OK;
    if (current->view_count == MOST_VIEWS)
        return self->host->fail(self->host, "a launch takes at most %d tensors", MOST_VIEWS);
    if (make_view(self, tensor, buffer) != OPVET_OK) return OPVET_FAILED;
    current->views[current->view_count++] =
        (struct view){tensor->data, tensor->byte_offset, *buffer};
    return OPVET_OK;
}
