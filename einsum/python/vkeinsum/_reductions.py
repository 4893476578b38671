"""Reductions. `axis` is one axis, several, or None for all; `keepdims` leaves them with size 1."""

from __future__ import annotations

from typing import Any

from . import _native
from ._axes import resolve_axes
from ._dtypes import DTypeLike, name_of
from ._tensor import Axes, Operand, Tensor
from ._transfer import asarray, convert, deliver

__all__ = [
    "all", "any", "argmax", "argmin", "count_nonzero", "max", "mean", "min", "prod", "std", "sum",
    "var", "vector_norm",
]  # fmt: skip


def _reduce(name: str, x: Tensor, axis: Axes, keepdims: bool, correction: float = 0) -> Tensor:
    axes = resolve_axes(axis, x.ndim)
    if name in ("max", "min") and 0 in [x.shape[each] for each in axes]:
        raise ValueError(f"{name} has no answer, as it runs over an empty axis of {x.shape}")
    return Tensor(_native.reduce(name, x._handle, axes, keepdims, correction), x._device)


def _finish(result: Tensor, name: str | None, out: Any) -> Tensor:
    finished: Tensor = deliver(convert(result, name) if name else result, out)
    return finished


def _accumulate(name: str, x: Operand, axis: Axes, dtype: Any, out: Any, keepdims: bool) -> Tensor:
    x = asarray(x, dtype)
    if dtype is None and x._dtype_name == "i32" and name != "mean":
        x = convert(x, "i64")
    return _finish(_reduce(name, x, axis, keepdims), None if dtype is None else name_of(dtype), out)


def sum(
    x: Operand,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> Tensor:
    """The sum. That of integers is int64, unless `dtype` says otherwise."""
    return _accumulate("sum", x, axis, dtype, out, keepdims)


def prod(
    x: Operand,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> Tensor:
    """The product. That of integers is int64, unless `dtype` says otherwise."""
    return _accumulate("prod", x, axis, dtype, out, keepdims)


def mean(
    x: Operand,
    /,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
) -> Tensor:
    """The mean. That of integers is float64, unless `dtype` says otherwise."""
    return _accumulate("mean", x, axis, dtype, out, keepdims)


def max(x: Operand, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Tensor:
    """The greatest element, or NaN if there is one."""
    x = asarray(x)
    return _finish(_reduce("max", x, axis, keepdims), x._dtype_name, out)


def min(x: Operand, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Tensor:
    """The least element, or NaN if there is one."""
    x = asarray(x)
    return _finish(_reduce("min", x, axis, keepdims), x._dtype_name, out)


def any(x: Operand, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Tensor:
    """Whether any element is other than 0."""
    return _finish(_reduce("any", asarray(x), axis, keepdims), "bool", out)


def all(x: Operand, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Tensor:
    """Whether every element is other than 0."""
    return _finish(_reduce("all", asarray(x), axis, keepdims), "bool", out)


def argmax(x: Operand, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Tensor:
    """The row-major position of the first NaN, or else of the first greatest element."""
    return _finish(_reduce("argmax", asarray(x), axis, keepdims), None, out)


def argmin(x: Operand, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Tensor:
    """The row-major position of the first NaN, or else of the first least element."""
    return _finish(_reduce("argmin", asarray(x), axis, keepdims), None, out)


def var(
    x: Operand,
    /,
    axis: Axes = None,
    *,
    correction: float = 0,
    ddof: float = 0,
    keepdims: bool = False,
) -> Tensor:
    """The variance. Its divisor is the count less `correction`, which NumPy calls `ddof`."""
    return _reduce("var", asarray(x), axis, keepdims, correction or ddof)


def std(
    x: Operand,
    /,
    axis: Axes = None,
    *,
    correction: float = 0,
    ddof: float = 0,
    keepdims: bool = False,
) -> Tensor:
    """The root of `var`."""
    return _reduce("std", asarray(x), axis, keepdims, correction or ddof)


def vector_norm(x: Operand, /, *, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """The root of the sum of the squared magnitudes."""
    return _reduce("norm", asarray(x), axis, keepdims)


def count_nonzero(x: Operand, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """How many elements are other than 0."""
    return sum(convert(asarray(x), "bool"), axis, keepdims=keepdims)
