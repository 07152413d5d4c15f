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

kernel void local_sum_not_atomic(global const float *x, global float *y, uint cols) {
    local float total;
    if (ITEM == 0) total = 0;
    BARRIER();
    total += own_sum(x, cols);
    BARRIER();
    if (ITEM == 0) y[ROW] = total / cols;
}

/* The group's share of the mean over all of x. */
static float group_share(global const float *x, uint size, local float *sums) {
    float sum = 0;
    for (uint i = get_global_id(0); i < size; i += get_global_size(0)) sum += x[i] * x[i];
    sums[ITEM] = sum;
    add_up(sums);
    return sums[0] / size;
}

kernel void groups_sum_not_atomic(global const float *x, global float *y, uint size) {
    local float sums[GROUP];
    float share = group_share(x, size, sums);
    if (ITEM == 0) *y += share;
}

/* The group that is done last adds up the shares. Each of its work-items writes the same total. */
kernel void last_group_adds(global const float *x, global float *y, uint size, global float *shares,
                            global uint *done) {
    local float sums[GROUP];
    local bool is_last;
    float share = group_share(x, size, sums);
    if (ITEM == 0) {
        shares[get_group_id(0)] = share;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        is_last = atomic_inc(done) == get_num_groups(0) - 1;
    }
    BARRIER();
    float total = 0;
    for (uint i = 0; is_last && i < get_num_groups(0); i++) total += shares[i];
    if (is_last) *y = total;
}

/* Between two barriers, work-items here meet in each way that does no harm. */
kernel void harmless_sharing(global const float *x, global float *y, uint cols) {
    local float2 pairs[GROUP / 2];
    local float *sums = (local float *)pairs, mean;
    local int any;
    if (ITEM == 0) any = 0;
    BARRIER();
    float sum = own_sum(x, cols);
    if (!any && sum != 0) any = 1;
    if (ITEM % 2)
        pairs[ITEM / 2].y = sum;
    else
        pairs[ITEM / 2].x = sum;
    BARRIER();
    for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        sums[ITEM] = ITEM < reach ? sums[ITEM] + sums[ITEM + reach] : sums[ITEM];
        BARRIER();
    }
    mean = (any ? sums[0] : 0) / cols;
    y[ROW] = mean;
}

/* With one tile, the next turn fills it while others still read it. With two it is right. */
static void add_tiles(global const float *x, global float *y, uint cols, uint count,
                      local float (*tiles)[GROUP]) {
    float sum = 0;
    for (uint start = 0; start < cols; start += GROUP) {
        local float *tile = tiles[start / GROUP % count];
        tile[ITEM] = start + ITEM < cols ? x[ROW * cols + start + ITEM] : 0;
        BARRIER();
        for (uint i = 0; i < GROUP; i++) sum += tile[i] * tile[i];
    }
    if (ITEM == 0) y[ROW] = sum / cols;
}

kernel void tiled(global const float *x, global float *y, uint cols, uint count) {
    local float tiles[2][GROUP];
    add_tiles(x, y, cols, count, tiles);
}

kernel void short_local_array(global const float *x, global float *y, uint cols) {
    local float sums[GROUP - 1];
    sums[ITEM] = own_sum(x, cols);
    add_up(sums);
    if (ITEM == 0) y[ROW] = sums[0] / cols;
}

/* Only work-items that have an element wait, as if the others were done. */
kernel void barrier_for_some(global const float *x, global float *y, uint cols) {
    local float sums[GROUP];
    sums[ITEM] = own_sum(x, cols);
    if (ITEM < cols) BARRIER();
    add_up(sums);
    if (ITEM == 0) y[ROW] = sums[0] / cols;
}

/* Each step takes the next of 4 fetched elements, up to element `last`. */
kernel void fetches_ahead(global const float *x, global float *y, uint cols, uint last) {
    local float sums[GROUP];
    float sum = 0, fetched[4];
    for (uint start = 4 * ITEM; start < cols; start += 4 * GROUP) {
        for (uint i = 0; i < 4; i++) fetched[i] = start + i < cols ? x[ROW * cols + start + i] : 0;
        float next = fetched[0];
        for (uint i = 1; i <= 4; i++) sum += next * next, next = fetched[min(i, last)];
    }
    sums[ITEM] = sum;
    add_up(sums);
    if (ITEM == 0) y[ROW] = sums[0] / cols;
}

/* Atomics order the group's own sum, and nothing orders those of the groups. */
kernel void atomic_only_in_the_group(global const float *x, global float *y, uint size) {
    local float total;
    if (ITEM == 0) total = 0;
    BARRIER();
    float sum = 0;
    for (uint i = get_global_id(0); i < size; i += get_global_size(0)) sum += x[i] * x[i];
    ATOMIC_ADD(local, &total, sum);
    BARRIER();
    if (ITEM == 0) *y += total / size;
}

/* It counts the work-items as they come, which makes none wait. */
kernel void counted_sum_not_atomic(global const float *x, global float *y, uint cols) {
    local float total;
    local uint count;
    if (ITEM == 0) total = count = 0;
    BARRIER();
    atomic_inc(&count);
    total += own_sum(x, cols);
    BARRIER();
    if (ITEM == 0) y[ROW] = total / cols * (count / GROUP);
}

/* `tiled`, after so many idle steps that a launch is long. */
kernel void tiled_slowly(global const float *x, global float *y, uint cols, uint count, uint steps) {
    uint idle = cols;
    for (uint i = 0; ITEM == 0 && i < steps; i++) idle = idle * idle + i;
    local float tiles[2][GROUP];
    if (idle == 1) tiles[0][0] = 0;
    BARRIER();
    add_tiles(x, y, cols, count, tiles);
}

/* Its two ends are alike, and only one lies behind a barrier. */
kernel void returns_early(global const float *x, global float *y, uint cols, local float *sums) {
    uint item = ITEM, row = ROW;
    if (cols == 0) {
        if (item == 0) y[row] = NAN;
        return;
    }
    x += (size_t)row * cols;
    float sum = 0;
    for (uint i = item; i < cols; i += GROUP) sum += x[i] * x[i];
    sums[item] = sum;
    BARRIER();
    for (uint reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        if (item < reach) sums[item] += sums[item + reach];
        BARRIER();
    }
    sum = sums[0];
    if (item == 0) y[row] = sum / cols;
}
