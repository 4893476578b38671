"""Compiles a shader for an H100 by way of CUDA, and reads what came of it."""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from translate import cuda_from_spirv

WIDTHS = {"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "128": 16}


@dataclass
class Listing:
    registers: int
    local_bytes: int  # spilled, or of arrays that did not become registers
    shared_bytes: int
    opcodes: list[str]  # with their modifiers
    loops: list[range]  # of the opcodes

    def own_opcodes(self, span: range) -> list[str]:
        """Those of a span that no smaller loop in it has."""
        inner = [loop for loop in self.loops if loop != span and is_within(loop, span)]
        return [self.opcodes[at] for at in span if not any(at in loop for loop in inner)]


def is_within(inner: range, outer: range) -> bool:
    return outer.start <= inner.start and inner.stop <= outer.stop


def width_of(opcode: str) -> int:
    return next((WIDTHS[part] for part in opcode.split(".") if part in WIDTHS), 4)


def run(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout[:4000]}")
    return done.stdout


def read_code(text: str) -> tuple[list[str], list[range]]:
    """The code ends at its last exit. Padding follows, and paths for warps that have diverged."""
    opcodes: list[str] = []
    labels: dict[str, int] = {}
    ends: dict[int, int] = {}
    for line in text.splitlines():
        if label := re.match(r"(\.L\w+):", line):
            labels[label[1]] = len(opcodes)
        elif found := re.match(r"\s*/\*[0-9a-f]+\*/\s+(?:@\S+\s+)?([A-Z][\w.]*)", line):
            opcodes.append(found[1])
    del opcodes[len(opcodes) - opcodes[::-1].index("EXIT") :]
    lines = [line for line in text.splitlines() if re.match(r"\s*/\*[0-9a-f]+\*/\s+[@A-Z]", line)]
    for place, line in enumerate(lines[: len(opcodes)]):
        target = re.search(r"\bBRA\b.*\((\.L\w+)\)", line)
        if target and labels[target[1]] <= place:
            ends[labels[target[1]]] = place + 1
    return opcodes, [range(start, end) for start, end in sorted(ends.items())]


def compile_shader(source: str, stem: Path) -> Listing:
    """Leaves each form of the shader beside `stem`. The tools are found on PATH."""
    glsl, spirv, cuda, binary, code = (
        Path(f"{stem}.{ending}") for ending in ("comp", "spv", "cu", "cubin", "sass")
    )
    glsl.write_text(source)
    run("glslang", "--quiet", "--target-env", "vulkan1.2", "-o", spirv, glsl)
    cuda.write_text(cuda_from_spirv(run("spirv-dis", "--raw-id", "--no-header", spirv)))
    usage = run(
        *("nvcc", "-w", "-arch=sm_90", "-cubin", "--use_fast_math", "--resource-usage"),
        *("-I", Path(__file__).parent, "-o", binary, cuda),
    )
    code.write_text(run("nvdisasm", "--print-code", binary))

    def figure(pattern: str) -> int:
        found = re.search(pattern, usage)
        return int(found[1]) if found else 0

    if not (registers := figure(r"Used (\d+) registers")):
        raise RuntimeError(f"nvcc did not tell the registers:\n{usage}")
    local_bytes = max(figure(r"(\d+) bytes stack frame"), figure(r"(\d+) bytes spill stores"))
    return Listing(
        registers, local_bytes, figure(r"(\d+) bytes smem"), *read_code(code.read_text())
    )
