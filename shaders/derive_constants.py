"""Prints the constants of the elementary functions in glsl/. Needs only the standard library.

Each polynomial interpolates what is left of a Taylor series at the Chebyshev points of its
interval, which is within a small factor of the best fit. All arithmetic is on exact fractions.
"""

import math
import struct
from collections.abc import Callable
from fractions import Fraction

Term = Callable[[int], Fraction]

# Name, coefficient n of the series, interval, and the degrees for f32 and f64.
SERIES: list[tuple[str, Term, tuple[float, float], tuple[int, int]]] = [
    ("exp", lambda n: Fraction(1, math.factorial(n + 2)), (-0.3467, 0.3467), (4, 10)),
    ("log", lambda n: Fraction(2, 2 * n + 5), (0, 0.0295), (3, 7)),
    ("sin", lambda n: Fraction(-((-1) ** n), math.factorial(2 * n + 3)), (0, 1), (3, 6)),
    ("cos", lambda n: Fraction((-1) ** n, math.factorial(2 * n + 4)), (0, 1), (2, 6)),
    ("atan", lambda n: Fraction(-((-1) ** n), 2 * n + 3), (0, 0.1717), (4, 10)),
]


def interpolate(term: Term, interval: tuple[float, float], degree: int) -> list[Fraction]:
    """The coefficients, highest first, by Newton's divided differences."""
    low, high = interval
    angles = [math.pi * (index + 0.5) / (degree + 1) for index in range(degree + 1)]
    points = [Fraction((low + high + (high - low) * math.cos(angle)) / 2) for angle in angles]
    table = [sum((term(n) * point**n for n in range(40)), Fraction(0)) for point in points]
    for order in range(1, degree + 1):
        for index in range(degree, order - 1, -1):
            rise = table[index] - table[index - 1]
            table[index] = rise / (points[index] - points[index - order])
    result: list[Fraction] = []
    for point, difference in zip(reversed(points), reversed(table), strict=True):
        pairs = zip([*result, difference], [Fraction(0), *result], strict=True)
        result = [own - point * higher for own, higher in pairs]
    return result


def odd_series(denominator: int, sign: int) -> Fraction:
    """atan(1 / denominator) for a sign of -1, or atanh for +1, to about 1,400 bits."""
    one = 1 << 1400
    terms = (sign**n * one // ((2 * n + 1) * denominator ** (2 * n + 1)) for n in range(450))
    return Fraction(sum(terms), one)


def rounded(value: Fraction, bits: int) -> Fraction:
    fraction, exponent = math.frexp(value)
    return round(fraction * 2**bits) * Fraction(2) ** (exponent - bits)


def literal(value: Fraction, is_double: bool) -> str:
    if is_double:
        return f"{float(value)!r}LF"
    return f"{struct.unpack('f', struct.pack('f', value))[0]:.9g}"


def main() -> None:
    pi = 16 * odd_series(5, -1) - 4 * odd_series(239, -1)
    # The high part of log 2 is short, so that its product with any exponent is exact.
    pairs = [
        ("log 2", 2 * odd_series(3, 1), (16, 42)),
        ("pi / 2", pi / 2, (24, 53)),
        ("2 / 3", Fraction(2, 3), (24, 53)),
    ]
    for is_double in (False, True):
        for name, term, interval, degrees in SERIES:
            coefficients = interpolate(term, interval, degrees[is_double])
            print(f"{name}:", *(literal(value, is_double) for value in coefficients))
        for name, value, bits in pairs:
            high = rounded(value, bits[is_double])
            print(f"{name}:", literal(high, is_double), literal(value - high, is_double))
    digits = f"{math.floor(2 / pi * 2 ** (40 * 32 - 54)):0320x}"
    print("2 / pi:", *(f"0x{digits[start : start + 8]}u" for start in range(0, 320, 8)))


if __name__ == "__main__":
    main()
