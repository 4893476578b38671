"""Orders the networks of a JSON file, and prints their costs beside the file's.

The file has `cases`, each with `name`, `inputs`, `output`, `sizes`, `greedy_log10` and
`reference_log10`. Networks that are cheap enough are also run, on random f64 operands, and their
values compared with opt_einsum's if that is installed.
"""

import importlib
import json
import math
import sys
import time
from collections.abc import Sequence
from typing import TypeAlias, TypedDict

import numpy as np
import vkeinsum
from numpy.typing import NDArray

MOST_CHECKED_WORK = 1e10
MOST_CHECKED_ELEMENTS = 3e7
TOLERANCE = 1e-9

Array: TypeAlias = NDArray[np.float64]


class Network(TypedDict):
    name: str
    inputs: list[list[int]]
    output: list[int]
    sizes: list[int]
    greedy_log10: float
    reference_log10: float


def shape_of(network: Network, labels: list[int]) -> list[int]:
    return [network["sizes"][label] for label in labels]


def plan_of(network: Network, effort_seconds: float) -> vkeinsum.Plan:
    terms = [each for term in network["inputs"] for each in (tuple(shape_of(network, term)), term)]
    return vkeinsum.plan(*terms, network["output"], effort=effort_seconds, memory_limit=math.inf)


def random_operands(network: Network) -> list[Array]:
    """Positive, so that nothing cancels, and scaled so that the result stays in range."""
    generator = np.random.default_rng(1)
    operands = []
    seen = set(network["output"])
    for term in network["inputs"]:
        scale = math.prod(shape_of(network, list(set(term) - seen)))
        operands.append(np.array(generator.uniform(0.5, 1.5, shape_of(network, term)) / scale))
        seen.update(term)
    return operands


def check_value(network: Network, plan: vkeinsum.Plan) -> str:
    """opt_einsum follows our path, as its own would be far too dear for some networks."""
    if plan.multiply_adds > MOST_CHECKED_WORK or plan.largest_intermediate > MOST_CHECKED_ELEMENTS:
        return "too large"
    try:
        opt_einsum = importlib.import_module("opt_einsum")
    except ImportError:
        return "no opt_einsum"
    operands = random_operands(network)
    start = time.perf_counter()
    actual = plan(*operands)
    seconds = time.perf_counter() - start
    *inputs, output = (
        "".join(map(opt_einsum.get_symbol, term))
        for term in [*network["inputs"], network["output"]]
    )
    expected = opt_einsum.contract(f"{','.join(inputs)}->{output}", *operands, optimize=plan.path)
    error = float(np.max(np.abs(actual / expected - 1)))
    if not error <= TOLERANCE:
        raise RuntimeError(f"{network['name']} is off by {error:.3g}")
    return f"within {error:.0e}, first run {seconds:.1f} s"


def print_row(name: str, figures: Sequence[float], note: str) -> None:
    print(f"{name:36}" + "".join(f"{figure:11.2f}" for figure in figures), "", note, flush=True)


def main(file: str, effort_seconds: float) -> None:
    with open(file, encoding="utf-8") as stream:
        networks: list[Network] = json.load(stream)["cases"]
    headings = ["greedy", "reference", "default", "seconds", f"{effort_seconds:g} s"]
    print(
        f"{'log10 of the multiply-adds':36}" + "".join(f"{text:>11}" for text in headings), " value"
    )
    rows = []
    for network in networks:
        start = time.perf_counter()
        quick = plan_of(network, 0)
        seconds = time.perf_counter() - start
        thorough = plan_of(network, effort_seconds)
        default, best = (math.log10(plan.multiply_adds) for plan in (quick, thorough))
        rows.append([network["greedy_log10"], network["reference_log10"], default, seconds, best])
        print_row(network["name"], rows[-1], check_value(network, thorough))
    worst = max(row[4] - row[1] for row in rows)
    print_row("mean", list(np.mean(rows, axis=0)), f"at worst {worst:+.2f} against the reference")


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
