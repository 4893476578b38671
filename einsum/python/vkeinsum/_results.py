"""Handing the results of a spec to its caller."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy

from . import _native
from ._tensor import Tensor
from ._transfer import check_out, deliver, download


def outs_of(out: Any, count: int) -> Sequence[Any]:
    """One for each result, or none."""
    outs = () if out is None else out if isinstance(out, tuple) else (out,)
    if outs and len(outs) != count:
        raise ValueError(f"the spec has {count} results, but out has {len(outs)}")
    for each in outs:
        check_out(each)
    return outs


def targets_in(outs: Sequence[Any]) -> list[_native.TensorHandle]:
    """Their handles if the library can write into them all, and else none."""
    targets = [out._handle for out in outs if isinstance(out, Tensor) and not out._is_bool]
    return targets if len(targets) == len(outs) else []


def has_tensor(values: Sequence[Any]) -> bool:
    return any(isinstance(value, Tensor) for value in values)


def one_or_tuple(results: Sequence[Any]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)


def hand_over(
    results: Sequence[Any], outs: Sequence[Any], stays: bool, casting: str = "unsafe"
) -> list[Any]:
    """In `outs` if there are any. Unless they stay, they are NumPy's arrays and scalars."""
    if outs:
        return [deliver(result, out, casting) for result, out in zip(results, outs, strict=True)]
    if stays:
        return list(results)
    arrays = [each if isinstance(each, numpy.ndarray) else download(each) for each in results]
    return [array if array.ndim else array[()] for array in arrays]
