"""`-why-live`: the reasons that `GlobalLiveness` recorded, put into words."""

from __future__ import annotations

from collections.abc import Iterator

from optpy.analysis.globals import (
    ConditionalEntry,
    Glob,
    GlobalLiveness,
    GlobError,
    Reason,
    is_defined_elsewhere,
)
from optpy.ir import CallBase, Comdat, CompoundConstant, Function, GlobalValue, Instruction
from optpy.ir.names import spell, unquote
from optpy.passapi.context import Context
from optpy.passapi.readable_names import demangled
from optpy.passapi.remarks import source_location
from optpy.passapi.vfe_advice import VFEAdvice
from optpy.support.demangling import qualified_name, source_spellings
from optpy.support.suggestions import did_you_mean

_MOST_LISTED = 5


def answer_why_live(liveness: GlobalLiveness, context: Context) -> None:
    advice, demangles = VFEAdvice(liveness, context), context._session.listener.demangles_reports
    for pattern in context.strings("why-live"):
        found = matching_globals(pattern, liveness)
        # What an earlier run of the pass removed is not an unknown name.
        if not found and pattern not in context.notes:
            names, sigil = [value.name for value in liveness.module], "@"
            if demangles or "::" in pattern:
                names, sigil = [*map(qualified_name, names)], ""
            hint = did_you_mean(pattern.lstrip("@").strip("*"), names, sigil, most=3)
            context.warn(f"-why-live: no global matches '{pattern}'{hint}")
        context.notes[pattern] = True
        for value in found:
            headline, *lines = _explain(value, liveness, advice)
            text = "\n".join(lines)
            if demangles:
                headline, text = demangled(headline, abridges=False), demangled(text)
            context.report(f"{headline}\n{text}\n\n")


def matching_globals(pattern: str, liveness: GlobalLiveness) -> list[GlobalValue]:
    """A name is tried literally first, since Objective-C's have brackets and MSVC's `?`.

    Demangled names are tried only if no symbol's own name matches.
    """
    values = liveness.module.global_values
    bare = pattern.removeprefix("@")
    if len(bare) > 1 and bare[0] == bare[-1] == '"':
        bare = unquote(bare) if "\\" in bare else bare[1:-1]
    exact = liveness.module.get(bare) or liveness.module.get(pattern)
    if exact is not None:
        return [exact]
    try:
        glob = Glob(bare)
    except GlobError:
        # `operator[]` is no glob, but it is a name.
        if found := [value for value in values if bare in source_spellings(value.name)]:
            return found
        raise
    if found := [each for each in values if glob.matches(each.name or each.reference()[1:])]:
        return found
    spellings = {value: source_spellings(value.name) for value in values}
    literal = [value for value in values if bare in spellings[value]]
    return literal or [value for value in values if any(map(glob.matches, spellings[value]))]


def _explain(value: GlobalValue, liveness: GlobalLiveness, advice: VFEAdvice) -> Iterator[str]:
    if value not in liveness:
        yield f"{value.reference()} is removed:"
        yield from (f"  {line}" for line in _why_dead(value, liveness))
        return
    yield f"{value.reference()} is live:"
    for link, reason in liveness.chain(value):
        yield f"  {link.reference()}"
        yield f"    {_describe_reason(link, reason, liveness)}"
    yield from (f"  {line}" for line in advice.lines(value))


def _describe_reason(value: GlobalValue, reason: Reason, liveness: GlobalLiveness) -> str:
    kind, holder, detail = reason
    by = "" if holder is None else holder.reference()
    if kind == "linkage":
        return f"is a root: it has {value.linkage} linkage"
    if kind == "listed":
        return f"is a root: it is listed in @{detail}"
    if kind == "named":
        return f"is {'' if holder else 'a root: it is '}named by {detail}"
    if kind == "attachment":
        return f"is named by the !{detail} metadata of {by}"
    if isinstance(detail, Comdat):
        return f"is in comdat {spell('$', detail.name)} with {by}"
    if isinstance(detail, GlobalValue):
        return f"may be the target of a virtual call in {by}, through {detail.reference()}"
    if isinstance(detail, ConditionalEntry):
        if kind == "dependency":
            return f"is defined elsewhere, and a conditional entry of {by} depends on it"
        return f"is in @llvm.used, and its conditional entry holds: {_condition(detail, liveness)}"
    use = _first_use(value, holder) if isinstance(holder, Function) else None
    verb = "called" if isinstance(use, CallBase) and use.callee is value else "named"
    location = source_location(use)
    return f"is {verb} by {by}" + (f" at {location}" if location else "")


def _first_use(value: GlobalValue, function: Function) -> Instruction | None:
    """Prefer a call to any other use, since that is what people look for."""
    named = None
    for instruction in function.instructions():
        if isinstance(instruction, CallBase) and instruction.callee is value:
            return instruction
        if named is None and any(
            operand is value
            or (isinstance(operand, CompoundConstant) and value in operand.referenced_globals())
            for operand in instruction.operands
        ):
            named = instruction
    return named


def _why_dead(value: GlobalValue, liveness: GlobalLiveness) -> Iterator[str]:
    if value.is_declaration:
        yield "it is only declared here, so it is not a root"
    else:
        yield f"it has {value.linkage} linkage, so it is not a root"
    for entry in liveness.entries_of.get(value, ()):
        if value in liveness.used:
            condition = _condition(entry, liveness)
            yield f"it is in @llvm.used, but its conditional entry fails: {condition}"
        else:
            yield "it has a conditional entry, but that keeps only what @llvm.used lists"
    namers = liveness.namers(value)
    for holder in [each for each in namers if each in liveness]:
        if holder.name == "llvm.global_ctors":
            yield "@llvm.global_ctors names it only for a constructor that does nothing"
        else:
            yield f"the vtable {holder.reference()} holds it, but no live virtual call reaches it"
    dead = [each.reference() for each in namers if each not in liveness]
    if dead:
        yield f"what names it is removed too: {_some(dead)}"
    elif not namers:
        yield "nothing live names it"


def _condition(entry: ConditionalEntry, liveness: GlobalLiveness) -> str:
    mode = "mode 1 (all of)" if entry.needs_all else "mode 0 (any of)"
    # Those that decide the matter come first, so that cutting the list short loses nothing.
    holds = liveness.holds(entry)
    ordered = sorted(entry.dependencies, key=lambda each: liveness.counts_as_live(each) != holds)
    states = [f"{each.reference()} ({_state(each, liveness)})" for each in ordered]
    return f"{mode} {_some(states) or 'an empty list'}"


def _state(dependency: GlobalValue, liveness: GlobalLiveness) -> str:
    if is_defined_elsewhere(dependency):
        return "defined elsewhere"
    return "live" if dependency in liveness else "dead"


def _some(words: list[str]) -> str:
    more = len(words) - _MOST_LISTED
    return ", ".join(words[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
