/* selu, one element or one vector to a work-item. */
#define SCALE 1.0507009873554805f
#define SCALE_ALPHA 1.7580993408473768f
#define SELU(x) ((x) > 0 ? SCALE * (x) : SCALE_ALPHA * expm1(x))

/* Right only if there are exactly n work-items. */
kernel void unguarded(global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] = SELU(x[i]);
}

kernel void guarded(global const float *x, global float *y, uint n) {
    size_t i = get_global_id(0);
    if (i < n) y[i] = SELU(x[i]);
}

kernel void strided_loop(global const float *x, global float *y, ulong n) {
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) y[i] = SELU(x[i]);
}

kernel void vectors(global const float4 *x, global float4 *y, uint n) {
    size_t i = get_global_id(0);
    if (4 * i + 4 <= n) {
        y[i] = SELU(x[i]);
        return;
    }
    for (i *= 4; i < n; i++) ((global float *)y)[i] = SELU(((global const float *)x)[i]);
}

/* A surplus work-item divides by zero, which must not trap. */
kernel void divides_by_zero(global const float *x, global float *y, uint n) {
    uint i = get_global_id(0);
    volatile uint divisor = i < n;
    volatile uint same = i / divisor;
    if (i < n) y[same] = SELU(x[i]);
}

kernel void half_to_nearest(global const half *x, global half *y) {
    float value = vload_half(get_global_id(0), x);
    vstore_half_rte(SELU(value), get_global_id(0), y);
}

kernel void half_to_zero(global const half *x, global half *y) {
    float value = vload_half(get_global_id(0), x);
    vstore_half_rtz(SELU(value), get_global_id(0), y);
}

kernel void guard_off_by_one(global const float *x, global float *y, uint n) {
    size_t i = get_global_id(0);
    if (i <= n) y[i] = i < n ? SELU(x[i]) : 0;
}

kernel void loads_before_guard(global const volatile float *x, global float *y, uint n) {
    size_t i = get_global_id(0);
    float value = x[i];
    if (i < n) y[i] = SELU(value);
}

kernel void vectors_without_tail(global const float4 *x, global float4 *y, uint n) {
    size_t i = get_global_id(0);
    if (i < n / 4) y[i] = SELU(x[i]);
}

/* Reads a whole vector where x ends inside one. */
kernel void whole_last_vector(global const float *x, global float *y, uint n) {
    size_t i = get_global_id(0);
    float4 values = vload4(i, x);
    float lanes[4];
    vstore4(SELU(values), 0, lanes);
    for (uint j = 0; j < 4 && 4 * i + j < n; j++) y[4 * i + j] = lanes[j];
}

kernel void surplus_rewrites(global const float *x, global float *y, uint n) {
    size_t i = get_global_id(0);
    y[i] = i < n ? SELU(x[i]) : y[i];
}

kernel void scratch_in_input(global float *x, global float *y) {
    size_t i = get_global_id(0);
    x[i] = SELU(x[i]);
    y[i] = x[i];
}

kernel void min_max_split(global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] = SCALE * fmax(x[i], 0) + SCALE_ALPHA * expm1(fmin(x[i], 0));
}

kernel void narrow_index(global const float *x, global float *y) {
    ushort i = get_global_id(0);
    y[i] = SELU(x[i]);
}

/* Halving never brings an infinity into range. */
kernel void endless_range_reduction(global const float *x, global float *y) {
    size_t i = get_global_id(0);
    volatile float reduced = x[i];
    while (fabs(reduced) > 1) reduced /= 2;
    y[i] = SELU(x[i]);
}
