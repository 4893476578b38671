"""The named operations. Their arguments are named as in the C API."""

from collections.abc import Callable, Iterator

import numpy as np
from formulas import INF, NAN, softmax
from vector import C64, F32, F64, I32, I64, Array, Case, Shape, Typed, counting, element, whole

MOST, LEAST = 2**63 - 1, -(2**63)

ARITHMETIC: dict[str, Callable[[Array, Array], object]] = {
    "add": lambda a, b: a + b,
    "subtract": lambda a, b: a - b,
    "multiply": lambda a, b: a * b,
    "divide": lambda a, b: a / b,
    "reverse_subtract": lambda a, b: b - a,
    "reverse_divide": lambda a, b: b / a,
}


def products() -> Iterator[Case]:
    pairs: list[tuple[Shape, Shape]] = [
        ((3,), (3,)),
        ((3,), (2, 3, 2)),
        ((2, 2, 3), (3,)),
        ((2, 3), (2, 3, 2)),
        ((2, 1, 2, 3), (1, 3, 3, 2)),
        ((2, 0), (0, 3)),
    ]
    for left, right in pairs:
        a, b = whole(*left), whole(*right)
        yield F32.operation("matmul", [a, b], a @ b)


def arithmetic() -> Iterator[Case]:
    a, b, row, column = (2.0 ** whole(*shape) for shape in [(2, 3), (2, 1, 1), (3,), (2,)])
    for name, apply in ARITHMETIC.items():
        if not name.startswith("reverse"):
            yield F32.operation(name, [a, b], apply(a, b))
        scaled = apply(a, np.array(-0.25))
        yield F32.operation("apply_scalar", [a], scaled, arithmetic=name, scalar=-0.25)
        yield F32.operation("apply_vector", [a, row], apply(a, row), arithmetic=name, axis=-1)
    by_column = column[:, None] - a
    yield F32.operation(
        "apply_vector", [a, column], by_column, arithmetic="reverse_subtract", axis=-2
    )
    yield F32.operation("clip", [a], a.clip(0.5, 4), low=0.5, high=4)
    yield I32.operation("clip", [counting(4) - 2], [-2, -1, 0, 0], low="-inf", high=0)
    yield F32.operation("add", [whole(0, 3), row], counting(0, 3))
    yield F32.operation("multiply", [a[0, 0], a[0, 1]], a[0, 0] * a[0, 1])

    a, integers = counting(3) + 1, np.arange(3)
    for typed, values, scalar in [
        (F64, a, 0.1),
        (F64, a, -INF),
        (F64, a, NAN),
        (I64, integers, 2**53 + 1),
        (I64, integers, LEAST),
        (I32, integers, -3),
        (C64, a + 2j, 0.5 - 3j),
        (C64, a + 2j, 4),
        # The factor is beyond f16, but the products are not.
        (Typed("f16"), a / 1024, 102400),
    ]:
        given = {"arithmetic": "multiply", "scalar": element(scalar)}
        yield typed.operation("apply_scalar", [values], values * scalar, **given)


def reductions() -> Iterator[Case]:
    a = whole(2, 4, 2)
    for axes, keep in [(None, False), ((-1, 0), False), ((0, 1), True), (None, True), ((), False)]:
        yield F32.operation("sum", [a], a.sum(axes, keepdims=keep), axes=axes, keep_axes=keep)
    yield F32.operation("sum", [a[0, 0, 0]], a[0, 0, 0], axes=None)
    yield F32.operation("max", [counting(2, 0)], [-INF, -INF], axes=[1])
    holed = a.copy()
    holed[0, 2, 1] = NAN
    for name in ("prod", "mean", "max", "min", "nanmax", "nanmin"):
        yield F32.operation(name, [holed], getattr(np, name)(holed, 1), axes=[1])
    yield F32.roughly().operation("norm", [a], np.linalg.norm(a, axis=1), axes=[1])
    yield F32.roughly().operation("var", [a], a.var((0, 1), ddof=1), axes=[0, 1], correction=1)
    yield F32.roughly().operation("std", [a], a.std(ddof=1.5), axes=None, correction=1.5)
    yield F32.operation("var", [counting(2)], INF, axes=[0], correction=3)
    yield F32.operation("std", [counting(2)], [NAN, NAN], axes=[], correction=1)
    for name in ("any", "all"):
        yield I32.operation(name, [a // 3], getattr(np, name)(a // 3, -1), axes=[-1])
    positions = F32.giving("i64")
    yield positions.operation("argmax", [holed], holed.argmax(1), axes=[-2])
    yield positions.operation("argmin", [a], a.argmin(), axes=None)
    apart = a.transpose(1, 0, 2).reshape(4, 4).argmax(1).reshape(1, 4, 1)
    yield positions.operation("argmax", [a], apart, axes=[2, 0], keep_axes=True)
    yield positions.operation("argmax", [a[0, 0, 0]], 0, axes=None)
    yield positions.operation("argmax", [counting(0, 2)], [], axes=[1])
    for over in [(-1,), (0, 2), ()]:
        yield F32.roughly().operation("softmax", [a], softmax(a, over), axes=over)


def views() -> Iterator[Case]:
    a = counting(2, 5, 2)
    yield F32.operation("transpose", [a], a.T)
    yield F32.operation("transpose", [counting()], counting())
    yield F32.operation("permute", [a], a.transpose(1, 2, 0), axes=[1, -1, 0])
    for start, stop, step in [
        (1, 4, 1),
        (0, MOST, 2),
        (-2, 9, 1),
        (-1, LEAST, -1),
        (9, 0, -3),
        (3, 1, 1),
        (1, 3, -1),
        (-9, LEAST, -1),
        (LEAST, MOST, MOST),
        (MOST, LEAST, LEAST),
    ]:
        part = a[:, start:stop:step]
        yield F32.operation("slice", [a], part, axis=-2, start=start, stop=stop, step=step)
    yield F32.operation("slice", [counting(0)], [], axis=0, start=-1, stop=LEAST, step=-1)
    yield F32.operation("select", [a], a[:, -2], axis=1, position=-2)
    for axis in (-1, 0, 1, -3):
        b = counting(5, 4)
        yield F32.operation("unsqueeze", [b], np.expand_dims(b, axis), axis=axis)
    yield F32.operation("reshape", [a], a.reshape(4, -1), shape=[4, -1])
    yield F32.operation("reshape", [counting(1, 1)], 0, shape=[])
    yield F32.operation("reshape", [counting(0, 4)], counting(2, 0), shape=[2, -1])
    yield F32.operation("flatten", [a], a.reshape(10, 2), axis=0)
    yield F32.operation("flatten", [a], a.reshape(2, 10), axis=-2)


def copies() -> Iterator[Case]:
    a = counting(4, 2) + 1
    yield F32.giving("i32").operation("cast", [a / -3], np.trunc(a / -3))
    yield I32.giving("c64").operation("cast", [a], a)
    yield F32.operation("cast", [a], a)
    parts = [a, counting(4, 0), counting(4, 3)]
    yield F32.operation("concat", parts, np.concatenate(parts, -1), axis=-1)
    yield Typed("f16").operation("concat", [a[:, :1][:3]] * 2, np.tile(a[:3, :1], (2, 1)), axis=0)
    for shifts, axes in [([2, 1], [0, 1]), ([-1], [-2]), ([1, 2], [0, 0]), ([8], [0])]:
        yield F32.operation("roll", [a], np.roll(a, shifts, axes), shifts=shifts, axes=axes)
    b = counting(7)
    far = np.roll(b, (LEAST + 2 * MOST) % 7)
    yield F32.operation("roll", [b], far, shifts=[LEAST, MOST, MOST], axes=[0, 0, 0])
    yield F32.operation("roll", [counting(0, 2)], counting(0, 2), shifts=[1, 1], axes=[0, 1])
    b, shifts, axes = counting(2, 3, 2, 2), [1, 2, 1, -1], [0, 1, 2, 3]
    yield F32.operation("roll", [b], np.roll(b, shifts, axes), shifts=shifts, axes=axes)
    image = counting(8, 1, 2)
    shuffled = image.reshape(2, 2, 2, 1, 2).transpose(0, 3, 1, 4, 2).reshape(2, 2, 4)
    yield I32.operation("pixel_shuffle", [image], shuffled, factor=2)
    # The result is the grids, joined along their first axis.
    for vectors in ([counting(6), counting(4)], [whole(2), whole(3), whole(2)], [whole(3)]):
        xy, ij = np.meshgrid(*vectors, indexing="xy"), np.meshgrid(*vectors, indexing="ij")
        yield F32.operation("meshgrid", vectors, np.concatenate(xy), order="xy")
        yield F32.operation("meshgrid", vectors, np.concatenate(ij), order="ij")


def creation() -> Iterator[Case]:
    """The dtype and the shape to make are the result's."""
    yield F32.operation("zeros", [], np.zeros((2, 3)))
    yield F32.operation("full", [], np.zeros((0, 3)), scalar=1)
    yield F32.operation("full", [], 1.5, scalar=1.5)
    for dtype, value in [
        ("f16", 0.1),
        ("bf16", -INF),
        ("f64", 5e-324),
        ("f64", -1.7976931348623157e308),
        ("i32", -(2**31)),
        ("i64", MOST),
        ("c64", 3),
        ("c128", complex(0.1, INF)),
    ]:
        yield Typed(dtype).operation("full", [], np.full(3, value), scalar=element(value))
    for typed, size in [(F32, 3), (F32, 0), (I32, 2), (C64, 2)]:
        yield typed.operation("identity", [], np.eye(size))
    for typed, start, stop, step in [
        (I32, 0, 10, 3),
        (I32, 5, -5, -5),
        (I32, 5, 5, 1),
        (I32, 0, 5, -1),
        (I32, -(2**31), 2**31, 2**32 - 1),
        (I64, LEAST, MOST, MOST),
        (I64, MOST, LEAST, LEAST),
        (I64, 2**53, 2**53 + 3, 1),
    ]:
        values = np.array(range(start, stop, step), dtype="int64")
        yield typed.operation("arange", [], values, start=start, stop=stop, step=step)
    for typed, first, end, stride in [(F64, 0, 1, 0.3), (F32, 1, -1, -0.5), (C64, 0, 2, 0.5)]:
        reals = np.arange(first, end, stride)
        yield typed.roughly().operation("arange", [], reals, start=first, stop=end, step=stride)
    for count in (0, 1, 2, 7):
        spaced = np.linspace(-1, 0.3, count)
        yield F64.roughly().operation("linspace", [], spaced, start=-1, stop=0.3)
    yield Typed("f16").operation("linspace", [], np.linspace(1, 0, 5), start=1, stop=0)


def operations() -> Iterator[Case]:
    for group in (products, arithmetic, reductions, views, copies, creation):
        yield from group()
