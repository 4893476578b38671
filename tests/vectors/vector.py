"""The format of the test vectors, and the random operands that they share.

A file is an array of cases, one to a line. A case has `operands`, a list of tensors, and either a
`spec` or an `operation` with its `arguments`. With `into`, the spec runs into the operand of that
number, or into a new tensor like the result if it is "new". A random case has the `seed`
that draws it again.

What it expects is a `result`, each element within `tolerance` * max(1, |expected|), or an `error`:
a `status`, part of the `message`, and the `span` of bytes at fault if there is one.

A tensor is {dtype, shape, data}, with flat row-major data. An element is a number, "nan", "inf" or
"-inf", or {re, im} of those.
"""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Case = dict[str, object]
Shape = tuple[int, ...]

# NumPy has no bf16, so that is an f32 with its low half rounded away.
NUMPY_TYPES = {
    "f16": "float16",
    "f32": "float32",
    "bf16": "float32",
    "f64": "float64",
    "u8": "uint8",
    "i8": "int8",
    "i32": "int32",
    "i64": "int64",
    "c64": "complex64",
    "c128": "complex128",
}
# For results that are not exact: one unit in the last place of the 16-bit types, else a few.
TOLERANCES = {"f16": 2**-10, "bf16": 2**-7, "f32": 2e-6, "c64": 2e-6, "f64": 4e-15, "c128": 4e-15}

# The legacy generator, whose numbers NumPy promises never to change.
generator = np.random.RandomState(1)


def whole(*shape: int) -> Array:
    """Small whole numbers, whose sums are exact in any order."""
    return np.asarray(generator.randint(-4, 5, shape), dtype="float64")


def eighths(*shape: int) -> Array:
    """Numbers from 1/8 to 3 that every floating-point dtype holds."""
    return np.asarray(generator.randint(1, 25, shape) / 8)


def counting(*shape: int) -> Array:
    """Each element is its own row-major position."""
    return np.arange(math.prod(shape), dtype="float64").reshape(shape)


def rounded(values: object, dtype: str) -> Array:
    array = np.asarray(values).astype(NUMPY_TYPES[dtype])
    if dtype != "bf16":
        return array
    bits = array.view("uint32").astype("uint64")
    nearest = (bits + 0x7FFF + bits // 0x10000 % 2) // 0x10000 * 0x10000
    return np.asarray(nearest).astype("uint32").view("float32")


def element(value: complex) -> object:
    if isinstance(value, complex):
        return {"re": element(value.real), "im": element(value.imag)}
    if not math.isfinite(value):
        return str(value)
    return int(value) if value == int(value) and abs(value) < 2**53 else value


def tensor(values: object, dtype: str) -> Case:
    array = rounded(values, dtype)
    data = [element(value) for value in array.ravel().tolist()]
    return {"dtype": dtype, "shape": list(array.shape), "data": data}


def write_cases(path: Path, cases: Iterable[Case]) -> None:
    lines = [json.dumps(case, ensure_ascii=False, allow_nan=False) for case in cases]
    path.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")


@dataclass(frozen=True)
class Typed:
    """Writes cases whose operands have one dtype, or each that of its place in `dtype`."""

    dtype: str  # such as "f32" or "f16 f32"
    result_dtype: str | None = None
    is_exact: bool = True

    def giving(self, dtype: str) -> "Typed":
        return Typed(self.dtype, dtype, self.is_exact)

    def roughly(self) -> "Typed":
        return Typed(self.dtype, self.result_dtype, is_exact=False)

    def outcome(self, operands: list[Array], result: object) -> Case:
        dtype = self.result_dtype or self.dtype
        return {
            "operands": [tensor(*pair) for pair in zip(operands, cycle(self.dtype.split()))],
            "result": tensor(result, dtype),
            "tolerance": 0 if self.is_exact else TOLERANCES[dtype],
        }

    def spec(self, spec: str, operands: list[Array], result: object) -> Case:
        return {"spec": spec, **self.outcome(operands, result)}

    def einsum(self, spec: str, *operands: Array) -> Case:
        return self.spec(spec, list(operands), np.einsum(spec, *operands))

    def operation(self, name: str, operands: list[Array], result: object, **given: object) -> Case:
        return {"operation": name, "arguments": given, **self.outcome(operands, result)}


F32, F64, I32, I64 = Typed("f32"), Typed("f64"), Typed("i32"), Typed("i64")
C64, C128 = Typed("c64"), Typed("c128")
