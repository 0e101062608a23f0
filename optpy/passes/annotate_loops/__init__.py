"""Annotate loops, as a front end does for `#pragma omp simd` and its kin.

    annotate-loops<function=scale*;header=body;parallel;set=llvm.loop.vectorize.width:4>

The edits are made in the order given. `parallel` is the user's promise that no iteration depends
on another through memory. Nothing checks it, and a false one lets LLVM break the program.
"""

from __future__ import annotations

from optpy.analysis.globals import Glob, GlobError
from optpy.analysis.loops import Loop
from optpy.errors import IRError, PassError, PipelineError
from optpy.ir import Function, Module
from optpy.passapi import Context, module_pass
from optpy.passes.annotate_loops.edits import Edit, parse_edits
from optpy.transforms.loop_attributes import LoopEditor

_LISTED_HEADERS = 8


@module_pass(
    "annotate-loops",
    parameters=["parallel", "set=", "unset=", "function=", "header="],
    required=True,
)
def run(module: Module, context: Context) -> bool:
    edits = parse_edits(context.parameters)
    choices = _choose(module, context)
    if not edits:
        context.warn("annotate-loops does nothing without `parallel`, `set=NAME` or `unset=NAME`")
    changed = False
    for function, editor, loops in choices:
        revision = function.revision
        try:
            for edit in edits:
                _apply(edit, editor, loops)
        except IRError as refusal:
            raise PassError(f"annotate-loops: {refusal}") from None
        changed |= function.revision != revision
        context.count("Number of loops chosen", len(loops))
    return changed


def _apply(edit: Edit, editor: LoopEditor, loops: list[Loop]) -> None:
    if edit.action == "parallel":
        editor.make_parallel(loops)
        return
    for loop in loops:
        if edit.action == "set":
            editor.set(loop, edit.name, *edit.values)
        else:
            editor.unset(loop, edit.name)


def _choose(module: Module, context: Context) -> list[tuple[Function, LoopEditor, list[Loop]]]:
    """The loops that match any `function=` and any `header=`. Each of those must match one."""
    globs = {pattern: _glob(pattern) for pattern in context.parameter_values("function")}
    labels = context.parameter_values("header")
    choices = []
    headers: dict[str, None] = {}
    used_globs, used_labels = set(), set()
    for function in module.functions:
        matching = [pattern for pattern, glob in globs.items() if _is_named(function, glob)]
        if function.is_declaration or (globs and not matching):
            continue
        editor = LoopEditor(function)
        loops = editor.loops
        if labels:
            headers.update({loop.header.reference(): None for loop in loops})
            named = [(loop, label) for loop in loops for label in labels if _heads(label, loop)]
            used_labels.update({label for _, label in named})
            loops = list({loop: None for loop, _ in named})
        if loops:
            used_globs.update(matching)
            choices.append((function, editor, loops))
    for label in labels:
        if label not in used_labels and headers:
            listed = [*headers][:_LISTED_HEADERS] + ["..."] * (len(headers) > _LISTED_HEADERS)
            raise _no_match(f"header={label}", f"the headers are {', '.join(listed)}")
    for pattern, glob in globs.items():
        if pattern not in used_globs:
            exists = any(_is_named(function, glob) for function in module.functions)
            reason = "no such function has one to choose" if exists else "no function has that name"
            raise _no_match(f"function={pattern}", reason)
    if labels and not headers:
        raise _no_match(f"header={labels[0]}", "the module has no loops")
    return choices


def _glob(pattern: str) -> Glob:
    try:
        return Glob(pattern.removeprefix("@"))
    except GlobError as problem:
        raise PipelineError(f"annotate-loops: function={pattern}: {problem}") from None


def _is_named(function: Function, glob: Glob) -> bool:
    return glob.matches(function.name or function.reference()[1:])


def _heads(label: str, loop: Loop) -> bool:
    header = loop.header
    return label == header.name or header.reference() in (label, f"%{label}")


def _no_match(choice: str, reason: str) -> PassError:
    return PassError(f"annotate-loops: {choice} matches no loop: {reason}")
