"""The commands and the code of the READMEs, the guides and the Python page do what the pages show."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from links import ROOT, name_of
from reader import Drift, Reader, blocks_of

BUILD = Path(os.environ["ASCRIG_BUILD_DIR"]).resolve()
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/guide/*.md")), ROOT / "docs/python.md"]


@pytest.fixture
def reader(tmp_path_factory):
    """Every page starts afresh at one path, so that a translation finds its kernels in the build cache."""
    folder = tmp_path_factory.getbasetemp() / "work"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "examples", folder / "examples")
    path = os.pathsep.join([str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
    # Options that the developer has set would change what is printed.
    kept = {name: value for name, value in os.environ.items() if name not in ("ASCRIG_OPTIONS", "CLICOLOR_FORCE")}
    kept["ASCRIG_CXX"] = "g++"  # the compilers name functions differently
    with Reader(folder, kept | {"PATH": path, "PYTHONPATH": str(BUILD / "python")}) as reader:
        yield reader


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_page_does_what_it_shows(reader, page):
    text = page.read_text()
    if "import ascrig" in text and not (BUILD / "python/ascrig").is_dir():
        pytest.skip("the Python package is not built")
    assert blocks_of(text)
    reader.follow(text)


def test_files_edits_and_the_shell_last_from_block_to_block(reader):
    reader.follow(
        "```sh\nmkdir inner && cd inner\nword=kept\n```\n"
        "```python\n# say.py\nprint('old')\n```\n"
        "```diff\n--- say.py\n-print('old')\n+print('new', 1, 2)\n```\n"
        "<!-- not run: it would fail -->\n```sh\nfalse\n```\n"
        "```console\n$ python3 ../inner/say.py; \\\n  echo $word; (exit 3)\nnew ...\nkept\n$ echo $?\n3\n```\n"
    )
    assert reader.path("say.py").read_text() == "# say.py\nprint('new', 1, 2)\n"


def test_python_blocks_share_their_names_and_see_the_files(reader):
    reader.follow(
        "```python\n# words.py\nword = 'kept'\n```\n"
        "```python\nfrom words import word\nprint('noise')\n```\n"
        "```python\nopen('said', 'w').write(word)\n```\n"
    )
    assert reader.path("said").read_text() == "kept"


def test_the_demo(reader):
    """All but its build, which the tests have behind them."""
    shutil.copytree(ROOT / "scripts", reader.path("scripts"))
    reader.type(f"mkdir build && touch build/build.ninja && ln -s {shlex.quote(str(BUILD / 'bin'))} build/bin")
    code, output = reader.type("cmake() { :; } && export -f cmake && scripts/demo")
    assert code == 0, output
    assert "1000003 of 1000003 sums are right" in output and "z: f32[64,1024]" in output


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        ("sh\ntrue\nfalse | cat", "exits 1"),
        ("console\n$ true\n$ echo $?\n3", "exits 0"),
        ("console\n$ echo 12 us\n2 us", "prints"),
        ("console\n$ echo one two\none", "prints"),
        ("console\n$ echo one two\n... two ... one", "prints"),
        ("console\n$ echo warning >&2", "prints"),
        ("console\noutput alone", "starts with a command"),
        ("diff\n--- examples/add/add.asc\n-absent\n+present", "has 0 of"),
        ("diff\n-old\n+new", "starts with `--- FILE`"),
        ("sh\nexit", "ends bash"),
        ("python\nassert 1 == 2", "line 4.*AssertionError"),
        ("cpp\nint nameless;", "no file"),
    ],
)
def test_a_page_that_has_drifted_fails(reader, block, complaint):
    with pytest.raises(Drift, match=f"(?s)line 3: .*{complaint}"):
        reader.follow(f"Text.\n\n```{block}\n```\n")
