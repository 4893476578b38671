"""Plans: a spec worked out once, to be inspected and run many times."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy

from . import _native
from ._arguments import pairs_of, position_operands, spec_and_operands
from ._axes import integers
from ._device import Device, DeviceLike
from ._dtypes import DTYPES, DType, DTypeLike, name_of, name_to_hold, stored
from ._gradient import chosen_operands, cotangent_handle, gradient_of, wanted_flags
from ._results import hand_over, has_tensor, one_or_tuple, outs_of, targets_in
from ._tensor import Tensor
from ._transfer import asarray, device_of, is_number

__all__ = ["Plan", "Result", "Step", "explain", "plan"]

_NO_MEMORY_LIMIT = 2**64 - 1


class Result(NamedTuple):
    """What one result of a plan will be."""

    shape: tuple[int, ...]
    dtype: DType


class Step(NamedTuple):
    """One pass over the data. `spec` is for reading, and `source` is the kernel's GLSL."""

    spec: str
    kernel: str
    tile: str
    multiply_adds: float
    source: str


class Options(NamedTuple):
    """As the library takes them, so 0 is a default. `dtype_name` is for a spec without operands."""

    dtype_name: str
    pairs: tuple[int, ...]
    effort_seconds: float = 0
    seed: int = 0
    memory_limit: int = 0
    work_limit: float = 0
    min_slices: int = 0
    allows_narrowing: bool = False
    strips_exponent: bool = False


class Plan:
    """What `plan` makes. Call it with operands of its shapes and dtypes; print it to see its steps.

    Attributes:
        results: The shape and dtype of each.
        path: The order, as opt_einsum's pairs of positions.
        steps: The passes over the data.
        multiply_adds: Of all steps and slices.
        largest_intermediate: The most elements that one step writes.
        peak_memory: The most bytes that a run allocates.
        slices: Into how many the work is cut, to fit the memory.
        combine_spec: Joins the partial results of two ranges of slices.
    """

    def __init__(
        self,
        spec: str,
        layouts: Sequence[tuple[tuple[int, ...], str]],
        device: Device,
        options: Options,
        differentiated: Sequence[int] | None = None,
    ) -> None:
        self.spec, self.device = spec, device
        self._dtype_names = [name for _, name in layouts]
        self._differentiated = differentiated
        self._handle = _native.create_plan(
            device._handle,
            spec,
            [len(shape) for shape, _ in layouts],
            [size for shape, _ in layouts for size in shape],
            [stored(name) for name in self._dtype_names],
            () if differentiated is None else wanted_flags(differentiated, len(layouts)),
            options,
        )
        (
            results,
            self.path,
            steps,
            self.multiply_adds,
            self.largest_intermediate,
            self.peak_memory,
            self.slices,
            self.combine_spec,
        ) = _native.describe_plan(self._handle)
        self.results = [Result(shape, DTYPES[name]) for shape, name in results]
        self.steps = [Step(*step) for step in steps]

    def check(self) -> None:
        """Raises what a run would, if the work or the memory is beyond its limit."""
        _native.check_plan(self._handle)

    def __call__(
        self, *operands: Any, out: Any = None, cotangent: Any = None, slices: range | None = None
    ) -> Any:
        """Runs the plan, and returns as `einsum` does, or with gradients as `gradient` does.

        `slices` runs only those, for a partial result of the full shape.
        """
        if slices is not None and (slices.step != 1 or not slices):
            raise ValueError(f"slices must be one or more in a row, not {slices}")
        if len(operands) != len(self._dtype_names):
            raise ValueError(
                f"the plan is for {len(self._dtype_names)} operands, but is given {len(operands)}"
            )
        tensors = [*map(self._tensor_of, operands, self._dtype_names)]
        handles = [tensor._handle for tensor in tensors]
        first, count = (slices.start, len(slices)) if slices else (0, 0)
        if (cotangent if self._differentiated is None else out) is not None:
            raise TypeError("a plan with gradients takes a cotangent, and one without takes out")
        if self._differentiated is not None:
            weights = cotangent_handle(cotangent, tensors, self.device)
            made = _native.run_gradient_plan(self._handle, handles, weights, first, count)
            stays = has_tensor([*operands, cotangent])
            return gradient_of(made, self._differentiated, self.device, stays)
        outs = outs_of(out, len(self.results))
        targets = targets_in(outs)
        made = _native.run_plan(self._handle, self.spec, handles, targets, first, count)
        if targets:
            return one_or_tuple(outs)
        results = [Tensor(handle, self.device) for handle in made]
        return one_or_tuple(hand_over(results, outs, has_tensor(operands)))

    def _tensor_of(self, operand: Any, name: str) -> Tensor:
        if isinstance(operand, Tensor):
            return operand
        return asarray(operand, DTYPES[name] if is_number(operand) else None, device=self.device)

    def __repr__(self) -> str:
        return f"<vkeinsum.Plan of {len(self.steps)} steps, {self.multiply_adds:.4g} multiply-adds>"

    def __str__(self) -> str:
        results = ", ".join(f"{result.dtype} {result.shape}" for result in self.results)
        lines = [
            f"results: {results}",
            f"multiply-adds: {self.multiply_adds:.4g}",
            f"largest intermediate: {self.largest_intermediate:.4g} elements",
            f"peak memory: {self.peak_memory:.4g} bytes",
            f"slices: {self.slices}",
            f"path: {self.path}",
        ]
        for number, step in enumerate(self.steps, 1):
            lines.append(f"step {number}: {step.spec}")
            lines.append(f"    {step.multiply_adds:.4g} multiply-adds, {step.kernel} {step.tile}")
        try:
            self.check()
        except (ValueError, MemoryError) as error:
            lines.append(f"cannot run: {error}")
        return "\n".join(lines)


def _layout(operand: Any, dtype_name: str) -> tuple[tuple[int, ...], str]:
    if isinstance(operand, Tensor):
        return operand.shape, operand._dtype_name
    if isinstance(operand, tuple):
        return integers(operand), dtype_name
    if is_number(operand):
        return (), dtype_name
    array = numpy.asarray(operand)
    return array.shape, name_to_hold(array.dtype)


def plan(
    *operands: Any,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
    path: Sequence[Any] = (),
    effort: float = 0,
    seed: int = 0,
    memory_limit: float | None = None,
    work_limit: float | None = None,
    min_slices: int = 1,
    allow_narrowing: bool = False,
    gradients: bool | Sequence[int] = False,
    strip_exponent: bool = False,
) -> Plan:
    """Works out a spec, given as to `einsum`. An operand may be just its shape, as a tuple.

    No elements are read or kept. Work that is too large to run still gives a plan, to inspect.

    Args:
        dtype: Of the operands that are shapes or Python numbers; by default float64. Those that
            the spec reads with `@` are int64.
        device: Where to run, if no operand is a tensor.
        path: The order, from `Plan.path`, opt_einsum or `numpy.einsum_path`.
        effort: Seconds to search for an order. By default a counted search that always ends alike.
        seed: Of the search.
        memory_limit: The most bytes that a run may allocate, or `math.inf`. Labels are sliced
            until it fits. By default half of the device's memory, or what is free.
        work_limit: The most multiply-adds that a run may take; by default 1e16.
        min_slices: Slices on until there are this many, to share out.
        allow_narrowing: Lets float32 values be rounded to the 16 bits of the operand that they are
            multiplied by, where a GPU's matrix units can then do the sum.
        gradients: True adds the backward pass, and a list picks operands as `gradient`'s `of` does.
        strip_exponent: The plan gives `mantissa, exponent`, for a value of `mantissa * 2**exponent`
            that may be far beyond the dtype's range.
    """
    spec, given = spec_and_operands(operands)
    if memory_limit is not None and not memory_limit >= 1:
        raise ValueError(f"the memory limit is {memory_limit}, but must be 1 byte or more")
    memory = math.floor(min(memory_limit or 0, _NO_MEMORY_LIMIT))
    name = name_of(dtype)
    options = Options(
        stored(name),
        pairs_of(path),
        effort,
        seed,
        memory,
        work_limit or 0,
        min_slices,
        allow_narrowing,
        strip_exponent,
    )
    indices = position_operands(spec)
    layouts = [
        _layout(operand, "i64" if place in indices else name) for place, operand in enumerate(given)
    ]
    differentiated = None
    if gradients is not False:
        of = None if gradients is True else gradients
        differentiated = chosen_operands(of, [name for _, name in layouts])
    return Plan(spec, layouts, device_of(given, device), options, differentiated)


def explain(*operands: Any, **options: Any) -> str:
    """The order, costs and steps of what `plan` makes of these arguments, as text."""
    return str(plan(*operands, **options))
