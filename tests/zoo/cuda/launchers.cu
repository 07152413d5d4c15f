// Host functions that launch for themselves, right and wrong.
#include <cuda_runtime.h>

static __global__ void add_squares(const float *x, float *y, int cols) {
    const float *row = x + blockIdx.x * (size_t)cols;
    float sum = 0;
    for (int i = threadIdx.x; i < cols; i += 32) sum += row[i] * row[i];
    for (int reach = 16; reach > 0; reach /= 2) sum += __shfl_xor_sync(~0u, sum, reach);
    if (threadIdx.x == 0) y[blockIdx.x] += sum / cols;
}

extern "C" void clears_first(const float *x, float *y, int rows, int cols, cudaStream_t stream) {
    if (rows == 0) return;
    cudaMemsetAsync(y, 0, rows * sizeof *y, stream);
    add_squares<<<rows, 32, 0, stream>>>(x, y, cols);
}

extern "C" void clears_bytes(const float *x, float *y, int rows, int cols, cudaStream_t stream) {
    if (rows == 0) return;
    cudaMemsetAsync(y, 0, rows, stream);
    add_squares<<<rows, 32, 0, stream>>>(x, y, cols);
}
