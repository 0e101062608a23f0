"""The options and debug counters of all passes, ours and those of the plugins loaded so far."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from optpy.errors import PipelineError
from optpy.passapi.definition import defined
from optpy.registry import DEBUG_COUNTERS, OPTIONS, Option, OptionValue
from optpy.support.suggestions import did_you_mean

if TYPE_CHECKING:
    from optpy.passapi.context import Context


def is_aggressive(context: Context) -> bool:
    """Whether the pass was asked to go beyond opt, by `name<aggressive>` or by `-aggressive`."""
    return "aggressive" in context.parameters or context.flag("aggressive")


def known_options() -> dict[str, Option]:
    declared = (each.options for each in list(defined.values()))
    return {name: option for options in declared for name, option in options.items()} | OPTIONS


def known_counters() -> list[str]:
    return [*DEBUG_COUNTERS, *(name for each in defined.values() for name in each.counters)]


def checked_options(
    given: Mapping[str, object], known: Mapping[str, Option]
) -> dict[str, OptionValue]:
    """Options as a program gives them. `_` may stand for `-`, and one string for a list."""
    checked: dict[str, OptionValue] = {}
    for spelling, value in given.items():
        name = spelling.lstrip("-").replace("_", "-")
        if name not in known:
            raise PipelineError(f"unknown option '{spelling}'{did_you_mean(name, known)}")
        kind = type(known[name].default)
        if kind is tuple and isinstance(value, Iterable):
            checked[name] = (value,) if isinstance(value, str) else tuple(map(str, value))
        elif isinstance(value, (int, str)) and type(value) is kind:
            checked[name] = value
        else:
            wanted = "strings" if kind is tuple else kind.__name__
            raise PipelineError(f"the option '{name}' takes {wanted}, not {value!r}")
    return checked
