"""Rewrites gradients.json with the results of PyTorch's autograd. Only this script needs PyTorch.

The format is that of vector.py. A case's last operand is the cotangent, and its result is the
gradient by the operand whose number is `of`.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from vector import TOLERANCES, Array, Case, eighths, generator, rounded, tensor, whole, write_cases

INF, NAN = float("inf"), float("nan")


def by_each(
    spec: str, formula: Callable[..., Any], operands: list[Any], dtypes: str = ""
) -> Iterator[Case]:
    """PyTorch works in doubles, on operands that their dtypes have rounded."""
    names = dtypes.split() or ["f32"] * len(operands)
    leaves = [
        torch.tensor(rounded(operand, name).astype("complex128" if name[0] == "c" else "float64"))
        for operand, name in zip(operands, names, strict=True)
    ]
    value = formula(*(leaf.requires_grad_() for leaf in leaves))
    weights: Array = eighths(*value.shape)
    if value.is_complex():
        weights = weights + 1j * whole(*value.shape)
    gradients = torch.autograd.grad(value, leaves, torch.tensor(weights), materialize_grads=True)
    given = [tensor(*pair) for pair in zip(operands, names, strict=True)]
    given.append(tensor(weights, "c64" if value.is_complex() else "f32"))
    for index, name in enumerate(names):
        if name[0] not in "iu":
            result = tensor(gradients[index].resolve_conj().numpy(), name)
            case = {"spec": spec, "operands": given, "of": index, "result": result}
            yield {**case, "tolerance": TOLERANCES[name]}


def complexes(*shape: int) -> Array:
    return np.asarray(eighths(*shape) + 1j * whole(*shape) / 4)


def subscripts() -> Iterator[Case]:
    yield from by_each(
        "iij,jk,k->ik",
        lambda a, b, c: torch.einsum("iij,jk,k->ik", a, b, c),
        [whole(2, 2, 3), whole(1, 4), whole(4)],
    )
    yield from by_each(
        "{(head dim), head, unused -> dim head 2}; a * b",
        lambda a, b, _: (a.view(2, 3).T * b)[..., None].expand(3, 2, 2),
        [whole(6), whole(2), whole(5)],
    )
    yield from by_each("ij,j->i", lambda a, b: a @ b.expand(0), [whole(2, 0), whole(1)])


def corners() -> Iterator[Case]:
    yield from by_each(
        "i,i->i; abs(a) + 2 * relu(a) + 4 * maximum(a, b) + 8 * minimum(a, 1) + 16 * clip(a, b, 1)",
        lambda a, b: (
            a.abs()
            + 2 * a.relu()
            + 4 * a.maximum(b)
            + 8 * a.minimum(torch.ones(1))
            + 16 * a.clamp(b, torch.ones(1))
        ),
        [[-1, 0, 0, 1, 2, 0.5], [0, 0, -1, 0.5, 3, 0.5]],
    )
    yield from by_each(
        "i,i->i; a^b + a^9", lambda a, b: a**b + a**9, [[0, 0, 0.5, 1], [0, 2, 1.5, -1]]
    )
    yield from by_each(
        "ij->i; prod(a) + norm(a) + std(a)",
        lambda a: a.prod(1) + a.norm(dim=1) + a.std(1, correction=0),
        [[[1, 2, 3], [0, 2, 3], [0, 2, 0], [0, 0, 0]]],
    )


def masked_attention(queries: Any, keys: Any, values: Any) -> Any:
    """The last key is hidden from every query, so it is left out here, NaN and all."""
    scores = (queries @ keys[:3].T / 2).masked_fill(torch.ones(3, 3).triu(1) > 0, -INF)
    return scores.softmax(1) @ values[:3]


def masks() -> Iterator[Case]:
    yield from by_each(
        "i->i; where(a > 0, sqrt(a) + log(a), a)",
        lambda a: torch.where(a > 0, (safe := a.clamp(min=1e-9)).sqrt() + safe.log(), a),
        [[-4, 0, 4]],
    )
    yield from by_each(
        "qd,kd,kv->qv; sum(softmax[k](where(index(k) <= index(q), sum[d](a * b) / 2, -inf)) * c)",
        masked_attention,
        [whole(3, 2) / 4, [*whole(3, 2) / 4, [NAN, INF]], whole(4, 2) / 4],
    )
    yield from by_each(
        "ij->ij; where(index(i) > 0, softmax[j](a), 0)",
        lambda a: torch.cat([torch.zeros(1, 3), a[1:].softmax(1)]),
        [[[-INF] * 3, [1, 2, 0]]],
    )


def dtypes() -> Iterator[Case]:
    yield from by_each(
        "ij,j,i,i->; let s = sum[j](a * b); mean((s - c)^2 * d)",
        lambda a, b, c, d: ((a @ b - c) ** 2 * d).mean(),
        [eighths(4, 3), eighths(3), whole(4), eighths(4)],
        "f16 f32 i32 bf16",
    )
    yield from by_each(
        "ij,j,i->i; sum(a * conj(b)) * c",
        lambda a, b, c: a @ b.conj() * c,
        [complexes(2, 3), complexes(3), eighths(2)],
        "c64 c64 f32",
    )
    yield from by_each(
        "i->; sum(abs(a) + imag(a^2) + angle(a))",
        lambda a: (a.abs() + (a * a).imag + a.angle()).sum(),
        [[0, *complexes(3)]],
        "c64",
    )


def brackets() -> Iterator[Case]:
    yield from by_each(
        "c[2*y+u-1|0],ocu->oy",
        lambda a, b: torch.nn.functional.conv1d(a, b, stride=2, padding=1),
        [whole(2, 6), whole(3, 2, 3)],
    )
    yield from by_each(
        "i[@b],ik->ik",
        lambda a, b: a.gather(1, b.long()),
        [whole(2, 3), [[2, 2], [0, 1]]],
        "f32 i32",
    )
    # The last element is dropped, and the greatest of cell 0 is there three times.
    yield from by_each(
        "nd,n->[k=@b|drop]; k=3; max(sqrt(a))",
        lambda a, b: torch.zeros(3, dtype=a.dtype).scatter_reduce(
            0, b[:3].long().repeat_interleave(2), a[:3].flatten().sqrt(), "amax", include_self=False
        ),
        [[[4, 4], [1, 9], [4, 1], [-1, NAN]], [0, 2, 0, 7]],
        "f32 i32",
    )


def orders() -> Iterator[Case]:
    yield from by_each(
        "ij->ij; cumprod[j](a) + cummax[j](a) - logcumsumexp[j](a)",
        lambda a: a.cumprod(1) + a.cummax(1).values - a.logcumsumexp(1),
        [[[2, 2, 0, 3], [1, 0, 1, 0]]],
    )
    yield from by_each(
        "ji->ik; k=2; topk[j->k](a)", lambda a: a.T.topk(2).values, [[[1, 6], [4, 5], [3, 0]]]
    )


def main() -> None:
    generator.seed(1)
    cases = [*subscripts(), *corners(), *masks(), *dtypes(), *brackets(), *orders()]
    write_cases(Path(__file__).with_name("gradients.json"), cases)


if __name__ == "__main__":
    main()
