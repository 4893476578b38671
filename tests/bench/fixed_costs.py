"""What a call and a new process cost, and how time and scratch memory grow. These have no peer."""

from __future__ import annotations

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy
from cases import Case, sized
from library import Device
from measure import best_times, upload_case

SMALL = Case("fixed", "ik,kj->ij", sized("ijk", (8, 8, 8)), "f32", "matmul")
CALLS = 1000


def prepare(case: Case, device: Device) -> tuple[Callable[[], None], Callable[[], None]]:
    """One function that queues the case, and one that releases its tensors."""
    *operands, result = tensors = upload_case(case, device)[1]
    return device.prepare(case.spec, operands, result), lambda: device.release(tensors)


def repeated_call(device: Device) -> Iterator[tuple[str, float]]:
    run, release = prepare(SMALL, device)
    run()
    device.wait()
    before, best = device.statistics(), float("inf")
    for _ in range(5):
        start = time.thread_time()
        for _ in range(CALLS):
            run()
        best = min(best, time.thread_time() - start)
        device.wait()
    after = device.statistics()
    release()
    yield (
        "a repeated 8x8 product: microseconds of the calling thread, ctypes included",
        best / CALLS * 1e6,
    )
    yield "  pipelines created by its repeats", after.pipelines_created - before.pipelines_created
    yield "  device allocations by its repeats", after.allocations - before.allocations
    yield f"  submits for {CALLS} of them", (after.submits - before.submits) / 5
    yield f"  waits for {CALLS} of them", (after.waits - before.waits) / 5


def first_result(library_path: str) -> float:
    """Milliseconds from loading the library to having read a small result."""
    start = time.perf_counter()
    device = Device(library_path, None)
    tensors = [device.upload(numpy.ones((8, 8), "float32"), "f32") for _ in range(3)]
    device.prepare(SMALL.spec, tensors[:2], tensors[2])()
    device.download(tensors[2], (8, 8), "f32")
    return (time.perf_counter() - start) * 1e3


def growth(device: Device, spec: str, extents: tuple[int, ...]) -> float:
    """How much longer it takes when the first label is ten times as long."""
    cases = [
        Case("fixed", spec, sized(spec, (extents[0] * scale, *extents[1:])), "f32", "")
        for scale in (1, 10)
    ]
    prepared = [prepare(case, device) for case in cases]
    small, large = best_times([(run, device.wait) for run, _ in prepared], 5)
    for _, release in prepared:
        release()
    return large / small


def measure_fixed_costs(device: Device, library_path: str) -> Iterator[tuple[str, float]]:
    yield from repeated_call(device)
    command = [sys.executable, str(Path(__file__)), library_path]
    times = [
        float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout) for _ in range(5)
    ]
    yield "a new process with warm caches: milliseconds to its first result", min(times)
    yield (
        "ten times the work: time of a product, from 512x1024x1024",
        growth(device, "ik,kj->ij", (512, 1024, 1024)),
    )
    yield (
        "ten times the work: time of row sums, from 4096x4096",
        growth(device, "ij->i", (4096, 4096)),
    )


if __name__ == "__main__":
    print(first_result(sys.argv[1]))
