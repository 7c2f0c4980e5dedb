#!/usr/bin/env python3
"""Brings the table of APIs and docs/coverage.md up to date with the headers and sources.

The compiler says which names of src/driver/apis.def the headers declare, and the sources say what stops as not
modelled. Both go into src/driver/api_gaps.def. Then ascrig is built, and prints the page.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
APIS = ROOT / "src/driver/apis.def"
GAPS = ROOT / "src/driver/api_gaps.def"
PAGE = ROOT / "docs/coverage.md"

STRING = r'"(?:[^"\\]|\\.)*"'
STRINGS = rf"(?:{STRING}\s*)+"

# Where the vendor declares what the table gives no scope, and its classes.
NAMESPACES = ["", "AscendC", "platform_ascendc", "matmul_tiling", "ops", "optiling", "context_ascendc"]
INNER_NAMESPACES = {"Reg", "Std"}
MATRIX = "AscendC::MatmulType<AscendC::TPosition::GM, CubeFormat::ND, float>"
TEMPLATE_ARGUMENTS = {
    "CubeResGroupHandle": "<int>",
    "GlobalTensor": "<float>",
    "GroupBarrier": "<AscendC::PipeMode::MTE3_MODE>",
    "Hccl": "<>",
    "Layout": "<int, int>",
    "LocalMemAllocator": "<>",
    "LocalTensor": "<float>",
    "Matmul": f"<{MATRIX}, {MATRIX}, {MATRIX}>",
    "NumericLimits": "<float>",
    "TBuf": "<>",
    "TBufPool": "<AscendC::TPosition::VECIN>",
    "TQue": "<AscendC::TPosition::VECIN, 1>",
    "TQueBind": "<AscendC::TPosition::VECIN, AscendC::TPosition::VECOUT, 1>",
    "TQueSync": "<PIPE_S, PIPE_V>",
    "TSCM": "<AscendC::TPosition::VECIN, 1>",
    "TensorDesc": "<float>",
    "TensorTrait": "<float>",
}

GAPS_HEADING = """\
// Written by scripts/coverage.py. Only the API of an ASCRIG_REFUSES is for editing: a new row guesses it from the text.
//
//   ASCRIG_ABSENT(an API of apis.def that no header declares)
//   ASCRIG_REFUSES(the APIs that it belongs to, or "-" if apis.def tells it; what the sources stop at as not modelled)
"""


def joined(literals: str) -> str:
    return "".join(literal[1:-1] for literal in re.findall(STRING, literals))


def rows_of(path: Path, macro: str) -> list[list[str]]:
    rows = re.findall(rf"^{macro}\(((?:{STRINGS},?\s*)+)\)", path.read_text(), re.MULTILINE)
    return [[joined(field) for field in re.findall(STRINGS, row)] for row in rows]


def listed_apis() -> list[str]:
    rows = rows_of(APIS, "ASCRIG_APIS")
    return sorted({f"{scope}::{name}" if scope else name for _, scope, _, names in rows for name in names.split()})


def probes_of(api: str, number: int) -> list[str]:
    """Lines of C++, of which at least one compiles if the API is declared."""
    scope, _, name = api.rpartition("::")
    if not scope:
        return [f"namespace probe{number} {{ using {space and '::' + space}::{name}; }}" for space in NAMESPACES]
    in_namespace = f"namespace probe{number} {{ using AscendC::{api}; }}"
    if scope in INNER_NAMESPACES:
        return [in_namespace]
    return [in_namespace, f"struct Probe{number} : Owner{scope} {{ using Owner{scope}::{name}; }};"]


def undeclared(apis: list[str]) -> list[str]:
    include = ROOT / "include/ascendc"
    headers = sorted(str(path.relative_to(include)) for path in include.rglob("*.h") if "op_common" not in path.parts)
    lines = [f"#include <{header}>" for header in ["kernel_operator.h", *headers]]
    lines += [f"namespace {space} {{}} namespace owners {{ using namespace {space}; }}" for space in NAMESPACES[1:]]
    preamble = len(lines)
    for scope in sorted({api.rpartition("::")[0] for api in apis} - INNER_NAMESPACES - {""}):
        lines.append(f"using Owner{scope} = owners::{scope}{TEMPLATE_ARGUMENTS.get(scope, '')};")
    places: dict[str, set[int]] = {}
    for number, api in enumerate(apis):
        lines.append(f"#ifndef {api.rpartition('::')[2]}")
        probes = probes_of(api, number)
        places[api] = {len(lines) + 1 + index for index in range(len(probes))}
        lines += [*probes, "#endif"]
    command = [
        os.environ.get("CXX", "c++"),
        "-std=c++17",
        "-fsyntax-only",
        "-w",
        "-D__ASCRIG_BUILT_INS__",
        "-fmax-errors=0",
        "-x",
        "c++",
        "-",
    ]
    command += ["-D__NPU_ARCH__=3510", "-D__CCE_AICORE__=310", f"-I{include}", f"-I{include.parent}"]
    if "clang" in subprocess.run([command[0], "--version"], capture_output=True, text=True, check=True).stdout:
        command.append("-ferror-limit=0")
    source = "\n".join(lines)
    result = subprocess.run(command, input=source, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C"})
    failed = set()
    for error in re.finditer(r"^(.*?):(\d+):\d+: (?:fatal )?error: .*", result.stderr, re.MULTILINE):
        if error[1] != "<stdin>" or int(error[2]) <= preamble:
            sys.exit(f"error: the headers do not compile together: {error[0]}")
        failed.add(int(error[2]))
    return [api for api in apis if places[api] <= failed]


def refusals() -> list[str]:
    call = re.compile(rf"\b(?:not_modelled|NotModelled)\(\s*(?:fmt::format\(\s*)?({STRINGS})")
    paths = [path for folder in ("include", "src") for path in (ROOT / folder).rglob("*") if path.is_file()]
    return sorted({joined(text) for path in paths for text in call.findall(path.read_text())})


def gaps() -> str:
    apis = listed_apis()
    owners = {text: api for api, text in rows_of(GAPS, "ASCRIG_REFUSES")}

    def guess_owner(text: str) -> str:
        return next((word for word in re.findall(r"[\w:]+", text) if word in apis), "")

    rows = [f'ASCRIG_ABSENT("{api}")' for api in undeclared(apis)]
    rows += [f'ASCRIG_REFUSES("{owners.get(text, guess_owner(text))}", "{text}")' for text in refusals()]
    for row in [*rows_of(APIS, "ASCRIG_LACKS"), *rows_of(GAPS, "ASCRIG_REFUSES")]:
        if unknown := set(row[0].split()) - {*apis, "-"}:
            sys.exit(f"error: {', '.join(unknown)} has a gap, but no row of ASCRIG_APIS lists it")
    return GAPS_HEADING + "\n".join(rows) + "\n"


def page(build: Path) -> str:
    command = [str(build / "bin/ascrig"), "coverage", "--markdown"]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def differences(path: Path, text: str) -> list[str]:
    return list(difflib.unified_diff(path.read_text().splitlines(), text.splitlines(), str(path), "now", n=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if something is out of date")
    arguments = parser.parse_args()
    if arguments.check:
        if stale := differences(GAPS, gaps()) + differences(PAGE, page(arguments.build)):
            sys.exit("\n".join([*stale, "error: out of date: run scripts/coverage.py"]))
        return
    if (text := gaps()) != GAPS.read_text():
        GAPS.write_text(text)
    subprocess.run(["cmake", "--build", arguments.build, "--target", "ascrig", "--parallel", "2"], check=True)
    PAGE.write_text(page(arguments.build))


if __name__ == "__main__":
    main()
