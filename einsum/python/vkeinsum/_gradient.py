"""The value of a spec and its derivatives, from one run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _native
from ._arguments import spec_and_operands
from ._axes import integers
from ._device import Device, DeviceLike
from ._dtypes import WHOLE
from ._results import hand_over, has_tensor
from ._tensor import Operand, Tensor
from ._transfer import as_tensors, device_of

__all__ = ["Gradient", "gradient"]


class Gradient(NamedTuple):
    """A spec's value, and a gradient for each operand that was chosen, in the order of choice."""

    value: Any
    gradients: tuple[Any, ...]


def chosen_operands(of: int | Sequence[int] | None, dtype_names: Sequence[str]) -> list[int]:
    count = len(dtype_names)
    if of is None:
        return [index for index, name in enumerate(dtype_names) if name not in WHOLE]
    if not all(-count <= index < count for index in integers(of)):
        raise IndexError(f"gradients of {of} are asked for, but there are {count} operands")
    return [index % count for index in integers(of)]


def wanted_flags(chosen: Sequence[int], count: int) -> list[bool]:
    wanted = set(chosen)
    return [index in wanted for index in range(count)]


def cotangent_handle(
    cotangent: Operand | None, tensors: Sequence[Tensor], device: Device
) -> _native.TensorHandle | None:
    return None if cotangent is None else as_tensors([*tensors, cotangent], device)[-1]._handle


def gradient_of(
    made: Sequence[_native.TensorHandle], chosen: Sequence[int], device: Device, stays: bool
) -> Gradient:
    """`made` is the value, and then the gradients in the operands' order."""
    value, *gradients = hand_over([Tensor(handle, device) for handle in made], (), stays)
    by_operand = dict(zip(sorted(set(chosen)), gradients, strict=True))
    return Gradient(value, tuple(by_operand[index] for index in chosen))


def gradient(
    *operands: Any,
    cotangent: Operand | None = None,
    of: int | Sequence[int] | None = None,
    device: DeviceLike = None,
) -> Gradient:
    """The value of a spec, given as to `einsum`, and its gradients: `value, (da, db) = ...`.

    Each gradient has its operand's shape and dtype, by PyTorch's conventions. They are tensors if
    an operand or the cotangent is, and else NumPy arrays.

    Args:
        cotangent: Weights the value, whose shape it has. It is needed unless that has no axes.
        of: The positions of the operands to differentiate by; by default all but integers.
        device: Where to run, if no operand is a tensor.
    """
    spec, given = spec_and_operands(operands)
    device = device_of([*given, cotangent], device)
    tensors = as_tensors(given, device)
    chosen = chosen_operands(of, [tensor._dtype_name for tensor in tensors])
    made = _native.gradient(
        spec,
        [tensor._handle for tensor in tensors],
        cotangent_handle(cotangent, tensors, device),
        wanted_flags(chosen, len(tensors)),
    )
    return gradient_of(made, chosen, device, has_tensor([*given, cotangent]))
