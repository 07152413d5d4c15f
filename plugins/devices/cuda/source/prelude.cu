/* CUDA C++'s words for portable kernels. It includes nothing, so NVRTC alone can compile them. */
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define OPVET_KERNEL extern "C" __global__ void
#define OPVET_FUNCTION static __device__ __forceinline__
#define OPVET_GLOBAL
#define OPVET_SHARED __shared__
#define OPVET_IN_SHARED
#define OPVET_ALIGNED(bytes) __align__(bytes)
#define OPVET_THREAD threadIdx.x
#define OPVET_BLOCK blockIdx.x
#define OPVET_BARRIER() __syncthreads()
#define OPVET_BITS_OF(value) __float_as_uint(value)
#define OPVET_FLOAT_OF(bits) __uint_as_float(bits)
#define OPVET_VECTOR(type, lanes) type
#define OPVET_WIDTH(lanes) 1
#define OPVET_FROM_HALVES(lanes, from) opvet_from_half(*(from))
#define OPVET_TO_HALVES(lanes, values, to) (*(to) = opvet_to_half(values))

OPVET_FUNCTION float opvet_from_half(ushort bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

OPVET_FUNCTION ushort opvet_to_half(float value) {
    ushort bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
