"""Write docs/api.md from the docstrings of the public names: `python docs/generate_api.py`."""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

PACKAGES = ["optpy", "optpy.ir", "optpy.analysis", "optpy.transforms", "optpy.testing"]
PAGE = Path(__file__).with_name("api.md")
UNDOCUMENTED = "(no docstring)"
_HEAD = """# API reference

Every public name, with its docstring. [optpy from Python](library.md) shows how they fit together.
`python docs/generate_api.py` writes this page, so edit the docstrings rather than the page.
"""


def page() -> str:
    parts = [_HEAD]
    for package in map(import_module, PACKAGES):
        things = {name: getattr(package, name) for name in package.__all__}
        things = {name: thing for name, thing in things.items() if not inspect.ismodule(thing)}
        parts.append(f"## {package.__name__}\n")
        if constants := [f"`{name}`" for name, thing in things.items() if not callable(thing)]:
            parts.append(f"Constants: {', '.join(constants)}.\n")
        for name, thing in things.items():
            if callable(thing):
                parts += _entry(name, thing)
    return "\n".join(parts)


def _entry(name: str, thing: Any) -> Iterator[str]:
    yield f"### {name}\n"
    is_class = inspect.isclass(thing)
    constructor = _constructor(thing) if is_class else thing
    lines = [f"`{name}{_signature(constructor, is_class)}`"] if constructor else []
    if is_class and (bases := [f"`{base.__name__}`" for base in _public_bases(thing)]):
        lines.append(f"Extends {' and '.join(bases)}.")
    if lines:
        yield "  \n".join(lines) + "\n"
    doc = inspect.cleandoc(thing.__doc__ or "")
    # A named tuple without a docstring is given its own signature as one.
    yield (doc if doc and not doc.startswith(f"{name}(") else UNDOCUMENTED) + "\n"
    if is_class and (members := list(_members(thing))):
        yield "\n".join(members) + "\n"


def _is_public(cls: type) -> bool:
    return any(cls.__name__ in import_module(package).__all__ for package in PACKAGES)


def _public_bases(cls: type) -> list[type]:
    return [
        found
        for base in cls.__bases__
        for found in ([base] if _is_public(base) else _public_bases(base))
    ]


def _owners(cls: type) -> list[type]:
    """The class, and those of its bases whose members no other entry lists."""
    listed = {each for base in _public_bases(cls) for each in base.__mro__}
    return [each for each in cls.__mro__ if each not in listed and "optpy" in each.__module__]


def _constructor(cls: type) -> Any:
    for owner in _owners(cls):
        for name in ("__new__", "__init__"):
            if name in vars(owner):
                return getattr(owner, name)
    return None


def _members(cls: type) -> Iterator[str]:
    found: dict[str, Any] = {}
    for owner in reversed(_owners(cls)):
        found |= {**vars(owner), **vars(owner).get("_slot_properties", {})}
    for name, member in sorted(found.items()):
        member = getattr(member, "__func__", member)
        if name.startswith("_") or not (isinstance(member, property) or inspect.isfunction(member)):
            continue
        if isinstance(member, property):
            type = getattr(member.fget, "__annotations__", {}).get("return")
            head = f"`{name}{f': {type}' if type else ''}`{' (assignable)' if member.fset else ''}"
        else:
            head = f"`{name}{_signature(member)}`"
        doc = inspect.cleandoc(member.__doc__ or UNDOCUMENTED)
        yield f"- {head}: " + re.sub(r"\n(?=.)", "\n  ", doc)


def _signature(function: Any, is_constructor: bool = False) -> str:
    signature = inspect.signature(function)
    shown = [
        each.replace(annotation=_Text.of(each.annotation))
        for each in signature.parameters.values()
        if each.name not in ("self", "cls") and not each.name.startswith("_")
    ]
    result = signature.empty if is_constructor else _Text.of(signature.return_annotation)
    text = str(signature.replace(parameters=shown, return_annotation=result))
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


class _Text(str):
    """An annotation as the source spells it, without quotes."""

    __slots__ = ()
    __repr__ = str.__str__

    @classmethod
    def of(cls, annotation: Any) -> Any:
        text = getattr(annotation, "__forward_arg__", annotation)
        return cls(text) if isinstance(text, str) else annotation


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
