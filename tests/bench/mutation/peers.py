"""Two judges of a built kernel that share nothing with opvet.

`akg` is the method of AKG's test suite. `witness` looks hard for proof that a kernel breaks its
test's contract, so that a mutant is not called harmful on opvet's word alone.
"""

import ctypes
import mmap
import os
import signal
from types import SimpleNamespace

import numpy as np

GUARD = 1 << 20
SCALE = np.longdouble("1.0507009873554804934193349852946")
SCALE_ALPHA = SCALE * np.longdouble("1.6732632423543772848170429916717")


def selu(u, x):
    y = np.where(x > 0, SCALE * x, SCALE_ALPHA * np.expm1(x))
    return y, np.where(x > 0, 4 * u * y, 14 * u)


def acos_grad(u, x, dy):
    dx = -dy / np.sqrt(1 - x * x)
    return dx, u * abs(dx) * (8 + 2 * x * x / abs(1 - x * x))


def mean_square(u, x):
    y = (x * x).sum(-1) / np.longdouble(x.shape[-1])
    return y, (4 + x.shape[-1]) * u * y


# Each gives the exact result and its allowed error, or None for a result that must be exact.
REFERENCES = {
    "selu": selu,
    "acos_grad": acos_grad,
    "mean_square": mean_square,
    "equal": lambda u, a, b: (a == b, None),
    "discontinous_mov": lambda u, x: (np.concatenate((x[::2], x[::2])), None),
}

# From both of AKG's modes: the usual inputs, the shapes, and the tighter rtol and atol.
AKG = {
    "selu": (("uniform", -1, 1), [(16,), (256,)], (1e-4, 1e-4)),
    "acos_grad": (("normal", 0, 0.1), [(128,)], (5e-3, 1e-4)),
    "mean_square": (("normal", 1, 0.1), [(16, 16), (1, 16)], (5e-3, 5e-3)),
    "equal": (("normal", 1, 100), [(1,), (128,), (16384,), (263169,), (1052676,)], (0, 0)),
    "discontinous_mov": (("normal", 1, 0.1), [(188,)], (5e-3, 1e-8)),
}
AKG_SELU_FLOAT16 = (1e-3, 1e-3)


class Contract:
    """What a test of the zoo says of its kernel."""

    def __init__(self, settings):
        self.settings = settings
        self.op, self.dtype = settings["op"], np.dtype(settings["dtype"])
        self.compute = np.finfo("float64" if self.dtype == "float64" else "float32")
        self.has_scalar = "broadcast" in settings.get("supports", "")
        self.random = np.random.default_rng(1)

    def takes(self, shape):
        tensor = SimpleNamespace(rank=len(shape), size=int(np.prod(shape)))
        names = {"x": tensor, "a": tensor, "y": tensor, "b": SimpleNamespace(size=1)}
        return eval(self.settings.get("requires", "1").replace("&&", "and"), names)

    def usual(self, shape):
        name, *parameters = AKG[self.op][0]
        return getattr(self.random, name)(*parameters, shape)

    def cases(self, draw, shape):
        """Yields (inputs, exact, error)."""
        first, second = (draw(shape).astype(self.dtype) for _ in range(2))
        if self.has_scalar:
            choices = [[first, second[:1] if second.size else np.ones(1, self.dtype)]]
        elif self.op == "equal":
            choices = [[first, second], [first, first]]
        else:
            choices = [[first, second] if self.op == "acos_grad" else [first]]
        for inputs in choices:
            wide = [each.astype(np.longdouble) for each in inputs]
            yield inputs, *REFERENCES[self.op](float(self.compute.eps) / 2, *wide)

    def launch(self, library, inputs, output):
        function = library[self.settings["call"].split("(")[0]]
        signal.alarm(2)
        pointers = [ctypes.c_void_p(each.ctypes.data) for each in (*inputs, output)]
        function(*pointers, *map(ctypes.c_size_t, inputs[0].shape))
        signal.alarm(0)

    def output_dtype(self):
        return np.dtype("uint8") if self.op == "equal" else self.dtype


def with_room(values):
    """A copy amid zeros, so that a small overrun is as quiet as it usually is on the heap."""
    room = np.frombuffer(mmap.mmap(-1, values.nbytes + 8192), values.dtype, values.size, 4096)
    room[:] = values.ravel()
    return room.reshape(values.shape)


def akg(settings):
    contract = Contract(settings)
    _, shapes, (rtol, atol) = AKG[contract.op]
    if contract.op == "selu" and contract.dtype == "float16":
        rtol, atol = AKG_SELU_FLOAT16
    dtype = contract.output_dtype()
    cases = [
        (inputs, exact.astype(dtype))
        for shape in shapes
        for inputs, exact, _ in contract.cases(contract.usual, shape)
    ]

    def passes(library, inputs, expected):
        output = with_room(np.full(expected.shape, np.nan if dtype.kind == "f" else 0, dtype))
        contract.launch(library, [with_room(each) for each in inputs], output)
        return np.allclose(output, expected, rtol, atol)

    return lambda library: all(passes(library, *case) for case in cases)


class Pen:
    """Memory between two guards, for one tensor."""

    SIZE = 1 << 15

    def __init__(self, align):
        self.align = align
        whole = np.frombuffer(mmap.mmap(-1, self.SIZE + 2 * GUARD), "uint8")
        self.bytes = whole[GUARD:-GUARD]
        for guard in (whole, whole[-GUARD:]):
            if ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard.ctypes.data), GUARD, 0):
                raise OSError("can't protect a guard")

    def place(self, values, at_end, overread=0):
        start = (self.SIZE - values.nbytes - overread) // self.align * self.align if at_end else 0
        self.bytes[:] = 0xFF
        self.inside = slice(start, start + values.nbytes)
        tensor = np.ndarray(values.shape, values.dtype, self.bytes, start)
        tensor[...] = values
        self.before = self.bytes.copy()
        return tensor

    def is_intact(self, is_output):
        if is_output:
            self.before[self.inside] = self.bytes[self.inside]
        return np.array_equal(self.before, self.bytes)


def is_right(contract, got, exact, error):
    if error is None:
        return np.all(
            (got == exact) & (np.signbit(got) == np.signbit(exact))
            | (got != got) & (exact != exact)
        )
    output = np.finfo(got.dtype)
    exponent = np.frexp(np.maximum(abs(exact), output.tiny))[1]
    limit = np.ldexp(np.longdouble(output.eps), exponent - 2) + 4 * contract.compute.tiny
    limit += np.where(np.isfinite(error), error, 0)
    overflows = np.isinf(got) & (got == (exact + np.copysign(limit, exact)).astype(got.dtype))
    close = np.isfinite(exact) & (abs(got - exact) <= limit)
    return np.all(close | overflows | (got == exact) | np.isnan(got) & np.isnan(exact))


def hard_draws(contract):
    random = contract.random
    if contract.dtype.kind != "f":
        return [lambda shape: random.integers(-2, 3, shape)]
    specials = [0.0, -0.0, 1, -1, 0.5]
    if "domain.x" not in contract.settings:
        specials += [np.nan, np.inf, -np.inf]
    return [
        lambda shape: random.choice([-1, 1], shape) * 2 ** random.uniform(-24, 7, shape),
        lambda shape: random.choice(specials, shape),
    ]


def witness(settings):
    contract = Contract(settings)
    lengths = [*range(70), 1000, 2051]
    shapes = [(length,) for length in lengths]
    if contract.op == "mean_square":
        shapes = [(rows, length) for length in lengths for rows in (0, 1, 3)]
    cases = [
        case
        for shape in filter(contract.takes, shapes)
        for draw in (contract.usual, *hard_draws(contract))
        for case in contract.cases(draw, shape)
    ]
    pens = [Pen(int(settings.get("align", 1))) for _ in range(3)]
    overread = int(settings.get("overread", 0))

    def passes(library, at_end, in_place, inputs, exact, error):
        placed = [pen.place(each, at_end, overread) for pen, each in zip(pens, inputs)]
        poison = np.full(exact.shape, 77, contract.output_dtype())
        output = placed[0] if in_place else pens[2].place(poison, at_end)
        contract.launch(library, placed, output)
        return (
            all(pen.is_intact(in_place) for pen in pens[: len(inputs)])
            and (in_place or pens[2].is_intact(True))
            and is_right(contract, output, exact, error)
        )

    ways = [(True, False), (False, False)]
    if "inplace" in settings.get("supports", ""):
        ways.append((True, True))
    return lambda library: all(passes(library, *way, *case) for case in cases for way in ways)


def rejects(judge, path):
    """A crash or a hang rejects too, so the kernel runs in a process of its own."""
    child = os.fork()
    if child == 0:
        status = 2
        try:
            status = 0 if judge(ctypes.CDLL(str(path))) else 1
        except Exception as error:
            print(f"{path}: {error!r}", flush=True)
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == 2:
        raise RuntimeError(f"the judge itself failed on {path}")
    return status != 0
