"""`ascrig new`, the recipes of docs/new.md, and the warnings when a project is built."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ASCRIG = os.environ["ASCRIG"]
PAGE = (Path(__file__).parents[2] / "docs/new.md").read_text()
RECIPES = re.findall(r"^### (.*?)\n(?:(?!^### ).)*?```diff\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE)
SCATTER = "matmul_reduce_scatter"
INPUTS = ("--ranks", "2", "--in", "x1=f16[600,256]", "--in", "x2=f16[256,600]", "--explain")


def ascrig(*arguments, code=0, **options):
    done = subprocess.run([ASCRIG, *map(str, arguments)], capture_output=True, text=True, check=False, **options)
    assert done.returncode == code, done.stderr
    return done


def new(folder, template=SCATTER, name="my_op"):
    ascrig("new", folder / "my work" / name, "--from", template)
    return folder / "my work" / "my_op"


def run_own_test(project, *names):
    done = subprocess.run([sys.executable, project / "tests/test_my_op.py", *names], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr


def edit(path, old, replacement):
    text = path.read_text()
    assert text.count(old) == 1, f"{path} has {text.count(old)} of {old!r}"
    path.write_text(text.replace(old, replacement))


def follow(recipe, project):
    """A recipe has a line `--- FILE` before each change."""
    for name, change in re.findall(r"^--- (\S+)\n(.*?)(?=^--- |\Z)", recipe, re.DOTALL | re.MULTILINE):
        assert not name.startswith("mc2/")
        old, replacement = (
            "\n".join(line[1:] for line in change.splitlines() if line[0] in (" ", sign)) for sign in "-+"
        )
        edit(project / name, old, replacement)


def warnings_of(project, *options, **more):
    """The missing header ends the command before anything is compiled."""
    edit(project / "op_host/my_op.cpp", '#include "my_op_spec.h"', '#include "absent.h"')
    stderr = ascrig("op", "my_op", "--project", ".", *options, code=2, cwd=project, **more).stderr
    edit(project / "op_host/my_op.cpp", '#include "absent.h"', '#include "my_op_spec.h"')
    return [line for line in stderr.splitlines() if ": warning: " in line]


@pytest.mark.parametrize("template", ["add", "all_gather_matmul", SCATTER, "matmul_all_reduce"])
def test_a_project_is_renamed_throughout(tmp_path, template):
    project = new(tmp_path, template, "MyOp")
    old = "addcustom" if template == "add" else template.replace("_", "")
    for path in project.rglob("*"):
        if path.is_file():
            assert old not in (path.name + path.read_text()).lower().replace("_", ""), path
    assert (project / "mc2").is_dir() == (template != "add")
    assert template == "add" or warnings_of(project, "--house-rules") == []


def test_a_new_add_passes_its_test_by_the_command_that_is_printed(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "ASCRIG"}
    command = ascrig("new", tmp_path / "it's mine/my_op", env=environment).stdout.splitlines()[-1]
    command = command.replace("python3", shlex.quote(sys.executable))
    done = subprocess.run(command, shell=True, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr


def test_a_class_that_a_built_in_shadows_is_warned_of(tmp_path):
    project = new(tmp_path, "add")
    for name in ("op_host/my_op.cpp", "op_kernel/my_op.cpp", "op_kernel/my_op_tiling.h"):
        (project / name).write_text((project / name).read_text().replace("MyOp", "Add"))
    (project / "op_kernel/my_op.cpp").rename(project / "op_kernel/add.cpp")
    stderr = ascrig("op", "Add", "--project", project, code=2).stderr
    assert "warning: CANN has a built-in Add" in stderr and "the input x is missing" in stderr


def test_a_project_builds_with_cmake_and_its_example_runs(tmp_path):
    project = new(tmp_path, "all_gather_matmul")
    edit(project / "mc2/host/cut.h", "#pragma once", "#pragma once  ")
    script = 'eval "$("$ASCRIG" env)" && cmake -B build && cmake --build build && build/examples/my_op_example 4'
    done = subprocess.run(["bash", "-c", script], cwd=project, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "MyOp is right on every rank" in done.stdout
    assert re.findall(r"warning.*", done.stdout + done.stderr, re.IGNORECASE) == re.findall(
        r"warning: .*\[shared-file\]", done.stdout + done.stderr
    )
    assert "cut.h: warning" in done.stdout + done.stderr
    assert (project / "build/packages/vendors/customize/op_api/include/aclnn_my_op.h").exists()


def test_the_page_has_its_recipes():
    assert [title for title, _ in RECIPES] == [
        "A new type",
        "Another collective",
        "A bias that is added once",
        "A forced tile count",
        "The L2 split on or off",
    ]


@pytest.mark.parametrize("title", ["A new type", "Another collective", "A bias that is added once"])
def test_after_a_recipe_the_project_passes_its_test(tmp_path, title):
    project = new(tmp_path)
    follow(dict(RECIPES)[title], project)
    if title == "A new type":
        assert "f32" in (project / "tests/test_my_op.py").read_text()
        edit(project / "tests/test_my_op.py", '"f16", "bf16", "f32"', '"f32",')
    else:
        edit(project / "tests/test_my_op.py", '"f16", "bf16"', '"bf16",')
    run_own_test(project, "TestMyOp.test_tiles_with_a_tail")


def test_the_recipes_for_the_tiling_change_it(tmp_path):
    project = new(tmp_path)
    before = ascrig("op", SCATTER, *INPUTS).stderr
    assert "tiles: 1 x 300 rows" in before and "no L2 split" in before
    follow(dict(RECIPES)["A forced tile count"], project)
    follow(dict(RECIPES)["The L2 split on or off"], project)
    after = ascrig("op", "my_op", "--project", project, *INPUTS).stderr
    assert "tiles: 3 x 80 + 1 x 60 rows" in after and "split for L2 into 4 pieces" in after
    assert re.search(r"^tiling data: .* \(\d\d times 0\) ", after, re.MULTILINE)


@pytest.mark.parametrize(
    ("file", "old", "replacement", "expected"),
    [
        ("mc2/kernel/common.h", "= 8;", "= 7;", r"mc2/kernel/common.h: warning: .* edited .*\[shared-file\]"),
        ("op_kernel/my_op.cpp", "void my_op(", "void other(", r"op_host/my_op.cpp:\d+: .*no kernel.* MyOp \[names\]"),
        ("op_host/my_op.cpp", "OP_ADD(MyOp);", "OP_ADD(MyOp); IMPL_OP_OPTILING(Old);", r".*registers Old.*\[names\]"),
        (
            "op_host/my_op.cpp",
            'this->Attr("l2_split")',
            'this->Attr("extra").Int(0);\nthis->Attr("l2_split")',
            r'.*kL2Split is 7, so this reads "extra": the definition has "l2_split" in slot 8 \[attribute-slot\]',
        ),
        ("op_kernel/my_op.cpp", "hccl.InitV2(", "hccl.Init(", r"op_kernel/my_op.cpp:\d+: .*use InitV2 \[hccl-v1\]"),
        ("op_kernel/my_op.cpp", "SetCcTilingV2(", "SetCcTiling(", r".*use SetCcTilingV2 \[hccl-v1\]"),
    ],
)
def test_a_slip_is_warned_of(tmp_path, file, old, replacement, expected):
    project = new(tmp_path)
    edit(project / file, old, replacement)
    (warning,) = warnings_of(project)
    assert re.fullmatch(expected, warning)


def test_an_aclnn_pair_that_keeps_the_built_in_name_is_warned_of(tmp_path):
    project = new(tmp_path)
    for path in (project / "op_api").iterdir():
        path.write_text(path.read_text().replace("aclnnMyOp", "aclnnMatmulReduceScatter"))
    (warning,) = warnings_of(project)
    assert "aclnnMatmulReduceScatterGetWorkspaceSize is not named after the operator, MyOp" in warning


def test_line_ends_are_no_edit_and_a_removed_file_is_one(tmp_path):
    project = new(tmp_path)
    for path in [*(project / "mc2").rglob("*.h"), project / "mc2/CHECKSUMS"]:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert warnings_of(project) == []
    (project / "mc2/testing.py").unlink()
    assert len(warnings_of(project)) == 1


def test_house_rules_are_opt_in(tmp_path):
    project = new(tmp_path)
    banned = "void f() { shmem_barrier_all(); Hcomm h; Blaze::g(); c.GetWindowsInAddr(0); AscendQuant(); }"
    (project / "op_kernel/more.h").write_text(f"// AscendDequant is only named here.\n{banned}\n")
    assert warnings_of(project) == []
    for warnings in (
        warnings_of(project, "--house-rules"),
        warnings_of(project, env=os.environ | {"ASCRIG_HOUSE_RULES": "1"}),
    ):
        assert [re.fullmatch(r"op_kernel/more.h:2: .* ban (.*) \[house-rule\]", line)[1] for line in warnings] == [
            "SHMEM",
            "Hcomm",
            "Blaze",
            "copies through windows",
            "quantisation",
        ]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["my-op"], "cannot name an operator"),
        (["2d"], "cannot name an operator"),
        (["x" * 65], "up to 64"),
        (["$(touch x)"], "cannot name an operator"),
        ([""], "cannot name an operator"),
        (["pool_2d"], "must be named pool2d"),
        (["all_gather_matmul"], "built-in AllGatherMatmul"),
        (["switch"], "already means something"),
        (["printf"], "already means something"),
        (["run", "--from", SCATTER], "already means something"),
        (["my_op", "--from", "sub"], "use one of add, all_gather_matmul"),
        (["taken"], "already exists"),
        (["taken/file/my_op"], "cannot write"),
    ],
)
def test_a_refusal_leaves_nothing(tmp_path, arguments, reason):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/file").write_text("mine")
    assert reason in ascrig("new", *arguments, code=2, cwd=tmp_path).stderr
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["file", "taken"]
    assert (tmp_path / "taken/file").read_text() == "mine"
