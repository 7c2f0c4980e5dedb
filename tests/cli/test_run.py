"""`ascrig run`: building, the cache, and the verdict."""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest

needs_clang = pytest.mark.skipif(not shutil.which("clang++"), reason="clang++ is not installed")
PRINT_VALUE = '#include <stdio.h>\n#include "value.h"\nint main() { printf("%d", VALUE); }\n'


def line_with(user, name, text):
    return 1 + next(at for at, line in enumerate((user.folder / name).read_text().splitlines()) if text in line)


def ends(process_id):
    for _ in range(500):
        try:
            if Path(f"/proc/{process_id}/stat").read_text().split()[2] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.01)
    return False


@pytest.mark.parametrize(("compiler", "chip"), [("g++", "910b"), pytest.param("clang++", "950", marks=needs_clang)])
def test_every_form_of_launch(user, compiler, chip):
    result = user.run("run", "launches.asc", "--chip", chip, "-O0", "-X-Wall", "-X-Wextra", ASCRIG_CXX=compiler)
    assert result.stdout.split() == [
        "7",
        "9",
        "152",
        "5",
        "0",
        "12",
        "8",
        "2",
        "1",
        "2201" if chip == "910b" else "3510",
    ]
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("store", 0),
        ("store _exit 0", 0),
        ("exit 2", 1),
        ("exit 3", 1),
        ("_exit 4", 1),
        ("kill", 1),
        ("stray", 3),
        ("stray exit 1", 3),
        ("stray _exit 0", 3),
        ("stray kill", 3),
    ],
)
def test_verdict_whatever_the_program_does(user, words, code):
    result = user.run("run", "endings.asc", "--", *words.split(), code=code)
    if code == 3:
        place = result.report["findings"][0]["locations"][0]
        assert (Path(place["file"]).name, place["line"]) == (
            "endings.asc",
            line_with(user, "endings.asc", "stray store"),
        )
        assert result.stderr.count("[out-of-bounds]") == 1


def test_timeout_ends_even_a_frozen_program(user):
    user.run("run", "endings.asc", "--timeout", "0.1", "--", "freeze", code=5)


def test_no_process_is_left_behind(user):
    assert ends(user.run("run", "endings.asc", "--", "fork", "sleep").stdout.strip())
    for ending in (signal.SIGTERM, signal.SIGKILL):
        with user.start("run", "endings.asc", "--", "wait", TMPDIR=str(user.folder)) as process:
            child = process.stdout.readline().strip()
            process.send_signal(ending)
            assert process.wait() == -ending
            assert ends(child)


def test_a_script_is_judged_by_all_its_programs(user):
    assert user.start("cc", "endings.asc", "-O0", "-o", "endings").wait() == 0
    (user.folder / user.write("both.sh", "#!/bin/sh\n./endings stray\n./endings store\n")).chmod(0o755)
    assert len(user.run("run", "both.sh", code=3).report["launches"]) == 2
    assert "dav-2201" in user.run("run", "endings", "--chip", "950", code=2).stderr


def test_cache_follows_headers_and_flags(user):
    def value(*flags):
        return user.run("run", user.write("value.asc", PRINT_VALUE), "-Iearly", "-Ilate", *flags).stdout

    header = user.folder / user.write("late/value.h", "#define VALUE 1")
    written = header.stat().st_mtime_ns
    assert value() == "1"
    before = user.products()
    assert value() == "1"
    assert user.products() == before

    header.write_text("#define VALUE 2")
    os.utime(header, ns=(written, written))
    assert value() == "2"
    user.write("early/value.h", "#ifndef VALUE\n#define VALUE 3\n#endif")
    assert value() == "3"

    together = [user.start("run", "value.asc", "-Iearly", "-DVALUE=4") for _ in range(3)]
    assert [process.communicate() for process in together] == [("4", "")] * 3


@pytest.mark.parametrize(
    ("source", "code", "expected"),
    [
        ("__global__ void k() {}\n\nint main() { k<<<1>>>(); tpyo(); }", 2, "bad.asc:3:"),
        ("__global__ void k() { {\n}\nint main() {}", 2, "bad.asc:3:"),
        ("int main() {\nAscendC::Te::Tensor<float> r; }", 4, "Te (the Tensor API) [not-modelled]\n  bad.asc:2"),
        ("int main() { AscendC::TPipe pipe; }", 2, "TPipe"),
        ('#include "simt_api/asc_simt.h"', 4, "the header simt_api/asc_simt.h (SIMT)"),
        ('extern "C" int aclmdlUnload(int); int main() { return aclmdlUnload(0); }', 4, "aclmdlUnload"),
        ("#ifdef __DAV_C220_CUBE__\n__global__ __cube__ void k() {}\n#endif", 4, "only for the cube core"),
        ("int f() { return 0; }", 2, "no main function"),
    ],
)
def test_failed_builds_say_whose_fault_it_is(user, source, code, expected):
    result = user.run("run", user.write("bad.asc", source), code=code)
    assert expected in result.stderr
    assert code == 2 or len(result.stderr.splitlines()) < 6


@needs_clang
def test_what_only_clang_accepts(user):
    source = "struct S { int a, b; };\nint main() { S s{.b = 1, .a = 0}; return s.a; }"
    user.run("run", user.write("lenient.asc", source))
    assert "ASCRIG_CXX=clang++" in user.run("run", "lenient.asc", code=2, ASCRIG_CXX="g++").stderr


def test_a_bare_kernel_is_told_its_command(user):
    assert (
        "ascrig launch scale.cpp --kernel scale --blocks 8 --in x=x.npy --out 'z=z.npy:f32[SHAPE]' "
        "--workspace BYTES --tiling ops::Tiling:FIELD=VALUE,..."
    ) in user.run("run", "scale.cpp", code=2).stderr


@pytest.mark.parametrize(
    ("arguments", "environment", "expected"),
    [
        (["missing.asc"], {}, "cannot read missing.asc"),
        (["."], {}, "is a folder"),
        (["endings.asc", "--bogus"], {}, "--bogus"),
        (["endings.asc", "--chip", "950", "--npu-arch=dav-2201"], {}, "--npu-arch says"),
        (["endings.asc"], {"ASCRIG_CXX": "g++-0"}, "'g++-0', which ASCRIG_CXX names"),
        (["endings.asc"], {"PATH": "", "ASCRIG_CXX": ""}, "install g++ or clang++"),
        (["endings.asc"], {"ASCRIG_CACHE_DIR": "scale.cpp"}, "build cache"),
    ],
)
def test_bad_usage_is_named(user, arguments, environment, expected):
    assert expected in user.run("run", *arguments, code=2, **environment).report["message"]


def test_a_full_disk_is_named(user):
    compiler = user.folder / user.write("full-g++", '#!/bin/sh\necho "int x;" | g++ -S -x c++ - -o /dev/full\n')
    compiler.chmod(0o755)
    before = user.products()
    result = user.run("run", "endings.asc", code=2, ASCRIG_CXX=str(compiler))
    assert "cannot write its output: No space left on device" in result.stderr
    assert user.products() == before


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
@pytest.mark.unsanitized
def test_gdb_shows_the_users_lines(user):
    line = line_with(user, "endings.asc", "stray store")
    typed = f"break endings.asc:{line}\nrun\nprint index\ncontinue\n"
    result = user.run("run", "endings.asc", "--gdb", "--", "stray", typed=typed, code=3)
    assert "// the stray store" in result.stdout
    assert "$1 = 4096" in result.stdout


def test_a_file_with_no_command_is_shown_one(user):
    assert "`ascrig run endings.asc`" in user.start("endings.asc").communicate()[1]


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs_clang)])
def test_a_finding_names_a_function_that_was_not_inlined(user, compiler):
    source = """#include "kernel_operator.h"
[[gnu::noinline]] __aicore__ void helper(GM_ADDR x) {
    AscendC::GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
    tensor.SetValue(100, 1);
}
__global__ __vector__ void outer(GM_ADDR x) { helper(x); }
"""
    arguments = user.write("helped.asc", source), "-O0", "--blocks", "1", "--in", "x=f32[8]"
    (finding,) = user.run("launch", *arguments, code=3, ASCRIG_CXX=compiler).report["findings"]
    assert '"function": "helper"' in json.dumps(finding) and "host.cpp" not in json.dumps(finding)


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=needs_clang)])
def test_compile_errors_call_half_by_its_name(user, compiler):
    stderr = user.run("run", user.write("pointer.asc", "half* h = new bfloat16_t;"), code=2, ASCRIG_CXX=compiler).stderr
    assert "half" in stderr and "Float16Format" not in stderr


def test_a_tiling_key_in_a_directive_asks_for_its_value(user):
    source = user.write("keyed.asc", '#include "kernel_operator.h"\n#if TILING_KEY_VAR == 1\n#endif\n')
    assert "-DTILING_KEY_VAR=KEY" in user.run("run", source, code=2).stderr


@pytest.mark.unsanitized
def test_a_sanitizers_library_is_not_the_place_of_a_finding(user):
    source = user.write("sanitized.cpp", '#include "acl/acl.h"\nint main(int count, char**) { aclrtFree(&count); }\n')
    (finding,) = user.run("run", source, "-X-fsanitize=address", ASCRIG_CXX="g++").report["findings"]
    assert [(Path(place["file"]).name, place["line"]) for place in finding["locations"]] == [(source, 2)]
