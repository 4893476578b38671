import copy
import operator
import pickle

import numpy as np
import pytest
import vkeinsum as vk
from support import assert_close, assert_same, small

A, ROW, CUBE = small(3, 4), small(4), small(3, 4, 5)
WHOLE = A.astype("int32")
BYTES = np.array([[0, 7, 200, 255]], "uint8")


def check(expression, compare=assert_same, **arrays):
    """The same expression on NumPy's arrays and on tensors."""
    arrays = {"a": A, "row": ROW, "cube": CUBE, "whole": WHOLE, "bytes": BYTES, **arrays}
    tensors = {name: vk.asarray(array) for name, array in arrays.items()}
    with np.errstate(all="ignore"):
        expected = eval(expression, {"xp": np, "np": np, **arrays})
    compare(eval(expression, {"xp": vk, "np": np, **tensors}), expected)


@pytest.mark.parametrize(
    "dtype", ["bool", "uint8", "int8", "int32", "int64", "float16", "float32", ">f8", "complex64"]
)
def test_round_trip(dtype):
    array = np.abs(CUBE).astype(dtype)[::-1, :, ::2]
    array.flags.writeable = False
    assert_same(vk.asarray(array), array.astype(array.dtype.newbyteorder("=")))


def test_other_integers_are_widened_or_refused():
    assert_same(vk.asarray(np.array([-5], "int16")), np.array([-5], "int32"))
    assert_same(vk.asarray(np.array([2**32 - 1], "uint32")), np.array([2**32 - 1]))
    with pytest.raises(ValueError, match="2\\^63"):
        vk.asarray(np.array([2**63], "uint64"))
    with pytest.raises(TypeError, match="no dtype int16"):
        vk.asarray([1], "int16")


def test_facts():
    x = vk.asarray(A)
    assert (x.shape, x.ndim, x.size, len(x), x.dtype) == ((3, 4), 2, 12, 3, vk.float32)
    assert x.device is vk.get_device() is vk.get_device(x.device.info.selector)
    assert vk.asarray(x) is x
    assert x.__array_namespace__() is vk
    assert [row.tolist() for row in x] == A.tolist()
    assert (float(x[1, 2]), f"{x[1, 2]:.1f}") == (A[1, 2], f"{A[1, 2]:.1f}")
    assert operator.index(vk.asarray(3)) == 3
    with pytest.raises(ValueError, match="any or all"):
        bool(x)


def test_repr():
    where = f"device='{vk.get_device()}')"
    assert repr(vk.asarray([[1, 2], [3, 4]])) == (
        f"Tensor([[1, 2],\n        [3, 4]], dtype=int64, {where}"
    )
    assert repr(vk.asarray(np.arange(2000))) == (
        f"Tensor([   0,    1,    2, ..., 1997, 1998, 1999], shape=(2000,), dtype=int64, {where}"
    )
    # This one could not be downloaded whole.
    assert "...," in repr(vk.broadcast_to(vk.asarray(ROW), (10**6, 10**6, 4)))


@pytest.mark.parametrize(
    "expression",
    [
        *["a + row", "2 - a", "a * 0.5", "a / 4", "a // 2", "a % -2", "a ** 2", "-abs(a)"],
        *["a * 1j", "np.ones(4, 'float32') - a", "a + [1.0, 2, 3, 4]", "a * np.float64(2)"],
        *["whole * 2", "whole * 2.0", "whole / 2", "whole // 2", "bytes + 100", "bytes * 0.5"],
        *["a > row", "0 >= a", "a == 1", "whole < 0.5", "bytes > 300", "whole < 2**40"],
        *["(a > 0) & ~(row > 0)", "(a > 0) + (row > 0)", "(a > 0) + 1", "(a > 0) * a"],
        *["xp.where(a > 0, a, 0)", "xp.where(a, 1, 0.5)", "xp.clip(a, -1, None)"],
        *["a @ row", "a @ cube", "np.ones(3, 'float32') @ a", "(a > 0) @ (row > 0)"],
        *["a.astype('int32')", "a.astype(bool)", "(whole * 100).astype('int8')"],
        *["xp.isinf(a / 0)", "xp.trunc(a / 2)", "(a * 1j).imag", "(a * 1j) == 1j"],
    ],
)
def test_arithmetic(expression):
    check(expression)


@pytest.mark.parametrize(
    "expression",
    ["xp.exp(a)", "xp.sqrt(abs(whole))", "2.0 ** a", "xp.logaddexp(a, row)", "a.mean(0)",
     "cube.var(axis=(0, 2), ddof=1, keepdims=True)", "whole.mean()", "a.std()"],
)  # fmt: skip
def test_inexact(expression):
    check(expression, assert_close)


def test_python_numbers_do_not_widen():
    half = vk.asarray(A, "float16")
    assert (half * 0.1 + 1).dtype == vk.float16
    assert (half.astype(vk.bfloat16) / 3).dtype is vk.bfloat16
    assert vk.result_type(half, 1.5) == vk.float16
    with pytest.raises(ValueError, match="beyond the range of uint8"):
        vk.asarray(BYTES) + 256


@pytest.mark.parametrize(
    "expression",
    [
        *["cube.sum()", "cube.sum((0, -1), keepdims=True)", "a.sum(())", "a.prod(1)"],
        *["(whole + 2**30).sum(0)", "bytes.astype('int8').sum()", "(a > 0).sum()", "a[:0].sum(0)"],
        *["a.max(1)", "bytes.min(axis=1)", "cube.argmax()", "a.argmin(0, keepdims=True)"],
        *["a.any(1)", "(a > 0).all()", "xp.count_nonzero(a, axis=0)", "xp.trace(cube, 1)"],
    ],
)
def test_reductions(expression):
    check(expression)


@pytest.mark.parametrize(
    "expression",
    [
        *["a.T", "cube.mT", "cube.transpose(1, 2, 0)", "a.reshape(2, -1)", "a.T.reshape((12,))"],
        *["xp.moveaxis(cube, 0, -1)", "xp.expand_dims(a, (0, -1))", "a[:1].squeeze()"],
        *["xp.flip(a, 1)", "cube.diagonal(-1, 0, 2)", "xp.broadcast_to(row, (2, 4))"],
        *["xp.concat([a, a], axis=1)", "xp.stack([row, row], 1)", "xp.asarray([row, row])"],
        *["xp.roll(a, 5)", "xp.tile(row, (2, 2))", "xp.repeat(a, 2, 0)", "xp.tril(a, 1)"],
        *["xp.zeros((2, 0))", "xp.ones_like(a > 0)", "xp.full(2, 7)", "xp.eye(2, 3, k=1)"],
        *["xp.arange(1, 9, 3)", "xp.linspace(0, 1, 4, endpoint=False)"],
    ],
)
def test_shapes_and_creation(expression):
    check(expression)


@pytest.mark.parametrize(
    "key",
    [
        *["1", "-1, 2, 3", "::-1", "1:, ::-2, 3:0:-1", "..., None, 1", "None", "5:, 99:0", "()"],
        *["::10**30", "np.int64(1), ..., :2"],
    ],
)
def test_slices(key):
    check(f"cube[{key}]")


@pytest.mark.parametrize(
    "key",
    [
        *["[2, 0, -1]", ":, [[0], [3]], [1, 2]", "[0, 1], :, [1, 2]", "0, :, [1, 2]", "[]"],
        *[":, 0, [1, 2]", "None, ::-1, whole", "np.array([True, False, True])"],
        *[":, [0, 1], ..., [1, 2]", "xp.asarray(1)"],
    ],
)
def test_integer_arrays(key):
    check(f"cube[{key}]")


@pytest.mark.parametrize(
    "expression",
    ["bytes[:, [3, 0]]", "(a > 0)[[1]]", "xp.take(a, [5, 1])",
     "xp.take_along_axis(a, whole, axis=1)"],
)  # fmt: skip
def test_gathers(expression):
    check(expression)


@pytest.mark.parametrize(
    "expression",
    ["np.cumsum(whole)", "a.cumprod(0)", "xp.cumulative_sum(a, axis=1, include_initial=True)",
     "np.sort(a, 0)", "xp.sort(bytes[:, ::-1])", "a.argsort(kind='stable')"],
)  # fmt: skip
def test_scans_and_order(expression):
    check(expression)


def test_a_descending_sort_is_stable():
    x = vk.asarray(A)
    assert_same(vk.sort(x, descending=True), -np.sort(-A))
    assert_same(vk.argsort(x, descending=True), np.argsort(-A, kind="stable"))


@pytest.mark.parametrize(
    "statement",
    ["a[1:, ::2] = 9", "a[0] = row", "a[...] = a[::-1]", "a[a < 0] = 0", "a[1] += row",
     "view = a.T; view *= 2", "a @= np.eye(4, dtype='float32')[::-1]"],
)  # fmt: skip
def test_writing(statement):
    array, tensor = A.copy(), vk.asarray(A)
    exec(statement, {"np": np, "a": array, "row": ROW})
    exec(statement, {"np": np, "a": tensor, "row": vk.asarray(ROW)})
    assert_same(tensor, array)


@pytest.mark.parametrize(
    ("exception", "statement"),
    [
        *[(IndexError, each) for each in ("a[3]", "a[0, 0, 0]", "a[0.5]", "a[..., ...]")],
        *[(IndexError, each) for each in ("a[[3]]", "a[whole + 9]", "a[a]", "a[[0, 1], [0] * 3]")],
        *[(ValueError, each) for each in ("a + a.T", "a @ a", "a.reshape(5)", "a[::0]")],
        *[(ValueError, each) for each in ("a.sum(2)", "a.sum((0, 0))", "a[:0].max()")],
        *[(ValueError, each) for each in ("vk.broadcast_to(a[0], (2, 4))[...] = 1",)],
        *[(TypeError, each) for each in ("a + 'text'", "a[a > 0]", "a[[0]] = 1", "whole & 1")],
        *[(TypeError, each) for each in ("whole += 0.5", "(a * 1j).astype(float)", "hash(a)")],
        (MemoryError, "vk.zeros(2**45)"),
    ],
)
def test_errors(exception, statement):
    with pytest.raises(exception):
        exec(statement, {"vk": vk, "a": vk.asarray(A), "whole": vk.asarray(WHOLE)})


def test_copies_are_apart():
    x = vk.asarray(A)
    copies = [copy.copy(x), copy.deepcopy(x), pickle.loads(pickle.dumps(x)), x.astype("float32")]
    x[...] = 0
    for each in copies:
        assert_same(each, A)


def test_dlpack():
    assert_same(vk.from_dlpack(A.T), A.T)
    np.testing.assert_array_equal(np.from_dlpack(vk.asarray(A).T), A.T, strict=True)
    with pytest.raises(BufferError):
        np.from_dlpack(vk.asarray(A), copy=False)

    class Foreign:
        """Another library's array, which shows only its dtype and the protocol."""

        def __init__(self, tensor):
            self.dtype = f"foreign.{tensor.dtype}"
            self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__

    for dtype in vk.bool, vk.float32, vk.bfloat16:
        x = vk.asarray(A, dtype)
        back = vk.from_dlpack(Foreign(x))
        assert (back.dtype, back.tolist()) == (dtype, x.tolist())
