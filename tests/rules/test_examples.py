"""docs/rules.md lists every rule, and its examples do what it says: they are built into one program, and run."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ASCRIG = Path(os.environ["ASCRIG_BUILD_DIR"]) / "bin/ascrig"
PAGE = (ROOT / "docs/rules.md").read_text()
FRAME, RANK_KERNEL = re.findall(r"```cpp\n(.*?)```", PAGE, re.DOTALL)[:2]
SECTIONS = re.findall(r"^### (\S+)\n(.*?)```diff\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE)
EXIT_CODES = {"not-modelled": 4, "timeout": 5}

HOST = """
#include <cstdlib>
GM_ADDR in;
GM_ADDR out;
aclrtStream first;
aclrtStream second;
aclrtEvent event;

__global__ __vector__ void fill(GM_ADDR out) {
    GlobalTensor<float> z;
    z.SetGlobalBuffer((__gm__ float*)out);
    Fill(z, 256, 1.0f);
}
"""
ON_TWO_RANKS = """
void run() {
    HcclComm comms[2];
    int32_t devices[] = {0, 1};
    HcclCommInitAll(2, devices, comms);
    for (int turn = 0; turn < 2; ++turn) {
        for (int rank : devices) {
            void *context, *data;
            aclrtSetDevice(rank);
            aclrtMalloc(&data, 8192, ACL_MEM_MALLOC_HUGE_FIRST);
            aclrtMemset(data, 8192, 0, 8192);
            HcclAllocComResourceByTiling(comms[rank], nullptr, nullptr, &context);
            kernel<<<1, 0, nullptr>>>((GM_ADDR)context, (GM_ADDR)data);
        }
        bool has_faulted = false;
        for (int rank : devices) has_faulted |= aclrtSetDevice(rank) || aclrtSynchronizeDevice();
        if (has_faulted) return;
    }
}
"""
MAIN = """
int main(int, char** words) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&in, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&out, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(in, 1024, 0, 1024);
    aclrtCreateStream(&first);
    aclrtCreateStream(&second);
    aclrtCreateEvent(&event);
    examples[std::atoi(words[1])]();
    aclrtSynchronizeDevice();
}
"""


def side_of(diff, sign):
    return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] in (" ", sign))


def runnable(example, kernel):
    """Defines run(), as the example's first line asks."""
    if example.startswith("// on the host"):
        return f"void run() {{\n{example}}}"
    if example.startswith("// on 2 ranks"):
        return RANK_KERNEL.replace("// the example\n", example) + ON_TWO_RANKS
    blocks = re.match(r"// on (\d+) blocks", example)
    whole = example if example.startswith("// a whole kernel") else kernel.replace("// the example\n", example)
    return f"{whole}\nvoid run() {{ kernel<<<{blocks[1] if blocks else 1}, 0, first>>>(in, out); }}"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    start = FRAME.index("__global__")
    examples = {(rule, sign): side_of(diff, sign) for rule, _, diff in SECTIONS for sign in "-+"}
    source = FRAME[:start] + HOST
    for number, example in enumerate(examples.values()):
        source += f"namespace example_{number} {{\n{runnable(example, FRAME[start:])}\n}}\n"
    table = ", ".join(f"example_{number}::run" for number in range(len(examples)))
    (folder / "examples.asc").write_text(f"{source}void (*examples[])() = {{{table}}};{MAIN}")
    subprocess.run(
        [ASCRIG, "cc", "--npu-arch=dav-2201", "-O0", "examples.asc", "-o", "examples"], cwd=folder, check=True
    )

    def run(rule, sign):
        timeout = "0.5" if (rule, sign) == ("timeout", "-") else "100"
        number = str(list(examples).index((rule, sign)))
        command = [ASCRIG, "run", "examples", "--report", "report.json", "--timeout", timeout, "--", number]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        print(done.stderr)
        return done, json.loads((folder / "report.json").read_text())["findings"]

    return run


def test_every_rule_is_listed_once():
    rules = re.findall(r'^ASCRIG_RULE\(\w+, "(.*?)"', (ROOT / "src/report/rules.def").read_text(), re.MULTILINE)
    assert sorted(rule for rule, _, _ in SECTIONS) == sorted(rules)


@pytest.mark.parametrize(("rule", "text"), [pytest.param(rule, text, id=rule) for rule, text, _ in SECTIONS])
def test_the_fault_gives_its_rule_alone(run, rule, text):
    severity = "warning" if text.startswith("A warning.") else "error"
    done, findings = run(rule, "-")
    assert [(finding["rule"], finding["severity"]) for finding in findings] == [(rule, severity)]
    assert done.returncode == (0 if severity == "warning" else EXIT_CODES.get(rule, 3))


@pytest.mark.parametrize("rule", [rule for rule, _, _ in SECTIONS])
def test_the_correction_gives_nothing(run, rule):
    done, findings = run(rule, "+")
    assert (done.returncode, done.stderr, findings) == (0, "", [])


def test_a_fault_of_both_ranks_is_printed_once_and_reported_of_the_first(run):
    for _ in range(20):  # either rank may end first
        done, (finding,) = run("collective-race", "-")
        assert done.stderr.count("[collective-race]") == 1
        assert set(re.findall(r"rank (\d)", finding["message"])) == {"0"}
