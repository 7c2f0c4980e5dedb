"""Each input is refused past the limit that docs/limits.md states, without being read to its end."""

import os
import shutil
import time

import pytest
from user import FULL, JOBS, LOADS, MIB, ROOT

ADD = ("op", "add", "--in", "x=f32[8]", "--in", "y=f32[8]")
TILED = "__global__ __vector__ void tiled(GM_ADDR tiling) {}\n"
NAMES = "dtype,dims,input_strides,output_strides,measured_cycles\n"

# FILE stands for the input. The limit is in MiB.
READERS = {
    "expression": (("fuse", "FILE", "--in", "x=f32[8]"), 1),
    "reference": (("sweep", "add", "--in", "x=f32[n]", "--in", "y=f32[n]", "--ref", "FILE"), 1),
    "suppressions": ((*ADD, "--suppressions", "FILE"), 1),
    "chip": ((*ADD, "--chip-file", "FILE"), 1),
    "table": (("compare", "FILE"), 64),
    "report": (("compare", "FILE", "FILE"), 256),
    "list": (("judge", "--list", "FILE"), 64),
    "results": (("judge", LOADS, "--results", "FILE"), 4096),
    "source": (("run", "FILE"), 64),
    "kernel": (("launch", "FILE", "--blocks", 1), 64),
}
EXTENSIONS = {"source": ".asc", "kernel": ".asc", "report": ".json", "table": ".csv"}
READ_TWICE = ("suppressions", "results", "source", "kernel")


def command_for(reader, path):
    return [path if word == "FILE" else word for word in READERS[reader][0]]


def path_for(user, reader):
    return user.folder / f"input{EXTENSIONS.get(reader, '')}"


def make_sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


@pytest.mark.parametrize("reader", READERS)
def test_a_file_one_byte_too_large(user, reader):
    path = path_for(user, reader)
    make_sparse(path, READERS[reader][1] * MIB + 1)
    ending = user.run(*command_for(reader, path), code=2)
    path.unlink()
    assert f"is larger than the {READERS[reader][1]} MiB" in ending.stderr
    assert ending.read_bytes < MIB


@pytest.mark.parametrize("reader", READERS)
def test_an_endless_file(user, reader):
    path = path_for(user, reader)
    path.symlink_to("/dev/zero")
    cause = "is not a regular file" if reader in READ_TWICE else f"is larger than the {READERS[reader][1]} MiB"
    assert cause in user.run(*command_for(reader, path), code=2).stderr


def test_a_pipe_needs_a_writer_who_may_be_slow(user):
    """All at once, since each waits."""
    commands = {"tensor": ("op", "add", "--in", "x=unused.npy", "--in", "y=f32[8]")}
    for name in ("unused.npy", "slow"):
        os.mkfifo(user.folder / name)
    for reader in READERS:
        os.mkfifo(path := user.folder / f"{reader}{EXTENSIONS.get(reader, '')}")
        commands[reader] = command_for(reader, path)
    runs = {name: user.start(*command) for name, command in commands.items()}
    patient = user.start(*ADD, "--chip-file", "slow")
    with (user.folder / "slow").open("w") as slow:
        for name, run in runs.items():
            ending = run.finish()
            cause = "is not a regular file" if name in READ_TWICE else "nothing has opened it to write in 10 s"
            assert ending.code == 2 and cause in ending.stderr, (name, ending.stderr)
        time.sleep(1)
        slow.write('{"schema": 1, "chip": "910b"}')
    assert patient.finish().code == 0


@pytest.mark.parametrize(
    ("tensor", "cause"),
    [
        ("/dev/zero", "not a .npy file"),
        ("/dev/zero:f32[8]", "too long for f32[8]"),
        ("/dev/zero:f32", "needs an element type and a shape"),
        ("f32[" + "1," * 65 + "]", "more than 64 axes"),
        ("f32[4294967296,4294967296]", "overflows"),
        ("f32[1099511627776,8]", "exceeds"),
    ],
)
def test_a_tensor(user, tensor, cause):
    assert cause in user.run("op", "add", "--in", f"x={tensor}", "--in", "y=f32[8]", code=2).stderr


def test_endless_tiling_data(user):
    command = "launch", user.write("tiled.asc", TILED), "--blocks", 1, "--tiling", "/dev/zero"
    assert "larger than the 64 MiB that tiling data may be" in user.run(*command, code=2).stderr


@pytest.mark.parametrize("reader", ["chip", "report", "results"])
@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("[" * 400000 + "]" * 400000, "more than 100 levels deep"),
        ("{" + ",".join(f'"{number}":0' for number in range(1001)) + "}", "more than 1000 members"),
    ],
    ids=["deep", "wide"],
)
def test_json(user, reader, value, cause):
    path = user.write(path_for(user, reader).name, f'{{"schema": {value}, "chip": "910b", "more": 1}}\n')
    ending = user.run(*command_for(reader, path), code=2)
    assert ("not a result of" if reader == "results" else cause) in ending.stderr


def test_brackets_in_jsons_comments_and_strings_do_not_count(user):
    brackets = "[" * 200
    user.run(
        *ADD, "--chip-file", user.write("chip", f'/* {brackets} */ // " {brackets}\n{{"schema": 1, "chip": "910b"}}')
    )
    report = f'{{"schema": 1, "verdict": "clean", "message": "\\"{brackets}", "findings": [], "launches": []}}'
    assert "levels deep" not in user.run("compare", *[user.write("report.json", report)] * 2, code=None).stderr


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,b\n" * 200001, ":200002: a table has at most 200000 rows"),
        ("a," * 16384, ":2: a row has more than 16384 cells"),
        ('"' + "a\n" * 20000, ":2: a cell has more than 32 KiB, or a quote is never closed"),
    ],
    ids=["rows", "columns", "cell"],
)
def test_a_table(user, rows, cause):
    assert cause in user.run("compare", user.write("table.csv", NAMES + rows), code=2).stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#" * (4 * MIB + 1), "larger than the 4 MiB that a CMake file may be"),
        (f"set(A {'x;' * 5000})\n" + "message(${A})\n" * 2000, "its variables expand to more than 16 MiB"),
    ],
    ids=["size", "expansion"],
)
def test_a_projects_cmake_file(user, text, cause):
    shutil.copytree(ROOT / "ops/add_custom", user.folder / "project")
    user.write("project/op_host/CMakeLists.txt", text)
    user.write("project/op_kernel/CMakeLists.txt", text)
    ending = user.run("op", "add_custom", "--project", "project", "--in", "x=f32[8]", "--in", "y=f32[8]", code=2)
    assert cause in ending.stderr


def test_headers_that_include_one_another_twice(user):
    user.write("both.h", '#include "both.h"\n#include "both.h"\n')
    assert "#include nested" in user.run("run", user.write("main.cpp", '#include "both.h"\n'), code=2).stderr


def test_a_compiler_that_prints_without_end(user):
    compiler = user.folder / user.write("g++", "#!/bin/sh\nexec cat /dev/zero\n")
    compiler.chmod(0o755)
    user.environment["ASCRIG_CXX"] = str(compiler)
    assert "has printed more than 128 MiB" in user.run("run", LOADS, code=2).stderr


@pytest.mark.skipif(not FULL, reason="it takes 2 GiB")
def test_an_endless_header(user):
    ending = user.run("run", user.write("main.cpp", '#include "/dev/zero"\n'), code=2)
    assert "its preprocessor may take 2 GiB" in ending.stderr


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ((*ADD, "--threads", 1025), "from 0 to 1024"),
        ((*ADD, "--timeout", "1e9"), "from 0 to 100000000"),
        ((*ADD, "--max-printed", 1000001), "from 0 to 1000000"),
        (("op", "matmul_all_reduce", "--ranks", 9), "from 1 to 8"),
        (("launch", LOADS, "--blocks", 65536), "from 1 to 65535"),
        ((*JOBS["launch"][0], "--workspace", 1 << 64), "is not a number from"),
        (("judge", LOADS, "--jobs", 513), "from 1 to 512"),
        (("sweep", "add", "--max-elements", (1 << 31) + 1), "from 1 to 2147483648"),
        (("fuse", "z = " + "(" * 101 + "x" + ")" * 101, "--in", "x=f32[8]"), "100"),
        (("fuse", "z = x", "--grid", 501), "from 1 to 500"),
        (("new", "a" * 65), "up to 64 letters"),
    ],
)
def test_an_options_value(user, command, cause):
    assert cause in user.run(*command, code=2).stderr
