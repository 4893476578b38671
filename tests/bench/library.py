"""As much of libvkeinsum as the benchmark needs, through ctypes."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import numpy

DTYPES = {
    "f16": "float16",
    "f32": "float32",
    "f64": "float64",
    "c64": "complex64",
    "c128": "complex128",
}


class DeviceInfo(ctypes.Structure):
    """The start of vke_device_info."""

    _fields_ = (
        ("selector", ctypes.c_char * 16),
        ("name", ctypes.c_char * 256),
        ("driver", ctypes.c_char * 512),
    )


class Statistics(ctypes.Structure):
    """The start of vke_device_statistics."""

    _fields_ = (
        ("struct_size", ctypes.c_size_t),
        ("used_bytes", ctypes.c_uint64),
        ("peak_bytes", ctypes.c_uint64),
        ("reserved_bytes", ctypes.c_uint64),
        ("allocations", ctypes.c_uint64),
        ("shaders_compiled", ctypes.c_uint64),
        ("pipelines_created", ctypes.c_uint64),
        ("dispatches", ctypes.c_uint64),
        ("submits", ctypes.c_uint64),
        ("waits", ctypes.c_uint64),
    )


class Device:
    """An open device. Tensors are plain handles, which the caller releases."""

    def __init__(self, library_path: str, selector: str | None) -> None:
        self.library = ctypes.CDLL(library_path)
        self.library.vke_last_error.restype = ctypes.c_char_p
        self.library.vke_device_get_info.restype = ctypes.POINTER(DeviceInfo)
        self.handle = ctypes.c_void_p()
        self.call(
            "vke_device_open", selector.encode() if selector else None, ctypes.byref(self.handle)
        )

    def call(self, function: str, *arguments: object) -> None:
        if getattr(self.library, function)(*arguments) != 0:
            raise RuntimeError(self.library.vke_last_error().decode())

    def describe(self) -> str:
        info = self.library.vke_device_get_info(self.handle).contents
        return f"{info.selector.decode()}: {info.name.decode()}, {info.driver.decode()}"

    def statistics(self) -> Statistics:
        statistics = Statistics(ctypes.sizeof(Statistics))
        self.call("vke_device_get_statistics", self.handle, ctypes.byref(statistics))
        return statistics

    def upload(self, array: Any, dtype_name: str) -> ctypes.c_void_p:
        dtype, tensor = ctypes.c_int(), ctypes.c_void_p()
        self.call("vke_dtype_from_name", dtype_name.encode(), ctypes.byref(dtype))
        shape = (ctypes.c_int64 * array.ndim)(*array.shape)
        data = ctypes.c_void_p(array.ctypes.data)
        self.call(
            "vke_tensor_from_host",
            self.handle,
            dtype,
            array.ndim,
            shape,
            data,
            ctypes.byref(tensor),
        )
        return tensor

    def download(self, tensor: ctypes.c_void_p, shape: Sequence[int], dtype_name: str) -> Any:
        array = numpy.empty(shape, DTYPES[dtype_name])
        self.call(
            "vke_tensor_to_host",
            tensor,
            ctypes.c_void_p(array.ctypes.data),
            ctypes.c_size_t(array.nbytes),
        )
        return array

    def einsum(self, spec: str, operands: Sequence[ctypes.c_void_p]) -> ctypes.c_void_p:
        handles, result = (ctypes.c_void_p * len(operands))(*operands), ctypes.c_void_p()
        self.call("vke_einsum", spec.encode(), len(handles), handles, ctypes.byref(result))
        return result

    def prepare(
        self, spec: str, operands: Sequence[ctypes.c_void_p], result: ctypes.c_void_p
    ) -> Callable[[], None]:
        """A function that queues the spec once, into `result`."""
        text, handles = spec.encode(), (ctypes.c_void_p * len(operands))(*operands)
        return lambda: self.call("vke_einsum_into", text, len(handles), handles, result)

    def wait(self) -> None:
        self.call("vke_device_wait", self.handle)

    def release(self, tensors: Sequence[ctypes.c_void_p]) -> None:
        for tensor in tensors:
            self.library.vke_tensor_release(tensor)

    def close(self) -> None:
        self.library.vke_device_release(self.handle)
