/* Random words: Random123's Philox4x32, with a counter in each 64-bit lane.
 *
 * The key is the seed, and counter n is {low half of n, high half of n, stream, plane}. Group g has
 * counters 8g to 8g + 7: first outputs 0 and 1 of each of them, then outputs 2 and 3 of each. */
#include <Random123/philox.h>

#include "numeric/isa/isa.h"
#include "numeric/isa/lanes.h"

enum {
    ROUNDS = 8, /* the fewest with no known statistical flaw, says philox.h */
    GROUP_COUNTERS = GROUP / 4,
    CHAINS = 4, /* run side by side, to hide a round's latency */
    STEP_COUNTERS = CHAINS * REAL_LANES,
    STEP_WORDS = 4 * STEP_COUNTERS,
};

_Static_assert(CHUNK % STEP_WORDS == 0 && STEP_WORDS % GROUP == 0, "steps must fill a chunk");

/* Only the low half of each lane counts. */
typedef struct philox_state {
    real_bits word[4];
} philox_state;

INLINE philox_state philox_round(philox_state in, const real_bits key[2]) {
    real_bits first = multiply_low_words(in.word[0], (real_bits){0} + PHILOX_M4x32_0);
    real_bits second = multiply_low_words(in.word[2], (real_bits){0} + PHILOX_M4x32_1);
    return (philox_state){
        {(second >> 32) ^ in.word[1] ^ key[0], second, (first >> 32) ^ in.word[3] ^ key[1], first}};
}

INLINE void store_outputs(philox_state out, size_t counter, uint32_t *words) {
    uint32_t *target = words + counter / GROUP_COUNTERS * GROUP + counter % GROUP_COUNTERS * 2;
    reals_store(target, (reals)((out.word[0] & UINT32_MAX) | out.word[1] << 32));
    reals_store(target + GROUP / 2, (reals)((out.word[2] & UINT32_MAX) | out.word[3] << 32));
}

void isa_philox(random_source source, uint64_t first, size_t count, uint32_t *words) {
    const real_bits zero = {0};
    real_bits keys[ROUNDS][2];
    for (uint64_t round = 0; round < ROUNDS; round++) {
        keys[round][0] = zero + (source.seed + round * PHILOX_W32_0);
        keys[round][1] = zero + ((source.seed >> 32) + round * PHILOX_W32_1);
    }
    real_bits next = zero;
    for (int lane = 0; lane < REAL_LANES; lane++) next[lane] = lane;
    next += first / 4;

    size_t counters = ceil_div(count, GROUP) * GROUP_COUNTERS;
    for (size_t done = 0; done < counters; done += STEP_COUNTERS) {
        philox_state states[CHAINS];
        for (size_t i = 0; i < CHAINS; i++, next += (uint64_t)REAL_LANES) {
            states[i] =
                (philox_state){{next, next >> 32, zero + source.stream, zero + source.plane}};
        }
#pragma GCC unroll 8
        for (size_t round = 0; round < ROUNDS; round++) {
            for (size_t i = 0; i < CHAINS; i++) states[i] = philox_round(states[i], keys[round]);
        }
        for (size_t i = 0; i < CHAINS; i++) store_outputs(states[i], done + i * REAL_LANES, words);
    }
}

void isa_random(uint64_t seed, uint32_t stream, uint64_t first, size_t count, uint32_t *words) {
    _Alignas(VECTOR_BYTES) uint32_t chunk[CHUNK];
    for (size_t done = 0; done < count;) {
        size_t skip = (first + done) % GROUP;
        size_t part = size_min(count - done, CHUNK - skip);
        bool is_direct = !skip && part >= STEP_WORDS;
        if (is_direct) part -= part % STEP_WORDS;
        isa_philox((random_source){seed, stream, 0}, first + done - skip, skip + part,
                   is_direct ? words + done : chunk);
        for (size_t i = 0; !is_direct && i < part; i++) words[done + i] = chunk[skip + i];
        done += part;
    }
}
