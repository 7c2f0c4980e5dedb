"""Measures the fusion compiler on the workloads of fusion_workloads.tsv. docs/fusion.md describes each figure."""

import argparse
import ctypes
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHIPS = ("910b", "950")
THREADS = 2
RUNS = 5
NAMED_SIZE = 4096
NUMBER = r"\d+\.\d+"


@dataclass(frozen=True)
class Workload:
    name: str
    expression: str
    inputs: list[str]
    torch: str

    def tensors(self, size: int = NAMED_SIZE) -> dict[str, tuple[str, list[int]]]:
        """The type and the shape of each input."""
        parts = (re.findall(r"\w+", spec) for spec in self.inputs)
        return {name: (kind, [size if one == "S" else int(one) for one in shape]) for name, kind, *shape in parts}

    def options(self) -> list[str]:
        sizes = ["--size", f"S={NAMED_SIZE}"] if any("S" in spec for spec in self.inputs) else []
        return [self.expression, *(word for spec in self.inputs for word in ("--in", spec)), *sizes]


def workloads() -> list[Workload]:
    rows = (line.split("\t") for line in (HERE / "fusion_workloads.tsv").read_text().splitlines()[1:])
    return [Workload(name, expression, inputs.split(), torch) for name, expression, inputs, torch in rows]


def fuse(ascrig: Path, chip: str, *options: object) -> str:
    command = [str(word) for word in (ascrig, "fuse", "--chip", chip, "--threads", THREADS, *options)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"bench: exit {done.returncode} from: {' '.join(command)}\n{done.stderr}")
    return done.stdout


def modelled_us(ascrig: Path, chip: str, *options: object) -> float:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        fuse(ascrig, chip, "--no-check", "--profile", "--report", report, *options)
        return float(sum(launch["task_us"] for launch in json.loads(report.read_text())["launches"]))


def prepare_torch() -> None:
    """Without these, torch.compile silently emits scalar code, and new tensors get small pages."""
    os.environ |= {"TORCHINDUCTOR_VEC_ISA_OK": "1", "THP_MEM_ALLOC_ENABLE": "1"}
    for library in Path(sys.prefix, "lib").glob("libsleef.so"):
        ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)


def torch_seconds(workload: Workload) -> tuple[float, float]:
    """In eager mode, and under torch.compile."""
    import torch  # only this section needs it
    from torch._inductor.cpu_vec_isa import pick_vec_isa

    if not pick_vec_isa():
        sys.exit("bench: torch.compile would emit scalar code here, which is no peer")
    torch.set_num_threads(THREADS)
    types = {"f16": torch.float16, "bf16": torch.bfloat16, "f32": torch.float32, "bool": torch.bool}
    types |= {"u8": torch.uint8, "i32": torch.int32, "i64": torch.int64}
    tensors = {}
    for name, (kind, shape) in workload.tensors().items():
        values = torch.rand(shape) * 2 - 1 if "f" in kind else torch.randint(2 if kind == "bool" else 100, shape)
        tensors[name] = values.to(types[kind])
    eager = eval(f"lambda {', '.join(tensors)}: {workload.torch}", {"torch": torch, "F": torch.nn.functional})
    compiled = torch.compile(eager, fullgraph=True, dynamic=False)
    compiled(**tensors)
    first, second = (min(timeit.repeat(partial(one, **tensors), number=1, repeat=RUNS)) for one in (eager, compiled))
    time.sleep(0.05)  # its idle threads spin for a while
    return first, second


def row(name: str, *cells: object) -> None:
    print(f"{name:<34}" + "".join(f"{cell!s:>14}" for cell in cells), flush=True)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def host(ascrig: Path, chosen: Sequence[Workload], rounds: int) -> None:
    """Goals: planning in 100 ms, tiling in 20 us, a run in twice eager's time plus 300 us, and means below 1."""
    prepare_torch()
    row(
        "Fusion on this host",
        "planning",
        "tiling",
        "ascrig",
        "eager",
        "compiled",
        "over eager",
        "over compiled",
        "goals",
    )
    over_eager: dict[str, list[float]] = {chip: [] for chip in CHIPS}
    over_compiled: dict[str, list[float]] = {chip: [] for chip in CHIPS}
    for workload in chosen:
        ours: dict[str, list[list[float]]] = {chip: [] for chip in CHIPS}
        peer = []
        for _ in range(rounds):
            for chip in CHIPS:
                output = fuse(ascrig, chip, *workload.options(), "--no-check", "--bench", RUNS)
                ours[chip].append([float(number) for number in re.findall(NUMBER, output)])
            peer.append(torch_seconds(workload))
        eager, compiled = (min(seconds) * 1e3 for seconds in zip(*peer, strict=True))
        for chip in CHIPS:
            planning, tiling, run = map(min, zip(*ours[chip], strict=True))
            over_compiled[chip].append(run / compiled)
            if eager > 1:
                over_eager[chip].append(run / eager)
            times = f"{planning:.1f} ms", f"{tiling:.2f} us", *(f"{one:.2f} ms" for one in (run, eager, compiled))
            is_met = planning <= 100 and tiling <= 20 and run <= 2 * eager + 0.3
            row(f"{workload.name}, {chip}", *times, f"{run / eager:.2f}x", f"{run / compiled:.2f}x", verdict(is_met))
    for chip in CHIPS:
        if over_eager[chip]:
            mean = statistics.geometric_mean(over_eager[chip])
            row(f"mean where eager > 1 ms, {chip}", *[""] * 5, f"{mean:.2f}x", "", verdict(mean < 1))
        mean = statistics.geometric_mean(over_compiled[chip])
        row(f"mean of all, {chip}", *[""] * 6, f"{mean:.2f}x", verdict(mean <= 1))
    steps = "; ".join(f"x{step + 1} = tanh(x{step}) * b + x{step // 2}" for step in range(166))
    output = fuse(ascrig, "950", steps, "--in", "x0=f32[256,1000]", "--in", "b=f32[1000]", "--no-check", "--bench", 1)
    planning = float(re.findall(NUMBER, output)[0])
    row("a graph of 500 nodes", f"{planning:.1f} ms", *[""] * 6, verdict(planning <= 2000))


def plans(ascrig: Path, chosen: Sequence[Workload], grid: int) -> None:
    """Goals: within 5% of the grid's best, and no slower than unfused. All times are modelled."""
    row("Fusion, modelled", "chosen", "over the grid", "unfused", "base model", "later model", "goals")
    for chip in CHIPS:
        columns: list[list[float]] = []
        for workload in chosen:
            last = fuse(ascrig, chip, *workload.options(), "--no-check", "--grid", grid).splitlines()[-1]
            own, best = map(float, re.findall(NUMBER, last))
            others = [["--unfused"], *(["--model", model] for model in ("base", "later") if chip == "950")]
            gains = [round(modelled_us(ascrig, chip, *workload.options(), *other), 3) / own for other in others]
            columns.append([own / best, *gains])
            cells = [f"{ratio:.3f}x" for ratio in columns[-1]] + ["-"] * (3 - len(gains))
            row(f"{workload.name}, {chip}", f"{own:.1f} us", *cells, verdict(own <= 1.05 * best and gains[0] > 0.9995))
        means = (f"{statistics.geometric_mean(column):.3f}x" for column in zip(*columns, strict=True))
        row(f"geometric mean, {chip}", "", *means)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", choices=["host", "plans"], help="speed on this host, or modelled times")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="these workloads, counted from 1")
    parser.add_argument("--rounds", type=int, default=3, help="for host; default: 3")
    parser.add_argument("--grid", type=int, default=200, help="for plans; default: 200")
    parser.add_argument("--ascrig", type=Path, default=HERE.parent / "build/bin/ascrig", help="the program to measure")
    options = parser.parse_args()
    chosen = [one for number, one in enumerate(workloads(), 1) if not options.only or number in options.only]
    if options.section == "host":
        host(options.ascrig, chosen, options.rounds)
    else:
        plans(options.ascrig, chosen, options.grid)


if __name__ == "__main__":
    main()
