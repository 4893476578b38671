"""Moving elements between the host and a device, and between dtypes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy

from . import _native
from ._device import Device, DeviceLike, get_device
from ._dtypes import (
    DTYPES,
    INTEGERS,
    ON_HOST,
    DType,
    DTypeLike,
    check_cast,
    name_of,
    name_to_hold,
    promoted,
    stored,
)
from ._tensor import Operand, Tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray

__all__ = ["asarray", "astype", "copy", "from_dlpack", "result_type"]

_DLPACK_UNSIGNED, _DLPACK_BFLOAT = 1, 4


def _upload_as(array: NDArray[Any], name: str, device: Device) -> Tensor:
    """`array` is row-major, and its bits are those of the dtype `name`."""
    handle = _native.upload(device._handle, stored(name), array.shape, array.ctypes.data)
    return Tensor(handle, device, name == "bool")


def upload(array: NDArray[Any], device: Device) -> Tensor:
    name = name_to_hold(array.dtype)
    host_dtype = array.dtype if name == "bf16" else ON_HOST[stored(name)]
    held = numpy.asarray(array, host_dtype, order="C")
    if array.dtype.kind == "u" and array.itemsize == 8 and (held < 0).any():
        raise ValueError("uint64 is held as int64, but this array has a value of 2^63 or more")
    return _upload_as(held, name, device)


def _download_as(tensor: Tensor, dtype: Any) -> NDArray[Any]:
    array = numpy.empty(tensor.shape, dtype)
    _native.download(tensor._handle, array.ctypes.data, array.nbytes)
    return array


def download(tensor: Tensor) -> NDArray[Any]:
    name = tensor._dtype_name
    return _download_as(convert(tensor, "f32") if name == "bf16" else tensor, ON_HOST[name])


def evaluate_as(
    name: str, formula: str, operands: Sequence[Tensor], shape: Sequence[int]
) -> Tensor:
    """A formula of elements, into a new tensor of a narrower dtype, where integers wrap."""
    if name == "bool":
        formula = f"real(({formula}) != 0)"
    else:
        limits = numpy.iinfo(ON_HOST[name])
        formula = f"(({formula}) + {-limits.min}) % {2**limits.bits} - {-limits.min}"
    device = operands[0]._device
    result = _native.full(device._handle, stored(name), shape, 0)
    spec = f"{','.join(['...'] * len(operands))}->...; {formula}"
    _native.einsum_into(spec, [operand._handle for operand in operands], [result])
    return Tensor(result, device, name == "bool")


def convert(tensor: Tensor, name: str) -> Tensor:
    """The tensor itself if it has that dtype."""
    own = tensor._dtype_name
    if own == name:
        return tensor
    if name == "bool" or (own in INTEGERS and name in INTEGERS and promoted([own, name]) != name):
        return evaluate_as(name, "a", [tensor], tensor.shape)
    return Tensor(_native.cast(tensor._handle, name), tensor._device)


def is_number(value: object) -> TypeGuard[complex]:
    """Whether it is Python's own. NumPy's float64 and complex128 inherit from those."""
    return isinstance(value, int | float | complex) and not isinstance(value, numpy.generic)


def upload_number(number: complex, name: str, device: Device) -> Tensor:
    if name in INTEGERS:
        check_range(number, name)
    return convert(upload(numpy.asarray(number, ON_HOST[name]), device), name)


def check_range(number: Any, name: str) -> None:
    limits = numpy.iinfo(ON_HOST[name])
    if not limits.min <= number <= limits.max:
        raise ValueError(f"{number} is beyond the range of {DTYPES[name]}: use astype first")


def device_of(values: Sequence[object], device: DeviceLike = None) -> Device:
    """That of the first tensor among them, which must then be the one asked for, if any."""
    for value in values:
        if isinstance(value, Tensor):
            if device is not None and get_device(device) is not value._device:
                raise ValueError(f"a tensor is on another device than {device}: use to_device")
            return value._device
    return get_device(device)


def as_tensors(operands: Sequence[Any], device: Device) -> list[Tensor]:
    """Uploads those that are on the host. Python numbers take the dtype of the others."""
    made: dict[int, Tensor] = {}
    for operand in operands:
        if isinstance(operand, Tensor):
            made[id(operand)] = operand
        elif id(operand) not in made and not is_number(operand):
            made[id(operand)] = asarray(operand, device=device)
    numbers = [operand for operand in operands if id(operand) not in made]
    if numbers:
        name = promoted([tensor._dtype_name for tensor in made.values()], numbers)
        made.update((id(number), upload_number(number, name, device)) for number in numbers)
    return [made[id(operand)] for operand in operands]


def check_out(out: object) -> None:
    if not isinstance(out, Tensor | numpy.ndarray):
        raise TypeError(f"out must be a tensor or a NumPy array, not {type(out).__name__}")


def deliver(result: Any, out: Any, casting: str = "same_kind") -> Any:
    """`result`, or if there is an `out`, that with the result in it. Each may be on the host."""
    if out is None:
        return result
    check_out(out)
    if out.shape != result.shape:
        raise ValueError(f"the result has shape {result.shape}, but out has {out.shape}")
    check_cast(result.dtype, out.dtype, casting)
    if isinstance(out, Tensor):
        source = convert(asarray(result, device=device_of([result, out])), out._dtype_name)
        _native.einsum_into("...->...", [source._handle], [out._handle])
    else:
        numpy.copyto(out, numpy.asarray(result), casting="unsafe")
    return out


def asarray(
    obj: Operand,
    /,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
) -> Tensor:
    """A tensor of whatever `numpy.asarray` takes. A tensor that needs no change is itself.

    int16 and uint16 become int32, and uint32 and uint64 become int64.
    """
    name = None if dtype is None else name_of(dtype)
    if isinstance(obj, Tensor):
        tensor = obj
        if device is not None and get_device(device) is not obj._device:
            tensor = convert(upload(download(obj), get_device(device)), obj._dtype_name)
    elif isinstance(obj, list | tuple) and any(isinstance(item, Tensor) for item in obj):
        rows = [row[None]._handle for row in as_tensors(obj, device_of(obj))]
        are_bool = all(isinstance(item, Tensor) and item._is_bool for item in obj)
        tensor = asarray(Tensor(_native.concat(rows, 0), device_of(obj), are_bool), device=device)
    elif _is_foreign_bfloat16(obj):
        tensor = from_dlpack(obj, device=device)
    else:
        tensor = upload(numpy.asarray(obj, name and ON_HOST[name]), get_device(device))
    tensor = convert(tensor, name) if name else tensor
    if copy is False and tensor is not obj:
        raise ValueError("copy is False, but this needs a copy")
    return _copy(tensor) if copy and tensor is obj else tensor


def _copy(tensor: Tensor) -> Tensor:
    return tensor._like(_native.cast(tensor._handle, stored(tensor._dtype_name)))


def copy(x: Operand, /) -> Tensor:
    """A row-major copy."""
    return asarray(x, copy=True)


def astype(
    x: Operand, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike = None
) -> Tensor:
    """Converts on the device. Integers wrap; fractions truncate and saturate, and NaN gives 0."""
    return asarray(asarray(x, device=device), dtype, copy=copy or None)


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype that tensors, dtypes and Python numbers are promoted to together."""
    names = [
        name_of(each.dtype if isinstance(each, Tensor | numpy.ndarray | numpy.generic) else each)
        for each in arrays_and_dtypes
        if not is_number(each)
    ]
    return DTYPES[promoted(names, filter(is_number, arrays_and_dtypes))]


def _is_foreign_bfloat16(source: Any) -> bool:
    return (
        not isinstance(source, numpy.ndarray)
        and hasattr(source, "__dlpack__")
        and str(getattr(source, "dtype", "")).endswith("bfloat16")
    )


class _AsUnsigned:
    """Shows NumPy another library's bfloat16 as uint16."""

    def __init__(self, source: Any) -> None:
        self.__dlpack_device__ = source.__dlpack_device__
        self.source = source

    def __dlpack__(self, **options: Any) -> Any:
        return _native.set_dlpack_kind(self.source.__dlpack__(), _DLPACK_UNSIGNED)


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> Tensor:
    """Uploads a copy of another library's array, such as PyTorch's, from the CPU."""
    if isinstance(x, Tensor):
        return asarray(x, device=device, copy=copy)
    if not hasattr(x, "__dlpack__"):
        raise TypeError(f"{type(x).__name__} does not speak DLPack: use asarray")
    if copy is False:
        raise BufferError("copy is False, but the elements must be copied to the device")
    if _is_foreign_bfloat16(x):
        bits = numpy.asarray(numpy.from_dlpack(_AsUnsigned(x)), order="C")
        return _upload_as(bits, "bf16", get_device(device))
    return upload(x if isinstance(x, numpy.ndarray) else numpy.from_dlpack(x), get_device(device))


def to_dlpack(tensor: Tensor, options: dict[str, Any]) -> Any:
    if tensor._dtype_name != "bf16":
        return download(tensor).__dlpack__(**options)
    options.pop("max_version", None)
    capsule = _download_as(tensor, numpy.uint16).__dlpack__(**options)
    return _native.set_dlpack_kind(capsule, _DLPACK_BFLOAT)
