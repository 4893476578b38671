"""Times one case on both sides, in turn, and checks that they agree."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
import vkeinsum
from cases import Case, Shape
from peers import Peer
from workloads import Workload

DTYPES = {
    "f16": "float16",
    "f32": "float32",
    "f64": "float64",
    "c64": "complex64",
    "c128": "complex128",
}
# What the package raises for a call that the engine refuses or fails.
FAILURES = (ValueError, TypeError, IndexError, MemoryError, RuntimeError)
# A sample repeats its call until it has taken about this long, to even out the clock and wake-ups.
SAMPLE_SECONDS = 0.02
# A peer's threads spin for a while after a call, on the cores that lavapipe is about to need. They
# are taken to be asleep once the process uses no more than this share of a core.
IDLE_SHARE = 0.1
IDLE_SECONDS = 0.02
LONGEST_SPIN_SECONDS = 1.0
# Of the result's largest magnitude. The two sides sum in different orders.
TOLERANCES = {"f16": 4e-3, "f32": 1e-4, "c64": 1e-4, "f64": 1e-12, "c128": 1e-12}


@dataclass(frozen=True)
class Row:
    group: str
    case: str
    seconds: float
    peer_seconds: float
    work: float  # in units of 10^9; 0 where a rate means nothing
    unit: str
    is_right: bool
    scratch_bytes: int | None = None  # the most that we held beyond the operands and the result

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds


def random_array(generator: Any, shape: Shape, dtype: str) -> Any:
    """Uniform from -1 to 1, in both parts of a complex number."""
    array = numpy.empty(shape, DTYPES[dtype])
    parts = array.reshape(-1).view(array.real.dtype)
    parts[:] = generator.random(parts.size, "float64" if parts.itemsize == 8 else "float32")
    parts *= 2
    parts -= 1
    return array


def sample(run: Callable[[], object], wait: Callable[[], None], repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        run()
    wait()
    return (time.perf_counter() - start) / repeats


def wait_until_idle() -> None:
    for _ in range(int(LONGEST_SPIN_SECONDS / IDLE_SECONDS)):
        start = time.process_time()
        time.sleep(IDLE_SECONDS)
        if time.process_time() - start < IDLE_SHARE * IDLE_SECONDS:
            return


def best_times(
    sides: list[tuple[Callable[[], object], Callable[[], None]]], rounds: int
) -> list[float]:
    """The best time of each side. Every turn starts with an untimed call, which compiles, touches
    memory and wakes the side's threads."""
    best = [math.inf] * len(sides)
    for _ in range(rounds):
        for index, (run, wait) in enumerate(sides):
            wait_until_idle()
            once = min(best[index], sample(run, wait, 1))
            best[index] = min(best[index], sample(run, wait, max(1, int(SAMPLE_SECONDS / once))))
    return best


def agree(ours: Any, theirs: Any, tolerance: float) -> bool:
    if tolerance == 0:
        return bool(numpy.array_equal(ours, theirs))
    return bool(numpy.abs(ours - theirs).max() <= tolerance * numpy.abs(theirs).max())


def prepare(spec: str, operands: Sequence[Any], result: Any) -> Callable[[], object]:
    """A function that queues the spec once, into `result`."""
    return lambda: vkeinsum.einsum(spec, *operands, out=result)


def upload_case(case: Case, device: vkeinsum.Device) -> tuple[list[Any], list[Any]]:
    """Random operands and a zeroed result, on the host and on the device."""
    generator = numpy.random.default_rng(1)
    *shapes, result_shape = case.shapes()
    arrays = [random_array(generator, shape, case.dtype) for shape in shapes]
    arrays.append(numpy.zeros(result_shape, DTYPES[case.dtype]))
    return arrays, [vkeinsum.asarray(array, device=device) for array in arrays]


def measure(case: Case, device: vkeinsum.Device, peer: Peer, rounds: int) -> Row:
    arrays, tensors = upload_case(case, device)
    *operands, result = tensors
    *peer_operands, peer_out = [peer.upload(array) for array in arrays]
    peer_result = peer_out

    def run_peer() -> None:
        nonlocal peer_result
        peer_result = peer.operation(case.peer_operation)(case.spec, peer_operands, peer_out)

    seconds, peer_seconds = best_times(
        [(prepare(case.spec, operands, result), device.wait), (run_peer, peer.wait)], rounds
    )
    ours = numpy.asarray(result)
    tolerance = 0 if case.peer_operation == "permute" else TOLERANCES[case.dtype]
    work = sum(array.nbytes for array in arrays) if case.counts_bytes else case.operations()
    unit = "GB/s" if case.counts_bytes else "GFLOP/s"
    is_right = agree(ours, peer.download(peer_result), tolerance)
    return Row(case.group, case.title(), seconds, peer_seconds, work / 1e9, unit, is_right)


def workload_arrays(workload: Workload) -> list[Any]:
    generator = numpy.random.default_rng(1)
    arrays = []
    for index, shape in enumerate(workload.shapes):
        if index in workload.indices:
            arrays.append(generator.integers(workload.indices[index], size=shape))
            continue
        array = numpy.empty(shape, DTYPES[workload.dtype])
        parts = array.reshape(-1).view(array.real.dtype)
        fill = workload.fills.get(index)
        parts[:] = (
            generator.uniform(0.1, 1.1, parts.size)
            if fill == "positive"
            else generator.standard_normal(parts.size, "float32") * (0.03 if fill else 1)
        )
        arrays.append(array)
    return arrays


def measure_workload(
    workload: Workload, device: vkeinsum.Device, peer: Peer, rounds: int, group: str = "workloads"
) -> Row:
    """The device is newly opened, so that its peak of memory is this workload's."""
    arrays = workload_arrays(workload)
    peer_operands = [peer.upload(array) for array in arrays]
    operands = [vkeinsum.asarray(array, device=device) for array in arrays]

    def run_peer() -> Any:
        return workload.peer(peer.module, *peer_operands)

    result = vkeinsum.einsum(workload.spec, *operands)
    device.wait()
    memory = device.statistics()
    seconds, peer_seconds = best_times(
        [(prepare(workload.spec, operands, result), device.wait), (run_peer, peer.wait)], rounds
    )
    theirs = peer.download(run_peer())
    ours = numpy.asarray(result).reshape(theirs.shape)
    is_right = agree(ours, theirs, TOLERANCES[workload.dtype])
    scratch_bytes = memory.peak_bytes - memory.used_bytes
    return Row(group, workload.name, seconds, peer_seconds, 0, "", is_right, scratch_bytes)
