"""An installed tree, moved elsewhere, in the place of the vendor's toolkit."""

import subprocess

import pytest


@pytest.fixture(scope="module")
def shell(user):
    subprocess.run(["cmake", "--install", user.build, "--prefix", user.folder / "first"], check=True)
    (user.folder / "first").rename(user.folder / "moved tree")

    def run(script, setup='eval "$("../moved tree/bin/ascrig" env)"'):
        done = subprocess.run(
            ["bash", "-ec", f"{setup}\n{script}"],
            cwd=user.folder / "project",
            env=user.environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize(("generator", "offset"), [("Unix Makefiles", 2), ("Ninja", 3)])
def test_cmake_project_builds_and_follows_its_headers(user, shell, generator, offset):
    shell(f"cmake -B build{offset} -G '{generator}' && cmake --build build{offset}")
    user.write("project/offset.h", f"constexpr int kOffset = {offset};")
    shell(f"cmake --build build{offset}", setup="")
    assert shell(f"build{offset}/demo", setup="") == f"answer {3510 + offset}\n"


def test_the_vendors_command_lines(user, shell):
    user.write("project/offset.h", "#include <basic_api/kernel_tensor.h>\nconstexpr int kOffset = 0;")
    script = """
        bisheng -lib helper.asc -o libhelper.a --npu-arch=dav-2201
        bisheng -dc kernel.asc --npu-arch=dav-2201
        "$ASCEND_HOME_PATH/$(uname -m)-linux/ccec_compiler/bin/bisheng" -c main.cpp "-I$ASCEND_HOME_PATH/include"
        CXX=bisheng ascrig run main.o kernel.o -L. -lhelper
    """
    assert shell(script, setup='source "../moved tree/lib/ascrig/cann/set_env.sh"') == "answer 2201\n"


def test_version_and_chips(shell):
    assert shell("ascrig --version").startswith("ascrig 0.")
    assert ["Ascend910B1", "910b", "dav-2201", "24", "48"] in [
        row.split()[:5] for row in shell("ascrig chips").split("\n")
    ]


@pytest.mark.parametrize(
    ("name", "options", "printed"),
    [
        ("npu", "-G Ninja -DSOC_VERSION=ascend910b3 -DKIND=STATIC", "2201 35 16777216"),
        ("sim", "-DSOC_VERSION=Ascend950PR_9589 -DKIND=SHARED", "3510 35 16777216"),
        ("cpu", "-DSOC_VERSION=Ascend910B1 -DCMAKE_CXX_STANDARD=14", "2201 35 0"),
    ],
)
def test_the_older_cmake_build(user, shell, name, options, printed):
    setup = 'source "../moved tree/lib/ascrig/cann/bin/setenv.bash"'
    shell(f"cmake -S ../legacy -B {name} -DRUN_MODE={name} {options} && cmake --build {name}", setup)
    assert shell(f"{name}/demo") == printed + "\n"
    if name != "cpu":
        shell(f"cmake --install {name} --prefix {name}/out")
        assert (user.folder / "project" / name / "out/include/kernels/aclrtlaunch_describe.h").is_file()
