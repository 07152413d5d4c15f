/* A case's tensors in a device's memory: placed against guard pages, between canaries, poisoned. */
#pragma once

#include "base/pages.h"
#include "model/protocol.h"
#include "model/result.h"
#include "plan/plan.h"

/* Memory for one tensor, kept from case to case: fresh pages would cost more than a small check. */
typedef struct slot {
    opvet_memory memory;
    pages shadow;  /* the host's copy, if it has no view */
    pages dense;   /* the elements in row-major order, if the kernel has them otherwise */
    size_t offset; /* of the tensor in the memory */
    uint64_t hash; /* of an input that the device does not protect */
} slot;

typedef struct stage {
    const opvet_host *host;
    pool *threads;
    board *shared;
    const opvet_device *device;
    void *handle;
    text identity; /* of the open device */
    int32_t index;
    opvet_device_facts facts;
    slot inputs[OPVET_MAX_INPUTS], others[MAX_TENSORS - OPVET_MAX_INPUTS];
    size_t skew;      /* of every tensor, from the start of its memory */
    bool keeps_slots; /* those that are large enough, with their contents, when another must grow */

    /* Of the case that is placed. */
    const subject *bound;
    planned *current;
    uint32_t borrowed; /* a bit for each input whose place is another tensor's */
    unsigned char canary;
} stage;

typedef enum side { SIDE_END, SIDE_START } side;
typedef enum poison { POISON_NAN, POISON_JUNK } poison;

/* Opens the subject's device, unless it is open already. */
bool stage_open(stage *self, const subject *bound, cause *why);
void stage_close(stage *self);

/* A stage with memory of its own on the same open device. It is released, and not closed. */
stage stage_beside(const stage *self);
void stage_release(stage *self);

/* The bytes that it holds. */
size_t stage_held(const stage *self);

/* Gives each tensor its address, flush with one side of its memory unless the layout says
 * otherwise. */
bool stage_place(stage *self, const subject *bound, planned *current, side flush, cause *why);

/* After the inputs are filled: hands them to the device. */
bool stage_send_inputs(stage *self, cause *why);

/* Gives outputs and buffers what they start with. */
bool stage_start_outputs(stage *self, poison kind, cause *why);

bool stage_seal(stage *self, bool sealed, cause *why);

/* After a launch: fetches the outputs. If the kernel wrote where it must not, appends to `trespass`
 * and sets `kind`. */
bool stage_collect(stage *self, fault *kind, text *trespass, cause *why);

uint64_t stage_hash_outputs(const stage *self);

/* Whether a tensor starts as poison, and as which bits. */
bool stage_poison_of(const stage *self, int32_t tensor, poison kind, uint64_t *bits);
