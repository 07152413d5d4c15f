/* What all portable kernels share: packs of elements, and their conversions. These sources compile
 * as OpenCL C and as CUDA C++, after a device's prelude (opvet_queue.prelude), which defines:
 *
 *   uchar, ushort, uint, ulong   unsigned types of 8, 16, 32 and 64 bits; `long` has 64
 *   OPVET_KERNEL                 what precedes a kernel's name: extern "C" __global__ void
 *   OPVET_FUNCTION               and another function's type: static __device__ __forceinline__
 *   OPVET_GLOBAL                 qualifies a pointer to a tensor (nothing in CUDA)
 *   OPVET_SHARED                 declares an array of a block's: __shared__
 *   OPVET_IN_SHARED              qualifies a pointer to one (nothing in CUDA)
 *   OPVET_ALIGNED(bytes)         follows `struct`: __align__(bytes)
 *   OPVET_THREAD, OPVET_BLOCK    the thread's index in its block, and the block's, along x
 *   OPVET_BARRIER()              __syncthreads()
 *   OPVET_BITS_OF(float), OPVET_FLOAT_OF(uint)    the same bits as the other type
 *   OPVET_VECTOR(type, lanes)    the type that a formula works on: a vector where the language has
 *                                arithmetic on them (float4), else just `type`
 *   OPVET_WIDTH(lanes)           its elements: `lanes`, or 1
 *   OPVET_FROM_HALVES(lanes, from)        that vector of floats, from float16 bits at a `ushort *`
 *   OPVET_TO_HALVES(lanes, values, to)    the inverse, to nearest even
 *
 * The host defines:
 *
 *   THREADS                      in a block
 *   LANES                        elements in a pack: 2, 4, 8 or 16
 *   ELEMENT, ELEMENT_KIND        how an input is stored: a C type, and one of the kinds below
 *   RESULT, RESULT_KIND          likewise for the output
 *   REAL                         the type that formulas compute in
 *   REAL_IS_DOUBLE, REAL_IS_FLOAT or REAL_IS_INTEGER */
#define KIND_PLAIN 0
#define KIND_FLOAT16 1
#define KIND_BFLOAT16 2
#define KIND_INT8 3 /* as a result of floats it is truncated, and saturates */
#define KIND_INT32 4

#define FOR_LANES(lane) _Pragma("unroll") for (uint lane = 0; lane < LANES; lane++)
#define PARTS (LANES / OPVET_WIDTH(LANES))
#define FOR_PARTS(part) _Pragma("unroll") for (uint part = 0; part < PARTS; part++)

/* A block takes `share` consecutive packs, and its threads take neighbouring ones. */
#define FOR_SHARE(pack, share, packs)                                                              \
    for (ulong pack = OPVET_BLOCK * (share) + OPVET_THREAD,                                        \
               end = lesser(OPVET_BLOCK * (share) + (share), packs);                               \
         pack < end; pack += THREADS)

typedef signed char schar;
typedef ELEMENT element;
typedef RESULT result;
typedef REAL real;
typedef OPVET_VECTOR(REAL, LANES) reals;

/* Being aligned to its size, a pack is loaded or stored by one instruction. */
typedef struct OPVET_ALIGNED(sizeof(element) * LANES) element_pack {
    element at[LANES];
} element_pack;

typedef struct OPVET_ALIGNED(sizeof(result) * LANES) result_pack {
    result at[LANES];
} result_pack;

typedef union real_pack {
    real at[LANES];
    reals parts[PARTS];
} real_pack;

OPVET_FUNCTION ulong lesser(ulong a, ulong b) { return a < b ? a : b; }

/* Division in 64 bits is a long subroutine on a GPU. */
OPVET_FUNCTION ulong quotient(ulong a, ulong b) {
    return (a | b) >> 32 ? a / b : (ulong)((uint)a / (uint)b);
}

OPVET_FUNCTION element_pack load_pack(OPVET_GLOBAL const element *from) {
    return *(OPVET_GLOBAL const element_pack *)from;
}

/* The lanes from `first` to before `end` of a pack that starts at element `start`; zero in the
 * others. */
OPVET_FUNCTION element_pack gather(OPVET_GLOBAL const element *from, long start, long stride,
                                   ulong first, ulong end) {
    element_pack found;
    FOR_LANES(lane) found.at[lane] = lane >= first && lane < end ? from[start + lane * stride] : 0;
    return found;
}

OPVET_FUNCTION void store_pack(OPVET_GLOBAL result *to, result_pack values) {
    *(OPVET_GLOBAL result_pack *)to = values;
}

OPVET_FUNCTION void scatter(OPVET_GLOBAL result *to, long stride, ulong count, result_pack values) {
    FOR_LANES(lane) if (lane < count) to[lane * stride] = values.at[lane];
}

OPVET_FUNCTION real_pack widen(element_pack stored) {
    real_pack wide;
#if ELEMENT_KIND == KIND_FLOAT16
    FOR_PARTS(part) wide.parts[part] = OPVET_FROM_HALVES(LANES, stored.at + part);
#elif ELEMENT_KIND == KIND_BFLOAT16
    FOR_LANES(lane) wide.at[lane] = OPVET_FLOAT_OF((uint)stored.at[lane] << 16);
#else
    FOR_LANES(lane) wide.at[lane] = (real)stored.at[lane];
#endif
    return wide;
}

OPVET_FUNCTION ushort to_bfloat16(float value) {
    uint bits = OPVET_BITS_OF(value);
    return (ushort)(value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* 2^31 - 1 is no float, so it can't be the bound of a clamp. */
OPVET_FUNCTION int to_int32(float value) {
    return value >= 2147483648.0f ? 2147483647 : (int)fmax(value, -2147483648.0f);
}

OPVET_FUNCTION result_pack narrow(real_pack wide) {
    result_pack stored;
#if RESULT_KIND == KIND_FLOAT16
    FOR_PARTS(part) OPVET_TO_HALVES(LANES, wide.parts[part], stored.at + part);
#elif RESULT_KIND == KIND_BFLOAT16
    FOR_LANES(lane) stored.at[lane] = to_bfloat16(wide.at[lane]);
#elif RESULT_KIND == KIND_INT8
    FOR_LANES(lane) stored.at[lane] = (result)(int)fmin(fmax(wide.at[lane], -128.0f), 127.0f);
#elif RESULT_KIND == KIND_INT32
    FOR_LANES(lane) stored.at[lane] = to_int32(wide.at[lane]);
#else
    FOR_LANES(lane) stored.at[lane] = (result)wide.at[lane];
#endif
    return stored;
}

/* A constant in every lane. The suffix keeps doubles out of a device that has none. */
#ifdef REAL_IS_DOUBLE
#define ALL(literal) ((reals)(literal))
#else
#define ALL(literal) ((reals)((real)literal##f))
#endif
