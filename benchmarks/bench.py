"""Measures ascrig beside its peers and its goals. docs/performance.md describes each figure."""

import argparse
import importlib
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import fusion
import judge
import python_calls

HERE = Path(__file__).resolve().parent
THREADS = 2
RUNS = 5  # launches in each process, of which the fastest counts
CORES = {"910b": 48, "950": 64}
ELEMENT_BYTES = {"float32": 4, "float16": 2, "bfloat16": 2}
STREAM_TILE_BYTES = 8192
MEGABYTE = 10**6


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_bytes: int = 0
    command_seconds: float = 0  # where `seconds` is a program's own figure


def run_process(command: Sequence[object]) -> tuple[str, Sample]:
    """Returns the output, and the wall time and peak memory of the whole process tree."""
    start = time.perf_counter()
    words = [str(word) for word in command]
    messages = subprocess.DEVNULL if "--profile" in words else None
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=messages, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"bench: exit {process.returncode} from: {' '.join(map(str, command))}")
    return output, Sample(time.perf_counter() - start, usage.ru_maxrss * 1024)


class Peers:
    def __init__(self, python: str) -> None:
        command = [python, str(HERE / "peers.py"), str(THREADS)]
        environment = {**os.environ, "THP_MEM_ALLOC_ENABLE": "1"}  # without it PyTorch gets no huge pages
        environment |= {f"{library}_NUM_THREADS": str(THREADS) for library in ("OMP", "OPENBLAS", "MKL")}
        for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # either can hold OpenBLAS to slow kernels
            environment.pop(name, None)
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )
        self.versions = self.answer()

    def answer(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline().strip() or sys.exit("bench: the peers' interpreter stopped")

    def add(self, dtype: str, x_shape: list[int], y_shape: list[int]) -> tuple[float, float | None]:
        return self.ask("add", RUNS, dtype, x_shape, y_shape)

    def fastest_sgemm(self, m: int, k: int, n: int) -> Sample:
        return Sample(min(seconds for seconds in self.ask("sgemm", RUNS, m, k, n) if seconds is not None))

    def by_rows(self, operator: str, rows: int, columns: int) -> Sample:
        return Sample(self.ask("rows", RUNS, operator, rows, columns)[0])

    def ask(self, *request: object) -> tuple[float, float | None]:
        print(json.dumps(request), file=self.process.stdin, flush=True)
        torch, numpy = json.loads(self.answer())
        return torch, numpy


def print_row(name: str, *cells: str) -> None:
    print(f"{name:<46}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def print_heading(name: str, *columns: str) -> None:
    print()
    print_row(name, *columns)


def milliseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{seconds * 1e3:.1f} ms"


def against(value: float, goal: float, unit: str) -> tuple[str, str, str]:
    return f"{value:.{2 if abs(value) < 10 else 0}f}{unit}", f"{goal:g}{unit}", "met" if value <= goal else "MISSED"


def print_memory(name: str, peak: int, tensors: int, goal: int) -> None:
    sizes = (f"{size / MEGABYTE:.0f} MB" for size in (peak, tensors))
    print_row(name, *sizes, *against((peak - tensors) / MEGABYTE, goal, " MB"))


def best(samples: Sequence[Sample]) -> Sample:
    return Sample(
        min(sample.seconds for sample in samples),
        max(sample.peak_bytes for sample in samples),
        min(sample.command_seconds for sample in samples),
    )


@dataclass
class Bench:
    ascrig: Path
    peers_python: str
    rounds: int
    shrink: int  # divides every size

    def command(self, source: Path, chip: str = "910b", check: bool = False, threads: int = THREADS) -> list[object]:
        return [self.ascrig, "run", source, "--chip", chip, "--threads", threads, *([] if check else ["--no-check"])]

    def program(
        self,
        name: str,
        *arguments: object,
        chip: str = "910b",
        check: bool = False,
        threads: int = THREADS,
        options: Sequence[object] = (),
    ) -> Sample:
        """The program's own time for its fastest launch, and its peak memory."""
        output, whole = run_process(
            [*self.command(HERE / f"{name}.asc", chip, check, threads), *options, "--", *arguments]
        )
        return Sample(float(output), whole.peak_bytes, whole.seconds)

    def interleaved(self, *measures: Callable[[], Sample]) -> list[Sample]:
        rounds = [[measure() for measure in measures] for _ in range(self.rounds)]
        return [best(samples) for samples in zip(*rounds, strict=True)]

    def throughput(self) -> None:
        peers = Peers(self.peers_python)
        print_heading(f"Beside {peers.versions}", "ascrig", "PyTorch", "NumPy", "over PyTorch", "goal")
        count, rows = (64 << 20) // self.shrink, 8192 // self.shrink
        for dtype in ELEMENT_BYTES:
            add = {
                chip: partial(self.program, "queued_add", RUNS, dtype, count, STREAM_TILE_BYTES, cores, 1, chip=chip)
                for chip, cores in CORES.items()
            }
            self.compare(f"add of {count >> 20}M {dtype}", add, partial(peers.add, dtype, [count], [count]), 1)
        for dtype in ELEMENT_BYTES:
            add = {chip: partial(self.program, "broadcast_add", RUNS, dtype, rows, 4096, chip=chip) for chip in CORES}
            peer = partial(peers.add, dtype, [rows, 4096], [rows, 1])
            self.compare(f"[{rows},4096] + [{rows},1] {dtype}", add, peer, 1)
        peers.process.communicate()

    def compare(
        self,
        name: str,
        chips: dict[str, partial[Sample]],
        peers: Callable[[], tuple[float, float | None]],
        goal: float,
    ) -> None:
        rounds = [({chip: run().seconds for chip, run in chips.items()}, *peers()) for _ in range(self.rounds)]
        torch = min(seconds for _, seconds, _ in rounds)
        numpy = min((seconds for _, _, seconds in rounds if seconds is not None), default=None)
        for chip in chips:
            ours = min(seconds[chip] for seconds, _, _ in rounds)
            print_row(f"{name}, {chip}", *map(milliseconds, (ours, torch, numpy)), *against(ours / torch, goal, "x"))

    def cube(self) -> None:
        peers = Peers(self.peers_python)
        m, k, n = 512, 12288 // self.shrink, 3904
        cases = {
            "Matmul": (partial(self.program, "matmul", RUNS, m, k, n), 80),
            "Matmul, checked": (partial(self.program, "matmul", RUNS, m, k, n, check=True), 65),
            "LoadData and Mmad": (partial(self.program, "mmad", RUNS, m, k, n), 50),
        }
        for name in ("matmul", "mmad"):
            self.program(name, 1, 16, 64, 16)  # so that no compiler is counted
        sgemm, *ours = self.interleaved(partial(peers.fastest_sgemm, m, k, n), *(run for run, _ in cases.values()))
        peers.process.communicate()
        print_heading(f"Half {m}x{k}x{n}", "ascrig", "best sgemm", "share", "goal")
        for (name, (_, goal)), sample in zip(cases.items(), ours, strict=True):
            share = 100 * sgemm.seconds / sample.seconds
            times = map(milliseconds, (sample.seconds, sgemm.seconds))
            print_row(name, *times, f"{share:.0f}%", f"{goal}%", "met" if share >= goal else "MISSED")
        print_heading("Its peak memory", "peak", "tensors", "beyond them", "goal")
        for name, sample in zip(cases, ours, strict=True):
            print_memory(name, sample.peak_bytes, 2 * (m * k + k * n + m * n), 200)

    def registers(self) -> None:
        peers = Peers(self.peers_python)
        rows = 8192 // self.shrink
        print_heading(f"Registers, [{rows},4096] float32", "ascrig", "PyTorch", "over PyTorch", "goal")
        for name in ("gelu", "softmax"):
            ours = partial(self.program, "registers", RUNS, name, rows, CORES["950"], chip="950")
            torch, *samples = self.interleaved(
                partial(peers.by_rows, name, rows, 4096), ours, partial(ours, check=True)
            )
            for label, sample, goal in zip((name, f"{name}, checked"), samples, (1.5, 3), strict=True):
                times = map(milliseconds, (sample.seconds, torch.seconds))
                print_row(label, *times, *against(sample.seconds / torch.seconds, goal, "x"))
        (exact,) = self.interleaved(partial(peers.by_rows, "exact gelu", rows, 4096))
        print_row("gelu by erf, which is another formula", "-", milliseconds(exact.seconds))
        peers.process.communicate()

    def fused(self) -> None:
        peers = Peers(self.peers_python)
        ranks, m, k, n = 2, 512, 12288 // self.shrink, 3904
        program = partial(self.program, "all_gather_matmul", RUNS, ranks, m, k, n)
        self.program("all_gather_matmul", 1, ranks, m, 256, n)  # so that no compiler is counted
        # Every rank multiplies the rows of all.
        sgemm, unchecked, checked = self.interleaved(
            partial(peers.fastest_sgemm, ranks * m, k, n), program, partial(program, check=True)
        )
        peers.process.communicate()
        print_heading(f"Half {m}x{k}x{n} on {ranks} ranks", "ascrig", "best sgemms", "ratio", "goal")
        same_arithmetic = ranks * sgemm.seconds
        for name, sample in (("AllGatherMatmul", unchecked), ("AllGatherMatmul, checked", checked)):
            verdict = against(sample.seconds / same_arithmetic, 1.6, "x")
            times = map(milliseconds, (sample.seconds, same_arithmetic))
            print_row(name, *times, *(verdict if sample is unchecked else verdict[:1]))

    def threads(self) -> None:
        print_heading("Bound by arithmetic", "one thread", "two threads", "gain", "goal")
        k, rows = 12288 // self.shrink, 8192 // self.shrink
        for name, program in (
            (f"Matmul, half 512x{k}x3904", partial(self.program, "matmul", RUNS, 512, k, 3904)),
            (f"GELU, [{rows},4096]", partial(self.program, "registers", RUNS, "gelu", rows, CORES["950"], chip="950")),
        ):
            one, two = (sample.seconds for sample in self.interleaved(partial(program, threads=1), program))
            verdict = "met" if one / two >= 1.8 else "MISSED"
            print_row(name, milliseconds(one), milliseconds(two), f"{one / two:.2f}x", "1.8x", verdict)

    def overheads(self) -> None:
        print_heading("Overheads", "ascrig", "goal")
        count, passes = 16384, 512 // self.shrink  # the tensors stay in the host's cache
        instructions = 4 * (count // 64) * passes
        queued, bare, launch = self.interleaved(
            partial(self.program, "queued_add", RUNS, "float32", count, 256, 1, passes, threads=1),
            partial(self.program, "bare_add", RUNS, count, passes, threads=1),
            partial(self.program, "empty_launch", 200, 64, chip="950"),
        )
        print_row(
            "256-byte instruction, with its queue calls", *against(queued.seconds / instructions * 1e9, 40, " ns")
        )
        print_row("256-byte instruction, bare", *against(bare.seconds / instructions * 1e9, 40, " ns"))
        print_row("empty launch on 64 cores", *against(launch.seconds * 1e6, 150, " us"))

    def turnaround(self) -> None:
        print_heading("Whole commands", "ascrig", "goal")
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(HERE / "harness.h", folder)
            source = Path(shutil.copy(HERE / "queued_add.asc", folder))
            command = [*self.command(source), "--", 1, "float32", 16384, 1024, 8, 1]

            def edit_and_run() -> Sample:
                with source.open("a") as text:
                    print(f"int edit_{time.time_ns()};", file=text)
                return run_process(command)[1]

            operator = [self.ascrig, "op", "add", "--in", "x=f32[64,100]", "--in", "y=f32[100]"]
            edit_and_run()  # so that the compiler is in memory
            edited, cached, built_in = self.interleaved(
                edit_and_run, lambda: run_process(command)[1], lambda: run_process(operator)[1]
            )
        print_row("edit to result", *against(edited.seconds, 1, " s"))
        print_row("cached run", *against(cached.seconds * 1e3, 50, " ms"))
        print_row("ascrig op on small tensors", milliseconds(built_in.seconds))

    def memory(self) -> None:
        print_heading("Peak memory", "peak", "tensors", "beyond them", "goal")
        count, rows = (64 << 20) // self.shrink, 8192 // self.shrink
        add = partial(self.program, "queued_add", 1, "float32", count, STREAM_TILE_BYTES, CORES["950"], 1, chip="950")
        add()  # so that no compiler is counted
        with tempfile.TemporaryDirectory() as folder:
            operator = [self.ascrig, "op", "add", "--no-check", "--in", f"y=f32[{rows},1]"]
            run_process([*operator, "--in", f"x=f32[{rows},4096]", "--out", f"z={folder}/x.npy"])
            _, files = run_process([*operator, "--in", f"x={folder}/x.npy", "--out", f"z={folder}/z.npy"])
        for name, peak, tensors in (
            (f"add of {count >> 20}M float32", add().peak_bytes, 3 * 4 * count),
            (f"ascrig op, [{rows},4096] from and to .npy", files.peak_bytes, 4 * rows * (2 * 4096 + 1)),
        ):
            print_memory(name, peak, tensors, 100)
        self.program("idle_ranks", 0)  # so that no compiler is counted
        alone, joined = (self.program("idle_ranks", ranks, check=True).peak_bytes for ranks in (0, 8))
        print_memory("eight idle ranks, beside a program with none", joined, alone, 200)

    def checking(self) -> None:
        print_heading("Checking", "unchecked", "checked", "ratio", "checked peak", "goal")
        count, cores = (16 << 20) // self.shrink, CORES["910b"]
        for tile, goal in ((256, 3), (4096, 1.25), (32768, 1.25)):
            self.check_cost(f"add, tiles of {tile} B", "queued_add", RUNS, "float32", count, tile, cores, 1, goal=goal)
        scaled: dict[str, Callable[[int], tuple[object, ...]]] = {
            "instructions": lambda scale: ("queued_add", 2, "float32", count // 4, 256, cores, scale),
            "strided": lambda scale: ("fragmented_copy", 2, "strided", math.ceil(8 / self.shrink) * scale, cores),
            "scattered": lambda scale: ("fragmented_copy", 2, "scattered", math.ceil(2 / self.shrink) * scale, cores),
        }
        for name, case in scaled.items():
            small, large = ([*self.check_cost(f"{name}, {scale}x", *case(scale))] for scale in (1, 10))
            times = [f"{after.seconds / before.seconds:.1f}x" for before, after in zip(small, large, strict=True)]
            peak = f"{large[1].peak_bytes / small[1].peak_bytes:.2f}x"
            verdict = against(large[1].seconds / small[1].seconds, 12, "x")[1:] if name == "instructions" else ()
            print_row(f"{name}, 10x over 1x", *times, "", peak, *verdict)

    def timing(self) -> None:
        print_heading("Modelling time", "unchecked", "profiled", "ratio", "goal")
        count, cores = (16 << 20) // self.shrink, CORES["910b"]
        cases = {
            f"add, tiles of {tile} B": ("queued_add", RUNS, "float32", count, tile, cores, 1)
            for tile in (256, 4096, 32768)
        }
        with tempfile.TemporaryDirectory() as folder:
            for name, (program, *arguments) in {
                **cases,
                "Matmul": ("matmul", RUNS, 512, 12288 // self.shrink, 3904),
            }.items():
                plain = partial(self.program, str(program), *arguments)
                plain()  # so that no compiler is counted
                off, on = self.interleaved(plain, partial(plain, options=["--profile"]))
                verdict = against(on.seconds / off.seconds, 2, "x")
                print_row(
                    name, milliseconds(off.seconds), milliseconds(on.seconds), *verdict[: 1 if "256" in name else 3]
                )
                wholes = off.command_seconds, on.command_seconds
                print_row("  the whole command", *map(milliseconds, wholes), f"{wholes[1] / wholes[0]:.2f}x")
            estimate = self.program("nddma_estimate", options=["-std=c++20", "-I", HERE.parent / "src"])
            print_row("one NDDMA estimate", "", "", *against(estimate.seconds * 1e9, 1000, " ns"))

            print_heading("With a trace and a page", "peak", "trace", "page")
            files = Path(folder, "trace.json"), Path(folder, "page.html")
            for millions in (1, 10):
                # Four instructions for each tile.
                tiles = ("float32", 250_000 * 64 // self.shrink, 256, cores, millions)
                run = self.program("queued_add", 1, *tiles, options=["--trace", files[0], "--html", files[1]])
                sizes = (run.peak_bytes, *(file.stat().st_size for file in files))
                print_row(
                    f"{millions / self.shrink:g} million instructions", *(f"{size / MEGABYTE:.1f} MB" for size in sizes)
                )

    def fusion(self) -> None:
        print()
        fusion.host(self.ascrig, fusion.workloads()[: 1 if self.shrink > 1 else None], self.rounds)

    def judging(self) -> None:
        print_heading("Judging from an empty cache", "ascrig", "goal")
        for row in judge.rows(judge.measure(self.ascrig, max(judge.KERNELS // self.shrink, 1))):
            print_row(*row)

    def python(self) -> None:
        sys.path.insert(0, str(self.ascrig.parents[1] / "python"))
        package = importlib.import_module("ascrig")
        print_heading("A warm call from Python, checked", "call", "from C++", "added", "goal")
        launch = self.program("empty_launch", 2000, 1, check=True).seconds * 1e6
        for name, seconds in python_calls.small_calls(package).items():
            print_row(name, f"{seconds * 1e6:.0f} us", f"{launch:.0f} us", *against(seconds * 1e6 - launch, 200, " us"))
        print_heading("A tensor of 64 MiB from Python", "call", "two copies", "ratio", "goal")
        for name, (call, copies) in python_calls.large_calls(package, python_calls.LARGE_BYTES // self.shrink).items():
            print_row(name, milliseconds(call), milliseconds(copies), *against(call / copies, 1, "x"))

    def check_cost(self, name: str, *program: object, goal: float | None = None) -> tuple[Sample, Sample]:
        unchecked, checked = (partial(self.program, str(program[0]), *program[1:], check=on) for on in (False, True))
        unchecked()  # so that no compiler is counted
        off, on = self.interleaved(unchecked, checked)
        ratio, peak = f"{on.seconds / off.seconds:.2f}x", f"{on.peak_bytes / MEGABYTE:.0f} MB"
        verdict = against(on.seconds / off.seconds, goal, "x")[1:] if goal else ()
        print_row(name, milliseconds(off.seconds), milliseconds(on.seconds), ratio, peak, *verdict)
        return off, on


def main() -> None:
    sections = [
        "throughput",
        "cube",
        "fused",
        "registers",
        "threads",
        "overheads",
        "turnaround",
        "memory",
        "checking",
        "timing",
        "fusion",
        "judging",
        "python",
    ]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--only", action="append", choices=sections, help="run this section; may be repeated")
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 101), metavar="N", help="default: 3")
    parser.add_argument("--quick", action="store_true", help="a 32nd of each size, once: only shows that all runs")
    parser.add_argument("--ascrig", type=Path, default=HERE.parent / "build/bin/ascrig", help="the program to measure")
    options = parser.parse_args()
    bench = Bench(options.ascrig, sys.executable, *((1, 32) if options.quick else (options.rounds, 1)))
    print(f"{THREADS} threads on {os.cpu_count()} processors, best of {bench.rounds} interleaved rounds")
    for section in options.only or sections:
        getattr(bench, section)()


if __name__ == "__main__":
    main()
