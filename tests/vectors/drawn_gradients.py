"""The random formulas of drawn.py, differentiated by PyTorch: drawn_gradients.py FILE SEED COUNT

The file is like gradients.json, and `VKE_TEST_GRADIENTS=FILE test_gradients` checks it. Elements
are quarters in f64 or c128, so that ties and corners are common.
"""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from drawn_arithmetic import UnsettledError, require
from drawn_formulas import Drawing
from drawn_meaning import Meaning, own_kind
from drawn_subscripts import draw_subscripts, subscripts_text
from drawn_tree import POSITIONS, REDUCTIONS, Node, Writer, folded, written_whole
from gradients import by_each
from vector import Case, generator, whole, write_cases

TOLERANCE = 1e-10

# The others have their names in `torch`.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "+": torch.add,
    "-": torch.sub,
    "*": torch.mul,
    "/": torch.div,
    "^": torch.pow,
    "%": torch.remainder,
    "//": lambda x, y: x.detach() // y.detach(),
    "==": torch.eq,
    "!=": torch.ne,
    "<": torch.lt,
    "<=": torch.le,
    ">": torch.gt,
    ">=": torch.ge,
    "and": torch.logical_and,
    "or": torch.logical_or,
    "not": torch.logical_not,
    "negate": torch.neg,
    "imag": lambda x: (x + 0j).imag,
    "where": lambda test, x, y: torch.where(test != 0, x, y),
    "add": lambda *terms: reduce(torch.add, terms),
    "multiply": lambda *factors: reduce(torch.mul, factors),
}
# Along the last axis. No element is NaN.
FOLDS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["max", "nanmax"], torch.amax),
    **dict.fromkeys(["min", "nanmin"], torch.amin),
    "nansum": torch.sum,
    "nanmean": torch.mean,
    "logsoftmax": torch.log_softmax,
    "norm": lambda x, axis: torch.linalg.vector_norm(x, dim=axis),
    "var": lambda x, axis: x.var(axis, correction=0),
    "std": lambda x, axis: x.std(axis, correction=0),
}


@dataclass
class Traced:
    """As Meaning, which still gives the parts that read no operand."""

    meaning: Meaning
    leaves: tuple[Any, ...]

    def operand(self, number: int) -> Any:
        leaf, subscripts = self.leaves[number], self.meaning.subscripts
        offsets = subscripts.value_of(subscripts.inputs[number], np.arange(leaf.numel()))
        return leaf.flatten()[torch.tensor(offsets)]

    def reduction(self, node: Node, is_complex: bool, counted: list[str]) -> Any:
        subscripts = self.meaning.subscripts
        labels = folded(node, subscripts)
        further = "".join(sorted(labels - set("".join(counted))))
        body = self.value(node.parts[0], is_complex, [*counted, further])
        axes = tuple(map(subscripts.axis_of, sorted(labels)))
        ends = tuple(range(-len(axes), 0))
        body = body.expand(np.broadcast_shapes(body.shape, subscripts.shape_of(labels)))
        body = body.movedim(axes, ends)
        kept = body.shape[: body.dim() - len(axes)]
        rows = body.reshape(*kept, math.prod(body.shape[len(kept) :]))
        result = (FOLDS.get(node.name) or getattr(torch, node.name))(rows, -1)
        shape = body.shape if result.dim() == rows.dim() else (*kept, *[1] * len(axes))
        return result.reshape(shape).movedim(ends, axes)

    def value(self, node: Node, joins_complex: bool, counted: list[str]) -> Any:
        kind = own_kind(node) if self.meaning.is_complex else "real"
        is_complex = kind == "complex" or (kind is None and joins_complex)
        if not node.holds("operand"):
            array = self.meaning.value(node, joins_complex, counted).array
            value = torch.tensor(array.astype(complex if array.dtype.kind == "c" else float))
        elif node.name == "operand":
            value = self.operand(node.number)
        elif node.name in REDUCTIONS:
            value = self.reduction(node, is_complex, counted)
        elif node.name == "^" and (exponent := written_whole(node.parts[1])) is not None:
            value = self.value(node.parts[0], is_complex, counted) ** exponent
        else:
            parts = [self.value(part, is_complex, counted) for part in node.parts]
            # Between equal bounds PyTorch gives neither a gradient, though the value follows them.
            require(node.name != "clip" or not (parts[1] == parts[2]).any())
            value = (FUNCTIONS.get(node.name) or getattr(torch, node.name))(
                *torch.broadcast_tensors(*parts)
            )
        require(bool((value.abs() < 1e4).all()) if value.dtype != torch.bool else True)
        return value.to(torch.complex128 if is_complex or value.is_complex() else torch.float64)


def draw_cases(random: Random, dtype: str) -> list[Case]:
    subscripts = draw_subscripts(random, random.choice([1, 2, 2, 3, 4]), True)
    root = Drawing(random, subscripts, "complex" if dtype == "c128" else "real", False).formula()
    require(root.name not in POSITIONS and all(subscripts.sizes.values()))
    shapes = [term.shape(subscripts.sizes) for term in subscripts.inputs]
    operands = [whole(*each) / 4 + (1j * whole(*each) if dtype == "c128" else 0) for each in shapes]
    meaning = Meaning(subscripts, dtype, [dtype] * len(operands), operands)

    def formula(*leaves: Any) -> Any:
        value = Traced(meaning, leaves).value(root, meaning.is_complex, [subscripts.output.labels])
        require(value.requires_grad)
        offsets = subscripts.result_of(np.arange(value.numel()).reshape(value.shape))
        return value.flatten()[torch.tensor(offsets)]

    spec = subscripts_text(random, subscripts, "".join(node.labels for node in root.walk()))
    spec += "; " + Writer(random, subscripts.has_words, random.random() < 0.25).formula(root)
    cases = list(by_each(spec, formula, operands, " ".join(meaning.dtypes)))
    # PyTorch lets a NaN out of a branch that is not taken.
    require(not any("'nan'" in str(case) or "inf'" in str(case["result"]) for case in cases))
    return cases


def cases_of(seed: int) -> Iterator[Case]:
    random = Random(seed)
    generator.seed(seed)
    dtype = random.choice(["f64", "f64", "c128"])
    while True:
        try:
            cases = draw_cases(random, dtype)
        except UnsettledError:
            continue
        yield from ({"seed": seed, **case, "tolerance": TOLERANCE} for case in cases)
        return


def main() -> None:
    np.seterr(all="ignore")
    path, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    write_cases(path, (case for seed in range(first, first + count) for case in cases_of(seed)))


if __name__ == "__main__":
    main()
