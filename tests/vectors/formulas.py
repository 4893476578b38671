"""Formulas: their grammar, functions and reductions, and what each dtype does."""

import math
from collections.abc import Iterator

import numpy as np
from vector import (
    C64,
    C128,
    F32,
    F64,
    I32,
    I64,
    NUMPY_TYPES,
    Array,
    Case,
    Typed,
    counting,
    eighths,
    rounded,
    whole,
)

INF, NAN = math.inf, math.nan


def softmax(values: Array, axes: tuple[int, ...]) -> Array:
    powers = np.exp(values - values.max(axes, keepdims=True))
    return np.asarray(powers / powers.sum(axes, keepdims=True))


def into(case: Case, target: int | str = "new") -> Case:
    return {**case, "into": target}


def grammar() -> Iterator[Case]:
    a, b, c = whole(6), whole(6), 2.0 ** whole(6)
    for formula, result in [
        ("a - b - c", a - b - c),
        ("a + b * c", a + b * c),
        ("a / c / c * b", a / c / c * b),
        ("-a^2 - -b", -(a**2) + b),
        ("(-a)^3 + a^0 * c^-2", (-a) ** 3 + c**-2),
        ("a^2^3 - 2^2", a**8 - 4),
        ("a + 1 < b * 2", a + 1 < b * 2),
        ("(a <= b) + 2 * (a >= b) + 4 * (a > b)", (a <= b) + 2 * (a >= b) + 4 * (a > b)),
        ("a == b", a == b),
        ("a0 != a2", a != c),
        ("a * .5 + 2. + 1.25e2 + 25E-2", a / 2 + 127.25),
        ("where(a > 0, inf, where(a < 0, -inf, nan))", a * INF),
        ("minimum(a, b) * maximum(a, c)", np.minimum(a, b) * np.maximum(a, c)),
        ("abs(a) + floor(c) + conj(b) + real(b) + imag(b)", abs(a) + np.floor(c) + 2 * b),
        ("index(i) * size(i)", counting(6) * 6),
        ("add(...) - multiply(...)", a + b + c - a * b * c),
    ]:
        yield F32.spec(f"i,i,i->i; {formula}", [a, b, c], result)
    many = [whole(2) for _ in range(28)]
    yield F32.spec(",".join("i" * 28) + "->i; z - a27 * a25", many, many[25] - many[27] * many[25])


def functions() -> Iterator[Case]:
    a, b = eighths(6), eighths(6)
    for typed in (F32.roughly(), F64.roughly()):
        yield typed.spec("i->i; sqrt(a) + exp(-a) + log(a)", [a], a**0.5 + np.exp(-a) + np.log(a))
        yield typed.spec("i->i; tanh(a) + sin(a) * cos(a)", [a], np.tanh(a) + np.sin(a) * np.cos(a))
        yield typed.spec("i,i->i; a^b + a^0.5", [a, b], a**b + a**0.5)


def reductions() -> Iterator[Case]:
    a, b, c, rough = whole(3, 4), whole(4, 2), whole(3, 2), F32.roughly()
    positions = F32.giving("i64")
    yield F32.spec("ij->i; prod(a)", [a], a.prod(1))
    yield F32.spec("ij->i; mean(a)", [a], a.mean(1))
    yield F32.spec("ij->i; max(a)", [a], a.max(1))
    yield F32.spec("ij->ij; max(a)", [a], a)
    yield F32.spec("...j->j; min[...](a)", [a], a.min(0))
    yield F32.spec("...j->; sum[j ...](a)", [a], a.sum())
    yield F32.spec("ij->; max[i](sum[j](a))", [a], a.sum(1).max())
    yield F32.spec("ij->ij; a - mean[j](a)", [a], a - a.mean(1, keepdims=True))
    yield F32.spec("ij->ij; a * sum[ij](a)", [a], a * a.sum())
    yield F32.spec("ij->i; sum(a * (index(j) <= index(i)))", [a], np.tril(a).sum(1))
    yield F32.spec("ij->i; k=4; sum(index(k)) + size(j)", [a], np.full(3, 10))
    yield rough.spec("ij->j; sqrt(mean((a - mean(a))^2))", [a], a.std(0))
    yield rough.spec("ij->i; logsumexp(a + 1000)", [a], np.logaddexp.reduce(a + 1000, 1))
    yield rough.spec("ij->ij; softmax[j](a + 1000)", [a], softmax(a, (1,)))
    yield rough.spec("ij->ij; softmax[ij](a)", [a], softmax(a, (0, 1)))
    yield F32.spec("mk,kn,mn->mn; sum(a * b) + c", [a, b, c], a @ b + c)
    yield into(F32.spec("mk,kn,mn->mn; sum(a * b) + c", [a, b, c], a @ b + c), 2)
    yield F32.spec("ik,kj->ij; min(a + b)", [a, b], (a[..., None] + b).min(1))
    walks = a[:, :, None, None] + b[:, :, None] + c.T
    yield F32.spec("ij,jk,lk->il; min(add(...))", [a, b, c], walks.min((1, 2)))
    squares = ((a[:, None] - b.T) ** 2).sum(2)
    yield rough.spec("nd,kd->nk; sqrt(sum((a - b)^2))", [a, b.T], np.sqrt(squares))
    yield positions.spec("nd,kd->n; argmin[k](sum[d]((a - b)^2))", [a, b.T], squares.argmin(1))
    yield rough.spec(
        "qd,kd,kv->qv; sum[k](softmax[k](sum[d](a * b) / sqrt(size(d))) * c)",
        [a, b.T, c.T],
        softmax(a @ b / 2, (1,)) @ c.T,
    )


def broadcasting() -> Iterator[Case]:
    a, row, column = whole(2, 3), whole(3), whole(2)
    yield F32.spec("ij,j->ij; a + b", [a, row], a + row)
    yield F32.spec("ij,i->ij; b - a", [a, column], column[:, None] - a)
    x, y = counting(6), counting(4)
    yield F32.spec("x,y->yx; a", [x, y], np.meshgrid(x, y)[0])
    yield F32.spec("x,y->yx; b", [x, y], np.meshgrid(x, y)[1])
    yield into(F32.spec("->ij; i=3; j=3; index(i) == index(j)", [], np.eye(3)))
    square = counting(3, 3)
    yield into(F32.spec("ij->ji", [square], square.T), 0)


def special_values() -> Iterator[Case]:
    a = np.array([[1, NAN, 3, NAN], [2, 5, 5, 2], [-INF, 0, INF, 1], [NAN] * 4])
    positions, empty = F32.giving("i64"), counting(2, 0)
    yield F32.spec("ij->i", [a], a.sum(1))
    yield F32.spec("ij->i; max(a)", [a], a.max(1))
    yield F32.spec("ij->i; min(a)", [a], a.min(1))
    yield F32.spec("ij->i; nanmax(a)", [a], np.fmax.reduce(a, 1, initial=-INF))
    yield F32.spec("ij->i; nanmin(a)", [a], np.fmin.reduce(a, 1, initial=INF))
    yield positions.spec("ij->i; argmax(a)", [a], a.argmax(1))
    yield positions.spec("ij->i; argmin(a)", [a], a.argmin(1))
    yield F32.spec("ij->ij; a / 0", [a], a / 0)
    yield F32.spec("ij->ij; a != a", [a], np.isnan(a))
    for name, neutral in [("prod", 1), ("mean", NAN), ("max", -INF), ("nanmin", INF)]:
        yield F32.spec(f"ij->i; {name}(a)", [empty], np.full(2, neutral))
    yield F32.spec("ij->i; logsumexp(a)", [empty], np.logaddexp.reduce(empty, 1))
    yield I32.spec("ij->i; max(a)", [empty], np.full(2, np.iinfo("int32").min))
    yield I64.spec("ij->i; min(a)", [empty], np.full(2, np.iinfo("int64").max))


def formulas() -> Iterator[Case]:
    for group in (grammar, functions, reductions, broadcasting, special_values):
        yield from group()


def every_dtype() -> Iterator[Case]:
    for dtype in NUMPY_TYPES:
        if dtype in ("u8", "i8"):  # they give i64, which promotions.py checks
            continue
        a, b = whole(2, 3), whole(3, 2)
        if dtype.startswith("c"):
            a, b = a + 1j * whole(2, 3), b + 1j * whole(3, 2)
        yield Typed(dtype).einsum("ij,jk->ik", a, b)
        yield Typed(dtype).spec("ij,ji->ij; a * b - 2", [a, b], a * b.T - 2)
    # Rounding after each step would lose the small terms, or overflow.
    yield Typed("f16").spec("i->", [np.array([2048, 1, 1])], 2050)
    yield Typed("bf16").spec("i->", [np.array([256, 1, 1])], 258)
    yield Typed("f16").spec("i->i; a * a / 1024", [np.array([1024, 512])], [1024, 256])
    yield F64.spec("i->i; a + 0.1", [counting(3)], counting(3) + 0.1)


def integers() -> Iterator[Case]:
    for typed in (I32, I64):
        limits = np.iinfo(NUMPY_TYPES[typed.dtype])
        a = rounded([limits.max, limits.min, -3, 77777], typed.dtype)
        yield typed.spec("i->i; a^3 + abs(a) + 1", [a], a**3 + abs(a) + 1)
        yield typed.spec(f"i->i; (a == {limits.min}) - (a == {limits.max})", [a], [-1, 1, 0, 0])
        yield typed.giving("i64").spec("i->; argmin(a)", [a], a.argmin())
    a = np.arange(3)
    yield I64.spec("i->i; a + 9007199254740993", [a], a + 9007199254740993)
    yield I64.spec("i->i; a * 2.0 + 90071992547409.930e2", [a], a * 2 + 9007199254740993)


def complex_numbers() -> Iterator[Case]:
    a, b = eighths(4) - 1j * eighths(4), 1j * eighths(4) - eighths(4)
    for typed, real in ((C64, "f32"), (C128, "f64")):
        rough = typed.roughly()
        yield typed.spec("i,i->; sum(conj(a) * b)", [a, b], np.vdot(a, b))
        yield rough.spec("i,i->i; a / b + a^-2", [a, b], a / b + a**-2)
        yield rough.spec("i->i; sqrt(a) + exp(a) + log(a)", [b], b**0.5 + np.exp(b) + np.log(b))
        yield rough.giving(real).spec("i->; max(abs(a))", [a], abs(a).max())
    yield C64.giving("f32").spec("i->i; real(a) * imag(a) + 1", [a], a.real * a.imag + 1)
    yield C64.giving("i64").spec("i->; argmax(imag(a))", [a], a.imag.argmax())
    yield C64.spec("i->i; a * real(a) + index(i)", [a], a * a.real + counting(4))
    yield C64.spec("i->i; a * sqrt(-1)", [a], a * 1j)
    yield C64.spec("i->; prod(a) + mean(a)", [a], a.prod() + a.mean())
    yield C64.spec("i,i->i; (a == a) + 2 * (a != b)", [a, b], np.full(4, 3))
    yield C64.spec("i,i->i; where(real(a) > 1, a, b)", [a, b], np.where(a.real > 1, a, b))


def casts() -> Iterator[Case]:
    a = np.array([1.75, -1.75, 3e9, -3e9, INF, NAN])
    limits = np.iinfo("int32")
    saturated = np.clip(np.trunc(np.nan_to_num(a)), limits.min, limits.max)
    yield into(F32.giving("i32").spec("i->i", [a], saturated))
    for dtype in ("f16", "bf16", "f64", "c64"):
        yield into(F32.giving(dtype).spec("i->i", [a], rounded(a, "f32")))
    yield into(I32.giving("f32").spec("i->i; a * 2", [counting(3)], counting(3) * 2))
    yield into(C64.giving("f64").spec("i->i; imag(a)", [counting(3) * 1j], counting(3)))


def dtypes() -> Iterator[Case]:
    for group in (every_dtype, integers, complex_numbers, casts):
        yield from group()
