"""Rearranging and joining. Results are views, unless they repeat or join elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy

from . import _native
from ._axes import integers, resolve_axes, resolve_axis
from ._tensor import Axes, Operand, Shape, Tensor
from ._transfer import as_tensors, asarray, copy, device_of

__all__ = [
    "broadcast_arrays", "broadcast_to", "concat", "diagonal", "expand_dims", "flip",
    "matrix_transpose", "moveaxis", "permute_dims", "ravel", "repeat", "reshape", "roll", "squeeze",
    "stack", "swapaxes", "tile", "transpose", "unstack",
]  # fmt: skip


def _with_axes(x: Tensor, axes: Sequence[int]) -> Tensor:
    shape, strides = x.shape, x._strides
    return x._view([shape[axis] for axis in axes], [strides[axis] for axis in axes])


def reshape(x: Operand, /, shape: Shape) -> Tensor:
    """The same elements in row-major order: a view if the strides allow it. One size may be -1."""
    x = asarray(x)
    return x._like(_native.reshape(x._handle, integers(shape)))


def ravel(x: Operand, /) -> Tensor:
    """All elements along one axis."""
    return reshape(x, -1)


def permute_dims(x: Operand, /, axes: Axes = None) -> Tensor:
    """The axes in this order, by default the reverse."""
    x = asarray(x)
    order = resolve_axes(range(x.ndim)[::-1] if axes is None else axes, x.ndim)
    if len(order) != x.ndim:
        raise ValueError(f"the axes {axes} are not all those of the shape {x.shape}")
    return _with_axes(x, order)


def transpose(a: Operand, axes: Axes = None) -> Any:
    """As `permute_dims`, but a NumPy array stays one, as it does in `einsum`."""
    return permute_dims(a, axes) if isinstance(a, Tensor) else numpy.transpose(a, axes)


def swapaxes(x: Operand, /, axis1: int, axis2: int) -> Tensor:
    """Two axes exchanged."""
    x = asarray(x)
    order = list(range(x.ndim))
    first, second = resolve_axis(axis1, x.ndim), resolve_axis(axis2, x.ndim)
    order[first], order[second] = second, first
    return _with_axes(x, order)


def matrix_transpose(x: Operand, /) -> Tensor:
    """The last two axes exchanged."""
    return swapaxes(x, -2, -1)


def moveaxis(x: Operand, /, source: Shape, destination: Shape) -> Tensor:
    """Some axes moved to new places, and the others in their order."""
    x = asarray(x)
    sources, destinations = resolve_axes(source, x.ndim), resolve_axes(destination, x.ndim)
    if len(sources) != len(destinations):
        raise ValueError("source and destination must name equally many axes")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(place, axis)
    return _with_axes(x, order)


def expand_dims(x: Operand, /, axis: Shape = 0) -> Tensor:
    """With axes of size 1 at these places of the result."""
    x = asarray(x)
    rank = x.ndim + len(integers(axis))
    new = resolve_axes(axis, rank)
    return x[tuple(None if each in new else slice(None) for each in range(rank))]


def squeeze(x: Operand, /, axis: Axes = None) -> Tensor:
    """Without these axes, which have size 1; by default without all such."""
    x = asarray(x)
    units = [each for each, size in enumerate(x.shape) if size == 1]
    dropped = units if axis is None else resolve_axes(axis, x.ndim)
    if not set(dropped) <= set(units):
        raise ValueError(f"axis {axis} of the shape {x.shape} does not have size 1")
    return _with_axes(x, [each for each in range(x.ndim) if each not in dropped])


def flip(x: Operand, /, axis: Axes = None) -> Tensor:
    """Reversed along these axes, by default all."""
    x = asarray(x)
    axes = resolve_axes(axis, x.ndim)
    return x[tuple(slice(None, None, -1 if each in axes else 1) for each in range(x.ndim))]


def diagonal(x: Operand, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """The elements at `i` along `axis1` and `i + offset` along `axis2`, as the last axis."""
    matrices = moveaxis(x, (axis1, axis2), (-2, -1))[..., max(-offset, 0) :, max(offset, 0) :]
    shape, strides = matrices.shape, matrices._strides
    return matrices._view([*shape[:-2], min(shape[-2:])], [*strides[:-2], sum(strides[-2:])])


def broadcast_to(x: Operand, /, shape: Shape) -> Tensor:
    """A view that repeats the elements up to this shape. It cannot be written."""
    x, shape = asarray(x), integers(shape)
    if numpy.broadcast_shapes(x.shape, shape) != shape:
        raise ValueError(f"the shape {x.shape} does not broadcast to {shape}")
    strides = [0 if size == 1 else stride for size, stride in zip(x.shape, x._strides, strict=True)]
    return x._view(shape, [0] * (len(shape) - x.ndim) + strides)


def broadcast_arrays(*arrays: Operand) -> list[Tensor]:
    """Each broadcast to the shape that they have together."""
    tensors = as_tensors(arrays, device_of(arrays))
    shape = numpy.broadcast_shapes(*(tensor.shape for tensor in tensors))
    return [broadcast_to(tensor, shape) for tensor in tensors]


def concat(arrays: Sequence[Operand], /, axis: int | None = 0) -> Tensor:
    """Joined along an axis that they have, or with None, flattened and joined."""
    arrays = list(arrays)
    if not arrays:
        raise ValueError("there is nothing to join")
    tensors = as_tensors(arrays, device_of(arrays))
    if axis is None:
        tensors, axis = [ravel(tensor) for tensor in tensors], 0
    handle = _native.concat([each._handle for each in tensors], resolve_axis(axis, tensors[0].ndim))
    return Tensor(handle, tensors[0]._device, all(tensor._is_bool for tensor in tensors))


def stack(arrays: Sequence[Operand], /, axis: int = 0) -> Tensor:
    """Joined along a new axis."""
    arrays = list(arrays)
    return concat([expand_dims(each, axis) for each in as_tensors(arrays, device_of(arrays))], axis)


def unstack(x: Operand, /, *, axis: int = 0) -> tuple[Tensor, ...]:
    """A view for each position along an axis."""
    return tuple(moveaxis(x, axis, 0))


def roll(x: Operand, /, shift: Shape, axis: Axes = None) -> Tensor:
    """Shifted along these axes or in row-major order. What passes the end comes back."""
    x = asarray(x)
    if axis is None:
        return reshape(roll(ravel(x), shift, 0), x.shape)
    shifts, axes = numpy.broadcast_arrays(integers(shift), integers(axis))
    resolved = [resolve_axis(each, x.ndim) for each in axes]
    return x._like(_native.roll(x._handle, shifts.tolist(), resolved))


def tile(x: Operand, /, reps: Shape) -> Tensor:
    """The whole, repeated so many times along each of the last axes."""
    x, counts = asarray(x), integers(reps)
    x = x[(None,) * (len(counts) - x.ndim)]
    pairs = list(zip((1,) * (x.ndim - len(counts)) + counts, x.shape, strict=True))
    repeated = broadcast_to(x[(None, slice(None)) * x.ndim], [n for pair in pairs for n in pair])
    return reshape(copy(repeated), [count * size for count, size in pairs])


def repeat(x: Operand, /, repeats: int, axis: int | None = None) -> Tensor:
    """Each element so many times in a row, along an axis or in row-major order."""
    x = ravel(x) if axis is None else asarray(x)
    axis = resolve_axis(axis or 0, x.ndim)
    before, size, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
    repeated = broadcast_to(expand_dims(x, axis + 1), (*before, size, repeats, *after))
    return reshape(copy(repeated), (*before, size * repeats, *after))
