"""What each kind of work costs at a usual size, and at ten times that. To print it: growth.py [KIND...]"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from user import LOADS, MIB, User, Words

KERNEL = '#include "kernel_operator.h"\nusing namespace AscendC;\n'


def load(kind: str) -> Callable[[User, int], Words]:
    return lambda _user, count: ("run", LOADS, "--", kind, count)


def source_lines(user: User, count: int) -> Words:
    helpers = "".join(f"__aicore__ inline int f{at}(int x) {{ return x + {at}; }}\n" for at in range(count))
    source = f"{KERNEL}{helpers}__global__ __vector__ void long_one() {{ f0(1); }}\n"
    return "launch", user.write("long.asc", source), "--blocks", 1


def findings(user: User, count: int) -> Words:
    """Each is a warning of its own line, in a source that grows with them."""
    calls = f"    aclrtDestroyStream(&bad);  // {'-' * 80}\n" * count
    source = f'#include "acl/acl.h"\nint main() {{\n    int bad;\n    aclInit(nullptr);\n{calls}}}\n'
    return (
        "run",
        user.write(f"findings{count}.cpp", source),
        "-O0",
        "--sarif",
        "out/log.sarif",
        "--report",
        "out/report.json",
    )


def suppression_lines(user: User, count: int) -> Words:
    lines = "".join(f"acl-error findings{count}.cpp:{5 + at}\n" for at in range(count))
    return *findings(user, count), "--suppressions", user.write("known", lines)


def table_rows(user: User, count: int) -> Words:
    rows = "".join(f"float32,[{1 + at % 9} 64],[0 1],[64 1],{900 + at % 50}\n" for at in range(count))
    return (
        "compare",
        user.write("table.csv", "dtype,dims,input_strides,output_strides,measured_cycles\n" + rows),
        "--json",
    )


def expression_nodes(user: User, count: int) -> Words:
    steps = "".join(f"t{at + 1} = t{at} * 0.5 + x\n" for at in range(count // 3))
    return "fuse", user.write("steps.py", f"t0 = x\n{steps}z = t{count // 3} + x\n"), "--in", "x=f32[4096]"


def judge_cases(user: User, count: int) -> Words:
    return "judge", "--list", user.write("cases", "".join(f"{LOADS} -- blocks 2 {at}\n" for at in range(count)))


# The command for a count, the usual count, and whether compiling is a part of the work.
KINDS: dict[str, tuple[Callable[[User, int], Words], int, bool]] = {
    "source-lines": (source_lines, 5000, True),
    "launches": (load("launches"), 3000, False),
    "queued-launches": (load("queued"), 10000, False),
    "streams": (load("rank-relay"), 2000, False),
    "allocations": (load("allocations"), 2000, False),
    "blocks": (load("blocks"), 6000, False),
    "findings": (findings, 500, False),
    "suppression-lines": (suppression_lines, 500, False),
    "table-rows": (table_rows, 5000, False),
    "expression-nodes": (expression_nodes, 300, True),
    "judge-cases": (judge_cases, 30, False),
}


def main(kinds: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder))
        user.use_cache(user.folder / "cache")
        for kind in kinds or KINDS:
            command, usual, compiles = KINDS[kind]
            cells = []
            for count in (usual, 10 * usual):
                if not compiles:  # fills the cache
                    user.run(*command(user, count if kind in ("findings", "suppression-lines") else 1))
                ending = user.run(*command(user, count))
                cells.append(f"{count:7} {ending.cpu_seconds:6.2f} s {ending.peak_bytes / MIB:5.0f} MiB")
            print(f"{kind:18}", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
