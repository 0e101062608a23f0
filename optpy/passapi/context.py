"""A pass's view of the run: options, analyses, statistics, remarks, what it may create."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from optpy.ir import Function, Module, Value
from optpy.passapi.remarks import Remark, owner_name, phrase_for, source_location
from optpy.passapi.session import Session

Result = TypeVar("Result")


class Context:
    """`parameters` are the words of `name<a;b=1>`, here `("a", "b=1")`.

    `wants_remarks` and `wants_missed` say whether remarks are enabled. Test them before any work
    that only a remark needs.
    """

    def __init__(
        self,
        module: Module,
        pass_name: str = "",
        parameters: Iterable[str] = (),
        _session: Session | None = None,
    ) -> None:
        self.module = module
        self.pass_name = pass_name
        self.parameters = tuple(parameters)
        self._session = _session or Session()
        self._module_analyses: dict[object, object] = {}
        self.wants_remarks = self._session.listener.wants_remarks("Passed", pass_name)
        self.wants_missed = self._session.listener.wants_remarks("Missed", pass_name)

    def parameter_values(self, key: str) -> list[str]:
        """The values of every `key=value` among the parameters, in order."""
        prefix = f"{key}="
        return [word[len(prefix) :] for word in self.parameters if word.startswith(prefix)]

    def option(self, name: str) -> Any:
        """The value of an option, or its default."""
        try:
            return self._session.options[name]
        except KeyError:
            raise KeyError(f"no pass declares the option '{name}'") from None

    def flag(self, option: str) -> bool:
        """The value of a switch."""
        return bool(self.option(option))

    def limit(self, option: str) -> int:
        """The value of a numeric option."""
        return cast(int, self.option(option))

    def strings(self, option: str) -> tuple[str, ...]:
        """The values of an option that may be repeated."""
        return cast("tuple[str, ...]", self.option(option))

    def analysis(self, build: Callable[[Function], Result], function: Function) -> Result:
        """`build(function)`, kept until the function is edited or the pass is done with it.

        `CFG`, the dominator trees, `Reachability` and `LoopInfo` last until the CFG is edited.
        """
        from optpy.analysis.cfg import CFG, DominatorTree, PostDominatorTree, Reachability
        from optpy.analysis.loops import LoopInfo

        holds_only_blocks = build in (CFG, DominatorTree, PostDominatorTree, Reachability, LoopInfo)
        revision = function.cfg_revision if holds_only_blocks else function.revision
        cached = self._session.analyses.get((build, function))
        if cached is None or cached[0] != revision:
            cached = self._session.analyses[build, function] = revision, build(function)
        return cast(Result, cached[1])

    def module_analysis(self, build: Callable[[Module], Result]) -> Result:
        """`build(module)`, kept for as long as this context. It must stay true under edits."""
        if build not in self._module_analyses:
            self._module_analyses[build] = build(self.module)
        return cast(Result, self._module_analyses[build])

    @property
    def notes(self) -> dict[str, object]:
        """Room for what this pass must remember from one of its runs to the next."""
        return self._session.notes.setdefault(self.pass_name, {})

    def count(self, description: str, amount: int = 1) -> None:
        """Add to a line of `-stats`."""
        if amount:
            statistics = self._session.statistics
            key = (self.pass_name, description)
            statistics[key] = statistics.get(key, 0) + amount

    def remark(self, name: str, subject: Value, *message: object) -> None:
        """Say what is about to be done to `subject`. IR values in `message` are shown as IR."""
        if self.wants_remarks:
            self._emit("Passed", name, subject, message)

    def missed(self, name: str, subject: Value, *message: object) -> None:
        """Say what was not done to `subject`, and why."""
        if self.wants_missed:
            self._emit("Missed", name, subject, message)

    def warn(self, message: str) -> None:
        """Warn the user: on standard error, or with an `OptpyWarning` in the library."""
        self._session.listener.warning(message)

    def report(self, text: str) -> None:
        """Print whole lines for the user, on standard error."""
        self._session.listener.report(text)

    def should_execute(self, counter: str) -> bool:
        """Count one event, and say whether `-debug-counter` allows it."""
        found = self._session.counters.get(counter)
        return found is None or found.allows_next()

    def may_create(self, what: str, subject: Value) -> bool:
        """Whether the output's syntax can express an edit. If not, leave that one edit out.

        `what` names the edit and `subject` is where it would be made:

        - `signature`: a new type for the function `subject` and its calls
        - `poison`: `poison` among the arguments of the call `subject`
        - `attribute=WORD`: an attribute with this keyword, on the function `subject`
        - `calloc`: a call to `calloc` in place of the call `subject`
        - `offset`: a byte offset from the destination of the memory intrinsic `subject`
        - `copy-offset`: a byte offset from both pointers of the `memcpy` or `memmove` `subject`
        - `debug-expression`: a longer expression, or several values, in the debug records that
          describe the instruction `subject`
        - `debug-comparison`: the same, with an operation that compares, for the `icmp` `subject`
        """
        return self._session.may_create(what, subject)

    def _emit(self, kind: str, name: str, subject: Value, message: Iterable[object]) -> None:
        # The remark as a whole says where its subject is.
        phrases = tuple(phrase_for(part, is_located=part is not subject) for part in message)
        location = source_location(subject)
        self._session.listener.remark(
            Remark(kind, self.pass_name, name, owner_name(subject), location, phrases)
        )
