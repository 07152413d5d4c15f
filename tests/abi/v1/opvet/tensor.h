/* Tensors, their element types, and attribute values. */
#ifndef OPVET_TENSOR_H
#define OPVET_TENSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { OPVET_MAX_RANK = 16 };

/* DLPack's DLDataType {code, bits, lanes} as one little-endian word, so that `==` and `switch`
 * work on it. Zero is no dtype. */
typedef uint32_t opvet_dtype;

enum {
    OPVET_CODE_INT = 0,
    OPVET_CODE_UINT = 1,
    OPVET_CODE_FLOAT = 2,
    OPVET_CODE_BFLOAT = 4,
    OPVET_CODE_BOOL = 6,
};

#define OPVET_DTYPE(code, bits) ((code) | (bits) << 8 | 1 << 16)

enum {
    OPVET_FLOAT16 = OPVET_DTYPE(OPVET_CODE_FLOAT, 16),
    OPVET_BFLOAT16 = OPVET_DTYPE(OPVET_CODE_BFLOAT, 16),
    OPVET_FLOAT32 = OPVET_DTYPE(OPVET_CODE_FLOAT, 32),
    OPVET_FLOAT64 = OPVET_DTYPE(OPVET_CODE_FLOAT, 64),
    OPVET_INT8 = OPVET_DTYPE(OPVET_CODE_INT, 8),
    OPVET_INT16 = OPVET_DTYPE(OPVET_CODE_INT, 16),
    OPVET_INT32 = OPVET_DTYPE(OPVET_CODE_INT, 32),
    OPVET_INT64 = OPVET_DTYPE(OPVET_CODE_INT, 64),
    OPVET_UINT8 = OPVET_DTYPE(OPVET_CODE_UINT, 8),
    OPVET_UINT16 = OPVET_DTYPE(OPVET_CODE_UINT, 16),
    OPVET_UINT32 = OPVET_DTYPE(OPVET_CODE_UINT, 32),
    OPVET_UINT64 = OPVET_DTYPE(OPVET_CODE_UINT, 64),
    OPVET_BOOL = OPVET_DTYPE(OPVET_CODE_BOOL, 8), /* one byte, 0 or 1 */
};

/* For a `dtypes` table: {OPVET_FLOATS, OPVET_INT8}. */
#define OPVET_FLOATS OPVET_FLOAT16, OPVET_BFLOAT16, OPVET_FLOAT32, OPVET_FLOAT64

/* DLPack's DLTensor, field for field: a pointer to one may be cast to the other. */
typedef struct opvet_tensor {
    void *data;
    int32_t device_type; /* DLDeviceType; 1 is host memory */
    int32_t device_id;
    int32_t rank;
    opvet_dtype dtype;
    const int64_t *shape;
    const int64_t *strides; /* in elements; NULL when dense and row-major */
    uint64_t byte_offset;   /* from `data` to the first element; 0 in host memory */
} opvet_tensor;

typedef struct opvet_shape {
    int32_t rank;
    int64_t dims[OPVET_MAX_RANK];
} opvet_shape;

typedef enum opvet_value_kind {
    OPVET_VALUE_NONE,
    OPVET_VALUE_INTEGER, /* in `integer` and `real`, and as a `list` of one */
    OPVET_VALUE_REAL,    /* in `real` */
    OPVET_VALUE_BOOL,    /* in `integer` */
    OPVET_VALUE_LIST,    /* in `list` */
    OPVET_VALUE_SHAPE,   /* in `list` */
    OPVET_VALUE_WORD,    /* in `word`; `integer` is its place among the choices */
} opvet_value_kind;

/* The value of an attribute. */
typedef struct opvet_value {
    opvet_value_kind kind;
    int64_t integer;
    double real;
    opvet_shape list; /* `rank` entries */
    char word[32];
} opvet_value;

static inline unsigned opvet_dtype_code(opvet_dtype dtype) { return dtype & 0xff; }

static inline size_t opvet_dtype_size(opvet_dtype dtype) { return (dtype >> 8 & 0xff) / 8; }

static inline bool opvet_dtype_is_float(opvet_dtype dtype) {
    unsigned code = opvet_dtype_code(dtype);
    return code == OPVET_CODE_FLOAT || code == OPVET_CODE_BFLOAT;
}

/* The number of elements. */
static inline size_t opvet_size(const opvet_tensor *tensor) {
    size_t size = 1;
    for (int32_t i = 0; i < tensor->rank; i++) size *= (size_t)tensor->shape[i];
    return size;
}

/* The distance in elements between neighbours along `axis`. */
static inline int64_t opvet_stride(const opvet_tensor *tensor, int32_t axis) {
    if (tensor->strides) return tensor->strides[axis];
    int64_t stride = 1;
    for (int32_t i = axis + 1; i < tensor->rank; i++) stride *= tensor->shape[i];
    return stride;
}

/* `tensor` seen in the shape of `like`, which it must broadcast to. The view borrows `strides`. */
static inline opvet_tensor opvet_broadcast(const opvet_tensor *tensor, const opvet_tensor *like,
                                           int64_t strides[OPVET_MAX_RANK]) {
    opvet_tensor view = *tensor;
    view.rank = like->rank;
    view.shape = like->shape;
    if (!tensor->strides && opvet_size(tensor) == opvet_size(like)) return view;
    for (int32_t i = 0; i < like->rank; i++) {
        int32_t own = i - (like->rank - tensor->rank);
        strides[i] = own < 0 || tensor->shape[own] == 1 ? 0 : opvet_stride(tensor, own);
    }
    view.strides = strides;
    return view;
}

#endif
