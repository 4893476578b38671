"""Subscripts: every form that NumPy takes, and then those beyond it."""

from collections.abc import Iterator

import numpy as np
from vector import F32, I32, Case, Shape, counting, whole

FORMS: list[tuple[str, list[Shape]]] = [
    # Implicit outputs, which sort capitals first.
    ("ij", [(2, 3)]),
    ("ji", [(2, 3)]),
    ("aB", [(2, 3)]),
    ("ij,jk", [(2, 3), (3, 4)]),
    ("kj,jZ", [(2, 3), (3, 4)]),
    ("i,i", [(5,), (5,)]),
    ("j,i", [(2,), (3,)]),
    ("i,i,i", [(4,), (4,), (4,)]),
    # Explicit outputs.
    ("ij->", [(2, 3)]),
    ("ij->j", [(2, 3)]),
    ("ijk->kij", [(2, 3, 4)]),
    ("ijk->j", [(2, 3, 4)]),
    ("ij,j->i", [(2, 3), (3,)]),
    ("ij,k->i", [(2, 3), (4,)]),
    ("bij,bjk->bki", [(2, 2, 3), (2, 3, 4)]),
    ("ij,jk,kl->il", [(2, 3), (3, 4), (4, 2)]),
    ("ij,jk,ki->", [(2, 3), (3, 4), (4, 2)]),
    # Repeated labels.
    ("ii", [(3, 3)]),
    ("ii->i", [(3, 3)]),
    ("iii->i", [(3, 3, 3)]),
    ("iji", [(3, 2, 3)]),
    ("ijij->ji", [(2, 3, 2, 3)]),
    ("ii,i->i", [(3, 3), (3,)]),
    # Ellipses, which line up at their ends.
    ("...", [(2, 3)]),
    ("...->...", [()]),
    ("i...", [(2, 3, 2)]),
    ("i...->...", [(2, 3, 2)]),
    ("i...j->j...i", [(2, 3, 4)]),
    ("i...i", [(2, 3, 2)]),
    ("...ii->...i", [(2, 3, 3)]),
    ("...ij->ij", [(2, 3)]),
    ("ij->...ji", [(2, 3)]),
    ("...,...", [(2, 1), (3,)]),
    ("...i,...i", [(2, 3), (3,)]),
    ("i...,i...->...", [(2, 3), (2, 2, 1)]),
    ("...ik,...kj->...ij", [(2, 1, 2, 3), (3, 3, 2)]),
    # Axes of size 1 broadcast.
    ("ij,ij->ij", [(2, 1), (1, 3)]),
    ("i,i", [(1,), (4,)]),
    ("ij,jk->ik", [(2, 1), (3, 4)]),
    ("ii,i->i", [(1, 1), (3,)]),
    # Scalars.
    ("", [()]),
    ("->", [()]),
    (",", [(), ()]),
    (",ij", [(), (2, 3)]),
    ("i,,i->", [(3,), (), (3,)]),
    # Empty axes.
    ("i->", [(0,)]),
    ("ij->ji", [(0, 3)]),
    ("ij,jk->ik", [(2, 0), (0, 3)]),
    ("ij,jk->ik", [(0, 2), (2, 3)]),
    ("i,i->i", [(1,), (0,)]),
    ("ii", [(0, 0)]),
    # Spaces.
    (" i j , j k -> i k ", [(2, 3), (3, 4)]),
    ("... i , ... i -> ...", [(2, 3), (3,)]),
]


def numpy_forms() -> Iterator[Case]:
    for spec, shapes in FORMS:
        yield F32.einsum(spec, *(whole(*shape) for shape in shapes))
    left, right = counting(2, 3) + 1, counting(3, 2) + 1
    yield F32.einsum("mk,kn->mn", left, right)
    yield F32.einsum("mk,km->km", left, right)
    yield F32.einsum("mn,mn->mn", counting(2, 3), counting(2, 3))


def labels_and_dots() -> Iterator[Case]:
    a, b = whole(2, 3), whole(3, 4)
    yield F32.spec("αβ,β字->α字", [a, b], a @ b)
    yield F32.spec("😀é", [a], a.T)
    yield F32.spec("éz", [a], a.T)
    yield F32.spec("ij,\tjk\n->ik", [a, b], a @ b)
    yield F32.spec("...j->j", [a], a.sum(0))
    yield F32.spec("...->", [a], a.sum())
    yield F32.spec("ij->i.j", [a], a[:, None])
    yield F32.spec("i.j->ji", [a[:, None]], a.T)
    yield F32.spec("...->... .", [a], a[..., None])
    yield F32.spec("...->. . ...", [a], a[None, None])
    yield F32.spec("ij->i.", [a], a.sum(1, keepdims=True))
    a, b = whole(11, 1, 5, 3), whole(1, 7, 3, 2)
    yield F32.spec("a.ij,.bjk->abik", [a, b], a @ b)


def groups_and_sizes() -> Iterator[Case]:
    cube, line = counting(2, 3, 4), counting(12)
    yield F32.spec("ijk->(ij)k", [cube], cube.reshape(6, 4))
    yield F32.spec("ijk->(ki)j", [cube], cube.transpose(2, 0, 1).reshape(8, 3))
    yield F32.spec("(i)->i", [line], line)
    yield F32.spec("(hu)->hu; u=3", [line], line.reshape(4, 3))
    yield F32.spec("( h u ) -> u h ; h = 3", [line], line.reshape(3, 4).T)
    yield F32.spec("(hu)->h; h=4; u=3; u=3", [line], line.reshape(4, 3).sum(1))
    yield F32.spec("(hu)->h; u=3; max(a)", [line], line.reshape(4, 3).max(1))
    yield F32.spec("(ii)->i; i=3", [counting(9)], counting(3, 3).diagonal())
    yield F32.spec("(hu)->hu; u=3", [counting(0)], counting(0, 3))
    a, b = whole(2, 2), whole(3, 2)
    yield F32.spec("ij,kl->(ik)(jl)", [a, b], np.kron(a, b))
    # Each group settles the one before it.
    a, b, c = whole(12), whole(6), whole(2)
    chain = np.einsum("ij,jk,k->i", a.reshape(4, 3), b.reshape(3, 2), c)
    yield F32.spec("(ij),(jk),k->i", [a, b, c], chain)
    a, b = counting(10) + 1, counting(5) + 1
    yield F32.roughly().spec("(ri),i->(ri); a / b", [a, b], a / np.tile(b, 2))
    image = counting(1, 9, 4, 4)
    shuffled = image.reshape(3, 3, 4, 4).transpose(2, 0, 3, 1).reshape(1, 1, 12, 12)
    yield I32.spec("...(cuv)hw->...c(hu)(wv); u=3; v=3", [image], shuffled)
    yield F32.spec("i->ji; j=2", [b], np.tile(b, (2, 1)))
    yield F32.spec("i->(ir); r=2", [b], np.repeat(b, 2))
    yield F32.spec("i->ij; j=0", [b], counting(5, 0))
    yield F32.spec("i->é; é=2", [b], np.full(2, b.sum()))
    yield F32.spec("->i; i=3", [b[1]], np.full(3, b[1]))


def extensions() -> Iterator[Case]:
    yield from labels_and_dots()
    yield from groups_and_sizes()
