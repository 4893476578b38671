"""Times one case on both sides, in turn, and checks that they agree."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy
from cases import Case, Shape
from library import DTYPES, Device
from peers import Peer

# A sample repeats its call until it has taken about this long, to even out the clock and wake-ups.
SAMPLE_SECONDS = 0.02
# OpenBLAS's threads spin for a while after a call, on the cores that lavapipe is about to need.
SETTLING_SECONDS = 0.06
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


def best_times(
    sides: list[tuple[Callable[[], object], Callable[[], None]]], rounds: int
) -> list[float]:
    """The best time of each side, after a first call that compiles and touches memory."""
    best = [sample(run, wait, 1) for run, wait in sides]
    for _ in range(rounds):
        time.sleep(SETTLING_SECONDS)
        for index, (run, wait) in enumerate(sides):
            best[index] = min(
                best[index], sample(run, wait, max(1, int(SAMPLE_SECONDS / best[index])))
            )
    return best


def agree(ours: Any, theirs: Any, tolerance: float) -> bool:
    if tolerance == 0:
        return bool(numpy.array_equal(ours, theirs))
    return bool(numpy.abs(ours - theirs).max() <= tolerance * numpy.abs(theirs).max())


def upload_case(case: Case, device: Device) -> tuple[list[Any], list[Any]]:
    """Random operands and a zeroed result, on the host and on the device."""
    generator = numpy.random.default_rng(1)
    *shapes, result_shape = case.shapes()
    arrays = [random_array(generator, shape, case.dtype) for shape in shapes]
    arrays.append(numpy.zeros(result_shape, DTYPES[case.dtype]))
    return arrays, [device.upload(array, case.dtype) for array in arrays]


def measure(case: Case, device: Device, peer: Peer, rounds: int) -> Row:
    arrays, tensors = upload_case(case, device)
    *operands, result = tensors
    *peer_operands, peer_out = [peer.upload(array) for array in arrays]
    peer_result = peer_out

    def run_peer() -> None:
        nonlocal peer_result
        peer_result = peer.operation(case.peer_operation)(case.spec, peer_operands, peer_out)

    try:
        seconds, peer_seconds = best_times(
            [(device.prepare(case.spec, operands, result), device.wait), (run_peer, peer.wait)],
            rounds,
        )
        ours = device.download(result, arrays[-1].shape, case.dtype)
    finally:
        device.release(tensors)
    tolerance = 0 if case.peer_operation == "permute" else TOLERANCES[case.dtype]
    work = sum(array.nbytes for array in arrays) if case.counts_bytes else case.operations()
    unit = "GB/s" if case.counts_bytes else "GFLOP/s"
    is_right = agree(ours, peer.download(peer_result), tolerance)
    return Row(case.group, case.title(), seconds, peer_seconds, work / 1e9, unit, is_right)
