"""Sources that are compiled once for each kind of core, and the DT_* names."""

import shutil

import numpy as np
import pytest

BOTH_SIDES = "once\n210 120 120\n213 123 123\n"


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_each_kind_of_core_runs_its_own_compilation(user, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    assert user.run("run", "two_sides.asc", ASCRIG_CXX=compiler).stdout == BOTH_SIDES


def test_a_finding_on_the_cube_side_names_its_line(user):
    lines = (user.folder / "two_sides.asc").read_text().splitlines()
    (finding,) = user.run("run", "two_sides.asc", "-DSTRAY", code=3).report["findings"]
    assert "the stray store" in lines[finding["locations"][0]["line"] - 1]


def test_launch_reaches_the_cube_side_and_follows_its_headers(user):
    header = (user.folder / "cube_only.h").read_text()
    for value in ("300", "200"):
        user.write("cube_only.h", header.replace("200", value))
        user.run("launch", "two_sides.asc", "--kernel", "plain", "--blocks", "1", "--out", "out=out.npy:i32[1]")
        assert np.load(user.folder / "out.npy")[0] == int(value)


def test_a_device_function_that_would_lose_its_cube_side_is_refused(user):
    helper = user.write("helper.asc", "int side() {\n#ifdef __DAV_CUBE__\nreturn 1;\n#endif\nreturn 2;\n}")
    assert "helper.asc:1" in user.run("run", helper, "two_sides.asc", code=4).stderr


def test_type_names_are_numbers_to_the_preprocessor_and_enumerators_to_the_host(user):
    source = """
        #include "tiling/tiling_api.h"
        #if ORIG_DTYPE_X == DT_FLOAT16 || ORIG_DTYPE_X != DT_BF16
        #error
        #endif
        static_assert(DT_INT8 == 2 && int(matmul_tiling::DataType::DT_BFLOAT16) == 27);
        namespace ge { constexpr DataType kWide = DT_INT64; }
        using ge::DT_BOOL;
        constexpr ge::DataType kNarrow = DT_BOOL;
        namespace own { enum DataType { DT_INT32 = 70, DT_FLOAT }; }
        using namespace own;
        constexpr DataType kType = DT_FLOAT;
        static_assert(kType == 71 && int(matmul_tiling::DataType::DT_FLOAT) == 0);
        using namespace ge;
        constexpr ge::DataType kHalf = DT_FLOAT16;
        int main() {}
    """
    user.run("run", user.write("types.asc", source), "-DORIG_DTYPE_X=DT_BF16")


@pytest.mark.parametrize(("flags", "cores"), [([], ["AIV 0", "AIV 1"]), (["-DASCENDC_CUBE_ONLY"], ["AIC 0"])])
def test_registering_a_matmul_gives_a_kernel_its_cores(user, flags, cores):
    source = """
        #include "lib/matmul_intf.h"
        using Matrix = AscendC::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, float>;
        __global__ void k(__kfc_workspace__ GM_ADDR workspace) {
            AscendC::TPipe pipe;
            AscendC::Matmul<Matrix, Matrix, Matrix> mm;
            REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm);
            AscendC::printf("=%s %d\\n", ASCEND_IS_AIC ? "AIC" : "AIV", int(AscendC::GetBlockIdx()));
        }
    """
    result = user.run("launch", user.write("kind.asc", source), "--blocks", "1", "--workspace", "16777216", *flags)
    assert [line.partition("=")[2] for line in result.stdout.splitlines()] == cores


def test_a_cube_only_matmul_in_a_vector_kernel_is_an_error(user):
    source = """
        #define ASCENDC_CUBE_ONLY
        #include "lib/matmul_intf.h"
        using Matrix = AscendC::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, float>;
        __global__ __vector__ void k() {
            AscendC::TPipe pipe;
            const TCubeTiling tiling{};
            AscendC::Matmul<Matrix, Matrix, Matrix> mm;
            REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), mm, &tiling);
        }
    """
    result = user.run("launch", user.write("vector.asc", source), "--blocks", "1", code=3)
    assert "Init needs a cube core, and this kernel has none" in result.stderr
