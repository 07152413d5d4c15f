/* Walks a loop_nest. */

/* Adds to each of `count` offsets what the `index`-th position of the loops from `axis` on does. */
OPVET_FUNCTION void nest_locate(const loop_nest *nest, uint axis, ulong index, uint count,
                                long *offsets) {
    for (; axis < nest->rank; axis++) {
        ulong outer = axis + 1 < nest->rank ? quotient(index, nest->sizes[axis]) : 0;
        long place = index - outer * nest->sizes[axis];
        _Pragma("unroll") for (uint k = 0; k < count; k++) offsets[k] +=
            place * nest->strides[k][axis];
        index = outer;
    }
}
