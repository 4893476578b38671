"""Counts registers and instructions of the kernels that an H100 would run.

NVIDIA's Vulkan compiler needs a GPU, so the shaders' SPIR-V is translated to CUDA and compiled by
nvcc. That is only a proxy.
"""

from __future__ import annotations

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "trace"))

from calls import Call
from listing import Listing, compile_shader, width_of
from report import Facts, Report, work_of
from tracer import add_arguments, chosen_calls, file_stem, trace

# Each layout of a product, the contractions with the most axes, and the calls with limits below.
USUAL = "^(sgemm(|_nt|_tn|_odd)|t(01|14|20|21)|dgemm|hgemm(|_nt|_odd)|bgemm|mv(|_down)|soft|sm)$"

# On a unit. An H100 runs large products well with this many, so registers need no other limit.
FEWEST_THREADS = 256
MOST_PER_WEIGHT = {"mv": 10, "mv_down": 10}  # instructions, in the main loop
MOST_PER_ELEMENT = {"soft": 40, "sm": 40}  # instructions, in all passes

# Of one of an H100's units, and the steps in which a workgroup takes from them.
UNIT_REGISTERS, REGISTER_STEP = 65536, 8
UNIT_SHARED_BYTES, RESERVED_SHARED_BYTES = 228 * 1024, 1024
UNIT_THREADS = 2048


def resident_workgroups(listing: Listing, threads: int) -> int:
    registers = -(-listing.registers // REGISTER_STEP) * REGISTER_STEP
    return min(
        UNIT_REGISTERS // (registers * threads),
        UNIT_SHARED_BYTES // (listing.shared_bytes + RESERVED_SHARED_BYTES),
        UNIT_THREADS // threads,
    )


def elements_taken(opcodes: list[str], launch: Facts, element_bytes: int) -> float:
    """Of the largest tensor, by a thread that goes once through the code.

    The trace says how wide that tensor's loads are, and what share of such loads are its. Code that
    loads nothing is measured by its stores.
    """
    for mnemonic, is_store in (("LDG", False), ("STG", True)):
        accesses = [each for each in launch["accesses"] if each["is_store"] == is_store]
        size = max(each["bytes"] for each in launch["accesses"])
        largest = [each for each in accesses if each["bytes"] == size]
        if not largest:
            continue
        width = largest[0]["width"]
        asked = sum(each["lane_bytes"] for each in accesses if each["width"] == width)
        share = sum(each["lane_bytes"] for each in largest if each["width"] == width) / asked
        count = sum(code.startswith(mnemonic) and width_of(code) == width for code in opcodes)
        if count:
            return count * width * share / element_bytes
    return 0


def passes_of(listing: Listing, launch: Facts) -> list[tuple[float, float]]:
    """Instructions for each element, and the elements taken at once, in each pass over them.

    A pass is a loop that loads or stores elements. What is outside all loops is one too if it does.
    """
    element_bytes = max(launch["accesses"], key=lambda each: each["bytes"])["element_bytes"]
    passes = []
    for loop in listing.loops:
        opcodes = listing.own_opcodes(loop)
        if taken := elements_taken(opcodes, launch, element_bytes):
            passes.append((len(opcodes) / taken, taken))
    outside = listing.own_opcodes(range(len(listing.opcodes)))
    if elements_taken(outside, launch, element_bytes):
        own = launch["kept"] * launch["folded"] / (launch["workgroups"] * launch["threads"])
        passes.append((len(outside) / own, 0))
    return passes


def describe_code(opcodes: list[str]) -> str:
    names = Counter(
        f"{name}.{width_of(code)}B" if name in ("LDG", "STG", "LDS", "STS") else name
        for code in opcodes
        for name in code.split(".")[:1]
    )
    return f"{len(opcodes)}: " + ", ".join(
        f"{count} {name}" for name, count in names.most_common(10)
    )


def judge_passes(report: Report, call: Call, listing: Listing, launch: Facts) -> str:
    passes = passes_of(listing, launch)
    if not passes:
        return report.judge("no code loads the elements", False, "some")
    if most := MOST_PER_WEIGHT.get(call.name):
        count = max(passes, key=lambda each: each[1])[0]
        return report.judge(f"{count:.1f} instructions a weight", count <= most, f"{most}")
    count, most = sum(each[0] for each in passes), MOST_PER_ELEMENT.get(call.name)
    text = (
        f"{' + '.join(f'{each[0]:.1f}' for each in passes)} = {count:.1f} instructions an element"
    )
    return report.judge(text, not most or count <= most, f"{most}")


def report_on(call: Call, launch: Facts, listing: Listing) -> Report:
    report = Report()
    threads = resident_workgroups(listing, launch["threads"]) * launch["threads"]
    figures = [
        f"{listing.registers} registers",
        report.judge(f"{listing.local_bytes} bytes spilled", not listing.local_bytes, "none"),
        f"{listing.shared_bytes} shared",
        report.judge(
            f"{threads} threads on a unit", threads >= FEWEST_THREADS, f"{FEWEST_THREADS}"
        ),
    ]
    if launch["is_reduction"] or call.name in MOST_PER_WEIGHT | MOST_PER_ELEMENT:
        figures.append(judge_passes(report, call, listing, launch))
    report.lines = [f"{call.name}: {launch['kernel']}", "    " + " | ".join(figures)]
    report.lines += [
        f"    loop of {describe_code(listing.own_opcodes(loop))}" for loop in listing.loops
    ]
    outside = listing.own_opcodes(range(len(listing.opcodes)))
    report.lines.append(f"    outside loops {describe_code(outside)}")
    return report


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run shader-stats --nvidia", description=__doc__)
    add_arguments(parser)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the CUDA and the listings")
    parser.set_defaults(pattern=re.compile(USUAL))
    options = parser.parse_args()
    launches = {}
    for call, _, answer in trace(chosen_calls(options), ["h100"], options):
        if "error" in answer:
            sys.exit(f"{call.name}: {answer['error']}")
        launches[call.name] = call, max(answer["launches"], key=work_of)

    failures = []
    cores = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(cores) as threads:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        stems = {launch["source"]: folder / file_stem(call) for call, launch in launches.values()}
        listings = {
            source: threads.submit(compile_shader, source, stem) for source, stem in stems.items()
        }
        for call, launch in launches.values():
            report = report_on(call, launch, listings[launch["source"]].result())
            print(*report.lines, sep="\n", flush=True)
            if report.faults:
                failures.append(f"{call.name}: {'; '.join(report.faults)}")
    print("", *failures, f"{len(failures)} of {len(launches)} failed.", sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
