"""PyTorch's tensors, and operators as its custom ops."""

import ascrig
import numpy as np
import pytest
from ascrig import Operator, Out
from conftest import ADD, PROJECT

torch = pytest.importorskip("torch", minversion="2.4")
from ascrig.torch import custom_op  # noqa: E402

X = torch.arange(64.0).reshape(4, 16)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32, torch.int32])
def test_strided_tensors_come_back_as_tensors(dtype):
    x, y = X.to(dtype).t()[1::2], X.to(dtype)[0, :4].expand(3, 1, 4)
    torch.testing.assert_close(Operator("add")(x, y), x + y, rtol=0, atol=0)


def test_bfloat16_of_numpy_is_that_of_ml_dtypes():
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x = np.linspace(0, 3, 7).astype(bfloat16)[::-1]
    product = Operator("mul")(x, x)
    assert (product.dtype, product.tolist()) == (bfloat16, (x * x).tolist())


def test_a_kernel_writes_through_a_view_and_reads_parameters_and_negated_views(add):
    whole = torch.zeros(16, 8)
    add(torch.nn.Parameter(X), torch.complex(X, 3 * X).conj().imag, whole[:, 4:].t(), 256, ADD)
    torch.testing.assert_close(whole, torch.cat([torch.zeros(16, 4), -2 * X.t()], 1))
    assert add(X.numpy(), X.numpy(), Out((4, 16), torch.float32), 256, ADD).equal(2 * X)
    with pytest.raises(ascrig.InvalidError, match="x: a tensor must be dense"):
        add(X.to_sparse(), X, X, 256, ADD)


def test_an_operator_brings_its_schema():
    custom_op("rig::affine", Operator("affine", PROJECT))
    assert (
        str(torch.ops.rig.affine.default._schema)
        == "rig::affine(Tensor x, Tensor? bias=None, float? scale=None) -> Tensor"
    )
    assert torch.ops.rig.affine(X).equal(2 * X)
    assert torch.ops.rig.affine(X, X, scale=4).equal(5 * X)
    assert torch.ops.rig.affine(X.to("meta")).shape == X.shape


def test_an_updated_input_is_declared_so():
    op = custom_op("rig::keyed", Operator("keyed", PROJECT))
    state = torch.tensor([1, 2], dtype=torch.int32)
    assert op(state, 10) is None and state.tolist() == [11, 6]
    torch.library.opcheck(op, (state, 10), test_utils=("test_schema", "test_faketensor"))


def test_a_schema_or_a_function_serves_the_others_under_torch_compile(add):
    def twice(x: torch.Tensor) -> torch.Tensor:
        return add(x, x, Out.like(x), x.numel() * 4, ADD)

    custom_op("rig::twice", twice)
    custom_op("rig::axpy", ascrig.fuse("z = a * x + y"), "axpy(Tensor x, Tensor y, float a=3) -> Tensor")
    compiled = torch.compile(
        lambda x: torch.ops.rig.axpy(torch.ops.rig.twice(x), x) + 1, backend="eager", fullgraph=True
    )
    assert compiled(X).equal(7 * X + 1)
    with pytest.raises(TypeError, match="needs a schema"):
        custom_op("rig::bare", add)
