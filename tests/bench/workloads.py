"""Work that people bring to an einsum engine, each beside what a careful PyTorch user would write.

Operands are standard normal unless `fills` says otherwise. A peer takes the `torch` module and then
the operands.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from cases import Shape


@dataclass(frozen=True)
class Workload:
    name: str
    spec: str
    shapes: list[Shape]
    peer: Callable[..., Any]
    dtype: str = "f32"
    fills: dict[int, str] = field(default_factory=dict)  # "small" or "positive", by operand
    indices: dict[int, int] = field(default_factory=dict)  # operands of i64 below a bound


def squared_distances(torch: Any, left: Any, right: Any) -> Any:
    """Through one matrix product, which is fast and cancels. We subtract first."""
    norms = left.square().sum(1, keepdim=True) + right.square().sum(1)
    return torch.addmm(norms, left, right.T, alpha=-2)


def over_pairs(finish: Callable[..., Any], rows_at_once: int = 256) -> Callable[..., Any]:
    """A peer that gives `finish` a block of distances at a time, so that it stays in a CPU's
    cache. A GPU would spend its time starting launches, and takes all at once."""

    def peer(torch: Any, points: Any, others: Any, *rest: Any) -> Any:
        return torch.cat(
            [
                finish(squared_distances(torch, block, others), block, others, *rest)
                for block in points.split(len(points) if points.is_cuda else rows_at_once)
            ]
        )

    return peer


def forces(distances: Any, points: Any, others: Any, masses: Any) -> Any:
    pull = distances.add_(0.1).rsqrt_().pow_(3).mul_(masses)
    return pull @ others - pull.sum(1, keepdim=True) * points


def attention(torch: Any, queries: Any, keys: Any, values: Any, is_causal: bool = False) -> Any:
    attend = partial(torch.nn.functional.scaled_dot_product_attention, is_causal=is_causal)
    if queries.is_cuda:  # where the fused kernel for f32 takes no groups of heads, but does views
        shared = (each[:, None].expand(-1, queries.shape[1], -1, -1) for each in (keys, values))
        return attend(queries, *shared)
    grouped = attend(queries.flatten(0, 1)[None], keys[None], values[None], enable_gqa=True)
    return grouped.view(queries.shape)


def in_turn(*specs: str) -> Callable[..., Any]:
    """A peer that contracts the operands from left to right."""

    def peer(torch: Any, result: Any, *operands: Any) -> Any:
        for spec, operand in zip(specs, operands, strict=True):
            result = torch.einsum(spec, result, operand)
        return result.contiguous()

    return peer


def doubles(torch: Any, *operands: Any) -> Any:
    specs = ("ijcd,cdab->ijab", "klab,ijkl->ijab", "ikac,kbcj->ijab")
    particles, holes, rings = map(torch.einsum, specs, operands[0:6:2], operands[1:6:2])
    return 0.5 * particles + 0.5 * holes + rings + operands[6]


HEADS = "ghqd,gkd,gkv->ghqv; "
SCORES = "sum[d](a * b) / sqrt(size(d))"
ATTENTION = f"{HEADS}sum[k](softmax[k]({SCORES}) * c)"
CAUSAL = f"{HEADS}sum[k](softmax[k](where(index(k) <= index(q), {SCORES}, -inf)) * c)"
DISTANCE = "sum[d]((a - b)^2)"

# fmt: off
WORKLOADS = [
    Workload("rms norm", "td,d->td; a / sqrt(mean[d](a^2) + 1e-5) * b",
             [(2048, 4096), (4096,)],
             lambda torch, a, b: torch.nn.functional.rms_norm(a, b.shape, b, 1e-5)),
    Workload("layer norm",
             "td,d,d->td; (a - mean[d](a)) / sqrt(mean[d]((a - mean[d](a))^2) + 1e-5) * b + c",
             [(8192, 768), (768,), (768,)],
             lambda torch, a, b, c: torch.nn.functional.layer_norm(a, b.shape, b, c)),
    Workload("attention", ATTENTION, [(2, 4, 2048, 128), *[(2, 2048, 128)] * 2], attention),
    Workload("causal attention", CAUSAL, [(2, 4, 2048, 128), *[(2, 2048, 128)] * 2],
             partial(attention, is_causal=True)),
    Workload("long causal attention", CAUSAL, [(1, 1, 8192, 64), *[(1, 8192, 64)] * 2],
             partial(attention, is_causal=True)),
    Workload("decoding attention", ATTENTION, [(8, 4, 1, 128), *[(8, 8192, 128)] * 2],
             lambda _, a, b, c: (a[:, :, 0] @ b.mT / a.shape[-1] ** 0.5).softmax(-1) @ c),
    Workload("gated feed-forward",
             "td,fd,fd,ef->te; "
             "sum[f](sum[d](a * b) / (1 + exp(-sum[d](a * b))) * sum[d](a * c) * d)",
             [(512, 1024), (2816, 1024), (2816, 1024), (1024, 2816)],
             lambda torch, a, b, c, d: (torch.nn.functional.silu(a @ b.T) * (a @ c.T)) @ d.T,
             fills={0: "small"}),
    Workload("matrix by vector", "d,fd->f", [(4096,), (11008, 4096)], lambda _, a, b: b @ a),
    Workload("matrix by vector, f16", "d,fd->f", [(4096,), (11008, 4096)], lambda _, a, b: b @ a,
             "f16"),
    Workload("matrix by four vectors", "td,fd->tf", [(4, 4096), (11008, 4096)],
             lambda _, a, b: a @ b.T),
    Workload("linear layer, f16", "td,fd->tf", [(256, 2048), (2048, 2048)],
             lambda _, a, b: a @ b.T if a.is_cuda else (a.float() @ b.float().T).half(), "f16"),
    Workload("average pooling", "nc(hu)(wv)->nchw; u=2; v=2; mean(a)", [(8, 64, 112, 112)],
             lambda torch, a: torch.nn.functional.avg_pool2d(a, 2)),
    Workload("batch norm",
             "nchw->nchw; (a - mean[nhw](a)) / sqrt(mean[nhw]((a - mean[nhw](a))^2) + 1e-5)",
             [(32, 64, 56, 56)],
             lambda torch, a: torch.nn.functional.batch_norm(a, None, None, training=True)),
    Workload("coupled-cluster doubles",
             "ijcd,cdab,klab,ijkl,ikac,kbcj,ijab->ijab; "
             "0.5 * sum[cd](a * b) + 0.5 * sum[kl](c * d) + sum[kc](e * f) + g",
             [(12, 12, 56, 56), (56, 56, 56, 56), (12, 12, 56, 56), (12, 12, 12, 12),
              (12, 12, 56, 56), (12, 56, 56, 12), (12, 12, 56, 56)], doubles, "f64"),
    Workload("antisymmetrise", "ijab,jiab,ijba,jiba->ijab; a - b - c + d", [(20, 20, 80, 80)] * 4,
             lambda _, a, b, c, d: a - b.transpose(0, 1) - c.mT + d.permute(1, 0, 3, 2), "f64"),
    Workload("four-index transform", "pqrs,pi,qj,rk,sl->ijkl", [(48,) * 4, *[(48, 48)] * 4],
             in_turn("pqrs,pi->iqrs", "iqrs,qj->ijrs", "ijrs,rk->ijks", "ijks,sl->ijkl"), "f64"),
    Workload("sum of two products", "ik,kj,ik,kj->ij; sum(a * b + c * d)", [(512, 512)] * 4,
             lambda _, a, b, c, d: a @ b + c @ d),
    Workload("nested sums", "ij,jk,k->i; sum[k](sum[j](a * b) * c)",
             [(2048, 2048), (2048, 2048), (2048,)], lambda _, a, b, c: a @ (b @ c)),
    Workload("DMRG step", "awx,astb,wvsp,vutq,buy->xpqy",
             [(256, 5, 256), (256, 2, 2, 256), (5, 5, 2, 2), (5, 5, 2, 2), (256, 5, 256)],
             in_turn("awx,astb->wxstb", "wxstb,wvsp->xtbvp", "xtbvp,vutq->xbpuq",
                     "xbpuq,buy->xpqy"), "f64"),
    Workload("two-qubit gate", "asbtc,pqst->apbqc", [(64, 2, 512, 2, 32), (2, 2, 2, 2)],
             in_turn("asbtc,pqst->apbqc"), "c64"),
    Workload("Gaussian kernel sum", f"id,jd,j->i; sum[j](exp(-{DISTANCE}) * c)",
             [(10000, 3), (10000, 3), (10000,)],
             over_pairs(lambda distances, _a, _b, c: distances.neg_().exp_() @ c)),
    Workload("nearest neighbour", f"id,jd->i; min[j]({DISTANCE})", [(10000, 3)] * 2,
             over_pairs(lambda distances, *_: distances.amin(1))),
    Workload("Sinkhorn step", f"id,jd,j->i; -0.5 * logsumexp[j]((c - {DISTANCE}) / 0.5)",
             [(10000, 3), (10000, 3), (10000,)],
             over_pairs(lambda distances, _a, _b, c: -0.5 * ((c - distances) / 0.5).logsumexp(1))),
    Workload("n-body forces", f"id,jd,j->id; sum[j](c * (b - a) / ({DISTANCE} + 0.1)^1.5)",
             [(5000, 3), (5000, 3), (5000,)], over_pairs(forces)),
    Workload("weighted distances", "nd,kd,d->nk; sum(c * (a - b)^2)",
             [(4096, 128), (256, 128), (128,)],
             lambda torch, a, b, c: squared_distances(torch, a * c.sqrt(), b * c.sqrt()),
             fills={2: "positive"}),
    Workload("distances to the nearest centre", f"nd,kd->n; min[k]({DISTANCE})",
             [(50000, 32), (256, 32)], over_pairs(lambda distances, *_: distances.amin(1), 2048)),
    Workload("forward step of a hidden Markov model", "bi,ij,bj->bj; logsumexp[i](a + b) + c",
             [(64, 256), (256, 256), (64, 256)],
             lambda _, a, b, c: (a[:, :, None] + b).logsumexp(1) + c),
    Workload("softmax backward", "qk,qk->qk; a * (b - sum[k](a * b))", [(4096, 2048)] * 2,
             lambda _, a, b: a * (b - (a * b).sum(1, keepdim=True))),
    Workload("Adam update", "i,i,i->i; a - 0.001 * b / (sqrt(c) + 1e-8)", [(8388608,)] * 3,
             lambda _, a, b, c: a.addcdiv(b, c.sqrt().add_(1e-8), value=-0.001),
             fills={2: "positive"}),
    Workload("MTTKRP", "ijk,jr,kr->ir", [(256, 256, 256), (256, 16), (256, 16)],
             lambda _, a, b, c: ((a @ c) * b).sum(1)),
]
# fmt: on
