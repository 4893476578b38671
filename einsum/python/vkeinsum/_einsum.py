"""einsum."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy

from . import _native
from ._arguments import outline, pairs_of, path_in, spec_and_operands
from ._device import Device, DeviceLike
from ._dtypes import BYTES, DTYPES, DTypeLike, check_cast, name_of, name_to_hold, promoted, stored
from ._plan import Options, Plan
from ._results import hand_over, has_tensor, one_or_tuple, outs_of, targets_in
from ._tensor import Tensor
from ._transfer import as_tensors, convert, device_of, download, upload

__all__ = ["einsum"]

_CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")
_cached_plan = functools.lru_cache(maxsize=32)(Plan)


def _run(
    spec: str,
    tensors: Sequence[Tensor],
    device: Device,
    path: Any,
    targets: Sequence[_native.TensorHandle] = (),
    dtype: DTypeLike | None = None,
) -> list[Tensor]:
    """The results, unless there are targets. `dtype` is for a spec without operands."""
    handles = [tensor._handle for tensor in tensors]
    if path is not None or not (tensors or targets):
        layouts = tuple((tensor.shape, tensor._dtype_name) for tensor in tensors)
        plan = _cached_plan(
            spec, layouts, device, Options(stored(name_of(dtype)), pairs_of(path or ()))
        )
        made = _native.run_plan(plan._handle, spec, handles, targets, 0, 0)
    elif targets:
        _native.einsum_into(spec, handles, targets)
        made = []
    else:
        made = _native.einsum(spec, handles, outline(spec)[0])
    return [Tensor(handle, device) for handle in made]


def _as_numpy_would(
    spec: str,
    operands: Sequence[Any],
    device: Device,
    path: Any,
    outs: Sequence[Any],
    dtype: Any,
    casting: Any,
) -> list[Any]:
    """For a call that NumPy could take too: the result has the dtype that it would give."""
    arrays = {id(operand): numpy.asarray(operand) for operand in operands}
    dtypes = [each.dtype for each in [*arrays.values(), *outs] if isinstance(each, numpy.ndarray)]
    dtype = numpy.result_type(*dtypes) if dtype is None else numpy.dtype(dtype)
    name_to_hold(dtype)  # refuses those that we lack
    tensors = {}
    for key, array in arrays.items():
        check_cast(array.dtype, dtype, casting)
        array = array.astype(dtype, copy=False)
        # Integers wrap alike whatever their sign and however wide the sums are.
        is_uint64 = dtype.kind == "u" and dtype.itemsize == 8
        tensors[key] = upload(array.astype(numpy.int64) if is_uint64 else array, device)
    results = _run(spec, _countable([tensors[id(each)] for each in operands]), device, path)
    return [download(result).astype(dtype, copy=False) for result in results]


def _countable(tensors: list[Tensor]) -> list[Tensor]:
    """A sum of products of bool alone is true if it is not 0, so it must not wrap."""
    if len(tensors) < 2 or not all(tensor._is_bool for tensor in tensors):
        return tensors
    smallest = min(range(len(tensors)), key=lambda index: tensors[index].size)
    return [*tensors[:smallest], convert(tensors[smallest], "f64"), *tensors[smallest + 1 :]]


def _in_order(array: Any, order: str, operands: Sequence[Any]) -> Any:
    if order == "A":
        order = "F" if all(numpy.asarray(each).flags.f_contiguous for each in operands) else "C"
    return numpy.asfortranarray(array) if order == "F" and array.ndim > 1 else array


def einsum(
    *operands: Any,
    out: Any = None,
    dtype: DTypeLike | None = None,
    order: str | None = "K",
    casting: str = "safe",
    optimize: Any = False,
    device: DeviceLike = None,
) -> Any:
    """Runs a spec: `einsum("ik,kj->ij", a, b)`, or `einsum(a, [0, 1], b, [1, 2], [0, 2])`.

    It takes what `numpy.einsum` takes, and the whole language of docs/spec.md, such as
    `einsum("id,jd->ij; sqrt(sum((a - b)^2))", x, y)`. The result is a tensor if an operand is, and
    else a NumPy array. Several results are a tuple.

    Args:
        out: A tensor or NumPy array to write into, or a tuple of them for several results.
        dtype: The dtype that the operands are converted to.
        order: "F" makes a NumPy result column-major.
        casting: Which conversions `dtype` and `out` may make, as in NumPy.
        optimize: A path from `numpy.einsum_path` or opt_einsum. Otherwise we search for the order.
        device: Where to run, if no operand is a tensor.
    """
    # The common call of a loop is spared all that it does not need.
    is_simple = dtype is None and device is None and optimize is False and order == "K"
    if is_simple and len(operands) > 1 and type(spec := operands[0]) is str:
        given: Sequence[Any] = operands[1:]
        handles = [each._handle for each in given if type(each) is Tensor and not each._is_bool]
        if len(handles) == len(given) and outline(spec)[0] == 1:
            if out is None:
                return Tensor(_native.einsum(spec, handles, 1)[0], given[0]._device)
            if type(out) is Tensor and {out._dtype_name} == {*map(_native.dtype_of, handles)}:
                _native.einsum_into(spec, handles, [out._handle])
                return out

    spec, given = spec_and_operands(operands)
    count, is_plain = outline(spec)
    outs, path = outs_of(out, count), path_in(optimize)
    order = "K" if order is None else order.upper()
    if order not in ("C", "F", "A", "K"):
        raise ValueError(f"order is one of 'C', 'F', 'A' and 'K', not {order!r}")
    if casting not in _CASTINGS:
        raise ValueError(f"casting is one of {_CASTINGS}, not {casting!r}")
    stays = has_tensor([*given, *outs])
    device = device_of([*given, *outs], device)
    if is_plain and given and not stays and str(dtype) != "bfloat16":
        results = _as_numpy_would(spec, given, device, path, outs, dtype, casting)
    else:
        tensors = as_tensors(given, device)
        if dtype is not None:
            for tensor in tensors:
                check_cast(tensor.dtype, DTYPES[name_of(dtype)], casting)
            tensors = [convert(tensor, name_of(dtype)) for tensor in tensors]
        name = promoted([tensor._dtype_name for tensor in tensors])
        keeps_bytes = (
            is_plain and given and (name == "bool" or (name in BYTES and dtype is not None))
        )
        targets = [] if keeps_bytes else targets_in(outs)
        for target in outs if targets and is_plain and given else ():
            check_cast(DTYPES[name], target.dtype, casting)
        results = _run(
            spec, _countable(tensors) if is_plain else tensors, device, path, targets, dtype
        )
        if targets:
            return one_or_tuple(outs)
        results = [convert(result, name) if keeps_bytes else result for result in results]
    results = hand_over(results, outs, stays, casting if is_plain else "unsafe")
    return one_or_tuple(results if stays or outs else [_in_order(r, order, given) for r in results])
