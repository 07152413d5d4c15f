/* Goes before a user's source, to run its work-items and work-groups in another order. OpenCL
 * promises none, but a CPU takes them by rising number, which hides a missing barrier wherever the
 * writer has the lower one.
 *
 * The order is backwards, but that items 1 and 2 go first. They show what the usual order would, in
 * loops that only this build unrolls. */
static inline size_t opvet_local_id(uint axis) {
    size_t size = get_local_size(axis), turn = get_local_id(axis);
    if (size < 4 || turn == size - 1) return size - 1 - turn;
    return turn < 2 ? turn + 1 : size + 1 - turn;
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

/* PoCL puts barriers of its own around each turn of a loop that has one, so it hides a barrier that
 * is missing before a tree of sums. Unrolled, the loop has only the user's. A tree's loop is told
 * by its header, which neither adds nor subtracts; to unroll longer ones would take seconds. Its
 * length follows from the work-group's size, so that must be a constant. */
#ifdef OPVET_LOCAL_X
#undef get_local_size
#define get_local_size(axis)                                                                       \
    ((size_t)((axis) == 0   ? OPVET_LOCAL_X                                                        \
              : (axis) == 1 ? OPVET_LOCAL_Y                                                        \
              : (axis) == 2 ? OPVET_LOCAL_Z                                                        \
                            : 1))

#define OPVET_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define OPVET_FOLD(value) (__builtin_constant_p(1) ? (value) : 1)
#define OPVET_TURNS(header)                                                                        \
    OPVET_FOLD(__builtin_strchr(header, '+') || __builtin_strchr(header, '-') ? 1 : 16)
#pragma clang diagnostic ignored "-Wpass-failed"

/* The outer loop takes any pragma of the user's. */
// clang-format off
#define for(...)                                                                                   \
    for (int opvet_once = 1; opvet_once; opvet_once = 0)                                           \
        OPVET_PRAGMA(unroll OPVET_TURNS(#__VA_ARGS__)) for (__VA_ARGS__)
// clang-format on
#endif
