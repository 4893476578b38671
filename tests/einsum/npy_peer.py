"""NumPy's side of npy_peer.c. `write` makes files; `check` compares them with our copies."""

import itertools
import sys
from pathlib import Path

import numpy as np

WIDENED = dict.fromkeys(["b1", "i1", "u1", "i2", "u2"], "i4") | {"u4": "i8", "u8": "i8"}
CODES = ["f2", "f4", "f8", "i4", "i8", "c8", "c16", *WIDENED]


def values(code: str, shape: tuple[int, ...]) -> np.ndarray:
    """Random bits, so NaNs and denormals too, less those that the type cannot hold or we refuse."""
    dtype = np.dtype(code)
    count = int(np.prod(shape))
    bits = np.frombuffer(np.random.default_rng(1).bytes(count * 16 + 16), dtype, count)
    if code == "b1":
        bits = bits.view("u1") > 127
    if code == "u8":
        bits = bits >> np.uint64(1)
    return bits.reshape(shape)


def write() -> None:
    cases: list[tuple[str, str, str, tuple[int, ...]]] = []
    cases += itertools.product(CODES, "<>", "CF", [(3, 4, 5)])
    cases += itertools.product(CODES, "<>", "C", [(), (0,), (2, 0, 3), (70001,)])
    cases += [("f4", "<", order, (2, 1) * 4 + (1,) * 24) for order in "CF"]
    for number, (code, byte_order, order, shape) in enumerate(cases):
        array = values(code, shape).astype(byte_order + code, order=order)
        with open(f"{code}-{number}.npy", "wb") as file:
            np.lib.format.write_array(file, array, version=(1 + number % 3, 0))


def check(codes: list[str]) -> None:
    for code in codes:
        paths = list(Path().glob(f"{code}-*.npy"))
        assert paths, code
        for path in paths:
            expected = np.load(path).astype(WIDENED.get(code, code))
            for suffix in ".copied", ".shared":
                actual = np.load(f"{path}{suffix}")
                assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), path
                assert actual.tobytes() == expected.tobytes(), path
                if code in ("u1", "i1"):
                    kept = np.load(f"{path}{suffix}.bytes")
                    assert kept.dtype == code and np.array_equal(kept, expected), path


if sys.argv[1] == "write":
    write()
else:
    check([code for code in CODES if WIDENED.get(code, code) in sys.argv[2].split()])
