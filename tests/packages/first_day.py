"""What a new user's tests do with the Python package. An installed one runs this, with its own pytest plug-in."""

import ascrig
import numpy as np
import pytest

RANDOM = np.random.default_rng(0)


def whole_numbers(*shape):
    return RANDOM.integers(-2, 3, shape).astype(np.float16)


def test_a_kernel():
    x, y = RANDOM.normal(size=(2, 5000)).astype(np.float32)
    z = ascrig.Kernel("add/add.asc")[2](x=x, y=y, z=ascrig.Out(x.shape, x.dtype), length=x.size)
    np.testing.assert_array_equal(z, x + y)


def test_an_operator_on_two_ranks():
    x1, x2 = [whole_numbers(16, 256) for _ in range(2)], [whole_numbers(256, 32) for _ in range(2)]
    y, _ = ascrig.Operator("all_gather_matmul", ranks=2)(x1=x1, x2=x2)
    np.testing.assert_array_equal(y, [np.concatenate(x1) @ weight for weight in x2])


def test_a_fused_expression():
    x, b = RANDOM.normal(size=(8, 64)).astype(np.float32), RANDOM.normal(size=64).astype(np.float32)
    np.testing.assert_allclose(ascrig.fuse("z = tanh(x + b)")(x=x, b=b), np.tanh(x + b), atol=1e-6)


def test_the_plug_in_is_found(pytestconfig: pytest.Config):
    assert pytestconfig.pluginmanager.has_plugin("ascrig")
