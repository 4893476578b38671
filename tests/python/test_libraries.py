"""Other libraries drive tensors, and nothing is downloaded on the way."""

import einops
import numpy as np
import opt_einsum
import pytest
import vkeinsum as vk
from support import assert_same, run_script, small

ARRAYS = {"a": small(3, 4), "b": small(4, 5), "cube": small(3, 4, 5)}
MODULES = {"np": np, "einops": einops, "opt_einsum": opt_einsum, "host": ARRAYS["a"]}


def evaluate_on_the_device(expression, monkeypatch):
    tensors = {name: vk.asarray(array) for name, array in ARRAYS.items()}
    with monkeypatch.context() as patch:
        patch.setattr(vk._native, "download", lambda *_: pytest.fail("this downloads"))
        return eval(expression, {**MODULES, **tensors})


@pytest.mark.parametrize(
    "expression",
    [
        "np.einsum('ik,kj->ij', host, b)",
        "np.einsum(a, [0, 1], b, [1, 2], optimize=True)",
        "np.einsum('ik,kj', a, b, optimize=np.einsum_path('ik,kj', a, b)[0])",
        "np.tensordot(cube, b)",
        "np.tensordot(a, cube, ([1, 0], [1, 0]))",
        "np.dot(a, b)",
        "np.inner(a, a)",
        "np.outer(a[0], b[0])",
        "np.vdot(a, host)",
        "np.matmul(host, b)",
        "np.transpose(cube, (2, 0, 1))",
        "np.reshape(a, (2, 6))",
        "np.concatenate([a, host], axis=1)",
        "np.sum(cube, (0, -1), keepdims=True)",
        "np.amax(a, axis=1)",
        "np.where(host > 0, a, 0)",
        "np.clip(a, -1, None)",
        "np.zeros_like(a)",
        "np.linalg.norm(a[:, :1], axis=1)",
        "np.add(host, a)",
        "np.absolute(a)",
        "np.greater(a, 0)",
        "np.multiply(a, 2, out=a.copy())",
        "np.maximum.reduce(a.T)",
        "np.add.outer(a[0], b[0])",
        "opt_einsum.contract('ij,jk,ljk->il', a, b, cube)",
        "opt_einsum.contract('ij,ijk->ki', host, cube)",
        "opt_einsum.contract('ij,jk->ki', a, b)",
        "opt_einsum.contract_expression('ij,jk', host, b.shape, constants=[0])(b)",
        "einops.rearrange(cube, 'a (b c) d -> (d b) a c', c=2)",
        "einops.rearrange([a, a], 'n i j -> i (n j)')",
        "einops.reduce(a, 'i (j 2) -> j', 'max')",
        "einops.reduce(a, 'i j -> i', 'mean')",
        "einops.repeat(a, 'i j -> i (2 j) k', k=3)",
        "einops.einsum(a, b, 'row inner, inner column -> row column')",
        "einops.pack([a, cube], 'i *')[0]",
    ],
)
def test_results_stay_on_the_device(expression, monkeypatch):
    actual = evaluate_on_the_device(expression, monkeypatch)
    assert_same(actual, eval(expression, {**MODULES, **ARRAYS}))


@pytest.mark.parametrize(
    "expression",
    ["np.linalg.svd(a)", "np.fft.fft(a)", "np.median(a)", "np.gradient(a)", "np.cbrt(a)",
     "np.add(a, a, where=True)", "np.add.at(a, 0, 1)", "np.sum(a, initial=1)", "np.where(a)",
     "np.linalg.norm(a, 2)", "np.linalg.trace(cube)", "np.reshape(a, 12, order='F')"],
)  # fmt: skip
def test_what_we_lack_is_a_type_error(expression, monkeypatch):
    with pytest.raises(TypeError):
        evaluate_on_the_device(expression, monkeypatch)


def test_answers_that_are_pythons():
    x = vk.asarray(ARRAYS["a"])
    assert (np.shape(x), np.ndim(x), np.size(x, 1)) == ((3, 4), 2, 4)
    assert np.allclose(x, ARRAYS["a"]) is True
    assert np.array_equal(x, x + 1) is False


@pytest.mark.parametrize("imports", ["einops, vkeinsum", "vkeinsum, einops"])
def test_einops_in_either_order(imports):
    script = f"""
        import {imports}
        print(type(einops.rearrange(vkeinsum.asarray([[1, 2]]), "i j -> j i")).__name__)
    """
    assert run_script(script) == "Tensor"


def test_numpy_is_the_only_dependency():
    script = """
        import sys
        sys.modules.update(einops=None, opt_einsum=None)
        import vkeinsum
        print(vkeinsum.asarray([1]).shape)
    """
    assert run_script(script) == "(1,)"
