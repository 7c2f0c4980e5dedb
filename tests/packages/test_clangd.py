"""clangd reads kernels through the database that `ascrig clangd` writes."""

import json
import re
import shutil

import pytest
from conftest import ROOT

KERNEL = """#include <bits/stdc++.h>
#include "kernel_operator.h"
static_assert(__NPU_ARCH__ == 3510 && TILE == 8);
int helper(int x) { return std::max(x, 0); }
template <class T>
__global__ __vector__ void fill(GM_ADDR z, half value) {
    AscendC::Reg::RegTensor<T> values;
#if TILING_KEY_VAR == 0
    if constexpr (g_coreType == AscendC::AIV) z[block_idx] = helper(1);
#endif
}
void launch(std::vector<uint8_t>& z, void* stream) {
    fill<float><<<8, nullptr, stream>>>(z.data(), 1);
    fill<float><<<8>>>(z.data());
    AscendC::Ad();
}
"""


@pytest.fixture
def errors(run):
    if not shutil.which("clangd"):
        pytest.skip("there is no clangd")

    def errors(source):
        """The lines that clangd marks. --check-lines spares it from trying every refactoring at every token."""
        log = run("clangd", f"--check={source}", "--check-lines=1", code=None)
        assert "Compile command from CDB" in log and "All checks completed" in log, log
        return [int(line) for line in re.findall(r"^E\[.*? Line (\d+):", log, re.MULTILINE)]

    return errors


def test_only_the_faults_of_a_source_are_marked(run, ascrig, errors):
    (run.folder / "fill.asc").write_text(KERNEL)
    run(ascrig, "clangd", "fill.asc", "--chip", "950", "-DTILE=8")
    assert errors("fill.asc") == [14, 15]


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_cmake_project(run, ascrig, errors, generator):
    shutil.copytree(ROOT / "examples/cmake_project", run.folder, dirs_exist_ok=True)
    with open(run.folder / "ramp.asc", "a") as source:
        source.write("static_assert(__NPU_ARCH__ == 3510 && sizeof(WORDS) == 4);\n")
    with open(run.folder / "CMakeLists.txt", "a") as project:
        project.write('target_compile_definitions(ramp_kernels PRIVATE "WORDS=\\"a b\\"")\n')
    assert "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON" in run(ascrig, "clangd", ".", code=2)
    settings = [f"PREFIX_PATH={ascrig.parents[1]}", "ASC_ARCHITECTURES=dav-3510", "EXPORT_COMPILE_COMMANDS=ON"]
    run("cmake", "-B", "build", "-G", generator, *(f"-DCMAKE_{setting}" for setting in settings))
    run(ascrig, "clangd", "build")
    assert [errors(name) for name in ("ramp.asc", "ramp.h", "main.cpp")] == [[], [], []]


def test_other_entries_stay_and_a_sources_own_is_replaced(run, ascrig):
    database = run.folder / "compile_commands.json"
    other = {"directory": "/elsewhere", "file": "a.c", "command": "cc -c a.c"}
    database.write_text("\ufeff" + json.dumps([other]))
    (run.folder / "k.asc").touch()
    run(ascrig, "clangd", "k.asc", "-DFIRST")
    run(ascrig, "clangd", "./k.asc", "-DSECOND")
    kept, own = json.loads(database.read_text())
    assert kept == other and "-DSECOND" in own["arguments"] and "-DFIRST" not in own["arguments"]


@pytest.mark.parametrize("text", ["[{", "{}", "[3]", '[{"file": "a.c"}]'])
def test_a_file_that_is_no_database_is_left_alone(run, ascrig, text):
    (run.folder / "compile_commands.json").write_text(text)
    (run.folder / "k.asc").touch()
    assert "is no compilation database" in run(ascrig, "clangd", "k.asc", code=2)
    assert (run.folder / "compile_commands.json").read_text() == text
