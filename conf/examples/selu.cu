// selu in CUDA: each thread takes STEPS elements.
#include <cuda_fp16.h>

namespace ops {
template <typename T, int STEPS> __global__ void selu(const T *x, T *y, int n) {
    size_t first = (blockIdx.x * (size_t)blockDim.x + threadIdx.x) * STEPS;
    for (size_t i = first; i < first + STEPS && i < n; i++) {
        float value = float(x[i]);
        y[i] = T(value > 0 ? 1.05070099f * value : 1.75809934f * expm1f(value));
    }
}
} // namespace ops
