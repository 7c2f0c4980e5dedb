"""What kernels, operators and fused expressions share: calling them, and the worker that they are called in."""

from __future__ import annotations

import abc
import copy
import itertools
import weakref
from typing import TYPE_CHECKING, Any, TypeVar

from ascrig import _groups, _options, _pool, _result
from ascrig._call import Call, Outputs
from ascrig._options import Options
from ascrig._profile import Profile
from ascrig._result import InvalidError, Result
from ascrig._worker import Reply

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Self = TypeVar("_Self", bound="Configurable")
_serials = itertools.count(1)


class Sources:
    """Stands for a user's sources as they were when they were first built. Its workers end with it."""

    def __init__(self) -> None:
        self.serial = next(_serials)
        weakref.finalize(self, _pool.retire, self.serial)

    def __reduce__(self) -> tuple[type[Sources], tuple[()]]:
        return type(self), ()


class Configurable:
    def __init__(self, options: Options, sources: Sources | None) -> None:
        self._options = _options.spell(options)
        self._sources = sources

    def with_options(self: _Self, **options: Unpack[Options]) -> _Self:
        """A copy that has these options on top of its own."""
        other = copy.copy(self)
        other._options = _options.merged(self._options, _options.spell(options))
        return other

    def _make(self, call: Call, is_timed: bool = False) -> tuple[Reply, Outputs]:
        if call.groups:
            if is_timed:
                raise InvalidError("ranks that are Python processes cannot be profiled: use Operator(..., ranks=N)")
            with _groups.lock:
                return call.make(_groups.worker_of(call.groups, self._options))
        owner = self._sources.serial if self._sources else 0
        worker = _pool.take(owner, _options.environment_value(self._options) + " --record=timeline" * is_timed)
        try:
            return call.make(worker)
        finally:
            _pool.give_back(owner, worker)

    def _describe(self, fields: list[str]) -> Reply:
        __tracebackhide__ = True
        reply, _ = self._make(Call(fields, may_write_inputs=False))
        Result(reply, {}).check()
        return reply


class Runnable(Configurable, abc.ABC):
    """A `Launch`, an `Operator` or a `Fusion`."""

    @abc.abstractmethod
    def _prepare(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> Call: ...

    def _arrange(self, outputs: Outputs) -> dict[str, Any]:
        return {name: tensors[0] for (_, name), tensors in outputs.items()}

    def _result_of(self, reply: Reply, outputs: Outputs) -> Result:
        return Result(reply, {} if "stopped" in reply else self._arrange(outputs))

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Returns the outputs, and raises an `Error` unless the verdict is clean."""
        __tracebackhide__ = True
        reply, outputs = self._make(self._prepare(arguments, named))
        result = self._result_of(reply, outputs)
        if "has_findings" in reply:
            result._warn()
        return result.check().value

    def run(self, /, *arguments: Any, **named: Any) -> Result:
        """As a call, but only the verdicts invalid and unsupported raise."""
        __tracebackhide__ = True
        return _returned(self._result_of(*self._make(self._prepare(arguments, named))))

    def profile(self, /, *arguments: Any, **named: Any) -> Profile:
        """As `run`, under the timing model."""
        __tracebackhide__ = True
        reply, outputs = self._make(self._prepare(arguments, named), is_timed=True)
        result = _returned(self._result_of(reply, outputs))
        if "html" not in reply:
            result.check()
            raise InvalidError("nothing was launched, so there is no profile", result)
        return Profile(result, reply["text"][0], reply["html"][0], reply["trace"][0])


def _returned(result: Result) -> Result:
    __tracebackhide__ = True
    if result._verdict in ("invalid", "unsupported"):
        result.check()
    if result._verdict != "clean":
        for listen in _result.listeners:
            listen(result)
    return result
