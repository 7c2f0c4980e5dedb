"""Launches leak nothing, and work grows no faster than the job. It is counted in bytes, never timed."""

import json

import growth
import pytest
from user import FULL, LOADS, sized

RECORDED_LAUNCHES = 10000  # up to here the report grows


def holdings(user, kind, count, *options):
    """After three quarters of the work, and after all of it."""
    *samples, last = user.run("run", LOADS, *options, "--", kind, count).stdout.splitlines()
    assert last == "all right"
    return [json.loads(sample) for sample in samples]


@pytest.mark.parametrize(
    ("kind", "options"),
    [("launches", ()), ("launches", ("--no-check",)), ("pipeline", ()), ("streams", ())]
    + [("relay", ()), ("rank-relay", ())]
    + [("launches", ("--profile",)), ("pipeline", ("--no-check",))] * FULL,
)
@pytest.mark.unsanitized
def test_launches_leak_nothing(user, kind, options):
    count = sized(RECORDED_LAUNCHES * 14 // 10, 100000)
    earlier, later = holdings(user, kind, count, *options)
    print(kind, options, earlier, later)
    assert later["heap"] - earlier["heap"] < (256 if kind in ("pipeline", "relay", "rank-relay") else 64) << 10
    assert later["mappings"] - earlier["mappings"] < 64  # a second thread may get its first core
    assert (later["descriptors"], later["threads"]) == (earlier["descriptors"], earlier["threads"])


@pytest.mark.unsanitized
def test_waiting_launches_share_what_they_know_of_allocations(user):
    few, many = (holdings(user, "allocations", count)[-1]["heap"] for count in (300, 3000))
    assert many < 10 * few


def test_findings_read_and_write_each_file_a_few_times(user):
    endings = []
    for count in (80, 800):
        command = growth.findings(user, count)
        user.run(*command)
        endings.append(user.run(*command))
        assert len(json.loads((user.out / "report.json").read_text())["findings"]) == count
    few, many = endings
    assert many.read_bytes <= 10 * few.read_bytes
    assert many.written_bytes <= 10 * few.written_bytes


@pytest.mark.unsanitized
def test_a_wide_header_does_not_widen_every_row(user):
    names = "dtype,dims,input_strides,output_strides,measured_cycles" + ",other" * 10000
    ending = user.run("compare", user.write("table.csv", names + "\nfloat32,64,1,1,900" * 2000))
    assert ending.peak_bytes < 10000 * 2000 * 8


def test_rows_share_a_report(user):
    user.run("op", "add", "--in", "x=x.npy", "--in", "y=x.npy", "--profile", "--report", "add.json")
    ending = user.run("compare", user.write("table.csv", "report,measured_us" + "\nadd.json,3" * 2000))
    assert ending.read_bytes < 500 * (user.folder / "add.json").stat().st_size
