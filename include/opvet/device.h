/* A device is where kernels run: it has memory, builds code and calls it.
 *
 * All hooks are called on the worker's main thread. `device` is what `open` gave. */
#ifndef OPVET_DEVICE_H
#define OPVET_DEVICE_H

#include "operator.h"

/* The keys of a [device] section. */
typedef struct opvet_device_options {
    int32_t index;              /* as `list` gives it; the host has turned a `name` into one */
    const char *const *options; /* "NAME=value" for each option.NAME, then NULL */
    bool build_only;            /* nothing will be launched */
    size_t cores;               /* of the host, that the run may use */
} opvet_device_options;

/* What an open device says of itself. It starts as zeros. */
struct opvet_device_facts {
    uint32_t alignment;     /* that kernels may count on, in bytes. Default: one element */
    uint32_t units;         /* that run blocks side by side: multiprocessors, or cores */
    uint32_t largest_block; /* in threads */
    bool is_serial;         /* a block's threads take turns on one core, so few and long are best */
    bool reorders;          /* it heeds a call's `is_reordered` */
    bool wants_one_worker;  /* processes would only take turns on it, and each holds its memory */
    uint32_t margin;        /* where memory has no guards: bytes of canaries around each tensor */
    opvet_dtype lacks[OPVET_MAX_DTYPES]; /* tests in these are skipped */
};

/* Memory for one tensor at a time. Any access just outside it should fault. Off the host, a tensor
 * in it has `address` as its `data`, and its place as its `byte_offset`. */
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
    const char *symbol;         /* as written: "f", "ops::f<float, 4>" */
    bool is_host_launcher; /* `launcher = host`: a host function, which launches what it likes */
    bool is_candidate;     /* one of many in a search: it needs no debugging information */
} opvet_program;

typedef enum opvet_argument_kind {
    OPVET_ARGUMENT_VALUE,   /* `bits`, as a C value of `dtype` */
    OPVET_ARGUMENT_POINTER, /* to `tensor`, or NULL without one */
    OPVET_ARGUMENT_ELEMENT, /* x[i]: each element of `tensor`, which has the result's shape */
    OPVET_ARGUMENT_LOCAL,   /* local(bytes): `bits` bytes that a block's threads share */
    OPVET_ARGUMENT_STREAM,  /* `stream`: the device's queue, for a host launcher */
    OPVET_ARGUMENT_STRUCT,  /* `bits` bytes at `bytes`, by value; only from a plugin's kernel */
} opvet_argument_kind;

typedef struct opvet_argument {
    opvet_argument_kind kind;
    opvet_dtype dtype;
    uint64_t bits;
    const opvet_tensor *tensor;
    const void *bytes;
} opvet_argument;

enum { OPVET_MAX_LAUNCH_RANK = 3 };

/* A launch size, x first. With rank 0 it was not given; else no size is 0, and unused ones are 1.
 */
typedef struct opvet_launch_size {
    int32_t rank;
    uint64_t sizes[OPVET_MAX_LAUNCH_RANK];
} opvet_launch_size;

/* One launch. The host makes none for an empty `global` or `grid`. */
typedef struct opvet_call {
    const opvet_argument *arguments;
    size_t argument_count;
    const opvet_tensor *result; /* takes the returned value, one call for each element; or NULL */
    opvet_launch_size global, local; /* threads in all, and in a block, which divides them */
    opvet_launch_size grid, block;   /* blocks, and threads in each */
    uint64_t shared;                 /* bytes of dynamic shared memory */
    bool is_reordered; /* run the threads in another order than usual, to show races */
    uint64_t overread; /* bytes that the kernel may read past a tensor */
} opvet_call;

/* What the device itself saw a kernel do wrong. The host clears it before each launch. */
typedef struct opvet_observation {
    const char *fault; /* a fault's name, such as "registers"; NULL for none */
    char detail[256];
    unsigned char junk; /* from the host: a byte for memory that the kernel must not count on */
    bool is_fatal;      /* the fault left the device unusable: the host calls no further hook, and
                           goes on in a new worker. The hook still returns OPVET_OK */
    double seconds; /* that the launch took by the device's own events; left 0, the host times it */

    /* From the host, when it times a kernel on a device that `repeats`; else 0. The device makes so
     * many launches back to back, and `seconds` is for them all. Each has tensors of its own, in
     * `problems` for `launch` and in `calls` for `call`; the first is the hook's own argument. */
    size_t repeats;
    const opvet_problem *const *problems;
    const opvet_call *const *calls;
} opvet_observation;

/* The most that a device can do, as measured. Zero is unknown. */
typedef struct opvet_roofline {
    double bytes_per_second, flops_per_second;
} opvet_roofline;

/* Device code of a plugin's own. Lists end with NULL. */
typedef struct opvet_code {
    const char *name;           /* for the compiler's log */
    const char *const *texts;   /* the source, in pieces to be joined */
    const char *const *defines; /* "NAME=value"; may be NULL */
    const char *const *symbols; /* the kernels in it */
} opvet_code;

/* What a plugin's kernel gets of its device, as problem->queue, so that it links to no driver.
 * `device` is problem->device. */
struct opvet_queue {
    size_t size; /* of this table: later devices append to it */

    /* Source that gives the device's language the names that portable kernels use; see
     * docs/plugins.md. */
    const char *prelude;

    /* Gives a function for each symbol. They last until the device is closed. */
    opvet_status (*build)(void *device, const opvet_code *code, void **functions);

    /* In `launch` only. Starts a function on `grid` and `block`, after all that was enqueued
     * before, and need not wait. It is done with the call on return. */
    opvet_status (*enqueue)(void *device, void *function, const opvet_call *call);

    /* In `launch` only. Sets `data` and `byte_offset` to at least `bytes` of aligned device memory
     * with any contents, which last until the next call of this. */
    opvet_status (*scratch)(void *device, size_t bytes, opvet_tensor *tensor);
};

/* The keys and arguments that a device takes for a user's kernel. The host refuses the others. */
enum {
    OPVET_TAKES_RANGE = 1,         /* `global`, which is then required, `local` and local(bytes) */
    OPVET_TAKES_GRID = 2,          /* `grid` and `block`, which are then required, and `shared` */
    OPVET_TAKES_HOST_LAUNCHER = 4, /* `launcher = host` in place of those, and `stream` */
};

typedef struct opvet_listing opvet_listing;
struct opvet_listing {
    void (*add)(opvet_listing *listing, int32_t index, const char *description);
};

typedef struct opvet_device {
    const char *type;
    int32_t dlpack_type; /* DLDeviceType */
    bool runs_host_code; /* it runs operators' `launch` hooks, and is the default device */
    uint32_t takes;
    const opvet_queue *queue; /* optional */

    /* Lists the devices of this type that are present. */
    opvet_status (*list)(const opvet_host *host, opvet_listing *listing);

    opvet_status (*open)(const opvet_host *host, const opvet_device_options *options,
                         void **device);
    void (*close)(void *device);
    void (*describe)(void *device, opvet_device_facts *facts); /* optional */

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

    /* Optional, for timing. */
    bool repeats; /* it heeds the `repeats` of an observation */

    /* Leaves nothing of these in any cache, and waits. The list ends with NULL. */
    opvet_status (*evict)(void *device, const opvet_memory *const *memories);

    /* Measures how fast it can read and write as many bytes as `work` does, from warm or from cold
     * caches, and how fast it can multiply and add for tensors of `dtype`. */
    opvet_status (*roofline)(void *device, const opvet_counts *work, opvet_dtype dtype,
                             bool is_cold, opvet_roofline *limits);

    /* Optional, where `build` does not use the host's `compile`. Writes what it built to a file. */
    opvet_status (*save)(void *device, void *function, const char *path);
} opvet_device;

#endif
