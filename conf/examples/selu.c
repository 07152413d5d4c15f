/* The kernels that selu.ini checks. */
#include <math.h>
#include <stddef.h>

float selu_one(float x);
void selu_f32(const float *x, float *y, size_t n);

float selu_one(float x) { return x > 0 ? 1.05070099f * x : 1.75809934f * expm1f(x); }

void selu_f32(const float *x, float *y, size_t n) {
    for (size_t i = 0; i < n; i++) y[i] = selu_one(x[i]);
}
