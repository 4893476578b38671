"""What a call and a new process cost, and how time and scratch memory grow. These have no peer."""

from __future__ import annotations

import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

import vkeinsum
from cases import Case, sized
from measure import best_times, prepare, upload_case

PRODUCT = "ik,kj->ij"
CALLS = 1000
LARGE_SIDE = 1024
LARGE_ROUNDS = 40
# Prints the milliseconds from importing the package to having read a small result.
FIRST_RESULT = f"""
import time, numpy
ones = numpy.ones((8, 8), "float32")
start = time.perf_counter()
import vkeinsum
vkeinsum.einsum("{PRODUCT}", ones, ones)
print((time.perf_counter() - start) * 1e3)
"""

Figures = Iterator[tuple[str, float]]


def thread_microseconds(run: Callable[[], object], device: vkeinsum.Device) -> float:
    best = math.inf
    for _ in range(5):
        start = time.thread_time()
        for _ in range(CALLS):
            run()
        best = min(best, time.thread_time() - start)
        device.wait()
    return best / CALLS * 1e6


def repeated_call(device: vkeinsum.Device) -> Figures:
    left, right, out = (vkeinsum.ones((8, 8), "float32", device=device) for _ in range(3))
    forms = {
        "einsum": lambda: vkeinsum.einsum(PRODUCT, left, right),
        "@": lambda: left @ right,
        "einsum with out=": lambda: vkeinsum.einsum(PRODUCT, left, right, out=out),
    }
    for run in forms.values():
        thread_microseconds(run, device)
    before = device.statistics()
    for form, run in forms.items():
        yield (
            f"a repeated 8x8 product by {form}: microseconds of the calling thread",
            thread_microseconds(run, device),
        )
    after, turns = device.statistics(), 5 * len(forms)
    yield "  pipelines created by these repeats", after.pipelines_created - before.pipelines_created
    yield "  device allocations by these repeats", after.allocations - before.allocations
    yield f"  submits for {CALLS} of them", (after.submits - before.submits) / turns
    yield f"  waits for {CALLS} of them", (after.waits - before.waits) / turns


def large_call_over_c(device: vkeinsum.Device, program: str) -> float:
    """The two take turns, call by call, and each keeps its best time."""
    left, right = (vkeinsum.ones((LARGE_SIDE,) * 2, "float32", device=device) for _ in range(2))
    from_python = from_c = math.inf
    with subprocess.Popen(
        [program, str(LARGE_SIDE)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        assert process.stdin and process.stdout
        for _ in range(LARGE_ROUNDS):
            process.stdin.write(b"\n")
            from_c = min(from_c, float(process.stdout.readline()))
            start = time.perf_counter()
            vkeinsum.einsum(PRODUCT, left, right)
            device.wait()
            from_python = min(from_python, time.perf_counter() - start)
    return from_python / from_c


def growth(device: vkeinsum.Device, spec: str, extents: tuple[int, ...]) -> float:
    """How much longer it takes when the first label is ten times as long."""
    sides = []
    for scale in (1, 10):
        case = Case("fixed", spec, sized(spec, (extents[0] * scale, *extents[1:])), "f32", "")
        *operands, result = upload_case(case, device)[1]
        sides.append((prepare(spec, operands, result), device.wait))
    small, large = best_times(sides, 5)
    return large / small


def measure_fixed_costs(device: vkeinsum.Device, c_program: str | None) -> Figures:
    yield from repeated_call(device)
    if c_program:
        yield (
            f"a product of side {LARGE_SIDE}: its time from Python over that from C",
            large_call_over_c(device, c_program),
        )
    command = [sys.executable, "-c", FIRST_RESULT]
    times = [
        float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout) for _ in range(5)
    ]
    yield "a new process with warm caches: milliseconds to its first result", min(times)
    yield (
        "ten times the work: time of a product, from 512x1024x1024",
        growth(device, PRODUCT, (512, 1024, 1024)),
    )
    yield (
        "ten times the work: time of row sums, from 4096x4096",
        growth(device, "ij->i", (4096, 4096)),
    )
