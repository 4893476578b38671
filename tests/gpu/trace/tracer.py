"""Chooses calls by the command line, and has trace_launches plan and trace them."""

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

from calls import CALLS, Call
from report import Facts


def shape(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split("x")))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--tracer", required=True, help=argparse.SUPPRESS)
    parser.add_argument("pattern", nargs="?", default="", type=re.compile, help="of cases' names")
    parser.add_argument("--spec", help="trace this call instead of the cases")
    parser.add_argument("--shapes", nargs="+", type=shape, default=[], help="such as 64x32 32x8")
    parser.add_argument("--dtype", default="f32")
    parser.add_argument("--kernel", help="prefer this kernel")
    parser.add_argument("--tile", type=int, help="and its tile of this number")


def chosen_calls(options: argparse.Namespace) -> list[Call]:
    calls = [call for call in CALLS if options.pattern.search(call.name)]
    if options.spec:
        calls = [Call("call", options.spec, options.dtype, options.shapes)]
    if not calls:
        sys.exit(f"No case matches. They are: {'; '.join(call.name for call in CALLS)}")
    return calls


def file_stem(call: Call) -> str:
    return re.sub(r"\W+", "_", call.name)


def trace(
    calls: list[Call], devices: list[str], options: argparse.Namespace
) -> Iterator[tuple[Call, str, Facts]]:
    """Shares the calls among a tracer for each core. One keeps the shaders that it has compiled."""
    idle: queue.SimpleQueue[subprocess.Popen[str]] = queue.SimpleQueue()
    chosen = {key: vars(options)[key] for key in ("kernel", "tile")}
    preferred = {key: value for key, value in chosen.items() if value is not None}

    def trace_one(call: Call) -> list[tuple[Call, str, Facts]]:
        tracer = idle.get()
        try:
            assert tracer.stdin and tracer.stdout
            answers = []
            for device in devices:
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
