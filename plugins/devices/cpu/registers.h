/* Calls a kernel, and checks that it left alone what the calling convention saves. The state is
 * static, so calls come from one thread and don't nest. Only x86-64 is checked. */
#pragma once

#include "cpu.h"

/* A function to call in place of `kernel`, with the same arguments and result. */
cpu_function *registers_guard(cpu_function *kernel);

/* y[i] = kernel(a[i], b[i]), for a count above 0. A kernel of one argument ignores `b`. */
void registers_map(cpu_function *kernel, opvet_dtype float32_or_64, size_t count, const void *a,
                   const void *b, void *y);

/* Tells what the calls since the last report changed, if anything. */
void registers_report(opvet_observation *seen);
