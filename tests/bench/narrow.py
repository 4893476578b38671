"""Times the work that the benchmark does in f32 in f16 and bf16 too, beside itself."""

from __future__ import annotations

import re
import statistics
from collections.abc import Iterator
from typing import Any

import numpy
import vkeinsum
from cases import all_cases
from measure import agree, best_times, prepare, random_array, workload_arrays
from variants import VARIANTS
from workloads import WORKLOADS

# With two units in the last place, of the result's largest magnitude.
NARROW_DTYPES = {"f16": (vkeinsum.float16, 2.0**-9), "bf16": (vkeinsum.bfloat16, 2.0**-6)}
GROUPS = ("product", "memory", "formulas", "shapes")


def selected(only: str) -> Iterator[tuple[str, str, list[Any]]]:
    """The name, spec and operands of each case."""
    generator = numpy.random.default_rng(1)
    for case in all_cases(is_large=False):
        if case.group in GROUPS and case.dtype == "f32" and re.search(only, case.title()):
            arrays = [random_array(generator, shape, "f32") for shape in case.shapes()[:-1]]
            yield case.title().removesuffix("  f32"), case.spec, arrays
    for workload in WORKLOADS + VARIANTS:
        if workload.dtype == "f32" and re.search(only, workload.name):
            yield workload.name, workload.spec, workload_arrays(workload)


def is_like_f32(spec: str, operands: list[Any], result: Any, tolerance: float) -> bool:
    """Whether it is the rounded result of f32 on the same numbers, overflows included."""
    widened = vkeinsum.einsum(spec, *(each.astype("float32") for each in operands))
    ours = numpy.asarray(result.astype("float32"))
    expected = numpy.asarray(widened.astype(result.dtype).astype("float32"))
    is_finite = numpy.isfinite(expected)
    return numpy.array_equal(is_finite, numpy.isfinite(ours)) and agree(
        numpy.where(is_finite, ours, 0), numpy.where(is_finite, expected, 0), tolerance
    )


def measure_narrow(only: str, rounds: int) -> bool:
    """Prints each time over that of f32. Returns whether all results were right."""
    device = vkeinsum.get_device()
    shares: dict[str, list[float]] = {name: [] for name in NARROW_DTYPES}
    are_right = True
    print(f"{'case':52} {'f32, ms':>9}", *(f"{name:>6}" for name in shares))
    for title, spec, arrays in selected(only):
        plain = [vkeinsum.asarray(array, device=device) for array in arrays]
        sides = [(prepare(spec, plain, vkeinsum.einsum(spec, *plain)), device.wait)]
        is_right = True
        for dtype, tolerance in NARROW_DTYPES.values():
            operands = [each.astype(dtype) for each in plain]
            result = vkeinsum.einsum(spec, *operands)
            is_right &= is_like_f32(spec, operands, result, tolerance)
            sides.append((prepare(spec, operands, result), device.wait))
        seconds, *others = best_times(sides, rounds)
        for series, other in zip(shares.values(), others, strict=True):
            series.append(other / seconds)
        figures = " ".join(f"{series[-1]:6.2f}" for series in shares.values())
        print(f"{title:52} {seconds * 1e3:9.3f} {figures}{'' if is_right else '  WRONG'}")
        are_right &= is_right
    for name, series in shares.items():
        if series:
            mean = statistics.geometric_mean(series)
            print(f"{name} over {len(series)} cases: {mean:.2f}; the worst: {max(series):.2f}")
    return are_right
