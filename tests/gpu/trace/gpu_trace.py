"""Traces the memory traffic of the GPU kernels, as planned for GPUs that need not be there.

For each load and store it prints the tensor's number in the launch, the bytes that a lane moves at
once, and the share of each 32-byte sector that a warp's request uses. Those in parentheses are too
small to be judged. For shared memory it prints the turns that the banks take, 1 without conflicts.
"""

from __future__ import annotations

import argparse
import json
import os
import queue
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from calls import CALLS, Call
from report import Facts, report_on

DEVICES = ("h100", "navi31")


def shape(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split("x")))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run gpu-trace", description=__doc__)
    parser.add_argument("--tracer", required=True, help=argparse.SUPPRESS)
    parser.add_argument("pattern", nargs="?", default="", type=re.compile, help="of cases' names")
    parser.add_argument("--device", choices=DEVICES, help="only this one")
    parser.add_argument("--spec", help="trace this call instead of the cases")
    parser.add_argument("--shapes", nargs="+", type=shape, default=[], help="such as 64x32 32x8")
    parser.add_argument("--dtype", default="f32")
    parser.add_argument("--kernel", help="prefer this kernel")
    parser.add_argument("--tile", type=int, help="and its tile of this number")
    parser.add_argument("--glsl", type=Path, metavar="FOLDER", help="write each launch's shader")
    parser.add_argument("--faults", action="store_true", help="print only the cases that fail")
    return parser.parse_args()


def trace(calls: list[Call], options: argparse.Namespace) -> Iterator[tuple[Call, str, Facts]]:
    """Shares the calls among a tracer for each core. One keeps the shaders that it has compiled."""
    idle: queue.SimpleQueue[subprocess.Popen[str]] = queue.SimpleQueue()
    chosen = {key: vars(options)[key] for key in ("kernel", "tile")}
    preferred = {key: value for key, value in chosen.items() if value is not None}

    def trace_one(call: Call) -> list[tuple[Call, str, Facts]]:
        tracer = idle.get()
        try:
            assert tracer.stdin and tracer.stdout
            answers = []
            for device in [options.device] if options.device else DEVICES:
                request = {**vars(call), **preferred, "device": device}
                print(json.dumps(request), file=tracer.stdin, flush=True)
                if not (line := tracer.stdout.readline()):
                    raise RuntimeError(f"the tracer ended at {call.name} on {device}")
                answers.append((call, device, json.loads(line)))
            return answers
        finally:
            idle.put(tracer)

    count = min(len(calls), len(os.sched_getaffinity(0)))
    with ExitStack() as tracers, ThreadPoolExecutor(count) as threads:
        for _ in range(count):
            pipe = subprocess.PIPE
            tracer = subprocess.Popen([options.tracer], stdin=pipe, stdout=pipe, text=True)
            idle.put(tracers.enter_context(tracer))
        for answers in threads.map(trace_one, calls):
            yield from answers


def write_shaders(folder: Path, call: Call, device: str, answer: Facts) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    name = re.sub(r"\W+", "_", call.name)
    for number, launch in enumerate(answer.get("launches", [])):
        (folder / f"{name}.{device}.{number}.comp").write_text(launch["source"])


def main() -> int:
    options = parse_arguments()
    calls = [call for call in CALLS if options.pattern.search(call.name)]
    if options.spec:
        calls = [Call("call", options.spec, options.dtype, options.shapes)]
    if not calls:
        sys.exit(f"No case matches. They are: {'; '.join(call.name for call in CALLS)}")
    failures, count = [], 0
    for call, device, answer in trace(calls, options):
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
