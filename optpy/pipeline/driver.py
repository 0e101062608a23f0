"""The pass manager. An `Observer` corresponds to LLVM's pass instrumentation callbacks."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, TypeAlias, cast

from optpy.asm.write import edit_state
from optpy.errors import IRError, OptpyError, PassError
from optpy.ir import CallBase, Function, Module
from optpy.ir.use_scan import has_attribute
from optpy.passapi import Context
from optpy.passapi.options import is_aggressive
from optpy.passapi.session import Session
from optpy.pipeline.plan import Stage, Step
from optpy.pipeline.plugins import own_traceback
from optpy.support.printable import printable

if TYPE_CHECKING:
    from optpy.pipeline.llvm.catalog import LLVMPass

Unit: TypeAlias = Module | Function

OPTNONE_HINT = "use -ignore-optnone, or compile with -O1 or -Xclang -disable-O0-optnone"


class Observer:
    # If this is set, each of LLVM's passes gets its own round trip, so its result can be observed.
    watches_each_pass = True

    def allows(self, step: Step, unit: Unit) -> bool:
        """Asked before each run of a pass that is not required."""
        return True

    def before(self, step: Step, unit: Unit) -> None:
        pass

    def after(self, step: Step, unit: Unit, changed: bool) -> None:
        pass

    def before_stage(self, stage: Stage, module: Module) -> None:
        pass

    def after_stage(self, stage: Stage, module: Module) -> None:
        pass

    def after_passes(self, module: Module, changed_by: Collection[str]) -> None:
        """All passes have run. The module is verified and written next."""

    def after_writing(self) -> None:
        pass


class Driver:
    """After `run`, `changed_by` names the passes that changed something, each once.

    Without `is_exact`, all of LLVM's passes in a round trip are named if any changed the module.
    """

    def __init__(
        self, session: Session, observers: Sequence[Observer] = (), is_exact: bool = True
    ) -> None:
        self.session = session
        self.is_exact = is_exact
        self.observers = observers
        self.changed_by: dict[str, None] = {}
        self.skipped_optnone: dict[Function, None] = {}
        session.splice_calls = self._splice_calls

    def run(self, module: Module, stages: Sequence[Stage]) -> None:
        for stage in (part for each in stages for part in self._separated(each, module)):
            for observer in self.observers:
                observer.before_stage(stage, module)
            contexts = [Context(module, step.name, step.parameters, self.session) for step in stage]
            # A plugin may forget to say that it changed something.
            plugins = [step.name for step in stage if not step.is_ours]
            before = edit_state(module) if plugins else None
            if stage[0].definition.is_function_pass and stage[0].is_bottom_up:
                self._run_bottom_up(stage, contexts, module)
            elif stage[0].definition.is_function_pass:
                self.run_on_functions(stage, contexts, module.functions)
            elif stage[0].is_llvms:
                self._run_in_llvm(stage, contexts, module)
            else:
                self._run_step(stage[0], module, contexts[0])
                self.session.analyses.clear()
            is_unreported = plugins and self.changed_by.keys().isdisjoint(
                step.name for step in stage
            )
            if is_unreported and edit_state(module) != before:
                self.changed_by.update(dict.fromkeys(plugins))
            for observer in reversed(self.observers):
                observer.after_stage(stage, module)

    def _separated(self, stage: Stage, module: Module) -> list[Stage]:
        """An aggressive pass reads other functions, so a plugin must be done with all of them.

        A plugin that counts calls may add the only load of its counter to the last function.
        """
        ours = [step for step in stage if step.is_ours]
        contexts = (
            Context(module, step.name, step.parameters, self.session)
            for step in ours
            if "aggressive" in (step.definition.parameters or ())
        )
        if len(ours) < len(stage) and any(map(is_aggressive, contexts)):
            return [[step] for step in stage]
        return [stage]

    def run_on_functions(
        self, stage: Stage, contexts: Sequence[Context], functions: Sequence[Function]
    ) -> None:
        for function in functions:
            for step, context in zip(stage, contexts, strict=True):
                # An earlier run may have erased the function, or deleted its body.
                if not function.is_declaration:
                    self._run_step(step, function, context)
            self.session.analyses.clear()

    def _run_bottom_up(self, stage: Stage, contexts: Sequence[Context], module: Module) -> None:
        from optpy.analysis.calls import CallGraph
        from optpy.asm.exchange import reorder_functions

        position = {function: index for index, function in enumerate(module.functions)}
        order = [each for component in CallGraph(module).bottom_up() for each in component]
        self.run_on_functions(stage, contexts, order)

        def first_user(declaration: Function) -> int:
            users = (getattr(user, "function", None) for user in declaration.users())
            return min(
                (position[each] for each in users if each in position), default=len(position)
            )

        # New declarations, such as `calloc`, stand where `function(...)` would have put them.
        functions = module.functions
        added = {each: None for each in functions if each.is_declaration and each not in position}
        ordered = iter(sorted(added, key=first_user))
        reorder_functions(module, [next(ordered) if each in added else each for each in functions])

    def _splice_calls(
        self, module: Module, calls: Sequence[CallBase], order: Sequence[Function]
    ) -> list[CallBase]:
        from optpy.pipeline.llvm.splicing import splice_calls

        return splice_calls(self.session, module, calls, order)

    def _run_in_llvm(self, stage: Stage, contexts: Sequence[Context], module: Module) -> None:
        from optpy.pipeline.llvm.round_trip import run_together, skipped_as_optnone

        passes = [cast("LLVMPass", step.definition) for step in stage]
        if any(observer.watches_each_pass for observer in self.observers):
            for step, context in zip(stage, contexts, strict=True):
                self._run_step(step, module, context)
        else:
            self.changed_by.update(dict.fromkeys(run_together(passes, contexts[0], self.is_exact)))
        if not self.changed_by:
            self.skipped_optnone.update(dict.fromkeys(skipped_as_optnone(passes, contexts[0])))

    def _run_step(self, step: Step, unit: Unit, context: Context) -> None:
        if not step.definition.required and not self._is_allowed(step, unit, context):
            return
        for observer in self.observers:
            observer.before(step, unit)
        revision = unit.revision if isinstance(unit, Function) else 0
        try:
            changed = step.definition(unit, context)
        except Exception as error:
            if step.is_ours and _is_deliberate(error):
                raise
            raise _failure(step, unit, error) from error
        changed = changed or (isinstance(unit, Function) and unit.revision != revision)
        if changed:
            self.changed_by[step.name] = None
        for observer in reversed(self.observers):
            observer.after(step, unit, changed)

    def _is_allowed(self, step: Step, unit: Unit, context: Context) -> bool:
        if not all(observer.allows(step, unit) for observer in self.observers):
            return False
        if (
            isinstance(unit, Function)
            and has_attribute(unit, "optnone")
            and not context.flag("ignore-optnone")
        ):
            self.skipped_optnone[unit] = None
            context.missed("OptNone", unit, unit, f" is skipped, being optnone; {OPTNONE_HINT}")
            return False
        return True


def unit_name(unit: Unit) -> str:
    """Name the module or function as opt's IR dumps do."""
    return "[module]" if isinstance(unit, Module) else printable(unit.name or unit.reference()[1:])


def _is_deliberate(error: Exception) -> bool:
    return isinstance(error, (OptpyError, BrokenPipeError, MemoryError)) and not isinstance(
        error, IRError
    )


def _failure(step: Step, unit: Unit, error: Exception) -> PassError:
    place = f" on {unit.reference()}" if isinstance(unit, Function) else ""
    if step.is_ours:
        cause = f"{type(error).__name__}: {error}"
        return PassError(f"pass '{step.name}' failed{place}, which is a fault in optpy: {cause}")
    if isinstance(error, PassError):
        return PassError(f"pass '{step.name}' failed{place}: {error}")
    return PassError(f"pass '{step.name}' failed{place}\n{own_traceback(error)}")
