"""`-why-live` with `-link` and an output.

The answers must know the definitions that the linker drops, and the output must not have them. So
the passes run once on each module, and only the first run answers.
"""

from __future__ import annotations

from collections.abc import Sequence

from optpy.cli.settings import Settings
from optpy.ir import Module
from optpy.passapi.session import Listener, Session
from optpy.pipeline.driver import Driver, Observer, Unit
from optpy.pipeline.observers import Bisector
from optpy.pipeline.plan import Stage, Step

_OPTION = "why-live"


def answer_apart(
    module: Module, stages: Sequence[Stage], settings: Settings, listener: Listener
) -> None:
    """Run the passes up to the last that answers. `listener` hears only those that do."""
    session = Session(settings.pass_options)
    session.counters = settings.new_counters()
    observers: list[Observer] = [_OnlyAnswers(session, listener)]
    if (limit := settings.number("opt-bisect-limit")) is not None:
        observers.append(Bisector(limit, lambda _: None))
    ends = [end for end, stage in enumerate(stages, 1) if any(map(_answers, stage))]
    Driver(session, observers).run(module, stages[: max(ends, default=0)])


class NoAnswers(Observer):
    """Hides the option from the passes that answer, but not from `dot-liveness`."""

    watches_each_pass = False

    def __init__(self, session: Session) -> None:
        self._options = session.options
        self._patterns = session.options[_OPTION]

    def before(self, step: Step, unit: Unit) -> None:
        self._options[_OPTION] = () if _answers(step) else self._patterns


class _OnlyAnswers(Observer):
    watches_each_pass = False

    def __init__(self, session: Session, listener: Listener) -> None:
        self._session = session
        self._listener = listener

    def before(self, step: Step, unit: Unit) -> None:
        if _answers(step):
            self._session.listener = self._listener

    def after(self, step: Step, unit: Unit, changed: bool) -> None:
        self._session.listener = Listener()


def _answers(step: Step) -> bool:
    return _OPTION in step.row.options
