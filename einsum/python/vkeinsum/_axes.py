"""Axes as users give them, and as labels of a spec in words."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy

# Both a ValueError and an IndexError. NumPy 1.25 moved it.
_AxisError: Any = getattr(numpy, "exceptions", numpy).AxisError


def integers(values: Any) -> tuple[int, ...]:
    """Of one integer or of several."""
    try:
        return (operator.index(values),)
    except TypeError:
        return tuple(map(operator.index, values))


def resolve_axis(axis: int, rank: int) -> int:
    axis = operator.index(axis)
    if not -rank <= axis < rank:
        raise _AxisError(axis, rank)
    return axis % rank


def resolve_axes(axes: Any, rank: int) -> list[int]:
    """None stands for all."""
    resolved = [
        resolve_axis(axis, rank) for axis in integers(range(rank) if axes is None else axes)
    ]
    if len(set(resolved)) < len(resolved):
        raise ValueError(f"the axes {axes} name one axis twice")
    return resolved


def labels(axes: Iterable[int]) -> str:
    return " ".join(f"x{axis}" for axis in axes)
