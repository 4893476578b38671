"""Attention and norms at the sizes and in the spellings at which we do worst."""

from __future__ import annotations

from functools import partial

from cases import Shape
from workloads import ATTENTION, HEADS, SCORES, Workload, attention

VISIBLE = "index(k) <= index(q)"
causal = partial(attention, is_causal=True)


def heads(count: int, queries: int, keys: int, depth: int) -> list[Shape]:
    return [(count, 1, queries, depth), *[(count, keys, depth)] * 2]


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
    Workload("layer norm of 96, by var",
             "td,d,d->td; (a - mean[d](a)) * rsqrt(var[d](a) + 1e-5) * b + c",
             [(65536, 96), (96,), (96,)],
             lambda torch, a, b, c: torch.nn.functional.layer_norm(a, b.shape, b, c)),
    Workload("group norm", "ngx->ngx; (a - mean[x](a)) / sqrt(var[x](a) + 1e-5)", [(8, 32, 25088)],
             lambda torch, a: torch.nn.functional.group_norm(a, 32)),
    Workload("batch norm, channels last", "nc->nc; (a - mean[n](a)) / sqrt(var[n](a) + 1e-5)",
             [(100000, 64)],
             lambda torch, a: torch.nn.functional.batch_norm(a, None, None, training=True)),
    Workload("unit vectors of 16", "td->td; a / sqrt(sum[d](a^2))", [(400000, 16)],
             lambda torch, a: torch.nn.functional.normalize(a)),
]
# fmt: on
