"""NumPy's functions and folds, with an estimate of how far a correct device may be from each.

A drawn case is kept only if that estimate is within its tolerance, and demands equality if it is 0.
Floating-point values are long doubles, and integers of either width are int64.
"""

import functools
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from drawn_tree import COMPARISONS, EXTREMES, LOGIC, POSITIONS
from vector import Array


class UnsettledError(Exception):
    """The documents allow more than one result, so the case is drawn again."""


def require(condition: object) -> None:
    if not np.all(condition):
        raise UnsettledError


@dataclass(frozen=True)
class Value:
    array: Array
    error: Array  # absolute, for each element


def exactly(array: Array) -> Value:
    return Value(array, np.zeros(array.shape))


def error_function(x: Array) -> Array:
    """NumPy has none, and that of the standard library is good to a unit of f64."""
    return np.array([math.erf(each) for each in x.ravel()], x.dtype).reshape(x.shape)


SMOOTH = [
    "exp",
    "log",
    "tanh",
    "sin",
    "cos",
    "log1p",
    "expm1",
    "log2",
    "log10",
    "tan",
    "sinh",
    "cosh",
]
# These give 0 or 1.
TESTS = [*COMPARISONS, *LOGIC, "isnan", "isfinite"]
JUMPING = [*TESTS, "floor", "ceil", "round", "sign", "//", "%", "angle", "atan2"]

FUNCTIONS: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "negate": np.negative,
    "where": lambda test, x, y: np.where(test != 0, x, y),
    "add": lambda *terms: functools.reduce(np.add, terms),
    "multiply": lambda *factors: functools.reduce(np.multiply, factors),
    "//": np.floor_divide,
    "%": np.remainder,
    "relu": lambda x: np.maximum(x, 0),
    "clip": lambda x, low, high: np.minimum(np.maximum(x, low), high),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "erf": error_function,
    **{name: getattr(np, f"logical_{name}") for name in LOGIC},
    **{name: getattr(np, f"arc{name[1:]}") for name in ["asin", "acos", "atan", "atan2"]},
    **{name: getattr(np, name) for name in ["abs", "sqrt", "angle", *SMOOTH]},
    **{name: getattr(np, name) for name in ["ceil", "round", "sign", "isnan", "isfinite"]},
    **{name: getattr(np, name) for name in ["floor", "conj", "real", "imag", "minimum", "maximum"]},
}
# In epsilons of the result, after docs/limits.md. The functions that are left out never round.
ROUNDINGS = {
    **dict.fromkeys(["+", "-", "*", "%"], 0.5),
    **dict.fromkeys(["/", "sqrt", "add", "multiply"], 1.5),
    **dict.fromkeys(["^", *SMOOTH, "sigmoid", "rsqrt", "erf", "angle"], 3),
    **dict.fromkeys(["asin", "acos", "atan", "atan2"], 3),
}


def is_short(array: Array, epsilon: float) -> Array:
    """Whether numbers have so few bits that the order of their sums and products cannot matter."""
    scaled = array * 2**10
    is_whole = (scaled.real % 1 == 0) & (scaled.imag % 1 == 0)
    return np.asarray(is_whole & (abs(scaled) < 1 / epsilon))


def is_power_of_two(array: Array | int) -> Array:
    return np.asarray((np.imag(array) == 0) & (abs(np.frexp(np.real(array))[0]) == 0.5))


def require_settled(name: str, arguments: list[Value]) -> None:
    """Keeps away from jumps, and from the places where the sign of a zero decides."""
    first, last = arguments[0], arguments[-1]
    if name in (*JUMPING, "where"):
        require([not value.error.any() for value in arguments[: 1 if name == "where" else 2]])
    if name in ("/", "//", "%", "rsqrt"):
        require(abs(last.array) > 2 * last.error)
    elif name == "atan2":
        require((first.array != 0) | (last.array > 0))
    elif name == "angle":
        require((first.array.real > 0) | (first.array.imag != 0))
    elif name == "^":
        require((abs(first.array) > 2 * first.error) | (last.array.real >= 0))
    elif name in ("sqrt", "log") and np.iscomplexobj(first.array):
        require((first.array.real > first.error) | (abs(first.array.imag) > first.error))


def inherited_error(name: str, arguments: list[Value], result: Array) -> Array:
    """The furthest that a result moves when its arguments move by their errors."""
    choices = []
    for value in arguments:
        steps = [1, -1, 1j, -1j] if np.iscomplexobj(value.array) else [1, -1]
        moved = [value.array + step * value.error for step in steps]
        choices.append(moved if value.error.any() else [value.array])
    error = np.zeros(result.shape)
    for corner in itertools.product(*choices):
        other = FUNCTIONS[name](*corner).astype(result.dtype)
        is_same = (other == result) | (np.isnan(other) & np.isnan(result))
        error = np.maximum(error, np.where(is_same, 0, abs(other - result)))
    require(np.isfinite(error))
    return error


def apply_function(name: str, arguments: list[Value], epsilon: float) -> Value:
    """`epsilon` is that of the type computed in, and 0 for integers."""
    arrays = [value.array for value in arguments]
    if not epsilon:
        is_whole_already = name in ("floor", "ceil", "round")  # NumPy would go through f64
        return exactly(arrays[0] if is_whole_already else FUNCTIONS[name](*arrays).astype("int64"))
    require_settled(name, arguments)
    result = FUNCTIONS[name](*arrays)
    if name in TESTS:
        result = result.astype(np.longdouble if name.startswith("is") else np.result_type(*arrays))
    require(name != "//" or not np.any(abs(result) > 2**20))
    is_complex = any(np.iscomplexobj(array) for array in arrays)
    rounding = ROUNDINGS.get(name, name == "abs" and is_complex) * (1 + is_complex) * epsilon
    is_exact = functools.reduce(np.logical_and, [is_short(x, epsilon) for x in [result, *arrays]])
    if name == "/":  # which may multiply by a reciprocal
        is_exact &= is_power_of_two(arrays[1])
    elif name == "^":
        is_exact &= arrays[1].dtype.kind == "i"
    elif name not in ("+", "-", "*", "%", "add", "multiply"):
        is_exact &= False
    # Terms may be added in another order, so they count even where they cancel.
    size = FUNCTIONS["add"](*map(abs, arrays)) if name in ("+", "-", "add") else abs(result)
    own_error = np.where(is_exact | ~np.isfinite(result), 0, rounding * size)
    return Value(result, inherited_error(name, arguments, result) + own_error)


def integer_power(base: Array, exponent: Array) -> Array:
    """NumPy refuses a negative exponent, under which all but the powers of 1 and -1 truncate."""
    return np.where((exponent < 0) & (abs(base) != 1), 0, np.power(base, abs(exponent)))


def fold_extreme(
    name: str, array: Array, axes: tuple[int, ...], limits: tuple[float, float]
) -> Array:
    functions = {"max": np.maximum, "min": np.minimum, "nanmax": np.fmax, "nanmin": np.fmin}
    initial = limits[name.endswith("min")]
    return np.asarray(functions[name].reduce(array, axes, keepdims=True, initial=initial))


def apply_fold(
    name: str, body: Value, axes: tuple[int, ...], epsilon: float, limits: tuple[float, float]
) -> Value:
    """Leaves each folded axis with a size of 1. `limits` are the least and greatest numbers."""

    def total(array: Array) -> Array:
        return np.asarray(array.sum(axes, keepdims=True))

    def product(array: Array) -> Array:
        return np.asarray(array.prod(axes, keepdims=True))

    array = body.array
    count = int(np.prod([array.shape[axis] for axis in axes]))
    worst = body.error.max(axes, keepdims=True, initial=0)
    if name in POSITIONS:
        require(len(axes) == 1 and count > 0 and not body.error.any())
        return exactly(getattr(np, name)(array, axes[0], keepdims=True))
    if name in EXTREMES:
        return Value(fold_extreme(name, array, axes, limits), worst)
    if name in ("any", "all"):
        require(not body.error.any())
        return exactly(getattr(np, name)(array, axes, keepdims=True).astype(array.real.dtype))
    if not epsilon:
        return exactly(product(array) if name == "prod" else total(array))
    if name in ("nansum", "nanmean"):
        is_number = ~np.isnan(array)
        numbers = Value(np.where(is_number, array, 0), np.where(is_number, body.error, 0))
        require(np.isfinite(numbers.array))
        summed = apply_fold("sum", numbers, axes, epsilon, limits)
        if name == "nansum":
            return summed
        result = summed.array / total(is_number)
        return Value(result, summed.error + np.nan_to_num(1.5 * epsilon * abs(result)))
    if name in ("var", "std"):
        deviation = np.sqrt(total(abs(array - total(array) / count) ** 2) / count)
        error = np.nan_to_num(worst + 3 * epsilon * deviation)
        if name == "std":
            return Value(deviation, error)
        return Value(deviation**2, np.nan_to_num(error * (2 * deviation + error)))
    if name == "norm":
        result = np.sqrt(total(abs(array) ** 2))
        return Value(result, total(body.error) + epsilon * result * (1 + count**0.5))
    are_short = is_short(array, epsilon).all(axes, keepdims=True)
    if name == "prod":
        result = product(array)
        # Without the zeros, as the factors before one may overflow.
        require(product(np.maximum(abs(array), 1)) < 2**60)
        rounding = np.where(are_short & is_short(result, epsilon), 0, count * epsilon)
        inherited = product(abs(array) + body.error) - product(abs(array))
        return Value(result, inherited + rounding * abs(result))
    if name in ("sum", "mean"):
        size = total(abs(array))
        is_exact = are_short & is_short(np.ceil(size), epsilon)
        error = total(body.error) + np.where(is_exact, 0, epsilon * size * count**0.5)
        if name == "sum":
            return Value(total(array), error)
        rounding = 0 if is_power_of_two(count) else 1.5 * epsilon
        return Value(total(array) / count, (error + rounding * size) / max(count, 1))
    largest = fold_extreme("max", array, axes, limits)
    weights = np.exp(array - largest)
    if name == "logsumexp":
        excess = np.log(total(weights))
        size = abs(largest) + excess + 2 if count else 0
        return Value(largest + excess, worst + 1.5 * epsilon * size)
    if name == "logsoftmax":
        result = array - largest - np.log(total(weights))
        return Value(result, 2 * worst + epsilon * (3 + 2 * abs(result)))
    result = weights / total(weights)
    return Value(result, result * (2 * worst + epsilon * (5 + largest - array)))


def philox(position: int, stream: int, seed: int) -> tuple[int, int]:
    """Philox4x32-10 as two words of 64 bits, with the counter laid out as the shaders have it."""
    low = 2**32 - 1
    words, keys = [position & low, position >> 32, stream, 0], [seed & low, seed >> 32]
    for _ in range(10):
        first, second = words[0] * 0xD2511F53, words[2] * 0xCD9E8D57
        mixed = [second >> 32 ^ words[1] ^ keys[0], first >> 32 ^ words[3] ^ keys[1]]
        words = [mixed[0], second & low, mixed[1], first & low]
        keys = [keys[0] + 0x9E3779B9 & low, keys[1] + 0xBB67AE85 & low]
    return words[0] << 32 | words[1], words[2] << 32 | words[3]


def random_numbers(name: str, seed: int, positions: Array, epsilon: float) -> Value:
    pairs = [philox(position, name == "normal", seed) for position in positions.ravel().tolist()]
    fractions = (
        np.array(pairs, "uint64").reshape(*positions.shape, 2).astype(np.longdouble) / 2.0**64
    )
    first, second = fractions[..., 0], fractions[..., 1]
    if name == "uniform":
        return exactly(np.floor(first * 2 / epsilon) * epsilon / 2)
    radius = np.sqrt(-2 * np.log(first))
    turn = 2 * np.arccos(np.longdouble(-1))
    return Value(radius * np.cos(turn * second), 3 * epsilon * (radius + 1 / radius))
