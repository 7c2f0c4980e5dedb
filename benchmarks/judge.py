"""Measures `ascrig judge` on distinct small kernels from an empty cache. docs/judge.md describes each figure."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from array import array
from dataclasses import dataclass
from pathlib import Path
from string import Template

HERE = Path(__file__).resolve().parent
JOBS = 2
KERNELS = 60
GOAL_PER_MINUTE = 60
BLOCKS = 8
LENGTH = BLOCKS * 4 * 512

SOURCE = Template("""#include "kernel_operator.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void affine_$number(GM_ADDR x, GM_ADDR z) {
    constexpr uint32_t kTile = $tile, kShare = $share;
    GlobalTensor<float> x_gm, z_gm;
    x_gm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x) + GetBlockIdx() * kShare, kShare);
    z_gm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(z) + GetBlockIdx() * kShare, kShare);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 2, kTile * sizeof(float));
    pipe.InitBuffer(out, 2, kTile * sizeof(float));
    for (uint32_t first = 0; first < kShare; first += kTile) {
        LocalTensor<float> a = in.AllocTensor<float>();
        DataCopy(a, x_gm[first], kTile);
        in.EnQue(a);
        a = in.DeQue<float>();
        LocalTensor<float> b = out.AllocTensor<float>();
        Muls(b, a, $number.0f, kTile);
        Add(b, b, a, kTile);
        $fault
        out.EnQue(b);
        in.FreeTensor(a);
        b = out.DeQue<float>();
        DataCopy(z_gm[first], b, kTile);
        out.FreeTensor(b);
    }
}
""")

# One of each in every 20 kernels, by the reason that it must be given.
FAULTS = {
    "crash": "*reinterpret_cast<volatile int*>(GetBlockIdx() * 8) = 1;",
    "time-limit": "for (volatile bool spins = true; spins;) {}",
    "memory-limit": "for (;;) { volatile char* page = new char[4096]; *page = 1; }",
    "wrong-result": "Adds(b, b, 1.0f, kTile);",
    "findings": "DataCopy(z_gm[first], b, kTile);",
    "compile-error": "Add(b, b, missing, kTile);",
}


@dataclass(frozen=True)
class Figures:
    kernels: int
    seconds: float
    processor_seconds: float
    kept: int  # verdicts that were there after the kill
    lost: int


def write_kernels(folder: Path, count: int) -> dict[str, str]:
    """Returns the reason that each must be given."""
    x = array("f", (index % 97 - 48 for index in range(LENGTH)))
    (folder / "x.bin").write_bytes(x.tobytes())
    faults = dict(zip(range(1, 20, 3), FAULTS))
    reasons = {}
    for number in range(count):
        name, reason = f"k{number:04}", faults.get(number % 20, "finished")
        text = SOURCE.substitute(
            number=number, tile=64 << number % 4, share=LENGTH // BLOCKS, fault=FAULTS.get(reason, "")
        )
        (folder / f"{name}.asc").write_text(text)
        (folder / f"{name}.bin").write_bytes(array("f", (value * (number + 1) for value in x)).tobytes())
        reasons[f"{name}.asc"] = reason
    return reasons


def start(ascrig: Path, folder: Path) -> subprocess.Popen[bytes]:
    tensors = ["--in", "x=x.bin:f32", "--expect", "z={stem}.bin:f32", "--blocks", BLOCKS]
    command = [ascrig.resolve(), "judge", ".", "-o", "results.jsonl", "-j", JOBS, "--timeout", 3, "--memory", 512]
    return subprocess.Popen(
        [str(word) for word in (*command, *tensors)],
        cwd=folder,
        env=os.environ | {"ASCRIG_CACHE_DIR": str(folder / ".cache")},
        stderr=subprocess.DEVNULL,
    )


def whole_lines(folder: Path) -> list[str]:
    results = folder / "results.jsonl"
    return results.read_text().split("\n")[:-1] if results.exists() else []


def require_reasons(folder: Path, wanted: dict[str, str]) -> None:
    given = [(record["case"], record["reason"]) for record in map(json.loads, whole_lines(folder))]
    if given != list(wanted.items()):
        sys.exit(f"bench: the verdicts and the planted faults differ in {sorted(set(given) ^ set(wanted.items()))}")


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def kill_and_resume(ascrig: Path, count: int) -> tuple[int, int]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wanted = write_kernels(folder, count)
        with start(ascrig, folder) as judge:
            while len(whole_lines(folder)) < count // 2 and judge.poll() is None:
                time.sleep(0.05)
            judge.kill()
        before = whole_lines(folder)
        start(ascrig, folder).wait()
        require_reasons(folder, wanted)
        # A case that was judged again would have other times.
        return len(before), len(set(before) - set(whole_lines(folder)))


def measure(ascrig: Path, count: int = KERNELS) -> Figures:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        wanted = write_kernels(folder, count)
        started, used = time.perf_counter(), processor_seconds()
        start(ascrig, folder).wait()
        seconds, used = time.perf_counter() - started, processor_seconds() - used
        require_reasons(folder, wanted)
    return Figures(count, seconds, used, *kill_and_resume(ascrig, max(count // 3, 2)))


def rows(figures: Figures) -> list[tuple[str, ...]]:
    rate = 60 * figures.kernels / figures.seconds
    return [
        ("kernels a minute", f"{rate:.0f}", str(GOAL_PER_MINUTE), "met" if rate >= GOAL_PER_MINUTE else "MISSED"),
        ("processor time for each", f"{figures.processor_seconds / figures.kernels:.2f} s"),
        (f"verdicts lost by a kill after {figures.kept}", str(figures.lost), "0", "MISSED" if figures.lost else "met"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=KERNELS, choices=range(1, 10001), metavar="N")
    parser.add_argument("--ascrig", type=Path, default=HERE.parent / "build/bin/ascrig", help="the program to measure")
    options = parser.parse_args()
    for name, *cells in rows(measure(options.ascrig, options.kernels)):
        print(f"{name:<36}" + "".join(f"{cell:>8}" for cell in cells))


if __name__ == "__main__":
    main()
