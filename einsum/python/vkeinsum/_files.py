"""Files of tensors: NPY, NPZ and safetensors. A file that is saved appears whole or not at all."""

from __future__ import annotations

import errno
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from . import _native
from ._device import DeviceLike, get_device
from ._dtypes import DTYPES, DType, DTypeLike, name_of
from ._tensor import Operand, Tensor
from ._transfer import asarray

__all__ = [
    "Contents", "Member", "list_npz", "list_safetensors", "load_npy", "load_npz",
    "load_safetensors", "save_npy", "save_npz", "save_safetensors",
]  # fmt: skip

Path: TypeAlias = str | bytes | os.PathLike[str]


class Member(NamedTuple):
    """A tensor in an archive. If it cannot be loaded it has no `dtype`, and `problem` says why."""

    shape: tuple[int, ...] | None
    dtype: DType | None
    stored_type: str
    problem: str | None


class Contents(NamedTuple):
    """An archive's members by name, and the metadata that safetensors files carry."""

    members: dict[str, Member]
    metadata: dict[str, str]


# The library has one status for all that is wrong with a file, and Python programs tell these two
# from the rest.
def _to_read(path: Path) -> bytes:
    os.stat(path)
    return os.fsencode(path)


def _to_write(path: Path, overwrite: bool) -> bytes:
    if not overwrite and os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, "File exists, and overwrite is False", os.fspath(path))
    return os.fsencode(path)


def _asked(dtype: DTypeLike | None) -> list[str]:
    """Bool is not the library's, so that conversion comes after loading."""
    return [] if dtype is None or name_of(dtype) == "bool" else [name_of(dtype)]


def load_npy(
    path: Path, *, dtype: DTypeLike | None = None, device: DeviceLike = None, shared: bool = False
) -> Tensor:
    """Reads an NPY file straight to the device, converting it if `dtype` is given.

    Without `dtype`, bool and integers of up to 16 bits become int32. With `shared` the tensor is
    read-only, and on a CPU driver maps the file, which must then not change while it lives.
    """
    device = get_device(device)
    handle = _native.load_npy(device._handle, _to_read(path), shared, _asked(dtype))
    return asarray(Tensor(handle, device), dtype)


def save_npy(path: Path, x: Operand, *, overwrite: bool = False) -> None:
    """Writes an NPY file. Bool is written as uint8, here and in archives."""
    _native.save_npy(asarray(x)._handle, _to_write(path, overwrite), overwrite)


def _list(path: Path, is_npz: bool) -> Contents:
    found, notes = _native.list_archive(_to_read(path), is_npz)
    members = {
        name: Member(shape, None if problem else DTYPES[dtype], stored_type, problem)
        for name, shape, dtype, stored_type, problem, _ in found
    }
    return Contents(members, dict(notes))


def list_npz(path: Path) -> Contents:
    """What an NPZ file holds, from its headers alone."""
    return _list(path, True)


def list_safetensors(path: Path) -> Contents:
    """What a safetensors file or a model's `.index.json` holds, from the headers alone."""
    return _list(path, False)


def _loadable(path: Path, is_npz: bool, dtype: DTypeLike | None) -> list[str]:
    """All members but those that no tensor holds, such as strings, unless there is no other."""
    found, _ = _native.list_archive(_to_read(path), is_npz)
    foreign = {
        name: problem
        for name, _, held_as, _, problem, is_foreign in found
        if is_foreign and (held_as != "bf16" or dtype is None)
    }
    names = [name for name, *_ in found if name not in foreign]
    for name, problem in foreign.items() if names else ():
        warnings.warn(f"{name!r} is left out: {problem}", stacklevel=4)
    return names or list(foreign)


def _load(
    path: Path,
    is_npz: bool,
    names: Iterable[str] | None,
    dtype: DTypeLike | None,
    device: DeviceLike,
) -> dict[str, Tensor]:
    names = _loadable(path, is_npz, dtype) if names is None else names
    chosen = (names,) if isinstance(names, str) else tuple(names)
    device = get_device(device)
    handles = _native.load_archive(_to_read(path), is_npz, device._handle, chosen, _asked(dtype))
    tensors = (asarray(Tensor(handle, device), dtype) for handle in handles)
    return dict(zip(chosen, tensors, strict=True))


def load_npz(
    path: Path,
    names: Iterable[str] | None = None,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> dict[str, Tensor]:
    """Reads these members of an NPZ file, converting them if `dtype` is given.

    By default it reads all, and warns of those that no tensor holds, such as strings.
    """
    return _load(path, True, names, dtype, device)


def load_safetensors(
    path: Path,
    names: Iterable[str] | None = None,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> dict[str, Tensor]:
    """As `load_npz`, for a safetensors file or a model's `.index.json`."""
    return _load(path, False, names, dtype, device)


def _handles(tensors: Mapping[str, Operand]) -> list[_native.TensorHandle]:
    return [asarray(each)._handle for each in tensors.values()]


def save_npz(
    path: Path, tensors: Mapping[str, Operand], *, compress: bool = False, overwrite: bool = False
) -> None:
    """Writes an NPZ file, as `numpy.savez` does, or `numpy.savez_compressed`."""
    target = _to_write(path, overwrite)
    _native.save_archive(target, True, tuple(tensors), _handles(tensors), (), overwrite, compress)


def save_safetensors(
    path: Path,
    tensors: Mapping[str, Operand],
    *,
    metadata: Mapping[str, str] | None = None,
    overwrite: bool = False,
) -> None:
    """Writes a safetensors file."""
    target = _to_write(path, overwrite)
    notes = tuple(text for note in (metadata or {}).items() for text in note)
    _native.save_archive(target, False, tuple(tensors), _handles(tensors), notes, overwrite, False)
