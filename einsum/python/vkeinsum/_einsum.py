"""einsum."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy

from . import _native
from ._arguments import outline, pairs_of, path_in, position_operands, spec_and_operands
from ._device import Device, DeviceLike
from ._dtypes import (
    BYTES,
    DTYPES,
    ON_HOST,
    DTypeLike,
    check_cast,
    name_of,
    name_to_hold,
    promoted,
    stored,
)
from ._plan import Options, Plan
from ._results import hand_over, has_tensor, one_or_tuple, outs_of, targets_in
from ._tensor import Tensor
from ._transfer import as_tensors, convert, device_of, download, upload

__all__ = ["einsum"]

_ORDERS = ("C", "F", "A", "K")
_CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")
_cached_plan = functools.lru_cache(maxsize=32)(Plan)


@dataclass
class _Call:
    """All of a call but its operands."""

    spec: str
    device: Device
    path: Any
    outs: Sequence[Any]
    dtype: DTypeLike | None
    casting: str


def _run(
    call: _Call, tensors: Sequence[Tensor], targets: Sequence[_native.TensorHandle] = ()
) -> list[Tensor]:
    """The results, unless there are targets."""
    handles = [tensor._handle for tensor in tensors]
    if call.path is not None or not (tensors or targets):
        layouts = tuple((tensor.shape, tensor._dtype_name) for tensor in tensors)
        own_dtype = stored(name_of(None if tensors else call.dtype))
        options = Options(own_dtype, pairs_of(call.path or ()))
        plan = _cached_plan(call.spec, layouts, call.device, options)
        made = _native.run_plan(plan._handle, call.spec, handles, targets, 0, 0)
    elif targets:
        _native.einsum_into(call.spec, handles, targets)
        made = []
    else:
        made = _native.einsum(call.spec, handles, outline(call.spec)[0])
    return [Tensor(handle, call.device) for handle in made]


def _countable(tensors: list[Tensor]) -> list[Tensor]:
    """A sum of products of bool alone is true if it is not 0, so it must not wrap."""
    if len(tensors) < 2 or not all(tensor._is_bool for tensor in tensors):
        return tensors
    smallest = min(range(len(tensors)), key=lambda index: tensors[index].size)
    return [*tensors[:smallest], convert(tensors[smallest], "f64"), *tensors[smallest + 1 :]]


def _run_as_numpy_would(call: _Call, operands: Sequence[Any]) -> list[Any]:
    """For a call that NumPy could take too: the result has the dtype that it would give."""
    arrays = {id(operand): numpy.asarray(operand) for operand in operands}
    dtypes = [each.dtype for each in [*arrays.values(), *call.outs]]
    asked: Any = call.dtype
    dtype = numpy.result_type(*dtypes) if asked is None else numpy.dtype(asked)
    # Integers wrap alike whatever their sign, and however wide the sums are.
    held = ON_HOST[name_to_hold(dtype)]
    tensors = {}
    for key, array in arrays.items():
        check_cast(array.dtype, dtype, call.casting)
        tensors[key] = upload(array.astype(dtype, copy=False).astype(held, copy=False), call.device)
    results = _run(call, _countable([tensors[id(operand)] for operand in operands]))
    converted = [download(result).astype(dtype, copy=False) for result in results]
    return hand_over(converted, call.outs, False, call.casting)


def _run_on_tensors(call: _Call, operands: Sequence[Any], is_plain: bool, stays: bool) -> Any:
    tensors = as_tensors(operands, call.device)
    if call.dtype is not None:
        asked = name_of(call.dtype)
        for index in set(range(len(tensors))) - position_operands(call.spec):
            check_cast(tensors[index].dtype, DTYPES[asked], call.casting)
            tensors[index] = convert(tensors[index], asked)
    # Only without a formula is the result's dtype that of the operands.
    name = promoted(tensor._dtype_name for tensor in tensors)
    casting = call.casting if is_plain else "unsafe"
    if is_plain and (name == "bool" or (name in BYTES and call.dtype is not None)):
        results = [convert(result, name) for result in _run(call, _countable(tensors))]
    elif targets := targets_in(call.outs):
        for out in call.outs if is_plain else ():
            check_cast(DTYPES[name], out.dtype, casting)
        _run(call, tensors, targets)
        return call.outs
    else:
        results = _run(call, tensors)
    return hand_over(results, call.outs, stays, casting)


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
    is_simple = (
        dtype is None
        and device is None
        and optimize is False
        and order == "K"
        and casting == "safe"
    )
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
    outs = outs_of(out, count)
    order = "K" if order is None else order.upper()
    for keyword, value, choices in ("order", order, _ORDERS), ("casting", casting, _CASTINGS):
        if value not in choices:
            raise ValueError(f"{keyword} is one of {choices}, not {value!r}")
    call = _Call(spec, device_of([*given, *outs], device), path_in(optimize), outs, dtype, casting)
    stays, is_plain = has_tensor([*given, *outs]), is_plain and bool(given)
    if is_plain and not stays and str(dtype) != "bfloat16":
        results = _run_as_numpy_would(call, given)
    else:
        results = _run_on_tensors(call, given, is_plain, stays)
    if not stays and not outs:
        results = [_in_order(result, order, given) for result in results]
    return one_or_tuple(results)
