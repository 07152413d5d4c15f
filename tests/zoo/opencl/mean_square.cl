/* mean_square over the last axis: a work-group of GROUP work-items for each row. */
#define GROUP 64
#define ITEM get_local_id(0)
#define ROW get_group_id(0)
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)

static float own_sum(global const float *x, uint cols) {
    float sum = 0;
    for (uint i = ITEM; i < cols; i += GROUP) sum += x[ROW * cols + i] * x[ROW * cols + i];
    return sum;
}

#define ATOMIC_ADD(space, target, value)                                                           \
    for (uint seen = as_uint(*(target)), found;                                                    \
         (found = atomic_cmpxchg((space volatile uint *)(target), seen,                            \
                                 as_uint(as_float(seen) + (value)))) != seen;)                     \
    seen = found

static void add_up(local float *sums) {
    BARRIER();
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        if (ITEM < reach) sums[ITEM] += sums[ITEM + reach];
        BARRIER();
    }
}

kernel void tree(global const float *x, global float *y, uint cols, local float *sums) {
    sums[ITEM] = own_sum(x, cols);
    add_up(sums);
    if (ITEM == 0) y[ROW] = sums[0] / cols;
}

/* The last work-item adds up what all have left in a scratch buffer. */
kernel void through_scratch(global const float *x, global float *y, global float *sums, uint cols) {
    sums[get_global_id(0)] = own_sum(x, cols);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (ITEM < GROUP - 1) return;
    float total = 0;
    for (uint i = 0; i < GROUP; i++) total += sums[ROW * GROUP + i];
    y[ROW] = total / cols;
}

/* Right if y starts as zeros. */
kernel void global_atomics(global const float *x, global float *y, uint cols) {
    float part = own_sum(x, cols) / cols;
    ATOMIC_ADD(global, y + ROW, part);
}

kernel void local_atomics(global const float *x, global float *y, uint cols) {
    local float total;
    if (ITEM == 0) total = 0;
    BARRIER();
    float part = own_sum(x, cols);
    ATOMIC_ADD(local, &total, part);
    BARRIER();
    if (ITEM == 0) y[ROW] = total / cols;
}

kernel void local_total_unzeroed(global const float *x, global float *y, uint cols) {
    local float total;
    float part = own_sum(x, cols);
    ATOMIC_ADD(local, &total, part);
    BARRIER();
    if (ITEM == 0) y[ROW] = total / cols;
}

/* Zeroing after use leaves the memory clean for the next group, but not for the first. */
kernel void local_total_zeroed_late(global const float *x, global float *y, uint cols) {
    local volatile float total;
    float part = own_sum(x, cols);
    ATOMIC_ADD(local, &total, part);
    BARRIER();
    if (ITEM > 0) return;
    y[ROW] = total / cols;
    total = 0;
}

kernel void idle_slots_unzeroed(global const float *x, global float *y, uint cols) {
    local float sums[GROUP];
    if (ITEM < cols) sums[ITEM] = own_sum(x, cols);
    add_up(sums);
    if (ITEM == 0) y[ROW] = sums[0] / cols;
}

kernel void no_barrier_after_zeroing(global const float *x, global float *y, uint cols) {
    local float total;
    if (ITEM == 0) total = 0;
    float part = own_sum(x, cols);
    ATOMIC_ADD(local, &total, part);
    BARRIER();
    if (ITEM == 0) y[ROW] = total / cols;
}

kernel void no_barrier_before_tree(global const float *x, global float *y, uint cols) {
    local float sums[GROUP];
    sums[ITEM] = own_sum(x, cols);
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        if (ITEM < reach) sums[ITEM] += sums[ITEM + reach];
        BARRIER();
    }
    if (ITEM == 0) y[ROW] = sums[0] / cols;
}

kernel void no_barrier_in_tree(global const float *x, global float *y, uint cols) {
    local float sums[GROUP];
    sums[ITEM] = own_sum(x, cols);
    BARRIER();
    for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2)
        if (ITEM < reach) sums[ITEM] += sums[ITEM + reach];
    if (ITEM == 0) y[ROW] = sums[0] / cols;
}

kernel void no_barrier_before_last(global const float *x, global float *y, uint cols) {
    local float sums[GROUP];
    sums[ITEM] = own_sum(x, cols);
    if (ITEM < GROUP - 1) return;
    float total = 0;
    for (uint i = 0; i < GROUP; i++) total += sums[i];
    y[ROW] = total / cols;
}

/* Over all of x. No barrier can make the other groups wait for the first. */
kernel void first_group_zeroes(global const float *x, global float *y, uint size) {
    if (get_global_id(0) == 0) *y = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    float sum = 0;
    for (uint i = get_global_id(0); i < size; i += get_global_size(0)) sum += x[i] * x[i];
    float part = sum / size;
    ATOMIC_ADD(global, y, part);
}
