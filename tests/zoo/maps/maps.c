/* Elementwise kernels, right and wrong. maps.ini says which is which. */
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static float to_ten_bits(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits = (bits + 0x1000) & 0xffffe000;
    memcpy(&x, &bits, sizeof bits);
    return x;
}

float exp_by_exp2(float x) { return exp2f(x * 1.44269504f); }
double exp_in_float(double x) { return fabs(x) < 80 ? expf((float)x) : exp(x); }
float expm1_by_exp(float x) { return expf(x) - 1; }
float log1p_by_log(float x) { return logf(1 + x); }
float sin_by_float_pi(float x) { return sinf(fmodf(x, 6.28318531f)); }
float round_by_floor(float x) { return copysignf(floorf(fabsf(x) + 0.5f), x); }

float relu_by_fmax(float x) { return fmaxf(x, 0); }
float relu_by_mask(float x) { return x * (x > 0); }
float elu_plain(float x, float alpha) { return x > 0 ? x : alpha * (expf(x) - 1); }
float celu_undivided(float x, float alpha) { return x > 0 ? x : alpha * expm1f(x); }
float silu_plain(float x) { return x / (1 + expf(-x)); }
float silu_narrow(float x) { return x / (1 + expf(-(fabsf(x) < 9 ? to_ten_bits(x) : x))); }
float softplus_guarded(float x) { return x > 20 ? x : logf(1 + expf(x)); }
float softplus_unguarded(float x) { return logf(1 + expf(x)); }
float mish_plain(float x) { return x * tanhf(softplus_guarded(x)); }
float hard_swish_by_relu6(float x) { return x * fminf(fmaxf(x + 3, 0), 6) / 6; }
float swiglu_product_first(float a, float b) { return a * b * (1 / (1 + expf(-a))); }

float tanh_grad_plain(float y, float dy) { return dy * (1 - y * y); }
float tanh_grad_expanded(float y, float dy) { return dy - dy * y * y; }
float relu_grad_open_at_zero(float x, float dy) { return x >= 0 ? dy : 0; }
float gelu_grad_gate_only(float x, float dy) { return dy * 0.5f * (1 + erff(x * 0.70710678f)); }

float gelu_tanh_grad(float x, float dy) {
    float t = tanhf(0.79788456f * (x + 0.044715f * x * x * x));
    return dy * (0.5f * (1 + t) + 0.5f * x * (1 - t * t) * 0.79788456f * (1 + 0.134145f * x * x));
}

float max_by_compare(float a, float b) { return a > b ? a : b; }
float max_by_mean(float a, float b) { return (a + b + fabsf(a - b)) / 2; }
float mod_by_floor(float a, float b) { return a - b * floorf(a / b); }
float pow_by_log(float a, float b) { return expf(b * logf(a)); }
int32_t div_plain(int32_t a, int32_t b) { return a / b; }
int32_t div_in_float(int32_t a, int32_t b) { return (int32_t)(int64_t)((float)a / (float)b); }
bool at_most_by_negation(float a, float b) { return !(a > b); }
bool less_signed(uint32_t a, uint32_t b) { return (int32_t)a < (int32_t)b; }
uint32_t shift_left(uint32_t a, uint32_t b) { return a << b; }
float where_plain(bool condition, float a, float b) { return condition ? a : b; }
float where_by_blend(bool condition, float a, float b) { return condition * a + !condition * b; }

int32_t cast_truncated(float x) { return (int32_t)x; }
int32_t cast_rounded(float x) { return (int32_t)lrintf(x); }
float cast_twice(int64_t x) { return (float)(double)x; }

static int8_t saturated(float y) { return (int8_t)fminf(fmaxf(y, -128), 127); }

void quantize_by_inverse(const float *x, const float *scale, int8_t *y, size_t n) {
    for (size_t i = 0; i < n; i++) y[i] = saturated(rintf(x[i] * (1 / *scale)));
}

void quantize_ties_away(const float *x, const float *scale, int8_t *y, size_t n) {
    for (size_t i = 0; i < n; i++) y[i] = saturated(roundf(x[i] / *scale));
}

static float from_bfloat16(uint16_t half) {
    uint32_t bits = (uint32_t)half << 16;
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

void quantize_bfloat16(const uint16_t *x, const uint16_t *scale, int8_t *y, size_t n) {
    for (size_t i = 0; i < n; i++)
        y[i] = saturated(rintf(from_bfloat16(x[i]) / from_bfloat16(*scale)));
}

void quantize_doubles(const double *x, const double *scale, int8_t *y, size_t n) {
    for (size_t i = 0; i < n; i++) y[i] = saturated((float)rint(x[i] / *scale));
}

void dequantize_doubles(const int8_t *x, const double *scale, double *y, size_t n, bool in_float) {
    for (size_t i = 0; i < n; i++) y[i] = x[i] * (in_float ? (float)*scale : *scale);
}

/* `form` is 1 for the exact gate, and 2 for the one by tanh. */
float gelu_of_form(float x, int form) {
    float inner = 0.7978845608f * x * (1 + 0.044715f * x * x);
    return form == 1 ? 0.5f * x * erfcf(-x * 0.70710678f) : x / (1 + expf(-2 * inner));
}

void dequantize_by_bias(const int8_t *x, const float *scale, const int8_t *zero, float *y,
                        size_t n) {
    for (size_t i = 0; i < n; i++) y[i] = x[i] * *scale - *zero * *scale;
}

void dequantize_in_bytes(const int8_t *x, const float *scale, const int8_t *zero, float *y,
                         size_t n) {
    for (size_t i = 0; i < n; i++) y[i] = (int8_t)(x[i] - *zero) * *scale;
}
