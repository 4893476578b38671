"""The examples in docs/spec.md: each row of each table that has a Spec column."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from errors import refused
from formulas import into
from vector import Case, Typed, whole

MANUAL = Path(__file__).parents[2] / "docs" / "spec.md"


def quoted(cell: str) -> list[str]:
    return re.findall("`([^`]*)`", cell)


def example(cells: dict[str, str]) -> Case:
    [spec] = quoted(cells["Spec"])
    shapes = [tuple(json.loads(text)) for text in quoted(cells.get("Shapes", ""))]
    if "Message" in cells:
        [blamed] = quoted(cells["Blames"])
        before, _, after = spec.rpartition(blamed)
        return refused((f"{before}«{blamed}»{after}", shapes, cells["Message"]), cells["Status"])

    dtypes = ["i32" if f"@{name}" in spec else "f32" for name in "abcd"]
    gives_integers = "; arg" in spec or dtypes[0] == "i32"
    typed = Typed(" ".join(dtypes), "i64" if gives_integers else "f32", is_exact=gives_integers)
    if "NumPy" in cells:
        operands = [whole(*shape) for shape in shapes]
        names = {"np": np, **dict(zip("abc", operands, strict=False))}
        return typed.spec(spec, operands, eval(quoted(cells["NumPy"])[0], names))

    operands = [np.array(json.loads(text)) for text in quoted(cells["Operands"])]
    case = typed.spec(spec, operands, json.loads(quoted(cells["Result"])[0]))
    return case if operands else into(case)


def manual() -> Iterator[Case]:
    heads: list[str] = []
    for line in MANUAL.read_text(encoding="utf-8").splitlines():
        cells = [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        if not cells or "Spec" in cells:
            heads = cells
        elif heads and "`" in line and cells != heads:
            yield {**example(dict(zip(heads, cells, strict=True))), "row": line}
