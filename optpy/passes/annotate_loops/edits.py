"""The edits that the parameters of `annotate-loops` ask for, with the types that LLVM expects."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from optpy.analysis.loops import PARALLEL_ACCESSES
from optpy.errors import PipelineError
from optpy.ir import I1, I32, I64, ConstantInt, Metadata

_PREFIX = "llvm.loop."
_TRUTH = {"true": 1, "false": 0}

# What each known attribute takes. A `mark` is an `i32` that is 1 unless told otherwise.
_KINDS = {
    _PREFIX + name: kind
    for kind, names in {
        "nothing": "disable_nonforced licm_versioning.disable mustprogress unroll.disable "
        "unroll.enable unroll.full unroll.runtime.disable unroll_and_jam.disable "
        "unroll_and_jam.enable unswitch.injection.disable "
        "unswitch.partial.disable",
        "truth": "distribute.enable pipeline.disable vectorize.enable vectorize.predicate.enable "
        "vectorize.scalable.enable",
        "count": "estimated_trip_count interleave.count peeled.count vectorize.width",
        "positive": "align pipeline.initiationinterval unroll.count unroll_and_jam.count",
        "mark": "isdistributed isvectorized",
        "groups": "parallel_accesses",
    }.items()
    for name in names.split()
} | {"llvm.licm.disable": "nothing"}


class Edit(NamedTuple):
    """`action` is `parallel`, `set` or `unset`."""

    action: str
    name: str = ""
    values: tuple[Metadata, ...] = ()


def parse_edits(parameters: Iterable[str]) -> list[Edit]:
    edits = []
    for parameter in parameters:
        action, _, argument = parameter.partition("=")
        if action == "parallel":
            edits.append(Edit(action))
        elif action in ("set", "unset"):
            try:
                edits.append(_attribute_edit(action, argument))
            except ValueError as problem:
                raise PipelineError(f"annotate-loops: {parameter}: {problem}") from None
    return edits


def _attribute_edit(action: str, argument: str) -> Edit:
    name, colon, value = argument.partition(":")
    if not name:
        raise ValueError("the attribute's name is missing")
    if _PREFIX + name in _KINDS:
        name = _PREFIX + name
    if action == "unset":
        if colon:
            raise ValueError("unset takes a name and no value")
        return Edit(action, name)
    if colon and not value:
        raise ValueError("the value after the colon is missing")
    return Edit(action, name, _values(name, value))


def _values(name: str, text: str) -> tuple[Metadata, ...]:
    if name == PARALLEL_ACCESSES:
        raise ValueError("this attribute lists access groups; write `parallel` to make them")
    if name.startswith(_PREFIX) and ".followup" in name and text:
        raise ValueError("a follow-up attribute holds other attributes, not a value")
    kind = _KINDS.get(name)
    if kind is None:
        return (_guess(text),) if text else ()
    if kind == "nothing":
        if text:
            raise ValueError(f"{name} takes no value")
        return ()
    if kind in ("truth", "mark"):
        number = _TRUTH.get(text or "true", _integer(text))
        if number is None or number not in (0, 1):
            raise ValueError(f"{name} takes true, false, 1 or 0")
        return (ConstantInt(I1 if kind == "truth" else I32, number),)
    number, least = _integer(text), int(kind == "positive")
    if number is None or not least <= number < 2**31:
        raise ValueError(f"{name} takes a whole number from {least} to {2**31 - 1}")
    return (ConstantInt(I32, number),)


def _guess(text: str) -> Metadata:
    """The value of an attribute that LLVM does not know."""
    if text in _TRUTH:
        return ConstantInt(I1, _TRUTH[text])
    number = _integer(text)
    if number is None:
        return text
    if not -(2**63) <= number < 2**63:
        raise ValueError("the number does not fit in 64 bits")
    return ConstantInt(I32 if -(2**31) <= number < 2**31 else I64, number)


def _integer(text: str) -> int | None:
    return int(text) if text.isascii() and text.removeprefix("-").isdigit() else None
