/* Elements are moved as bits. `kept` of them make one copy, in slices of `slice`. */

OPVET_FUNCTION element_pack load_evens(OPVET_GLOBAL const element *from) {
    element_pack low = load_pack(from), high = load_pack(from + LANES), evens;
    FOR_LANES(lane)
    evens.at[lane] = lane < LANES / 2 ? low.at[2 * lane % LANES] : high.at[2 * lane % LANES];
    return evens;
}

OPVET_FUNCTION element_pack load_kept(OPVET_GLOBAL const element *x, ulong first, ulong left,
                                      ulong slice, bool is_aligned) {
    /* After the last kept element there may be no skipped one to load. */
    if (is_aligned && slice == 1 && left > LANES) return load_evens(x + 2 * first);
    ulong skipped = quotient(first, slice) * slice, place = first - skipped;
    if (is_aligned && slice % LANES == 0) return load_pack(x + first + skipped);
    element_pack found;
    FOR_LANES(lane) {
        found.at[lane] = lane < left ? x[2 * skipped + place] : 0;
        if (++place == slice) skipped += slice, place = 0;
    }
    return found;
}

OPVET_KERNEL move_slices(OPVET_GLOBAL result *y, OPVET_GLOBAL const element *x, ulong share,
                         ulong kept, ulong slice, ulong is_aligned) {
    FOR_SHARE(pack, share, (kept + LANES - 1) / LANES) {
        ulong first = pack * LANES, left = kept - first;
        element_pack found = load_kept(x, first, left, slice, is_aligned);
        result_pack moved;
        FOR_LANES(lane) moved.at[lane] = found.at[lane];
        if (is_aligned && left >= LANES)
            store_pack(y + first, moved);
        else
            scatter(y + first, 1, left, moved);
        if (is_aligned && kept % LANES == 0)
            store_pack(y + kept + first, moved);
        else
            scatter(y + kept + first, 1, left, moved);
    }
}
