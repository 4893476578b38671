import subprocess
import sys
import textwrap

import numpy as np
import vkeinsum as vk


def small(*shape, dtype="float32"):
    """Small whole numbers, with which every order of a sum gives the same bits."""
    generator = np.random.default_rng([len(shape), *shape])
    return generator.integers(-3, 4, shape).astype(dtype)


def assert_same(actual, expected):
    """A tensor with NumPy's shape, dtype and elements."""
    assert isinstance(actual, vk.Tensor)
    assert (actual.shape, actual.dtype) == (np.shape(expected), expected.dtype)
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)


def assert_close(actual, expected):
    assert isinstance(actual, vk.Tensor)
    np.testing.assert_allclose(np.asarray(actual), expected, rtol=2e-6, atol=1e-6, strict=True)


def run_script(script, **options):
    """What a new interpreter prints, which must end well and say nothing else."""
    source = "import numpy as np\n" + textwrap.dedent(script)
    done = subprocess.run(
        [sys.executable, "-c", source], capture_output=True, text=True, timeout=120, **options
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()
