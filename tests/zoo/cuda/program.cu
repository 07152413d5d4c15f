// A kernel as it is often found: in a program of its own, which NVRTC can't compile.
#include <stdio.h>

template <typename T> __global__ void evens_twice(const T *x, T *y, int kept) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < kept) y[i] = y[kept + i] = x[2 * i];
}

int main(int count, char **) {
    if (count > 1) evens_twice<float><<<1, 32>>>(NULL, NULL, 0);
    puts("done");
}
