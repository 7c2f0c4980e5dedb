"""Register functions as the driver compiles them."""

import shutil

import numpy as np
import pytest

LAUNCH = ("launch", "registers.asc", "--chip", "950", "--blocks", "1", "--out", "out=out.npy:f32[64]")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_function_can_be_entered_in_three_ways(user, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    done = user.run(*LAUNCH, "-DOFFSET=0", ASCRIG_CXX=compiler)
    expected = np.arange(1, 65) * np.where(np.arange(64) < 10, 30, 6)
    np.testing.assert_array_equal(np.load(user.folder / "out.npy"), expected)
    assert "position=REG, dump_size=2\n[1.000000, 2.000000]" in done.stdout


@pytest.mark.skipif(not shutil.which("clang++"), reason="clang++ is not installed")
def test_clang_takes_over_a_template_that_only_its_arguments_name(user):
    user.run(*LAUNCH, "-DOFFSET=0", "-DUNQUALIFIED")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_wrong_chip_gets_one_line_that_names_the_right_one(user, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    source = user.write("early.asc", "void f() {\n    AscendC::Reg::RegTensor<float> a, b;\n}\n")
    (line,) = user.run("run", source, code=2, ASCRIG_CXX=compiler).stderr.splitlines()
    assert "early.asc:2: error: Reg is of the register API" in line and "--chip 950" in line


def test_a_finding_names_the_line_of_the_operation(user):
    lines = (user.folder / "registers.asc").read_text().splitlines()
    findings = user.run(*LAUNCH, "-DOFFSET=1", code=3).report["findings"]
    assert {finding["rule"] for finding in findings} == {"misaligned"}
    assert all("the load" in lines[finding["locations"][0]["line"] - 1] for finding in findings)


def test_arrays_must_fit_in_ub(user):
    (finding,) = user.run(*LAUNCH, "-DOFFSET=0", "-DROWS=1024", code=3).report["findings"]
    assert (finding["rule"], "262144 bytes" in finding["message"]) == ("capacity", True)
