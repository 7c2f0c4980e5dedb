"""Turns an installed tree into a wheel's site-packages, in place: lay_out.py BUILD PREFIX

A wheel cannot hold links, and the toolkit in lib/ascrig/cann is made of them. Each becomes a small file that leads its
reader (a shell, the preprocessor, the linker or CMake) to the same place. The loader follows no such file, so the
libraries move to where it looks for them, the toolkit's lib64.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

LIB64 = "lib/ascrig/cann/lib64"
# What comes with every C++ compiler, and our own.
NOT_BUNDLED = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so|libascrig|ld-")
OPENED_BY_NAME = ("libhccl.so", "libhcomm.so")

LAUNCHER = """#!/bin/sh
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
exec "${{self%/*}}/{target}" {command}"$@"
"""


def split_python_from_native(prefix: Path) -> Path:
    """Returns the folder that now holds the native tree."""
    parts = list(prefix.iterdir())
    native = prefix / "ascrig_native"
    native.mkdir()
    for part in parts:
        part.rename(native / part.name)
    for package in (native / "lib/python3/dist-packages").iterdir():
        if package.suffix != ".dist-info":
            package.rename(prefix / package.name)
    shutil.rmtree(native / "lib/python3")
    return native


def files_behind(path: Path) -> dict[Path, Path]:
    """Each file that is reached through a link at or below `path`, and the file that it is."""
    if path.is_dir():
        return {name: real for child in path.iterdir() for name, real in files_behind(child).items()}
    real = path.resolve(strict=True)
    return {} if real == path else {path: real}


def forward(path: Path, target: Path, forwarding_library: Path) -> None:
    relative = os.path.relpath(target, path.parent)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.name in OPENED_BY_NAME:
        shutil.copy(forwarding_library, path)
    elif path.suffix == ".so":
        # Text of the name libascrig.so would stop the loader, which otherwise looks further.
        if path.name != target.name:
            path.write_text(f"/* A linker script in place of a link. */\nINPUT({relative})\n")
    elif target.name == "ascrig":
        path.write_text(LAUNCHER.format(target=relative, command="cc " if path.name == "bisheng" else ""))
        path.chmod(0o755)
    elif path.name == "setenv.bash":
        path.write_text(f'source "$(dirname "${{BASH_SOURCE[0]}}")/{relative}"\n')
    elif path.suffix == ".cmake":
        path.write_text(f'include("${{CMAKE_CURRENT_LIST_DIR}}/{relative}")\n')
    elif "/include/" in f"/{relative}":
        path.write_text(f'#include "{relative}"\n')
    elif "/cmake/" not in f"/{relative}":  # templates, which CMake's files find beside themselves
        raise SystemExit(f"error: nothing can stand in a wheel for the link {path}")


def replace_links(native: Path, forwarding_library: Path) -> None:
    linked = files_behind(native / "lib/ascrig")
    for link in [path for path in native.rglob("*") if path.is_symlink()]:
        link.unlink()
    moved = {library: library.rename(native / LIB64 / library.name) for library in list(native.glob("lib/*.so"))}
    for path, target in linked.items():
        forward(path, moved.get(target, target), forwarding_library)


def bundle_libraries(command: Path, folder: Path) -> None:
    """In a folder of their own, since lib64 goes on LD_LIBRARY_PATH, where other programs would find them."""
    folder.mkdir()
    listing = subprocess.run(["ldd", command], check=True, stdout=subprocess.PIPE, text=True).stdout
    for name, path in re.findall(r"^\s*(\S+) => (.+?)(?: \(0x\w+\))?$", listing, re.MULTILINE):
        if not NOT_BUNDLED.match(os.path.basename(name)):
            shutil.copyfile(path, folder / name)


def main() -> None:
    build, prefix = (Path(argument).resolve() for argument in sys.argv[1:])
    native = split_python_from_native(prefix)
    replace_links(native, build / "wheel/libascrig_forward.so")
    bundle_libraries(build / "bin/ascrig", native / LIB64 / "bundled")


if __name__ == "__main__":
    main()
