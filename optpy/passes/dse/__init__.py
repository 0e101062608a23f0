"""Dead store elimination.

    store i32 1, ptr %p     ; nothing reads this before the next line, so it goes
    store i32 2, ptr %p

Each kind of elimination has a file, which says why it is legal. The control flow never changes.
As in opt, one run is not a fixed point: a removal may make room for another in the next run.
"""

from __future__ import annotations

from optpy.analysis.memory import ModuleFacts
from optpy.ir import Function
from optpy.ir.layout import is_known
from optpy.passapi import Context, function_pass
from optpy.passapi.options import is_aggressive
from optpy.passes.dse.calloc import fold_into_calloc
from optpy.passes.dse.noop import NoopStores
from optpy.passes.dse.overwritten import remove_writes_killed_by
from optpy.passes.dse.repeated import remove_repeated_writes
from optpy.passes.dse.state import State
from optpy.passes.dse.unread import remove_unread_writes
from optpy.passes.dse.writes import may_have_removable_write


@function_pass("dse", parameters=["aggressive"])
def run(function: Function, context: Context) -> bool:
    """Remove stores that nothing reads, and stores of what memory already holds."""
    if not (function.may_contain("store") or function.may_contain("call")):
        return False
    if function.module is not None and not is_known(function.module.data_layout):
        return False
    revision = function.revision
    if is_aggressive(context):
        from optpy.passes.dse import aggressive

        state = aggressive.state_with_summaries(function, context)
    else:
        # Other passes run between functions, so the facts depend on when they are first gathered.
        # That must not depend on the next test, whose answer differs for a body that was parsed.
        facts = context.module_analysis(ModuleFacts)
        if not may_have_removable_write(function):
            return False
        state = State(function, context, facts)
    if not state.groups:
        return False
    if state.is_aggressive:
        aggressive.sharpen_aliasing(state)
        _visit_writes(state)
        aggressive.fold_across_branches(state)
        _finish(state)
        aggressive.apply_aggressive_rules(state)
    else:
        _visit_writes(state)
        _finish(state)
    state.reasons.report()
    if any(store.parent for store in state.unmerged):
        state = State(function, context, context.module_analysis(ModuleFacts))
        state.is_aggressive = False
        _visit_writes(state)
        _finish(state)
    return function.revision != revision


def _visit_writes(state: State) -> None:
    """Let each write kill earlier ones, and then see whether it is needed itself."""
    noops = NoopStores(state)
    for write in state.in_post_order:
        if write.floor is not None and write.instruction.parent is not None:
            remove_writes_killed_by(state, write)
        is_there = write.instruction.parent is not None
        if is_there and write.is_removable and not noops.remove(write) and write.name:
            fold_into_calloc(state, write)


def _finish(state: State) -> None:
    """The rules that look at what is left once every write has had its turn."""
    if state.partly_covered:
        from optpy.passes.dse.trim import trim_partly_overwritten

        trim_partly_overwritten(state)
    remove_repeated_writes(state)
    remove_unread_writes(state)
