/* The services that opvet lends to a plugin. They come as a table, so a plugin links to nothing. */
#ifndef OPVET_HOST_H
#define OPVET_HOST_H

#include "tensor.h"

/* What a hook returns. */
typedef enum opvet_status {
    OPVET_OK,
    OPVET_FAILED,   /* returned by way of host->fail, which keeps the cause */
    OPVET_DECLINED, /* from `gen`: use the core's pattern */
} opvet_status;

typedef enum opvet_function {
    OPVET_EXP,
    OPVET_EXPM1,
    OPVET_LOG,
    OPVET_SIN,
    OPVET_COS,
    OPVET_TANH,
    OPVET_ERF,
    OPVET_ERFC,
    OPVET_LOG1P,
    OPVET_TAN,
    OPVET_ASIN,
    OPVET_ACOS,
    OPVET_ATAN,
    OPVET_SINH,
    OPVET_COSH,
    OPVET_ASINH,
    OPVET_ACOSH,
    OPVET_ATANH,
} opvet_function;

/* A compiler run whose product the host caches. All lists end with NULL. */
typedef struct opvet_compilation {
    const char *const *compiler; /* the command; it must take gcc's -c, -o, -MD and -MF */
    const char *const *flags;    /* given when compiling and when linking */
    const char *source;
    const char *epilogue; /* optional: code to compile as if it stood at the end of the source */
} opvet_compilation;

typedef void opvet_task(void *context, size_t index);

typedef struct opvet_host opvet_host;

/* Any thread may call any service, but for `compile`. The table outlives every call. */
struct opvet_host {
    size_t size; /* of this table: later hosts append to it */

    /* Keeps the cause of a failure, and returns OPVET_FAILED. */
    opvet_status (*fail)(const opvet_host *host, const char *format, ...)
        __attribute__((format(printf, 2, 3)));

    /* Calls task(context, i) for each i below `count`, on the cores that this case has, and
     * returns when all are done. Inside a task it runs on the calling thread. */
    void (*parallel_for)(const opvet_host *host, size_t count, opvet_task *task, void *context);

    /* Whether this CPU has a feature, such as "avx2". */
    bool (*cpu_has)(const char *feature);

    /* Words `first` to `first + count` of the random stream (seed, stream), on any CPU alike. */
    void (*random)(uint64_t seed, uint32_t stream, uint64_t first, size_t count, uint32_t *words);

    /* Elements `first` to `first + count` of a tensor in host memory, in row-major order whatever
     * its strides, which may be zero: unconverted, as float64, and (integers and bool) as int64. */
    void (*gather)(const opvet_tensor *tensor, size_t first, size_t count, void *elements);
    void (*load)(const opvet_tensor *tensor, size_t first, size_t count, double *values);
    void (*load_integers)(const opvet_tensor *tensor, size_t first, size_t count, int64_t *values);

    /* The inverse of `gather`. */
    void (*scatter)(const opvet_tensor *tensor, size_t first, size_t count, const void *elements);

    /* Converts to `dtype`: floats round once, to nearest even; integers truncate and saturate. */
    void (*store)(opvet_dtype dtype, const double *values, size_t count, void *elements);

    /* Rounds each value, in place, to the nearest one of a float dtype. */
    void (*round)(opvet_dtype dtype, double *values, size_t count);

    /* y = function(x), for a reference whose output has `dtype`; x may be y. Returns a bound on
     * the relative error, which is smallest for float64. */
    double (*math)(opvet_function function, opvet_dtype dtype, const double *x, size_t count,
                   double *y);

    /* For devices. Compiles each of `count` sources, links them with the last one's compiler and
     * `link_flags`, and gives the path of the product, which stays valid until the next call. The
     * cache knows headers, flags, compiler and CPU. On failure the cause is the compiler's log. */
    opvet_status (*compile)(const opvet_host *host, const opvet_compilation *units, size_t count,
                            const char *const *link_flags, const char **product);

    /* For a device that compiles inside a launch: starts the launch's time limit anew, with
     * `allowance` seconds more. Call it again with 0 once the kernel runs, and report `seconds`. */
    void (*restart_clock)(double allowance);

    /* Whether so many bytes are free. Under a cgroup malloc gives more, and using them kills the
     * process. Any thread may ask. */
    bool (*has_memory)(size_t bytes);
};

#endif
