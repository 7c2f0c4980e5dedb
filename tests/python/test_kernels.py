"""Bare kernels on NumPy arrays."""

import json
import pickle
import struct
import warnings
from concurrent.futures import ThreadPoolExecutor

import ascrig
import numpy as np
import pytest
from ascrig import Out, Tiling, Workspace
from conftest import ADD, HERE, KERNELS, PRINT, RACE, READ_OUTPUT, WARN, line_of

X = np.arange(24, dtype=np.float32).reshape(4, 6)


def test_arguments_go_in_order_or_by_name(add):
    assert add.kernel.parameters == ["x", "y", "z", "bytes", "job"]
    np.testing.assert_array_equal(add(X, X + 1, Out.like(X), X.nbytes, ADD), 2 * X + 1, strict=True)
    np.testing.assert_array_equal(add(x=X, y=X, z=Out((4, 6), "f32"), bytes=np.uint32(96), job=False), 2 * X)


def random_view(random, shape):
    """Of this shape, with its axes in any order, and each stepped and perhaps reversed."""
    order = random.permutation(len(shape))
    steps = random.choice([1, 1, 2, -1, -3], len(shape))
    base = random.integers(-99, 99, [shape[axis] * abs(steps[axis]) for axis in order]).astype(np.float32)
    return base, base.transpose(np.argsort(order))[(*(slice(None, None, step) for step in steps), ...)]


def test_views_of_any_strides_are_read_and_written(add):
    random = np.random.default_rng(1)
    for _ in range(200):
        shape = tuple(random.integers(0 if random.random() < 0.1 else 1, 6, random.integers(0, 5)))
        (_, x), (_, y), (whole, z) = (random_view(random, shape) for _ in range(3))
        total = whole.sum() - z.sum() + x.sum() + y.sum()
        assert add(x, y, z, x.nbytes, ADD) is None
        np.testing.assert_array_equal(z, x + y)
        assert whole.sum() == total


@pytest.mark.parametrize(
    "y",
    [
        np.broadcast_to(np.float32(3), (4, 6)),
        X.astype(">f4"),
        np.frombuffer(b"-" + X.tobytes(), np.float32, offset=1).reshape(4, 6),
        np.rec.fromarrays([X.astype(np.int8), X])["f1"],
    ],
    ids=["broadcast", "big-endian", "unaligned", "field"],
)
def test_odd_arrays_are_read_but_a_store_to_one_is_refused(add, y):
    np.testing.assert_array_equal(add(X, y, Out.like(X), 96, ADD), X + y)
    with pytest.raises(ascrig.InvalidError, match="wrote to z, which is read-only"):
        add(X + 1, X + 1, y, 96, ADD)


def test_another_library_is_read_through_dlpack(add):
    class Foreign:
        def __dlpack__(self, **options):
            return X.__dlpack__()

    np.testing.assert_array_equal(add(Foreign(), X + 1, Out.like(X), 96, ADD), 2 * X + 1)


def test_a_tensor_passed_twice_is_one_allocation(add):
    x = X.copy()
    add(x, x, x, 96, ADD)
    np.testing.assert_array_equal(x, 2 * X)


def test_an_unchanged_view_does_not_undo_a_store_to_one_that_overlaps(add):
    line = np.arange(9, dtype=np.float32)
    add(z=line[1:], x=line[:8], y=np.ones(8, np.float32), bytes=32, job=ADD)
    assert line.tolist() == [0, 1, 2, 3, 4, 5, 6, 7, 8]
    add(z=line[1:], x=line[:8], y=np.zeros(8, np.float32), bytes=32, job=ADD)
    assert line.tolist() == [0, 0, 1, 2, 3, 4, 5, 6, 7]


def test_an_output_keeps_nothing_of_the_last_call(add):
    add(X, X + 1, Out.like(X), 96, ADD)
    assert not add(X, X + 1, Out.like(X), 0, ADD).any()
    add(X, X + 1, Out.like(X), 96, ADD)
    result = add.run(X.copy(), X + 1, Out.like(X), 96, READ_OUTPUT)
    assert [finding.rule for finding in result.findings] == ["unwritten"]


def test_findings_raise_with_their_lines_at_every_call(add):
    for _ in range(2):
        with pytest.raises(ascrig.FindingsError, match=r"\| Add\(left, left, right, count\);") as raised:
            add(X, X, Out.like(X), 96, RACE)
        (finding,) = pickle.loads(pickle.dumps(raised.value)).findings
        assert (finding.rule, finding.severity, finding.kernel, finding.count) == ("pipe-race", "error", "add", 1)
        places = [(place.file, place.line, place.role) for place in finding.locations[:2]]
        assert places == [(str(KERNELS), line_of("adds"), "write"), (str(KERNELS), line_of("stores"), "read")]
        np.testing.assert_array_equal(raised.value.result.value, 2 * X)
    assert add.run(X, X, Out.like(X), 96, ADD).findings == ()


def test_checking_can_be_turned_on_over_the_environment(add, monkeypatch, tmp_path):
    known = tmp_path / "a --no-check b.txt"
    known.write_text("")
    monkeypatch.setenv("ASCRIG_OPTIONS", f"--no-check --suppressions '{known}'")
    assert add.run(X, X, Out.like(X), 96, RACE).verdict == "clean"
    assert add.with_options(check=True).run(X, X, Out.like(X), 96, RACE).verdict == "findings"


def test_a_launch_can_be_sent_to_another_process(add):
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(add))(X, X, Out.like(X), 96, ADD), 2 * X)


def test_a_library_may_be_named_in_two_words():
    linked = ascrig.Kernel(KERNELS, flags="-l no_such_library")[1]
    with pytest.raises(ascrig.InvalidError, match="-lno_such_library"):
        linked(X, X, Out.like(X), 96, ADD)


def test_a_warning_comes_from_the_line_of_the_kernel(add):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        add(X, X, Out.like(X), 96, WARN)
    assert [(one.category, one.filename, one.lineno) for one in caught] == [
        (ascrig.FindingWarning, str(KERNELS), line_of("warns"))
    ]


def test_options_come_from_the_object_the_process_and_the_environment(add, tmp_path, monkeypatch):
    def verdict(launch):
        return launch.run(X, X, Out.like(X), 96, RACE).verdict

    listed = tmp_path / "it's known.txt"
    listed.write_text(add.run(X, X, Out.like(X), 96, RACE).findings[0].suppression)
    assert verdict(add.with_options(suppressions=listed)) == verdict(add.with_options(check=False)) == "clean"
    with ascrig.configure(check=False):
        assert (verdict(add), verdict(add.with_options(check=True))) == ("clean", "findings")
    assert verdict(add) == "findings"
    monkeypatch.setenv("ASCRIG_OPTIONS", "--no-check")
    assert verdict(add) == "clean"


def test_what_a_kernel_prints_goes_to_sys_stdout(add, capsys):
    add(X, X, Out.like(X), 96, PRINT)
    assert capsys.readouterr() == ("started with 96 bytes\n", "")


def test_threads_may_call_at_once(add):
    with ThreadPoolExecutor(4) as pool:
        sums = list(pool.map(lambda step: add(X, X + step, Out.like(X), 96, ADD), range(40)))
    np.testing.assert_array_equal(sums, [2 * X + step for step in range(40)])


def test_a_profile_has_the_time_the_page_and_the_trace(add, tmp_path):
    profile = add.profile(X, X, Out.like(X), 96, ADD)
    np.testing.assert_array_equal(profile.result.value, 2 * X)
    assert f"{profile.task_us:.2f} us modelled" in repr(profile)
    assert add.profile(X, X, Out.like(X), 96, ADD).task_us == profile.task_us > 0
    assert profile._repr_html_().count("<") == 2 and "&lt;script" in profile._repr_html_()
    profile.save(tmp_path / "trace.json")
    assert json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    with pytest.raises(ascrig.InvalidError, match=r"end it in \.html"):
        profile.save(tmp_path / "profile.png")
    assert [path.name for path in tmp_path.iterdir()] == ["trace.json"]


def test_tiling_data_is_fields_or_bytes():
    scale = ascrig.Kernel(HERE.parent / "cli/sources/scale.cpp")[1]
    x = np.arange(4, dtype=np.float32)
    fields = {"length": 4, "more": {"offsets": [10, 20, 30]}}
    assert scale(x=x, z=Out.like(x), tiling=fields).tolist() == [0, 2, 4, 6]
    assert scale(x=x, z=Out.like(x), tiling=Tiling(fields, key=2)).tolist() == [10, 22, 34, 16]
    packed = Tiling(struct.pack("If4h", 3, 0.5, 0, 0, 0, 0), key=3)
    assert scale(x=x, z=Out.like(x), workspace=Workspace(128), tiling=packed).tolist() == [0, 0.5, 1, 0]
    with pytest.raises(ascrig.FindingsError, match="out-of-bounds"):
        scale(x=x, z=Out.like(x), workspace=Workspace(124), tiling=packed)


def test_an_edit_is_built_and_a_bad_source_is_named(tmp_path):
    source = tmp_path / "my kernel.asc"
    start = '\ufeff#include "kernel_operator.h"\r\n__global__ __vector__ void put(__gm__ int* z) {'
    source.write_text(start + "*z = VALUE; }")
    put = ascrig.Kernel(source, defines={"VALUE": 7})[1]
    assert put(z=Out(1, np.int32)) == [7]
    source.write_text(start + "*z = missing; }")
    with pytest.raises(ascrig.InvalidError, match="kernel.asc:2.*missing"):
        put(z=Out(1, np.int32))
    source.write_text(start + "Simt::GetThreadIdx(); }")
    with pytest.raises(ascrig.UnsupportedError, match="Simt|SIMT"):
        put(z=Out(1, np.int32))
    source.unlink()
    with pytest.raises(ascrig.InvalidError, match="cannot read .*my kernel.asc"):
        put(z=Out(1, np.int32))


@pytest.mark.parametrize(
    "call, error, words",
    [
        (lambda add: add(X, X, X, 96, 0, 0), TypeError, "takes 5 arguments"),
        (lambda add: add(X, x=X), TypeError, "x twice"),
        (lambda add: add(X, X, X, "96", 0), TypeError, "bytes cannot be a str"),
        (lambda add: add(**{"x; y": 1}), TypeError, "not the name of a parameter"),
        (lambda add: add(X, X), ascrig.InvalidError, "bound to z, bytes, job of the kernel add: give each a tensor"),
        (lambda add: add(X, X, Out.like(X), -1, 0), ascrig.InvalidError, "bytes"),
        (lambda add: add(X, X, Out(4), 96, 0), ascrig.InvalidError, "needs a shape and a type"),
        (lambda add: add(X, X, Out(1 << 50, "f32"), 96, 0), ascrig.InvalidError, "exceeds"),
        (lambda add: add(X.astype(object), X, X, 96, 0), ascrig.InvalidError, "x: the type object"),
        (lambda add: add.kernel[0], ascrig.InvalidError, "1 to 65535 blocks"),
        (lambda add: add.with_options(chips="950"), TypeError, "no option 'chips'"),
        (lambda add: add.with_options(chip="310")(X, X, X, 0, 0), ascrig.InvalidError, '"310" is not a chip'),
        (lambda add: add.with_options(suppressions="none")(X, X, X, 0, 0), ascrig.InvalidError, "none"),
        (lambda add: ascrig.Kernel(KERNELS, "a\0b")[1](x=X), ascrig.InvalidError, "NUL"),
    ],
)
def test_bad_arguments_are_named(add, call, error, words):
    with pytest.raises(error, match=words):
        call(add)
