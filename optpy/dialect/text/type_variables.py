"""Types in the user's dialect, with type variables for pointees that are not inferred yet.

A type is a name (`i32`, `%struct.s`), a `TypeVariable`, or a tuple that starts with its kind:

    ("*", space, pointee)     ("ptr", space)     ("[", count, element)     ("<", lanes, element)
    ("{", *fields)            ("<{", *fields)    ("(", "..." or "", result, *parameters)
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

TypeExpr: TypeAlias = "str | TypeVariable | tuple[TypeExpr, ...]"


class TypeVariable:
    """A type to be inferred. It becomes `default` if nothing constrains it."""

    __slots__ = ("default", "value")

    def __init__(self, default: str = "i8") -> None:
        self.default = default
        self.value: TypeExpr | None = None


def resolved(ty: TypeExpr) -> TypeExpr:
    end = ty
    while isinstance(end, TypeVariable) and end.value is not None:
        end = end.value
    return end


def structure(ty: TypeExpr) -> tuple[TypeExpr, ...]:
    """The tuple form of a type. A name or an unbound variable gets an empty kind."""
    ty = resolved(ty)
    return ty if isinstance(ty, tuple) else ("", ty)


def unify(first: TypeExpr, second: TypeExpr) -> bool:
    """Bind variables so that the two types are equal. If that is impossible, bind none."""
    pending, bound = [(first, second)], list[TypeVariable]()
    while pending:
        left, right = map(resolved, pending.pop())
        if left == right:
            continue
        # Keep the variable of a numbered struct unbound, because its default is more useful.
        has_plain_default = isinstance(left, TypeVariable) and left.default == "i8"
        if isinstance(right, TypeVariable) and not has_plain_default:
            left, right = right, left
        if isinstance(left, TypeVariable) and not _occurs(left, right):
            left.value = right
            bound.append(left)
        elif isinstance(left, tuple) and isinstance(right, tuple) and len(left) == len(right):
            pending += zip(left, right, strict=True)
        else:
            for variable in bound:
                variable.value = None
            return False
    return True


def _occurs(variable: TypeVariable, ty: TypeExpr) -> bool:
    ty = resolved(ty)
    if isinstance(ty, tuple):
        return any(_occurs(variable, part) for part in ty)
    return ty is variable


def show(ty: TypeExpr, spelled: Callable[[str], str] = str) -> str:
    """The text of a type. Free variables are bound to their defaults. `spelled` prints names."""
    ty = resolved(ty)
    if isinstance(ty, TypeVariable):
        ty.value = ty.default
        ty = ty.default
    if isinstance(ty, str):
        return spelled(ty)
    kind, *parts = [show(part, spelled) for part in ty]
    if kind in ("*", "ptr"):
        space = f" addrspace({parts[0]})" if parts[0] != "0" else ""
        return f"{parts[1]}{space}*" if kind == "*" else f"ptr{space}"
    if kind in ("[", "<"):
        return f"{kind}{parts[0]} x {parts[1]}{']' if kind == '[' else '>'}"
    if kind == "(":
        return f"{parts[1]} ({', '.join(filter(None, [*parts[2:], parts[0]]))})"
    fields = f"{{ {', '.join(parts)} }}" if parts else "{}"
    return fields if kind == "{" else f"<{fields}>"


def result_of(written: TypeExpr) -> TypeExpr:
    """The return type of a call, which is written with either that or the function type."""
    parts = structure(written)
    return parts[2] if parts[0] == "(" else written
