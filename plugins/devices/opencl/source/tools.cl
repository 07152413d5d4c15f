/* The device's own kernels. */

/* Local memory keeps what the last work-group left in it, which is too often zeros. */
kernel void soil(local volatile uint *memory, uint words, uint junk) {
    for (uint i = get_local_id(0); i < words; i += get_local_size(0)) memory[i] = junk;
}

/* Each work-group reads its share of one buffer, and writes its share of the other. What it reads
 * is never all ones, but the compiler can't know. */
kernel void stream(global const uint4 *from, ulong reads, global uint4 *to, ulong writes) {
    ulong group = get_group_id(0), groups = get_num_groups(0), step = get_local_size(0);
    ulong read_share = (reads + groups - 1) / groups, write_share = (writes + groups - 1) / groups;
    ulong next = group * read_share + get_local_id(0), end = min((group + 1) * read_share, reads);
    ulong place = group * write_share + get_local_id(0),
          stop = min((group + 1) * write_share, writes);
    uint4 seen = 0;
    for (; next < end && place < stop; next += step, place += step) to[place] = from[next];
    for (; next < end; next += step) seen |= from[next];
    for (; place < stop; place += step) to[place] = seen;
    if ((seen.x & seen.y & seen.z & seen.w) == ~0u) to[0] = seen;
}
