/* Activations, and their gradients. */
#include "curves.h"
#include "gradients.h"
#include "rectifiers.h"

OPVET_OPERATORS(&relu_op, &leaky_relu_op, &prelu_op, &clip_op, &hard_sigmoid_op, &hard_swish_op,
                &elu_op, &celu_op, &sigmoid_op, &silu_op, &swiglu_op, &softplus_op, &mish_op,
                &softsign_op, &gelu_op, &relu_grad_op, &sigmoid_grad_op, &tanh_grad_op,
                &gelu_grad_op);
