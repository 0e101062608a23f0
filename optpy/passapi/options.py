"""Checking the options that a program gives to `optpy.run`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from optpy.errors import PipelineError
from optpy.registry import OPTIONS, OptionValue
from optpy.support.suggestions import did_you_mean


def checked_options(given: Mapping[str, object]) -> dict[str, OptionValue]:
    """Options as a program gives them. `_` may stand for `-`, and one string for a list."""
    checked: dict[str, OptionValue] = {}
    for spelling, value in given.items():
        name = spelling.lstrip("-").replace("_", "-")
        if name not in OPTIONS:
            raise PipelineError(f"unknown option '{spelling}'{did_you_mean(name, OPTIONS)}")
        kind = type(OPTIONS[name].default)
        if kind is tuple and isinstance(value, Iterable):
            checked[name] = (value,) if isinstance(value, str) else tuple(map(str, value))
        elif isinstance(value, int) and type(value) is kind:
            checked[name] = value
        else:
            wanted = "strings" if kind is tuple else kind.__name__
            raise PipelineError(f"the option '{name}' takes {wanted}, not {value!r}")
    return checked
