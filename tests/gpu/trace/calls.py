"""The calls that are traced, and what is asked of each."""

from __future__ import annotations

import sys
from dataclasses import dataclass, replace
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench"))

from indexed import INDEXED
from published import CONTRACTIONS, PERMUTATIONS
from workloads import WORKLOADS

# The least share of each sector that a large load or store must use.
ALIGNED = 0.9
AWKWARD = 0.8
WINDOWED = 0.5  # a stride of 2 leaves half of each sector to the next tap
# The least useful share of waves and tiles, for calls whose few tiles do not fill the device.
FILL = 0.85
FEW_TILES = ("t13", "t14", "t17", "sgemm512")


@dataclass(frozen=True)
class Call:
    name: str
    spec: str
    dtype: str
    shapes: list[tuple[int, ...]]
    least_sector_use: float = AWKWARD
    narrows: bool = False  # it lets intermediates be rounded for the matrix units

    @property
    def least_fill(self) -> float:
        return FILL if self.name in FEW_TILES else 0


def sized(name: str, spec: str, dtype: str, least: float, **extents: int) -> Call:
    terms = spec.split("->")[0].split(",")
    shapes = [tuple(extents[label] for label in term) for term in terms]
    return Call(name, spec, dtype, shapes, least)


def published() -> list[Call]:
    calls = []
    for number, (spec, _, extents) in enumerate(CONTRACTIONS, 1):
        labels = sorted(filter(str.isalpha, set(spec)))
        sizes = dict(zip(labels, extents, strict=True))
        calls.append(sized(f"t{number:02}", spec, "f32", ALIGNED, **sizes))
    for number, (spec, shape) in enumerate(PERMUTATIONS, 1):
        calls.append(Call(f"p{number:02}", spec, "f32", [shape], ALIGNED))
    return calls


def cube(side: int) -> dict[str, int]:
    return dict.fromkeys("ijk", side)


ODD = {"i": 4093, "j": 4103, "k": 4091}
HEADS = {"h": 32, "q": 2048, "k": 2048, "d": 128, "e": 128}
SQUARE = {"i": 8192, "j": 8192}
ATTENTION = "hqd,hkd,hke->hqe; sum[k](softmax[k](sum[d](a * b)) * c)"

SHAPES = [
    sized("sgemm", "ik,kj->ij", "f32", ALIGNED, **cube(4096)),
    sized("sgemm_nt", "ik,jk->ij", "f32", ALIGNED, **cube(4096)),
    sized("sgemm_tn", "ki,kj->ij", "f32", ALIGNED, **cube(4096)),
    sized("sgemm_odd", "ik,kj->ij", "f32", AWKWARD, **ODD),
    sized("hgemm", "ik,kj->ij", "f16", ALIGNED, **cube(4096)),
    sized("hgemm_nt", "ik,jk->ij", "f16", ALIGNED, **cube(4096)),
    sized("hgemm_odd", "ik,kj->ij", "f16", AWKWARD, **ODD),
    sized("bgemm", "ik,jk->ij", "bf16", ALIGNED, **cube(4096)),
    sized("dgemm", "ik,kj->ij", "f64", AWKWARD, **cube(4096)),
    sized("sgemm1k", "ik,kj->ij", "f32", ALIGNED, **cube(1024)),
    sized("sgemm2k", "ik,kj->ij", "f32", ALIGNED, **cube(2048)),
    sized("sgemm512", "ik,kj->ij", "f32", ALIGNED, **cube(512)),
    sized("mv", "ik,k->i", "f16", ALIGNED, i=14336, k=4096),
    sized("mv_down", "ik,k->i", "f16", ALIGNED, i=4096, k=14336),
    sized("vm", "k,kj->j", "f16", ALIGNED, j=14336, k=4096),
    sized("mv32", "ik,k->i", "f32", ALIGNED, i=8192, k=8192),
    sized("mv4", "ik,bk->bi", "f16", ALIGNED, i=14336, k=4096, b=4),
    sized("mv16", "ik,bk->bi", "f16", ALIGNED, i=14336, k=4096, b=16),
    sized("qk", "hqd,hkd->hqk", "f16", ALIGNED, **HEADS),
    sized("sm", "hqk->hqk; softmax[k](a)", "f16", ALIGNED, **HEADS),
    sized("pv", "hqk,hkd->hqd", "f16", ALIGNED, **HEADS),
    sized("att", ATTENTION, "f16", AWKWARD, **HEADS),
    replace(sized("att_narrow", ATTENTION, "f16", ALIGNED, **HEADS), narrows=True),
    replace(
        sized("chain_narrow", "ik,kj,jl->il", "f16", ALIGNED, **cube(2048), l=2048), narrows=True
    ),
    sized("dqk", "hd,hkd->hk", "f16", ALIGNED, h=32, k=4096, d=128),
    sized("dpv", "hk,hkd->hd", "f16", ALIGNED, h=32, k=4096, d=128),
    sized("copy", "ij->ij", "f32", ALIGNED, **SQUARE),
    sized("sum", "ij->", "f32", ALIGNED, **SQUARE),
    sized("rows", "ij->i", "f32", ALIGNED, **SQUARE),
    sized("cols", "ij->j", "f32", ALIGNED, **SQUARE),
    sized("soft", "ij->ij; softmax[j](a)", "f32", ALIGNED, **SQUARE),
    sized("tr16", "ij->ji", "f16", ALIGNED, **SQUARE),
    sized("add16", "ij,j->ij; a + b", "f16", ALIGNED, **SQUARE),
    sized("rows16", "ij->i", "f32", AWKWARD, i=4194304, j=16),
    sized("rows64", "ij->i", "f32", AWKWARD, i=1048576, j=64),
    sized("cols3", "ij->j", "f32", AWKWARD, i=16777216, j=3),
    sized("rows_odd", "ij->i", "f32", AWKWARD, i=8191, j=8191),
    sized("add_odd", "ij,j->ij; a + b", "f32", AWKWARD, i=8191, j=8191),
    sized("nhwc", "nhwc->nchw", "f32", AWKWARD, n=256, h=224, w=224, c=3),
    sized("nchw", "nchw->nhwc", "f32", AWKWARD, n=256, h=224, w=224, c=3),
    sized("b4", "bik,bkj->bij", "f32", AWKWARD, b=100000, **cube(4)),
    sized("b16", "bik,bkj->bij", "f32", AWKWARD, b=10000, **cube(16)),
]

CALLS = [
    *published(),
    *SHAPES,
    *(Call(work.name, work.spec, work.dtype, work.shapes) for work in WORKLOADS),
    *(
        Call(
            work.name, work.spec, work.dtype, work.shapes, WINDOWED if "|" in work.spec else AWKWARD
        )
        for work in INDEXED
    ),
]
