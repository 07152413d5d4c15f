// Elementwise kernels, right and wrong.
#include <cuda_fp16.h>

__device__ float selu(float x) {
    return x > 0 ? 1.0507009873554805f * x : 1.7580993408473768f * expm1f(x);
}

__device__ size_t thread_index() { return blockIdx.x * (size_t)blockDim.x + threadIdx.x; }

__global__ void guarded(const float *x, float *y, int n) {
    size_t i = thread_index();
    if (i < n) y[i] = selu(x[i]);
}

__global__ void unguarded(const float *x, float *y, int n) {
    size_t i = thread_index();
    y[i] = selu(x[i]);
}

__global__ void one_too_many(const float *x, float *y, int n) {
    size_t i = thread_index();
    if (i <= n) y[i] = i < n ? selu(x[i]) : 0;
}

namespace ops {
template <typename T, int STEPS> __global__ void strided(const T *x, T *y, size_t n) {
    size_t threads = (size_t)gridDim.x * blockDim.x;
    for (size_t i = thread_index() * STEPS; i < n; i += threads * STEPS)
        for (size_t j = i; j < i + STEPS && j < n; j++) y[j] = T(selu(float(x[j])));
}
} // namespace ops

__global__ void half_toward_zero(const __half *x, __half *y, int n) {
    size_t i = thread_index();
    if (i < n) y[i] = __float2half_rz(selu(__half2float(x[i])));
}

__device__ void selu4(const float *x, float *y) {
    float4 v = *(const float4 *)x;
    *(float4 *)y = make_float4(selu(v.x), selu(v.y), selu(v.z), selu(v.w));
}

template <bool HAS_TAIL> __global__ void vectors(const float *x, float *y, int n) {
    size_t i = 4 * thread_index();
    if (i + 4 <= n)
        selu4(x + i, y + i);
    else if (HAS_TAIL)
        for (; i < n; i++) y[i] = selu(x[i]);
}

// A row starts on a vector only if the width is a multiple of four.
__global__ void vectors_by_row(const float *x, float *y, int cols) {
    size_t row = blockIdx.x * (size_t)cols;
    for (int i = 4 * threadIdx.x; i < cols; i += 4 * blockDim.x) {
        if (i + 4 <= cols)
            selu4(x + row + i, y + row + i);
        else
            for (int j = i; j < cols; j++) y[row + j] = selu(x[row + j]);
    }
}

__global__ void scratch_in_input(float *x, float *y, int n) {
    size_t i = thread_index();
    if (i < n) y[i] = x[i] = selu(x[i]);
}

// fmaxf and fminf drop a NaN.
__global__ void min_max_split(const float *x, float *y, int n) {
    size_t i = thread_index();
    if (i < n) y[i] = selu(fmaxf(x[i], 0)) + selu(fminf(x[i], 0));
}

// Halving never brings minus infinity into range.
__global__ void endless_range_reduction(const float *x, float *y, int n) {
    size_t i = thread_index();
    if (i >= n) return;
    volatile float reduced = x[i];
    while (reduced < -128) reduced = reduced / 2;
    y[i] = selu(reduced);
}

__global__ void traps_on_nan(const float *x, float *y, int n) {
    size_t i = thread_index();
    if (i >= n) return;
    if (x[i] != x[i]) __trap();
    y[i] = selu(x[i]);
}

extern "C" __global__ void acos_grad(const float *x, const float *dy, float *dx, int n) {
    size_t i = thread_index();
    if (i < n) dx[i] = -dy[i] * rsqrtf(1 - x[i] * x[i]);
}

extern "C" __global__ void acos_grad_adds(const float *x, const float *dy, float *dx, int n) {
    size_t i = thread_index();
    if (i < n) dx[i] -= dy[i] * rsqrtf(1 - x[i] * x[i]);
}

__global__ void equal_tiles(const int *a, const int *b, bool *y, int rows, int cols) {
    int row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.x * blockDim.x + threadIdx.x;
    size_t i = row * (size_t)cols + col;
    if (row < rows && col < cols) y[i] = a[i] == b[i];
}
