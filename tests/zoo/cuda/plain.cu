// Kernels to compile ahead of time: see compile_ready.sh.
namespace ready {
template <int STEP> __global__ void moves(const float *x, float *y, int kept) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < kept) y[i] = y[kept + i] = x[STEP * i];
}

template __global__ void moves<1>(const float *, float *, int);
template __global__ void moves<2>(const float *, float *, int);
} // namespace ready
