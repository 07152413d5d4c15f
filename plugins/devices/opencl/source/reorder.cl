/* Goes before a user's source, to run its work-items and work-groups backwards. OpenCL promises
 * no order, but a CPU takes them by rising number, which hides a missing barrier wherever the
 * writer has the lower one. */
static inline size_t opvet_local_id(uint axis) {
    return get_local_size(axis) - 1 - get_local_id(axis);
}

static inline size_t opvet_group_id(uint axis) {
    return get_num_groups(axis) - 1 - get_group_id(axis);
}

static inline size_t opvet_global_id(uint axis) {
    return opvet_group_id(axis) * get_local_size(axis) + opvet_local_id(axis);
}

#undef get_local_id
#undef get_group_id
#undef get_global_id
#undef get_local_linear_id
#undef get_global_linear_id
#define get_local_id(axis) opvet_local_id(axis)
#define get_group_id(axis) opvet_group_id(axis)
#define get_global_id(axis) opvet_global_id(axis)
#define OPVET_LINEAR(id, size) ((id(2) * size(1) + id(1)) * size(0) + id(0))
#define get_local_linear_id() OPVET_LINEAR(get_local_id, get_local_size)
#define get_global_linear_id() OPVET_LINEAR(get_global_id, get_global_size)

/* These would still go by the true numbers. A source that uses one fails to build this way, and is
 * not reordered. */
#pragma GCC poison get_sub_group_id get_sub_group_local_id work_group_broadcast
#pragma GCC poison work_group_scan_inclusive_add work_group_scan_exclusive_add
#pragma GCC poison work_group_scan_inclusive_min work_group_scan_exclusive_min
#pragma GCC poison work_group_scan_inclusive_max work_group_scan_exclusive_max
#pragma GCC poison sub_group_broadcast sub_group_shuffle sub_group_shuffle_up sub_group_shuffle_down
#pragma GCC poison sub_group_scan_inclusive_add sub_group_scan_exclusive_add
