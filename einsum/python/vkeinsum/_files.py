"""Files of tensors."""

from __future__ import annotations

import os
from typing import TypeAlias

from . import _native
from ._device import DeviceLike, get_device
from ._dtypes import DTypeLike, name_of
from ._tensor import Operand, Tensor
from ._transfer import asarray

__all__ = ["load_npy", "save_npy"]

Path: TypeAlias = str | bytes | os.PathLike[str]


def _existing(path: Path) -> bytes:
    """Raises FileNotFoundError and its kin, which the library does not tell apart."""
    os.stat(path)
    return os.fsencode(path)


def load_npy(
    path: Path, *, dtype: DTypeLike | None = None, device: DeviceLike = None, shared: bool = False
) -> Tensor:
    """Reads an NPY file straight to the device, converting it if `dtype` is given.

    Without `dtype`, bool and integers of up to 16 bits become int32. With `shared` the tensor is
    read-only, and on a CPU driver maps the file, which must then not change while it lives.
    """
    device = get_device(device)
    name = None if dtype is None else name_of(dtype)
    asked = [] if name in (None, "bool") else [name_of(dtype)]
    return asarray(
        Tensor(_native.load_npy(device._handle, _existing(path), shared, asked), device), dtype
    )


def save_npy(path: Path, x: Operand, *, overwrite: bool = False) -> None:
    """Writes an NPY file, which appears whole or not at all. Bool is written as uint8."""
    _native.save_npy(asarray(x)._handle, os.fsencode(path), overwrite)
