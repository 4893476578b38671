"""The value and all gradients, beside PyTorch's forward and backward passes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy
import vkeinsum
from cases import Shape
from indexed import PADDED_3X3
from measure import TOLERANCES, Row, agree, best_times
from peers import Peer
from workloads import ATTENTION, CAUSAL, DISTANCE, attention, squared_distances


@dataclass(frozen=True)
class Differentiated:
    name: str
    spec: str
    shapes: list[Shape]
    peer: Callable[..., Any] | None = None  # a network has none, and follows our path


def lattice(side: int, bond: int) -> Differentiated:
    terms = [""] * side**2
    pairs = [(site, site + 1) for site in range(side**2) if (site + 1) % side]
    pairs += [(site, site + side) for site in range(side**2 - side)]
    for number, pair in enumerate(pairs):
        for site in pair:
            terms[site] += chr(ord("一") + number)
    shapes = [(bond,) * len(term) for term in terms]
    return Differentiated(f"lattice {side}x{side}, bonds {bond}", ",".join(terms) + "->", shapes)


def kernel_sum(torch: Any, points: Any, others: Any) -> Any:
    return (squared_distances(torch, points, others) / -points.shape[1]).exp().sum(1)


def convolution(torch: Any, images: Any, filters: Any) -> Any:
    return torch.nn.functional.conv2d(images, filters, padding=1)


def contrastive_loss(_torch: Any, left: Any, right: Any) -> Any:
    scores = left @ right.T / left.shape[1] ** 0.5
    return scores.logsumexp(1).sum() + scores.logsumexp(0).sum()


CONVOLUTION = f"{PADDED_3X3},ocuv->noyx"
KERNEL_SUM = f"id,jd->i; sum[j](exp(-{DISTANCE} / size(d)))"
CONTRASTIVE = (
    "id,jd->; let s = sum[d](a * b) / sqrt(size(d));"
    " sum[i](logsumexp[j](s)) + sum[j](logsumexp[i](s))"
)
HEADS: list[Shape] = [(2, 4, 2048, 128), (2, 2048, 128), (2, 2048, 128)]
CASES = [
    lattice(12, 2),
    lattice(12, 3),
    Differentiated("attention", ATTENTION, HEADS, attention),
    Differentiated("causal attention", CAUSAL, HEADS, partial(attention, is_causal=True)),
    Differentiated("Gaussian kernel sum", KERNEL_SUM, [(6000, 64), (5000, 64)], kernel_sum),
    Differentiated("contrastive loss", CONTRASTIVE, [(6000, 256), (5000, 256)], contrastive_loss),
    Differentiated("3x3 convolution", CONVOLUTION, [(8, 64, 56, 56), (64, 64, 3, 3)], convolution),
]


def along_path(spec: str, path: Sequence[tuple[int, int]]) -> Callable[..., Any]:
    """A peer for a closed network, with its pairs of axes worked out beforehand."""
    terms, steps = spec.removesuffix("->").split(","), []
    for pair in path:
        left, right = (terms.pop(place) for place in sorted(pair, reverse=True))
        shared = [label for label in left if label in right]
        steps.append((pair, [[term.index(label) for label in shared] for term in (left, right)]))
        terms.append("".join(label for label in left + right if label not in shared))

    def peer(torch: Any, *operands: Any) -> Any:
        tensors = list(operands)
        for pair, axes in steps:
            tensors.append(torch.tensordot(tensors.pop(max(pair)), tensors.pop(min(pair)), axes))
        return tensors[0]

    return peer


def arrays_of(case: Differentiated, value_shape: Shape) -> Iterator[Any]:
    """The operands and the cotangent. A lattice's elements keep its value near 1."""
    generator = numpy.random.default_rng(1)
    for shape in case.shapes:
        if case.peer:
            yield generator.standard_normal(shape, "float32")
        else:
            yield generator.random(shape, "float32") * 2 / shape[0] ** (len(shape) / 2)
    yield generator.standard_normal(value_shape, "float32")


def measure_gradients(
    case: Differentiated, device: vkeinsum.Device, peer: Peer, rounds: int
) -> Row:
    """The device is newly opened, so that its peak of memory is this case's."""
    plan = vkeinsum.plan(case.spec, *case.shapes, dtype="float32", device=device, gradients=True)
    alone = vkeinsum.plan(case.spec, *case.shapes, dtype="float32", device=device)
    arrays = list(arrays_of(case, plan.results[0].shape))
    *operands, cotangent = (vkeinsum.asarray(array, device=device) for array in arrays)
    *leaves, weights = (peer.upload(array) for array in arrays)
    leaves = [leaf.requires_grad_() for leaf in leaves]
    forward = case.peer or along_path(case.spec, plan.path)

    def run_peer() -> Any:
        return peer.module.autograd.grad(forward(peer.module, *leaves), leaves, weights)

    found = plan(*operands, cotangent=cotangent)
    device.wait()
    memory = device.statistics()
    seconds, value_seconds, peer_seconds = best_times(
        [
            (lambda: plan(*operands, cotangent=cotangent), device.wait),
            (lambda: alone(*operands), device.wait),
            (run_peer, peer.wait),
        ],
        rounds,
    )
    is_right = all(
        agree(numpy.asarray(ours), peer.download(theirs), TOLERANCES["f32"])
        for ours, theirs in zip(found.gradients, run_peer(), strict=True)
    )
    name = f"{case.name}: {seconds / value_seconds:.1f} times the value alone"
    scratch_bytes = memory.peak_bytes - memory.used_bytes
    return Row("gradients", name, seconds, peer_seconds, 0, "", is_right, scratch_bytes)
