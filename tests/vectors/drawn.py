"""Writes random specs with NumPy's results, in the format of vector.py: drawn.py FILE SEED COUNT

A case depends only on the seed plus its place in the file, which it records as `seed`. So a count
of 1 with that seed draws it again.
"""

import sys
from pathlib import Path
from random import Random

import numpy as np
from drawn_arithmetic import UnsettledError, require
from drawn_formulas import Drawing
from drawn_meaning import Meaning, computed_dtype
from drawn_subscripts import draw_subscripts, subscripts_text
from drawn_tree import DRAWS, Node, Writer, apply
from vector import (
    NUMPY_TYPES,
    TOLERANCES,
    Array,
    Case,
    Shape,
    Typed,
    generator,
    rounded,
    whole,
    write_cases,
)

DTYPES = ["f32"] * 5 + ["i32", "c64"] * 2 + ["f64", "f16", "bf16", "i64", "c128"]
CHANCE_OF_TENTHS = {"f16": 0.5, "bf16": 0.5, "f32": 0.03, "f64": 0.1}
# The dtypes that yield to each, and the pairs of others that give it.
YIELDING = {"i32": ["u8", "i8"], "i64": ["u8", "i8", "i32"]}
YIELDING["f16"] = YIELDING["bf16"] = [*YIELDING["i64"], "i64"]
YIELDING["f32"] = [*YIELDING["f16"], "f16", "bf16"]
YIELDING["f64"] = YIELDING["c64"] = [*YIELDING["f32"], "f32"]
YIELDING["c128"] = [*YIELDING["f64"], "f64", "c64"]
MAKING_UP = {"i64": [["u8", "i8"]], "f32": [["f16", "bf16"]], "c128": [["f64", "c64"]]}
KINDS = {"i": "integer", "f": "real", "b": "real", "c": "complex"}


def draw_operand(random: Random, shape: Shape, dtype: str, has_tenths: bool) -> Array:
    if has_tenths:
        return rounded(whole(*shape) / 10, dtype)
    if dtype[0] == "c":
        return rounded(whole(*shape) + 1j * whole(*shape), dtype)
    if dtype in ("u8", "i8"):
        return rounded(generator.randint(0, random.choice([5, 256]), shape), dtype)
    if dtype[0] != "i":
        return rounded(whole(*shape) / random.choice([1, 1, 2, 8]), dtype)
    # Products of two such wrap, but no sum of the operands does, which `min(add(...))` assumes.
    limit = np.iinfo(NUMPY_TYPES[dtype]).max // 8 if random.random() < 0.3 else 4
    return rounded(generator.randint(-limit, limit + 1, shape), dtype)


def draw_dtypes(random: Random, dtype: str, count: int) -> list[str]:
    """Dtypes that are promoted to `dtype`."""
    if count < 2 or random.random() < 0.7:
        return [dtype] * count
    dtypes = random.choice([[dtype], *MAKING_UP.get(dtype, [])])
    # The two bytes only make up i64 by themselves: i32 would hold both.
    others = dtypes if "u8" in dtypes else [dtype, *YIELDING[dtype]]
    dtypes = dtypes + random.choices(others, k=count - len(dtypes))
    return random.sample(dtypes, count)


def is_telling(root: Node, result: Array) -> bool:
    """Whether a wrong reading of the spec would be likely to show."""
    numbers = set(result[~np.isnan(result)].tolist())
    return root.holds("operand", "index", *DRAWS) and numbers not in (set(), {0}, {1})


def draw_case(random: Random, dtype: str, has_formula: bool) -> Case:
    kind = KINDS[dtype[0]]
    has_operands = not has_formula or kind == "complex" or random.random() < 0.97
    count = random.choice([1, 2, 2, 2, 3, 3, 4]) if has_operands else 0
    has_tenths = has_formula and random.random() < CHANCE_OF_TENTHS.get(dtype, 0)
    wants_fractions = kind == "integer" and random.random() < 0.25
    subscripts = draw_subscripts(random, count, has_formula)
    drawing = Drawing(random, subscripts, "real" if wants_fractions else kind, has_tenths)
    root = drawing.formula() if has_formula else apply("sum", drawing.all_operands("multiply"))
    shapes = [term.shape(subscripts.sizes) for term in subscripts.inputs]
    dtypes = draw_dtypes(random, dtype, count)
    operands = [
        draw_operand(random, *pair, has_tenths and pair[1] == dtype)
        for pair in zip(shapes, dtypes, strict=True)
    ]

    meaning = Meaning(subscripts, computed_dtype(dtype, root), dtypes, operands)
    result, result_dtype = meaning.result(root)
    require(has_operands or result_dtype == dtype)  # as the target then supplies the dtype
    require(result_dtype != "f16" or not np.any(abs(result.array) > 60000))
    is_exact = not result.error.any()
    if not is_exact:
        # Half an epsilon goes to rounding the expected value.
        allowed = TOLERANCES[meaning.real_dtype] - meaning.epsilon / 2
        require(result.error <= allowed * np.fmax(1, abs(result.array)))
    require(is_telling(root, result.array) or random.random() < 0.1)

    spec = subscripts_text(random, subscripts, "".join(node.labels for node in root.walk()))
    if has_formula:
        spec += "; " + Writer(random, subscripts.has_words, random.random() < 0.25).formula(root)
    case = Typed(" ".join(dtypes) or dtype, result_dtype, is_exact).spec(
        spec, operands, result.array
    )
    return case if has_operands else {**case, "into": "new"}


def case_of(seed: int) -> Case:
    random = Random(seed)
    generator.seed(seed)
    dtype, has_formula = random.choice(DTYPES), random.random() < 0.88
    while True:
        try:
            return {"seed": seed, **draw_case(random, dtype, has_formula)}
        except UnsettledError:
            continue


def main() -> None:
    np.seterr(all="ignore")  # infinities and NaN are among the results
    path, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    write_cases(path, map(case_of, range(first, first + count)))


if __name__ == "__main__":
    main()
