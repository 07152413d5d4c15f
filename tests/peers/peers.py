"""opvet's operators in PyTorch's terms, with their inputs in order and their attributes by name.

Gradients come from autograd in AUTOGRAD, and from the backward kernels in PEERS.
"""

import functools
import inspect
import math

import numpy as np
import torch
from torch.nn import functional

aten = torch.ops.aten


def listed(value):
    return [value] if isinstance(value, int) else list(value)


def reduction(function):
    """PyTorch takes an empty list of axes for all of them, where NumPy and opvet take none."""

    def reduce(x, axis=None, keepdims=False):
        axes = list(range(x.ndim)) if axis is None else listed(axis)
        return function(x, axes, keepdims) if axes else function(x[None], [0], False)

    return reduce


def product(x, axes, keepdims):
    for axis in sorted((axis % x.ndim for axis in axes), reverse=True):
        x = x.prod(axis, keepdims)
    return x


def arg_extreme(function):
    def find(x, axis=None, keepdims=False, ties="any"):
        if isinstance(axis, list):
            (axis,) = axis
        if ties != "last":
            return function(x, axis, keepdims)
        if axis is None:
            return x.numel() - 1 - function(x.flip(list(range(x.ndim))), None, keepdims)
        return x.shape[axis] - 1 - function(x.flip(axis), axis, keepdims)

    return find


def cum_sum(x, axis=-1, exclusive=False, reverse=False):
    if reverse:
        return cum_sum(x.flip(axis), axis, exclusive).flip(axis)
    if exclusive:
        x = torch.cat((torch.zeros_like(x.narrow(axis, 0, 1)), x), axis).narrow(
            axis, 0, x.shape[axis]
        )
    return x.cumsum(axis)


def hard_sigmoid(x, alpha=0.2, beta=0.5):
    return (x * alpha + beta).clamp(0, 1)


def clip(x, min=None, max=None):
    if not x.is_floating_point():
        info = torch.iinfo(x.dtype)
        min, max = (v if v is None else sorted((info.min, int(v), info.max))[1] for v in (min, max))
    return x if min is None and max is None else x.clamp(min, max)


def is_inf(x, detect_negative=True, detect_positive=True):
    if detect_negative and detect_positive:
        return x.isinf()
    return x.isneginf() & detect_negative | x.isposinf() & detect_positive


def layer_norm(x, gamma, beta, axis=-1, epsilon=1e-5):
    return functional.layer_norm(x, x.shape[axis:], gamma, beta, epsilon)


def rms_norm(x, gamma, axis=-1, epsilon=1e-5):
    return functional.rms_norm(x, x.shape[axis:], gamma, epsilon)


def backward(function, x, dy):
    x = x.detach().requires_grad_()
    return torch.autograd.grad(function(x), x, dy)[0]


def layer_norm_grad(x, gamma, dy, axis=-1, epsilon=1e-5):
    return backward(lambda x: layer_norm(x, gamma, None, axis, epsilon), x, dy)


def rms_norm_grad(x, gamma, dy, axis=-1, epsilon=1e-5):
    return backward(lambda x: rms_norm(x, gamma, axis, epsilon), x, dy)


def gemm(a, b, c=None, alpha=1, beta=1, trans_a=False, trans_b=False):
    a, b = a.T if trans_a else a, b.T if trans_b else b
    if c is None:
        c, beta = a.new_zeros(()), 0
    return torch.addmm(c, a, b, alpha=alpha, beta=beta)


def per_axis(value, rank):
    return listed(value) * (rank // len(listed(value)))


def window_pads(x, window, strides, pads, dilations, auto_pad):
    """What comes before each spatial axis, and what after."""
    rank = x.ndim - 2
    if auto_pad in {"notset", "valid"}:
        pads = per_axis(pads if auto_pad == "notset" else 0, 2 * rank)
        return pads[:rank], pads[rank:]
    totals = [
        max(0, (-(length // -stride) - 1) * stride + (size - 1) * dilation + 1 - length)
        for length, size, stride, dilation in zip(x.shape[2:], window, strides, dilations)
    ]
    less, more = [total // 2 for total in totals], [total - total // 2 for total in totals]
    return (less, more) if auto_pad == "same_upper" else (more, less)


def pad_last(x, before, after, mode="constant", value=None):
    return functional.pad(
        x, [n for pair in zip(before[::-1], after[::-1]) for n in pair], mode, value
    )


def conv(x, w, b=None, strides=1, pads=0, dilations=1, auto_pad="notset", group=1):
    rank = x.ndim - 2
    strides, dilations = per_axis(strides, rank), per_axis(dilations, rank)
    before, after = window_pads(x, w.shape[2:], strides, pads, dilations, auto_pad)
    if not x.shape[1]:  # PyTorch would drop the filters
        x, w = (
            each.new_zeros(each.shape[0], n, *each.shape[2:]) for each, n in ((x, group), (w, 1))
        )
    if before != after:
        x, before = pad_last(x, before, after), 0
    return getattr(functional, f"conv{rank}d")(x, w, b, strides, before, dilations, group)


class Windows:
    """A pool's geometry. PyTorch's pools take only even pads, of half a window at most."""

    def __init__(self, x, kernel_shape, strides, pads, dilations, auto_pad, ceil_mode):
        self.rank, self.lengths = x.ndim - 2, x.shape[2:]
        self.sizes, self.strides, self.dilations = (
            per_axis(each, self.rank) for each in (kernel_shape, strides, dilations)
        )
        self.before, self.after = window_pads(
            x, self.sizes, self.strides, pads, self.dilations, auto_pad
        )
        self.ceil_mode = ceil_mode and auto_pad == "notset"
        self.is_native = self.before == self.after and all(
            2 * pad <= size <= length
            for pad, size, length in zip(self.before, self.sizes, self.lengths)
        )

    def native(self, kind, x, *more):
        function = getattr(functional, f"{kind}_pool{self.rank}d")
        return function(x, self.sizes, self.strides, self.before, *more)

    def unfold(self, x, padding, overhang):
        """Each window's elements, along a new last axis."""
        x = pad_last(x, self.before, self.after, value=padding)
        x = pad_last(x, [0] * self.rank, self.strides, value=overhang)
        for i, (stride, dilation) in enumerate(zip(self.strides, self.dilations)):
            span = (self.sizes[i] - 1) * dilation + 1
            steps = (self.lengths[i] + self.before[i] + self.after[i] - span) / stride
            last = math.ceil(steps) if self.ceil_mode else math.floor(steps)
            last -= self.ceil_mode and last * stride >= self.lengths[i] + self.before[i]
            x = x.unfold(2 + i, span, stride).narrow(2 + i, 0, last + 1)[..., ::dilation]
        return x.flatten(-self.rank)


def max_pool(x, kernel_shape=2, strides=1, pads=0, dilations=1, auto_pad="notset", ceil_mode=False):
    windows = Windows(x, kernel_shape, strides, pads, dilations, auto_pad, ceil_mode)
    if windows.is_native and x.is_floating_point():
        return windows.native("max", x, windows.dilations, windows.ceil_mode)
    least = -math.inf if x.is_floating_point() else torch.iinfo(x.dtype).min
    return windows.unfold(x, least, least).amax(-1)


def average_pool(
    x,
    kernel_shape=2,
    strides=1,
    pads=0,
    dilations=1,
    auto_pad="notset",
    ceil_mode=False,
    count_include_pad=False,
):
    windows = Windows(x, kernel_shape, strides, pads, dilations, auto_pad, ceil_mode)
    wide = torch.promote_types(x.dtype, torch.float32)
    if (
        windows.is_native
        and set(windows.dilations) == {1}
        and (windows.rank < 3 or x.dtype == wide)
    ):
        return windows.native("avg", x, windows.ceil_mode, count_include_pad)
    counts = windows.unfold(torch.ones_like(x), count_include_pad, 0).sum(-1, dtype=wide)
    return windows.unfold(x, 0, 0).sum(-1, dtype=wide) / counts


def attention(
    q, k, v, mask=None, bool_mask=None, scale=None, is_causal=False, causal_corner="top_left"
):
    if q.ndim < 4:
        return attention(
            q[None], k[None], v[None], mask, bool_mask, scale, is_causal, causal_corner
        )[0]
    queries, keys = q.shape[-2], k.shape[-2]
    diagonal = 0 if causal_corner == "top_left" else keys - queries
    if is_causal and (diagonal or mask is not None or bool_mask is not None):
        seen = torch.ones(queries, keys, dtype=torch.bool).tril(diagonal)
        bool_mask, is_causal = seen if bool_mask is None else seen & bool_mask, False
    if bool_mask is not None:
        mask = bool_mask if mask is None else torch.where(bool_mask, mask, -math.inf)
    if mask is not None:
        mask = mask.expand(*q.shape[:-1], keys)
    return functional.scaled_dot_product_attention(
        q, k, v, mask, is_causal=is_causal, scale=scale, enable_gqa=q.shape[1] != k.shape[1]
    )


def rotary_embedding(
    x, cos, sin, position_ids=None, interleaved=False, rotary_embedding_dim=0, num_heads=0
):
    if position_ids is not None:
        cos, sin = cos[position_ids], sin[position_ids]
    heads = x if x.ndim == 4 else x.unflatten(-1, (num_heads or 1, -1)).transpose(1, 2)
    cos, sin = cos.unsqueeze(-3), sin.unsqueeze(-3)
    end = rotary_embedding_dim or heads.shape[-1]
    halves = (slice(0, end // 2), slice(end // 2, end))
    first, second = (slice(0, end, 2), slice(1, end, 2)) if interleaved else halves
    y = heads.clone()
    y[..., first] = heads[..., first] * cos - heads[..., second] * sin
    y[..., second] = heads[..., first] * sin + heads[..., second] * cos
    return y if x.ndim == 4 else y.transpose(1, 2).flatten(2)


def spread(table, x, axis, block_size):
    """A scale or a zero point, so that it broadcasts to x."""
    if block_size:
        return table.repeat_interleave(block_size, axis).narrow(axis, 0, x.shape[axis])
    return table.reshape(() if table.numel() == 1 else [-1] + [1] * (x.ndim - 1 - axis % x.ndim))


def quantize_linear(x, scale, zero=None, axis=1, block_size=0, dtype=None):
    y = (x / spread(scale, x, axis, block_size)).round_()
    if zero is not None:
        y += spread(zero, x, axis, block_size).float()
    return y.clamp_(torch.iinfo(dtype).min, torch.iinfo(dtype).max).to(dtype)


def dequantize_linear(x, scale, zero=None, axis=1, block_size=0):
    y = x.float() if zero is None else x.float() - spread(zero, x, axis, block_size).float()
    return y * spread(scale, x, axis, block_size)


def matmul(a, b):
    return a @ b if a.is_floating_point() else a.int() @ b.int()


def transpose(x, perm=None):
    return x.permute(list(range(x.ndim))[::-1] if perm is None else listed(perm)).contiguous()


def slice_(x, starts=None, ends=None, axes=None, steps=1):
    given = [len(listed(each)) for each in (starts, ends, steps) if each is not None]
    axes = range(max(given)) if axes is None else listed(axes)
    bounds = (per_axis([None] if v is None else v, len(axes)) for v in (starts, ends, steps))
    for axis, start, end, step in zip(axes, *bounds):
        if step > 0:
            x = aten.slice(x, axis, start, end, step)
        else:
            x = x.index_select(axis, torch.tensor(range(x.shape[axis])[start:end:step], dtype=int))
    return x.clone(memory_format=torch.contiguous_format)


def pad(x, pads=1, mode="constant", constant_value=0, axes=None):
    axes = range(x.ndim) if axes is None else listed(axes)
    pads, before, after = per_axis(pads, 2 * len(axes)), [0] * x.ndim, [0] * x.ndim
    for i, axis in enumerate(axes):
        before[axis], after[axis] = pads[i], pads[i + len(axes)]
    if mode == "constant":
        return pad_last(x, before, after, mode, constant_value)
    for axis, (low, high) in enumerate(zip(before, after)):
        places = np.pad(np.arange(x.shape[axis]), (max(low, 0), max(high, 0)), mode)
        x = x.index_select(axis, torch.tensor(places[max(-low, 0) : len(places) - max(-high, 0)]))
    return x


def expand(x, shape=None):
    shape = (2, *x.shape) if shape is None else shape
    return x.expand(torch.broadcast_shapes(x.shape, shape)).contiguous()


def gather(x, indices, axis=0):
    picked = x.index_select(axis, indices.flatten() % x.shape[axis])
    return picked.reshape(x.shape[: axis % x.ndim] + indices.shape + x.shape[axis % x.ndim + 1 :])


def scatter_elements(x, indices, updates, axis=0, reduction="none"):
    indices = indices % x.shape[axis]
    if reduction == "none":
        return x.scatter(axis, indices, updates)
    kind = {"add": "sum", "mul": "prod", "max": "amax", "min": "amin"}[reduction]
    return x.scatter_reduce(axis, indices, updates, kind)


def discontinous_mov(x, out_shape=None):
    y = torch.stack((x[::2], x[::2]))
    return y if out_shape is None else y.reshape(out_shape)


SAME_NAMES = """abs neg sign sqrt rsqrt reciprocal exp expm1 log log1p sin cos tan asin acos atan
    sinh cosh tanh asinh acosh atanh erf floor ceil round bitwise_not relu selu sigmoid add sub
    mul pow less greater bitwise_and bitwise_or bitwise_xor where"""

PEERS = {
    **{name: getattr(torch, name) for name in SAME_NAMES.split()},
    "is_nan": torch.isnan,
    "is_inf": is_inf,
    "not": torch.logical_not,
    "leaky_relu": lambda x, alpha=0.01: functional.leaky_relu(x, alpha),
    "prelu": lambda x, slope: aten._prelu_kernel(*torch.broadcast_tensors(x, slope)),
    "elu": lambda x, alpha=1: functional.elu(x, alpha),
    "celu": lambda x, alpha=1: functional.celu(x, alpha),
    "gelu": lambda x, approximate="none": functional.gelu(x, approximate=approximate),
    "silu": functional.silu,
    "hard_sigmoid": hard_sigmoid,
    "hard_swish": functional.hardswish,
    # By default PyTorch gives x above 20, which is right in float32 only.
    "softplus": lambda x: functional.softplus(x, threshold=40 if x.dtype == torch.float64 else 20),
    "softsign": functional.softsign,
    "mish": functional.mish,
    "clip": clip,
    "swiglu": lambda a, b: functional.silu(a) * b,
    "div": lambda a, b: torch.div(a, b, rounding_mode=None if a.is_floating_point() else "trunc"),
    "mod": lambda a, b, fmod=False: (torch.fmod if fmod else torch.remainder)(a, b),
    "min": torch.minimum,
    "max": torch.maximum,
    "equal": torch.eq,
    "less_or_equal": torch.le,
    "greater_or_equal": torch.ge,
    "and": torch.logical_and,
    "or": torch.logical_or,
    "xor": torch.logical_xor,
    "bit_shift": lambda a, b, direction="left": a << b if direction == "left" else a >> b,
    "reduce_sum": reduction(torch.sum),
    "reduce_mean": reduction(torch.mean),
    "reduce_max": reduction(torch.amax),
    "reduce_min": reduction(torch.amin),
    "reduce_prod": reduction(product),
    "reduce_l1": reduction(lambda x, *how: x.abs().sum(*how)),
    "reduce_l2": reduction(lambda x, *how: torch.linalg.vector_norm(x, 2, *how)),
    "reduce_sum_square": reduction(lambda x, *how: x.square().sum(*how)),
    "reduce_log_sum_exp": reduction(torch.logsumexp),
    "mean_square": reduction(lambda x, *how: x.square().mean(*how)),
    "arg_max": arg_extreme(torch.argmax),
    "arg_min": arg_extreme(torch.argmin),
    "cum_sum": cum_sum,
    "top_k": lambda x, k=1, axis=-1, largest=True: tuple(x.topk(k, axis, largest)),
    "softmax": lambda x, axis=-1: x.softmax(axis),
    "log_softmax": lambda x, axis=-1: x.log_softmax(axis),
    "layer_norm": layer_norm,
    "rms_norm": rms_norm,
    "group_norm": lambda x, gamma, beta, num_groups=1, epsilon=1e-5: torch.group_norm(
        x, num_groups, gamma, beta, epsilon
    ),
    "batch_norm": lambda x, gamma, beta, mean, var, epsilon=1e-5: functional.batch_norm(
        x, mean, var, gamma, beta, eps=epsilon
    ),
    "cast": lambda x, to="float32": x.to(getattr(torch, to), copy=True),
    "transpose": transpose,
    "concat": lambda *inputs, axis=0: torch.cat([x for x in inputs if x is not None], axis),
    "slice": slice_,
    "pad": pad,
    "gather": gather,
    "scatter_elements": scatter_elements,
    "tile": lambda x, repeats: x.repeat(per_axis(repeats, x.ndim)),
    "expand": expand,
    "discontinous_mov": discontinous_mov,
    "matmul": matmul,
    "gemm": gemm,
    "conv": conv,
    "max_pool": max_pool,
    "average_pool": average_pool,
    "attention": attention,
    "rotary_embedding": rotary_embedding,
    "quantize_linear": quantize_linear,
    "dequantize_linear": dequantize_linear,
    "acos_grad": lambda x, dy: -dy * (1 - x * x).rsqrt(),
    "relu_grad": lambda x, dy: aten.threshold_backward(dy, x, 0),
    "sigmoid_grad": lambda y, dy: aten.sigmoid_backward(dy, y),
    "tanh_grad": lambda y, dy: aten.tanh_backward(dy, y),
    "gelu_grad": lambda x, dy, approximate="none": aten.gelu_backward(
        dy, x, approximate=approximate
    ),
    "softmax_grad": lambda y, dy, axis=-1: aten._softmax_backward_data(dy, y, axis, y.dtype),
    "layer_norm_grad": layer_norm_grad,
    "rms_norm_grad": rms_norm_grad,
}

# Those that take the forward operator's result go back to an input that gives it.
AUTOGRAD = {
    "acos_grad": lambda x, dy: backward(torch.acos, x, dy),
    "relu_grad": lambda x, dy: backward(torch.relu, x, dy),
    "sigmoid_grad": lambda y, dy: backward(torch.sigmoid, y.logit(), dy),
    "tanh_grad": lambda y, dy: backward(torch.tanh, y.atanh(), dy),
    "gelu_grad": lambda x, dy, approximate: backward(
        lambda x: functional.gelu(x, approximate=approximate), x, dy
    ),
    "softmax_grad": lambda y, dy, axis: backward(lambda x: x.softmax(axis), y.log(), dy),
}


@functools.cache
def parameters_of(function):
    return () if inspect.isbuiltin(function) else inspect.signature(function).parameters


def bind(function, attributes, dtype):
    """A function from the inputs to a tuple of outputs. It gets the attributes that it names."""
    names = parameters_of(function)
    known = {
        name: value for name, value in (attributes | {"dtype": dtype}).items() if name in names
    }

    def results(inputs):
        found = function(*inputs, **known)
        return found if isinstance(found, tuple) else (found,)

    return results
