// A library that launches for itself. The function gets device pointers and opvet's stream.
#include <cublas_v2.h>
#include <stdlib.h>

static void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) abort();
}

static cublasHandle_t handle_on(cudaStream_t stream) {
    static cublasHandle_t handle;
    if (!handle) check(cublasCreate(&handle));
    check(cublasSetStream(handle, stream));
    return handle;
}

// cuBLAS is column-major, so it is asked for the transpose: y' = b' a'.
extern "C" void product(const float *a, const float *b, float *y, int m, int n, int k,
                        cudaStream_t stream) {
    const float one = 1, zero = 0;
    check(cublasSgemm(handle_on(stream), CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero,
                      y, n));
}

// Each row's product with itself.
extern "C" void mean_squares(const float *x, float *y, int rows, int cols, cudaStream_t stream) {
    const float scale = 1.0f / cols, zero = 0;
    check(cublasSgemmStridedBatched(handle_on(stream), CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, cols, &scale,
                                    x, cols, cols, x, cols, cols, &zero, y, 1, 1, rows));
}
