"""Refusing a wrong argument where it is given, rather than when the module is printed."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NoReturn, TypeVar

from optpy.errors import IRError

T = TypeVar("T")


def expect(given: object, kind: type[T], role: str) -> T:
    """`given`, if it is a `kind`. `role` says what it is for."""
    if not isinstance(given, kind):
        article = "an" if kind.__name__[0] in "AEIOUi" else "a"
        raise IRError(f"{role} must be {article} {kind.__name__}, not {describe(given)}")
    return given


def expect_count(given: int, role: str, least: int = 0) -> int:
    # The integers of NumPy are not ints, but convert without loss.
    if not hasattr(given, "__index__") or given < least:
        raise IRError(f"{role} must be an int of at least {least}, not {describe(given)}")
    return int(given)


def expect_word(given: str, allowed: Collection[str], role: str) -> str:
    if not isinstance(given, str) or given not in allowed:
        choices = ", ".join(sorted(filter(None, allowed))) or "nothing"
        raise IRError(f"{describe(given)} is not {role}: choose from {choices}")
    return given


def words(given: Iterable[str], role: str) -> tuple[str, ...]:
    """Keywords, from a list of them or from one string such as `"nuw nsw"`."""
    if isinstance(given, str):
        return tuple(given.split())
    if not isinstance(given, Iterable):
        raise IRError(f"expected a list of strings, not {describe(given)}")
    return tuple([word for each in given for word in expect(each, str, role).split()])


def refuse_copy(part: object) -> NoReturn:
    raise IRError(
        f"a {type(part).__name__} cannot be copied or pickled without its module: "
        "copy the module, or clone with optpy.transforms"
    )


def stale_error(subject: str) -> IRError:
    return IRError(
        f"{subject} was taken from the module before one of LLVM's passes replaced its contents: "
        "look it up in the module again"
    )


def describe(given: object) -> str:
    shown = repr(given).strip().partition("\n")[0][:80]
    return shown if isinstance(given, str | None) else f"the {type(given).__name__} `{shown}`"
