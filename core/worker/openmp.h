/* OpenMP's threads outlive a kernel, and keep whatever floating-point modes it gave them. */
#pragma once

#include "numeric/fp_state.h"

/* If a kernel has loaded an OpenMP runtime: puts each of its threads back to `expected`, and gives
 * the state of one that differed. Else it gives `expected`. */
fp_state openmp_restore_state(fp_state expected);
