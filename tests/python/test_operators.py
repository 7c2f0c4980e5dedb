"""Built-in operators, operator projects and fused expressions on NumPy arrays."""

import ascrig
import numpy as np
import pytest
from ascrig import Operator, Out
from conftest import PROJECT

RANDOM = np.random.default_rng(2)
X = RANDOM.integers(-9, 9, (4, 16)).astype(np.float32)


@pytest.mark.parametrize("chip", ["910b", "950"])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int32])
def test_a_built_in_operator_broadcasts(chip, dtype):
    x, y = X.astype(dtype).T[:, None], X[:3, :4].astype(dtype)
    np.testing.assert_array_equal(Operator("maximum", chip=chip)(x, y), np.maximum(x, y), strict=True)


def test_an_output_can_be_a_tensor_of_the_caller():
    z = np.zeros((16, 4), np.float32).T
    assert Operator("mul")(X, np.float32(3), z=z) is z
    np.testing.assert_array_equal(z, 3 * X)


def test_a_fused_operator_takes_and_gives_lists():
    shards = [RANDOM.integers(-2, 3, (16, 256)).astype(np.float16) for _ in range(2)]
    weight = RANDOM.integers(-2, 3, (256, 32)).astype(np.float16)
    op = Operator("all_gather_matmul", ranks=2)
    for _ in range(2):
        y, gathered = op(shards, weight)
        np.testing.assert_array_equal(gathered, [np.vstack(shards)] * 2)
        np.testing.assert_array_equal(y, [np.vstack(shards).astype(np.float32) @ weight] * 2)
        shards.reverse()
    with pytest.raises(ascrig.InvalidError, match="256"):
        op([X.astype(np.float16)] * 2, X.T.astype(np.float16))


def test_a_project_takes_inputs_and_then_attributes():
    affine = Operator("Affine", PROJECT)
    assert [(one.name, one.presence, one.kind) for one in affine.inputs + affine.attributes] == [
        ("x", "required", "Tensor"),
        ("bias", "optional", "Tensor"),
        ("scale", "optional", "float"),
    ]
    np.testing.assert_array_equal(affine(X), 2 * X)
    np.testing.assert_array_equal(affine(X, None, 0.5), X / 2)
    with pytest.raises(ascrig.FailedError, match="[Tt]iling"):
        affine(X[0, :5])
    np.testing.assert_array_equal(affine(X.T, bias=X.T, scale=3), 4 * X.T)


def test_an_output_with_the_name_of_an_input_updates_it():
    state = np.array([1, 9, 2], np.int32)[::2]
    assert Operator("keyed", PROJECT)(state, tile=10) is state
    assert state.base.tolist() == [11, 9, 6]


def test_ranks_cannot_update_one_tensor():
    state = np.array([1, 2], np.int32)
    keyed = Operator("keyed", PROJECT, ranks=2)
    with pytest.raises(ascrig.InvalidError, match="several ranks wrote to state"):
        keyed(state, tile=10)
    assert state.tolist() == [1, 2]
    assert [one.tolist() for one in keyed([state, state + 1], tile=10)] == [[11, 6], [12, 7]]


def test_lists_values_optional_outputs_and_shapes_from_the_kernel():
    echo = Operator("echo", PROJECT)
    parts = [np.full((2, 2), 41, np.int32), np.full(3, 42, np.int32)]
    seen, filled = echo(parts, axes=[3, 1], flag=True, sizes=(7,), seen=Out(64, "i64"))
    assert (seen[1:].tolist(), filled) == ([3, 3, 1, 1, ord("s"), 7, 9, 2, 41, 1, 42], None)
    assert echo(parts, axes=[0], flag=False, seen=Out(64, "i64"), filled=Out(2, "i32"))[1].tolist() == [-3, -3]
    with pytest.raises(ascrig.InvalidError, match=r"as in seen=ascrig.Out\(shape, dtype\)"):
        echo(parts, axes=[0], flag=False)


@pytest.mark.parametrize("ranks", [1, 3])
def test_ranks_of_a_project_form_its_group(ranks):
    x = [np.arange(8, dtype=np.int32) * 10**rank for rank in range(ranks)]
    np.testing.assert_array_equal(Operator("sum_of_ranks", PROJECT, ranks=ranks)(x), [sum(x)] * ranks)


def test_one_kernel_serves_every_value_of_a_named_size():
    fused = ascrig.fuse(
        """
        total = sum(x * b, axis=1)
        z = total + step
        """,
        shapes={"x": ("S", 16)},
        outputs=["total"],
    )
    for rows in (4, 1, 0):
        outputs = fused.run(x=X[:rows], b=X[0], step=-1.5).check().outputs
        np.testing.assert_array_equal(outputs["total"], X[:rows] @ X[0], strict=True)
        np.testing.assert_array_equal(outputs["z"], X[:rows] @ X[0] - 1.5)
    with pytest.raises(ascrig.InvalidError, match=r"x has the shape \(4, 8\), which is not \('S', 16\)"):
        fused(x=X[:, :8], b=X[0], step=1)


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda: Operator("plus")(X, X), ascrig.InvalidError, 'no operator "plus"'),
        (lambda: Operator("add")(X), TypeError, "add needs y"),
        (lambda: Operator("add")(X, X, w=1), TypeError, "no parameter w, only x, y, z"),
        (lambda: Operator("add")(X, 1), ascrig.InvalidError, "two tensors"),
        (lambda: Operator("add")(X, X.T), ascrig.InvalidError, "do not broadcast"),
        (lambda: Operator("add")(X, X, z=X.T.copy()), ascrig.InvalidError, r"\[16,4\]"),
        (lambda: Operator("add")([X], X), ascrig.InvalidError, "give the operator ranks="),
        (lambda: Operator("add", ranks=2)(X, X), ascrig.InvalidError, "one rank"),
        (lambda: Operator("add", formats={"x": "NZ"}), ascrig.InvalidError, "for an operator project"),
        (lambda: Operator("add", defines={"N": 1}), ascrig.InvalidError, "for an operator project"),
        (lambda: Operator("add", ranks=9), ascrig.InvalidError, "1 to 8 ranks"),
        (lambda: Operator("add", PROJECT / "none")(X), ascrig.InvalidError, "none"),
        (lambda: Operator("sum_of_ranks", PROJECT, ranks=2)([X]), ascrig.InvalidError, "a list of 1"),
        (lambda: Operator("sum_of_ranks", PROJECT)(X, "world"), ascrig.InvalidError, "joined no group 'world'"),
        (lambda: ascrig.fuse("z = x +")(x=X), ascrig.InvalidError, "expression:1"),
        (lambda: ascrig.fuse("z = -x", shapes={"X": ("S", 16)})(x=X), ascrig.InvalidError, "shapes= names X"),
        (lambda: ascrig.fuse("z = -x")(X), TypeError, "by name"),
        (lambda: ascrig.fuse("z = -x")(x=X.astype(np.float64)), ascrig.Error, "float64|f64"),
    ],
)
def test_bad_calls_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
