"""`tensor[key]`: a view for integers and slices, and a gather for arrays of integers."""

from __future__ import annotations

import operator
from typing import Any

import numpy

from . import _native
from ._axes import labels, resolve_axis
from ._dtypes import INTEGERS
from ._elementwise import where
from ._shapes import broadcast_to, ravel
from ._tensor import Operand, Tensor
from ._transfer import asarray, deliver, device_of

__all__ = ["take", "take_along_axis"]


def _entries(key: Any) -> list[Any]:
    """Each is None, the ellipsis, a slice, an integer, a tensor or a NumPy array."""
    entries: list[Any] = []
    for entry in key if isinstance(key, tuple) else (key,):
        if entry is None or entry is Ellipsis or isinstance(entry, slice | Tensor):
            entries.append(entry)
            continue
        array = numpy.asarray(entry)
        if array.dtype.kind not in "iub" and (array.size > 0 or isinstance(entry, numpy.ndarray)):
            raise IndexError(
                f"an index is an integer, a slice, None, ... or an array of integers, not {entry!r}"
            )
        if array.ndim == 0 and array.dtype.kind == "b":
            raise TypeError("vkeinsum does not index by True or False")
        entries.append(operator.index(array) if array.ndim == 0 else array)
    return entries


def _is_mask(entry: Any) -> bool:
    return isinstance(entry, Tensor | numpy.ndarray) and entry.dtype == bool


def _axes_taken(entry: Any) -> int:
    return 0 if entry is None or entry is Ellipsis else entry.ndim if _is_mask(entry) else 1


def _check_position(position: int, axis: int, size: int) -> None:
    if not -size <= position < size:
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {size}")


def _positions(entry: Any, x: Tensor, axis: int) -> list[Tensor]:
    """A tensor of positions for each axis from `axis` on that the entry takes."""
    if isinstance(entry, Tensor):
        if entry._is_bool:
            raise TypeError(
                "a mask on the device cannot be an index, as the result's shape would depend on "
                "its elements: use where, or index by numpy.asarray(mask)"
            )
        if entry._dtype_name not in INTEGERS:
            raise IndexError(f"a tensor of {entry.dtype} cannot be an index")
        return [entry]
    if _is_mask(entry):
        if entry.shape != x.shape[axis : axis + entry.ndim]:
            raise IndexError(f"a mask of shape {entry.shape} does not fit {x.shape} at axis {axis}")
        return [asarray(each, device=x._device) for each in entry.nonzero()]
    for position in (entry.min(), entry.max()) if entry.size > 0 else ():
        _check_position(position, axis, x.shape[axis])
    return [asarray(entry, numpy.int64, device=x._device)]


def _split_key(x: Tensor, entries: list[Any]) -> tuple[Tensor, dict[int, Tensor]]:
    """The view that all but the arrays select, and the positions to gather along its axes."""
    sizes, steps = x.shape, x._strides
    spare = len(sizes) - sum(map(_axes_taken, entries))
    ellipses = sum(entry is Ellipsis for entry in entries)
    if spare < 0 or ellipses > 1:
        raise IndexError(f"too many indices or ellipses for a tensor of shape {sizes}")
    shape: list[int] = []
    strides: list[int] = []
    gathered: dict[int, Tensor] = {}
    axis = offset = 0
    for entry in entries if ellipses else [*entries, Ellipsis]:
        taken = spare if entry is Ellipsis else _axes_taken(entry)
        if entry is None:
            shape.append(1)
            strides.append(0)
        elif isinstance(entry, int):
            _check_position(entry, axis, sizes[axis])
            offset += entry % sizes[axis] * steps[axis]
        elif isinstance(entry, slice):
            chosen = range(sizes[axis])[entry]
            shape.append(len(chosen))
            strides.append(chosen.step * steps[axis] if len(chosen) > 1 else 0)
            offset += chosen.start * steps[axis]
        else:
            if entry is not Ellipsis:
                gathered.update(enumerate(_positions(entry, x, axis), len(shape)))
            shape += sizes[axis : axis + taken]
            strides += steps[axis : axis + taken]
        axis += taken
    return x._view(shape, strides, offset), gathered


def get_item(x: Tensor, key: Any) -> Tensor:
    entries = _entries(key)
    view, gathered = _split_key(x, entries)
    if not gathered:
        return view
    try:
        numpy.broadcast_shapes(*(positions.shape for positions in gathered.values()))
    except ValueError as error:
        raise IndexError(f"the arrays of indices do not broadcast: {error}") from None
    # As in NumPy, the arrays' axes stand where the arrays did if those, and the integers with them,
    # were side by side, and else first.
    places = [i for i, each in enumerate(entries) if isinstance(each, int | Tensor | numpy.ndarray)]
    first = min(gathered) if places[-1] - places[0] < len(places) else 0
    rest = [axis for axis in range(view.ndim) if axis not in gathered]
    brackets = {axis: f"[@a{number}]" for number, axis in enumerate(gathered, 1)}
    source = " ".join(brackets.get(axis) or labels([axis]) for axis in range(view.ndim))
    target = f"{labels(rest[:first])} ... {labels(rest[first:])}"
    spec = f"{{{source}{', ...' * len(gathered)} -> {target}}}"
    operands = [view._handle, *(positions._handle for positions in gathered.values())]
    return x._like(_native.einsum(spec, operands, 1)[0])


def set_item(x: Tensor, key: Any, value: Operand) -> None:
    source = asarray(value, x.dtype, device=device_of([value, x]))
    if _is_mask(key) and source.ndim == 0:
        if key.shape != x.shape[: key.ndim]:
            raise IndexError(f"a mask of shape {key.shape} does not fit {x.shape}")
        deliver(where(key[(..., *[None] * (x.ndim - key.ndim))], source, x), x)
        return
    view, gathered = _split_key(x, _entries(key))
    if gathered:
        raise TypeError(
            "vkeinsum assigns to slices, or one number under a mask: use a scatter spec"
        )
    while source.ndim > view.ndim and source.shape[0] == 1:
        source = source[0]
    deliver(broadcast_to(source, view.shape), view)


def take(x: Operand, /, indices: Operand, axis: int | None = None) -> Tensor:
    """The elements at these positions, along an axis or in row-major order."""
    x = asarray(x, device=device_of([x, indices]))
    x = ravel(x) if axis is None else x
    return x[(*[slice(None)] * resolve_axis(axis or 0, x.ndim), indices)]


def take_along_axis(x: Operand, indices: Operand, /, axis: int = -1) -> Tensor:
    """For each element of `indices`, that of `x` at the same place but there along `axis`."""
    x = asarray(x, device=device_of([x, indices]))
    axis = resolve_axis(axis, x.ndim)
    (positions,) = _positions(asarray(indices, device=x._device), x, axis)
    if positions.ndim != x.ndim:
        raise ValueError(f"the shapes {x.shape} and {positions.shape} differ in their rank")
    every = labels(range(x.ndim))
    source = f"{labels(range(axis))} [@b] {labels(range(axis + 1, x.ndim))}"
    spec = f"{{{source}, {every} -> {every}}}"
    return x._like(_native.einsum(spec, [x._handle, positions._handle], 1)[0])
