"""Index expressions, scans and sorts at their edges. The manual has the common forms."""

from collections.abc import Iterator

import numpy as np
from errors import Row, refused
from vector import C64, F32, I32, Case, Typed, counting, tensor, whole

LEAST, GREATEST = -(2**63), 2**63 - 1
BY_I64 = Typed("f32 i64 i64", "f32")


def windows() -> Iterator[Case]:
    line, grid = counting(5) + 1, counting(3, 4)
    for border, mode in [("wrap", "wrap"), ("clamp", "edge"), ("reflect", "reflect")]:
        yield F32.spec(f"[i-12|{border}]->i; i=29", [line], np.pad(line, 12, mode))  # type: ignore[call-overload]
    yield F32.spec("[i-2|reflect]->i; i=5", [line[:1]], np.ones(5))
    corners = np.pad(np.pad(grid, ((1, 1), (0, 0)), constant_values=7), ((0, 0), (1, 1)))
    yield F32.spec("[i-1|7][j-1|0]->ij; i=5; j=6", [grid], corners)
    yield F32.spec("[4 - i]->i", [line], line[::-1])
    yield F32.spec("[i*2][i+i-i+1]->i", [grid], grid[[0, 2], [1, 2]])
    yield F32.spec("[i+1],[i]->i; a - b", [line[:1], line[:1]], np.zeros(0))
    yield F32.spec("[i|3]->i; i=2", [np.zeros(0)], [3, 3])
    yield F32.spec("[1000000000000*i|-1]->i; i=3", [line], [1, -1, -1])
    yield F32.spec("{[row+1] (x 2) -> x row}; max(a)", [grid], grid[1:].reshape(2, 2, 2).max(2).T)
    yield {**F32.spec("[i-1|wrap]->i", [line], np.roll(line, 1)), "into": 0}
    yield {**F32.spec("[4-i]->i", [line], line[::-1]), "into": 0}
    yield Typed("u8").spec("[i-1|255]->i", [line], [255, 1, 2, 3, 4])
    yield Typed("u8", "i64").spec("[i-1|-1]->i", [line], [-1, 1, 2, 3, 4])
    yield I32.giving("f64").spec("[i-1|0.5]->i", [line], [0.5, 1, 2, 3, 4])
    yield I32.spec("[i+u-1|-inf]->i; u=2; max(a)", [-line], [-1, -1, -2, -3, -4])


def gathers() -> Iterator[Case]:
    line, far = counting(5) + 1, np.array([LEAST, GREATEST, 2**32 + 1, -(2**32), 3])
    yield BY_I64.spec("[@b],t->t", [line, np.array([-5, -1, 4])], [1, 5, 5])
    yield BY_I64.spec("[@b|0],t->t", [line, far], [0, 0, 0, 0, 4])
    yield BY_I64.spec("[@b|wrap],t->t", [line, far], line[far % 5])
    yield BY_I64.spec("[@b+1|clamp],t->t", [line, far], [1, 5, 5, 1, 5])
    yield BY_I64.spec("[@b+@c|0],t,t->t", [line, far, far], np.zeros(5))
    yield BY_I64.spec("[@b-@c+2|0],t,t->t", [line, far, far], np.full(5, 3))
    yield Typed("f32 u8 i8", "f32").spec(
        "[@b],[@c],...->...", [line, np.array([4, 0, 2]), np.array([[2, -3]])], [[3, 5]]
    )
    yield BY_I64.spec("[@b],t->t; a * b", [line, np.array([4, 2])], [20, 6])
    yield BY_I64.spec("[@b]d,t->td", [np.zeros((0, 2)), np.zeros(0)], np.zeros((0, 2)))


def scatters() -> Iterator[Case]:
    values, cells = np.array([2.0, np.nan, -3, 5]), np.array([0, 3, 0, 1])
    for name, result in [
        ("prod", [-6, 5, 1, np.nan]),
        ("mean", [-0.5, 5, np.nan, np.nan]),
        ("min", [-3, 5, np.inf, np.nan]),
        ("logsumexp", [np.logaddexp(2, -3), 5, -np.inf, np.nan]),
    ]:
        yield BY_I64.roughly().spec(f"n,n->[k=@b]; k=4; {name}(a)", [values, cells], result)
    far = np.array([LEAST, 2**32, -1, 1])
    yield BY_I64.spec("n,n->[k=@b|drop]; k=2", [values, far], [0, 5])
    yield BY_I64.spec("n,n->[k=@b]; k=2; max(a)", [np.zeros(0), np.zeros(0)], [-np.inf] * 2)
    yield I32.giving("i64").spec(
        "n,n->[x=@a][y=@b]; x=2; y=2", [cells % 2, cells // 2], [[2, 0], [1, 1]]
    )
    yield F32.spec("i->i[k=i+1]; k=4", [counting(3) + 1], np.diag([1, 2, 3], 1)[:3])
    yield C64.spec("yu->[x=y+u]; x=3", [np.array([[1j, 2], [3, 4j]])], [1j, 5, 4j])


def orders() -> Iterator[Case]:
    odd, grid = np.array([1, np.nan, -np.inf, 1, np.inf, np.nan, 0, -0.0]), whole(3, 4)
    yield F32.spec("i->i; sort[i](a)", [odd], np.sort(odd))
    yield F32.giving("i64").spec("i->i; argsort[i](a)", [odd], np.argsort(odd, kind="stable"))
    yield F32.giving("i64").spec("i->i; argtopk[i->i](a)", [odd], [1, 5, 4, 0, 3, 6, 7, 2])
    yield F32.giving("i64").spec("ij->ij; argsort[j](a)", [grid[:, :1]], np.zeros((3, 1)))
    yield F32.spec("ij->ik; k=1; topk[j->k](a)", [grid], grid.max(1, keepdims=True))
    yield F32.spec("ij->ik; k=0; topk[j->k](a)", [grid], np.zeros((3, 0)))
    yield F32.spec("ij->i; k=2; sum[k](topk[j->k](a))", [grid], np.sort(grid)[:, -2:].sum(1))
    yield F32.spec("ij->ij; cumsum[i](cumsum[j](a))", [grid], grid.cumsum(0).cumsum(1))
    yield F32.spec("ij->ij; cumsum[j](a)", [np.zeros((2, 0))], np.zeros((2, 0)))
    yield F32.spec("i->i; cummin[i](a)", [odd], np.minimum.accumulate(odd))
    yield {**F32.spec("ij->ij; sort[i](a)", [grid], np.sort(grid, 0)), "into": 0}
    yield Typed("u8").spec("i->i; sort[i](a)", [np.array([200, 3, 77])], [3, 77, 200])
    points = (counting(9, 2) * 7) % 5
    products = points @ points.T
    yield F32.spec("id,jd->ij; sort[j](sum[d](a * b))", [points, points], np.sort(products))
    yield F32.spec("ij->ij; let sort = a + 1; sort * 2", [grid], 2 * grid + 2)


def indexed() -> Iterator[Case]:
    for cases in (windows, gathers, scatters, orders):
        yield from cases()


V, M = (3,), (2, 3)
MALFORMED: list[Row] = [
    ("«[i+u]»->iu", [V], "the shapes settle neither label 'i' nor label 'u'"),
    ("«[@b+u]»,t->tu", [V, V], "label 'u' is not settled by the shapes"),
    ("[«]»->", [V], "expected a whole number, a label or '@'"),
    ("[2«i»]->i", [V], "expected '+', '-', '|' or ']'"),
    ("[2*«@»b],i->i", [V, V], "only labels have multiples"),
    ("[i|«e»dge]->i", [V], "a border: a number, 'wrap', 'clamp' or 'reflect'"),
    ("[@«c»],i->i", [V, V], "'c' names no operand: there are 2"),
    ("«[@a]»->", [V], "operand 0 would be read at positions that it gives itself"),
    ("«[0]»", [V], "needs '->'"),
    ("i->[«@»a]", [V], "a bracket in the output scatters"),
    ("i->[k=i|«w»rap]; k=3", [V], "'drop', the only border of an output"),
    ("i->«[k=i]»", [V], "label 'k' is in the output but in no input, so it needs a size"),
    ("i->[k=i]; k=3; sum(a) «/» 2", [V], "the formula of a scatter is one reduction"),
    ("i->«[i=i]»", [V], "label 'i' counts the cells of the scatter"),
    ("ij->ij; «cumsum»(a)", [M], "cumsum has nothing to fold"),
    ("ij->ij; «sort[ij]»(a)", [M], "sort runs along exactly one label, but here it has 2"),
    ("i->i; «argsort[i]»(a) + 1", [V], "argsort must stand outermost"),
    ("i->k; k=2; topk[i«]»(a)", [V], "as in topk[j->k](x)"),
    ("ij->i; «topk[j->i]»(a)", [M], "along label 'i', which its argument has already"),
]
MISSHAPEN: list[Row] = [
    ("«[3]»->", [V], "this reads operand 0 at position 3, but its axis 0 has the size 3"),
    ("i«[j-1]»->ij", [M], "this reads operand 0 at position -1, but its axis 1 has the size 3"),
    ("«[i|wrap]»->i; i=2", [(0,)], "axis 0 of operand 0 is empty"),
    ("i->«[k=2*i]»; k=4", [V], "this scatters to position 4, but label 'k' has the size 4"),
    ("i->k; k=4; «topk[i->k]»(a)", [V], "cannot take 4 elements along label 'k'"),
]


def stray(marked: str, indices: object, message: str) -> Case:
    case = refused((marked, [], message), "index")
    return {**case, "operands": [tensor(counting(2, 3), "f32"), tensor(indices, "i64")]}


def indexed_errors() -> Iterator[Case]:
    yield from (refused(row, "spec", "i32") for row in MALFORMED)
    yield from (refused(row, "shape") for row in MISSHAPEN)
    yield refused(
        ("«[@b]»,i->i", [V, V], "operand 1 gives positions, so it must hold int"), "dtype"
    )
    yield refused(("«[i|3000000000]»->i", [V], "that i32 holds"), "dtype", "i32")
    yield refused(("i->i; «sort[i]»(a)", [V], "does not take complex numbers"), "dtype", "c64")
    yield refused(("«[72057594037927936*i|0]»->i; i=3", [V], "the limit of 2^56"), "limit")
    beyond = "but axis 1 of operand 0 has the size 3"
    yield stray(
        "i«[@b]»,ik->ik",
        [[0, -3], [2**32, 3]],
        f"the value 4294967296 at position [1, 0], {beyond}",
    )
    yield stray(
        "i«[@b]»,ik->ik", [[0, -4], [0, 0]], "operand 1 has the value -4 at position [0, 1]"
    )
    yield stray(
        "i«[@b+1]»,->i", GREATEST, f"{GREATEST} at position [], to which the bracket adds 1"
    )
    yield stray("ij,i->«[k=@b]»j; k=2", [1, -1], "-1 at position [1], but axis 0 of the result")
