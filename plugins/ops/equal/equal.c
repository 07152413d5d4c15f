/* equal: y = (a == b), broadcast, as bool. A NaN equals nothing, and the two zeros are equal. It
 * only compares, so the result is exact. */
#include <opvet/kit.h>

/* float64 holds every value of each float dtype. */
static void compare_floats(const opvet_block *block, int64_t *restrict y) {
    OPVET_ALIGNED double a[OPVET_BLOCK], b[OPVET_BLOCK];
    opvet_block_load(block, 0, a);
    opvet_block_load(block, 1, b);
    for (size_t i = 0; i < block->count; i++) y[i] = a[i] == b[i];
}

static void compare_integers(const opvet_block *block, int64_t *restrict y) {
    OPVET_ALIGNED int64_t a[OPVET_BLOCK], b[OPVET_BLOCK];
    opvet_block_load_integers(block, 0, a);
    opvet_block_load_integers(block, 1, b);
    for (size_t i = 0; i < block->count; i++) y[i] = a[i] == b[i];
}

static opvet_status ref(const opvet_problem *problem, size_t first, size_t count,
                        opvet_sink *sink) {
    OPVET_ALIGNED int64_t y[OPVET_BLOCK];
    opvet_block block = opvet_blocks(problem, first, count);
    while (opvet_next_block(&block)) {
        (opvet_dtype_is_float(problem->dtype) ? compare_floats : compare_integers)(&block, y);
        opvet_block_emit_integers(&block, sink, y);
    }
    return OPVET_OK;
}

/* 16-bit floats are compared as they lie, which fits twice as many in a vector. */
static inline bool halves_equal(uint16_t a, uint16_t b, int16_t infinity) {
    bool is_number = (int16_t)(a & 0x7fff) <= infinity, zeros = (uint16_t)((a | b) & 0x7fff) == 0;
    return ((a == b) & is_number) | zeros;
}

OPVET_INLINE bool elements_equal(opvet_dtype dtype, const void *a, const void *b, size_t i) {
    switch (dtype) {
    case OPVET_FLOAT16:
        return halves_equal(((const uint16_t *)a)[i], ((const uint16_t *)b)[i], 0x7c00);
    case OPVET_BFLOAT16:
        return halves_equal(((const uint16_t *)a)[i], ((const uint16_t *)b)[i], 0x7f80);
    case OPVET_FLOAT32: return ((const float *)a)[i] == ((const float *)b)[i];
    case OPVET_FLOAT64: return ((const double *)a)[i] == ((const double *)b)[i];
    case OPVET_INT32: return ((const int32_t *)a)[i] == ((const int32_t *)b)[i];
    default: return ((const uint8_t *)a)[i] == ((const uint8_t *)b)[i];
    }
}

/* A plain loop: the compiler packs masks into bytes better than portable vector code can. */
OPVET_INLINE void compare_span(const opvet_span *span, opvet_dtype dtype) {
    const void *a = span->inputs[0], *b = span->inputs[1];
    uint8_t *y = span->output;
    for (size_t i = 0, count = span->count; i < count; i++) y[i] = elements_equal(dtype, a, b, i);
}

static void kernel(const opvet_span *span) {
    switch (span->problem->dtype) {
    case OPVET_FLOAT16: compare_span(span, OPVET_FLOAT16); break;
    case OPVET_BFLOAT16: compare_span(span, OPVET_BFLOAT16); break;
    case OPVET_FLOAT32: compare_span(span, OPVET_FLOAT32); break;
    case OPVET_FLOAT64: compare_span(span, OPVET_FLOAT64); break;
    case OPVET_INT32: compare_span(span, OPVET_INT32); break;
    default: compare_span(span, OPVET_UINT8); break;
    }
}

static opvet_status launch(const opvet_problem *problem) {
    return opvet_launch_elementwise(problem, kernel);
}

static const opvet_operator equal = {
    .name = "equal",
    .summary = "a == b, broadcast, as bool",
    .flops = 1,
    .bound = "exact",
    .traits = OPVET_EXACT,
    .dtypes = {OPVET_FLOATS, OPVET_INT8, OPVET_UINT8, OPVET_INT32},
    .inputs = {{.name = "a", .values = {{OPVET_NORMAL, 1, 100}}},
               {.name = "b", .values = {{OPVET_NORMAL, 1, 100}}}},
    .outputs = {{.name = "y", .dtype = OPVET_BOOL}},
    .patterns = {OPVET_PAIR_PATTERNS},
    .gen = opvet_gen_pairs,
    .ref = ref,
    .launch = launch,
    .supports = OPVET_SUPPORTS_STRIDES,
};

OPVET_OPERATORS(&equal);
