"""Windows, gathers, scatters, scans and sorts, each beside the PyTorch call that does the same."""

from __future__ import annotations

from workloads import Workload

PADDED_3X3 = "nc[y+u-1|0][x+v-1|0]"

# fmt: off
INDEXED = [
    Workload("embedding", "[@b]d,t->td", [(32000, 768), (4096,)], lambda _, a, b: a[b],
             indices={1: 32000}),
    Workload("pick along rows", "i[@b],ik->ik", [(4096, 2048), (4096, 256)],
             lambda _, a, b: a.gather(1, b), indices={1: 2048}),
    Workload("sums by group", "nd,n->[k=@b]d; k=1000", [(1000000, 8), (1000000,)],
             lambda _, a, b: a.new_zeros(1000, 8).index_add_(0, b, a), indices={1: 1000}),
    Workload("embedding gradient", "td,t->[v=@b]d; v=32000", [(4096, 768), (4096,)],
             lambda _, a, b: a.new_zeros(32000, 768).index_add_(0, b, a), indices={1: 32000}),
    Workload("sparse matrix by vector", "e,[@c],e,e->[i=@d]; i=100000",
             [(2000000,), (100000,), (2000000,), (2000000,)],
             lambda _, a, b, c, d: a.new_zeros(100000).index_add_(0, d, a * b[c]),
             indices={2: 100000, 3: 100000}),
    Workload("3x3 convolution", f"{PADDED_3X3},ocuv->noyx", [(8, 64, 56, 56), (64, 64, 3, 3)],
             lambda torch, a, b: torch.nn.functional.conv2d(a, b, padding=1)),
    Workload("7x7 convolution, stride 2", "nc[2*y+u-3|0][2*x+v-3|0],ocuv->noyx",
             [(8, 3, 224, 224), (64, 3, 7, 7)],
             lambda torch, a, b: torch.nn.functional.conv2d(a, b, stride=2, padding=3)),
    Workload("depthwise convolution", f"{PADDED_3X3},cuv->ncyx", [(8, 128, 56, 56), (128, 3, 3)],
             lambda torch, a, b: torch.nn.functional.conv2d(a, b[:, None], padding=1, groups=128)),
    Workload("convolution of an activation", f"{PADDED_3X3},ocuv->noyx; sum(tanh(a) * b)",
             [(8, 64, 56, 56), (64, 64, 3, 3)],
             lambda torch, a, b: torch.nn.functional.conv2d(a.tanh(), b, padding=1)),
    Workload("linear map of gathered rows", "[@c]d,df,e->ef", [(5000, 128), (128, 64), (100000,)],
             lambda _, a, b, c: (a @ b).index_select(0, c), indices={2: 5000}),
    Workload("max pooling", "nc[2*y+u-1|-inf][2*x+v-1|-inf]->ncyx; u=3; v=3; max(a)",
             [(8, 64, 112, 112)], lambda torch, a: torch.nn.functional.max_pool2d(a, 3, 2, 1)),
    Workload("cumulative sum", "i->i; cumsum[i](a)", [(16777216,)], lambda _, a: a.cumsum(0)),
    Workload("cumulative sums down columns", "ij->ij; cumsum[i](a)", [(4096, 2048)],
             lambda _, a: a.cumsum(0)),
    Workload("sort", "i->i; sort[i](a)", [(4194304,)], lambda _, a: a.sort().values),
    Workload("sort rows", "ij->ij; sort[j](a)", [(4096, 1000)], lambda _, a: a.sort(1).values),
    Workload("top 50 logits", "bv->bk; k=50; topk[v->k](a)", [(64, 128000)],
             lambda _, a: a.topk(50).values),
    Workload("10 nearest of 100,000", "qd,nd->qk; k=10; topk[n->k](sum[d](a * b))",
             [(256, 128), (100000, 128)], lambda _, a, b: (a @ b.T).topk(10).values),
]
# fmt: on
