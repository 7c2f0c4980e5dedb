"""Each way in which a case can end has its verdict and its reason, and harms no other case."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

MOODS = (Path(__file__).parent / "moods.asc").read_text()
X = np.linspace(-3, 3, 64, dtype=np.float32).reshape(4, 16)


def line_of(text):
    return next(number for number, line in enumerate(MOODS.splitlines(), 1) if text in line)


def outcome(record):
    return record["verdict"], record["reason"]


@pytest.fixture(scope="module")
def kernel(shared_desk):
    """Judges moods.asc, saved in GBK with the line ends of an old Mac."""
    shared_desk.write("k/moods.asc", MOODS.replace("\n", "\r").encode("gbk"))

    def judge(*options, mood=0, x=X, expected=2 * X, code=1):
        np.save(shared_desk.folder / "k/x.npy", x)
        np.save(shared_desk.folder / "k/moods.npy", expected)
        tensors = "--in", "x={dir}/x.npy", "--expect", "z={dir}/{stem}.npy"
        records = shared_desk.judge("k", "--blocks", "1", "--arg", f"mood={mood}", *tensors, *options, code=code)
        return records["k/moods.asc"]

    return judge


def test_a_right_kernel_is_clean(kernel, shared_desk):
    record = kernel("--profile", "--out", "z={stem}.out.npy", code=0)
    assert (record["schema"], *outcome(record), record["correct"]) == (1, "clean", "finished", True)
    assert 0 < record["build_seconds"] < record["seconds"]
    assert [(launch["kernel"], launch["task_us"] > 0) for launch in record["launches"]] == [("twice", True)]
    assert np.array_equal(np.load(shared_desk.folder / "moods.out.npy"), 2 * X)


def test_a_wrong_value_is_named_and_tolerances_apply(kernel):
    x = np.ones((4, 16), np.float32)
    expected = 2 * x
    expected[2, 5] = expected[3, 0] = 2.5
    record = kernel(x=x, expected=expected)
    assert (*outcome(record), record["correct"]) == ("failed", "wrong-result", False)
    assert record["message"].startswith("z[2,5] is 2, not 2.5: 2 of 64 values are wrong")
    kernel("--rtol", "0.21", x=x, expected=expected, code=0)
    kernel("--rtol", "0.19", x=x, expected=expected)
    kernel("--atol", "0.5", x=x, expected=expected, code=0)


@pytest.mark.parametrize(
    ("value", "wanted", "code"),
    [(np.nan, np.nan, 0), (np.inf, np.inf, 0), (np.nan, 1, 1), (1, np.nan, 1), (1, np.inf, 1), (np.inf, -np.inf, 1)],
)
def test_what_is_not_finite_matches_only_itself(kernel, value, wanted, code):
    record = kernel("--rtol", "1", x=np.full_like(X, value), expected=np.full_like(X, wanted), code=code)
    assert record["correct"] == (code == 0)


def test_the_reference_may_be_wider_but_not_of_another_size(kernel):
    kernel("--out", "z=f32[4,16]", expected=2 * X.astype(np.float64) + 1e-9, code=0)
    record = kernel("--out", "z=f32[4,16]", expected=2 * X[:2])
    assert outcome(record) == ("invalid", "bad-input")
    assert "cannot be compared with the f32[2,16]" in record["message"]


def test_a_race_is_found_though_the_result_is_right(kernel):
    record = kernel(mood=1)
    assert (*outcome(record), record["correct"]) == ("findings", "findings", True)
    (race,) = record["findings"]
    assert race["rule"] == "pipe-race"
    assert {line_of("Muls"), line_of("DataCopy(z_gm")} <= {location["line"] for location in race["locations"]}
    assert "| Muls(tile, tile, 2.0f, kCount);  // 加倍\n" in record["stderr"]


@pytest.mark.parametrize(
    ("mood", "options", "wanted"),
    [
        (2, (), ("findings", "crash")),
        (3, ("--timeout", "0.3"), ("timeout", "time-limit")),
        (4, ("--memory", "300"), ("failed", "memory-limit")),
        (5, (), ("failed", "wrong-result")),
    ],
)
def test_a_kernel_that_does_not_finish(kernel, mood, options, wanted):
    record = kernel(*options, mood=mood)
    assert outcome(record) == wanted
    assert "correct" not in record


def test_programs(desk):
    desk.write("all/ends.cpp", "int main(int count, char**) { return count - 2; }")
    desk.write("all/deep/broken.asc", "int main() {\n  return missing;\n}")
    desk.write("all/crashes.cpp", "int main() { return *(volatile int*)8; }")
    desk.write("all/simt.asc", '#include "simt_api/asc_simt.h"\nint main() {}')
    desk.write("all/.hidden/passed over.asc", "")
    desk.write("all/notes.txt", "")
    desk.script("exits.sh", "echo out; echo err >&2; exit 3")
    desk.script("killed.sh", "kill -KILL $$")
    records = desk.judge("all", "exits.sh", "killed.sh", "all/ends.cpp", "--", "one", code=1)
    assert {name: outcome(record) for name, record in records.items()} == {
        "all/ends.cpp": ("clean", "finished"),
        "all/deep/broken.asc": ("invalid", "compile-error"),
        "all/crashes.cpp": ("failed", "crash"),
        "all/simt.asc": ("unsupported", "not-modelled"),
        "exits.sh": ("failed", "exit-code"),
        "killed.sh": ("failed", "crash"),
    }
    assert "broken.asc:2:" in records["all/deep/broken.asc"]["message"]
    assert records["exits.sh"]["stdout"] == "out\n"
    assert records["exits.sh"]["stderr"].startswith("err\n")


def test_the_compiler_is_under_the_limits_too(desk):
    desk.write("endless.cpp", '#include "/dev/zero"')
    desk.environment["ASCRIG_CXX"] = "g++"  # clang takes that file for an empty one
    assert outcome(desk.judge("endless.cpp", "--memory", "100", code=1)["endless.cpp"])[1] == "build-memory-limit"
    desk.environment["ASCRIG_CXX"] = str(desk.folder / desk.script("slow-g++", "sleep 600"))
    record = desk.judge("endless.cpp", "--build-timeout", "1", code=1)["endless.cpp"]
    assert outcome(record) == ("timeout", "build-time-limit")
    desk.environment["ASCRIG_CXX"] = str(desk.folder / desk.script("wordy-g++", "yes error >&2"))
    record = desk.judge("endless.cpp", "--memory", "50", code=1)["endless.cpp"]
    assert outcome(record) == ("invalid", "build-memory-limit")


def test_output_is_bounded(desk):
    desk.script("wordy.sh", "echo first; head -c 5000000 /dev/zero | tr '\\0' x; echo last")
    printed = desk.judge("wordy.sh", code=0)["wordy.sh"]["stdout"]
    assert printed.startswith("first\nxxx") and printed.endswith("xxxlast\n")
    assert f"[{5000011 - 8192} bytes are left out]" in printed and len(printed) < 8300


def test_junit_is_well_formed_whatever_is_printed(desk):
    desk.write("noise", bytes(range(256)) + "]]></system-out>&amp;\uffff\ufffe中".encode() + b"\xed\xa0\x80\xe4\xb8")
    names = desk.script('a <b> & "c".sh', "cat noise; cat noise >&2; exit 1"), desk.script("fine.sh", "true")
    done = desk.run("judge", *names, desk.write("notes.txt", ""), "--junit", "junit.xml", code=1)
    assert len([json.loads(line) for line in done.stdout.split("\n")[:-1]]) == 3
    (suite,) = ElementTree.parse(desk.folder / "junit.xml").getroot()
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [case.get("name") for case in suite] == [*names, "notes.txt"]
    assert suite[0].find("failure").attrib == {"type": "failed", "message": "the program exited with code 1"}
    assert "]]></system-out>&amp;??中" in suite[0].findtext("system-out")
    assert len(suite[1]) == 0
    assert suite[2].find("error").get("type") == "invalid"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "nothing to judge"),
        (("gone.asc",), "no file or folder gone.asc"),
        (("empty",), "empty holds no source"),
        (("a.sh", "--in", "x=f32[4]"), "--in is for bare kernels"),
        (("a.sh", "--blocks", "1", "--expect", "z=f32[4]"), "--expect needs a file"),
        (("a.sh", "--blocks", "1", "--rtol", "0,1"), '"0,1" is not a number'),
        (("a.sh", "-j", "0"), "--jobs"),
        (("a.sh", "-o", "same", "--junit", "./same"), "both name"),
        (("a.sh", "--junit", "no/such/folder.xml"), "cannot write"),
        (("--list", "list"), "list:3: "),
    ],
)
def test_bad_usage_is_refused_before_anything_runs(desk, arguments, message):
    desk.script("a.sh", "echo ran > log")
    desk.write("empty/notes.txt", "")
    desk.write("list", "a.sh\n\na.sh --no-such-option\n")
    assert message in desk.run("judge", *arguments, code=2).stderr
    assert desk.read("log") == ""


@pytest.mark.parametrize(("compiler", "message"), [("./absent-g++", "absent-g++"), ("./full-g++", "No space left")])
def test_a_fault_of_the_machine_is_no_verdict(desk, compiler, message):
    desk.script("full-g++", "echo No space left on device >&2; exit 1")
    desk.environment["ASCRIG_CXX"] = compiler
    assert message in desk.run("judge", desk.write("a.asc", ""), "-o", "results.jsonl", code=2).stderr
    assert desk.results() == []
