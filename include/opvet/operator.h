/* An operator says what is right; a kernel is code to hold against it.
 *
 * In every table zero means the default, and a list ends at its first empty entry. Pointers that a
 * hook receives belong to the host and last until the hook returns. */
#ifndef OPVET_OPERATOR_H
#define OPVET_OPERATOR_H

#include "host.h"

enum {
    OPVET_MAX_INPUTS = 8,
    OPVET_MAX_OUTPUTS = 4,
    OPVET_MAX_ATTRIBUTES = 12,
    OPVET_MAX_PATTERNS = 8,
    OPVET_MAX_DTYPES = 24,
    OPVET_MAX_PARAMETERS = 16,
};

/* A floating-point format that a kernel works in. */
typedef struct opvet_precision {
    double roundoff; /* the largest relative error of one operation */
    double smallest; /* normal value */
    double largest;  /* finite value */
} opvet_precision;

/* See device.h. */
typedef struct opvet_device_facts opvet_device_facts;
typedef struct opvet_queue opvet_queue;

/* One case, as every hook sees it. Tensors and attributes are in the order of the operator's
 * tables. Only `launch` sees strides, and only if its kernel supports them. */
typedef struct opvet_problem {
    const opvet_host *host;
    opvet_dtype dtype;
    int32_t input_count, output_count;
    const opvet_tensor *inputs, *outputs;
    const opvet_value *attributes;
    opvet_precision compute, accumulate; /* declared for the kernel's arithmetic and its sums */
    void *state;                         /* from the operator's `prepare` or the kernel's `build` */
    void *device;                        /* for a kernel: from its device's `open` */
    const opvet_device_facts *facts;     /* for a kernel: of its device */
    const opvet_queue *queue;            /* for a kernel: how to run code there; NULL on the host */
    const int64_t *parameters;           /* for a kernel: the values of those that it declares */
} opvet_problem;

typedef enum opvet_distribution_kind {
    OPVET_DISTRIBUTION_DEFAULT, /* normal(0, 1); for integers, uniform(-100, 100) */
    OPVET_NORMAL,               /* mean, standard deviation */
    OPVET_UNIFORM,              /* low, high */
} opvet_distribution_kind;

/* Integer tensors take its values truncated and wrapped. */
typedef struct opvet_distribution {
    opvet_distribution_kind kind;
    double first, second;
} opvet_distribution;

/* Which values an input should get. */
typedef struct opvet_values {
    opvet_distribution usual;
    double low,
        high;       /* where the result is defined; special values also go outside. Default: all */
    double largest; /* no finite value is of greater magnitude: the textbook would overflow */
    bool is_finite; /* no NaN and no infinity: sound kernels disagree on them */
    bool stays_usual;    /* in every pattern: it only scales or shifts what the others give */
    uint64_t row_length; /* for OPVET_SUMS: rows are runs of so many elements. Default: by `axis` */
    uint64_t reserved[2];
} opvet_values;

typedef struct opvet_operand {
    const char *name;
    opvet_dtype dtype;   /* default: the case's */
    bool is_optional;    /* inputs only, and after all others; see opvet_is_absent */
    opvet_values values; /* inputs only */
} opvet_operand;

/* An optional input that a case leaves out has the shape `0`. */
static inline bool opvet_is_absent(const opvet_tensor *optional) {
    return optional->rank == 1 && optional->shape[0] == 0;
}

typedef enum opvet_attribute_type {
    OPVET_ATTRIBUTE_INTEGER,
    OPVET_ATTRIBUTE_REAL, /* or none, if that is its default */
    OPVET_ATTRIBUTE_BOOL,
    OPVET_ATTRIBUTE_WORD,     /* one of `sweep` */
    OPVET_ATTRIBUTE_INTEGERS, /* one, a list, or none */
    OPVET_ATTRIBUTE_SHAPE,    /* or none */
    OPVET_ATTRIBUTE_AXIS,     /* an integer; the core sweeps each axis of the first input */
    OPVET_ATTRIBUTE_AXES,     /* one, a list, or none; swept likewise */
} opvet_attribute_type;

/* Values are written as in an INI file. */
typedef struct opvet_attribute {
    const char *name;
    opvet_attribute_type type;
    const char *fallback; /* the default: "none", "-1", "false" */
    const char *sweep;    /* values to try: "false, true" */
    const char *summary;
    uint64_t reserved[2];
} opvet_attribute;

enum {
    OPVET_PATTERN_SMOKE = 1,       /* run it at level smoke too */
    OPVET_PATTERN_SAME_SHAPES = 2, /* only where all inputs have one shape */
    OPVET_PATTERN_LONG_SUMS = 4,   /* only for sums of over 1024 terms, and for any such sum */
};

/* A pattern of the operator's own, which its `gen` makes. */
typedef struct opvet_pattern {
    const char *name;
    const char *base; /* the core's pattern for `draw` and for declined inputs. Default: "usual" */
    uint32_t flags;
    uint64_t reserved[2];
} opvet_pattern;

/* A range of one input, for `gen` to fill. Inputs before it in the table are complete. */
typedef struct opvet_fill opvet_fill;
struct opvet_fill {
    const char *pattern;
    uint64_t seed;
    int32_t input;
    size_t first, count; /* count is at most OPVET_BLOCK */
    void *elements;      /* `count` of them, of the input's dtype */

    /* Writes a range of any input as the core's pattern has it. */
    void (*draw)(const opvet_fill *fill, int32_t input, size_t first, size_t count, void *elements);
};

/* A number of elements whose float64 temporaries stay in the first-level cache. */
enum { OPVET_BLOCK = 1024 };

/* The right values for consecutive elements of one output. */
typedef struct opvet_tile {
    int32_t output;
    size_t first, count;
    const double *exact;     /* for an output of floats */
    const int64_t *integers; /* for any other */
    const double *error;     /* what a sound kernel may add to each, before it rounds; NULL: 0 */
    /* The reference's own error is at most own_relative * |exact| + own_absolute. */
    double own_relative, own_absolute;
    uint64_t reserved[4];
} opvet_tile;

typedef struct opvet_sink opvet_sink;
struct opvet_sink {
    void (*emit)(opvet_sink *sink, const opvet_tile *tile); /* done with the tile on return */
};

/* How `ref` is split. `prepare` gets the defaults: a unit is an element of the first output. */
typedef struct opvet_work {
    size_t units;
    size_t grain; /* units in one call of `ref` */
    void *state;
} opvet_work;

/* What `infer` says of an output. It gets the dtype from the operator's table. */
typedef struct opvet_result {
    opvet_dtype dtype;
    opvet_shape shape;
} opvet_result;

typedef struct opvet_sweep opvet_sweep;
struct opvet_sweep {
    /* Adds shapes, and attributes to go with them: "3x4:4", "188 attr.out_shape=2x94". */
    void (*add)(opvet_sweep *sweep, const char *format, ...) __attribute__((format(printf, 2, 3)));
    /* Adds the core's sweep. */
    void (*add_standard)(opvet_sweep *sweep);
    /* For a size that has `count` forms, of which a kernel may take only some. The loop
     *     for (int turn = 0; sweep->wants(sweep, turn, count); turn++)
     * adds one form in each turn, and ends with the first that the test takes. */
    bool (*wants)(opvet_sweep *sweep, int turn, int count);
};

/* An operator's traits. */
enum {
    OPVET_EXACT = 1,       /* it only moves, selects, compares or converts: results are bit-exact */
    OPVET_SAME_SHAPES = 2, /* without `infer`: inputs do not broadcast */
    OPVET_SUMS = 4,        /* it works along rows: they get row patterns, past 2^17 + 1 sparse */
    OPVET_FORGIVES = 1 << 8,      /* `compare` only clears verdicts: right tiles skip it */
    OPVET_UNLIKE_INPUTS = 1 << 9, /* one input's values won't do for another, as for a divisor */
};

/* What a kernel takes, beyond dense row-major tensors that don't overlap or broadcast. */
enum {
    OPVET_SUPPORTS_BROADCAST = 1, /* always so for a plugin's kernel */
    OPVET_SUPPORTS_INPLACE = 2,
    OPVET_SUPPORTS_STRIDES = 4,
};

/* The work that a case needs, however a kernel goes about it. */
typedef struct opvet_counts {
    double read, written; /* bytes */
    double flops;
} opvet_counts;

/* An integer that a kernel leaves to `opvet tune`. No value may change what is right. */
typedef struct opvet_parameter {
    const char *name;
    const char *values; /* the candidates, the default first: "64, 16, 256" */
} opvet_parameter;

/* Runs a kernel, on the worker's main thread. Its tensors are in the device's memory. */
typedef opvet_status opvet_launch(const opvet_problem *problem);

typedef struct opvet_operator {
    const char *name;
    const char *summary; /* the definition, on one line */
    const char *bound;   /* the allowed error, for `opvet describe` */
    uint32_t traits;
    opvet_dtype dtypes[OPVET_MAX_DTYPES];
    opvet_operand inputs[OPVET_MAX_INPUTS];
    opvet_operand outputs[OPVET_MAX_OUTPUTS];
    opvet_attribute attributes[OPVET_MAX_ATTRIBUTES];
    opvet_pattern patterns[OPVET_MAX_PATTERNS];

    /* Checks shapes and attributes, and describes the outputs. Inputs have no data yet, and there
     * are no outputs. Default: elementwise, with broadcasting. */
    opvet_status (*infer)(const opvet_problem *problem, opvet_result *outputs);

    /* Lists the shapes to sweep. Default: the core's sweep. */
    void (*cases)(opvet_sweep *sweep);

    /* Adjusts an input's values, as the table has them, to a dtype, a shape or a precision. */
    void (*tailor)(const opvet_problem *problem, int32_t input, opvet_values *values);

    /* Fills a range of an input, or declines. Pure; called for every pattern, from any thread. */
    opvet_status (*gen)(const opvet_problem *problem, const opvet_fill *fill);

    /* Computes what calls of `ref` share, and chooses their unit. `release` gets its state. */
    opvet_status (*prepare)(const opvet_problem *problem, opvet_work *work);
    void (*release)(void *state);

    /* Required. Emits the tiles of a range of units; all units together give each output element
     * once. Pure; called from any thread. The outputs have shapes and no data. */
    opvet_status (*ref)(const opvet_problem *problem, size_t first, size_t count, opvet_sink *sink);

    /* Judges a tile of at most OPVET_BLOCK elements, with the kernel's results in the outputs.
     * `wrong` holds the rule's verdict on each, to keep or change. Pure; called from any thread. */
    void (*compare)(const opvet_problem *problem, const opvet_tile *tile, bool *wrong);

    /* The operator's own kernel, for a device that runs host code. */
    opvet_launch *launch;
    uint32_t supports;
    opvet_parameter parameters[OPVET_MAX_PARAMETERS]; /* of `launch` */

    /* For timing. Operations for each element of the largest tensor; a function such as exp is one.
     */
    double flops;

    /* Adjusts the counts, which start from `flops` and from the size of every input and output. */
    void (*count)(const opvet_problem *problem, opvet_counts *counts);

    /* The sizes to time a test at if it names none, smallest first, then NULL. Each lists shapes,
     * of which the test gets the first that it takes: "64x64, 4096". Default: the core's. */
    const char *const *timed_shapes;

    /* Where a case gives one shape for all inputs: changes `shape` from the first input's to that
     * which `input` then has. Only the problem's attributes are set, and not yet checked. */
    void (*derive)(const opvet_problem *problem, int32_t input, opvet_shape *shape);
} opvet_operator;

/* A further kernel, for an operator of this plugin or of another. */
typedef struct opvet_kernel {
    const char *op;
    const char *device;                   /* the type. Default: a device that runs host code */
    const char *variant;                  /* its name in reports. Default: the file's */
    const char *features;                 /* that it needs of the CPU: "avx2 fma" */
    opvet_dtype dtypes[OPVET_MAX_DTYPES]; /* default: the operator's */
    uint32_t supports;
    int32_t speed; /* level smoke takes the highest; `launch` has 1, and 1 more for each build */

    /* Called once for a dtype, before any launch; the problem has no tensors. */
    opvet_status (*build)(const opvet_problem *problem, void **state);
    opvet_launch *launch;
    opvet_parameter parameters[OPVET_MAX_PARAMETERS]; /* `build` is called for each set of values */
} opvet_kernel;

#endif
