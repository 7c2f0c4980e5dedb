"""The page of --html, in Chromium."""

import pytest
from browser import CHROMIUM, Browser

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

MARKUP = '</script><img src=x onerror="window.broken=1"> <!-- <script> {data} &amp; \u2028'

# For each pipe, the share of the first core's row that has its colour.
PAINTED = """(() => {
  const canvas = document.getElementById("canvas"), shares = {};
  timeline.rows.slice(0, 3).forEach(({ track }, row) => {
    const wanted = getComputedStyle(canvas).getPropertyValue("--" + track.pipe);
    const width = canvas.width - timeline.left - 8;
    const pixels = canvas.getContext("2d").getImageData(timeline.left, 20 + 16 * row + 14, width, 1).data;
    const colourAt = (x) => "#" + [0, 1, 2].map((part) => pixels[4 * x + part].toString(16).padStart(2, "0")).join("");
    const colours = Array.from({ length: width }, (_, x) => colourAt(x));
    shares[track.pipe] = colours.filter((one) => one === wanted).length / width;
  });
  return shares;
})()"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


def test_the_page_draws_the_run_and_answers_keys_and_the_mouse(user, browser):
    user.run("blocks=1 tiles=4 sums=1 serial=1", "--html", "p.html", "--report", "r.json")
    (launch,) = user.json("r.json")["launches"]
    browser.open(user.folder / "p.html")
    assert float(browser.texts("#time")[0].split()[0]) == pytest.approx(launch["task_us"], rel=0.01)
    assert "idle-cores" in browser.texts("#advice .topic")
    assert browser.texts("#source .text") == user.kernels.read_text().splitlines()
    assert len(browser.texts("#roofline circle")) == 2
    busy = {pipe: launch["pipe_us"][pipe] / launch["task_us"] for pipe in ("vec", "mte2", "mte3")}
    assert browser.value(PAINTED) == pytest.approx(busy, abs=0.02)

    for _ in range(12):
        if browser.value("document.activeElement.id") != "timeline":
            browser.press("Tab")
    browser.press("ArrowDown", "ArrowDown")
    assert browser.texts("#source .chosen .line") == [str(user.line_of("compute"))]
    browser.press("ArrowUp", "ArrowRight", "f")
    assert browser.texts("#slice")[0].startswith("DataCopy on AIV 0 mte2")
    assert browser.texts("#source .chosen .line") == [str(user.line_of("load"))]
    browser.press("w", "w", "w", "Escape")
    assert browser.value(PAINTED) == pytest.approx({"vec": 0, "mte2": 1, "mte3": 0}, abs=0.02)
    browser.press("0")
    assert browser.value(PAINTED) == pytest.approx(busy, abs=0.02)

    box = browser.value("document.getElementById('canvas').getBoundingClientRect().toJSON()")
    x = box["x"] + browser.value("timeline.xOf(timeline.timesOf({row: 2, at: 1}).middle)")
    y = box["y"] + 20 + 2.5 * 16
    browser.mouse("mouseMoved", x, y)
    assert "DataCopy(z[first], result, plan.tile);" in browser.texts("#tip")[0]
    for kind in ("mousePressed", "mouseReleased"):
        browser.mouse(kind, x, y, button="left", clickCount=1)
    assert browser.texts("#source .chosen .line") == [str(user.line_of("store"))]
    browser.mouse("mouseWheel", x, y, deltaX=0, deltaY=-100, modifiers=2)  # with Ctrl
    start, span = browser.value("[timeline.from, timeline.span]")
    assert span < 0.7 * launch["task_us"]
    for kind, shift in (("mousePressed", 0), ("mouseMoved", -50), ("mouseReleased", -50)):
        browser.mouse(kind, x + shift, y, button="left")
    assert browser.value("timeline.from") > start


def test_source_names_and_findings_stay_text(user, browser):
    source = user.folder / "<img src=x onerror=alert(1)> 核.asc"
    first = f"// {MARKUP}\n//\t中文\n".encode() + "// 注释 ".encode("gbk") + b"\n// \xff\x00\n"
    source.write_bytes(b"\xef\xbb\xbf" + (first + user.kernels.read_bytes()).replace(b"\n", b"\r\n"))
    user.ascrig("run", source, "--html", "p.html", "--", "tiles=1", "races=1", "fork=1", code=3)
    browser.open(user.folder / "p.html", scheme="dark")
    assert browser.texts("#source .text")[:4] == [f"// {MARKUP}", "//  中文", "// 注释 ", "// ? "]
    assert browser.texts("#file option") == [source.name]
    assert browser.value("[document.images.length, document.scripts.length, 'broken' in window]") == [0, 2, False]
    assert browser.texts("#verdict, .finding .badge") == ["findings", "error: core-race"]
    browser.value("document.querySelector('.finding .place').click()")
    assert browser.texts("#source .chosen .line") == [str(user.line_of("store") + 4)]
    assert browser.value("timeline.rows.map(row => row.rank)") == ["rank 0"] * 3 + ["rank 1"] * 3
    assert browser.value("getComputedStyle(document.body).backgroundColor") == "rgb(16, 19, 24)"


def test_a_run_that_never_started_says_why(user, browser):
    user.ascrig("run", "</script>.asc", "--html", "p.html", code=2)
    browser.open(user.folder / "p.html")
    assert "cannot read </script>.asc" in browser.texts("#message")[0]
    assert browser.value("document.getElementById('summary').offsetHeight") == 0


def test_more_instructions_than_slices_are_all_shown(user, browser):
    user.run("tile=64 tiles=2000", "--no-check", "--html", "p.html", "--trace", "t.json")
    browser.open(user.folder / "p.html")
    counts = """timeline.rows.map(({ track }) => Timeline.slicesOf(track))
        .flatMap((slices) => Array.from({ length: slices.count }, (_, at) => slices.instructions(at)))"""
    slices, instructions = browser.value(f"[{counts}.length, {counts}.reduce((sum, one) => sum + one)]")
    assert slices <= 40_000 < instructions == 48 * 2000 * 3
    events = [event for event in user.json("t.json")["traceEvents"] if event["ph"] == "X"][1:]
    assert sum(event.get("args", {}).get("instructions", 1) for event in events) == instructions
