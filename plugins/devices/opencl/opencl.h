/* The OpenCL device: what its files share. */
#pragma once

#include "common/signature.h"
#include "driver.h"
#include "monitor.h"

/* A context with its one queue. */
typedef struct lane {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
} lane;

/* The ways in which one source is built, each when it is first needed. */
typedef enum edition {
    EDITION_USUAL,
    EDITION_TWIN,      /* for the twin, which takes plugins' small launches */
    EDITION_REORDERED, /* after source/reorder.cl */
    EDITION_MONITORED, /* the same, on one thread, reporting its accesses to monitor.c */
    EDITION_SAMPLED,   /* the same, on all threads, where only one group reports */
    EDITION_COUNT,
} edition;

typedef struct compiled {
    cl_kernel kernel;
    size_t local_bytes; /* that it declares itself */
    bool has_run;
} compiled;

typedef struct unit unit;

/* What `build` gives: a kernel of a unit, or a host launcher. */
typedef struct function {
    unit *from;
    char *symbol;
    compiled editions[EDITION_COUNT];
    bool is_checked;   /* its arguments, against its signature */
    extent *extents;   /* of its arguments, in a monitored launch */
    double seconds[2]; /* of its last usual launches */
    bool is_warned_of; /* that the monitor can't watch it */
    void (*on_host)(void);
} function;

/* A source with its kernels. */
struct unit {
    unit *next;
    char *name, *source, *flags;
    cl_program editions[EDITION_COUNT];
    bool is_refused[EDITION_COUNT]; /* by the compiler, though the usual edition builds */
    site_list sites;                /* of the editions that report, which are alike */
    size_t count;
    function functions[];
};

/* The kernels of source/tools.cl. */
typedef enum tool { TOOL_SOIL, TOOL_STREAM, TOOL_COUNT } tool;

enum { MOST_VIEWS = 256 };

/* What is enqueued and not yet waited for. */
typedef struct flight {
    lane *on;
    unsigned char junk;
    cl_event first, last;
    size_t view_count;
    struct view {
        void *data;
        uint64_t offset;
        cl_mem buffer;
    } views[MOST_VIEWS];
} flight;

typedef struct opencl_device {
    const opvet_host *host;
    driver cl;
    lane usual, twin; /* the twin's id may be NULL */
    lane narrow;      /* one core of the usual device, in its context; open if there is a monitor */
    opvet_device_facts facts;
    size_t local_bytes, cache_bytes, largest_buffer;
    bool build_only;
    bool shares_memory; /* kernels work on the host's pages, between guards */
    bool wants_monitor; /* it is PoCL, and the option is not off */
    monitor *monitor;   /* NULL if kernels can't be monitored */
    unit *units;
    opvet_memory scratch, ballast;
    void *tools[TOOL_COUNT];
    call_signature signature;
    flight current;
} opencl_device;

/* opencl.c. Opens a lane that has an id, unless it is open. */
opvet_status lane_open(opencl_device *self, lane *which);

/* memory.c */
bool memory_is_shared(opencl_device *self);
opvet_status memory_allocate(void *device, opvet_memory *memory);
void memory_release(void *device, opvet_memory *memory);
opvet_status memory_seal(void *device, opvet_memory *memory, bool sealed);
opvet_status memory_write(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                          const void *source);
opvet_status memory_read(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                         void *target);
opvet_status memory_clear(opencl_device *self, const opvet_memory *memory);
opvet_status memory_scratch(void *device, size_t bytes, opvet_tensor *tensor);

/* The bytes from a tensor's first element to the end of its last. */
size_t memory_span(const opvet_tensor *tensor);

/* A buffer that starts with the tensor, for the current flight. NULL gives NULL. */
opvet_status memory_view(opencl_device *self, const opvet_tensor *tensor, cl_mem *buffer);

/* build.c */
opvet_status build_code(void *device, const opvet_code *code, void **functions);
opvet_status build_program(void *device, const opvet_program *program, void **built);

/* A source that won't build reordered fails with no cause, and sets `is_refused`. */
opvet_status build_edition(opencl_device *self, function *wanted, edition which);
opvet_status build_save(void *device, void *built, const char *path);
void build_free_all(opencl_device *self);

/* arguments.c. Holds a user's call against the kernel's signature, where the driver tells it. */
opvet_status arguments_check(opencl_device *self, const function *called, const opvet_call *call);
opvet_status arguments_set(opencl_device *self, const function *called, cl_kernel kernel,
                           const opvet_call *call);

/* Sets `called->extents`, unless memory is short. */
bool arguments_measure(opencl_device *self, function *called, const opvet_call *call);

/* launch.c. `build_edition`, with the launch's clock held. */
opvet_status launch_build(opencl_device *self, function *called, edition which);

/* These add to the current flight: a kernel, or a marker to time by. */
opvet_status launch_edition(opencl_device *self, function *called, edition which,
                            const opvet_call *call);
opvet_status launch_mark(opencl_device *self);

/* Waits for the flight, whether or not all of it could be enqueued, and gives `status` back. */
opvet_status launch_land(opencl_device *self, opvet_status status, opvet_observation *seen);

opvet_status launch_enqueue(void *device, void *called, const opvet_call *call);
opvet_status launch_kernel(void *device, opvet_launch *kernel, const opvet_problem *problem,
                           opvet_observation *seen);
opvet_status launch_tool(opencl_device *self, lane *on, tool which, const opvet_call *call,
                         double *seconds);

/* call.c */
opvet_status call_function(void *device, void *called, const opvet_call *call,
                           opvet_observation *seen);

/* timing.c */
opvet_status timing_evict(void *device, const opvet_memory *const *memories);
opvet_status timing_roofline(void *device, const opvet_counts *work, opvet_dtype dtype,
                             bool is_cold, opvet_roofline *limits);
