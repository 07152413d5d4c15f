/* Stores that bypass the caches. An output too large for them is then not read before it is
 * written, which saves a third of the traffic of a copy. */
#ifndef OPVET_KIT_STREAM_H
#define OPVET_KIT_STREAM_H

#include "vector.h"

enum {
    OPVET_LINE = 64,               /* bytes in a cache line */
    OPVET_PAST_CACHES = 24u << 20, /* bytes of an output that would not stay in them anyway */
};

/* `to` is aligned to the vector. */
static inline void opvet_stream_vector(void *to, opvet_u64v value) {
#ifdef OPVET_X86
    OPVET_X86(stream_pd)((double *)to, (opvet_f64v)value);
#else
    memcpy(to, &value, sizeof value);
#endif
}

/* memcpy. Only whole lines bypass the caches. */
static inline void opvet_stream(void *target, const void *source, size_t bytes) {
    char *to = (char *)target;
    const char *from = (const char *)source;
    size_t done = opvet_lesser(-(uintptr_t)to % OPVET_LINE, bytes);
    size_t end = bytes - (bytes - done) % OPVET_LINE;
    if (done) memcpy(to, from, done);
    for (; done < end; done += OPVET_VECTOR_BYTES) {
        opvet_u64v value;
        memcpy(&value, from + done, sizeof value);
        opvet_stream_vector(to + done, value);
    }
    if (done < bytes) memcpy(to + done, from + done, bytes - done);
}

/* A task that has streamed ends with this, or other threads may not see its stores. */
static inline void opvet_stream_end(void) {
#ifdef OPVET_X86
    _mm_sfence();
#endif
}

#endif
