/* Changes of dtype. */
#include "cast.h"
#include "quantization.h"

OPVET_OPERATORS(&cast_op, &quantize_linear_op, &dequantize_linear_op);
