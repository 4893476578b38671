"""What the benchmark runs."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from published import CONTRACTIONS, PERMUTATIONS

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Case:
    group: str
    spec: str
    extents: dict[str, int]
    dtype: str
    peer_operation: str  # a method of peers.Peer
    counts_bytes: bool = False  # its rate is in GB/s rather than GFLOP/s

    def shapes(self) -> list[Shape]:
        """Those of the operands, then that of the result."""
        terms = self.spec.split(";")[0].replace("->", ",").split(",")
        return [tuple(self.extents[label] for label in term) for term in terms]

    def operations(self) -> int:
        return (8 if self.dtype.startswith("c") else 2) * math.prod(self.extents.values())

    def title(self) -> str:
        sizes = "x".join(str(extent) for extent in self.extents.values())
        return f"{self.spec}  {sizes}  {self.dtype}"


def sized(spec: str, extents: Shape) -> dict[str, int]:
    """Gives the spec's labels, in alphabetical order, these extents."""
    labels = sorted(set(filter(str.isalpha, spec.split(";")[0])))
    return dict(zip(labels, extents, strict=True))


def products(side: int, dtypes: list[str]) -> Iterator[Case]:
    for dtype in dtypes:
        yield Case("product", "ik,kj->ij", sized("ijk", (side,) * 3), dtype, "matmul")
    for dtype in ("f32", "f64"):
        yield Case(
            "awkward", "ik,kj->ij", sized("ijk", (side - 3, side + 7, side - 5)), dtype, "matmul"
        )
        for spec in ("ki,kj->ij", "ik,jk->ij", "ki,jk->ij"):
            yield Case("awkward", spec, sized(spec, (side,) * 3), dtype, "matmul")


def published(is_large: bool) -> Iterator[Case]:
    for dtype in ("f32",) if is_large else ("f32", "f64"):
        for spec, small, large in CONTRACTIONS:
            yield Case(
                f"contractions-{dtype}",
                spec,
                sized(spec, large if is_large else small),
                dtype,
                "einsum",
            )
    for spec, shape in PERMUTATIONS:
        yield Case(
            "permutations",
            spec,
            dict(zip(spec.split("->")[0], shape, strict=True)),
            "f32",
            "permute",
            counts_bytes=True,
        )


def memory_bound(side: int) -> Iterator[Case]:
    square = sized("ij", (side, side))
    for spec, operation in (
        ("ij->ij", "permute"),
        ("ij->", "sum"),
        ("ij->i", "sum"),
        ("ij->j", "sum"),
        ("ij,j->ij; a + b", "add"),
        ("ij->ji", "permute"),
        ("ij->ij; softmax[j](a)", "softmax"),
    ):
        yield Case("memory", spec, square, "f32", operation, counts_bytes=True)


def formulas() -> Iterator[Case]:
    cube = sized("ijk", (512,) * 3)
    yield Case("formulas", "ik,kj->ij; min(a + b)", cube, "f32", "min_plus")
    yield Case("formulas", "ik,jk->ij; sqrt(sum((a - b)^2))", cube, "f32", "distances")


def other_shapes(side: int) -> Iterator[Case]:
    extents: Shape
    for spec, extents, operation in (
        ("ik,k->i", (side, side), "matmul"),
        ("k,kj->j", (side, side), "matmul"),
        ("k,k->", (side * side,), "matmul"),
        ("i,j->ij", (side, side), "outer"),
    ):
        yield Case("shapes", spec, sized(spec, extents), "f32", operation, counts_bytes=True)
    for spec, extents in (
        ("bik,bkj->bij", (100000, 4, 4, 4)),
        ("bik,bkj->bij", (10000, 16, 16, 16)),
        ("bik,bkj->bij", (256, 64, 64, 64)),
        ("ik,kj->ij", (262144, 16, 16)),
        ("ik,kj->ij", (16, 262144, 16)),
        ("ik,kj->ij", (16, 16, 262144)),
        ("ki,kj->ij", (16, 16, 262144)),
        ("ik,kj->ij", (4096, 4, 4096)),
        ("ik,kj->ij", (2048, 2048, 16)),
        ("ik,jk->ij", (51, 130001, 51)),
        ("bik,bjk->bij", (500, 20, 20, 256)),
    ):
        yield Case("shapes", spec, sized(spec, extents), "f32", "matmul")
    yield Case("shapes", "ik,jk->ij", sized("ijk", (128, 128, 20000)), "f64", "matmul")
    for dtype in ("c64", "c128"):
        yield Case("shapes", "ik,kj->ij", sized("ijk", (side // 8,) * 3), dtype, "matmul")


def all_cases(is_large: bool) -> list[Case]:
    """`is_large` takes the sizes that suit a GPU."""
    side = 8192 if is_large else 4096
    return [
        *(products(4096, ["f32", "f64", "f16"]) if is_large else products(1024, ["f32", "f64"])),
        *published(is_large),
        *memory_bound(side),
        *formulas(),
        *other_shapes(side),
    ]
