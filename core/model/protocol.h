/* What the supervisor and a worker say to each other, on a socket and on a page that they share. */
#pragma once

#include <stdatomic.h>

#include "base/vigil.h"
#include "base/wire.h"
#include "model/case.h"

/* The descriptors that a worker is started with. */
enum { WORKER_SOCKET = 198, WORKER_BOARD = 199 };

/* A request is its kind, the plugins to load first, and what is listed here. A reply is a cause, or
 * NULL and what follows the arrow. */
typedef enum request_kind {
    REQUEST_DISCOVER,  /* -> warnings, operators, device types, the default type */
    REQUEST_LIST,      /* whether of devices -> text */
    REQUEST_DESCRIBE,  /* an operator's name -> text */
    REQUEST_REFERENCE, /* a test -> nothing */
    REQUEST_CONTENTS,  /* a plugin's path -> the operators that it has or serves, its devices */
    REQUEST_CONFORM,   /* a test with an operator, or else a device -> what was checked */
    REQUEST_CHECK,     /* a test, whether it was named -> its plugins; then for each dtype: the
                          dtype, whether it is exact, whether it gives bool, why it is skipped,
                          whether that is excused */
    REQUEST_OPEN, /* a test, whether to survey it -> why it is skipped; or NULL, cases left out,
 the hash of the plan, variants left out, chunks */
    REQUEST_RUN,  /* a chunk -> whether the test goes on, the rest; results on the board */
    REQUEST_ONE,  /* a case, a folder to dump it in -> nothing; its result on the board */

    /* For timing, on the open test. */
    REQUEST_SPACE,    /* -> the variant to tune; then each of its parameters and their values */
    REQUEST_TIMED,    /* parameters' values, whether one size will do -> the cases to time */
    REQUEST_TIME,     /* a timing order -> a result, then its samples */
    REQUEST_ROOFLINE, /* bytes read and written -> bytes and operations a second */
} request_kind;

/* Empties `out` and starts a request in it. `plugins` may be NULL. */
void protocol_start(text *out, request_kind kind, const strings *plugins);

/* A case in a plan. */
typedef struct position {
    uint64_t entry, ordinal;
} position;

typedef struct chunk {
    position from;
    uint64_t end; /* the entry after its last */
    bool runs_alone;
    uint64_t cost;  /* an estimate, to weigh it against the others */
    uint64_t bytes; /* of its tensors, if they are large */
} chunk;

void chunk_put(text *out, const chunk *range);
chunk chunk_get(wire *in);

typedef enum phase {
    PHASE_IDLE,
    PHASE_LOADING,  /* the plugin whose path is in `subject` */
    PHASE_PLANNING, /* `infer`, `cases`, or a device's hooks */
    PHASE_BUILDING, /* and loading a kernel */
    PHASE_GENERATING,
    PHASE_LAUNCHING,
    PHASE_JUDGING,
} phase;

/* Where a tensor lies, for the supervisor to explain a fault's address. */
typedef struct landmark {
    label name;
    uintptr_t start, memory_start;
    size_t bytes, memory_bytes, element_size;
    bool is_input;
} landmark;

enum { BOARD_LANDMARKS = 24, BOARD_RESULT_BYTES = 256 << 10, LARGEST_RESULT = 32 << 10 };

/* The shared page outlives a worker that crashes or is killed. The supervisor trusts none of it. */
typedef struct board {
    /* From the supervisor, before the worker starts. */
    size_t jobs;
    bool has_preload;

    vigil clock; /* the supervisor winds it */
    _Atomic phase phase;
    _Atomic double deadline; /* on that clock; 0 for none */
    double time_limit;
    double allowance; /* beyond it, while a device compiles or watches the kernel */
    position at;
    bool has_case;

    uintptr_t stack_start; /* of the worker's main thread */

    /* From the handler of a fatal signal. */
    int signal, signal_code;
    uintptr_t address;
    int access; /* 'r', 'w', or 0 if unknown */

    /* From a device that a kernel left unusable. */
    label fatal_fault;
    char fatal_detail[256];

    size_t landmark_count;
    landmark landmarks[BOARD_LANDMARKS];
    char subject[CASE_MAX_TEXT]; /* the current case, or a plugin's path */
    _Atomic size_t result_bytes;
    char results[BOARD_RESULT_BYTES];
} board;

/* Appends "y[25], past the end of its 25 elements" or the like. */
void landmark_explain(const landmark *mark, uintptr_t address, text *out);
