"""Dtypes. Users see NumPy's. Inside the package they go by the library's names, such as "f32", and
"bool", which is stored as "u8"."""

from __future__ import annotations

import builtins
import enum
import functools
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy

from . import _native

__all__ = [
    "DType",
    "bfloat16",
    "bool",
    "complex64",
    "complex128",
    "float16",
    "float32",
    "float64",
    "int8",
    "int32",
    "int64",
    "uint8",
]


class _BeyondNumPy(enum.Enum):
    bfloat16 = "bfloat16"

    def __repr__(self) -> str:
        return self.name

    __str__ = __repr__


DType: TypeAlias = "numpy.dtype[Any] | _BeyondNumPy"
DTypeLike: TypeAlias = "numpy.typing.DTypeLike | _BeyondNumPy"

bool = numpy.dtype("bool")
uint8 = numpy.dtype("uint8")
int8 = numpy.dtype("int8")
int32 = numpy.dtype("int32")
int64 = numpy.dtype("int64")
float16 = numpy.dtype("float16")
bfloat16 = _BeyondNumPy.bfloat16
float32 = numpy.dtype("float32")
float64 = numpy.dtype("float64")
complex64 = numpy.dtype("complex64")
complex128 = numpy.dtype("complex128")

# What holds each on the host.
ON_HOST: dict[str, numpy.dtype[Any]] = {
    "bool": bool,
    "u8": uint8,
    "i8": int8,
    "i32": int32,
    "i64": int64,
    "f16": float16,
    "f32": float32,
    "f64": float64,
    "c64": complex64,
    "c128": complex128,
}
_NAMES = {dtype: name for name, dtype in ON_HOST.items()}
DTYPES: dict[str, DType] = {**ON_HOST, "bf16": bfloat16}
ON_HOST["bf16"] = float32
_WIDENED = {"int16": "i32", "uint16": "i32", "uint32": "i64", "uint64": "i64"}

INTEGERS = ("u8", "i8", "i32", "i64")
WHOLE = ("bool", *INTEGERS)
BYTES = ("bool", "u8", "i8")
COMPLEX = ("c64", "c128")


def name_of(dtype: Any) -> str:
    """The name of a dtype that a user asks for, spelled as in NumPy. None is float64."""
    if dtype is bfloat16 or (isinstance(dtype, str) and dtype == "bfloat16"):
        return "bf16"
    dtype = numpy.dtype(dtype)
    name = _NAMES.get(dtype) or _NAMES.get(dtype.newbyteorder("="))
    if name is None and dtype.name != "bfloat16":
        raise TypeError(
            f"vkeinsum has no dtype {dtype}; it has {', '.join(map(str, DTYPES.values()))}"
        )
    return name or "bf16"


def name_to_hold(dtype: numpy.dtype[Any]) -> str:
    """As `name_of`, but integers of a width that we lack get a wider one."""
    return _NAMES.get(dtype) or _WIDENED.get(dtype.name) or name_of(dtype)


def stored(name: str) -> str:
    return "u8" if name == "bool" else name


@functools.cache
def _promote(left: str, right: str) -> str:
    if "bool" in (left, right):
        return right if left == "bool" else left
    return _native.promote(left, right)


def promoted(names: Iterable[str], numbers: Iterable[complex] = ()) -> str:
    """The dtype of tensors and Python numbers together. A number changes its kind at most."""
    name = functools.reduce(_promote, names, "bool")
    for number in numbers:
        if isinstance(number, complex):
            name = _promote("f64" if name in WHOLE else name, "c64")
        elif isinstance(number, float):
            name = "f64" if name in WHOLE else name
        elif name == "bool" and not isinstance(number, builtins.bool):
            name = "i64"
    return name


def check_cast(source: DType, target: DType, casting: Any) -> None:
    """By NumPy's rules, under which bfloat16 is as wide as float32 and as precise as float16."""
    if source is not target and not numpy.can_cast(
        float32 if isinstance(source, _BeyondNumPy) else source,
        (uint8 if casting == "safe" else float16) if isinstance(target, _BeyondNumPy) else target,
        casting,
    ):
        raise TypeError(f"cannot cast from {source} to {target} by the rule casting={casting!r}")
