/* The functions of one build. This folder is compiled once for each instruction set, so each
 * external name carries that of its build. numeric/array.h says what they do. */
#pragma once

#include "base/memory.h"
#include "numeric/array.h"

#if defined(OPVET_BUILD_AVX512)
#define ISA_NAME "avx512"
#define PER_ISA(name) array_##name##_avx512
#elif defined(OPVET_BUILD_AVX2)
#define ISA_NAME "avx2"
#define PER_ISA(name) array_##name##_avx2
#else
#define ISA_NAME "baseline"
#define PER_ISA(name) array_##name##_baseline
#endif

#define isa_widen PER_ISA(widen)
#define isa_widen_integers PER_ISA(widen_integers)
#define isa_narrow PER_ISA(narrow)
#define isa_narrow_floats PER_ISA(narrow_floats)
#define isa_narrow_integers PER_ISA(narrow_integers)
#define isa_round PER_ISA(round)
#define isa_find_strays PER_ISA(find_strays)
#define isa_fill PER_ISA(fill)
#define isa_hash PER_ISA(hash)
#define isa_philox PER_ISA(philox)
#define isa_random PER_ISA(random)
#define isa_draw PER_ISA(draw)
#define isa_math PER_ISA(math)
#define isa_compare PER_ISA(compare)
#define isa_compare_integers PER_ISA(compare_integers)

/* Elements in a temporary on the stack. */
enum { CHUNK = 1024 };

void isa_widen(opvet_dtype dtype, const void *elements, size_t count, double *values);
void isa_widen_integers(opvet_dtype dtype, const void *elements, size_t count, int64_t *values);
void isa_narrow(opvet_dtype dtype, const double *values, size_t count, void *elements);
void isa_narrow_integers(opvet_dtype dtype, const int64_t *values, size_t count, void *elements);
void isa_round(const float_format *format, double *values, size_t count);
size_t isa_find_strays(const array_range *range, const double *values, const double *rounded,
                       size_t count, uint16_t *places);
void isa_fill(uint64_t bits, size_t size, size_t count, void *elements);
uint64_t isa_hash(const void *bytes, size_t count);

/* To float16, bfloat16 or float32. */
void isa_narrow_floats(opvet_dtype dtype, const float *values, size_t count, void *elements);

/* Random words come in groups, from 8 counters of Philox each. */
enum { GROUP = 32 };

/* A stream has two planes; the second gives further digits to elements that need over 32 bits. */
typedef struct random_source {
    uint64_t seed;
    uint32_t stream, plane;
} random_source;

/* Writes at least `count` words, from `first`, which starts a group. It rounds `count` up to a step
 * of its own, which divides a chunk. */
void isa_philox(random_source source, uint64_t first, size_t count, uint32_t *words);

void isa_random(uint64_t seed, uint32_t stream, uint64_t first, size_t count, uint32_t *words);
void isa_draw(const opvet_distribution *distribution, uint64_t seed, uint32_t stream,
              uint64_t first, size_t count, opvet_dtype dtype, void *elements);

double isa_math(opvet_function function, opvet_dtype dtype, const double *x, size_t count,
                double *y);

array_verdict isa_compare(const array_limit *limit, opvet_dtype dtype, const void *got,
                          const opvet_tile *tile, bool *wrong, double *ulps);
array_verdict isa_compare_integers(const array_limit *limit, opvet_dtype dtype, const void *got,
                                   const opvet_tile *tile, bool *wrong, double *ulps);
