"""The stand-in for torch_npu. It changes PyTorch for good, so each test has a process of its own."""

import importlib.util
import subprocess
import sys

import pytest
from conftest import HERE, start_python

if importlib.util.find_spec("torch") is None:
    pytest.skip("it needs PyTorch", allow_module_level=True)


def test_a_suite_that_was_written_for_a_device_passes():
    folder = HERE / "device_suite"
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", f"--confcutdir={folder}"]
    done = subprocess.run([*command, *folder.glob("*_on_device.py")], capture_output=True, text=True, timeout=800)
    assert done.returncode == 0 and "11 passed" in done.stdout, done.stdout + done.stderr


def test_it_is_not_there_until_it_is_asked_for(tmp_path):
    with start_python("import ascrig.torch_npu, torch_npu") as python:
        assert "No module named 'torch_npu'" in python.communicate()[1]
    script = tmp_path / "script.py"
    script.write_text("import sys, torch, torch_npu; print(torch.ones(1).npu().device, sys.argv[1])")
    assert subprocess.check_output([sys.executable, "-m", "ascrig.torch_npu", script, "-x"], text=True) == "npu:0 -x\n"


def test_it_never_shadows_a_real_one(tmp_path):
    (tmp_path / "torch_npu.py").write_text("is_real = True")
    source = """
        import sys, ascrig.torch_npu
        print(ascrig.torch_npu.bind("mine::add", ascrig.Operator("add")), "torch" in sys.modules)
        import torch_npu
        print(torch_npu.is_real, ascrig.torch_npu.install())
    """
    with start_python(source, cwd=tmp_path) as python:
        printed, warned = python.communicate()
    assert printed == "False False\nTrue False\n" and "a real torch_npu is installed" in warned
