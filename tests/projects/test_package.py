"""The npu_op_* functions, the installer, and programs that call aclnn pairs."""

import shutil

import numpy as np
import pytest

INSTALLED = "source opp/vendors/acme/bin/set_env.bash\n"


@pytest.fixture(scope="module")
def built(desk):
    desk.shell(
        """
        cmake -S project -B build && cmake --build build --target binary package
        build/custom_opp_*.run --install-path="$PWD/opp"
        c++ -g -c project/main.cpp -I"$ASCEND_HOME_PATH/include" -Iopp/vendors/acme/op_api/include
        c++ main.o -L"$ASCEND_HOME_PATH/lib64" -Lopp/vendors/acme/op_api/lib -lcust_opapi -lnnopbase -pthread -o main
        """
    )
    return desk


def rows_of(result):
    return [[int(word) for word in line.split()] for line in result.stdout.splitlines()]


def affine_result():
    memory = np.arange(-100, -80).reshape(4, 5)
    memory[:, :4] = 10 * np.arange(16).reshape(4, 4).T
    return [memory.ravel().tolist()]


def test_strided_tensors_go_through_contiguous_ones(built):
    result = built.shell(INSTALLED + "./main affine")
    assert (rows_of(result), result.stderr) == (affine_result(), "")


def test_lists_arrays_repeats_and_an_executor_of_the_projects_own(built):
    result = built.shell(INSTALLED + "./main features")
    assert result.stderr == ""
    assert rows_of(result) == [
        [70, 3, -4, 8, 1, ord("s"), 8, 9, 2, 11, 0, 22],
        [-3, -3, -3],
        [22, 9],
        [111, 105],
        list(range(0, 9 * 32, 18)),
    ]


def test_a_thread_for_each_rank(built):
    result = built.shell(INSTALLED + "./main ranks")
    assert (rows_of(result), result.stderr) == ([[60, 64, 68]] * 4, "")


def test_the_vendors_statuses(built):
    result = built.shell(INSTALLED + "./main refusals")
    assert rows_of(result) == [[161001, 161002, 561002, 161001, 161002, 161002, 161002, 161002]]
    for cause in (
        "x is null",
        "does not support x i32",
        "the executor is gone",
        "no such group",
        "the CCU",
        "main.cpp:",
    ):
        assert cause in result.stderr
    result = built.shell(INSTALLED + "ASCRIG_OPTIONS='--chip 950' ./main affine", 1)
    assert rows_of(result) == [[561003]] and "is packaged for ascend910b" in result.stderr


def test_signatures_follow_the_vendors_rules(built):
    headers = built.folder / "opp/vendors/acme/op_api/include"
    text = " ".join("".join(header.read_text() for header in headers.iterdir()).split())
    text = text.replace("const aclTensor*", "T")
    for signature in (
        "aclnnAffineGetWorkspaceSize( T x, T biasOptional, double scale, T out,",
        "aclnnKeyedGetWorkspaceSize( aclTensor* stateRef, int64_t tile, uint64_t* workspaceSize,",
        "aclnnEchoV1TensorGetWorkspaceSize( const aclTensorList* parts, T weightOptional, T axes,",
        "const aclIntArray* sizesOptional, int64_t default_, T seenOut, T filledOutOptional,",
    ):
        assert signature in text
    assert "aclnnInner" not in text


def test_how_a_package_is_found(built):
    built.shell("mkdir -p alone && cp opp/vendors/acme/op_api/lib/libcust_opapi.so alone")
    call = 'LD_LIBRARY_PATH="$PWD/alone:$LD_LIBRARY_PATH" ./main affine'
    assert "no package has the operator Affine" in built.shell(call, 1).stderr
    assert "not the folder above its vendors" in built.shell("ASCEND_CUSTOM_OPP_PATH=opp " + call, 1).stderr
    for setting in ("ASCEND_CUSTOM_OPP_PATH=:nowhere:opp/vendors/acme/ ", 'ASCEND_OPP_PATH="$PWD/opp" '):
        assert rows_of(built.shell(setting + call)) == affine_result()

    built.shell("cp -r opp/vendors/acme damaged && truncate -s 999 damaged/op_impl/ai_core/tbe/kernel/kernels.ascrig")
    assert "cannot use the package damaged" in built.shell("ASCEND_CUSTOM_OPP_PATH=damaged " + call, 1).stderr


def test_the_installer_prints_a_command_that_works_in_any_folder(built):
    hint = built.shell("""build/custom_opp_*.run --install-path="$PWD/it's \\$here" """).stdout.splitlines()[0]
    result = built.shell(hint.removeprefix("To use it: ") + '\necho "$ASCEND_CUSTOM_OPP_PATH"')
    assert "/it's $here/vendors/acme" in result.stdout


def test_a_nested_copy(built):
    result = built.shell(INSTALLED + "build/custom_opp_*.run; ls opp/vendors/acme; cat opp/vendors/config.ini")
    assert "would nest" in result.stderr
    assert result.stdout.split()[-4:] == ["bin", "op_api", "op_impl", "load_priority=acme"]

    built.shell("cp -r opp/vendors/acme outer && cp -r opp/vendors outer")
    assert "the copy nested in it" in built.shell(INSTALLED + "ASCEND_CUSTOM_OPP_PATH=outer ./main affine").stderr


def test_a_stale_copy_runs_as_it_was_packaged(built):
    kernel = built.project / "op_kernel/affine.cpp"
    original = kernel.read_text()
    try:
        kernel.write_text(original.replace("Muls(", "Adds("))
        result = built.shell(INSTALLED + "./main affine")
        assert rows_of(result) == affine_result() and "affine.cpp has changed since" in result.stderr

        built.shell("cmake --build build --target binary")
        newer = 'LD_LIBRARY_PATH="$PWD/build/packages/vendors/acme/op_api/lib:$LD_LIBRARY_PATH" ./main affine'
        assert "its aclnn functions from another build" in built.shell(INSTALLED + newer).stderr

        kernel.write_text(original.replace("Muls(", "Mulls("))
        assert "affine.cpp:" in built.shell("! cmake --build build --target binary").stderr

        kernel.unlink()
        result = built.shell(INSTALLED + "./main affine")
        assert (rows_of(result), result.stderr) == (affine_result(), "")
    finally:
        kernel.write_text(original)


@pytest.mark.parametrize("kind", ["STATIC", "SHARED"])
def test_a_linked_package_needs_no_installation(built, kind):
    built.write(
        "user/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(user CXX)\nfind_package(acme REQUIRED)\n"
        "add_executable(linked ../main.o)\nset_target_properties(linked PROPERTIES LINKER_LANGUAGE CXX)\n"
        "target_link_libraries(linked acme::acme nnopbase pthread)",
    )
    built.shell(
        f"""
        cmake build -DPACKAGE_TYPE={kind} -DCMAKE_INSTALL_PREFIX="$PWD/{kind}" && cmake --build build --target install
        cmake -S user -B user/build -Dacme_DIR="$PWD/{kind}/lib/cmake/acme" && cmake --build user/build
        """
    )
    shutil.rmtree(built.folder / "build/packages/vendors/acme/op_impl", ignore_errors=True)
    result = built.shell("user/build/linked affine")
    assert (rows_of(result), result.stderr) == (affine_result(), "")
