/* mean_square over the last axis, in OpenCL C: a work-group for each row. Its size is a power of two. */
kernel void tree(global const float *x, global float *y, uint cols, local float *sums) {
    size_t item = get_local_id(0), row = get_group_id(0), items = get_local_size(0);
    float sum = 0;
    for (size_t i = item; i < cols; i += items) sum += x[row * cols + i] * x[row * cols + i];
    sums[item] = sum;
    for (size_t reach = items / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < reach) sums[item] += sums[item + reach];
    }
    if (item == 0) y[row] = sums[0] / cols;
}
