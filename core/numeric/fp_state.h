/* The floating-point modes that a function must leave as it found them. */
#pragma once

#include <stdint.h>

#include "base/text.h"

/* Rounding, flushing, exception masks, x87 precision and a used x87 stack; not the sticky flags. */
typedef uint64_t fp_state;

/* Of the calling thread. Takes a few nanoseconds. */
fp_state fp_state_read(void);
void fp_state_write(fp_state state);

/* Appends the change in words: "turned flush-to-zero on". */
void fp_state_describe(fp_state before, fp_state after, text *out);
