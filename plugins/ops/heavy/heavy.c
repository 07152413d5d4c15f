/* The heavy operators: matrix products, attention, convolution, pools and rotary embedding. */
#include "heavy.h"

#include <opvet/plugin.h>

OPVET_OPERATORS(&matmul_operator, &gemm_operator);
