/* The CUDA device: what its files share. */
#pragma once

#include <opvet/device.h>

#include "common/host_code.h"
#include "common/signature.h"
#include "driver.h"
#include "image.h"
#include "toolkit.h"

/* What `build` gives: a kernel, or a host function that launches. */
typedef struct cuda_function {
    struct cuda_function *next;
    void (*launcher)(void);
    CUfunction kernel;
    CUmodule module;                                 /* on the one function that unloads it */
    int most_threads, static_shared, dynamic_shared; /* the last is what it has been allowed */
    bool knows_parameters;
    size_t parameter_count, parameter_sizes[MOST_ARGUMENTS + 1];
    char *ptx, *symbol; /* to stagger it by; NULL if there is no PTX, and once that was tried */
    struct cuda_function *staggered;
    bool is_staggered;
    char name[];
} cuda_function;

/* The kernels of source/tools.ptx. */
typedef enum tool {
    TOOL_SOIL,
    TOOL_HOLD,
    TOOL_STREAM,
    TOOL_MULTIPLY_F32,
    TOOL_MULTIPLY_F64,
    TOOL_COUNT
} tool;

enum { TOOL_THREADS = 256 };

/* The launch that is under way. */
typedef struct flight {
    unsigned char junk;
    bool is_timed, is_launcher;
    bool has_started; /* whether `start` is recorded */
} flight;

typedef struct cuda_device {
    const opvet_host *host;
    cuda_driver driver;
    toolkit tools;
    char *keep; /* option.keep */
    cuda_function *functions;

    /* The rest is unset when nothing will be launched. */
    CUdevice handle;
    CUcontext context;
    CUstream stream;
    CUevent start, stop;
    int units, cache_bytes, most_shared, largest_block[3], largest_grid[3];
    size_t granularity; /* of virtual memory; 0 if the GPU has none */
    opvet_memory scratch, ballast;
    CUfunction helpers[TOOL_COUNT];
    call_signature signature;
    flight current;
} cuda_device;

/* As cudaMalloc gives. */
enum { CUDA_ALIGNMENT = 256, DLPACK_CUDA = 2 };

/* memory.c */
void cuda_choose_memory(cuda_device *cuda);
opvet_status cuda_allocate(void *device, opvet_memory *memory);
void cuda_release(void *device, opvet_memory *memory);
opvet_status cuda_write(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                        const void *source);
opvet_status cuda_read(void *device, const opvet_memory *memory, size_t offset, size_t bytes,
                       void *target);
opvet_status cuda_scratch(void *device, size_t bytes, opvet_tensor *tensor);

/* Device code for NVRTC. Lists end with NULL, and all but `symbols` may be NULL. */
typedef struct device_code {
    const char *name, *text;
    const char *const *defines, *const *flags, *const *symbols;
    bool is_users; /* so nvcc may be tried too */
} device_code;

/* nvrtc.c. It declines, and gives the host no cause, where nvcc might do better. */
opvet_status nvrtc_compile(cuda_device *cuda, const device_code *code, image *made);

/* prebuilt.c: PTX that was made ahead of time, for a machine with no toolkit. */
bool prebuilt_find(const opvet_host *host, const device_code *code, image *found);
opvet_status prebuilt_keep(const opvet_host *host, const char *folder, const device_code *code,
                           const image *made);

/* nvcc.c */
opvet_status nvcc_build_kernel(cuda_device *cuda, const opvet_program *program,
                               cuda_function *made);
opvet_status nvcc_build_launcher(cuda_device *cuda, const opvet_program *program, void **launcher);
opvet_status nvcc_check_ptx(cuda_device *cuda, const char *path, const char *text);

/* function.c */
cuda_function *function_new(cuda_device *cuda, const char *name);
opvet_status function_adopt(cuda_device *cuda, cuda_function *function, CUfunction kernel);
/* Gives a function for each of the image's symbols, under `names`. */
opvet_status function_load(cuda_device *cuda, const image *from, const char *file,
                           const char *const *names, void **functions);
opvet_status function_check_call(cuda_device *cuda, cuda_function *function,
                                 const opvet_call *call);
/* Keeps copies, for the next. */
void function_keep_ptx(cuda_function *function, const char *ptx, const char *symbol);
/* Its staggered edition, if it can have one that takes this call; else itself. */
cuda_function *function_staggered(cuda_device *cuda, cuda_function *function,
                                  const opvet_call *call);
void function_free_all(cuda_device *cuda);

/* build.c */
opvet_status cuda_build(void *device, const opvet_program *program, void **function);
opvet_status cuda_build_code(void *device, const opvet_code *code, void **functions);

/* launch.c. The first is driver_check for a call that may report the fault of an earlier kernel.
 * That gives the host no cause, since the launch will report it as the kernel's. */
bool cuda_check_queue(const cuda_device *cuda, const char *function, CUresult result);
bool cuda_wait(const cuda_device *cuda);
bool cuda_read_clock(const cuda_device *cuda, double *seconds);
opvet_status cuda_launch(void *device, opvet_launch *kernel, const opvet_problem *problem,
                         opvet_observation *seen);
opvet_status cuda_call(void *device, void *function, const opvet_call *call,
                       opvet_observation *seen);
opvet_status cuda_enqueue(void *device, void *function, const opvet_call *call);

/* stagger.c. The first gives PTX to free, or NULL. */
char *stagger_rewrite(const char *text, const char *symbol);
uint32_t stagger_order(const opvet_call *call);

/* tools.c. All but the first enqueue. */
opvet_status tools_load(cuda_device *cuda);
bool tools_start(cuda_device *cuda, tool which, size_t blocks, unsigned shared, void **arguments);
bool tools_soil(cuda_device *cuda, unsigned char junk);
bool tools_hold(cuda_device *cuda);

/* timing.c */
opvet_status cuda_evict(void *device, const opvet_memory *const *memories);
opvet_status cuda_roofline(void *device, const opvet_counts *work, opvet_dtype dtype, bool is_cold,
                           opvet_roofline *limits);

static inline opvet_status status_of(bool succeeded) { return succeeded ? OPVET_OK : OPVET_FAILED; }
