"""Verification around a run, and finding the pass that broke a module."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from optpy.asm.read import read_canonical, source_of
from optpy.asm.write import convert_unnumbered, is_as_read, unnumbered_bytes, verify_with_llvm
from optpy.errors import OptpyError, VerifyError
from optpy.ir import Function, Module
from optpy.passapi.session import Session
from optpy.passes.verify import check_invariants, check_module, check_proposals
from optpy.pipeline.driver import Driver, Observer, Unit
from optpy.pipeline.plan import Stage, Step


class _BrokenByPassError(VerifyError):
    """A verifier error whose message already names the pass at fault."""


class VerifyEach(Observer):
    """`-verify-each`. LLVM verifies only whole modules, so it runs once for each stage."""

    def after(self, step: Step, unit: Unit, changed: bool) -> None:
        if isinstance(unit, Function) and changed:
            with _naming([step]):
                check_invariants(unit)

    def after_stage(self, stage: Stage, module: Module) -> None:
        with _naming(stage):
            check_module(module)


def check_input(module: Module) -> None:
    """Run the checks on an input module that loading it has not run yet."""
    source = source_of(module)
    try:
        if is_as_read(module):
            verify_with_llvm(module)
            check_proposals(module)
        else:
            check_module(module)
    except VerifyError as error:
        if source is None or source.input is None or not is_as_read(module):
            raise
        from optpy.asm.diagnostics import verify_error

        raise verify_error(source.input, error.message) from None


class PassBlame:
    """Saves the module before a run, to repeat it with `-verify-each` if the result is invalid."""

    def __init__(self, module: Module, stages: Sequence[Stage], session: Session) -> None:
        self.module = module
        self.session = session
        self.steps = [step for stage in stages for step in stage if not step.row.only_reads]
        source = source_of(module)
        self._canonical = source.text if source is not None and is_as_read(module) else None
        self._unnumbered = (
            unnumbered_bytes(module) if self._canonical is None and self.steps[1:] else b""
        )

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """Wrap the passes and the final verification, so that an error names the pass."""
        try:
            yield
        except _BrokenByPassError:
            raise
        except VerifyError as error:
            raise self._blame(error) from None

    def _blame(self, error: VerifyError) -> VerifyError:
        if self.steps[1:]:
            try:
                self._repeat()
            except VerifyError as named:
                return named
            except OptpyError:
                pass  # The second run failed in another way, so any of the passes may be at fault.
        return _blamed(self.steps, error) if self.steps else error

    def _repeat(self) -> None:
        text = self._canonical or convert_unnumbered(self._unnumbered, False, "text").decode(
            "latin-1"
        )
        quiet = Session(self.session.options)
        stages = [[step] for step in self.steps]
        Driver(quiet, [VerifyEach()]).run(read_canonical(text, self.module.name), stages)


@contextmanager
def _naming(steps: Sequence[Step]) -> Iterator[None]:
    try:
        yield
    except VerifyError as error:
        raise _blamed(steps, error) from None


def _blamed(steps: Sequence[Step], error: VerifyError) -> VerifyError:
    names = " or ".join(dict.fromkeys(f"'{step.name}'" for step in steps))
    return _BrokenByPassError(f"pass {names} broke the module: {error.message}")
