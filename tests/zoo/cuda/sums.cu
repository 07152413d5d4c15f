// mean_square over rows, a block for each, right and wrong.
#ifndef THREADS
#define THREADS 128
#endif

__device__ float own_sum(const float *x, int cols) {
    const float *row = x + blockIdx.x * (size_t)cols;
    float sum = 0;
    for (int i = threadIdx.x; i < cols; i += THREADS) sum += row[i] * row[i];
    return sum;
}

template <bool HAS_BARRIER> __global__ void tree(const float *x, float *y, int cols) {
    extern __shared__ float sums[];
    sums[threadIdx.x] = own_sum(x, cols);
    for (int reach = THREADS / 2; reach > 0; reach /= 2) {
        if (HAS_BARRIER) __syncthreads();
        if (threadIdx.x < reach) sums[threadIdx.x] += sums[threadIdx.x + reach];
    }
    if (threadIdx.x == 0) y[blockIdx.x] = sums[0] / cols;
}

template <int WARPS> __global__ void shuffles(const float *x, float *y, int cols) {
    __shared__ float sums[THREADS / 32];
    float sum = own_sum(x, cols);
    for (int reach = 16; reach > 0; reach /= 2) sum += __shfl_down_sync(~0u, sum, reach);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int warp = 1; warp < WARPS; warp++) sum += sums[warp];
    y[blockIdx.x] = sum / cols;
}

template <bool CLEARS> __global__ void shared_atomic(const float *x, float *y, int cols) {
    __shared__ float total;
    if (CLEARS && threadIdx.x == 0) total = 0;
    __syncthreads();
    atomicAdd(&total, own_sum(x, cols));
    __syncthreads();
    if (threadIdx.x == 0) y[blockIdx.x] = total / cols;
}

// The caller must clear y.
__global__ void global_atomic(const float *x, float *y, int cols) {
    atomicAdd(&y[blockIdx.x], own_sum(x, cols) / cols);
}

__global__ void through_buffer(const float *x, float *partial, float *y, int cols) {
    float *sums = partial + blockIdx.x * (size_t)THREADS, sum = 0;
    sums[threadIdx.x] = own_sum(x, cols);
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int i = 0; i < THREADS; i++) sum += sums[i];
    y[blockIdx.x] = sum / cols;
}
