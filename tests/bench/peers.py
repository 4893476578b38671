"""The libraries that we are timed beside. Each operation writes a row-major result into `out`, or
returns one where the library has no way to write in place."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy


def axis_order(spec: str) -> list[int]:
    source, target = spec.split("->")
    return [source.index(label) for label in target]


def summed_axes(spec: str) -> tuple[int, ...]:
    source, target = spec.split("->")
    return tuple(axis for axis, label in enumerate(source) if label not in target)


class Peer:
    """What NumPy and PyTorch spell alike. An operation is a method of (spec, operands, out)."""

    module: Any

    def describe(self) -> str:
        raise NotImplementedError

    def upload(self, array: Any) -> Any:
        return array

    def download(self, array: Any) -> Any:
        return array

    def wait(self) -> None:
        """Returns when all work is done."""

    def operation(self, name: str) -> Callable[[str, Sequence[Any], Any], Any]:
        method: Callable[[str, Sequence[Any], Any], Any] = getattr(self, name)
        return method

    def matmul(self, spec: str, operands: Sequence[Any], out: Any) -> Any:
        """A product of matrices or vectors, with transposed views where the spec asks for them."""
        left_labels, right_labels = spec.split("->")[0].split(",")
        left, right = operands
        if left_labels.endswith("ki"):
            left = left.swapaxes(-1, -2)
        if right_labels.endswith("jk"):
            right = right.swapaxes(-1, -2)
        return self.module.matmul(left, right, out=out)

    def outer(self, _spec: str, operands: Sequence[Any], out: Any) -> Any:
        return self.module.outer(*operands, out=out)

    def add(self, _spec: str, operands: Sequence[Any], out: Any) -> Any:
        return self.module.add(*operands, out=out)

    def sum(self, spec: str, operands: Sequence[Any], out: Any) -> Any:
        return self.module.sum(operands[0], summed_axes(spec), out=out)

    def min_plus(self, _spec: str, operands: Sequence[Any], out: Any) -> Any:
        return self.module.amin(operands[0][:, :, None] + operands[1], 1, out=out)

    def distances(self, _spec: str, operands: Sequence[Any], out: Any) -> Any:
        differences = operands[0][:, None, :] - operands[1]
        differences *= differences
        return self.module.sqrt(differences.sum(2), out=out)


class NumPy(Peer):
    module = numpy

    def describe(self) -> str:
        try:
            pools = importlib.import_module("threadpoolctl").threadpool_info()
        except ImportError:
            pools = []
        found = [
            f"{pool['internal_api']} {pool['version']} "
            f"({pool.get('architecture')}, {pool['num_threads']} threads)"
            for pool in pools
            if pool["user_api"] == "blas"
        ]
        return f"NumPy {numpy.__version__} on {', '.join(found) or 'an unidentified BLAS'}"

    def einsum(self, spec: str, operands: Sequence[Any], out: Any) -> Any:
        return numpy.einsum(spec, *operands, optimize=True, out=out)

    def permute(self, spec: str, operands: Sequence[Any], out: Any) -> Any:
        numpy.copyto(out, operands[0].transpose(axis_order(spec)))
        return out

    def softmax(self, _spec: str, operands: Sequence[Any], out: Any) -> Any:
        numpy.subtract(operands[0], operands[0].max(1, keepdims=True), out=out)
        numpy.exp(out, out=out)
        return numpy.divide(out, out.sum(1, keepdims=True), out=out)


class PyTorch(Peer):
    """On CUDA with TF32 off, or on the CPU where there is no CUDA device."""

    def __init__(self) -> None:
        self.module = importlib.import_module("torch")
        self.module.backends.cuda.matmul.allow_tf32 = False
        self.module.backends.cudnn.allow_tf32 = False
        self.has_cuda: bool = self.module.cuda.is_available()

    def describe(self) -> str:
        place = (
            f"{self.module.cuda.get_device_name()}, TF32 off"
            if self.has_cuda
            else f"{self.module.get_num_threads()} threads of the CPU, "
            f"with {self.module.backends.cpu.get_cpu_capability()}"
        )
        return f"PyTorch {self.module.__version__} on {place}"

    def upload(self, array: Any) -> Any:
        return self.module.from_numpy(array).to("cuda" if self.has_cuda else "cpu")

    def download(self, array: Any) -> Any:
        return array.cpu().numpy()

    def wait(self) -> None:
        if self.has_cuda:
            self.module.cuda.synchronize()

    def matmul(self, spec: str, operands: Sequence[Any], out: Any) -> Any:
        # For a vector times a matrix, matmul() resizes `out` to a row and back, and warns of it.
        if spec == "k,kj->j":
            return self.module.mv(operands[1].T, operands[0], out=out)
        return super().matmul(spec, operands, out)

    def einsum(self, spec: str, operands: Sequence[Any], _out: Any) -> Any:
        return self.module.einsum(spec, *operands).contiguous()

    def permute(self, spec: str, operands: Sequence[Any], out: Any) -> Any:
        return out.copy_(operands[0].permute(axis_order(spec)))

    def softmax(self, _spec: str, operands: Sequence[Any], _out: Any) -> Any:
        return self.module.softmax(operands[0], 1)
