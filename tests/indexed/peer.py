"""Draws specs with index expressions, scans and sorts, and compares their results with NumPy's.

    peer.py [FIRST_SEED [COUNT [DEVICE]]]

Sizes are ragged, and range from empty to those at which steps are split. Operands are views with
any order and sign of strides, and hold small whole numbers, so that ties abound and sums are exact.
"""

import sys
from typing import Any

import numpy as np
import vkeinsum

Array = Any
Case = tuple[str, list[Array], Array]
DTYPES = ["float32"] * 4 + ["float64", "int32", "int64", "float16", "uint8", "complex64"]
PADDINGS = {"wrap": "wrap", "clamp": "edge", "reflect": "reflect"}


class Draw:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def one_of(self, *choices: Any) -> Any:
        return choices[self.random.integers(len(choices))]

    def size(self, most: int, least: int = 1) -> int:
        return max(least, int(np.exp(self.random.uniform(0, np.log(most + 1)))) - (least == 0))

    def values(self, dtype: str, *shape: int, nan: bool = False, most: int = 4) -> Array:
        array = self.random.integers(0 if dtype == "uint8" else -most, most + 1, shape)
        if dtype == "complex64":
            return (array + 1j * self.random.integers(-2, 3, shape)).astype(dtype)
        array = array.astype(dtype)
        if nan and array.dtype.kind == "f":
            for special in (np.nan, np.inf, -np.inf, -0.0):
                array[self.random.random(shape) < self.one_of(0, 0.01, 0.2)] = special
        return array

    def indices(self, low: int, high: int, *shape: int) -> Array:
        dtype = self.one_of("int64", "int64", "int32", "int8" if max(-low, high) < 128 else "int32")
        if self.random.random() < 0.2:
            high = low + 1 + (high - low - 1) // 50
        return self.random.integers(low, high, shape).astype(dtype)

    def view(self, array: Array) -> vkeinsum.Tensor:
        """The same elements on the device, laid out in another way."""
        if array.ndim == 0 or self.random.random() < 0.5:
            return vkeinsum.asarray(array)
        order = self.random.permutation(array.ndim)
        steps = tuple(slice(None, None, self.one_of(1, -1)) for _ in order)
        stored = vkeinsum.asarray(np.ascontiguousarray(array.transpose(order)[steps]))
        return vkeinsum.permute_dims(stored[steps], tuple(int(axis) for axis in np.argsort(order)))


def wide(array: Array) -> Array:
    return array.astype({"f": "float64", "c": "complex128"}.get(array.dtype.kind, "int64"))


def read(array: Array, axis: int, positions: Array, border: str) -> Array:
    """array.take(), with the border that np.pad() gives."""
    room = int(np.abs(positions).max(initial=0)) + 1
    widths = [(room, room) if place == axis else (0, 0) for place in range(array.ndim)]
    if border in PADDINGS:
        padded = np.pad(array, widths, PADDINGS[border])  # type: ignore[call-overload]
    else:
        padded = np.pad(array, widths, constant_values=float(border or 0))
    return padded.take(positions + room, axis)


def window(draw: Draw) -> Case:
    dtype = draw.one_of(*DTYPES)
    a = draw.values(dtype, draw.size(6), draw.size(400, 4), draw.size(400, 4))
    windows, brackets, sizes = wide(a), "", ""
    for axis, (place, tap) in ((2, "xv"), (1, "yu")):
        factor, spacing, taps = draw.one_of(1, 1, 2, 3), draw.one_of(1, 1, 2, -1), draw.size(2)
        border = draw.one_of("", "0", "0", "7", *PADDINGS)
        constant = draw.one_of(-2, -1, 0, 3) if border else (taps - 1) * (spacing < 0)
        extent = a.shape[axis] - (0 if border else constant + max(spacing, 0) * (taps - 1))
        positions = factor * np.arange(-(-extent // factor))[:, None] + spacing * np.arange(taps)
        windows = read(windows, axis, positions + constant, border)
        text = f"{factor}*{place}{spacing:+}*{tap}{constant:+}{'|' * bool(border)}{border}"
        brackets, sizes = f"[{text}]{brackets}", f"{sizes}; {tap}={taps}"
    if "|7" in brackets and "|0" in brackets:  # the later border counts in the corners
        return window(draw)
    b = draw.values(dtype, draw.size(20), a.shape[0], windows.shape[2], windows.shape[4])
    return draw.one_of(  # type: ignore[no-any-return]
        lambda: (f"c{brackets},ocuv->oyx", [a, b], np.einsum("cyuxv,ocuv->oyx", windows, wide(b))),
        lambda: (f"c{brackets}->cyxuv{sizes}", [a], windows.transpose(0, 1, 3, 2, 4)),
        lambda: (f"c{brackets}->xyc{sizes}; max(real(a))", [a], windows.real.max((2, 4)).T),
        lambda: (f"c{brackets}->v{sizes}", [a], windows.sum((0, 1, 2, 3))),
    )()


def gather(draw: Draw) -> Case:
    dtype, border = draw.one_of(*DTYPES), draw.one_of("", "", "3", *PADDINGS)
    a, count = draw.values(dtype, draw.size(300), draw.size(200, 0)), draw.size(3000, 0)
    rows, end = a.shape[0], f"|{border}]" if border else "]"
    b = draw.indices(-rows - 9 * bool(border), rows + 9 * bool(border), count)
    taken = read(wide(a), 0, wide(b), border) if border and a.size else wide(a)[b % rows]
    c = draw.values(dtype, a.shape[1], draw.size(70))
    along = draw.indices(0, rows, a.shape[1], draw.size(40))
    return draw.one_of(  # type: ignore[no-any-return]
        lambda: (f"[@b{end}d,t->td", [a, b], taken),
        lambda: (f"[@b{end}d,t->d", [a, b], taken.sum(0)),
        lambda: (f"[@b{end}d,t,de->te", [a, b, c], taken @ wide(c)),
        lambda: ("[@b]i,ik->ik", [a, along], np.take_along_axis(a.T, wide(along), 1)),
        lambda: (
            "[@b+u-1|clamp]d,t->tud; u=3",
            [a, b],
            a[np.clip(wide(b)[:, None] + np.arange(-1, 2), 0, rows - 1)],
        ),
    )()


def scatter(draw: Draw) -> Case:
    name, fold, empty = draw.one_of(
        *[("sum", np.add, 0)] * 3,
        ("max", np.maximum, -np.inf),
        ("min", np.minimum, np.inf),
        ("mean", np.add, 0),
        ("logsumexp", np.logaddexp, -np.inf),
    )
    dtype = draw.one_of(*DTYPES) if name == "sum" else draw.one_of("float32", "float64")
    cells, drops = draw.size(100_000), draw.one_of(0, 0, 3)
    a = draw.values(dtype, draw.size(40_000, 0), draw.size(min(70, 2_000_000 // cells)))
    is_batched = draw.one_of(False, False, True)
    b = draw.indices(-drops, cells + drops, *a.shape[: 1 + is_batched])
    cell = wide(b) if is_batched else wide(b)[:, None]
    places = np.broadcast_arrays(np.where((cell >= 0) & (cell < cells), cell, cells), a)[0]
    totals = np.full((cells + 1, a.shape[1]), empty, wide(a).dtype)
    fold.at(totals, (places, np.arange(a.shape[1])), a)
    if name == "mean":
        counts = np.zeros(totals.shape)
        np.add.at(counts, (places, np.arange(a.shape[1])), 1)
        totals /= counts
    spec = f"nd,n{'d' * is_batched}->[k=@b{'|drop' * bool(drops)}]d; k={cells}; {name}(a)"
    return spec, [a, b], totals[:cells]


def matrix(draw: Draw, dtype: str, **how: Any) -> tuple[Array, int]:
    length = draw.size(300_000, 0)
    a = draw.values(dtype, draw.size(min(3000, 600_000 // max(length, 1))), length, **how)
    return draw.one_of((a, 1), (a.T, 0))  # type: ignore[no-any-return]


def scan(draw: Draw) -> Case:
    name, fold = draw.one_of(
        *[("cumsum", np.add)] * 3,
        ("cummax", np.maximum),
        ("cummin", np.minimum),
        ("cumprod", np.multiply),
        ("logcumsumexp", np.logaddexp),
    )
    is_any = name in ("cumsum", "cumprod")
    dtype = draw.one_of(*(DTYPES if is_any else DTYPES[: 5 if name[0] == "l" else -1]))
    a, axis = matrix(draw, dtype, nan=name[3] == "m", most=1 if name == "cumprod" else 4)
    if name == "cumprod":
        a = np.where(a.real == 0, 1, a.real).astype(dtype)
    scanned, call = fold.accumulate(wide(a), axis), f"{name}[{'ij'[axis]}]"
    if name == "cumsum" and draw.one_of(False, True):
        return f"ij->ji; {call}(2 * a) - a", [a], (2 * scanned - a).T
    return f"ij->ij; {call}(a)", [a], scanned


def sort(draw: Draw) -> Case:
    a, axis = matrix(draw, draw.one_of(*DTYPES[:-1]), nan=True, most=draw.one_of(4, 120))
    if a.dtype.itemsize >= 4 and draw.one_of(False, True):
        a = a * draw.random.integers(1, 10**7, a.shape).astype(a.dtype)
    label, length = "ij"[axis], a.shape[axis]
    order, prefix = np.argsort(a, axis, kind="stable"), draw.one_of("", "arg")
    spec = f"ij->ij; {prefix}sort[{label}](a)"
    if draw.one_of(False, True):
        count = min(draw.size(100), length)
        order = length - 1 - np.flip(np.argsort(np.flip(a, axis), axis, kind="stable"), axis)
        order = order.take(np.arange(count), axis)
        spec = f"ij->{'ij'.replace(label, 'k')}; k={count}; {prefix}topk[{label}->k](a)"
    return spec, [a], order if prefix else np.take_along_axis(a, order, axis)


def nearest(draw: Draw) -> Case:
    depth, count = draw.size(40, 2), draw.size(80)
    a = draw.values("float32", draw.size(300), depth)
    b = draw.values("float32", draw.size(5000, count), depth)
    distances = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T
    spec = f"id,jd->ik; k={count}; argtopk[j->k](-sum[d]((a - b)^2))"
    return spec, [a, b], np.argsort(distances, 1, kind="stable")[:, :count]


def check(seed: int) -> bool:
    draw = Draw(seed)
    kinds = (window, gather, scatter, scan, sort, sort, window, nearest)
    spec, operands, expected = kinds[seed % len(kinds)](draw)
    tensors = [draw.view(operand) for operand in operands]
    slices = draw.one_of(1, 1, 1, 5)
    try:
        result = np.asarray(vkeinsum.plan(spec, *tensors, min_slices=slices)(*tensors))
        tolerance = 1e-5 if "log" in spec or "mean" in spec else 0
        np.testing.assert_allclose(result, expected.astype(result.dtype), tolerance, tolerance)
        assert result.shape == expected.shape
        if "sort" in spec or "topk" in spec:
            assert (np.signbit(result) == np.signbit(expected))[expected == 0].all()
    except (AssertionError, ValueError, IndexError, RuntimeError, TypeError) as error:
        described = [f"{operand.dtype}{list(operand.shape)}" for operand in operands]
        print(f"seed {seed}: {spec} of {described} in {slices} slices: {error}", flush=True)
        return False
    return True


def main(first: str = "0", count: str = "40", device: str | None = None) -> int:
    np.seterr(all="ignore")
    if device:
        vkeinsum.set_default_device(device)
    failed = sum(not check(seed) for seed in range(int(first), int(first) + int(count)))
    print(f"{failed} of {count} specs differ from NumPy")
    return min(failed, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
