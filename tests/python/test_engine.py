"""Plans, gradients, devices, tuning and files."""

import math
import os

import numpy as np
import pytest
import vkeinsum as vk
from support import assert_same, run_script, small

A, B, C = small(3, 4), small(4, 5), small(5, 2)


def test_the_shape_of_an_index_stands_for_integers():
    plan = vk.plan("[@b]j,t->tj", A.shape, (2,), dtype="float32")
    np.testing.assert_array_equal(plan(A, np.array([2, 0])), A[[2, 0]], strict=True)


def test_a_plan_of_shapes_runs_on_arrays_and_tensors():
    plan = vk.plan("ij,jk,kl->il", (3, 4), B, (5, 2), dtype="float32", path=[(0, 1), (0, 1)])
    assert plan.results == [((3, 2), vk.float32)]
    assert plan.multiply_adds == sum(step.multiply_adds for step in plan.steps) == 60 + 30
    assert vk.plan("ij,jk,kl->il", A, B, C).multiply_adds == 40 + 24
    np.testing.assert_array_equal(plan(A, B, C), A @ B @ C, strict=True)
    assert_same(plan(A, vk.asarray(B), C), A @ B @ C)
    assert_same(plan(A, B, C, out=vk.zeros((3, 2), "float32")), A @ B @ C)
    with pytest.raises(ValueError, match="shape"):
        plan(A, B, B)
    with pytest.raises(ValueError, match="3 operands"):
        plan(A)


def test_ranges_of_slices_combine():
    plan = vk.plan(A, [0, 1], B, [1, 2], min_slices=2, memory_limit=math.inf)
    parts = plan(A, B, slices=range(1)), plan(A, B, slices=range(1, plan.slices))
    np.testing.assert_array_equal(vk.einsum(plan.combine_spec, *parts), A @ B)


def test_work_beyond_a_limit_is_explained_and_refused():
    arguments = "ik,kj->ij", (1000, 1000), (1000, 1000)
    text = vk.explain(*arguments, work_limit=1e6)
    assert "multiply-adds: 1e+09" in text
    assert "cannot run" in text
    with pytest.raises(MemoryError, match="memory limit"):
        vk.plan(*arguments, memory_limit=1000).check()


def test_gradients():
    weights = small(3, 5)
    value, (left, right) = vk.gradient("ik,kj->ij", A, B, cotangent=weights)
    for actual, expected in (value, A @ B), (left, weights @ B.T), (right, A.T @ weights):
        np.testing.assert_array_equal(actual, expected, strict=True)
    plan = vk.plan("ik,kj->ij", A, B, gradients=[1, 0])
    assert_same(plan(vk.asarray(A), B, cotangent=weights).gradients[0], A.T @ weights)
    (only,) = vk.gradient("ij,ij->", A.astype("int32"), vk.asarray(A), cotangent=2).gradients
    assert_same(only, 2 * A)
    with pytest.raises(ValueError, match="cotangent"):
        vk.gradient("ik,kj->ij", A, B)
    with pytest.raises(IndexError):
        vk.gradient("ik,kj->", A, B, of=2)


def test_a_device_of_ones_own():
    device = vk.Device()
    x = vk.asarray(A, device=device)
    assert device.statistics().used_bytes >= A.nbytes
    with pytest.raises(ValueError, match="device"):
        x + vk.asarray(A)
    assert_same(x.to_device(vk.get_device()) + vk.asarray(A), 2 * A)
    del x
    device.trim()
    assert device.statistics().used_bytes == 0
    assert device.info.name in [each.name for each in vk.devices()]
    with pytest.raises(RuntimeError, match="no device 'd99'"):
        vk.get_device("d99")


def test_tuning(tmp_path):
    script = """
        import vkeinsum as vk
        (case,) = vk.tune("ij->i", np.ones((512, 512), "float32"), max_seconds=0.01)
        vk.reset_tuning()
        print(case.spec, case.shapes, case.dtype, case.tuned_seconds > 0)
    """
    environment = {**os.environ, "VKE_CACHE_DIR": str(tmp_path)}
    assert run_script(script, env=environment) == "ij->i 512x512 float32 True"


def test_npy(tmp_path):
    path = tmp_path / "a.npy"
    with pytest.raises(FileNotFoundError):
        vk.load_npy(path)
    vk.save_npy(path, vk.asarray(A))
    np.testing.assert_array_equal(np.load(path), A, strict=True)
    with pytest.raises(FileExistsError):
        vk.save_npy(path, B)
    vk.save_npy(path, B, overwrite=True)
    assert_same(vk.load_npy(path, shared=True), B)
    assert_same(vk.load_npy(str(path), dtype=bool), B != 0)
    (tmp_path / "b.npy").write_text("no array")
    with pytest.raises(OSError, match="NPY"):
        vk.load_npy(tmp_path / "b.npy")


def test_npz(tmp_path):
    np.savez(tmp_path / "theirs.npz", a=A, größe=B, text=np.array(["x"]))
    members = vk.list_npz(tmp_path / "theirs.npz").members
    assert members["a"] == ((3, 4), vk.float32, "float32", None)
    assert members["text"].dtype is None
    with pytest.raises(TypeError, match="text"):
        vk.load_npz(tmp_path / "theirs.npz", ["text"])
    with pytest.warns(UserWarning, match="'text' is left out"):
        assert list(vk.load_npz(tmp_path / "theirs.npz")) == ["a", "größe"]
    vk.save_npz(
        tmp_path / "ours.npz", vk.load_npz(tmp_path / "theirs.npz", ["größe"]), compress=True
    )
    np.testing.assert_array_equal(np.load(tmp_path / "ours.npz")["größe"], B, strict=True)


def test_safetensors(tmp_path):
    path = tmp_path / "model.safetensors"
    vk.save_safetensors(path, {"a": vk.asarray(A, vk.bfloat16), "b": B}, metadata={"by": "us"})
    assert vk.list_safetensors(path).metadata == {"by": "us"}
    assert vk.load_safetensors(path)["a"].dtype is vk.bfloat16
    assert_same(vk.load_safetensors(path, "a", dtype="float32")["a"], A)
