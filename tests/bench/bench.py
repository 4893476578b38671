"""Times vkeinsum beside a peer in one run, and checks every result. See docs/performance.md."""

from __future__ import annotations

import os

# Either of these holds OpenBLAS to a slower kernel than its best, and is read when NumPy loads.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

import argparse
import dataclasses
import json
import re
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

import vkeinsum
from cases import Case, all_cases
from fixed_costs import measure_fixed_costs
from gradients import CASES as DIFFERENTIATED
from gradients import measure_gradients
from indexed import INDEXED
from measure import FAILURES, Row, measure, measure_workload
from narrow import measure_narrow
from network_runs import measure_runs
from networks import measure_orders
from nushell import measure_nushell
from peers import NumPy, Peer, PyTorch
from variants import VARIANTS
from workloads import WORKLOADS, Workload

WORKLOAD_GROUPS = {"workloads": WORKLOADS, "variants": VARIANTS, "indexed": INDEXED}
# These are summed up by their geometric mean, and --quick runs every fourth of their cases.
LONG_GROUPS = ("contractions-f32", "contractions-f64", "permutations", *WORKLOAD_GROUPS)
# MKL reads its own once, when NumPy is imported, so these must be there from the start.
AVX2_SETTINGS = {
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--from-c", help="bench_from_c; adds the row of Python against C")
    parser.add_argument("--plugin", help="the Nushell plugin; with --nu, adds the Nushell row")
    parser.add_argument("--nu", help="Nushell 0.115 or later")
    parser.add_argument("--device", help="such as d0 or c0:gpu (default: the best device)")
    parser.add_argument("--peer", choices=["numpy", "torch"], default="numpy")
    parser.add_argument(
        "--avx2", action="store_true", help="hold PyTorch to lavapipe's vectors of 256 bits"
    )
    parser.add_argument(
        "--sizes", choices=["cpu", "gpu"], help="default: gpu beside PyTorch on CUDA, else cpu"
    )
    parser.add_argument(
        "--only", default="", metavar="REGEX", help="run the rows whose group or case matches"
    )
    parser.add_argument(
        "--rounds", type=int, default=5, help="timed turns for each side (default: 5)"
    )
    parser.add_argument(
        "--quick", action="store_true", help="two rounds, and a quarter of the published cases"
    )
    parser.add_argument("--json", metavar="FILE", help="also write the results there")
    parser.add_argument(
        "--narrow", action="store_true", help="instead, time f16 and bf16 beside our own f32"
    )
    parser.add_argument(
        "--networks",
        nargs="*",
        metavar="FILE",
        help="instead, search orders for these networks, and time slices and stripped exponents",
    )
    parser.add_argument(
        "--effort", type=float, default=10, help="seconds for each network (default: 10)"
    )
    parser.add_argument(
        "--seeds", type=int, default=1, help="searches within the memory limit (default: 1)"
    )
    return parser.parse_args()


def selected_cases(arguments: argparse.Namespace, peer: Peer) -> Iterator[Case]:
    is_large = (
        arguments.sizes == "gpu" if arguments.sizes else isinstance(peer, PyTorch) and peer.has_cuda
    )
    for index, case in enumerate(all_cases(is_large)):
        is_thinned_out = arguments.quick and case.group in LONG_GROUPS and index % 4 != 0
        if re.search(arguments.only, f"{case.group} {case.title()}") and not is_thinned_out:
            yield case


def selected_workloads(arguments: argparse.Namespace) -> Iterator[tuple[str, Workload]]:
    for group, workloads in WORKLOAD_GROUPS.items():
        for workload in workloads[:: 4 if arguments.quick else 1]:
            if re.search(arguments.only, f"{group} {workload.name}"):
                yield group, workload


def measure_all(
    arguments: argparse.Namespace, device: vkeinsum.Device, peer: Peer, failures: list[str]
) -> Iterator[Row]:
    rounds = 2 if arguments.quick else arguments.rounds
    for case in selected_cases(arguments, peer):
        try:
            yield measure(case, device, peer, rounds)
        except FAILURES as error:
            failures.append(f"{case.title()}: {error}")
    for group, workload in selected_workloads(arguments) if isinstance(peer, PyTorch) else []:
        try:
            yield measure_workload(workload, vkeinsum.Device(), peer, rounds, group)
        except FAILURES as error:
            failures.append(f"{workload.name}: {error}")
    for each in DIFFERENTIATED[:: 2 if arguments.quick else 1] if isinstance(peer, PyTorch) else []:
        if not re.search(arguments.only, f"gradients {each.name}"):
            continue
        try:
            yield measure_gradients(each, vkeinsum.Device(), peer, rounds)
        except FAILURES as error:
            failures.append(f"{each.name}: {error}")
    if arguments.nu and arguments.plugin and re.search(arguments.only, "nushell"):
        yield measure_nushell(arguments.nu, arguments.plugin, rounds)


def format_row(row: Row) -> str:
    rates = " " * 26
    if row.work:
        rates = f"{row.work / row.seconds:8.1f} {row.work / row.peer_seconds:8.1f} {row.unit:8}"
    elif row.scratch_bytes is not None:
        rates = f"{row.scratch_bytes / 2**20:8.1f} {'MiB of scratch':17}"
    times = f"{row.seconds * 1e3:9.3f} {row.peer_seconds * 1e3:9.3f}"
    verdict = "" if row.is_right else "  WRONG"
    return f"{row.group:17} {row.case:52} {times} {rates} {row.ratio:6.2f}{verdict}"


def shares_of_copy(rows: list[Row]) -> dict[str, float]:
    """Each memory-bound row's bandwidth over that of the peer's plain copy, if that was run."""
    copy = next((row for row in rows if row.case.startswith("ij->ij  ")), None)
    if copy is None:
        return {}
    return {
        row.case: row.work / row.seconds / (copy.work / copy.peer_seconds)
        for row in rows
        if row.group in ("permutations", "memory")
    }


def main() -> int:
    arguments = parse_arguments()
    if arguments.avx2 and not AVX2_SETTINGS.items() <= os.environ.items():
        os.execve(sys.executable, sys.orig_argv, os.environ | AVX2_SETTINGS)
    if arguments.device:
        os.environ["VKE_DEVICE"] = arguments.device  # which the plugin sees too
    if arguments.narrow:
        return 0 if measure_narrow(arguments.only, arguments.rounds) else 1
    if arguments.networks is not None:
        for file in arguments.networks:
            measure_orders(file, arguments.only, arguments.effort, arguments.seeds)
        measure_runs(arguments.only, arguments.rounds)
        return 0
    device = vkeinsum.get_device()
    description = f"{device}: {device.info.name}, {device.info.driver}"
    peer = PyTorch() if arguments.peer == "torch" else NumPy()
    print(f"vkeinsum on {description}\nbeside {peer.describe()}\n")
    print(
        f"{'group':17} {'case':52} {'ms':>9} {'peer ms':>9} "
        f"{'rate':>8} {'peer':>8} {'':8} {'ratio':>6}"
    )

    rows: list[Row] = []
    failures: list[str] = []
    for row in measure_all(arguments, device, peer, failures):
        print(format_row(row), flush=True)
        rows.append(row)
    failures += [f"{row.case}: the results differ" for row in rows if not row.is_right]
    means = {
        group: statistics.geometric_mean(ratios)
        for group in LONG_GROUPS
        if (ratios := [row.ratio for row in rows if row.group == group])
    }
    for group, mean in means.items():
        worst = min(row.ratio for row in rows if row.group == group)
        print(f"geometric mean of the ratios, {group}: {mean:.2f}; the worst: {worst:.2f}")
    shares = shares_of_copy(rows)
    for case, share in shares.items():
        print(f"share of the peer's copy bandwidth, {case}: {share:.2f}")
    fixed_costs = (
        dict(measure_fixed_costs(device, arguments.from_c))
        if re.search(arguments.only, "fixed")
        else {}
    )
    for what, figure in fixed_costs.items():
        print(f"{what}: {figure:.3g}")
    for failure in failures:
        print(f"failed: {failure}", file=sys.stderr)
    if arguments.json:
        report = {
            "device": description,
            "peer": peer.describe(),
            "rows": [{**dataclasses.asdict(row), "ratio": row.ratio} for row in rows],
            "geometric_means": means,
            "shares_of_copy": shares,
            "fixed_costs": fixed_costs,
            "failures": failures,
        }
        Path(arguments.json).write_text(json.dumps(report, indent=1) + "\n", encoding="utf-8")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
