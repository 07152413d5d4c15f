/* Elementwise operators with ARITY inputs, up to 3. Before this comes
 *
 *     OPVET_FUNCTION reals formula(const reals *x);
 *
 * in which the inputs are followed by two attributes. The first CONDITIONS inputs are bools. The
 * output may be an input. */
#define FOR_INPUTS(k) _Pragma("unroll") for (uint k = 0; k < ARITY; k++)

/* Two reals, each in the low bits of a word. */
#define ATTRIBUTES ulong first_attribute, ulong second_attribute

OPVET_FUNCTION reals real_in(ulong bits) {
    union {
        ulong bits;
        real value;
    } word;
    word.bits = bits;
    return (reals)(word.value);
}

/* The first `count` lanes of a pack of input k. */
OPVET_FUNCTION element_pack gather_input(uint k, OPVET_GLOBAL const element *from, long start,
                                         long stride, ulong count) {
    if (k + 1 > CONDITIONS) return gather(from, start, stride, 0, count);
    OPVET_GLOBAL const uchar *truths = (OPVET_GLOBAL const uchar *)from;
    element_pack found;
    FOR_LANES(lane) found.at[lane] = lane < count ? truths[start + lane * stride] : 0;
    return found;
}

OPVET_FUNCTION result_pack apply(const element_pack *stored, ATTRIBUTES) {
    real_pack wide[ARITY], results;
    FOR_INPUTS(k) wide[k] = widen(stored[k]);
    FOR_PARTS(part) {
        reals x[ARITY + 2];
        FOR_INPUTS(k) x[k] = wide[k].parts[part];
        x[ARITY] = real_in(first_attribute);
        x[ARITY + 1] = real_in(second_attribute);
        results.parts[part] = formula(x);
    }
    return narrow(results);
}

/* A GPU moves bytes faster than it can work on each. A function of one byte has as many values as
 * a block has threads, so each thread computes one, and all look their elements up. */
#define HAS_TABLE (ARITY == 1 && LANES == 16 && THREADS == 256)

OPVET_FUNCTION result_pack look_up(OPVET_IN_SHARED const result *table, element_pack stored) {
    result_pack found;
    FOR_LANES(lane) found.at[lane] = table[(uchar)stored.at[lane]];
    return found;
}

/* All operands are dense, have `size` elements, and start on a pack. */
OPVET_KERNEL map_dense(OPVET_GLOBAL result *y, OPVET_GLOBAL const element *a,
                       OPVET_GLOBAL const element *b, OPVET_GLOBAL const element *c, ATTRIBUTES,
                       ulong share, ulong size) {
    OPVET_GLOBAL const element *inputs[3] = {a, b, c};
#if HAS_TABLE
    OPVET_SHARED result table[THREADS];
    element_pack own;
    FOR_LANES(lane) own.at[lane] = (element)OPVET_THREAD;
    table[OPVET_THREAD] = apply(&own, first_attribute, second_attribute).at[0];
    OPVET_BARRIER();
#define APPLY(stored) look_up(table, stored[0])
#else
#define APPLY(stored) apply(stored, first_attribute, second_attribute)
#endif
    FOR_SHARE(pack, share, (size + LANES - 1) / LANES) {
        ulong first = pack * LANES, left = size - first;
        element_pack stored[ARITY];
        if (left >= LANES) {
            FOR_INPUTS(k)
            stored[k] = k + 1 > CONDITIONS ? load_pack(inputs[k] + first)
                                           : gather_input(k, inputs[k], first, 1, LANES);
            store_pack(y + first, APPLY(stored));
        } else {
            FOR_INPUTS(k) stored[k] = gather_input(k, inputs[k], first, 1, left);
            scatter(y + first, 1, left, APPLY(stored));
        }
    }
}

/* Any strides, zero too. A pack lies along the innermost loop. Operand 0 of the nest is y. */
OPVET_KERNEL map_strided(OPVET_GLOBAL result *y, OPVET_GLOBAL const element *a,
                         OPVET_GLOBAL const element *b, OPVET_GLOBAL const element *c, ATTRIBUTES,
                         ulong share, ulong packs, const loop_nest nest) {
    OPVET_GLOBAL const element *inputs[3] = {a, b, c};
    ulong width = nest.sizes[0], packs_in_row = (width + LANES - 1) / LANES;
    FOR_SHARE(pack, share, packs) {
        ulong row = quotient(pack, packs_in_row), first = (pack - row * packs_in_row) * LANES;
        long offsets[1 + ARITY];
        offsets[0] = first * nest.strides[0][0];
        FOR_INPUTS(k) offsets[1 + k] = first * nest.strides[1 + k][0];
        nest_locate(&nest, 1, row, 1 + ARITY, offsets);
        element_pack stored[ARITY];
        FOR_INPUTS(k)
        stored[k] =
            gather_input(k, inputs[k], offsets[1 + k], nest.strides[1 + k][0], width - first);
        scatter(y + offsets[0], nest.strides[0][0], width - first,
                apply(stored, first_attribute, second_attribute));
    }
}
