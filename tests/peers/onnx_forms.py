"""How a node of ONNX becomes a call of one of opvet's references."""

import re
from dataclasses import dataclass

import numpy as np
from onnx import helper


class Inapplicable(Exception):
    """The test asks for what opvet's operator does not define."""


@dataclass
class Node:
    """An optional operand that is left out is None."""

    op: str
    inputs: list
    outputs: list
    attributes: dict

    def lift(self, first, *names):
        """Turns the inputs from `first` on into attributes."""
        for name, array in zip(names, self.inputs[first:]):
            if array is not None:
                self.attributes[name] = array.tolist()
        del self.inputs[first:]

    def refuse(self, attribute, reason):
        if self.attributes.pop(attribute, 0):
            raise Inapplicable(reason)

    def first_output_only(self):
        """The others are by-products that opvet's operator does not give."""
        del self.outputs[1:]


def snake_case(name):
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def reduction(node):
    node.lift(1, "axes")
    axes = node.attributes.pop("axes", [])
    is_noop = node.attributes.pop("noop_with_empty_axes", 0)
    node.attributes["axis"] = axes if axes or is_noop else None
    node.attributes.setdefault("keepdims", 1)


def arg_extreme(node):
    node.attributes = {"axis": 0, "keepdims": 1} | node.attributes
    node.attributes["ties"] = "last" if node.attributes.pop("select_last_index", 0) else "first"


def two_inputs(node):
    if len(node.inputs) != 2:
        raise Inapplicable("one input or three, where opvet's operator has two")


def power(node):
    if node.inputs[0].dtype != node.inputs[1].dtype:
        raise Inapplicable("a base and an exponent of different dtypes")


def cast(node):
    node.attributes.pop("saturate", None)
    node.attributes.pop("round_mode", None)
    node.attributes["to"] = helper.tensor_dtype_to_np_dtype(node.attributes["to"]).name


def cast_like(node):
    node.attributes = {"to": node.inputs.pop().dtype.name}


def selu(node):
    if node.attributes:
        raise Inapplicable("selu with other constants")


def swish(node):
    if node.attributes.pop("alpha", 1) != 1:
        raise Inapplicable("silu with a factor")


def batch_norm(node):
    node.refuse("training_mode", "batch_norm in training")


def top_k(node):
    node.lift(1, "k")
    (node.attributes["k"],) = node.attributes["k"]


def pad(node):
    node.lift(1, "pads", "constant_value", "axes")


def expand(node):
    node.lift(1, "shape")
    node.attributes["shape"] = tuple(node.attributes["shape"])


def quantize(node):
    node.attributes.pop("output_dtype", None)


def split_heads(array, heads):
    return np.ascontiguousarray(array.reshape(*array.shape[:2], heads, -1).swapaxes(1, 2))


def attention(node):
    """Heads that are packed into one axis are split, and a cache goes before the new keys."""
    node.refuse("softcap", "attention with a soft cap")
    node.attributes.pop("qk_matmul_output_mode", None)
    node.first_output_only()
    q, k, v, mask, past_k, past_v, lengths = node.inputs + [None] * (7 - len(node.inputs))
    if lengths is not None:
        raise Inapplicable("attention with a length for each sample")
    if q.ndim == 3:
        heads, kv_heads = node.attributes.pop("q_num_heads"), node.attributes.pop("kv_num_heads")
        q, k, v = split_heads(q, heads), split_heads(k, kv_heads), split_heads(v, kv_heads)
        node.outputs = [split_heads(node.outputs[0], heads)]
    if past_k is not None:
        k, v = np.concatenate((past_k, k), 2), np.concatenate((past_v, v), 2)
    if past_k is not None and node.attributes.get("is_causal"):
        # The diagonal starts after the cache, and no query sees the keys past its end.
        seen = past_k.shape[2] + q.shape[2]
        k, v, mask = k[:, :, :seen], v[:, :, :seen], mask[..., :seen]
        node.attributes["causal_corner"] = "bottom_right"
    is_bool = mask is not None and mask.dtype == bool
    node.inputs = [q, k, v, None, mask] if is_bool else [q, k, v, mask]


PLAIN = """Abs Neg Sign Sqrt Reciprocal Exp Log Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh
    Acosh Atanh Erf Floor Ceil Round IsNaN IsInf Not BitwiseNot Relu LeakyRelu PRelu Elu Celu Gelu
    Sigmoid HardSigmoid HardSwish Softplus Softsign Mish Add Sub Mul Div Mod Equal Less LessOrEqual
    Greater GreaterOrEqual And Or Xor BitwiseAnd BitwiseOr BitwiseXor BitShift Where Softmax
    LogSoftmax RMSNormalization GroupNormalization Transpose Concat Gather ScatterElements MatMul
    Gemm Conv AveragePool RotaryEmbedding DequantizeLinear"""
REDUCTIONS = "Sum Mean Max Min Prod L1 L2 SumSquare LogSumExp"

# For each type of node, what changes it into opvet's form, if anything must.
FORMS = {
    **dict.fromkeys(PLAIN.split()),
    **{f"Reduce{kind}": reduction for kind in REDUCTIONS.split()},
    "ArgMax": arg_extreme,
    "ArgMin": arg_extreme,
    "Attention": attention,
    "BatchNormalization": batch_norm,
    "Cast": cast,
    "CastLike": cast_like,
    "Clip": lambda node: node.lift(1, "min", "max"),
    "CumSum": lambda node: node.lift(1, "axis"),
    "Expand": expand,
    "LayerNormalization": Node.first_output_only,
    "Max": two_inputs,
    "MaxPool": lambda node: (node.first_output_only(), node.attributes.pop("storage_order", 0)),
    "Min": two_inputs,
    "Pad": pad,
    "Pow": power,
    "QuantizeLinear": quantize,
    "Selu": selu,
    "Slice": lambda node: node.lift(1, "starts", "ends", "axes", "steps"),
    "Swish": swish,
    "Tile": lambda node: node.lift(1, "repeats"),
    "TopK": top_k,
}

# The names that are not the type's in snake_case.
NAMES = {
    "BatchNormalization": "batch_norm",
    "CastLike": "cast",
    "GroupNormalization": "group_norm",
    "IsNaN": "is_nan",
    "LayerNormalization": "layer_norm",
    "MatMul": "matmul",
    "RMSNormalization": "rms_norm",
    "Swish": "silu",
}


def name_of(node_type):
    return NAMES.get(node_type, snake_case(node_type))


def translate(node):
    """Changes a node of a type in FORMS, in place."""
    if FORMS[node.op]:
        FORMS[node.op](node)
    node.op = name_of(node.op)
    node.attributes = {
        snake_case(name): value.decode().lower() if isinstance(value, bytes) else value
        for name, value in node.attributes.items()
    }
