"""Tensors as text."""

import numpy

from ._tensor import Tensor
from ._transfer import download


def describe(tensor: Tensor) -> str:
    """As NumPy prints an array. Of a large tensor, little more than what is shown is downloaded."""
    options = numpy.get_printoptions()
    is_abridged = tensor.size > options["threshold"]
    # One more than is shown at each end, so that NumPy still leaves out the middle.
    end = options["edgeitems"] + 1
    shape: list[int] = []
    strides: list[int] = []
    shown: list[int] = []
    for size, stride in zip(tensor.shape, tensor._strides, strict=True):
        is_cut = is_abridged and size > 2 * end
        shape += [2, end] if is_cut else [size]
        strides += [(size - end) * stride, stride] if is_cut else [stride]
        shown.append(2 * end if is_cut else size)
    elements = download(tensor._view(shape, strides)).reshape(shown)
    text = numpy.array2string(
        elements, separator=", ", prefix="Tensor(", threshold=0 if is_abridged else None
    )
    facts = f"shape={tensor.shape}, " if is_abridged or tensor.size == 0 else ""
    return f"Tensor({text}, {facts}dtype={tensor.dtype}, device='{tensor.device}')"
