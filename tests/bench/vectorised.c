/* A user's vectorised kernel, for timing level full: dx = -dy / sqrt(1 - x^2). */
#include <math.h>
#include <stddef.h>

void acos_grad_f32(const float *x, const float *dy, float *dx, size_t count);

void acos_grad_f32(const float *x, const float *dy, float *dx, size_t count) {
    for (size_t i = 0; i < count; i++) dx[i] = -dy[i] / sqrtf(1 - x[i] * x[i]);
}
