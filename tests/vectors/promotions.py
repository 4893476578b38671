"""Operands of different dtypes, integers that need fractions, and bytes."""

from collections.abc import Iterator

import numpy as np
from formulas import INF, NAN
from vector import I32, I64, Case, Typed, whole

MOST, LEAST = 2**63 - 1, -(2**63)


def mixed() -> Iterator[Case]:
    matrix, vector = whole(3, 5), whole(5)
    for dtypes, result in [
        ("f16 f32", "f32"),
        ("f16 bf16", "f32"),
        ("i32 f32", "f32"),
        ("i64 f16", "f16"),
        ("f64 f32", "f64"),
        ("i32 i64", "i64"),
        ("f32 c64", "c64"),
        ("f64 c64", "c128"),
    ]:
        right = vector * (1 + 2j) if result[0] == "c" else vector
        yield Typed(dtypes, result).einsum("ij,j->i", matrix, right)
    # 70001 is beyond f16, and 2049 no f16, yet both reach f32 whole.
    integers, halves = np.array([70001, 2049]), np.array([2.0**-4, 0.1])
    formula = "i,i->i; (a - 70000) * (b < 0.1) + (a == 2049) + 2 * (b == 0.1)"
    yield Typed("i32 f16", "f16").spec(formula, [integers, halves], [1, 3])
    # A real operand is complex, except where only a real number would do.
    waves, levels = np.array([1j, 2j]), np.array([-4, 9])
    formula = "i,i->i; a * sqrt(b) + where(b > 0, a, relu(-b))"
    yield Typed("c64 f32", "c64").roughly().spec(formula, [waves, levels], [2, 8j])
    yield Typed("c64 f32", "c64").spec("i,i->i; abs(a) * b", [waves, levels], [-4, 18])
    yield Typed("f32 i32", "f32").operation("add", [matrix, vector], matrix + vector)
    joined = np.concatenate([vector, vector / 2])
    yield Typed("i32 f32", "f32").operation("concat", [vector, vector / 2], joined, axis=0)
    given = {"arithmetic": "multiply", "scalar": {"re": 0, "im": 2}}
    yield Typed("f32", "c64").operation("apply_scalar", [vector], vector * 2j, **given)


def fractions() -> Iterator[Case]:
    widened, large = I32.giving("f64"), np.array([2000000000, 2000000002])
    yield widened.spec("i->; mean(a)", [large], 2000000001)
    yield widened.operation("mean", [large], 2000000001, axes=None)
    yield widened.operation("divide", [large, large], [1, 1])
    yield widened.operation("apply_scalar", [large], large / 4, arithmetic="multiply", scalar=0.25)
    yield widened.operation("clip", [large], [0.5, 0.5], low="-inf", high=0.5)
    a, b = np.array([-7, 7, 2]), np.array([2, 0, -4])
    for formula, result in [
        ("a * 0.5", a / 2),
        ("a * 1.00000000000000000000001", a),
        ("b^-1", [0.5, INF, -0.25]),
        ("where(b, a, nan)", [-7, NAN, 2]),
        ("(a // b + a % b) / 2 + (a / 1) // (b + 1)", [-4.5, 7, -2.5]),
    ]:
        yield widened.spec(f"i,i->i; {formula}", [a, b], result)
    yield I32.giving("i64").spec("i->; argmin(1 / a)", [a], 0)


def integer_powers() -> Iterator[Case]:
    pairs = [(7, 22), (3, 40), (-2, 63), (0, 0), (1, -5), (-1, -5), (-1, LEAST), (2, -1), (0, -1)]
    powers = [3909821048582988049, 3**40 - 2**64, LEAST, 1, 1, -1, 1, 0, 0]
    yield I64.spec("i,i->i; a^b", list(np.array(pairs).T), np.array(powers))
    pairs = [(LEAST, -1), (MOST, 0), (-7, 2), (7, -2), (LEAST, MOST)]
    yield I64.spec(
        "i,i->i; a // b + a % b", list(np.array(pairs).T), np.array([LEAST, 0, -3, -5, MOST - 3])
    )


def bytes_alone() -> Iterator[Case]:
    image, signed = np.array([[255, 200, 0], [1, 128, 255]]), np.array([-128, 127, -1])
    u8 = Typed("u8")
    yield u8.einsum("ij->ji", image)
    yield u8.spec("ij,j->ji; b", [image, image[0]], np.tile(image[0], (2, 1)).T)
    yield u8.giving("i64").einsum("ij->", image)
    yield u8.giving("i64").einsum("ij->i", image[:, :1])
    yield u8.giving("i64").spec("ij->ij; -a * 16777216", [image], -image * 2**24)
    yield u8.giving("f64").spec("ij->j; mean(a)", [image], image.mean(0))
    yield Typed("u8 i8", "i64").einsum("ij,j->i", image, signed)
    yield Typed("u8 i8 i32", "i32").einsum("ij,j,j->i", image, signed, signed)
    yield Typed("i8 f16", "f16").einsum("j,j->j", signed, signed / 128)
    yield u8.operation("concat", [image, image], np.tile(image, 2), axis=1)
    yield u8.operation("arange", [], [255, 155, 55], start=255, stop=-1, step=-100)
    yield u8.giving("i64").operation(
        "apply_scalar", [image], image - 300, arithmetic="add", scalar=-300
    )


def promotions() -> Iterator[Case]:
    for group in (mixed, fractions, integer_powers, bytes_alone):
        yield from group()
