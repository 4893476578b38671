"""Prints the few figures that say most about a GPU, from the benchmark's files of results.

Usage: headlines.py FILE... The targets are those for an H100 beside PyTorch, with TF32 off.
"""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

PRODUCT_TARGETS = {"f32": 0.7, "f64": 0.4, "f16": 0.3}
GROUP_TARGETS = {"contractions-f32": 0.9, "workloads": 1.0}
COPY_TARGET = 0.75
WORST_NAMED = 3


def print_figure(what: str, ratios: dict[str, float], target: float) -> None:
    """The geometric mean of some cases' ratios, and which are the worst."""
    if not ratios:
        print(f"{what:44} not measured")
        return
    print(f"{what:44} {statistics.geometric_mean(ratios.values()):6.2f} {target:7.2f}")
    if len(ratios) > 1:
        for case in sorted(ratios, key=ratios.__getitem__)[:WORST_NAMED]:
            print(f"    {ratios[case]:.2f}  {case}")


def main() -> None:
    reports: list[dict[str, Any]] = [json.loads(Path(name).read_text()) for name in sys.argv[1:]]
    rows = [row for report in reports for row in report["rows"]]

    def ratios_of(group: str) -> dict[str, float]:
        return {row["case"]: row["ratio"] for row in rows if row["group"] == group}

    print(f"Our speed over that of {reports[0]['peer']}")
    print(f"{'':44} {'ratio':>6} {'target':>7}  (for an H100 beside PyTorch)")
    for dtype, target in PRODUCT_TARGETS.items():
        for row in rows:
            if row["group"] == "product" and row["case"].endswith(dtype):
                print_figure(
                    f"{row['case']}, {row['work'] / row['seconds']:.0f} {row['unit']}",
                    {"": row["ratio"]},
                    target,
                )
    for group, target in GROUP_TARGETS.items():
        print_figure(f"{group}, {len(ratios_of(group))} cases", ratios_of(group), target)
    shares = {case: share for report in reports for case, share in report["shares_of_copy"].items()}
    for group in ("permutations", "memory"):
        own = {case: shares[case] for case in ratios_of(group) if case in shares}
        print_figure(f"{group} against a copy, {len(own)} cases", own, COPY_TARGET)
    for report in reports:
        for failure in report["failures"]:
            print(f"FAILED: {failure}")


if __name__ == "__main__":
    main()
