"""Timing the kernels on the device itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _native
from ._arguments import spec_and_operands
from ._device import DeviceLike, get_device
from ._dtypes import DTYPES, DType, DTypeLike, name_of
from ._transfer import as_tensors, device_of

__all__ = ["TunedCase", "reset_tuning", "tune"]


class TunedCase(NamedTuple):
    """What tuning one call came to. `kernel` now does most of its work."""

    spec: str
    shapes: str
    dtype: DType
    kernel: str
    candidates: int
    rejected: int
    untuned_seconds: float
    tuned_seconds: float


def tune(
    *operands: Any,
    dtypes: Sequence[DTypeLike] = (),
    max_seconds: float | None = None,
    device: DeviceLike = None,
) -> list[TunedCase]:
    """Times the kernels that could run a call, given as to `einsum`, and keeps the winners.

    Without a call it tunes a standard set, in `dtypes` or else float32. The winners serve similar
    steps from then on, in later processes too. No new kernel is tried after `max_seconds`.
    """
    spec, given = spec_and_operands(operands) if operands else (None, ())
    device = device_of(given, device)
    handles = [tensor._handle for tensor in as_tensors(given, device)]
    cases = _native.tune(device._handle, spec, handles, [*map(name_of, dtypes)], max_seconds or 0)
    return [TunedCase(case[0], case[1], DTYPES[case[2]], *case[3:]) for case in cases]


def reset_tuning(device: DeviceLike = None) -> None:
    """Forgets all that was tuned for a device, in this process and in the cache folder."""
    _native.reset_tuning(get_device(device)._handle)
