"""Tensors that are filled on the device. Their default dtypes are NumPy's."""

from __future__ import annotations

from typing import Any

import numpy

from . import _native
from ._axes import integers
from ._device import DeviceLike, get_device
from ._dtypes import DTypeLike, name_of, name_to_hold, stored
from ._elementwise import where
from ._tensor import Operand, Shape, Tensor
from ._transfer import asarray

__all__ = [
    "arange", "empty", "empty_like", "eye", "full", "full_like", "linspace", "ones", "ones_like",
    "tril", "triu", "zeros", "zeros_like",
]  # fmt: skip


def _plain(number: Any) -> Any:
    """Python's own number for NumPy's or for a tensor's."""
    return number.item() if hasattr(number, "item") else number


def full(
    shape: Shape, fill_value: complex, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> Tensor:
    """Every element is `fill_value`, whose dtype is the default."""
    name = name_to_hold(numpy.asarray(fill_value).dtype) if dtype is None else name_of(dtype)
    value = bool(fill_value) if name == "bool" else _plain(fill_value)
    device = get_device(device)
    handle = _native.full(device._handle, stored(name), integers(shape), value)
    return Tensor(handle, device, name == "bool")


def zeros(shape: Shape, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Tensor:
    """Every element is 0."""
    return full(shape, 0.0, dtype, device=device)


def ones(shape: Shape, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Tensor:
    """Every element is 1."""
    return full(shape, 1.0, dtype, device=device)


def full_like(
    x: Operand, /, fill_value: complex, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> Tensor:
    """As `full`, with the shape of `x`, and by default its dtype and device."""
    x = asarray(x)
    return full(x.shape, fill_value, x.dtype if dtype is None else dtype, device=device or x.device)


def zeros_like(
    x: Operand, /, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> Tensor:
    """`full_like` with 0."""
    return full_like(x, 0, dtype, device=device)


def ones_like(
    x: Operand, /, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> Tensor:
    """`full_like` with 1."""
    return full_like(x, 1, dtype, device=device)


empty = zeros
empty_like = zeros_like


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """`start`, `start + step`, ... up to but without `stop`. One number alone is the stop."""
    first, end, step = map(_plain, (0, start, step) if stop is None else (start, stop, step))
    name = name_of(numpy.asarray([first, end, step]).dtype if dtype is None else dtype)
    device = get_device(device)
    return Tensor(_native.arange(device._handle, name, first, end, step), device)


def linspace(
    start: float,
    stop: float,
    /,
    num: int = 50,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    endpoint: bool = True,
) -> Tensor:
    """`num` evenly spaced numbers from `start` to `stop`, or to just before it."""
    device = get_device(device)
    handle = _native.linspace(device._handle, name_of(dtype), start, stop, num + (not endpoint))
    return Tensor(handle, device)[:num]


def _beside_diagonal(
    rows: int, columns: int, comparison: str, k: int, device: DeviceLike
) -> Tensor:
    """Compares each element's distance above the diagonal with `k`."""
    mask = zeros((rows, columns), bool, device=device)
    spec = f"->ij; i={rows}; j={columns}; index(j) - index(i) {comparison} {k:d}"
    _native.einsum_into(spec, [], [mask._handle])
    return mask


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """Ones on the diagonal that is `k` above the main one, and zeros elsewhere."""
    columns = n_rows if n_cols is None else n_cols
    return _beside_diagonal(n_rows, columns, "==", k, device).astype(
        float if dtype is None else dtype
    )


def _triangle(x: Tensor, comparison: str, k: int) -> Tensor:
    if x.ndim < 2:
        raise ValueError(f"a triangle needs two axes, but the shape is {x.shape}")
    return where(_beside_diagonal(x.shape[-2], x.shape[-1], comparison, k, x.device), x, False)


def tril(x: Operand, /, k: int = 0) -> Tensor:
    """With zeros above the diagonal that is `k` above the main one."""
    return _triangle(asarray(x), "<=", k)


def triu(x: Operand, /, k: int = 0) -> Tensor:
    """With zeros below the diagonal that is `k` above the main one."""
    return _triangle(asarray(x), ">=", k)
