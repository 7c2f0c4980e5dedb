"""A full disk or a cap on memory gives the right result, or exit 2 and the cause."""

import json
import resource
import subprocess
from pathlib import Path

import pytest
from user import FULL, JOBS, LOADS, MIB, sized

NO_SPACE = "No space left on device"

# In a namespace of its own, which takes the disk with it. What is on the disk at the end is copied to the folder.
ON_SMALL_DISK = """
folder=$1
mount -t tmpfs -o "size=$2" small "$folder" || exit 99
[ "$3" = empty ] || cat /dev/zero >"$folder/.ascrig-filler" 2>/dev/null
shift 3
"$@"
code=$?
cp -a "$folder" kept && umount "$folder" && cp -a kept/. "$folder" && rm -r kept
exit $code
"""


def small_disk(folder, kibibytes):
    """One of 0 KiB is a page that is taken."""
    return (
        "unshare",
        "-rm",
        "sh",
        "-c",
        ON_SMALL_DISK,
        "sh",
        folder,
        f"{kibibytes or 4}k",
        "empty" if kibibytes else "full",
    )


@pytest.fixture(scope="module")
def _disks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disks")
    (folder / "disk").mkdir()
    if subprocess.run([*small_disk("disk", 4), "true"], cwd=folder, check=False).returncode != 0:
        pytest.skip("this system lets no user mount a tmpfs")


def check(user, job, ending, whole, *causes):
    """Returns whether the run failed."""
    user.check_outputs(job, whole)
    assert not [path for path in user.out.glob(".ascrig-*") if path.name != ".ascrig-filler"]
    if ending.code == 0:
        assert user.outputs().keys() == whole.keys()
        return False
    assert ending.code == 2 and any(cause in ending.stderr for cause in causes), ending.stderr
    return True


@pytest.mark.usefixtures("_disks")
@pytest.mark.parametrize("job", JOBS)
def test_a_full_disk_for_the_outputs(user, job):
    whole = user.run_undisturbed(job)
    failures = 0
    for kibibytes in range(0, 400, sized(130, 12)):
        user.clear_outputs()
        ending = user.run(*JOBS[job][0], through=small_disk("out", kibibytes), code=None)
        failures += check(user, job, ending, whole, NO_SPACE)
    assert failures


@pytest.mark.usefixtures("_disks")
@pytest.mark.parametrize("job", ["run", "launch", "project", "fuse"] if FULL else ["launch"])
def test_a_full_disk_for_the_cache(user, job):
    whole = user.run_undisturbed(job)
    for kibibytes in (0, 16, 64, 128) if FULL else (0,):
        user.clear_outputs()
        cache = user.folder / f"cache of {kibibytes}"
        cache.mkdir()
        user.use_cache(cache)
        ending = user.run(*JOBS[job][0], through=small_disk(cache, kibibytes), code=None)
        assert check(user, job, ending, whole, NO_SPACE) or kibibytes
    if FULL:
        assert user.run_undisturbed(job).keys() == whole.keys()


@pytest.mark.usefixtures("_disks")
@pytest.mark.parametrize("job", JOBS)
@pytest.mark.no_tsan
def test_a_full_disk_for_temporary_files(user, job):
    whole = user.run_undisturbed(job)
    user.clear_outputs()
    ending = user.run(*JOBS[job][0], through=small_disk("tmp", 0), code=None)
    assert check(user, job, ending, whole, NO_SPACE) == (job in ("run", "launch"))


@pytest.mark.usefixtures("_disks")
@pytest.mark.no_tsan
def test_a_report_that_could_not_be_handed_over_does_not_pass_for_a_clean_one(user):
    """The script ignores the exit code of the program that it runs."""
    script = user.folder / user.write("script", '#!/bin/sh\n"$@"\nexit 0\n')
    script.chmod(0o755)
    program = user.folder / "program"
    user.run("cc", "-x", "asc", user.write("empty.asc", "int main() {}"), "-o", program)
    user.run("run", script, "--", program)
    ending = user.run("run", script, "--", program, through=small_disk("tmp", 0), code=2)
    assert f"could not leave its report in {user.folder / 'tmp'}: {NO_SPACE}" in ending.stderr


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.no_tsan
def test_a_cap_on_the_size_of_files(user, job):
    whole = user.run_undisturbed(job)
    failures = 0
    for most in (1 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10) if FULL else (1 << 10, 64 << 10):
        user.clear_outputs()
        ending = user.run(*JOBS[job][0], caps={resource.RLIMIT_FSIZE: most}, code=None)
        failures += check(user, job, ending, whole, "File too large", "File size limit exceeded")
    assert failures


@pytest.mark.parametrize("command", [("chips",), ("op", "add", "--in", "x=x.npy", "--in", "y=x.npy")])
def test_a_result_that_could_not_be_printed_is_an_error(user, command):
    with Path("/dev/full").open("w") as full:
        assert "cannot write the standard output" in user.run(*command, stdout=full, code=2).stderr


@pytest.mark.parametrize("job", ["run", "launch", "op", "project", "fuse"])
@pytest.mark.parametrize(("kind", "flag", "least"), [(resource.RLIMIT_AS, "-v", 32), (resource.RLIMIT_DATA, "-d", 8)])
@pytest.mark.unsanitized
def test_a_cap_on_memory(user, job, kind, flag, least):
    whole = user.run_undisturbed(job)
    user.environment["ASCRIG_OPTIONS"] = "--threads 2"
    failures = 0
    for mebibytes in (*range(least, least * 5, sized(least, least // 8)), 512):
        user.clear_outputs()
        ending = user.run(*JOBS[job][0], caps={kind: mebibytes * MIB}, code=None)
        cap = f"`ulimit {flag}` allows {mebibytes} MiB"
        # If an ACL call is the first to meet the cap, it returns an error, and the program gives up by itself.
        was_told = any(cap in line and "[acl-error]" in line for line in ending.stderr.splitlines())
        failed = ending.code in (1, 2) if was_told else check(user, job, ending, whole, cap)
        assert failed or not was_told
        failures += failed
    assert failures and not failed


@pytest.mark.unsanitized
def test_a_compiler_under_a_cap_on_memory(user):
    user.use_cache(user.folder / "cache")
    ending = user.run("run", LOADS, caps={resource.RLIMIT_DATA: 12 * MIB}, code=2)
    assert "the compiler ran out of memory (`ulimit -d` allows 12 MiB)" in ending.stderr


@pytest.mark.unsanitized
def test_running_out_of_memory_in_a_kernel_is_no_finding(user):
    source = """#include <cstdio>
__global__ __vector__ void greedy(size_t mebibytes) { std::puts(new char[mebibytes << 20]); }
"""
    command = "launch", user.write("greedy.asc", source), "--blocks", 1, "--arg", "mebibytes=1024", "--threads", 1
    user.run(*command)
    ending = user.run(*command, "--report", "report.json", caps={resource.RLIMIT_DATA: 256 * MIB}, code=2)
    assert ending.stderr == "ascrig: error: the host is out of memory (`ulimit -d` allows 256 MiB)\n"
    assert json.loads((user.folder / "report.json").read_text())["findings"] == []


@pytest.mark.unsanitized
def test_more_threads_than_fit_are_refused(user):
    ending = user.run(*JOBS["op"][0], "--threads", 1024, caps={resource.RLIMIT_AS: 256 * MIB}, code=2)
    assert "cannot start the 1024 threads" in ending.stderr or "out of memory" in ending.stderr
    assert "`ulimit -v` allows 256 MiB" in ending.stderr


@pytest.mark.skipif(not FULL, reason="it takes seconds")
@pytest.mark.unsanitized
def test_running_out_of_mappings(user):
    most = int(Path("/proc/sys/vm/max_map_count").read_text())
    if most > 100000:
        pytest.skip("this system allows too many to try")
    ending = user.run("run", LOADS, "--", "allocations", most, code=None)
    assert ending.code in (1, 2) and f"vm.max_map_count allows {most}" in ending.stderr, ending.stderr
