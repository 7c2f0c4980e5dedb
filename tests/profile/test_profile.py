"""--profile, --trace and --chip-file, as a user meets them."""

import collections
import json
import re

import pytest

ADD = ["op", "add", "--in", "x=f32[64,1024]", "--in", "y=f32[64,1024]"]


def advice_in(text):
    """By topic, the line that it names."""
    return {topic: int(line) for line, topic in re.findall(r"advice +\S*kernels\.asc:(\d+).*\[([a-z-]+)\]", text)}


def threads_of(trace):
    """Checks the trace against Chrome's format, and returns its slices by the names of their process and thread."""
    names, slices = {}, collections.defaultdict(list)
    for event in trace["traceEvents"]:
        assert event["ph"] in "MX" and type(event["pid"]) is type(event["tid"]) is int and event["pid"] > 0
        if event["name"] in ("process_name", "thread_name") and event["ph"] == "M":
            assert names.setdefault((event["pid"], event["tid"]), event["args"]["name"]) == event["args"]["name"]
        elif event["ph"] == "X":
            thread = slices[names[event["pid"], 0], names[event["pid"], event["tid"]]]
            end = round(1000 * thread[-1]["ts"]) + round(1000 * thread[-1]["dur"]) if thread else 0
            assert round(1000 * event["ts"]) >= end and event["dur"] >= 0
            thread.append(event)
    return slices


def test_a_kernel_at_its_bound_gets_its_figures_and_no_advice(user):
    done = user.run("", "--profile", "--report", "r.json", "--trace", "t.json")
    report = user.json("r.json")
    (launch,), (kernel,) = report["launches"], report["profile"]["kernels"]
    assert done.stdout == ""
    assert "timing page gives their error" in done.stderr
    assert f"twice, 48 blocks: {launch['task_us']:.3g} us modelled" in done.stderr
    assert re.search(r"bound +(HBM|L2)", done.stderr)
    assert f"kernels.asc:{user.line_of('load')}: DataCopy, 768 calls of 32.0 KiB" in done.stderr
    assert "| DataCopy(source, x[first + plan.skew], rows);" in done.stderr
    assert "advice" not in done.stderr
    assert kernel["roofline"]["requested_bytes"] == 2 * 48 * 16 * 8192 * 4
    assert "timeline" not in kernel

    threads = threads_of(user.json("t.json"))
    pipes = {
        "mte2": "DataCopy kernels.asc:{load}",
        "vec": "Muls kernels.asc:{compute}",
        "mte3": "DataCopy kernels.asc:{store}",
    }
    assert set(threads) == {("rank 0", f"AIV {core:02} {pipe}") for core in range(48) for pipe in pipes} | {
        ("rank 0", "launches")
    }
    assert threads["rank 0", "launches"][0]["dur"] == pytest.approx(launch["task_us"], abs=0.001)
    for pipe, name in pipes.items():
        slices = [one for core in range(48) for one in threads["rank 0", f"AIV {core:02} {pipe}"]]
        name = name.format(**{mark: user.line_of(mark) for mark in ("load", "compute", "store")})
        assert [one["name"] for one in slices] == [name] * 48 * 16
        assert sum(one["dur"] for one in slices) / 48 == pytest.approx(launch["pipe_us"][pipe], rel=0.01)


@pytest.mark.parametrize(
    ("plan", "topic", "mark", "remedy"),
    [
        ("sums=12 serial=1", "no-overlap", "compute", "sums=12"),
        ("tile=128 tiles=128", "small-copies", "load", "tile=8192 tiles=2"),
        ("row=16 tiles=4", "short-rows", "load", "tiles=4"),
        ("row=128 skew=8 tiles=8", "unaligned-copies", "load", "row=128 tiles=8"),
        ("stride=16 tiles=4", "bank-conflicts", "strided", "stride=17 tiles=4"),
        ("blocks=4 tiles=48 sums=8", "idle-cores", "compute", "tiles=4 sums=8"),
        ("tiles=1 more=48 sums=8", "uneven-cores", "compute", "tiles=2 sums=8"),
        ("reads=1024 tiles=2", "scalar-work", "read", "tiles=2"),
    ],
)
def test_advice_names_the_line_and_following_it_saves_time(user, plan, topic, mark, remedy):
    before = user.run(plan, "--profile", "--no-check", "--report", "before.json").stderr
    after = user.run(remedy, "--profile", "--no-check", "--report", "after.json").stderr
    assert advice_in(before).get(topic) == user.line_of(mark), before
    assert topic not in advice_in(after), after
    slow, fast = (user.json(name)["launches"][0]["task_us"] for name in ("before.json", "after.json"))
    assert fast < 0.95 * slow


def test_a_tiny_kernel_is_bound_by_its_launch_and_repeats_are_summed(user):
    text = user.run("tiles=1 tile=64 times=3", "--profile").stderr
    assert re.search("bound +launch cost", text)
    assert "the slowest of 3 launches" in text
    assert "advice" not in text


def test_the_files_are_written_for_every_verdict(user):
    (user.folder / "bad.asc").write_text("int main() { return </script>; }\n")
    files = ["--profile", "--trace", "t.json", "--html", "p.html"]
    for verdict, command in {
        "findings": lambda: user.run("tiles=1 races=1", *files, code=3),
        "failed": lambda: user.run("tiles=1 exit=7", *files, code=1),
        "invalid": lambda: user.ascrig("run", "bad.asc", *files, code=2),
    }.items():
        text = command().stderr
        trace = user.json("t.json")
        assert trace["otherData"]["verdict"] == verdict
        assert bool(threads_of(trace)) == (f'the verdict is "{verdict}"' in text) == (verdict != "invalid")
        assert f'"verdict":"{verdict}"' in (user.folder / "p.html").read_text()
    assert "both name" in user.ascrig(*ADD, "--trace", "x", "--html", "./x", code=2).stderr
    assert "cannot write no/t.json" in user.run("", "--trace", "no/t.json", code=2).stderr
    assert sorted(path.name for path in user.folder.iterdir()) == ["bad.asc", "p.html", "t.json"]


def test_a_bare_kernel_is_profiled(user):
    source = user.kernels.parents[2] / "examples/add/add.asc"
    tensors = ["--in", "x=f32[65536]", "--in", "y=f32[65536]", "--out", "z=z.npy:f32[65536]", "--arg", "length=65536"]
    text = user.ascrig("launch", source, "--blocks", "2", *tensors, "--profile", "--trace", "t.json").stderr
    assert re.search(r"add\.asc:\d+ from add\.asc:\d+: DataCopyPad, 16 calls of 16.0 KiB", text)
    assert len(threads_of(user.json("t.json"))["rank 0", "AIV 01 vec"]) == 8


def test_an_operator_and_the_variable_take_the_same_options(user):
    given = user.ascrig(*ADD, "--profile", "--trace", "a.json")
    inherited = user.ascrig(*ADD, ASCRIG_OPTIONS="--profile --trace 'b c.json'")
    assert given.stderr == inherited.stderr
    assert given.stderr.count("ascrig: profile:") == 1
    assert threads_of(user.json("a.json")) == threads_of(user.json("b c.json")) != {}


@pytest.mark.parametrize("way", ["script", "fork", "mpirun"])
def test_several_processes_give_one_profile(user, request, way):
    options = ["--profile", "--trace", "t.json"]
    run = f"'{user.program}' run '{user.kernels}' -- tiles=2 device="
    script = user.folder / "both.sh"
    script.touch(0o755)
    if way == "script":
        script.write_text(f"#!/bin/sh\n{run}0 && {run}1\n")
        text = user.ascrig("run", script, *options).stderr
    elif way == "fork":
        text = user.run("tiles=2 fork=1", *options).stderr
    else:
        script.write_text(f"#!/bin/sh\n{run}$OMPI_COMM_WORLD_RANK\n")
        text = user.start(
            *request.getfixturevalue("mpirun"), "-n", "2", script, ASCRIG_OPTIONS=" ".join(options)
        ).stderr
    assert re.findall(r"twice, 48 blocks, (.*):", text) == ["ranks 0-1"]
    threads = threads_of(user.json("t.json"))
    assert [len(threads[f"rank {rank}", "AIV 47 mte3"]) for rank in (0, 1)] == [2, 2]


def test_a_fused_operator_says_what_is_hidden(user):
    tensors = ["--in", "x1=f16[48,256]", "--in", "x2=f16[256,80]"]
    text = user.ascrig("op", "matmul_all_reduce", "--ranks", "2", *tensors, "--profile", "--trace", "t.json").stderr
    assert text.count("ranks 0-1") == text.count("no check against a device") == 1
    assert re.search(r"links +[\d.]+ us of collectives, of which [\d.]+ us \(\d+%\) is hidden", text)
    assert {("rank 0", "server 00 link"), ("rank 1", "server 00 link")} <= set(threads_of(user.json("t.json")))


def test_a_chip_file_changes_only_its_constants(user):
    chip = {"schema": 1, "chip": "910b", "constants": {"hbm_read_ns_per_kib": 5}}
    (user.folder / "chip.json").write_text("\ufeff" + json.dumps(chip, indent=1), newline="\r\n")
    user.run("tiles=4", "--shares", "--report", "plain.json")
    user.run("tiles=4", "--shares", "--report", "own.json", "--chip-file", "chip.json")
    plain, own = (user.json(name)["profile"] for name in ("plain.json", "own.json"))
    assert own["constants"] == plain["constants"] | chip["constants"]
    assert own["kernels"][0]["task_us"] == pytest.approx(48 * 4 * 32 * 5 / 1000, rel=0.2)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("{", "it is not JSON"),
        ('{"chip": "910b"}', 'needs a "schema"'),
        ('{"schema": 2, "chip": "910b"}', "has schema 2"),
        ('{"schema": 1, "chip": "310p"}', '"310p" is not a chip'),
        ('{"schema": 1, "chip": "950"}', "not the Ascend910B1"),
        ('{"schema": 1, "chip": "910b", "constant": {}}', '"constant" is none of'),
        ('{"schema": 1, "chip": "910b", "constants": {"hbm": 1}}', 'has no "hbm", only hbm_read'),
        ('{"schema": 1, "chip": "910b", "constants": {"l2_latency": 0}}', "above 0"),
        ('{"schema": 1, "chip": "910b", "constants": {"l2_latency": "9"}}', "must be a number"),
        ('{"schema": 1, "chip": "910b", "nddma": {"latency": 9}}', "has no NDDMA"),
    ],
)
def test_a_bad_chip_file_is_refused(user, text, problem):
    (user.folder / "chip.json").write_text(text)
    errors = user.ascrig(*ADD, "--profile", "--chip-file", "chip.json", code=2).stderr
    assert problem in errors
    assert "chip.json" in errors
