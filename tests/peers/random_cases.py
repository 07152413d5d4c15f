"""Random shapes, attributes and inputs for each operator."""

import numpy as np

RANGES = {
    **dict.fromkeys(("sqrt", "rsqrt", "log"), (0.001, 50)),
    **dict.fromkeys(("asin", "acos", "atanh", "acos_grad", "tanh_grad"), (-0.99, 0.99)),
    "sigmoid_grad": (0.01, 0.99),
    "log1p": (-0.99, 50),
    "acosh": (1, 50),
    "pow": (0.01, 9),
}


class Dice:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def integer(self, low, high):
        """Both ends included."""
        return int(self.random.integers(low, high + 1))

    def integers(self, count, low, high):
        return [self.integer(low, high) for _ in range(count)]

    def real(self, low, high):
        return float(self.random.uniform(low, high))

    def choice(self, *values):
        return values[self.integer(0, len(values) - 1)]

    def coin(self):
        return self.choice(False, True)

    def shape(self, least_rank=1, most_rank=4):
        """One axis is often long enough for several blocks."""
        shape = self.integers(self.integer(least_rank, most_rank), 1, 6)
        if shape and self.coin():
            shape[self.axis(shape)] = self.integer(7, 300)
        return shape

    def axis(self, shape):
        return self.integer(-len(shape), len(shape) - 1)

    def axes(self, shape):
        chosen = self.random.permutation(len(shape))[: self.integer(1, len(shape))]
        return [int(axis) - self.choice(0, len(shape)) for axis in chosen]

    def thinned(self, shape):
        """A shape that broadcasts to this one."""
        return [self.choice(1, n, n) for n in shape[self.integer(0, len(shape)) :]]

    def normal(self, shape, deviation=1.0):
        return np.asarray(self.random.normal(0, deviation, shape))

    def uniform(self, shape, low, high):
        return np.asarray(self.random.uniform(low, high, shape))

    def whole(self, shape, low, high, dtype="int64"):
        return np.asarray(self.random.integers(low, high + 1, shape)).astype(dtype)

    def values(self, shape, dtype, op=None):
        if dtype == "bool":
            return self.whole(shape, 0, 1, dtype)
        if dtype != "float64":
            return self.whole(shape, -99, 99, dtype)
        return self.uniform(shape, *RANGES[op]) if op in RANGES else self.normal(shape, 3)


def elementwise_attributes(dice, op):
    draws = {
        "alpha": lambda: dice.real(0.05, 2),
        "beta": lambda: dice.real(0.1, 0.9),
        "approximate": lambda: dice.choice("none", "tanh"),
        "min": lambda: dice.choice(None, dice.real(-3, 1)),
        "max": lambda: dice.choice(None, dice.real(-1, 3)),
        "direction": lambda: dice.choice("left", "right"),
        "to": lambda: dice.choice("float32", "float64", "int32", "int64", "bool"),
        **dict.fromkeys(("fmod", "detect_negative", "detect_positive"), dice.coin),
    }
    return {name: draws[name]() for name in op.attributes if name in draws}


def elementwise(dice, name, op, dtype):
    shape = dice.shape(0)
    broadcasts = len(op.inputs) > 1 and not name.endswith(("_grad", "swiglu"))
    shapes = [dice.choice(shape, dice.thinned(shape)) if broadcasts else shape for _ in op.inputs]
    inputs = [
        dice.values(each, op.own_dtypes.get(operand, dtype), name if i == 0 else None)
        for i, (operand, each) in enumerate(zip(op.inputs, shapes))
    ]
    if name in {"is_nan", "is_inf"}:
        inputs = [np.asarray(dice.random.choice([np.nan, np.inf, -np.inf, 1], shape))]
    elif name in {"equal", "less", "less_or_equal", "greater", "greater_or_equal"}:
        inputs = [dice.whole(each, -2, 2, dtype) for each in shapes]
    elif name in {"div", "mod", "pow", "bit_shift"} and dtype != "float64":
        sign = dice.choice(1, -1) if name in {"div", "mod"} else 1
        inputs[1] = np.asarray(sign * dice.whole(shapes[1], 1, 7, dtype))
    return inputs, elementwise_attributes(dice, op)


def reduction(dice, dtype):
    shape = dice.shape()
    axis = dice.choice(None, dice.axis(shape), dice.axes(shape))
    x = dice.normal(shape) if dtype == "float64" else dice.values(shape, dtype)
    return [x], {"axis": axis, "keepdims": dice.coin()}


def arg_extreme(dice, dtype):
    shape = dice.shape()
    attributes = {"keepdims": dice.coin(), "ties": dice.choice("first", "last")}
    return [dice.whole(shape, -9, 9, dtype)], {"axis": dice.axis(shape), **attributes}


def cum_sum(dice, dtype):
    shape = dice.shape()
    attributes = {"axis": dice.axis(shape), "exclusive": dice.coin(), "reverse": dice.coin()}
    return [dice.values(shape, dtype)], attributes


def top_k(dice, dtype):
    shape = dice.shape()
    axis = dice.axis(shape)
    distinct = dice.random.permutation(np.prod(shape)).reshape(shape).astype(dtype) - 50
    return [distinct], {"k": dice.integer(1, shape[axis]), "axis": axis, "largest": dice.coin()}


def softmax(dice, dtype):
    shape = dice.shape()
    return [dice.values(shape, dtype)], {"axis": dice.axis(shape)}


def softmax_grad(dice, dtype):
    (x,), attributes = softmax(dice, dtype)
    y = np.exp(x) / np.exp(x).sum(attributes["axis"], keepdims=True)
    return [y, dice.normal(x.shape)], attributes


def row_norm(*operands):
    """After x, each operand has the shape of a "row" or of "x"."""

    def draw(dice, _):
        shape = [*dice.shape(0, 3), dice.integer(3, 40)]
        axis = dice.axis(shape)
        shapes = [shape, *(shape[axis:] if kind == "row" else shape for kind in operands)]
        return [*map(dice.normal, shapes)], {"axis": axis, "epsilon": dice.choice(1e-5, 0.1)}

    return draw


def group_norm(dice, _):
    groups = dice.integer(1, 4)
    channels = groups * dice.integer(3, 5)
    shapes = [dice.integer(1, 3), channels, *dice.shape(0, 2)], channels, channels
    return [*map(dice.normal, shapes)], {"num_groups": groups, "epsilon": dice.choice(1e-5, 0.1)}


def batch_norm(dice, _):
    shape = dice.shape(2)
    inputs = [*map(dice.normal, (shape, *[shape[1]] * 3)), dice.uniform(shape[1], 0.1, 2)]
    return inputs, {"epsilon": dice.choice(1e-5, 0.1)}


def transpose(dice, dtype):
    shape = dice.shape(1, 5)
    perm = dice.choice(None, dice.random.permutation(len(shape)).tolist())
    return [dice.values(shape, dtype)], {"perm": perm}


def with_length(shape, axis, length):
    changed = list(shape)
    changed[axis] = length
    return changed


def concat(dice, dtype):
    shape = dice.shape()
    axis = dice.axis(shape)
    shapes = shape, with_length(shape, axis, dice.integer(1, 9))
    return [dice.values(each, dtype) for each in shapes], {"axis": axis}


def slice_(dice, dtype):
    shape = dice.shape()
    axes = dice.axes(shape)
    steps = [dice.choice(1, 1, 2, 3, -1, -2) for _ in axes]
    starts = [dice.integer(-shape[axis], shape[axis] + 1) for axis in axes]
    ends = [dice.choice(999 * step, dice.integer(-7, 7)) for step in steps]
    return [dice.values(shape, dtype)], {
        "starts": starts,
        "ends": ends,
        "axes": axes,
        "steps": steps,
    }


def pad(dice, dtype):
    shape = dice.shape(1, 3)
    mode = dice.choice("constant", "reflect", "edge", "wrap")
    pads = [dice.integer(0, min(length - 1, 5)) for length in shape * 2]
    attributes = {"pads": pads, "mode": mode, "constant_value": dice.integer(-3, 3)}
    return [dice.values(shape, dtype)], attributes


def gather(dice, dtype):
    shape = dice.shape()
    axis = dice.axis(shape)
    indices = dice.whole(dice.integers(dice.integer(0, 2), 1, 5), -shape[axis], shape[axis] - 1)
    return [dice.values(shape, dtype), indices], {"axis": axis}


def scatter_elements(dice, dtype):
    shape = dice.shape()
    axis, kind = dice.axis(shape), dice.choice("none", "add", "mul", "max", "min")
    part = [dice.integer(1, length) for length in shape]
    if kind == "none":
        orders = dice.normal(with_length(part, axis, shape[axis])).argsort(axis)
        indices = orders.take(range(part[axis]), axis)
    else:
        indices = dice.whole(part, -shape[axis], shape[axis] - 1)
    inputs = [dice.values(shape, dtype), indices, dice.values(part, dtype)]
    return inputs, {"axis": axis, "reduction": kind}


def tile(dice, dtype):
    shape = dice.shape()
    return [dice.values(shape, dtype)], {"repeats": dice.integers(len(shape), 1, 3)}


def expand(dice, dtype):
    shape = dice.shape()
    wanted = tuple(dice.choice(1, length, length) for length in shape)
    return [dice.values(dice.thinned(shape), dtype)], {"shape": wanted}


def matmul(dice, dtype):
    stack, (m, k, n) = dice.integers(dice.integer(0, 2), 1, 4), dice.integers(3, 1, 70)
    a = dice.choice([k], *[[*dice.thinned(stack), m, k]] * 3)
    b = dice.choice([k], *[[*dice.thinned(stack), k, n]] * 3)
    return [dice.values(a, dtype), dice.values(b, dtype)], {}


def gemm(dice, _):
    (m, k, n), trans_a, trans_b = dice.integers(3, 1, 70), dice.coin(), dice.coin()
    a, b = dice.normal((k, m) if trans_a else (m, k)), dice.normal((n, k) if trans_b else (k, n))
    attributes = {"alpha": dice.real(-2, 2), "beta": dice.real(-2, 2)}
    c = dice.choice(None, dice.normal(dice.thinned([m, n])))
    return [a, b, c], {"trans_a": trans_a, "trans_b": trans_b, **attributes}


def conv(dice, _):
    rank, group = dice.integer(1, 3), dice.integer(1, 3)
    channels, filters = dice.integer(1, 4), group * dice.integer(1, 4)
    x = dice.normal([dice.integer(1, 2), group * channels, *dice.integers(rank, 7, 12)])
    w = dice.normal([filters, channels, *dice.integers(rank, 1, 4)])
    auto_pad = dice.choice("notset", "notset", "same_upper", "same_lower", "valid")
    return [x, w, dice.choice(None, dice.normal(filters))], {
        "strides": dice.integers(rank, 1, 3),
        "dilations": dice.integers(rank, 1, 2),
        "pads": dice.integers(2 * rank, 0, 2) if auto_pad == "notset" else 0,
        "auto_pad": auto_pad,
        "group": group,
    }


def max_pool(dice, dtype):
    window = dice.integers(dice.integer(1, 3), 1, 4)
    x = dice.values([*dice.integers(2, 1, 3), *dice.integers(len(window), 7, 12)], dtype)
    even = [dice.integer(0, size // 2) for size in window] * 2
    return [x], {
        "kernel_shape": window,
        "strides": dice.integers(len(window), 1, 3),
        "dilations": dice.choice(1, dice.integers(len(window), 1, 2)),
        "pads": dice.choice(even, [dice.integer(0, size - 1) for size in window * 2]),
        "ceil_mode": dice.coin(),
    }


def average_pool(dice, dtype):
    inputs, attributes = max_pool(dice, dtype)
    return inputs, {**attributes, "count_include_pad": dice.coin()}


def attention(dice, _):
    """The first key is never hidden, so that each query sees one."""
    batch, heads, group = dice.integers(3, 1, 3)
    queries, depth, width = dice.integers(3, 1, 40)
    keys = queries + dice.integer(0, 200)
    q = dice.normal((batch, heads * group, queries, depth))
    k, v = (dice.normal((batch, heads, keys, last)) for last in (depth, width))
    masks = [*dice.thinned(q.shape[:-1]), keys]
    seen = dice.values(masks, "bool") | (np.arange(keys) == 0)
    return [q, k, v, dice.choice(None, dice.normal(masks)), dice.choice(None, seen)], {
        "scale": dice.choice(None, dice.real(0.05, 1)),
        "is_causal": dice.coin(),
        "causal_corner": dice.choice("top_left", "bottom_right"),
    }


def rotary_embedding(dice, _):
    batch, heads, length, pairs = dice.integers(4, 1, 9)
    width = 2 * pairs + dice.choice(0, 4)
    shape = dice.choice((batch, heads, length, width), (batch, length, heads * width))
    positions = dice.choice(None, dice.whole((batch, length), 0, 19))
    angles = dice.normal((batch, length, pairs) if positions is None else (20, pairs))
    return [dice.normal(shape), np.cos(angles), np.sin(angles), positions], {
        "interleaved": dice.coin(),
        "rotary_embedding_dim": 2 * pairs if width > 2 * pairs else 0,
        "num_heads": heads if len(shape) == 3 else 0,
    }


def dequantize_linear(dice, dtype):
    shape = dice.shape(2)
    axis, block = dice.axis(shape), dice.choice(0, 0, 2, 3)
    blocks = with_length(shape, axis, -(shape[axis] // -max(block, 1)))
    table = blocks if block else dice.choice((), shape[axis])
    scale = dice.uniform(table, 0.01, 1).astype("float32")
    zero = dice.choice(None, dice.whole(table, -9, 9, dtype))
    return [dice.values(shape, dtype), scale, zero], {"axis": axis, "block_size": block}


def quantize_linear(dice, dtype):
    """Scales are powers of two, since PyTorch's quotient rounds and the reference's does not."""
    (x, scale, zero), attributes = dequantize_linear(dice, dtype)
    scale = np.asarray(np.exp2(np.round(np.log2(scale))))
    return [dice.normal(x.shape, 9).astype("float32"), scale, zero], attributes


DRAWS = {
    **{
        draw.__name__.rstrip("_"): draw
        for draw in (
            *(cum_sum, top_k, softmax, softmax_grad, group_norm, batch_norm, transpose, concat),
            *(slice_, pad, gather, scatter_elements, tile, expand, matmul, gemm, conv, max_pool),
            *(average_pool, attention, rotary_embedding, quantize_linear, dequantize_linear),
        )
    },
    "mean_square": reduction,
    "arg_max": arg_extreme,
    "arg_min": arg_extreme,
    "log_softmax": softmax,
    "layer_norm": row_norm("row", "row"),
    "rms_norm": row_norm("row"),
    "layer_norm_grad": row_norm("row", "x"),
    "rms_norm_grad": row_norm("row", "x"),
    "discontinous_mov": lambda dice, dtype: ([dice.values(dice.shape(), dtype)], {}),
}


def draw_case(dice, name, op, dtype):
    """The inputs and the attributes. `op` is the operator's tables."""
    if name.startswith("reduce_"):
        return reduction(dice, dtype)
    return DRAWS[name](dice, dtype) if name in DRAWS else elementwise(dice, name, op, dtype)
