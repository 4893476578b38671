"""Orders the networks of JSON files, and prints their costs beside the files'.

A file has `cases`, each with `name`, `inputs`, `output` and `sizes`, and the cost to compare with
as `record_log10` or `reference_log10`. Networks that need more memory than the limit are planned
again within it, in f32. Those that are cheap enough are run, on random f64 operands, and their
values compared with opt_einsum's if that is installed.
"""

import importlib
import json
import math
import re
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import vkeinsum

MEMORY_LIMIT = 16 * 2**30
MOST_SLICED_WORK = 1e20
MOST_CHECKED_WORK = 1e10
MOST_CHECKED_ELEMENTS = 3e7
CHECKED_SLICES = 8
TOLERANCE = 1e-9
# Published figures that stand in for a file's: without a limit, and cotengra's when sliced.
SYCAMORE = "sycamore_n53_m20_s0_e0_pABCDCDAB"
RECORDS = {SYCAMORE: 18.04}
SLICED_RECORDS = {SYCAMORE: 18.73}


@dataclass(frozen=True)
class Network:
    name: str
    inputs: list[list[int]]
    output: list[int]
    sizes: list[int]
    reference: float = math.nan

    def shape_of(self, labels: Sequence[int]) -> tuple[int, ...]:
        return tuple(self.sizes[label] for label in labels)

    def plan(self, **options: Any) -> vkeinsum.Plan:
        terms = [each for term in self.inputs for each in (self.shape_of(term), term)]
        return vkeinsum.plan(*terms, self.output, **{"memory_limit": math.inf, **options})


def read_networks(file: str) -> list[Network]:
    with open(file, encoding="utf-8") as stream:
        return [
            Network(
                case["name"],
                case["inputs"],
                case["output"],
                case["sizes"],
                RECORDS.get(
                    case["name"], case.get("record_log10", case.get("reference_log10", math.nan))
                ),
            )
            for case in json.load(stream)["cases"]
        ]


def random_operands(network: Network) -> list[Any]:
    """Positive, so that nothing cancels, and scaled so that the result stays in range."""
    generator = np.random.default_rng(1)
    operands = []
    seen = set(network.output)
    for term in network.inputs:
        scale = math.prod(network.shape_of(list(set(term) - seen)))
        operands.append(np.array(generator.uniform(0.5, 1.5, network.shape_of(term)) / scale))
        seen.update(term)
    return operands


def peer_value(network: Network, operands: Sequence[Any], plan: vkeinsum.Plan) -> Any:
    """opt_einsum follows our path, as its own would be far too dear for some networks."""
    opt_einsum = importlib.import_module("opt_einsum")
    *inputs, output = (
        "".join(map(opt_einsum.get_symbol, term)) for term in [*network.inputs, network.output]
    )
    return opt_einsum.contract(f"{','.join(inputs)}->{output}", *operands, optimize=plan.path)


def check_value(network: Network, plan: vkeinsum.Plan) -> str:
    """Runs it whole, and then in slices with the exponent stripped."""
    if plan.multiply_adds > MOST_CHECKED_WORK or plan.largest_intermediate > MOST_CHECKED_ELEMENTS:
        return "too large to run"
    operands = random_operands(network)
    try:
        expected = peer_value(network, operands, plan)
    except ImportError:
        return "no opt_einsum"
    stripped = network.plan(min_slices=CHECKED_SLICES, strip_exponent=True)
    values = [plan(*operands), np.ldexp(*stripped(*operands))]
    error = max(float(np.max(np.abs(value / expected - 1))) for value in values)
    if not error <= TOLERANCE:
        raise RuntimeError(f"{network.name} is off by {error:.3g}")
    return f"within {error:.0e}"


def print_row(name: str, figures: Sequence[float | str], note: str = "") -> None:
    cells = (f"{each:>11}" if isinstance(each, str) else f"{each:11.2f}" for each in figures)
    print(f"{name:44}" + "".join(cells), "", note, flush=True)


def search(network: Network, effort: float, **options: Any) -> tuple[list[float], vkeinsum.Plan]:
    """The row's figures, and the plan that the effort gave."""
    start = time.perf_counter()
    quick = network.plan(**options)
    seconds = time.perf_counter() - start
    thorough = network.plan(effort=effort, **options) if effort > 0 else quick
    default, best = (math.log10(plan.multiply_adds) for plan in (quick, thorough))
    return [network.reference, default, seconds, best], thorough


def measure_orders(file: str, only: str, effort: float, seeds: int) -> None:
    print_row("log10 of the multiply-adds", ["reference", "default", "seconds", f"{effort:g} s"])
    rows = []
    for network in read_networks(file):
        if not re.search(only, network.name):
            continue
        figures, plan = search(network, effort)
        rows.append(figures)
        print_row(network.name, figures, check_value(network, plan))
        is_too_wide = plan.peak_memory / 2 > MEMORY_LIMIT and plan.multiply_adds < MOST_SLICED_WORK
        for seed in range(seeds if is_too_wide else 0):
            figures, plan = search(
                network, effort, dtype="float32", memory_limit=MEMORY_LIMIT, seed=seed
            )
            note = f"2^{math.log2(plan.slices):.1f} slices, {plan.peak_memory / 2**30:.1f} GiB"
            print_row(
                f"  within 16 GiB, seed {seed}",
                [SLICED_RECORDS.get(network.name, ""), *figures[1:]],
                note,
            )
    if rows:
        worst = max(row[-1] - row[0] for row in rows)
        means = [statistics.fmean(column) for column in zip(*rows, strict=True)]
        print_row("mean", means, f"at worst {worst:+.2f} against the reference")
