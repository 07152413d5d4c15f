/* A device is where kernels run: it has memory, builds code and calls it.
 *
 * All hooks are called on the worker's main thread. `device` is what `open` gave. */
#ifndef OPVET_DEVICE_H
#define OPVET_DEVICE_H

#include "operator.h"

/* The keys of a [device] section. */
typedef struct opvet_device_options {
    int32_t index;
    const char *const *options; /* "NAME=value" for each option.NAME, then NULL */
    bool build_only;            /* nothing will be launched */
} opvet_device_options;

/* Memory for one tensor at a time. Any access just outside it should fault. */
typedef struct opvet_memory {
    size_t bytes;    /* asked for by the host; the device may round it up */
    bool is_input;   /* set by the host: kernels only read it */
    bool protects;   /* set by the device: a kernel's write to this input faults */
    void *address;   /* what kernels are given */
    void *host_view; /* where the host reads and writes it; NULL if it must copy */
    void *handle;    /* the device's own */
} opvet_memory;

/* A user's kernel, as the test names it. Lists end with NULL. */
typedef struct opvet_program {
    const char *const *sources;
    const char *library;
    const char *const *cflags, *const *ldflags;
    const char *const *defines; /* "NAME=value" */
    const char *symbol;
} opvet_program;

typedef enum opvet_argument_kind {
    OPVET_ARGUMENT_VALUE,   /* `bits`, as a C value of `dtype` */
    OPVET_ARGUMENT_POINTER, /* to `tensor`, or NULL without one */
    OPVET_ARGUMENT_ELEMENT, /* x[i]: each element of `tensor`, which has the result's shape */
} opvet_argument_kind;

typedef struct opvet_argument {
    opvet_argument_kind kind;
    opvet_dtype dtype;
    uint64_t bits;
    const opvet_tensor *tensor;
} opvet_argument;

/* One launch of a user's kernel. */
typedef struct opvet_call {
    const opvet_argument *arguments;
    size_t argument_count;
    const opvet_tensor *result; /* takes the returned value, one call for each element; or NULL */
} opvet_call;

/* What the device itself saw a kernel do wrong. The host clears it before each launch. */
typedef struct opvet_observation {
    const char *fault; /* a fault's name, such as "registers"; NULL for none */
    char detail[256];
} opvet_observation;

typedef struct opvet_listing opvet_listing;
struct opvet_listing {
    void (*add)(opvet_listing *listing, int32_t index, const char *description);
};

typedef struct opvet_device {
    const char *type;
    int32_t dlpack_type; /* DLDeviceType */
    bool runs_host_code; /* it runs operators' `launch` hooks, and is the default device */
    uint32_t alignment;  /* that kernels may count on, in bytes. Default: one element */

    /* Lists the devices of this type that are present. */
    opvet_status (*list)(const opvet_host *host, opvet_listing *listing);

    opvet_status (*open)(const opvet_host *host, const opvet_device_options *options,
                         void **device);
    void (*close)(void *device);

    opvet_status (*allocate)(void *device, opvet_memory *memory);
    void (*release)(void *device, opvet_memory *memory);

    /* Optional. Called on an input's memory before a launch, and before the host writes again. */
    opvet_status (*seal)(void *device, opvet_memory *memory, bool sealed);

    /* Required for memory with no host view. */
    opvet_status (*write)(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                          const void *source);
    opvet_status (*read)(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                         void *target);

    /* Runs a plugin's kernel and waits for it. */
    opvet_status (*launch)(void *device, opvet_launch *kernel, const opvet_problem *problem,
                           opvet_observation *seen);

    /* Optional, for users' kernels. `build` gives a function that lasts until `close`, and loads
     * its code; `call` runs it and waits for it. */
    opvet_status (*build)(void *device, const opvet_program *program, void **function);
    opvet_status (*call)(void *device, void *function, const opvet_call *call,
                         opvet_observation *seen);
} opvet_device;

#endif
