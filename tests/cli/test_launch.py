"""`ascrig launch`: binding tensors and values to a bare kernel."""

import shutil
import struct

import numpy as np
import pytest

SCALE = ["scale.cpp", "--blocks", "1", "--in", "x=x.npy"]
RAMP = ["typed.asc", "--kernel", "add_ramp<float,10>", "--blocks", "1"]


def scale(user, x, tiling, *more, code=0):
    np.save(user.folder / "x.npy", x)
    output = user.folder / "z.npy"
    output.unlink(missing_ok=True)
    result = user.run("launch", *SCALE, "--out", f"z=z.npy:f32[{x.size}]", "--tiling", tiling, *more, code=code)
    return np.load(output) if output.exists() else result


def ramp(values="f32[4]", optional="0", bias="0.5", count="2"):
    arguments = [f"optional={optional}", f"bias={bias}", "range.first=1", f"range.count={count}"]
    return [*RAMP, "--in", f"values={values}", "--out", "values=v.npy", *(f"--arg={one}" for one in arguments)]


def test_data_shapes_and_values_need_no_new_build(user):
    x = np.arange(6, dtype=np.float16)
    tiling = "ops::Tiling:length={},more.offsets=[{}]"
    np.testing.assert_array_equal(scale(user, x, tiling.format(6, "1,1,1")), x * 2)
    before = user.products()
    z = scale(user, x[:3], tiling.format(3, "7,-8,0x10"), "--tiling-key", "2")
    np.testing.assert_array_equal(z, [7, -6, 20])
    assert user.products() == before


def test_tiling_from_a_file(user):
    x = np.arange(4, dtype=np.int32)
    (user.folder / "tiling.bin").write_bytes(struct.pack("<If4h", 4, 0.5, 0, 0, 0, 0))
    np.testing.assert_array_equal(scale(user, x, "tiling.bin"), x / 2)
    (user.folder / "tiling.bin").write_bytes(struct.pack("<I", 4))
    assert "tiling data" in scale(user, x, "tiling.bin", code=3).stderr


def test_an_output_needs_no_file(user):
    np.save(user.folder / "x.npy", np.zeros(6, np.float16))
    before = set(user.folder.iterdir())
    user.run("launch", *SCALE, "--out", "z=f32[6]", "--tiling", "length=6")
    assert set(user.folder.iterdir()) - before <= {user.folder / "report.json"}


def test_a_stopped_launch_names_the_tensor_and_writes_nothing(user):
    result = scale(user, np.zeros(256, np.float16), "length=999", code=3)
    assert "input x" in result.stderr
    assert "the only access to x" in result.stderr


def test_workspace_follows_the_reserved_part(user):
    x = np.zeros(1, np.float16)
    assert scale(user, x, "length=1", "--tiling-key=3", "--workspace=128") == [0]
    assert "--workspace" in scale(user, x, "length=1", "--tiling-key=3", "--workspace=64", code=3).stderr


def test_template_scalars_structs_and_a_tensor_updated_in_place(user):
    np.save(user.folder / "v.npy", np.ones(4, np.float32))
    result = user.run("launch", *ramp("v.npy"))
    np.testing.assert_array_equal(np.load(user.folder / "v.npy"), [1, 1.5, 11.5, 1])
    assert result.report["launches"][0]["kernel"] == "add_ramp"


def test_a_tiling_struct_that_the_source_lacks_is_made(user):
    arguments = ["typed.asc", "-DWITH_TILING", "--kernel=undeclared_tiling", "--blocks=1", "--out=out=o.npy:f32[1]"]
    result = user.run("launch", *arguments, "--tiling", "optiling::T:count=9,shift=-2,scale=0.5,dims=[1,20]")
    assert "struct T { unsigned count; int shift; float scale; unsigned dims[2]; };" in result.stderr
    assert np.load(user.folder / "o.npy") == [27.5]


def test_a_tiling_struct_comes_from_the_projects_host_side(user):
    user.write(
        "op_host/div_tiling.h",
        """#include "register/tilingdata_base.h"
        constexpr int kRank = 2;
        BEGIN_TILING_DATA_DEF(DivTiling)
          TILING_DATA_FIELD_DEF(uint8_t, rank);  // TILING_DATA_FIELD_DEF(int, old);
          TILING_DATA_FIELD_DEF_ARR(int64_t, kRank, shape);
        END_TILING_DATA_DEF;""",
    )
    source = user.write(
        "op_kernel/div.cpp",
        """#include "kernel_operator.h"
        extern "C" __global__ __aicore__ void div(__gm__ int64_t* z, GM_ADDR tiling) {
            GET_TILING_DATA(data, tiling);
            static_assert(sizeof(OtherTiling) == 2);
            *z = sizeof(DivTiling) + data.shape[1];
        }""",
    )
    assert "--tiling 'DivTiling:rank=VALUE,shape=[VALUES]'" in user.run("run", source, code=2).stderr
    user.write("op_host/arch22/other.h", "BEGIN_TILING_DATA_DEF(OtherTiling) TILING_DATA_FIELD_DEF(int16_t, rows);")
    result = user.run("launch", source, "--blocks=1", "--out=z=z.npy:i64[1]", "--tiling=DivTiling:shape=[0,100]")
    assert (np.load(user.folder / "z.npy"), result.stderr) == ([124], "")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["typed.asc", "--blocks=1"], "it has: add_ramp<T,kStep>, undeclared_tiling"),
        (["typed.asc", "--blocks=1", "--kernel=add_ramp"], "--kernel 'add_ramp<T,kStep>'"),
        (["typed.asc", "--blocks=1", "--kernel=k; int x"], "is not a name"),
        (["typed.asc", "--blocks=0"], "--blocks"),
        ([*RAMP, "--in=values=f32[4]"], "nothing is bound to optional, bias, range"),
        ([*ramp(), "--in=y=f32[4]"], "--in y: the kernel add_ramp has no such parameter"),
        ([*ramp(), "--in=values=f32[4]"], "gives values twice"),
        ([*ramp(), "--arg=range.size=1"], "size"),
        ([*ramp(), "--arg=range.a()=1"], "NAME=VALUE"),
        ([*ramp(), "--tiling=a=1"], "no parameter left for --tiling"),
        (ramp(count="256"), "range.count has the type uint8_t, which cannot hold '256'"),
        (ramp(bias="1e6"), "cannot hold '1e6'"),
        (ramp(optional="5"), "optional is a pointer"),
        (ramp(values="f16[4]"), "points to float, but its tensor is f16[4]"),
    ],
)
def test_bad_bindings_are_named(user, arguments, expected):
    (user.folder / "v.npy").unlink(missing_ok=True)
    assert expected in user.run("launch", *arguments, code=2).report["message"]
    assert not (user.folder / "v.npy").exists()


def test_the_idioms_of_published_kernels(user):
    common = ["idioms.asc", "--blocks=1", "--out=list=list.npy:u64[4]", "--out=z=z.npy:f32[3]", "--tiling-key=5"]
    assert user.run("launch", *common, "--kernel=sqrt<0>").stdout == "0 of 1\n"
    assert np.load(user.folder / "z.npy").tolist() == [3, 1, 5]
    assert "Ceil: dst is src" in user.run("launch", *common, "--kernel=sqrt<1>").stderr


@pytest.mark.skipif(not shutil.which("clang++"), reason="g++ alone refuses it")
def test_a_template_is_found_in_the_namespace_of_its_arguments(user):
    source = user.write(
        "lookup.cpp",
        """#include "kernel_operator.h"
        __global__ __aicore__ void k(__gm__ float* z) {
            AscendC::LocalTensor<float> values(AscendC::TPosition::VECCALC, 0, 8);
            Duplicate<float>(values, 1, 8);
            *z = sqrt(half(9));
        }""",
    )
    user.run("launch", source, "--blocks=1", "--out=z=z.npy:f32[1]")
    assert np.load(user.folder / "z.npy") == [3]
