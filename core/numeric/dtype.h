/* The table of element types, and of the precisions that kernels compute in. */
#pragma once

#include <opvet/operator.h>

#include "base/cause.h"

/* A binary floating-point format. */
typedef struct float_format {
    const char *name;
    int digits;                /* of the significand, the hidden one included */
    opvet_precision precision; /* tf32 may truncate, so its roundoff is 2^-10 */
} float_format;

typedef struct dtype_info {
    opvet_dtype dtype;
    const char *name;
    const char *aliases;        /* separated by spaces */
    const char *c_type;         /* "float", "int8_t", "_Float16"; "uint16_t" for bfloat16 */
    const char *npy;            /* NumPy's descr without the byte order: "f4", "b1", "V2" */
    const float_format *format; /* NULL but for floats */
    double lowest, highest;     /* finite; for 64-bit integers, the nearest doubles inside */
} dtype_info;

/* The i-th row of the table, or NULL past its end. */
const dtype_info *dtype_at(size_t i);

/* NULL for a dtype that opvet does not know. */
const dtype_info *dtype_find(opvet_dtype dtype);

/* For a known dtype. */
const char *dtype_name(opvet_dtype dtype);

/* Takes a name or an alias in any letter case. The cause suggests the nearest name. */
bool dtype_parse(const char *name, opvet_dtype *dtype, cause *why);

/* Takes a float dtype's name or alias, or tf32. */
bool float_format_parse(const char *name, const float_format **format, cause *why);
