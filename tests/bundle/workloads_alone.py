"""Times the benchmark's workloads where there is no PyTorch on CUDA to compare them with.

Usage: workloads_alone.py LIBRARY. Their results are not checked.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))

from library import Device
from measure import best_times, workload_arrays
from workloads import WORKLOADS, Workload

ROUNDS = 2


def seconds_of(workload: Workload, device: Device) -> float:
    tensors = []
    try:
        for array in workload_arrays(workload):
            tensors.append(device.upload(array, workload.dtype))
        tensors.append(device.einsum(workload.spec, tensors))
        run = device.prepare(workload.spec, tensors[:-1], tensors[-1])
        return best_times([(run, device.wait)], ROUNDS)[0]
    finally:
        device.release(tensors)


def main() -> int:
    device = Device(sys.argv[1], None)
    failures = 0
    for workload in WORKLOADS:
        try:
            figure = f"{seconds_of(workload, device) * 1e3:9.3f} ms"
        except RuntimeError as error:
            is_refused = f"cannot compute with {workload.dtype}" in str(error)
            figure = f"{'skipped' if is_refused else 'FAILED'}: {error}"
            failures += not is_refused
        print(f"{workload.name:40} {figure}", flush=True)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
