"""The class of tensors. Its methods hand over to the package's functions."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy

import vkeinsum

from . import _native
from ._device import Device, DeviceLike
from ._dtypes import DTYPES, INTEGERS, DType, DTypeLike

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

__all__ = ["Tensor"]

Operand: TypeAlias = "Tensor | ArrayLike"
Axes: TypeAlias = int | Sequence[int] | None
Shape: TypeAlias = int | Sequence[int]

_OPERAND_TYPES = (int, float, complex, numpy.ndarray, numpy.generic, list, tuple)


def _operator(function: str, form: str = "plain") -> Callable[[Tensor, Operand], Tensor]:
    """`form` is "plain", "reflected" or "in place"."""

    def method(self: Tensor, other: Operand) -> Any:
        if not isinstance(other, Tensor) and not isinstance(other, _OPERAND_TYPES):
            return NotImplemented
        operands = (other, self) if form == "reflected" else (self, other)
        return getattr(vkeinsum, function)(*operands, out=self if form == "in place" else None)

    return method


def _operators(function: str) -> tuple[Callable[[Tensor, Operand], Tensor], ...]:
    return _operator(function), _operator(function, "reflected"), _operator(function, "in place")


def _method(function: str) -> Callable[..., Tensor]:
    def method(self: Tensor, *arguments: Any, **options: Any) -> Any:
        return getattr(vkeinsum, function)(self, *arguments, **options)

    method.__name__ = function
    method.__doc__ = f"`vkeinsum.{function}` of this tensor."
    return method


class Tensor:
    """An array on a device. `asarray` makes one, and `numpy.asarray` downloads it.

    Operations queue work and return at once. Slices and transposes are views, as in NumPy.
    """

    __slots__ = ("__weakref__", "_device", "_handle", "_is_bool")

    def __init__(self, handle: _native.TensorHandle, device: Device, is_bool: bool = False) -> None:
        self._handle = handle
        self._device = device
        self._is_bool = is_bool

    @property
    def _dtype_name(self) -> str:
        return "bool" if self._is_bool else _native.dtype_of(self._handle)

    @property
    def _strides(self) -> tuple[int, ...]:
        return _native.strides_of(self._handle)

    def _like(self, handle: _native.TensorHandle) -> Tensor:
        """A tensor whose elements were taken from this one's."""
        return Tensor(handle, self._device, self._is_bool)

    def _view(self, shape: Sequence[int], strides: Sequence[int], offset: int = 0) -> Tensor:
        return self._like(_native.view(self._handle, shape, strides, offset))

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each axis."""
        return _native.shape_of(self._handle)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def dtype(self) -> DType:
        """A dtype of NumPy's, or `vkeinsum.bfloat16`."""
        return DTYPES[self._dtype_name]

    @property
    def device(self) -> Device:
        """Where the elements are."""
        return self._device

    @property
    def T(self) -> Tensor:
        """A view with the axes in reverse order."""
        return vkeinsum.permute_dims(self)

    @property
    def mT(self) -> Tensor:
        """A view with the last two axes exchanged."""
        return vkeinsum.matrix_transpose(self)

    @property
    def real(self) -> Tensor:
        """The real parts, as a new tensor."""
        return vkeinsum.real(self)

    @property
    def imag(self) -> Tensor:
        """The imaginary parts, as a new tensor."""
        return vkeinsum.imag(self)

    def reshape(self, *shape: Any) -> Tensor:
        """The same elements in another shape, given as one tuple or as several integers."""
        return vkeinsum.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> Tensor:
        """A view with the axes in this order, by default the reverse."""
        return vkeinsum.permute_dims(self, axes[0] if len(axes) == 1 else axes or None)

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Tensor:
        """The elements converted to another dtype."""
        return vkeinsum.astype(self, dtype, copy=copy)

    def to_device(self, device: DeviceLike, /, *, stream: None = None) -> Tensor:
        """This tensor if it is on that device, or else a copy, which passes through the host."""
        return vkeinsum.asarray(self, device=device)

    def item(self) -> Any:
        """Downloads the only element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"a tensor of shape {self.shape} is not one number")
        return numpy.asarray(self).item()

    def tolist(self) -> Any:
        """Downloads the elements, as nested lists."""
        return numpy.asarray(self).tolist()

    all = _method("all")
    any = _method("any")
    argmax = _method("argmax")
    argmin = _method("argmin")
    argsort = _method("argsort")
    clip = _method("clip")
    conj = _method("conj")
    copy = _method("copy")
    cumprod = _method("cumprod")
    cumsum = _method("cumsum")
    diagonal = _method("diagonal")
    dot = _method("dot")
    max = _method("max")
    mean = _method("mean")
    min = _method("min")
    prod = _method("prod")
    ravel = _method("ravel")
    squeeze = _method("squeeze")
    std = _method("std")
    sum = _method("sum")
    swapaxes = _method("swapaxes")
    trace = _method("trace")
    var = _method("var")

    __abs__ = _method("abs")
    __copy__ = _method("copy")
    __invert__ = _method("bitwise_invert")
    __neg__ = _method("negative")
    __pos__ = _method("positive")
    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lt__ = _operator("less")
    __le__ = _operator("less_equal")
    __gt__ = _operator("greater")
    __ge__ = _operator("greater_equal")
    __eq__ = _operator("equal")  # type: ignore[assignment]
    __ne__ = _operator("not_equal")  # type: ignore[assignment]

    def __getitem__(self, key: Any) -> Tensor:
        return vkeinsum._indexing.get_item(self, key)

    def __setitem__(self, key: Any, value: Operand) -> None:
        vkeinsum._indexing.set_item(self, key, value)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor without axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, value: Operand) -> bool:
        return bool(vkeinsum.any(vkeinsum.equal(self, value)))

    def __bool__(self) -> bool:
        if self.size != 1:
            raise ValueError(f"a tensor of shape {self.shape} is not true or false: use any or all")
        return bool(self.item())

    def _number(self) -> Any:
        if self.size != 1:
            raise TypeError(f"a tensor of shape {self.shape} is not one number")
        return self.item()

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __index__(self) -> int:
        if self.shape or self._dtype_name not in INTEGERS:
            raise TypeError("only a tensor of one integer, without axes, is an index")
        return operator.index(self.item())

    def __format__(self, form: str) -> str:
        return format(self._number(), form) if form else str(self)

    def __repr__(self) -> str:
        return vkeinsum._printing.describe(self)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return vkeinsum.asarray, (numpy.asarray(self), self.dtype)

    def __deepcopy__(self, memo: object) -> Tensor:
        return vkeinsum.copy(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a tensor is on its device, so NumPy can only have a copy")
        return numpy.asarray(vkeinsum._transfer.download(self), dtype)

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        """Exports a copy on the CPU."""
        if copy is False:
            raise BufferError("a tensor is on its device, so DLPack can only have a copy")
        return vkeinsum._transfer.to_dlpack(self, options)

    def __dlpack_device__(self) -> tuple[int, int]:
        """The CPU, where the exported copy is."""
        return 1, 0

    def __array_namespace__(self, *, api_version: str | None = None) -> ModuleType:
        return vkeinsum

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return vkeinsum._numpy.call_function(function, types, arguments, options)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        return vkeinsum._numpy.call_ufunc(ufunc, method, operands, options)
