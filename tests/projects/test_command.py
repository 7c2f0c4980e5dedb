"""`ascrig op NAME --project DIR`."""

import json

import numpy as np
import pytest

ECHO = "echo --out seen=seen.npy:i64[64] --attr flag=true --value axes=[-4,8]"


def save(desk, **arrays):
    for name, array in arrays.items():
        np.save(desk.folder / f"{name}.npy", array)


def load(desk, name):
    return np.load(desk.folder / f"{name}.npy")


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_each_column_has_its_own_kernel(desk, dtype):
    x, bias = np.random.default_rng(1).integers(-50, 50, (2, 4, 8)).astype(dtype)
    save(desk, x=x, bias=bias)
    result = desk.op("Affine --in x=x.npy --in bias=bias.npy --attr scale=0.5 --out y=y.npy --explain")
    np.testing.assert_array_equal(load(desk, "y"), x * dtype(0.5) + bias, strict=True)
    assert "auto-sync is on, from the default" in result.stderr
    assert f"workspace: {(16 << 20) + 4096} bytes" in result.stderr
    assert [(one["kernel"], one["blocks"]) for one in result.report["launches"]] == [("affine", 1)]

    desk.op("affine --in x=x.npy --out y=y.npy")
    np.testing.assert_array_equal(load(desk, "y"), 2 * x)


def test_an_output_with_no_file_is_summarised(desk):
    assert desk.op("affine --in x=f32[2,8]").stdout.startswith("y: f32[2,8]\n  values:")


def test_empty_outputs_need_no_launch(desk):
    assert desk.op("affine --in x=f32[0,8] --out y=y.npy").report["launches"] == []
    assert load(desk, "y").shape == (0, 8)


def test_a_race_is_named_by_its_line_and_options_follow_the_chip(desk):
    result = desk.op("affine --in x=f32[16] -DFORGETS_TO_WAIT --chip 950", code=3)
    assert "auto-sync is off, from project/CMakeLists.txt:" in result.stderr
    [race] = result.report["findings"]
    lines = (desk.project / "op_kernel/affine.cpp").read_text().splitlines()
    assert race["rule"] == "pipe-race"
    assert {lines[place["line"] - 1].split("(")[0].strip() for place in race["locations"]} >= {"DataCopy", "Muls"}


def test_lists_values_attributes_and_a_shape_from_the_kernel(desk):
    save(desk, a=np.full((2, 3), 11, np.int32), b=np.int32(22))
    desk.op(ECHO + " --in parts=a.npy --in parts=b.npy --out filled=filled.npy:i32[3]")
    assert load(desk, "seen").tolist() == [70, 3, -4, 8, 1, ord("s"), 5, 6, 9, 2, 11, 0, 22]
    assert load(desk, "filled").tolist() == [-3, -3, -3]

    desk.op(ECHO + " --in weight=f16[7,2] --attr mode=max --attr sizes=[] --attr default=-1")
    assert load(desk, "seen").tolist() == [70, 2, -4, 8, 2, 7, 7, 1, ord("m"), -1]


@pytest.mark.parametrize(("form", "rows"), [("NZ", 48), ("NZ[40,20]", 40)])
def test_a_format_chooses_its_column(desk, form, rows):
    desk.op(ECHO + f" --in weight=f16[2,3,16,16] --format weight={form}")
    assert load(desk, "seen").tolist()[:8] == [70, -1, 2, -4, 8, 29, rows, 2]


@pytest.mark.parametrize(("dtype", "tile"), [(np.int32, 12), (np.int64, 40)])
def test_the_key_gives_template_arguments_and_the_kind_of_kernel(desk, dtype, tile):
    save(desk, state=np.array([100, 200], dtype))
    desk.op(f"keyed --in state=state.npy --out state=after.npy --attr tile={tile}")
    assert load(desk, "after").tolist() == [100 + tile, 200 + np.dtype(dtype).itemsize]


@pytest.mark.parametrize("ranks", [1, 8])
def test_ranks_form_the_group(desk, ranks):
    inputs = np.random.default_rng(2).integers(-999, 999, (ranks, 5), dtype=np.int32)
    save(desk, **{f"x{rank}": inputs[rank] for rank in range(ranks)})
    desk.op(f"sum_of_ranks --ranks {ranks} --in x=x{{rank}}.npy --out y=y{{rank}}.npy")
    for rank in range(ranks):
        np.testing.assert_array_equal(load(desk, f"y{rank}"), inputs.sum(0))


def test_one_summary_serves_all_ranks(desk):
    save(desk, x0=np.full(16, 1, np.float32), x1=np.array([4] * 15 + [np.nan], np.float32))
    assert desk.op("affine --ranks 2 --in x=x{rank}.npy").stdout.splitlines() == [
        "y of ranks 0-1: f32[16]",
        "  values on rank 0: 2 2 2 2 2 2 ...",
        f"  min 2, max 8, mean {(16 * 2 + 15 * 8) / 31:.7g}",
        "  NaN or infinite: 1 of 32",
    ]
    assert "values on each: 2 2" in desk.op("affine --ranks 2 --in x=x0.npy").stdout
    save(desk, x1=np.full(32, 4, np.float32))
    apart = desk.op("affine --ranks 2 --in x=x{rank}.npy").stdout.splitlines()
    assert apart[::3] == ["y of rank 0: f32[16]", "y of rank 1: f32[32]"]


def test_random_inputs_differ_by_rank(desk):
    desk.op("affine --ranks 2 --in x=f32[16] --out y=y{rank}.npy")
    assert not np.any(load(desk, "y0") == load(desk, "y1"))


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("softmax", 2, "only Affine, Echo, Keyed, SumOfRanks"),
        ("affine", 2, "the input x is missing"),
        ("affine --in z=f32[16]", 2, "no such tensor, only x, bias"),
        ("affine --in x=f32[16] --in x=f32[16]", 2, "x is given twice"),
        ("affine --in x=i32[16]", 2, "does not support x i32. Its definition has:\n  x f16, y f16\n  x f32, y f32"),
        ("affine --in x=f32[16] --in bias=f16[16]", 2, "does not support x f32, bias f16"),
        ("affine --in x=f32[1,1,16,16] --format x=NZ", 2, "does not support x f32 FRACTAL_NZ"),
        ("affine --in x=f32[16] --format x=XY", 2, '"XY" is no format'),
        ("affine --in x=f32[16] --format bias=ND", 2, "there is no --in bias"),
        ("affine --in x=f32[16] --format y=NZ[4,4]", 2, "give --out y its type and shape too"),
        ("sum_of_ranks --in x=i32[8] --attr group=world", 2, "this command makes and names the group"),
        ("affine --in x=f32[16] --attr scale=big", 2, '--attr scale: "big" is not a number'),
        ("affine --in x=f32[16] --attr size=1", 2, "no such attribute, only scale"),
        ("affine --in x=f32[16] --attr scale:int=1", 2, "scale is declared, so it takes no type"),
        ("affine --in x=f32[16] --attr size:long=1", 2, "--attr size:long: the type is not bool, int"),
        ("affine --in x=f32[3]", 1, "the tiling of Affine refused the call"),
        ("affine --in x=f32[16] --ranks 9", 2, "not a number from 1 to 8"),
        ("affine --in x=f32[16] --ranks 2", 2, "each rank needs a file of its own"),
        ("affine --in x=f32[16] --path ub", 2, "--path is for the built-in operators"),
        ("echo --value axes=1", 2, "the attribute flag is missing"),
        ("echo --value axes=0.5 --attr flag=0", 2, "0.5 cannot be held in i64"),
        ("echo --value axes=1 --attr flag=0", 2, "no InferShape to tell the shape of seen"),
        ("keyed --in state=i32[2] --attr tile=13", 1, "kTile is 13, which is not among its declared values"),
        ("keyed --in state=i32[2] --attr tile=50", 1, "no ASCENDC_TPL_ARGS_SEL allows (3, 50, 0)"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_the_output(desk, words, code, message):
    desk.write("kept.npy", "as it was")
    output = " --out y=kept.npy" if words.startswith("affine") else ""
    assert message in desk.op(words + output, code).stderr
    assert (desk.folder / "kept.npy").read_text() == "as it was"


def test_folders_that_are_no_project(desk):
    assert "is not a folder" in desk.op("affine", 2, project="nowhere").stderr
    desk.write("bare/notes.cpp", "int main() {}")
    assert "no source in it has an OP_ADD" in desk.op("affine", 2, project="bare").stderr
    assert "--attr needs --project" in desk.shell("ascrig op add --attr k=1", 2).stderr


STAMP_HOST = """
#include "register/op_def_registry.h"
#include "shared/blocks.h"
static ge::graphStatus tile(gert::TilingContext* context) { return context->SetBlockDim(shared_blocks()); }
struct Stamp : ops::OpDef {
    Stamp(const char* name) : OpDef(name) {
        Output("y").DataType({ge::DT_INT32});
        ops::OpAICoreConfig config;
        config.ExtendCfgInfo("opFile.value", "stamp_apt");
        AICore().SetTiling(tile).AddConfig("ascend910b").AddConfig("ascend950", config);
    }
};
OP_ADD(Stamp);
"""
STAMP_KERNEL = """
#include "../other/value.h"
extern "C" __global__ __aicore__ void {}(GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {{
    *reinterpret_cast<int*>(y) = kValue + {};
}}
"""


@pytest.mark.parametrize(
    ("count", "message"),
    [(1, "(SIGABRT) at "), (2, "an uncaught exception"), (3, "called exit"), (4, "threw an exception: four")],
)
def test_a_tiling_that_ends_the_process_has_failed(desk, count, message):
    ending = """switch (context->GetOutputShape(0)->GetOriginShape()[0]) {
        case 1: abort(); case 2: throw 2; case 3: exit(0); default: throw std::runtime_error("four"); }"""
    host = STAMP_HOST.replace('"shared/blocks.h"', "<stdexcept>")
    desk.write("ends/op_host/stamp.cpp", host.replace("return context->SetBlockDim(shared_blocks());", ending))
    desk.write("ends/op_kernel/stamp.cpp", "")
    assert message in desk.op(f"stamp --out y=never.npy:i32[{count}]", 1, project="ends").report["message"]
    assert not (desk.folder / "never.npy").exists()


def test_one_folder_of_a_tree(desk):
    configuration = [{"name": "Stamp", "compute_units": ["ascend950"], "auto_sync": False}]
    options = "set(MORE -DADDED=1)\r\nadd_ops_compile_options(OP_NAME Stamp COMPUTE_UNIT Ascend910B1\r\n"
    files = {
        "CMakeLists.txt": "message(FATAL_ERROR needs CANN)",
        "scripts/kernel/binary_config/ascendc_config.json": json.dumps(configuration),
        "common/inc/shared/blocks.h": "int shared_blocks();",
        "common/src/blocks.cpp": "int shared_blocks() { return 1; }",
        "common/src/unrelated.cpp": "#error not needed",
        "math/other/op_kernel/value.h": "constexpr int kValue = 40;",
        "math/stamps/op_host/CMakeLists.txt": f"\ufeff# \u4e2d\r\n{options} OPTIONS --cce-auto-sync=off ${{MORE}})",
        "math/stamps/op_host/stamp_def.cpp": STAMP_HOST,
        "math/stamps/op_host/arch31/stamp_tiling.cpp": "#error another chip's",
        "math/stamps/op_host/op_api/aclnn_stamp.cpp": "#error not needed",
        "math/stamps/op_kernel/stamp.cpp": "// \u4e2d".encode("gbk") + STAMP_KERNEL.format("stamp", "ADDED").encode(),
        "math/stamps/op_kernel/stamp_apt.cpp": STAMP_KERNEL.format("stamp", 2),
    }
    for name, text in files.items():
        desk.write("tree/" + name, text)
    origins = {"910b": "op_host/CMakeLists.txt:3", "950": "ascendc_config.json"}
    for expected, (chip, origin) in enumerate(origins.items(), 41):
        result = desk.op(f"stamp --chip {chip} --out y=y.npy:i32[1]", project="tree/math/stamps")
        assert load(desk, "y").tolist() == [expected]
        assert "auto-sync is off, from tree/" in result.stderr and origin in result.stderr
        assert "the folder of Stamp is called stamps" in result.stderr

    faults = [
        (STAMP_KERNEL.format("stamp_kernel", 0), 2, "must be called stamp, and this source defines stamp_kernel"),
        (STAMP_KERNEL.format("stamp", 0).replace("GM_ADDR workspace,", ""), 2, "calls for 3: y, workspace, tiling"),
        ("#include <simt_api/asc_simt.h>", 4, "simt_api/asc_simt.h"),
    ]
    for text, code, message in faults:
        desk.write("tree/math/stamps/op_kernel/stamp.cpp", text)
        result = desk.op("stamp --out y=y.npy:i32[1] --cce-auto-sync=on", code, project="tree/math/stamps")
        assert message in result.report["message"]
        assert "auto-sync is on, from --cce-auto-sync" in result.stderr
