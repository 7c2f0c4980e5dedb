"""`ascrig compare`."""

import csv
import io
import json
from pathlib import Path

import pytest

MEASURED = Path(__file__).parents[2] / "data/nddma-measured.tsv"
ROWS = list(csv.reader(MEASURED.read_text().splitlines(), delimiter="\t"))
COMMENT, HEADER, *BODY = ROWS


def compare(user, *arguments, **settings):
    return json.loads(user.ascrig("compare", "--json", *arguments, **settings).stdout)


def save(user, rows, separator="\t", encoding="utf-8", **settings):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **settings).writerows(rows)
    (user.folder / "table.csv").write_bytes(text.getvalue().encode(encoding))
    return "table.csv"


def price(user, row, *options):
    names = ("dtype", "dims", "src-strides", "dst-strides", "cores")
    words = [f"--{name}={value}" for name, value in zip(names, row[1:])]
    return json.loads(user.ascrig("cost", "nddma", "--json", "--merge", *words, *options).stdout)["cycles"]


def test_two_builds_run_case_by_case(user):
    builds = [user.kernels, user.kernels, "--baseline-flag=-DTILE=2048", "--min-speedup", "0.2", "--same-output"]
    cases = ["--case", "tiles=1", "--case", "tiles=1 say=1", "--case", "tiles=1 exit=1", "--case", "tiles=1 races=1"]
    result = compare(user, *builds, *cases, "--", "blocks=8", code=1)
    user.run("blocks=8 tiles=1 tile=2048", "--profile", "--report", "old.json")
    user.run("blocks=8 tiles=1", "--profile", "--report", "new.json")
    old, new = (user.json(name)["launches"][0]["task_us"] for name in ("old.json", "new.json"))
    plain, talks, fails, races = result["cases"]
    assert [case["passed"] for case in result["cases"]] == [True, False, False, False]
    assert plain["speedup"] == pytest.approx(old / new) == result["mean_speedup"] != 1
    assert talks["faults"] == ["outputs differ"]
    assert (fails["candidate"]["verdict"], races["baseline"]["verdict"]) == ("failed", "findings")
    assert min(result[side]["compile_seconds"] for side in ("baseline", "candidate")) > 0.1


def test_programs_show_the_nddma_models_that_they_log(user):
    descriptor = "--dtype f32 --dims 8,8 --src-strides 1,8 --dst-strides 8,1 --verbose"
    for model in ("base", "legacy"):
        script = user.folder / model
        cost, run = f"cost nddma {descriptor} --model {model}", f"run '{user.kernels}' -- tiles=1"
        script.write_text(f"#!/bin/sh\n'{user.program}' {cost} >/dev/null && '{user.program}' {run}\n")
        script.chmod(0o755)
    (case,) = compare(user, "base", "legacy")["cases"]
    (old,), (new,) = (case[side]["nddma_models"] for side in ("baseline", "candidate"))
    assert old != new
    assert f"1.000x  {old} -> {new}  pass" in user.ascrig("compare", "base", "legacy").stdout


def test_folders_of_reports_are_paired_by_name(user):
    for side in ("old", "new"):
        (user.folder / side).mkdir()
    user.run("tiles=4 blocks=12", "--profile", "--report", "old/a.json")
    user.run("tiles=1 blocks=48", "--profile", "--report", "new/a.json")
    speedup = user.json("old/a.json")["launches"][0]["task_us"] / user.json("new/a.json")["launches"][0]["task_us"]
    assert f"{speedup:.3f}x" in user.ascrig("compare", "old", "new", "--min-speedup", str(0.99 * speedup)).stdout
    assert (
        "FAIL: below"
        in user.ascrig("compare", "old/a.json", "new/a.json", "--min-speedup", str(1.01 * speedup), code=1).stdout
    )

    untimed = '{"schema": 1, "verdict": "clean", "findings": [], "launches": [{"kernel": "k", "rank": 0, "blocks": 1}]}'
    (user.folder / "old/b.json").write_text(untimed)
    faults = compare(user, "old", "new", code=1)["cases"][1]["faults"]
    assert faults == ["the baseline has no modelled time: make it with --profile", "the candidate lacks this case"]
    (user.folder / "new/b.json").write_text(untimed[:-9])
    assert "new/b.json: the report is not valid" in user.ascrig("compare", "old", "new", code=2).stderr
    assert "--case is only for two builds" in user.ascrig("compare", "old", "new", "--case", "1", code=2).stderr
    assert "not one of each" in user.ascrig("compare", "old", user.kernels, code=2).stderr


def test_the_error_by_group_is_that_of_the_cost_command(user):
    result = compare(user, MEASURED)
    rows = [row for row in BODY if row[0] == "small_int64"]
    errors = [abs(price(user, row) / float(row[-1]) - 1) for row in rows]
    (group,) = (group for group in result["groups"] if group["name"] == "small_int64")
    assert group["mape_percent"]["modelled"] == pytest.approx(100 * sum(errors) / len(errors))
    assert (group["rows"], result["all"]["rows"]) == (10, 98)
    assert compare(user, MEASURED, "--model", "base")["all"]["mape_percent"]["modelled"] > 100


def with_cycles(spell):
    return [COMMENT, HEADER, *([*row[:-1], spell(float(row[-1]))] for row in BODY)]


@pytest.mark.parametrize(
    ("rows", "settings"),
    [
        (ROWS, {"separator": ",", "encoding": "utf-8-sig"}),
        (ROWS, {"separator": ",", "quoting": csv.QUOTE_ALL, "lineterminator": "\r"}),
        ([*ROWS, [""] * 7], {"encoding": "utf-16"}),
        ([["sep=", ""], *ROWS], {"separator": "|"}),
        (with_cycles(lambda cycles: str(cycles).replace(".", ",")), {"separator": ";"}),
        (with_cycles(lambda cycles: f"{cycles:,}"), {"separator": ","}),
        (with_cycles(lambda cycles: f"{cycles:,}".translate(str.maketrans(",.", ".,"))), {"separator": ";"}),
        (with_cycles(lambda cycles: f"{cycles:,}".translate(str.maketrans(",.", "\u202f,"))), {}),
        (
            [[*(name.replace("_", " ").title() for name in HEADER), "备注"], *([*row, '是\n"好"'] for row in BODY)],
            {"encoding": "gbk"},
        ),
        ([HEADER, *([*row[:2], *(f"[{cell}]" for cell in row[2:5]), *row[5:]] for row in BODY)], {}),
        ([["Report"], ["Card 3, May"], [], ["Shape", "", "", "", "", "Result"], HEADER, *BODY], {"separator": ";"}),
    ],
    ids=range(11),
)
def test_a_table_reads_the_same_however_it_was_saved(user, rows, settings):
    assert compare(user, save(user, rows, **settings))["groups"] == compare(user, MEASURED)["groups"]


@pytest.mark.parametrize(
    ("separator", "cells", "problem"),
    [
        ("\t", ["1,276", "800"], ':2: "1,276" is ambiguous: it may be 1276 or 1.276'),
        (";", ["1.276", "800"], ':2: "1.276" is ambiguous: it may be 1.276 or 1276'),
        (";", ["800.1", "800,1"], ':3: "800,1" has a decimal comma, but "800.1" on line 2 has a decimal point'),
        (";", ["800", "nan"], ':3: measured_cycles is "nan", which is not a number'),
        (";", ["800", "0"], ":3: it needs a measured_cycles above 0"),
        (";", ["", "800"], ":2: it needs a measured_cycles above 0"),
    ],
)
def test_a_doubtful_number_is_refused(user, separator, cells, problem):
    table = save(user, [HEADER, *([*BODY[0][:-1], cell] for cell in cells)], separator)
    assert problem in user.ascrig("compare", table, code=2).stderr


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "has no rows"),
        ("PK\3\4\0", "is not text"),
        ("a,b\n1,2\n", "has no column dims or report, only a, b"),
        ('dims,b\n"1,2\n', ":2: a quote is never closed"),
        (",".join(HEADER) + "\n" + ",".join(BODY[0]), ":2: there are 10 cells for 7 columns: quote a list"),
    ],
)
def test_a_broken_table_is_refused(user, text, problem):
    (user.folder / "table.csv").write_text(text)
    assert problem in user.ascrig("compare", "table.csv", "--refit", "chip.json", code=2).stderr
    assert not (user.folder / "chip.json").exists()


def test_a_dry_run_names_each_invalid_descriptor(user):
    rows = [
        ["f16", "4,8,32", "256,32,1", "256,32,1"],
        ["f32", "12193", "1,12", "200,1"],
        ["f32", "512,512", "1,512", "512,1"],
    ]
    rows += [["f33", "8", "1", "1"], ["f32", "0,8", "8,1", "8,1"], ["f32", "S", "1", "1"]]
    assert "effective ranks" in user.ascrig("compare", save(user, [HEADER[1:5], rows[0]]), "--dry-run").stdout
    good, *bad = compare(user, save(user, [HEADER[1:5], *rows]), "--dry-run", code=2)["rows"]
    assert (good["raw_rank"], good["effective_rank"], good["fault"]) == (3, 1, None)
    problems = ["differ in length", "spans 1048576 bytes of UB", "dtype_unsupported", "stride_invalid", "whole numbers"]
    assert [problem in row["fault"] for problem, row in zip(problems, bad)] == [True] * 5


def test_a_refit_finds_the_nddma_constants_behind_the_measurements(user):
    truth = {"latency": 500, "gathered_line": 8, "far_element": 0.3, "near_element": 0.6}
    (user.folder / "truth.json").write_text(json.dumps({"schema": 1, "chip": "950", "nddma": truth}))
    cycles = [row["modelled"] for row in compare(user, MEASURED, "--chip-file", "truth.json")["rows"]]
    table = save(user, [HEADER, *([*row[:-1], f"{value:.2f}"] for row, value in zip(BODY, cycles))])
    errors = compare(user, table, "--refit", "chip.json")["all"]["mape_percent"]
    assert errors["modelled"] > 10 > 1 > errors["refitted"]
    assert user.json("chip.json")["nddma"] == pytest.approx(truth, rel=0.01)
    assert price(user, BODY[0], "--chip-file", "chip.json") == pytest.approx(cycles[0], rel=0.01)


def test_a_refit_to_task_times_holds_when_the_kernels_run_again(user):
    plans = [
        "tiles=8",
        "tiles=4",
        "tile=128 tiles=64",
        "tile=512 tiles=32 blocks=4",
        "reads=1024 tiles=2",
        "row=16 tiles=2",
    ]

    def times(*options):
        for number, plan in enumerate(plans):
            user.run(plan, "--no-check", "--report", f"{number}.json", *options)
        return [user.json(f"{number}.json")["launches"][0]["task_us"] for number in range(len(plans))]

    def error(modelled):
        return 100 * sum(abs(one / other - 1) for one, other in zip(modelled, measured)) / len(plans)

    user.run("tiles=1", "--profile", "--report", "first.json")
    constants = user.json("first.json")["profile"]["constants"]
    slower = {name: constants[name] * 1.4 for name in ("hbm_read_ns_per_kib", "hbm_latency", "scalar_access")}
    (user.folder / "card.json").write_text(json.dumps({"schema": 1, "chip": "910b", "constants": slower}))
    measured = times("--profile", "--chip-file", "card.json")
    table = save(user, [["report", "measured_us"], *([f"{number}.json", us] for number, us in enumerate(measured))])
    assert "made with --shares" in user.ascrig("compare", table, "--refit", "chip.json", code=2).stderr

    before = error(times("--shares"))
    assert compare(user, table, "--refit", "chip.json")["all"]["mape_percent"]["modelled"] == pytest.approx(before)
    assert error(times("--profile", "--chip-file", "chip.json")) < before / 3
    assert user.json("chip.json")["constants"]["wide_division"] == pytest.approx(constants["wide_division"], rel=1e-3)
