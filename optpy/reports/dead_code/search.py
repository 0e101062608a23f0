"""From dead symbols to dead source.

One definition in the source becomes many symbols: a copy in each file that includes it, an instance
for each list of template arguments, two or three variants of a constructor or destructor. It is
dead only if all of them are.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from optpy.errors import InputError
from optpy.ir import DINode, Function, GlobalValue, GlobalVariable, Module
from optpy.passapi import Context
from optpy.passapi.session import Session
from optpy.passes.internalize import public_names
from optpy.pipeline.program import Program
from optpy.reports.dead_code.authorship import Authorship
from optpy.reports.dead_code.debug_info import is_optimized, subprogram_of
from optpy.reports.dead_code.definitions import Definition
from optpy.reports.dead_code.findings import DeadCode, Finding, Ignored
from optpy.reports.dead_code.liveness import ProgramLiveness
from optpy.support.files import read_file

# For WebAssembly, clang renames `main`.
_MAINS = ("main", "__main_argc_argv", "__main_void")


def find_dead_code(program: Program, session: Session, ignored: Ignored) -> DeadCode:
    """`session` has the options of `internalize` and `globaldce`, and takes the warnings."""
    context = Context(program.module, "dead-code", (), session)
    roots = _roots(program.module, context)
    _warn_if_optimized(program.inputs, context.warn)
    liveness = ProgramLiveness(program, roots, context.flag("enable-vfe"))
    authorship = Authorship(program.inputs)
    live, dead = [], []
    for value, became in program.linked.items():
        if isinstance(value, (Function, GlobalVariable)) and value.linkage != "private":
            if became in liveness:
                live.append(Definition(value))
            elif value.linkage != "available_externally":
                dead.append(Definition(value))
    counts = Counter(each.symbol for each in (*live, *dead))
    for each in (*live, *dead):
        each.has_namesakes = counts[each.symbol] > 1
    dead = _without_locals_of_dead(dead, live)
    groups: dict[object, list[Definition]] = {}
    for definition in _without_live_copy(list(filter(authorship.deserves_warning, dead)), live):
        groups.setdefault(definition.identity, []).append(definition)
    # A function has a place, or has none, by the flags of the file that holds the copy.
    placed = {each.name for group in groups.values() for each in group if each.place}
    findings = []
    for group in groups.values():
        first = min(group, key=lambda each: (len(each.name), each.name, each.input.name))
        if first.place is None and first.name in placed and not first.value.has_local_linkage:
            continue
        finding = _finding(first, group)
        names = [name for d in group for name in (d.symbol, d.name, d.qualified, d.stem)]
        if not ignored.matches(names, finding.file, first.place.path if first.place else ""):
            findings.append(finding)
    return DeadCode(findings)


def _roots(module: Module, context: Context) -> list[GlobalValue]:
    # `internalize` takes a missing file as empty, but here all that it lists would be reported.
    for path in context.strings("internalize-public-api-file"):
        if not os.path.exists(path) or os.path.isdir(path):
            read_file(path)
    names = {*_MAINS, *public_names(module, context)}
    roots = [
        value
        for value in module
        if value.name in names and not value.is_declaration
        if value.name in _MAINS or not value.has_local_linkage
    ]
    if not roots:
        raise InputError(
            "the program has no root, so all of it would be dead: link the file that defines "
            "main, or name the entry points with -internalize-public-api-list or "
            "-internalize-public-api-file"
        )
    return roots


def _warn_if_optimized(inputs: Sequence[Module], warn: Callable[[str], object]) -> None:
    if optimized := [module.name for module in inputs if is_optimized(module)]:
        which = f"and {len(optimized) - 1} more are" if optimized[1:] else "is"
        warn(
            f"{optimized[0]} {which} optimized, and an optimizer can fold a use away, so some "
            "findings may be wrong; build with -O0 -g (for rustc, -C opt-level=0 -g)"
        )


def _without_locals_of_dead(dead: list[Definition], live: list[Definition]) -> list[Definition]:
    """A static local or a local class goes with its function, so only the function is reported."""
    live_names = {each.symbol for each in live}

    def stands_alone(definition: Definition) -> bool:
        if not definition.symbol.startswith("_ZZ") and "." not in definition.symbol:
            return True
        if definition.is_rust:
            return True
        is_variable = isinstance(definition.value, GlobalVariable)
        owner: DINode | None = subprogram_of(definition.node, {}) if is_variable else None
        return owner is not None and (owner.get("linkageName") or owner.get("name")) in live_names

    return list(filter(stands_alone, dead))


def _without_live_copy(dead: list[Definition], live: list[Definition]) -> Iterator[Definition]:
    lines = {each.place and each.place[:2] for each in dead}
    placed: set[object] = set()
    by_name: dict[str, list[Definition]] = {}
    for each in _with_similar_symbol(dead, live):
        # Demangling is slow, and two definitions on different lines are not one.
        if each.place is None or each.place[:2] in lines or None in lines:
            by_name.setdefault(each.shared_name, []).append(each)
            placed.update([each.identity] if each.place else [])
    for each in dead:
        others = [o for o in by_name.get(each.shared_name, ()) if not (o.place and each.place)]
        if each.identity not in placed and not any(
            other.identity_without_place == each.identity_without_place for other in others
        ):
            yield each


def _with_similar_symbol(dead: list[Definition], live: list[Definition]) -> Iterator[Definition]:
    """Those of `live` that may be made from the same source as one of `dead`, and a few more."""
    similar = {each.symbol for each in dead}
    text = "\0" + "\0".join(dict.fromkeys(each.symbol for each in live)) + "\0"
    for *others, last in {each.shared_words for each in dead if each.may_have_other_symbols}:
        at = text.find(last, 1)
        while 0 <= at < len(text):
            end = text.index("\0", at)
            symbol = text[text.rindex("\0", 0, at) + 1 : end]
            if all(word in symbol for word in others):
                similar.add(symbol)
            at = text.find(last, end + 1)
    return (each for each in live if each.symbol in similar)


def _finding(first: Definition, group: list[Definition]) -> Finding:
    place, here = first.place, os.path.join(os.getcwd(), "")
    path = place.path if place else first.input.name
    if path.startswith(here):
        path = path.removeprefix(here)
    elif place and not os.path.exists(path):
        path = place.filename
    return Finding(
        file=path,
        line=place.line if place else None,
        kind="function" if isinstance(first.value, Function) else "variable",
        name=first.name,
        stable_name=first.shared_name,
        symbols=tuple(sorted({each.symbol for each in group})),
    )
