"""Functions of each element, with NumPy's broadcasting. Each is one formula."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol

import numpy

from . import _native
from ._dtypes import BYTES, INTEGERS, WHOLE, promoted
from ._tensor import Operand, Tensor
from ._transfer import (
    asarray,
    check_range,
    convert,
    deliver,
    device_of,
    evaluate_as,
    is_number,
    upload_number,
)

__all__ = [
    "abs",
    "acos",
    "add",
    "allclose",
    "angle",
    "array_equal",
    "asin",
    "atan",
    "atan2",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_or",
    "bitwise_xor",
    "ceil",
    "clip",
    "conj",
    "cos",
    "cosh",
    "divide",
    "equal",
    "exp",
    "expm1",
    "floor",
    "floor_divide",
    "greater",
    "greater_equal",
    "imag",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "less",
    "less_equal",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "multiply",
    "negative",
    "not_equal",
    "positive",
    "pow",
    "real",
    "reciprocal",
    "remainder",
    "round",
    "sign",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "trunc",
    "where",
]  # fmt: skip

# What a formula's result is, beside the dtype that its operands are promoted to.
_CHOICE = "that dtype"
_ARITHMETIC = "that dtype, but int64 for bool"
_FRACTION = "that dtype, but float64 for integers"
_TEST = "bool"
_LOGIC = "bool, of bool alone"


def _literal(number: Any, name: str, outcome: str) -> str:
    if name in INTEGERS and outcome != _TEST:
        check_range(number, name)
    return f"({int(number) if name in WHOLE or isinstance(number, int) else float(number)!r})"


def _apply(formula: str, outcome: str, operands: Sequence[Any], out: Any = None) -> Any:
    """`formula` has a field for each operand, as in "{0} + {1}"."""
    device = device_of([*operands, out])
    given = [
        each if isinstance(each, Tensor) or is_number(each) else asarray(each, device=device)
        for each in operands
    ]
    tensors = [each for each in given if isinstance(each, Tensor)]
    own = promoted(tensor._dtype_name for tensor in tensors)
    numbers = [each for each in given if not isinstance(each, Tensor)]
    name = promoted([own], numbers)
    if outcome == _LOGIC and name != "bool":
        raise TypeError("vkeinsum has bitwise operations for bool alone")
    if name in WHOLE and outcome == _FRACTION:
        own = name = "f64"
    elif (name == "bool" and outcome == _ARITHMETIC) or (
        name == "i32" and outcome == _TEST and any(not -(2**31) < n.real < 2**31 for n in numbers)
    ):
        name = "i64"

    # A literal takes the dtype of the tensors, so a number that changes it goes as an operand.
    takes_literals = bool(tensors) and own == name
    tensors, terms = [], []
    for each in given:
        if isinstance(each, Tensor | complex) or not takes_literals:
            terms.append(f"a{len(tensors)}")
            tensors.append(each if isinstance(each, Tensor) else upload_number(each, name, device))
        else:
            terms.append(_literal(each, name, outcome))
    formula = formula.format(*terms)
    shapes = {tensor.shape for tensor in tensors}
    shape = numpy.broadcast_shapes(*(t.shape for t in tensors)) if len(shapes) > 1 else shapes.pop()

    name = "bool" if outcome in (_TEST, _LOGIC) else name
    if name in BYTES:
        return deliver(evaluate_as(name, formula, tensors, shape), out)
    spec = f"{','.join(['...'] * len(tensors))}->...; {formula}"
    handles = [tensor._handle for tensor in tensors]
    if isinstance(out, Tensor) and (out._dtype_name, out.shape) == (name, shape):
        _native.einsum_into(spec, handles, [out._handle])
        return out
    return deliver(Tensor(_native.einsum(spec, handles, 1)[0], device), out)


class _Unary(Protocol):
    def __call__(self, x: Operand, /, *, out: Any = None) -> Tensor: ...


class _Binary(Protocol):
    def __call__(self, x1: Operand, x2: Operand, /, *, out: Any = None) -> Tensor: ...


def _describe(function: Any, name: str, formula: str, *operands: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"`{formula.format(*operands)}`, element by element."
    return function


def _unary(name: str, outcome: str, formula: str = "") -> _Unary:
    formula = formula or name + "({0})"

    def function(x: Operand, /, *, out: Any = None) -> Any:
        return _apply(formula, outcome, (x,), out)

    described: _Unary = _describe(function, name, formula, "x")
    return described


def _binary(name: str, outcome: str, formula: str = "") -> _Binary:
    formula = formula or name + "({0}, {1})"

    def function(x1: Operand, x2: Operand, /, *, out: Any = None) -> Any:
        return _apply(formula, outcome, (x1, x2), out)

    described: _Binary = _describe(function, name, formula, "x1", "x2")
    return described


abs = _unary("abs", _CHOICE)
acos = _unary("acos", _FRACTION)
angle = _unary("angle", _FRACTION)
asin = _unary("asin", _FRACTION)
atan = _unary("atan", _FRACTION)
bitwise_invert = _unary("bitwise_invert", _LOGIC, "not {0}")
ceil = _unary("ceil", _CHOICE)
conj = _unary("conj", _CHOICE)
cos = _unary("cos", _FRACTION)
cosh = _unary("cosh", _FRACTION)
exp = _unary("exp", _FRACTION)
expm1 = _unary("expm1", _FRACTION)
floor = _unary("floor", _CHOICE)
imag = _unary("imag", _CHOICE)
isfinite = _unary("isfinite", _TEST)
isinf = _unary("isinf", _TEST, "not (isfinite({0}) or isnan({0}))")
isnan = _unary("isnan", _TEST)
log = _unary("log", _FRACTION)
log10 = _unary("log10", _FRACTION)
log1p = _unary("log1p", _FRACTION)
log2 = _unary("log2", _FRACTION)
logical_not = _unary("logical_not", _TEST, "not {0}")
negative = _unary("negative", _ARITHMETIC, "-{0}")
positive = _unary("positive", _CHOICE, "{0}")
real = _unary("real", _CHOICE)
reciprocal = _unary("reciprocal", _FRACTION, "1 / {0}")
round = _unary("round", _CHOICE)
sign = _unary("sign", _CHOICE)
sin = _unary("sin", _FRACTION)
sinh = _unary("sinh", _FRACTION)
sqrt = _unary("sqrt", _FRACTION)
square = _unary("square", _CHOICE, "{0}^2")
tan = _unary("tan", _FRACTION)
tanh = _unary("tanh", _FRACTION)
trunc = _unary("trunc", _CHOICE, "where({0} < 0, ceil({0}), floor({0}))")

add = _binary("add", _CHOICE, "{0} + {1}")
atan2 = _binary("atan2", _FRACTION)
bitwise_and = _binary("bitwise_and", _LOGIC, "{0} and {1}")
bitwise_or = _binary("bitwise_or", _LOGIC, "{0} or {1}")
bitwise_xor = _binary("bitwise_xor", _LOGIC, "{0} != {1}")
divide = _binary("divide", _FRACTION, "{0} / {1}")
equal = _binary("equal", _TEST, "{0} == {1}")
floor_divide = _binary("floor_divide", _ARITHMETIC, "{0} // {1}")
greater = _binary("greater", _TEST, "{0} > {1}")
greater_equal = _binary("greater_equal", _TEST, "{0} >= {1}")
less = _binary("less", _TEST, "{0} < {1}")
less_equal = _binary("less_equal", _TEST, "{0} <= {1}")
logaddexp = _binary(
    "logaddexp",
    _FRACTION,
    "maximum({0}, {1}) + log1p(exp(where({0} == {1}, 0, -abs({0} - {1}))))",
)
logical_and = _binary("logical_and", _TEST, "{0} and {1}")
logical_or = _binary("logical_or", _TEST, "{0} or {1}")
logical_xor = _binary("logical_xor", _TEST, "({0} != 0) != ({1} != 0)")
maximum = _binary("maximum", _CHOICE)
minimum = _binary("minimum", _CHOICE)
multiply = _binary("multiply", _CHOICE, "{0} * {1}")
not_equal = _binary("not_equal", _TEST, "{0} != {1}")
pow = _binary("pow", _ARITHMETIC, "{0}^{1}")
remainder = _binary("remainder", _ARITHMETIC, "{0} % {1}")
subtract = _binary("subtract", _ARITHMETIC, "{0} - {1}")


def where(condition: Operand, x1: Operand, x2: Operand, /) -> Tensor:
    """`x1` where the condition holds, and else `x2`."""
    test = convert(asarray(condition, device=device_of([condition, x1, x2])), "bool")
    result: Tensor = _apply("where({0}, {1}, {2})", _CHOICE, (test, x1, x2))
    return result


def clip(
    x: Operand, /, min: Operand | None = None, max: Operand | None = None, out: Any = None
) -> Tensor:
    """Keeps each element between the bounds that are given."""
    formula, operands = "{0}", [x]
    for function, bound in (("maximum", min), ("minimum", max)):
        if bound is not None:
            formula = f"{function}({formula}, {{{len(operands)}}})"
            operands.append(bound)
    result: Tensor = _apply(formula, _CHOICE, operands, out)
    return result


def isclose(
    a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`, element by element."""
    bound = f"{float(atol)!r} + {float(rtol)!r} * abs({{1}})"
    formula = f"{{0}} == {{1}} or isfinite({{1}}) and abs({{0}} - {{1}}) <= {bound}"
    formula += " or isnan({0}) and isnan({1})" if equal_nan else ""
    result: Tensor = _apply(formula, _TEST, (a, b))
    return result


def allclose(
    a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds everywhere. Only the answer is downloaded."""
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


def array_equal(a1: Operand, a2: Operand) -> bool:
    """Whether the shapes and all elements are equal. Only the answer is downloaded."""
    return numpy.shape(a1) == numpy.shape(a2) and bool(equal(a1, a2).all())
