"""Work at sizes, in layouts and in spellings that are hard for us."""

from __future__ import annotations

from functools import partial
from typing import Any

from cases import Shape
from workloads import ATTENTION, HEADS, SCORES, Workload, attention, squared_distances

VISIBLE = "index(k) <= index(q)"
LAYER_NORM = "(a - mean[d](a)) * rsqrt(var[d](a) + 1e-5) * b + c"
causal = partial(attention, is_causal=True)


def heads(count: int, queries: int, keys: int, depth: int) -> list[Shape]:
    return [(count, 1, queries, depth), *[(count, keys, depth)] * 2]


def attention_by_columns(torch: Any, *operands: Any) -> Any:
    rows = [operand.mT.contiguous()[None] for operand in operands]
    return torch.nn.functional.scaled_dot_product_attention(*rows)[0].mT.contiguous()


def sliding(torch: Any, queries: Any, keys: Any, values: Any) -> Any:
    """Each block of 256 queries attends to the 511 keys that it can see."""
    blocks = []
    for first in range(0, keys.shape[1], 256):
        seen = slice(max(first - 255, 0), first + 256)
        behind = torch.arange(first, first + 256)[:, None] - torch.arange(seen.start, seen.stop)
        blocks.append(
            torch.nn.functional.scaled_dot_product_attention(
                queries[:, :, first : first + 256],
                keys[:, None, seen],
                values[:, None, seen],
                ((behind >= 0) & (behind < 256)).to(keys.device),
            )
        )
    return torch.cat(blocks, 2)


def groups_last(torch: Any, image: Any) -> Any:
    channels_last = image.flatten(3).permute(0, 3, 1, 2)
    normed = torch.nn.functional.group_norm(channels_last, image.shape[3])
    return normed.permute(0, 2, 3, 1)


def scores_by_head(_: Any, queries: Any, keys: Any) -> Any:
    return (queries.transpose(0, 1) @ keys.permute(1, 2, 0)).div_(8).softmax(-1)


def variances(torch: Any, *points: Any) -> Any:
    centred = [each - each.mean(1, keepdim=True) for each in points]
    return squared_distances(torch, *centred).div_(points[0].shape[1])


def likelihoods(_: Any, points: Any, centres: Any, scales: Any) -> Any:
    weights = scales.pow(-2)
    constants = (centres.square() * weights + 2 * scales.log()).sum(1)
    return (points.square() @ weights.T).addmm_(points, (centres * weights).T, alpha=-2) + constants


def scaled_blocks(_: Any, rows: Any, weights: Any, row_scales: Any, weight_scales: Any) -> Any:
    scaled = (weights * weight_scales[..., None]).flatten(1)
    return (rows * row_scales[..., None]).flatten(1) @ scaled.T


# fmt: off
VARIANTS = [
    Workload("attention over 128 tokens", ATTENTION, heads(96, 128, 128, 64), attention),
    Workload("attention to 77 keys", ATTENTION, heads(8, 4096, 77, 40), attention),
    Workload("attention masked by -1e9",
             f"{HEADS}sum[k](softmax[k](where({VISIBLE}, {SCORES}, -1e9)) * c)",
             heads(12, 1000, 1000, 64), causal),
    Workload("causal attention without softmax",
             f"{HEADS}let s = where({VISIBLE}, {SCORES}, -inf);"
             " sum[k](exp(s - logsumexp[k](s)) * c)", heads(2, 4096, 4096, 64), causal),
    Workload("attention in a sliding window",
             f"{HEADS}sum[k](softmax[k](where({VISIBLE} and index(q) - index(k) < 256,"
             f" {SCORES}, -inf)) * c)", heads(8, 2048, 2048, 64), sliding),
    Workload("attention, channels first",
             f"hdq,hdk,hvk->hvq; sum[k](softmax[k]({SCORES}) * c)", [(8, 32, 1024)] * 3,
             attention_by_columns),
    Workload("sigmoid attention", "hqd,hkd,hkv->hqv; sum[k](c / (1 + exp(-sum[d](a * b) / 7)))",
             [(8, 800, 48)] * 3, lambda _, a, b, c: (a @ b.mT).div_(7).sigmoid_() @ c),
    Workload("scores of heads within tokens", "qhd,khd->hqk; softmax[k](sum[d](a * b) / 8)",
             [(700, 8, 64)] * 2, scores_by_head),
    Workload("layer norm of 333", "td,d,d->td; (a - mean[d](a)) / std[d](a) * b + c",
             [(20000, 333), (333,), (333,)],
             lambda torch, a, b, c: torch.nn.functional.layer_norm(a, b.shape, b, c)),
    Workload("layer norm of 96, by var", f"td,d,d->td; {LAYER_NORM}", [(65536, 96), (96,), (96,)],
             lambda torch, a, b, c: torch.nn.functional.layer_norm(a, b.shape, b, c)),
    Workload("layer norm of 32, f64", f"td,d,d->td; {LAYER_NORM}", [(200000, 32), (32,), (32,)],
             lambda torch, a, b, c: torch.nn.functional.layer_norm(a, b.shape, b, c), "f64"),
    Workload("layer norm of a transpose", f"dt,d,d->td; {LAYER_NORM}",
             [(5120, 1000), (5120,), (5120,)],
             lambda torch, a, b, c: torch.nn.functional.layer_norm(a.T, b.shape, b, c)),
    Workload("group norm", "ngx->ngx; (a - mean[x](a)) / sqrt(var[x](a) + 1e-5)", [(8, 32, 25088)],
             lambda torch, a: torch.nn.functional.group_norm(a, 32)),
    Workload("group norm, channels last",
             "nhwgc->nhwgc; (a - mean[hwc](a)) / sqrt(var[hwc](a) + 1e-5)", [(4, 64, 64, 32, 10)],
             groups_last),
    Workload("batch norm, channels last", "nc->nc; (a - mean[n](a)) / sqrt(var[n](a) + 1e-5)",
             [(100000, 64)],
             lambda torch, a: torch.nn.functional.batch_norm(a, None, None, training=True)),
    Workload("unit vectors of 16", "td->td; a / sqrt(sum[d](a^2))", [(400000, 16)],
             lambda torch, a: torch.nn.functional.normalize(a)),
    Workload("log-softmax of 10", "nc->nc; logsoftmax[c](a)", [(400000, 10)],
             lambda _, a: a.log_softmax(1)),
    Workload("distances by norm", "id,jd->ij; norm[d](a - b)", [(1500, 64), (1400, 64)],
             lambda torch, a, b: torch.cdist(a, b)),
    Workload("distances over scales", "id,jd,d->ij; sum[d](((a - b) / c)^2)",
             [(1500, 32), (1400, 32), (32,)],
             lambda torch, a, b, c: squared_distances(torch, a / c, b / c), fills={2: "positive"}),
    Workload("variances of differences", "id,jd->ij; var[d](a - b)", [(700, 64), (750, 64)],
             variances),
    Workload("likelihoods of a mixture", "nd,kd,kd->nk; sum[d](((a - b) / c)^2 + 2 * log(c))",
             [(20000, 40), (64, 40), (64, 40)], likelihoods, fills={2: "positive"}),
    Workload("kernel sum over earlier points",
             "id,jd,j->i; sum[j](exp(-sum[d]((a - b)^2)) * (index(j) <= index(i)) * c)",
             [(4096, 3), (4096, 3), (4096,)],
             lambda torch, a, b, c: squared_distances(torch, a, b).neg_().exp_().tril_() @ c),
    Workload("weighted differences", "ij,id,jd->id; sum[j](a * (b - c))",
             [(2000, 2000), (2000, 32), (2000, 32)],
             lambda _, a, b, c: (a.sum(1, keepdim=True) * b).sub_(a @ c)),
    Workload("product under a choice", "ik,kj->ij; sum(where(a > 0, a * b, 0))", [(700, 700)] * 2,
             lambda _, a, b: a.relu() @ b),
    Workload("product with scales for blocks", "tgk,fgk,tg,fg->tf; sum[g](sum[k](a * b) * c * d)",
             [(512, 16, 64), (1024, 16, 64), (512, 16), (1024, 16)], scaled_blocks),
    Workload("64 rows by 4,096 columns", "ik,kj->ij", [(64, 1024), (1024, 4096)],
             lambda _, a, b: a @ b),
    Workload("experts with 16 tokens each", "etd,edf->etf", [(16, 16, 1024), (16, 1024, 1024)],
             lambda _, a, b: a @ b),
    Workload("linear attention",
             "hqd,hkd,hkv->hqv; sum[k](sum[d](maximum(a, 0) * maximum(b, 0)) * c)",
             [(8, 4096, 64)] * 3, lambda _, a, b, c: a.relu() @ (b.relu().mT @ c)),
    Workload("products of 3 by 3", "bik,bkj->bij", [(500000, 3, 3)] * 2, lambda _, a, b: a @ b),
    Workload("inertia tensor", "ni,nj,n->ij", [(2000000, 3), (2000000, 3), (2000000,)],
             lambda _, a, b, c: (a * c[:, None]).T @ b, fills=dict.fromkeys(range(3), "positive")),
    Workload("Gram matrix of 50,000 rows", "ni,nj->ij", [(50000, 100)] * 2,
             lambda _, a, b: a.T @ b),
    Workload("scaling of 7 by 7 images", "nch,c,c->nch; a * b + c",
             [(160, 512, 49), (512,), (512,)],
             lambda torch, a, b, c: torch.addcmul(c[:, None], a, b[:, None])),
    Workload("Kronecker product", "ij,kl->(ik)(jl)", [(50, 50), (45, 45)],
             lambda torch, a, b: torch.kron(a, b)),
]
# fmt: on
