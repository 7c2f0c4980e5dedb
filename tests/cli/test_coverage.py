"""`ascrig coverage`, and that its table tells the truth."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def messages(result, severity):
    return {
        finding["message"]: finding["locations"]
        for finding in result.report["findings"]
        if finding["severity"] == severity
    }


def test_headers_table_and_page_agree(user):
    check = [sys.executable, "-B", ROOT / "scripts/coverage.py", "--check", "--build", user.build]
    result = subprocess.run(check, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_list_has_a_line_for_each_api_and_a_column_for_each_chip(user):
    rows = {line.split()[0]: line.split()[1:] for line in user.run("coverage").stdout.splitlines()}
    assert rows["API"][:3] == ["910b", "910_93", "950"]
    assert rows["Tanh"][:3] == ["modelled"] * 3
    assert rows["Rint"][:3] == ["-", "-", "modelled"]
    assert rows["Conv3D"][:3] == ["absent", "absent", "-"]
    assert rows["TPipe::InitSpmBuffer"][0] == "absent"
    assert rows["Broadcast"][0] == "partly" and "constSrcInnerPad" in rows["Broadcast"]

    older = user.run("coverage", "--chip", "Ascend910B3").stdout
    assert "\nTanh " in older and "\nRint " not in older and "950" not in older.splitlines()[0]


NEEDY = """\
#include "kernel_operator.h"
#include "simt_api/asc_simt.h"
#include "generated.h"
#include "needy.h"
using namespace AscendC;
__global__ void k() {
    TPipe pipe;
    pipe.InitSpmBuffer(1024);
    AscendC::Unheard(threadIdx.x, tpyo);
    Rint(Broadcast());
#ifdef __DAV_CUBE__
    SetAippFunctions();
#endif
#if __NPU_ARCH__ == 3510
    asc_add(), asc_sync_wait();
#endif
}
"""


def test_what_a_source_needs_is_named_by_line_though_it_does_not_compile(user):
    user.write("needy.h", "// LoadImageToLocal\r\ninline void f() { AscendC::LoadImageToLocal(); }\r\n")
    result = user.run("coverage", user.write("needy.asc", NEEDY), code=4)
    assert set(messages(result, "error")) == {
        "ascrig does not model the header simt_api/asc_simt.h (SIMT)",
        "ascrig does not model LoadImageToLocal (Cube API)",
        "ascrig does not model TPipe::InitSpmBuffer (Queues and buffers)",
        "ascrig does not declare AscendC::Unheard",
        "ascrig does not model threadIdx (SIMT)",
        "ascrig does not model SetAippFunctions (Cube API)",
    }
    for place in ("needy.asc:2:", "needy.h:2:", "needy.asc:8:", "needy.asc:12:"):
        assert place in result.stderr
    warnings = "\n".join(messages(result, "warning"))
    assert "generated.h was not found" in warnings
    assert "Broadcast is partly modelled" in warnings
    assert "does not give the 910b Rint" in warnings

    newer = user.run("coverage", "needy.asc", "--chip", "950", code=4).stderr
    assert "asc_add (the C API)" in newer and "Rint\n" not in newer and "950 Rint" not in newer
    assert "asc_sync_wait (the C API)" in newer


def test_names_of_the_users_own_are_not_the_vendors(user):
    source = """\
#include "kernel_operator.h"
namespace mine::Conv3D { enum Kind { Gemm, other }; struct Te { int dim3; }; }
template <class T> T* SetAippFunctions(T* t) { return t; }
namespace AscendC { struct Helper {}; }
const char* text = "LoadImageToLocal";
int f(mine::Conv3D::Te t, AscendC::Helper) { return *SetAippFunctions(&t.dim3) + mine::Conv3D::Gemm; }
"""
    result = user.run("coverage", user.write("own.cpp", source), user.write("own.asc", source))
    assert result.report["findings"] == []
    assert "nothing is absent" in result.stderr


def test_the_projects_examples_need_nothing(user):
    assert messages(user.run("coverage", *(ROOT / "examples").glob("*/*.asc")), "error") == {}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["nowhere.asc"], "cannot read nowhere.asc"), (["."], "is no source"), (["--chip", "x"], "x")],
)
def test_bad_arguments(user, arguments, expected):
    assert expected in user.run("coverage", *arguments, code=2).stderr


CALLER = """\
#include "lib/matmul_intf.h"
using namespace AscendC;
using Type = MatmulType<TPosition::GM, CubeFormat::ND, float>;
void f(Matmul<Type, Type, Type>& matmul, LocalTensor<float> c) {
    %s;
}
"""


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_an_overload_that_is_known_to_be_missing_is_no_mistake(user, compiler):
    if shutil.which(compiler) is None:
        pytest.skip(f"needs {compiler}")
    known = user.write("known.asc", CALLER % "matmul.GetTensorC(c, 0, false, 16, 16)")
    stderr = user.run("run", known, code=4, ASCRIG_CXX=compiler).stderr
    assert "Matmul::GetTensorC with 5 arguments" in stderr and "known.asc:5" in stderr
    wrong = user.write("wrong.asc", CALLER % "Tanh<float>(c)")
    assert "no overload of Tanh takes" in user.run("run", wrong, code=2, ASCRIG_CXX=compiler).stderr


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("TensorTrait<float>().GetLayout()", "TensorTrait::GetLayout (Tensors)"),
        ("bool b = is_tensorTrait<int>::value", "is_tensorTrait (Tensors)"),
    ],
)
def test_a_build_names_what_the_table_has_as_absent(user, statement, expected):
    assert expected in user.run("run", user.write("absent.asc", CALLER % statement), code=4).stderr
