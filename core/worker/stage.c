#include "worker/stage.h"

#include <string.h>

#include "base/hash.h"
#include "model/hook.h"
#include "worker/bulk.h"
#include "worker/device_choice.h"

enum {
    CANARY_BYTES = 256,
    LEAST_MEMORY = 16 << 10,
    LARGE_MEMORY = 2 << 20,
    INPUT_CANARY =
        0xff, /* NaN as any float, so that a declared overread can't go unseen into a result */
};

static slot *slot_of(stage *self, int32_t i) {
    int32_t inputs = self->bound->input_count;
    return i < inputs ? &self->inputs[i] : &self->others[i - inputs];
}

static char *view_of(const slot *held) {
    return held->memory.host_view ? held->memory.host_view : held->shadow.data;
}

static void release(stage *self, slot *held) {
    if (held->memory.bytes) self->device->release(self->handle, &held->memory);
    pages_free(&held->shadow);
    pages_free(&held->dense);
    *held = (slot){0};
}

/* Releases the slots of more than `bytes`. */
static void release_over(stage *self, size_t bytes) {
    for (size_t i = 0; i < COUNT_OF(self->inputs); i++)
        if (self->inputs[i].memory.bytes > bytes) release(self, &self->inputs[i]);
    for (size_t i = 0; i < COUNT_OF(self->others); i++)
        if (self->others[i].memory.bytes > bytes) release(self, &self->others[i]);
}

size_t stage_held(const stage *self) {
    size_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(self->inputs); i++) bytes += self->inputs[i].memory.bytes;
    for (size_t i = 0; i < COUNT_OF(self->others); i++) bytes += self->others[i].memory.bytes;
    return bytes;
}

stage stage_beside(const stage *self) {
    stage made = *self;
    memset(made.inputs, 0, sizeof made.inputs);
    memset(made.others, 0, sizeof made.others);
    return made;
}

void stage_release(stage *self) { release_over(self, 0); }

void stage_close(stage *self) {
    stage_release(self);
    if (self->device && self->device->close) self->device->close(self->handle);
    self->device = NULL;
    text_free(&self->identity);
}

static bool open_device(stage *self, const subject *bound, const strings *options, cause *why) {
    const opvet_device *device = bound->device;
    if (!device_choose(device, self->host, bound->test, &self->index, why)) return false;
    opvet_device_options given = {self->index, strings_terminated(options),
                                  bound->test->run.build_only, self->shared->jobs};
    if (!hook_check(self->host, device->open(self->host, &given, &self->handle), why)) return false;
    self->device = device;
    self->facts = (opvet_device_facts){0};
    if (device->describe) device->describe(self->handle, &self->facts);
    return true;
}

bool stage_open(stage *self, const subject *bound, cause *why) {
    const device_options *asked = &bound->test->device;
    arena scratch = {0};
    strings options = {0};
    text identity = {0};
    text_add_format(&identity, "%s %d %s", asked->type, (int)asked->index,
                    asked->name ? asked->name : "");
    for (size_t i = 0; i < asked->options.count; i++) {
        const member *option = &asked->options.items[i];
        strings_add(&scratch, &options,
                    arena_format(&scratch, "%s=%s", option->name, option->text));
        text_add_format(&identity, "\n%s", options.items[i]);
    }
    bool ok = true;
    if (strcmp(text_string(&identity), text_string(&self->identity)) != 0) {
        stage_close(self);
        ok = open_device(self, bound, &options, why) ||
             FAIL_IN(why, "device %s", bound->test->devices.items[0]);
        if (ok) text_add(&self->identity, text_string(&identity));
    }
    text_free(&identity);
    arena_free(&scratch);
    return ok;
}

static size_t alignment_of(const stage *self, int32_t i) {
    size_t asked = self->bound->test->align ? self->bound->test->align : self->facts.alignment;
    return size_max(asked, opvet_dtype_size(self->current->tensors.tensors[i].dtype));
}

static size_t overread_of(const stage *self, int32_t i) {
    bool is_read =
        i < self->bound->input_count ||
        (self->current->item.layout.kind == LAYOUT_INPLACE && i == self->bound->input_count);
    return is_read ? self->bound->test->overread : 0;
}

/* An offset tensor lies an odd number of alignments into its memory. */
static size_t shift_of(const stage *self, int32_t i) {
    const test_case *item = &self->current->item;
    bool is_offset = item->layout.kind == LAYOUT_OFFSET && item->layout.which == i;
    size_t alignment = alignment_of(self, i);
    size_t lead = (self->facts.margin + 2 * alignment - 1) & ~(2 * alignment - 1);
    return lead + (is_offset ? alignment * (1 + 2 * (item->seed % 4)) : self->skew);
}

static size_t bytes_needed(const stage *self, int32_t i) {
    return shift_of(self, i) + self->current->tensors.spans[i] + overread_of(self, i) +
           self->facts.margin;
}

static bool reserve(stage *self, int32_t i, cause *why) {
    slot *held = slot_of(self, i);
    size_t needed = size_max(bytes_needed(self, i), 1), bytes = LEAST_MEMORY;
    /* A large input is sealed for each launch, which would take most of a small case's time. */
    bool is_too_large = self->device->seal && held->memory.is_input && !self->keeps_slots &&
                        needed <= LARGE_MEMORY && held->memory.bytes > LARGE_MEMORY;
    if (needed <= held->memory.bytes && !is_too_large) return true;
    release(self, held);
    while (bytes < needed && bytes < LARGE_MEMORY) bytes = size_min(8 * bytes, LARGE_MEMORY);
    /* With room for another layout's shift, so that a large tensor is not paged in again. */
    if (bytes < needed)
        bytes = needed + (self->bound->test->level > LEVEL_SMOKE ? 8 * alignment_of(self, i) : 0);
    opvet_memory memory = {.bytes = bytes, .is_input = i < self->bound->input_count};
    if (!hook_check(self->host, self->device->allocate(self->handle, &memory), why)) return false;
    held->memory = memory;
    if (memory.host_view) return true;
    return (self->device->read && self->device->write)
               ? pages_reserve(&held->shadow, memory.bytes, why)
               : FAIL(why, "a device with no host view needs `read` and `write`");
}

static bool place_tensor(stage *self, int32_t i, side flush, cause *why) {
    instance *tensors = &self->current->tensors;
    opvet_tensor *dense = &tensors->tensors[i], *placed = &tensors->placed[i];
    slot *held = slot_of(self, i);
    if (!reserve(self, i, why)) return false;
    size_t alignment = alignment_of(self, i), size = opvet_dtype_size(dense->dtype);
    bool at_end = flush == SIDE_END && self->current->item.layout.kind != LAYOUT_OFFSET;
    size_t spare = at_end ? held->memory.bytes - bytes_needed(self, i) : 0;
    held->offset = shift_of(self, i) + spare / alignment * alignment;

    /* Off the host an address may be a handle, which takes no arithmetic. */
    bool is_host = self->device->dlpack_type == dense->device_type;
    placed->device_type = self->device->dlpack_type;
    placed->device_id = self->index;
    placed->data = (char *)held->memory.address + (is_host ? held->offset : 0);
    placed->byte_offset = is_host ? 0 : held->offset;
    if (placed->strides && !pages_reserve(&held->dense, opvet_size(dense) * size, why))
        return false;
    dense->data = placed->strides ? held->dense.data : view_of(held) + held->offset;

    landmark *mark = &self->shared->landmarks[i];
    case_set_label(mark->name, self->bound->tensors[i].name);
    mark->memory_start = (uintptr_t)held->memory.address;
    mark->memory_bytes = held->memory.bytes;
    mark->start = mark->memory_start + held->offset;
    mark->bytes = tensors->spans[i];
    mark->element_size = size;
    mark->is_input = held->memory.is_input;
    return true;
}

bool stage_place(stage *self, const subject *bound, planned *current, side flush, cause *why) {
    self->bound = bound;
    self->current = current;
    /* What an earlier case needed must not add to this one's peak. */
    for (int32_t i = 0; !self->keeps_slots && i < bound->tensor_count; i++) {
        size_t needed = bytes_needed(self, i);
        if (needed > size_max(slot_of(self, i)->memory.bytes, 4 * (size_t)LARGE_MEMORY))
            release_over(self, LARGE_MEMORY);
    }
    layout laid = current->item.layout;
    instance *tensors = &current->tensors;
    for (int32_t i = 0; i < bound->tensor_count; i++)
        if (!place_tensor(self, i, flush, why)) return false;
    self->shared->landmark_count = (size_t)bound->tensor_count;
    self->borrowed =
        laid.kind == LAYOUT_INPLACE || laid.kind == LAYOUT_ALIASED ? 1U << laid.which : 0;
    if (self->borrowed)
        tensors->placed[laid.which] =
            tensors->placed[laid.kind == LAYOUT_INPLACE ? bound->input_count : 0];
    if (laid.kind == LAYOUT_ALIASED) tensors->tensors[laid.which].data = tensors->tensors[0].data;
    return true;
}

/* A tensor with its canaries, as offsets into its memory. */
typedef struct window {
    size_t start, tensor_start, tensor_end, end;
} window;

static window window_of(stage *self, int32_t i) {
    const slot *held = slot_of(self, i);
    size_t end = held->offset + self->current->tensors.spans[i];
    size_t canaries = size_max(CANARY_BYTES, self->facts.margin);
    return (window){held->offset - size_min(held->offset, canaries), held->offset, end,
                    size_min(end + overread_of(self, i) + canaries, held->memory.bytes)};
}

/* The tensor as the kernel has it, in the host's view. */
static opvet_tensor strided_view(stage *self, int32_t i) {
    opvet_tensor view = self->current->tensors.tensors[i];
    view.strides = self->current->tensors.placed[i].strides;
    view.data = view_of(slot_of(self, i)) + slot_of(self, i)->offset;
    return view;
}

static bool send(stage *self, int32_t i, unsigned char canary, cause *why) {
    slot *held = slot_of(self, i);
    char *view = view_of(held);
    window around = window_of(self, i);
    if (self->current->tensors.placed[i].strides) {
        opvet_tensor strided = strided_view(self, i);
        bulk_fill(self->threads, view + around.start, canary, 1, around.end - around.start);
        bulk_copy(self->threads, &self->current->tensors.tensors[i], &strided);
    } else {
        memset(view + around.start, canary, around.tensor_start - around.start);
        memset(view + around.tensor_end, canary, around.end - around.tensor_end);
    }
    return held->memory.host_view ||
           hook_check(self->host,
                      self->device->write(self->handle, &held->memory, around.start,
                                          around.end - around.start, view + around.start),
                      why);
}

static bool fetch(stage *self, int32_t i, cause *why) {
    slot *held = slot_of(self, i);
    window around = window_of(self, i);
    return held->memory.host_view ||
           hook_check(self->host,
                      self->device->read(self->handle, &held->memory, around.start,
                                         around.end - around.start, view_of(held) + around.start),
                      why);
}

static uint64_t hash_span(stage *self, int32_t i) {
    const slot *held = slot_of(self, i);
    return bulk_hash(self->threads, view_of(held) + held->offset, self->current->tensors.spans[i]);
}

bool stage_send_inputs(stage *self, cause *why) {
    for (int32_t i = 0; i < self->bound->input_count; i++) {
        if (self->borrowed >> i & 1) continue;
        if (!send(self, i, INPUT_CANARY, why)) return false;
        if (!self->inputs[i].memory.protects) self->inputs[i].hash = hash_span(self, i);
    }
    return true;
}

static int start_of(const stage *self, int32_t i) {
    layout laid = self->current->item.layout;
    bool is_over_input = laid.kind == LAYOUT_INPLACE && i == self->bound->input_count;
    return is_over_input ? laid.which : self->bound->tensors[i].start;
}

/* The NaN is a signalling one, so a result computed from it differs from one that was never
 * written. */
bool stage_poison_of(const stage *self, int32_t tensor, poison kind, uint64_t *bits) {
    opvet_dtype dtype = self->current->tensors.tensors[tensor].dtype;
    const float_format *format = dtype_find(dtype)->format;
    *bits = kind == POISON_NAN ? 0xa5a5a5a5a5a5a5a5 : 0x5a5a5a5a5a5a5a5a;
    if (format && kind == POISON_NAN) {
        uint64_t sign = (uint64_t)1 << (8 * opvet_dtype_size(dtype) - 1);
        uint64_t quiet = (uint64_t)1 << (format->digits - 2);
        *bits = (sign - 2 * quiet) | (*bits & (quiet - 1));
    }
    return start_of(self, tensor) == START_POISONED;
}

bool stage_start_outputs(stage *self, poison kind, cause *why) {
    const opvet_tensor *tensors = self->current->tensors.tensors;
    self->canary = kind == POISON_NAN ? 0xc3 : 0x3c;
    for (int32_t i = self->bound->input_count; i < self->bound->tensor_count; i++) {
        const opvet_tensor *to = &tensors[i];
        int start = start_of(self, i);
        uint64_t bits;
        if (!stage_poison_of(self, i, kind, &bits)) bits = 0;
        if (start < 0) {
            bulk_fill(self->threads, to->data, bits, opvet_dtype_size(to->dtype), opvet_size(to));
        } else {
            int64_t strides[OPVET_MAX_RANK];
            opvet_tensor from = opvet_broadcast(&tensors[start], to, strides);
            bulk_copy(self->threads, &from, to);
        }
        if (!send(self, i, self->canary, why)) return false;
    }
    return true;
}

bool stage_seal(stage *self, bool sealed, cause *why) {
    for (int32_t i = 0; self->device->seal && i < self->bound->input_count; i++)
        if (!hook_check(self->host,
                        self->device->seal(self->handle, &self->inputs[i].memory, sealed), why))
            return false;
    return true;
}

/* Looks for a byte that is not the canary, and says where the kernel wrote it. */
static bool find_trespass(stage *self, int32_t i, size_t from, size_t to, unsigned char canary,
                          text *trespass) {
    const unsigned char *view = (const unsigned char *)view_of(slot_of(self, i));
    if (from == to ||
        (view[from] == canary && !memcmp(view + from, view + from + 1, to - from - 1)))
        return false;
    while (view[from] == canary) from++;
    const landmark *mark = &self->shared->landmarks[i];
    text_add(trespass, "wrote ");
    landmark_explain(mark, mark->memory_start + from, trespass);
    return true;
}

static bool check_canaries(stage *self, int32_t i, unsigned char canary, text *trespass) {
    window around = window_of(self, i);
    return !find_trespass(self, i, around.tensor_end, around.end, canary, trespass) &&
           !find_trespass(self, i, around.start, around.tensor_start, canary, trespass);
}

/* Takes the elements out and puts the canary in their place, so that all that is left is gaps. */
static bool unpack(stage *self, int32_t i, text *trespass) {
    opvet_tensor strided = strided_view(self, i), canaries = strided;
    bulk_copy(self->threads, &strided, &self->current->tensors.tensors[i]);
    if (opvet_size(&strided) * opvet_dtype_size(strided.dtype) == self->current->tensors.spans[i])
        return true;
    static const int64_t nowhere[OPVET_MAX_RANK];
    uint64_t element = self->canary * (uint64_t)0x0101010101010101;
    canaries.data = &element;
    canaries.strides = nowhere;
    bulk_copy(self->threads, &canaries, &strided);
    window around = window_of(self, i);
    return !find_trespass(self, i, around.tensor_start, around.tensor_end, self->canary, trespass);
}

bool stage_collect(stage *self, fault *kind, text *trespass, cause *why) {
    *kind = FAULT_OUT_OF_BOUNDS;
    for (int32_t i = self->bound->input_count; i < self->bound->tensor_count; i++) {
        if (!fetch(self, i, why)) return false;
        bool is_clean = !self->current->tensors.placed[i].strides || unpack(self, i, trespass);
        if (!is_clean || !check_canaries(self, i, self->canary, trespass)) return true;
    }
    for (int32_t i = 0; i < self->bound->input_count; i++) {
        if (self->inputs[i].memory.protects || self->borrowed >> i & 1) continue;
        if (!fetch(self, i, why)) return false;
        if (!check_canaries(self, i, INPUT_CANARY, trespass)) return true;
        if (hash_span(self, i) == self->inputs[i].hash) continue;
        *kind = FAULT_INPUT_MODIFIED;
        text_add_format(trespass, "wrote to the input %s", self->bound->tensors[i].name);
        return true;
    }
    return true;
}

uint64_t stage_hash_outputs(const stage *self) {
    const opvet_problem *problem = &self->current->tensors.problem;
    uint64_t hash = 0;
    for (int32_t i = 0; i < problem->output_count; i++) {
        const opvet_tensor *output = &problem->outputs[i];
        hash = hash_mix(hash) + bulk_hash(self->threads, output->data,
                                          opvet_size(output) * opvet_dtype_size(output->dtype));
    }
    return hash;
}
