"""Traces the memory traffic of the GPU kernels, as planned for GPUs that need not be there.

For each load and store it prints the tensor's number in the launch, the bytes that a lane moves at
once, and the share of each 32-byte sector that a warp's request uses. Those in parentheses are too
small to be judged. For shared memory it prints the turns that the banks take, 1 without conflicts.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from calls import Call
from report import Facts, report_on
from tracer import add_arguments, chosen_calls, file_stem, trace

DEVICES = ["h100", "navi31"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run gpu-trace", description=__doc__)
    add_arguments(parser)
    parser.add_argument("--device", choices=DEVICES, help="only this one")
    parser.add_argument("--glsl", type=Path, metavar="FOLDER", help="write each launch's shader")
    parser.add_argument("--faults", action="store_true", help="print only the cases that fail")
    return parser.parse_args()


def write_shaders(folder: Path, call: Call, device: str, answer: Facts) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number, launch in enumerate(answer.get("launches", [])):
        (folder / f"{file_stem(call)}.{device}.{number}.comp").write_text(launch["source"])


def main() -> int:
    options = parse_arguments()
    devices = [options.device] if options.device else DEVICES
    failures, count = [], 0
    for call, device, answer in trace(chosen_calls(options), devices, options):
        report = report_on(call, answer)
        shapes = " ".join("x".join(map(str, shape)) for shape in call.shapes)
        if report.faults or not options.faults:
            heading = f"{call.name} on {device}: {call.spec}, {call.dtype} {shapes}"
            print(heading, *report.lines, sep="\n", flush=True)
        if report.faults:
            failures.append(f"{call.name} on {device}: {'; '.join(dict.fromkeys(report.faults))}")
        if options.glsl:
            write_shaders(options.glsl, call, device, answer)
        count += 1
    print("", *failures, f"{len(failures)} of {count} failed.", sep="\n")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
