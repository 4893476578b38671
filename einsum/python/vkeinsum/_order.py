"""Scans and sorting, along one axis."""

from __future__ import annotations

from . import _native
from ._axes import labels, resolve_axis
from ._creation import full
from ._dtypes import WHOLE, DTypeLike
from ._shapes import concat, flip, ravel
from ._tensor import Operand, Tensor
from ._transfer import asarray, convert

__all__ = ["argsort", "cumprod", "cumsum", "cumulative_prod", "cumulative_sum", "sort"]


def _along(function: str, x: Tensor, axis: int) -> Tensor:
    every = labels(range(x.ndim))
    spec = f"{{{every} -> {every}}}; {function}[{labels([resolve_axis(axis, x.ndim)])}](a)"
    return Tensor(_native.einsum(spec, [x._handle], 1)[0], x._device)


def _scan(
    function: str, x: Operand, axis: int | None, dtype: DTypeLike | None, initial: int | None
) -> Tensor:
    x = asarray(x, dtype)
    if axis is None and x.ndim > 1:
        raise ValueError(f"a tensor of shape {x.shape} needs an axis")
    x = ravel(x) if x.ndim == 0 else x
    axis = resolve_axis(axis or 0, x.ndim)
    name = "i64" if dtype is None and x._dtype_name in WHOLE else x._dtype_name
    result = convert(_along(function, convert(x, name), axis), name)
    if initial is None:
        return result
    shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
    return concat([full(shape, initial, result.dtype, device=x._device), result], axis)


def cumulative_sum(
    x: Operand,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Tensor:
    """The running sum. That of integers is int64, unless `dtype` says otherwise."""
    return _scan("cumsum", x, axis, dtype, 0 if include_initial else None)


def cumulative_prod(
    x: Operand,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Tensor:
    """The running product. That of integers is int64, unless `dtype` says otherwise."""
    return _scan("cumprod", x, axis, dtype, 1 if include_initial else None)


def cumsum(x: Operand, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """As `cumulative_sum`, but without an axis it runs over all elements, as NumPy's does."""
    return cumulative_sum(ravel(x) if axis is None else x, axis=axis, dtype=dtype)


def cumprod(x: Operand, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Tensor:
    """As `cumulative_prod`, but without an axis it runs over all elements, as NumPy's does."""
    return cumulative_prod(ravel(x) if axis is None else x, axis=axis, dtype=dtype)


def sort(
    x: Operand,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Tensor:
    """Sorted along an axis, with NaN as the greatest. It is stable, whatever is asked for."""
    x, axis = (ravel(x), 0) if axis is None else (asarray(x), axis)
    if descending:
        return flip(sort(flip(x, axis), axis), axis)
    return convert(_along("sort", x, axis), x._dtype_name)


def argsort(
    x: Operand,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Tensor:
    """The positions that `sort` takes the elements from."""
    x, axis = (ravel(x), 0) if axis is None else (asarray(x), axis)
    if descending:
        return flip(-argsort(flip(x, axis), axis), axis) + (x.shape[axis] - 1)
    return _along("argsort", x, axis)
