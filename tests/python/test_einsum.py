import numpy as np
import pytest
import vkeinsum as vk
from support import assert_same, small

A, B, C = small(3, 4), small(4, 5), small(5, 2)


@pytest.mark.parametrize(
    "arguments",
    [
        ("ik,kj->ij", A, B),
        (b"ik, kj", A, B),
        ("ik,ik", A, A),
        (",ik", np.float32(2), A),
        ("i,i", [1, 2], (3, 4)),
        (A, [0, 1], B, [1, 2]),
        (A, [2, 1], B, [1, 0]),
        (A, [..., 1], B, (1, 2), [..., 2]),
        (A, np.array([0, 1]), [1, 0]),
        ("ik,kj->ij", A[::-1, ::2], np.asfortranarray(B)[::2]),
        ("ik,kj->ij", A.astype(">f4"), np.broadcast_to(B[0], (4, 5))),
        ("ik,kj->ij", A[:0], B),
        ("ik,kj->ij", A[:, :0], B[:0]),
        ("ik,kj->ij", A > 0, B > 1),
        ("ik,kj->ij", A > 0, B),
        ("ik,kj->ij", A.astype("int64"), B),
        ("ik,kj->ij", A.astype("uint8"), B.astype("uint8")),
        ("ik,kj->ij", A.astype("int16") * 999, B.astype("int16") * 99),
        ("ik,kj->ij", A.astype("int64").astype("uint64"), B.astype("int64").astype("uint64")),
    ],
)
def test_numpy_arrays_give_what_numpy_gives(arguments):
    actual, expected = vk.einsum(*arguments), np.einsum(*arguments)
    assert type(actual) is type(expected)
    np.testing.assert_array_equal(actual, expected, strict=True)


def test_a_tensor_keeps_the_result_on_the_device():
    assert_same(vk.einsum("ik,kj->ij", A, vk.asarray(B)), A @ B)
    assert_same(vk.einsum("ik,->ik", vk.asarray(A), 2.0), A * 2)
    assert_same(vk.einsum("ik,kj->ij", vk.asarray(A > 0), B > 1), (A > 0) @ (B > 1))


def test_labels_may_be_any_integers():
    np.testing.assert_array_equal(vk.einsum(A, [10**9, 60], B, [60, 7]), (A @ B).T)


def test_formulas_words_and_several_results():
    least, where = vk.einsum("{row column -> row, row}; min(a), argmin(a)", A)
    np.testing.assert_array_equal(least, A.min(1), strict=True)
    np.testing.assert_array_equal(where, A.argmin(1), strict=True)
    outs = vk.zeros(3, "float32"), vk.zeros(3, "int64")
    assert vk.einsum("ij->i,i; min(a), argmin(a)", vk.asarray(A), out=outs)[1] is outs[1]
    assert_same(outs[1], A.argmin(1))
    assert vk.einsum("i->; sum(a)", np.array([200, 200], "uint8")) == 400
    made = vk.einsum("->i; i=3; index(i)", dtype="float32")
    np.testing.assert_array_equal(made, np.arange(3, dtype="float32"), strict=True)


def test_positions_stay_integers():
    assert_same(vk.einsum("[@b]j,->j", vk.asarray(A), 1), A[1])
    rows = vk.einsum("[@b]j,t->tj", A, [2, 0], dtype="float64")
    np.testing.assert_array_equal(rows, A[[2, 0]].astype("float64"), strict=True)


def test_out_dtype_order_and_casting():
    out = np.zeros((5, 3)).T
    assert vk.einsum("ik,kj", A, B, out=out) is out
    np.testing.assert_array_equal(out, A @ B)
    resident = vk.zeros((3, 5), "float32")
    assert vk.einsum("ik,kj", A, B, out=resident) is resident
    assert_same(resident, A @ B)
    vk.einsum("ij->ij; a + a", resident, out=resident)
    assert_same(resident, 2 * A @ B)
    assert vk.einsum("ik,kj", A, B, dtype="float64").dtype == "float64"
    assert vk.einsum("ik,kj", vk.asarray(A), B, dtype="float64").dtype == "float64"
    assert vk.einsum("ik,kj", A, B, order="F").flags.f_contiguous
    for left in A, vk.asarray(A):
        with pytest.raises(TypeError, match="casting='safe'"):
            vk.einsum("ik,kj", left, B, dtype="int64")
        with pytest.raises(TypeError, match="casting='safe'"):
            vk.einsum("ik,kj", left, B, out=vk.zeros((3, 5), "int64"))
        with pytest.raises(ValueError, match="shape"):
            vk.einsum("ik,kj", left, B, out=np.zeros((1, 3, 5), "float32"))


@pytest.mark.parametrize(
    "optimize",
    [
        True,
        "optimal",
        ("greedy", 1000),
        [(1, 2), (0, 1)],
        ["einsum_path", (0, 1), (0, 1)],
        ["einsum_path", (0, 1, 2)],
        ["einsum_path", (0,), (0, 2), (0, 1)],
    ],
)
def test_optimize(optimize):
    actual = vk.einsum("ij,jk,kl->il", A, B, C, optimize=optimize)
    np.testing.assert_array_equal(actual, A @ B @ C, strict=True)


@pytest.mark.parametrize(
    ("exception", "words", "arguments", "options"),
    [
        (ValueError, "give a spec", (), {}),
        (ValueError, "operand", ("ij,jk", A), {}),
        (ValueError, "null", ("ij\0", A), {}),
        (ValueError, "0 or more", (A, [0, -1]), {}),
        (TypeError, "subscripts", (A, ["i", "j"]), {}),
        (TypeError, "no dtype object", ("i", [None]), {}),
        (TypeError, "no dtype", ("i", ["text"]), {}),
        (TypeError, "complex", ("i->; max(a)", np.ones(2, "complex64")), {}),
        (TypeError, "out must be", ("ij", A), {"out": "text"}),
        (ValueError, "2 results", ("ij->i,j", A), {"out": np.zeros(3)}),
        (ValueError, "unknown", ("ij", A), {"optimize": "best"}),
        (ValueError, "path", ("ij,jk,kl", A, B, C), {"optimize": [(0, 5), (0, 1)]}),
        (ValueError, "path", ("ij,jk,kl", A, B, C), {"optimize": [(0, 1)]}),
        (MemoryError, "bytes", ("i,j,k->ijk", *[np.ones(10**4, "float32")] * 3), {}),
    ],
)
def test_errors(exception, words, arguments, options):
    with pytest.raises(exception, match=words):
        vk.einsum(*arguments, **options)


def test_the_spec_is_underlined_by_characters():
    with pytest.raises(ValueError, match="did you mean") as raised:
        vk.einsum("αβ->αβ; sqr(a)", A)
    assert str(raised.value).splitlines()[1:] == ["    αβ->αβ; sqr(a)", "            ^^^"]


def test_a_long_spec_is_shown_around_the_fault():
    with pytest.raises(ValueError, match="unknown name") as raised:
        vk.einsum("ij->ij;" + " " * 999 + "oops(a)" + " " * 999, A)
    _, shown, marks = str(raised.value).splitlines()
    assert len(shown) < 200
    assert shown.index("oops") == marks.index("^^^^")
