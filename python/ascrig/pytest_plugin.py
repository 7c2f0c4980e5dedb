"""Makes a test fail at the kernel's own line, and lets the command line and markers choose ascrig's options."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from ascrig import _options, _result
from ascrig._result import Error, FindingsError, Result, TimedOutError

#: The results that a test was handed with errors in them, and never looked at.
_IGNORED = pytest.StashKey[list[Result]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ascrig", "Ascend C kernels, through ascrig")
    group.addoption("--ascrig-chip", metavar="NAME", help="910b, 950 or a SoC name")
    group.addoption("--ascrig-timeout", metavar="SECONDS", type=float, help="stop a call that takes longer")
    group.addoption("--ascrig-no-check", action="store_true", help="look for no faults")
    group.addoption("--ascrig-torch-npu", action="store_true", help="stand in for torch_npu")
    parser.addini("ascrig_suppressions", "suppression files", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "ascrig(**options): ascrig's options for this test, such as chip='950'")
    given = {
        "chip": config.getoption("ascrig_chip"),
        "timeout": config.getoption("ascrig_timeout"),
        "check": False if config.getoption("ascrig_no_check") else None,
        "suppressions": config.getini("ascrig_suppressions") or None,
    }
    before = _options.defaults()
    _options.restore_defaults(_options.merged(before, _options.spell(given)))
    config.add_cleanup(lambda: _options.restore_defaults(before))


# Before conftest.py is read, since that may import torch_npu.
@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    if early_config.known_args_namespace.ascrig_torch_npu:
        from ascrig import torch_npu

        torch_npu.install()


@pytest.fixture(autouse=True)
def _ascrig_marked_options(request: pytest.FixtureRequest) -> Iterator[None]:
    options: dict[str, Any] = {}
    for marker in request.node.iter_markers("ascrig"):  # the closest first
        options = marker.kwargs | options
    if not options:
        yield
        return
    with _options.configure(**options):
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, None]:
    returned: list[Result] = []
    _result.listeners.append(returned.append)
    try:
        yield
    finally:
        _result.listeners.remove(returned.append)
    item.stash[_IGNORED] = [result for result in returned if not result._was_examined]


def _is_in_torch(scope: dict[str, Any]) -> bool:
    return str(scope.get("__name__")).startswith("torch.")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    ignored = item.stash.get(_IGNORED, []) if call.when == "call" else []
    if ignored and call.excinfo is None:
        call.excinfo = pytest.CallInfo.from_call(ignored[0].check, "call").excinfo
    error = call.excinfo.value if call.excinfo else None
    if call.excinfo and isinstance(error, Error):
        call.excinfo.traceback = call.excinfo.traceback.filter(lambda entry: not _is_in_torch(entry.frame.f_globals))
    report = (yield).get_result()
    if ignored and report.failed and not isinstance(error, Error):
        # A wrong value is what a fault often shows as.
        report.sections.append(("Findings of ascrig", "\n".join(result._describe() for result in ignored)))
    crash = getattr(report.longrepr, "reprcrash", None)
    if isinstance(error, FindingsError | TimedOutError) and crash is not None:
        places = [place for one in error.findings if one.severity == "error" for place in one.locations if place.line]
        if places:
            crash.path, crash.lineno = places[0].file, places[0].line
            crash.message = f"{Path(crash.path).name}:{crash.lineno}: {str(error).splitlines()[0]}"
