"""What the random formulas are unlikely to meet: exact values, extremes and precedence."""

from collections.abc import Iterator

import numpy as np
from formulas import INF, NAN
from vector import C64, F32, F64, I32, Case, counting


def functions() -> Iterator[Case]:
    a, b = counting(8) - 4, counting(8) % 3
    # Each term has bits of its own, so that one shader checks them all.
    logic = "(a < 0 or a > 1 and not b == 1) + 2 * (not not a) + 4 * (not a or b)"
    truth = ((a < 0) | (a > 1) & (b != 1)) + 2 * (a != 0) + 4 * ((a == 0) | (b != 0))
    yield F32.spec(
        f"i,i->i; {logic} + 8 * (-a // 3 * 2 % 5)", [a, b], truth + 8 * (-a // 3 * 2 % 5)
    )
    yield F32.spec("i->i; round(a)", [np.array([0.5, 1.5, 2.5, -3.5])], [0, 2, 2, -4])
    tens = 10.0 ** counting(11)
    yield F32.spec("i->i; log10(a) + log2(2^-index(i))", [tens], 0 * tens)
    yield F64.spec("i->i; atan2(a, -1) - pi + 4 * atan(1) - acos(-1)", [np.zeros(1)], [0])
    place = np.arange(8)
    large = (place - 3) * 6364136223846793 + 11
    yield F32.spec(
        "i->i; let large = (index(i) - 3) * 6364136223846793 + 11; "
        "large % -1009 + large // 1000000000000007 + index(i) // 0 + relu(sign(large))",
        [a],
        large % -1009 + large // 1000000000000007 + (large > 0),
    )

    extremes = np.array([[3e30, 4e30], [3e-30, -4e-30], [0, 0], [INF, 1], [NAN, INF], [3e38, 0]])
    scales = np.array([5e30, 5e-30, 1, 1, 1, 3e38])
    yield F32.roughly().spec("ij,i->i; norm(a) / b", [extremes, scales], [1, 1, 0, INF, NAN, 1])
    yield C64.giving("f32").spec("i->; norm(a) + any(a) + all(a)", [np.array([3j, 4, 0])], 6)
    waves = np.array([1 + 2j, -1j, 3])
    yield (
        C64.giving("f32").roughly().spec("i->; var(a) + std(a)", [waves], waves.var() + waves.std())
    )
    rows = np.array([[0, -30], [-20, 0], [3e38, 3e38]])
    shares = np.array([[-np.exp(-30), -30], [-20, -np.exp(-20)], [-np.log(2)] * 2])
    yield F32.roughly().spec("ij,ij->ij; logsoftmax[j](a) / b", [rows, shares], np.ones((3, 2)))
    holed = np.array([[1, NAN, 4], [NAN, NAN, NAN]])
    yield F32.spec("ij->i; nanmean(a)", [holed], [2.5, NAN])
    yield I32.spec("ij->i; any(a) + 2 * all(a) + nansum(a)", [np.zeros((2, 0))], [2, 2])
