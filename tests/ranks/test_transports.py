"""One suite over every way in which ranks can run: the same bits, and the same ends when a rank goes wrong."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

PROGRAM = Path(os.environ["ASCRIG_BUILD_DIR"]) / "tests/ranks_program"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "btl", "self,vader"]
TWO_HOSTS = [Path(__file__).with_name("two_hosts.sh"), "--allow-run-as-root", "--bind-to", "none"]
IN_PROCESSES = ["processes", "mpi"]
WAYS = ["threads", "joined-threads", *IN_PROCESSES]
COUNT = 70_001  # a rank's whole input is longer than a ring, and a piece than a reduction's chunk


def run(folder, way, ranks, scenario="plain", odd=99, **variables):
    """Returns the ranks' inputs, and the report of each process that wrote one."""
    x = np.random.default_rng(ranks).standard_normal((ranks, ranks, COUNT)).astype(np.float16)
    x.tofile(folder / "input")
    name = "{rank}" if way == "hosts" else "{pid}"
    environment = {**os.environ, "ASCRIG_OPTIONS": f"--report '{folder}/{name}.json' --timeout 200", **variables}
    hosts = f"10.77.0.1:{ranks // 2},10.77.0.2:{ranks // 2}"

    def command(mode, rank=0):
        return [str(word) for word in (PROGRAM, mode, ranks, rank, folder, scenario, odd)]

    commands = {
        "processes": [command("process", rank) for rank in range(ranks)],
        "mpi": [[*MPIRUN, "-n", str(ranks), *command("process")]],
        "hosts": [[*TWO_HOSTS, "--host", hosts, "-x", "ASCRIG_OPTIONS", *command("process")]],
    }.get(way, [command(way)])
    processes = [subprocess.Popen(words, env=environment) for words in commands]
    codes = [process.wait(timeout=250) for process in processes]
    reports = [json.loads(path.read_text()) for path in folder.glob("*.json")]
    assert any(codes) == any(report["verdict"] != "clean" for report in reports)
    return x, reports


def messages(reports, rule):
    """Of each process that reports the rule."""
    found = [[one["message"] for one in report["findings"] if one["rule"] == rule] for report in reports]
    return ["\n".join(texts) for texts in found if texts]


def others(way, ranks):
    return ranks - 1 if way in IN_PROCESSES else 1


def assert_numpys_bits(folder, x):
    total = np.zeros(x.shape[1:], np.float32)
    for part in x:
        total += part
    total = total.astype(np.float16)
    for rank in range(len(x)):
        expected = np.concatenate([x[:, 0], x[:, rank], total, total[rank][None]])
        assert (folder / f"output{rank}").read_bytes() == expected.tobytes()


@pytest.mark.parametrize(("ranks", "scenario"), [(2, "plain"), (8, "plain"), (3, "host")])
@pytest.mark.parametrize("way", WAYS)
def test_every_way_gives_numpys_bits(tmp_path, way, ranks, scenario):
    x, reports = run(tmp_path, way, ranks, scenario)
    assert [report["findings"] for report in reports] == [[]] * (ranks if way in IN_PROCESSES else 1)
    assert_numpys_bits(tmp_path, x)
    assert {launch["rank"] for report in reports for launch in report["launches"]} == set(range(ranks))


@pytest.mark.parametrize("way", WAYS)
def test_ranks_of_one_host_see_one_anothers_windows(tmp_path, way):
    _, reports = run(tmp_path, way, 4, "windows")
    assert all(report["findings"] == [] for report in reports)
    assert [np.fromfile(tmp_path / f"output{rank}", np.int32, 1)[0] for rank in range(4)] == [4, 1, 2, 3]


@pytest.mark.parametrize("ranks", [2, 8])
@pytest.mark.parametrize("way", IN_PROCESSES)
def test_a_killed_rank_is_named_by_all_the_others(tmp_path, way, ranks):
    _, reports = run(tmp_path, way, ranks, "dies", odd=1)
    told = [report["message"] for report in reports] if way == "mpi" else messages(reports, "rank-lost")
    assert len(told) == ranks - 1
    assert all("rank 1 has died" in message for message in told)
    assert not list(tmp_path.glob("output*"))


@pytest.mark.parametrize("way", ["threads", *IN_PROCESSES])
@pytest.mark.parametrize(
    ("scenario", "rule", "words"),
    [
        ("faults", "rank-lost", "rank 2 has stopped"),
        ("leaves", "rank-lost", "rank 2 has left"),
        ("idles", "deadlock", "rank 2: is running no kernel"),
    ],
)
def test_a_rank_that_drops_out_is_named_by_all_the_others(tmp_path, way, scenario, rule, words):
    _, reports = run(tmp_path, way, 3, scenario, odd=2, HCCL_EXEC_TIMEOUT="3" if scenario == "idles" else "100")
    told = messages(reports, rule)
    assert len(told) == others(way, 3)
    assert all(words in message for message in told)


@pytest.mark.parametrize("way", ["threads", *IN_PROCESSES])
def test_every_rank_hears_of_a_disagreement(tmp_path, way):
    _, reports = run(tmp_path, way, 3, "disagrees", odd=1)
    told = messages(reports, "rank-mismatch")
    assert len(told) == len(reports)
    assert all(f"ranks 0, 2: AlltoAll of {COUNT} half\nrank 1: AlltoAll of {COUNT - 1} half" in one for one in told)


@pytest.mark.parametrize("way", IN_PROCESSES)
def test_a_hang_lists_every_rank_in_every_process(tmp_path, way):
    _, reports = run(tmp_path, way, 3, "hangs")
    told = messages(reports, "deadlock")
    assert len(told) == 3
    assert all(f"offset 0 of rank {rank}'s input window" in message for rank in range(3) for message in told)


@pytest.mark.parametrize("way", IN_PROCESSES)
def test_joining_fails_on_every_rank_with_its_cause(tmp_path, way):
    _, reports = run(tmp_path, way, 3, "wants more", odd=1)
    told = messages(reports, "rank-mismatch")
    assert len(told) == 3
    assert all("rank 1" in message and "HCCL_BUFFSIZE=300" in message for message in told)


def test_asking_for_an_unknown_group_is_a_warning(tmp_path):
    _, reports = run(tmp_path, "threads", 2, "asks for no group")
    assert ['no communicator has the name "none"' in message for message in messages(reports, "acl-error")] == [True]
    assert reports[0]["verdict"] == "clean"


def test_a_rank_that_never_joins_is_named(tmp_path):
    _, reports = run(tmp_path, "processes", 3, "stays away", odd=2, HCCL_CONNECT_TIMEOUT="2")
    assert ["rank 2 did not join" in message for message in messages(reports, "rank-lost")] == [True, True]


def test_an_operator_gives_the_same_bits_under_mpirun(tmp_path):
    command = [PROGRAM.parents[1] / "bin/ascrig", "op", "matmul_all_reduce", "--ranks", "2"]
    command += ["--in", "x1=f16[48,256]", "--in", "x2=f16[256,80]"]
    subprocess.run([*command, "--out", "y=threads{rank}.npy"], cwd=tmp_path, check=True)
    subprocess.run([*MPIRUN, "-n", "2", *command, "--out", "y=mpi{rank}.npy"], cwd=tmp_path, check=True)
    assert np.load(tmp_path / "threads0.npy").any()
    assert len({path.read_bytes() for path in tmp_path.glob("*.npy")}) == 1
    assert len(list(tmp_path.glob("*.npy"))) == 4


@pytest.fixture(scope="module")
def two_hosts():
    done = subprocess.run([*TWO_HOSTS, "--version"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        pytest.skip(f"no network namespaces can be made here: {done.stderr}")


@pytest.mark.usefixtures("two_hosts")
def test_two_hosts_give_the_same_bits_and_a_report_for_each_rank(tmp_path):
    x, _ = run(tmp_path, "hosts", 4)
    assert_numpys_bits(tmp_path, x)
    for rank in range(4):
        report = json.loads((tmp_path / f"{rank}.json").read_text())
        assert (report["findings"], {launch["rank"] for launch in report["launches"]}) == ([], {rank})


@pytest.mark.usefixtures("two_hosts")
@pytest.mark.parametrize("odd", [1, 3])
def test_a_killed_rank_is_named_on_both_hosts(tmp_path, odd):
    _, reports = run(tmp_path, "hosts", 4, "dies", odd)
    assert [report["message"].startswith(f"rank {odd} has died") for report in reports] == [True] * 3


def test_shared_memory_is_private_and_has_no_name(tmp_path):
    (tmp_path / "input").write_bytes(bytes(8))
    with subprocess.Popen([PROGRAM, "process", "2", "0", tmp_path, "plain", "9"]) as waiting:
        while not (tmp_path / "root").exists():
            assert waiting.poll() is None
        shared = [path for path in Path(f"/proc/{waiting.pid}/fd").iterdir() if "ascrig-ranks" in link_of(path)]
        facts = [(path.stat().st_mode & 0o777, path.stat().st_nlink) for path in shared]
        waiting.kill()
    assert facts == [(0o600, 0)]


def link_of(path):
    return os.readlink(path) if path.is_symlink() else ""


@pytest.mark.parametrize("value", ["0", "-1", "big", "99999999"])
def test_a_bad_buffer_size_is_refused(tmp_path, value):
    _, (report,) = run(tmp_path, "threads", 2, HCCL_BUFFSIZE=value)
    assert report["verdict"] == "invalid"
    assert "HCCL_BUFFSIZE" in report["message"]
