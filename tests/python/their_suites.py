"""A plugin for pytest that turns the test suites of NumPy's einsum, opt_einsum and einops on us.

`./run python-suites` runs them from where those packages are installed.
"""

import importlib
import os
import re
import weakref

import einops.tests
import numpy
import opt_einsum
import pytest
import vkeinsum

# Where we differ on purpose, which docs/python.md lists. These tests must fail.
DIFFERENCES = {
    r".*_(c?longdouble|object|object_errors|object_loop)|test_different_paths\[[gG]\]": "a dtype",
    "test_einsum_views": "results are copies",
    "test_output_order": "order='K' is row-major",
    "test_einsum_0d_out": "casting holds with optimize too",
    r"test_einsum_errors\[einsum-.*": "a lone dot is a unit axis",
    "test_subscript_range": "labels may be any integers",
    "test_path_type_input_invalid": "a wrong path is a ValueError",
}


def drive_numpy():
    numpy.einsum = vkeinsum.einsum


def drive_opt_einsum():
    """Its contractions get tensors. What it compares them with stays NumPy's."""
    module = importlib.import_module("opt_einsum.contract")
    contract = module._core_contract

    uploaded = weakref.WeakValueDictionary()

    def upload(array):
        """Shared intermediates are found by their operands' identity, and keep them alive."""
        tensor = uploaded.get(id(array)) if opt_einsum.sharing.currently_sharing() else None
        if tensor is None:
            uploaded[id(array)] = tensor = vkeinsum.asarray(array)
            weakref.finalize(tensor, id, array)
        return tensor

    def on_tensors(operands, steps, backend="auto", evaluate_constants=False, out=None, **options):
        if backend not in ("auto", "numpy") or evaluate_constants:
            return contract(operands, steps, backend, evaluate_constants, out, **options)
        result = contract([*map(upload, operands)], steps, out=out, **options)
        assert result is out or isinstance(result, vkeinsum.Tensor)
        return numpy.asarray(result)

    module._core_contract = on_tensors


def drive_einops():
    os.environ["EINOPS_TEST_BACKENDS"] = "numpy"
    backend = vkeinsum._einops.Backend()
    backend.framework_name = "numpy"  # some tests run only on frameworks that they know
    einops.tests.collect_test_backends = lambda symbolic=False, layers=False: (
        [] if symbolic or layers else [backend]
    )


def pytest_addoption(parser):
    parser.addoption("--suite", choices=["numpy", "opt_einsum", "einops"])


def pytest_configure(config):
    globals()[f"drive_{config.getoption('suite')}"]()


def pytest_collection_modifyitems(items):
    for item in items:
        for pattern, reason in DIFFERENCES.items():
            if re.fullmatch(pattern, item.name):
                item.add_marker(pytest.mark.xfail(reason=reason, strict=True))
