#include "stream.h"

#include <opvet/kit/stream.h>

#if defined(OPVET_BUILD_AVX512)
#define STREAM_LOOPS stream_avx512
#elif defined(OPVET_BUILD_AVX2)
#define STREAM_LOOPS stream_avx2
#else
#define STREAM_LOOPS stream_baseline
#endif

enum {
    MOST_STREAMS = 4, /* a core fetches several streams faster than one */
    CHAINS = 12,      /* enough independent operations to fill two pipes */
};

/* Does `count` steps, each of which reads from some streams and may write to one. */
OPVET_INLINE void run_streams(const opvet_u64v *from, size_t streams, opvet_u64v *to, bool writes,
                              bool bypasses, size_t count) {
    opvet_u64v all = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        opvet_u64v value = {1};
        for (size_t k = 0; k < streams; k++) value ^= from[k * count + i];
        if (!writes)
            all ^= value;
        else if (bypasses)
            opvet_stream_vector(&to[i], value);
        else
            to[i] = value;
    }
    volatile opvet_u64v used = all;
    (void)used;
}

OPVET_INLINE void move_vectors(const opvet_u64v *from, size_t read, opvet_u64v *to, size_t written,
                               bool bypasses) {
    size_t paired = opvet_lesser(read, written), streams = read >= 2 * written ? 2 : 1;
    if (streams == 2)
        run_streams(from, 2, to, true, bypasses, paired);
    else
        run_streams(from, 1, to, true, bypasses, paired);
    size_t done = streams * paired;
    run_streams(from + done, MOST_STREAMS, NULL, false, false, (read - done) / MOST_STREAMS);
    run_streams(NULL, 0, to + paired, true, bypasses, written - paired);
}

static void move(const char *from, size_t read, char *to, size_t written, bool bypasses) {
    read /= OPVET_VECTOR_BYTES, written /= OPVET_VECTOR_BYTES;
    if (bypasses)
        move_vectors((const void *)from, read, (void *)to, written, true);
    else
        move_vectors((const void *)from, read, (void *)to, written, false);
}

/* Each chain tends to 2, so no value becomes subnormal or infinite. */
#define DEFINE_CHAINS(name, vector)                                                                \
    static void name(size_t rounds) {                                                              \
        volatile vector used = (vector){0} + 1;                                                    \
        vector chains[CHAINS], one = used, half = one / 2;                                         \
        for (int k = 0; k < CHAINS; k++) chains[k] = used;                                         \
        for (size_t i = 0; i < rounds; i++)                                                        \
            _Pragma("GCC unroll 12") for (int k = 0; k < CHAINS; k++) chains[k] =                  \
                opvet_fma(chains[k], half, one);                                                   \
        for (int k = 0; k < CHAINS; k++) used = chains[k];                                         \
    }

DEFINE_CHAINS(multiply_add_narrow, opvet_f32v)
DEFINE_CHAINS(multiply_add_wide, opvet_f64v)

static double multiply_add(bool is_wide, size_t rounds) {
    (is_wide ? multiply_add_wide : multiply_add_narrow)(rounds);
    return 2.0 * CHAINS * (is_wide ? OPVET_F64_LANES : OPVET_F32_LANES) * (double)rounds;
}

const stream_loops STREAM_LOOPS = {move, multiply_add};
