"""Products that have names."""

from __future__ import annotations

from typing import Any

import numpy

from . import _native
from ._axes import integers, labels, resolve_axes
from ._dtypes import DTypeLike
from ._einsum import einsum
from ._elementwise import multiply
from ._reductions import sum
from ._shapes import diagonal, moveaxis, ravel
from ._tensor import Operand, Tensor
from ._transfer import as_tensors, convert, deliver, device_of

__all__ = ["dot", "inner", "matmul", "outer", "tensordot", "trace", "vdot", "vecdot"]


def _both(x1: Operand, x2: Operand) -> list[Tensor]:
    return as_tensors((x1, x2), device_of((x1, x2)))


def matmul(x1: Operand, x2: Operand, /, *, out: Any = None) -> Tensor:
    """`x1 @ x2`. A vector on either side loses its axis, and batch axes broadcast."""
    if not (isinstance(x1, Tensor) and isinstance(x2, Tensor)):
        x1, x2 = _both(x1, x2)
    result = Tensor(_native.matmul(x1._handle, x2._handle), x1._device)
    if x1._is_bool and x2._is_bool:
        result = convert(result, "bool")
    return result if out is None else deliver(result, out)


def tensordot(x1: Operand, x2: Operand, /, axes: Any = 2) -> Any:
    """Sums over the last `axes` axes of `x1` and the first of `x2`, or over two lists of axes.

    As in `einsum`, NumPy arrays alone give a NumPy array.
    """
    left, right = numpy.shape(x1), numpy.shape(x2)
    if not numpy.iterable(axes):
        (count,) = integers(axes)
        if count < 0:
            raise ValueError(f"the number of axes to sum over is negative: {count}")
        axes = range(-count, 0), range(count)
    first, second = axes
    first, second = resolve_axes(first, len(left)), resolve_axes(second, len(right))
    if [left[axis] for axis in first] != [right[axis] for axis in second]:
        raise ValueError(f"axes {first} of the shape {left} do not match axes {second} of {right}")
    partners = dict(zip(second, first, strict=True))
    own = [partners.get(axis, len(left) + axis) for axis in range(len(right))]
    kept = [label for label in [*range(len(left)), *own] if label not in first]
    return einsum(f"{{{labels(range(len(left)))}, {labels(own)} -> {labels(kept)}}}", x1, x2)


def vecdot(x1: Operand, x2: Operand, /, *, axis: int = -1) -> Tensor:
    """The sum of `conj(x1) * x2` along an axis. The others broadcast."""
    x1, x2 = (moveaxis(each, axis, -1) for each in _both(x1, x2))
    if x1.shape[-1] != x2.shape[-1]:
        raise ValueError(f"vectors of {x1.shape[-1]} and {x2.shape[-1]} elements do not match")
    result: Tensor = einsum("...i,...i->...; sum[i](conj(a) * b)", x1, x2)
    return result


def vdot(a: Operand, b: Operand, /) -> Tensor:
    """`vecdot` of all elements."""
    a, b = _both(a, b)
    return vecdot(ravel(a), ravel(b))


def dot(a: Operand, b: Operand, /, out: Any = None) -> Tensor:
    """Sums over the last axis of `a` and the last but one of `b`, as `numpy.dot` does."""
    a, b = _both(a, b)
    axes = (-1, max(b.ndim - 2, 0)) if a.ndim and b.ndim else 0
    result: Tensor = deliver(tensordot(a, b, axes), out)
    return result


def inner(a: Operand, b: Operand, /) -> Tensor:
    """Sums over the last axis of each."""
    a, b = _both(a, b)
    result: Tensor = tensordot(a, b, (-1, -1) if a.ndim and b.ndim else 0)
    return result


def outer(a: Operand, b: Operand, /) -> Tensor:
    """The matrix of each element of `a` times each of `b`."""
    a, b = _both(a, b)
    return multiply(ravel(a)[:, None], ravel(b))


def trace(
    x: Operand, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None
) -> Tensor:
    """The sum of `diagonal`."""
    return sum(diagonal(x, offset, axis1, axis2), -1, dtype)
