"""Words as labels, with what einops's patterns add to them, and names for parts of a formula."""

from collections.abc import Iterator

import numpy as np
from vector import C64, F32, Case, counting, whole


def words() -> Iterator[Case]:
    cube, matrix, other = counting(2, 3, 4), whole(2, 3), whole(3, 4)
    for spec, result in [
        ("{batch seq dim -> dim batch seq}", cube.transpose(2, 0, 1)),
        (" { a_1 _ Größe->Größe _ a_1 } ", cube.T),
        ("{ab a b -> b a ab}", cube.T),
        ("{b s (head dim) -> b head s dim}; head=2", cube.reshape(2, 3, 2, 2).swapaxes(1, 2)),
        ("{sum max let -> let}; let=4; max[sum max](a)", cube.max((0, 1))),
        ("{b h w -> b 1 h () (1) (w 1) (1 1)}", cube.reshape(2, 1, 3, 1, 1, 4, 1)),
        ("{2 h w -> w h}", cube.sum(0).T),
        ("{2 h (w 2) -> h w}; max(a)", cube.reshape(2, 3, 2, 2).max((0, 3))),
        ("{b h w -> (b 2) h (2 w)}", np.tile(cube.repeat(2, 0), 2)),
        ("{b h w -> b 0 (h w)}", np.zeros((2, 0, 12))),
        ("{batch ... -> batch (...)}", cube.reshape(2, 12)),
        ("{batch ... -> (... batch)}", cube.transpose(1, 2, 0).ravel()),
        ("{... last -> (2 ... 1) last}", np.tile(cube.reshape(6, 4), (2, 1))),
        ("{b h w ... -> (...) (b h w)}", cube.reshape(1, 24)),
        ("b...->b(...)", cube.reshape(2, 12)),
        ("b...w->(w...)b", cube.T.reshape(12, 2)),
        ("{row ... -> (...)}; mean(a) * size(row)", cube.sum(0).ravel()),
        ("{b row column -> b row column}; index(row) - index(column)", cube // 4 % 3 - cube % 4),
    ]:
        yield F32.spec(spec, [cube], result)
    yield F32.spec("{() rows 1 -> rows}", [counting(1, 3, 1)], counting(3))
    yield F32.spec("{row inner, inner column -> row column}", [matrix, other], matrix @ other)
    yield F32.spec("{, side side -> }", [np.array(2), counting(3, 3)], 24)
    yield F32.spec("{2 k, k 4 -> }", [matrix, other], (matrix @ other).sum())
    yield {**F32.spec("{ -> place}; place=3; index(place)", [], counting(3)), "into": "new"}


def names() -> Iterator[Case]:
    a, b = whole(2, 4), whole(4)
    centred = a - a.mean(1, keepdims=True)
    for formula, result in [
        ("let m = max[j](a); a - m", a - a.max(1, keepdims=True)),
        (
            "let c = a - mean[j](a); let _μ2 = sum[j](c * c); c * _μ2",
            centred * (centred**2).sum(1, keepdims=True),
        ),
        ("let s = a + b; let unused = sum[z](a); -s^2 * s", -((a + b) ** 3)),
        ("let n = 3; let i = -n; let a7 = a; a7^n + i * n + index(i)", a**3 - 9 + [[0], [1]]),
        ("let u = uniform(1); let lets = u - uniform(1); a + lets", a),
    ]:
        yield F32.spec(f"ij,j->ij; {formula}", [a, b], result)
    yield F32.spec("{(row let) -> row}; let=2; let row = sum(a); row", [b], b.reshape(2, 2).sum(1))
    yield C64.roughly().spec(
        "i->i; let r = sqrt(-1); a * r + where(abs(a) * r == 0, 1, 2)", [b], b * 1j + 2
    )
    # Each step uses the last twice, so as a tree this would have 2^30 nodes.
    steps = "".join(f"let x{step + 1} = (x{step} + a / x{step}) / 2; " for step in range(30))
    squares = np.array([4.0, 9.0, 1e6])
    yield F32.roughly().spec(f"i->; let x0 = a; {steps}sum(x30)", [squares], 1005)
