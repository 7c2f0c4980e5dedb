"""Holds a tree's C++ against the table of folders in its docs/architecture.md."""

import os
import re
from pathlib import Path

FOLDERS = ["include", "src", "ops", "cli", "python"]
INCLUDE_PATH = ["src", "include", "include/ascendc", "ops", "cli"]
MAY_KNOW_THE_ARCHITECTURE = ("include/ascendc/", "ops/")

# A raw string holds source that is generated. Plain strings and characters are matched to be passed over whole.
NO_CODE = re.compile(r"""R"(\w*)\(.*?\)\1"|//[^\n]*|/\*.*?\*/|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')""", re.DOTALL)
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<](.*?)[">]', re.MULTILINE)
ARCHITECTURE_TEST = re.compile(
    r"^[ \t]*#[ \t]*(?:el)?if(?:.*\\\n)*.*?\b(__NPU_ARCH__|__CCE_AICORE__|__DAV_\w+)", re.MULTILINE
)


def read_table(page):
    """By each path of the first column, the paths that it may include."""
    rows = re.search(r"^\| Folder \| Job \| May use \|\n.*\n((?:\|.*\n)+)", page, re.MULTILINE)[1]
    allowed = {}
    for row in rows.splitlines():
        first, _, last = row.strip("| ").split(" | ")
        named = {name if name in allowed else f"src/{name}" for name in re.findall("`(.*?)`", last)}
        if unknown := named - allowed.keys():
            raise ValueError(f"{first} may use {', '.join(sorted(unknown))}, which is not above it in the table")
        reached = named if last.startswith("only") else named.union(*(allowed[name] for name in named))
        allowed[first.strip("`")] = reached | {first.strip("`")}
    return allowed


def row_of(path, table):
    """The longest that holds the file, or None."""
    return next((str(part) for part in (path, *path.parents) if str(part) in table), None)


def code_of(file):
    """With the same line numbers."""
    return NO_CODE.sub(lambda found: found[2] or "\n" * found[0].count("\n"), file.read_text())


def violations_of(path, code, table, sources):
    def place(found):
        return "{}:{}".format(path, code.count("\n", 0, found.start()) + 1)

    own = row_of(path, table)
    if own is None:
        yield f"{path}: its folder has no row"
        return
    for found in INCLUDE.finditer(code):
        candidates = (Path(os.path.normpath(f"{folder}/{found[1]}")) for folder in (path.parent, *INCLUDE_PATH))
        target = next((one for one in candidates if one in sources), None)
        if target and row_of(target, table) not in table[own]:
            yield f"{place(found)}: {own} may not include {target}"
    if not str(path).startswith(MAY_KNOW_THE_ARCHITECTURE):
        for found in ARCHITECTURE_TEST.finditer(code):
            yield f"{place(found)}: an #if on {found[1]}"


def sources_of(root):
    files = (file for folder in FOLDERS for file in (root / folder).rglob("*"))
    return {file.relative_to(root) for file in files if file.suffix in (".h", ".cpp", ".c", ".def", ".asc")}


def violations(root, page):
    table, sources = read_table(page), sources_of(root)
    return [text for path in sorted(sources) for text in violations_of(path, code_of(root / path), table, sources)]
