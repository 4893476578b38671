"""Turns the tracer's counts for one call into lines to read, and judges them."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any

from calls import FILL, Call

Facts = dict[str, Any]

# A load or store is large if it has this share of the call's bytes, counted in either of two ways:
# the part of its tensor that its launch covers, against the operands and the result; or the bytes
# that its warps ask for, against all that the call's warps do. The first finds what memory must
# deliver, and the second a small tensor that is read many times over.
LARGE_SHARE = 0.02
# A thread that keeps a row of a nested fold in registers loads and stores that row once. Beside a
# loop over this many pairs, those few requests are not large, however small the call's bytes are.
LONG_FOLD = 128


@dataclass
class Report:
    lines: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def judge(self, text: str, is_sound: bool, wanted: str) -> str:
        """Returns the text as it is to be printed."""
        if not is_sound:
            self.faults.append(f"{text}, wanted {wanted}")
        return text if is_sound else f"{text} FAILED"


def fill_of(launch: Facts, units: int) -> float:
    """Useful outputs over those of whole tiles in whole waves. Only contractions have tiles."""
    slots = math.ceil(launch["workgroups"] / units) * units
    if launch["tile_outputs"]:
        return launch["kept"] / (slots * launch["tile_outputs"])
    return launch["workgroups"] / slots


def work_of(launch: Facts) -> int:
    return launch["kept"] * launch["folded"] * launch["times"]


def fill_of_call(launches: list[Facts], units: int) -> float:
    """Each launch counts for the work that its waves had room for."""
    room = sum(work_of(launch) / fill_of(launch, units) for launch in launches)
    return sum(map(work_of, launches)) / room


def asked_for(launch: Facts, access: Facts) -> float:
    return access["used"] * launch["times"] * launch["workgroups"] / launch["sampled"]


def is_large(answer: Facts, launch: Facts, access: Facts) -> bool:
    if access["is_led_by_data"] or (access["is_once_a_row"] and launch["folded"] >= LONG_FOLD):
        return False
    asked = sum(asked_for(each, own) for each in answer["launches"] for own in each["accesses"])
    return (
        access["bytes"] * launch["times"] >= LARGE_SHARE * answer["bytes"]
        or asked_for(launch, access) >= LARGE_SHARE * asked
    )


def describe_access(report: Report, access: Facts, is_judged: bool, least: float) -> str:
    text = f"{'store' if access['is_store'] else 'load'} {access['tensor']} {access['width']}B"
    if not access["moved"]:
        return f"({text} broadcast)"
    use = access["used"] / access["moved"]
    text += f" {100 * access['used'] // access['moved']}%"
    return report.judge(text, use >= least, f"{least:.0%}") if is_judged else f"({text})"


def describe_shared(report: Report, shared: Facts, may_conflict: bool) -> str:
    turns = math.ceil(100 * shared["turns"] / shared["phases"]) / 100
    text = f"shared {'store' if shared['is_store'] else 'load'} {shared['width']}B x{turns:.2f}"
    return report.judge(text, may_conflict or shared["turns"] == shared["phases"], "no conflicts")


def report_on(call: Call, answer: Facts) -> Report:
    report = Report()
    if "error" in answer:
        return Report([f"  {answer['error']} FAILED"], [answer["error"]])
    for number, launch in enumerate(answer["launches"]):
        times = f" {launch['times']} times" if launch["times"] > 1 else ""
        report.lines.append(
            f"  {number}: {launch['kernel']}; {launch['workgroups']} workgroups{times}, "
            f"{launch['sampled']} traced, fill {fill_of(launch, answer['units']):.2f}"
        )
        figures = [
            describe_access(report, access, is_large(answer, launch, access), call.least_sector_use)
            for access in launch["accesses"]
        ]
        figures += [
            describe_shared(report, shared, not launch["uses_matrix_units"])
            for shared in launch["shared"]
        ]
        report.lines.append("       " + " | ".join(figures))
    if call.least_fill:
        fill = fill_of_call(answer["launches"], answer["units"])
        text = f"fill of the call {fill:.3f}"
        report.lines.append("  " + report.judge(text, fill >= call.least_fill, f"{FILL}"))
    return report
