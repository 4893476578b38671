"""Times the benchmark's workloads where there is no PyTorch on CUDA to compare them with.

Their results are not checked.
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "bench"))

import vkeinsum
from indexed import INDEXED
from measure import FAILURES, best_times, prepare, workload_arrays
from workloads import WORKLOADS, Workload

ROUNDS = 2


def seconds_of(workload: Workload) -> float:
    operands = [vkeinsum.asarray(array) for array in workload_arrays(workload)]
    run = prepare(workload.spec, operands, vkeinsum.einsum(workload.spec, *operands))
    return best_times([(run, vkeinsum.get_device().wait)], ROUNDS)[0]


def main() -> int:
    failures = 0
    for workload in WORKLOADS + INDEXED:
        try:
            figure = f"{seconds_of(workload) * 1e3:9.3f} ms"
        except FAILURES as error:
            is_refused = f"cannot compute with {workload.dtype}" in str(error)
            figure = f"{'skipped' if is_refused else 'FAILED'}: {error}"
            failures += not is_refused
        print(f"{workload.name:40} {figure}", flush=True)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
