"""The wheel, the .deb and the install from git, each used outside the checkout."""

import functools
import re
import zipfile

import installs
import pytest
from conftest import BUILD, ROOT

# An install from git compiles everything again.
KINDS = ["wheel", "deb", *(["git"] if installs.FINISHED else [])]
WITH_THE_COMPILER = {"libc.so.6", "libm.so.6", "libgcc_s.so.1", "libstdc++.so.6"}
BUNDLED = {"libfmt": "fmt", "libhwy": "Highway", "libsleef": "SLEEF", "libboost_context": "Boost.Context"}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    if not installs.FINISHED and not list(BUILD.glob("python/ascrig/_core*.so")):
        pytest.skip("the Python package was not built")
    return functools.cache(lambda kind: getattr(installs, kind)(tmp_path_factory.mktemp(kind)))


@pytest.mark.parametrize("kind", KINDS)
def test_python_runs_a_kernel_an_operator_on_two_ranks_and_a_fused_expression(installed, kind):
    assert "4 passed" in installed(kind).shell("python3 -m pytest -q first_day.py")


@pytest.mark.parametrize("kind", KINDS)
def test_the_command_does_too(installed, kind):
    printed = installed(kind).shell("""
        ascrig op all_gather_matmul --ranks 2 --in 'x1=f16[16,256]' --in 'x2=f16[256,32]'
        ascrig fuse 'z = tanh(x + b)' --in 'x=f32[8,64]' --in 'b=f32[64]'
        python3 -m ascrig launch race/twice.asc --blocks 8 --in 'x=f32[8,256]' --out 'z=z.npy:f32[8,256]' ||
            echo "exit $?"
    """)
    assert "y of ranks 0-1: f16[32,32]" in printed and "z: f32[8,64]" in printed
    assert "[pipe-race]" in printed and "twice.asc:" in printed and "exit 3" in printed


@pytest.mark.parametrize("kind", KINDS)
def test_cmake_finds_the_package_by_the_path_alone(installed, kind):
    printed = installed(kind).shell("cmake -S cmake_project -B out && cmake --build out && env -i out/ramp")
    assert "the ramp from 0 to 1023 is right" in printed


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_leads_back_to_the_build(installed, kind):
    install = installed(kind)
    for path in install.native.rglob("*"):
        assert path.resolve(strict=True).is_relative_to(install.native)
        if path.is_file() and not path.is_symlink() and path.suffix != ".pyc":
            contents = path.read_bytes()
            if contents.startswith(b"\x7fELF"):
                folders = re.findall(r"PATH\).*\[(.*)\]", installs.call("readelf", "--dynamic", path))
                assert all(folder.startswith("$ORIGIN") for line in folders for folder in line.split(":")), path
            else:
                assert bytes(ROOT) + b"/" not in contents, path


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "deb"])
def test_only_the_compilers_libraries_come_from_the_system(installed, kind):
    install = installed(kind)
    (module,) = install.native.parent.glob("ascrig/_core*.so")
    listing = install.shell(f"ldd '{install.native}/bin/ascrig' '{module}'")
    found = dict(re.findall(r"(\S+) => (.*)", listing))
    assert {name for name, path in found.items() if not path.startswith(str(install.native))} == WITH_THE_COMPILER

    (notices,) = install.native.parent.glob("ascrig-*.dist-info/licenses/packaging/THIRD-PARTY-NOTICES")
    for library in install.native.glob("**/bundled/*"):
        assert re.search(rf"^{BUNDLED[library.name.split('.')[0]]} +Copyright", notices.read_text(), re.MULTILINE)


def test_the_wheel_holds_the_library_once(installed):
    sizes = [member.file_size for member in zipfile.ZipFile(installed("wheel").package).infolist()]
    library = (installed("wheel").native / "lib/ascrig/cann/lib64/libascrig.so").stat().st_size
    assert sizes.count(library) == 1


def test_the_wheels_toolkit_works_without_links(installed):
    install = installed("wheel")
    (install.work / "host.c").write_text("""
        #include <dlfcn.h>
        int aclInit(const char*);
        int main() {
            void* hccl = dlopen("libhccl.so", RTLD_NOW);
            return aclInit(0) || !hccl || dlsym(hccl, "aclInit") != (void*)aclInit;
        }
    """)
    (install.work / "legacy.cmake").write_text("""
        set(SOC_VERSION Ascend910B1)
        macro(add_library)
            message("target ${ARGV0}")
            return()
        endmacro()
        include($ENV{ASCEND_HOME_PATH}/tools/tikicpulib/lib/cmake/tikicpulib/tikicpulib-config.cmake)
    """)
    printed = install.shell("""
        eval "$(ascrig env)"
        machine=$ASCEND_HOME_PATH/$(uname -m)-linux
        source "$machine/bin/setenv.bash"
        gcc host.c -L"$machine/lib64" -lhccl -lascendcl -o host && ./host
        echo '#include <acl/acl.h>' | g++ -fsyntax-only -I"$machine/include" -xc++ -
        CXX=bisheng "$machine/ccec_compiler/bin/bisheng" -E cmake_project/ramp.asc | grep -c 'syntax::launch('
        cmake -P legacy.cmake
    """)
    assert printed.splitlines() == ["1", "target tikicpulib::Ascend910B1"]


def test_the_deb_leaves_mpi_optional_and_brings_completion(installed):
    install = installed("deb")
    depends = installs.call("dpkg-deb", "--field", install.package, "Depends")
    assert all(name in depends for name in ["libsleef", "libfmt", "g++", "python3-numpy"]) and "mpi" not in depends
    share = install.native.parents[1] / "share"
    for shell, path in [
        ("bash", "bash-completion/completions/ascrig"),
        ("zsh", "zsh/vendor-completions/_ascrig"),
        ("fish", "fish/vendor_completions.d/ascrig.fish"),
    ]:
        assert (share / path).read_text() == install.shell(f"ascrig completion {shell}")


def test_an_editable_install_says_what_to_do_instead(run):
    if not installs.BUILDER.exists():
        pytest.skip("scripts/test installs what makes a wheel")
    options = ["--dry-run", "--no-deps", "--no-build-isolation", "--editable", ROOT]
    assert "put build/python on PYTHONPATH" in run(installs.BUILDER, "-m", "pip", "install", *options, code=1)


def test_a_build_names_all_the_libraries_that_it_lacks(run):
    absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "hwy")]
    printed = run("cmake", "-S", ROOT, "-B", "out", *absent, code=1)
    assert "sudo apt-get install libfmt-dev libhwy-dev\n" in printed
