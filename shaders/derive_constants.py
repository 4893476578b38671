"""Prints the constants of the elementary functions in glsl/. Needs only the standard library.

Each polynomial interpolates a function, mostly what is left of a Taylor series, at the Chebyshev
points of its interval, which is within a small factor of the best fit. All arithmetic is on exact
fractions.
"""

import math
import struct
from collections.abc import Callable
from fractions import Fraction

Curve = Callable[[Fraction], Fraction]


def odd_series(denominator: int, sign: int) -> Fraction:
    """atan(1 / denominator) for a sign of -1, or atanh for +1, to about 1,400 bits."""
    one = 1 << 1400
    terms = (sign**n * one // ((2 * n + 1) * denominator ** (2 * n + 1)) for n in range(450))
    return Fraction(sum(terms), one)


PI = 16 * odd_series(5, -1) - 4 * odd_series(239, -1)
TWO_OVER_ROOT_PI = Fraction(2 << 200, math.isqrt(math.floor(PI * 4**200)))


def series(term: Callable[[int], Fraction], length: int = 40) -> Curve:
    return lambda x: sum((term(n) * x**n for n in range(length)), Fraction(0))


def error_term(n: int) -> Fraction:
    return (-1) ** n * TWO_OVER_ROOT_PI / (math.factorial(n) * (2 * n + 1))


def error_tail(t: Fraction) -> Fraction:
    """exp(x²) erfc(x), where t = (x - 2) / (x + 2)."""
    x = Fraction(round(2 * (1 + t) / (1 - t) * 2**80), 2**80)
    growth = series(lambda n: Fraction(1, math.factorial(n)), 200)(x * x)
    return growth * (1 - x * series(error_term, 200)(x * x))


# Name, function, interval, and the degrees for f32 and f64.
CURVES: list[tuple[str, Curve, tuple[float, float], tuple[int, int]]] = [
    ("exp", series(lambda n: Fraction(1, math.factorial(n + 2))), (-0.3467, 0.3467), (4, 10)),
    ("log", series(lambda n: Fraction(2, 2 * n + 5)), (0, 0.0295), (3, 7)),
    ("sin", series(lambda n: Fraction(-((-1) ** n), math.factorial(2 * n + 3))), (0, 1), (3, 6)),
    ("cos", series(lambda n: Fraction((-1) ** n, math.factorial(2 * n + 4))), (0, 1), (2, 6)),
    ("atan", series(lambda n: Fraction(-((-1) ** n), 2 * n + 3)), (0, 0.1717), (4, 10)),
    ("erf", series(lambda n: error_term(n + 1)), (0, 1), (5, 11)),
    ("erfc", error_tail, (-0.3334, 0.5), (7, 16)),
]


def interpolate(curve: Curve, interval: tuple[float, float], degree: int) -> list[Fraction]:
    """The coefficients, highest first, by Newton's divided differences."""
    low, high = interval
    angles = [math.pi * (index + 0.5) / (degree + 1) for index in range(degree + 1)]
    points = [Fraction((low + high + (high - low) * math.cos(angle)) / 2) for angle in angles]
    table = [curve(point) for point in points]
    for order in range(1, degree + 1):
        for index in range(degree, order - 1, -1):
            rise = table[index] - table[index - 1]
            table[index] = rise / (points[index] - points[index - order])
    result: list[Fraction] = []
    for point, difference in zip(reversed(points), reversed(table), strict=True):
        pairs = zip([*result, difference], [Fraction(0), *result], strict=True)
        result = [own - point * higher for own, higher in pairs]
    return result


def rounded(value: Fraction, bits: int) -> Fraction:
    fraction, exponent = math.frexp(value)
    return round(fraction * 2**bits) * Fraction(2) ** (exponent - bits)


def literal(value: Fraction, is_double: bool) -> str:
    if is_double:
        return f"{float(value)!r}LF"
    return f"{struct.unpack('f', struct.pack('f', value))[0]:.9g}"


def main() -> None:
    log_2 = 2 * odd_series(3, 1)
    # The high part of log 2 is short, so that its product with any exponent is exact.
    pairs = [
        ("log 2", log_2, (16, 42)),
        ("pi / 2", PI / 2, (24, 53)),
        ("1 / log 2", 1 / log_2, (24, 53)),
        ("1 / log 10", 1 / (3 * log_2 + 2 * odd_series(9, 1)), (24, 53)),
        ("2 / sqrt(pi)", TWO_OVER_ROOT_PI, (24, 53)),
        ("2 / 3", Fraction(2, 3), (24, 53)),
    ]
    for is_double in (False, True):
        for name, curve, interval, degrees in CURVES:
            coefficients = interpolate(curve, interval, degrees[is_double])
            print(f"{name}:", *(literal(value, is_double) for value in coefficients))
        for name, value, bits in pairs:
            high = rounded(value, bits[is_double])
            print(f"{name}:", literal(high, is_double), literal(value - high, is_double))
    digits = f"{math.floor(2 / PI * 2 ** (40 * 32 - 54)):0320x}"
    print("2 / pi:", *(f"0x{digits[start : start + 8]}u" for start in range(0, 320, 8)))


if __name__ == "__main__":
    main()
