"""Installs each package, as a user would, under a folder whose name has a space.

By default the packages are made from the build under test, and NumPy is the system's, so nothing is compiled or
downloaded. `scripts/package --check` names finished ones in ASCRIG_PACKAGES, and the environments are then fresh.
"""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

FINISHED = os.environ.get("ASCRIG_PACKAGES")
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
BUILDER = BUILD / "tools/bin/python"


def call(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


@dataclass
class Install:
    package: Path | None
    native: Path  # holds bin, include and lib
    work: Path
    environment: dict[str, str]

    def shell(self, script):
        return call("bash", "-euc", script, cwd=self.work, env=self.environment, timeout=600)


def finish(folder, package, native, commands, **variables):
    work = folder / "my work"
    shutil.copytree(ROOT / "examples", work)
    shutil.copy(Path(__file__).with_name("first_day.py"), work)
    environment = {"PATH": f"{commands}:{SYSTEM_PATH}", "HOME": str(folder / "home")}
    return Install(package, native, work, environment | variables)


def in_new_environment(folder, requirement, package=None):
    venv = folder / "a venv"
    if FINISHED:
        call(sys.executable, "-m", "venv", venv)
        # With the checkout's layout, a compiler cache can serve the build in pip's clone.
        call(venv / "bin/python", "-m", "pip", "install", "--config-settings=build-dir=build", requirement, "pytest")
    else:
        call(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", venv)
        call(BUILDER, "-m", "pip", "--python", venv, "install", "--no-index", "--no-compile", requirement)
    return finish(folder, package, next(venv.glob("lib/*/site-packages/ascrig_native")), venv / "bin")


def wheel(folder):
    if not FINISHED:
        if not BUILDER.exists():
            pytest.skip("scripts/test installs what makes a wheel")
        settings = ["cmake.source-dir=packaging/wheel", f"cmake.define.ASCRIG_BUILD={BUILD}"]
        options = ["--no-deps", "--no-build-isolation", *(f"--config-settings={setting}" for setting in settings)]
        call(BUILDER, "-m", "pip", "wheel", *options, "--wheel-dir", folder, ROOT)
    (package,) = Path(FINISHED or folder).glob("*.whl")
    return in_new_environment(folder, package, package)


def git(folder):
    return in_new_environment(folder, f"git+{ROOT.as_uri()}")


def deb(folder):
    """Unpacked, which needs no root and shows that it can be moved."""
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("a .deb needs dpkg-dev")
    if not FINISHED:
        call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, "-DCPACK_DEBIAN_COMPRESSION_TYPE=zstd")
    (package,) = Path(FINISHED or folder).glob("*.deb")
    call("dpkg-deb", "--extract", package, folder / "a root")
    usr = folder / "a root/usr"
    commands = f"{usr / 'bin'}:{Path(sys.executable).parent}"
    return finish(folder, package, usr / "lib/ascrig", commands, PYTHONPATH=str(usr / "lib/python3/dist-packages"))
