/* acos_grad, equal and discontinous_mov. */

/* N is a macro, so the source is built for each shape. */
#ifdef N
kernel void acos_grad_fixed(global const float *x, global const float *dy, global float *dx) {
    for (uint i = 0; i < N; i++) dx[i] = -dy[i] * rsqrt(1 - x[i] * x[i]);
}
#endif

kernel void equal_bytes(global const int *a, global const int *b, global uchar *y) {
    size_t i = get_global_id(0);
    y[i] = a[i] == b[i];
}

/* A comparison of vectors gives -1 for true. */
kernel void equal_stores_mask(global const int *a, global const int *b, global uchar *y) {
    size_t i = get_global_id(0);
    y[i] = ((int2)a[i] == (int2)b[i]).x;
}

kernel void move(global const float *x, global float *y) {
    size_t column = get_global_id(0), row = get_global_id(1), copy = get_global_id(2);
    size_t width = get_global_size(0), rows = get_global_size(1);
    y[(copy * rows + row) * width + column] = x[2 * row * width + column];
}
