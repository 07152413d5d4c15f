/* OpenCL C's words for portable kernels. */
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define OPVET_JOIN(a, b, c) a##b##c

#define OPVET_KERNEL kernel void
#define OPVET_FUNCTION static inline __attribute__((always_inline))
#define OPVET_GLOBAL global
#define OPVET_SHARED local
#define OPVET_IN_SHARED local
#define OPVET_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define OPVET_THREAD ((uint)get_local_id(0))
#define OPVET_BLOCK ((uint)get_group_id(0))
#define OPVET_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define OPVET_BITS_OF(value) as_uint(value)
#define OPVET_FLOAT_OF(bits) as_float(bits)
#define OPVET_VECTOR(type, lanes) OPVET_JOIN(type, lanes, )
#define OPVET_WIDTH(lanes) (lanes)

/* These need no cl_khr_fp16. */
#define OPVET_FROM_HALVES(lanes, from) OPVET_JOIN(vload_half, lanes, )(0, (const half *)(from))
#define OPVET_TO_HALVES(lanes, values, to)                                                         \
    OPVET_JOIN(vstore_half, lanes, _rte)(values, 0, (half *)(to))
