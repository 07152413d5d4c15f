/* The heavy operators: matrix products, attention, convolution, pools and rotary embedding. */
#include "heavy.h"

#include <opvet/plugin.h>

OPVET_OPERATORS(&matmul_operator, &gemm_operator, &attention_operator, &conv_operator,
                &max_pool_operator, &average_pool_operator, &rotary_embedding_operator);
