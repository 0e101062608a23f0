"""What LLVM 14 does to an intrinsic as it reads it: it sets the attributes, and upgrades old forms.

An intrinsic that is not listed here stays as it is written, which means the same to LLVM.
"""

from __future__ import annotations

import re

from optpy.dialect.text import Field, Item, show

_RETURNS = "nofree nosync nounwind willreturn"
_ARGMEM, _INACCESSIBLE = f"argmemonly {_RETURNS}", f"inaccessiblememonly {_RETURNS}"
_COPIES = "argmemonly nofree nounwind willreturn"
_ATOMIC = "argmemonly nosync nounwind willreturn"
_READNONE = "nofree nosync nounwind readnone willreturn"
_PURE = "nofree nosync nounwind readnone speculatable willreturn"
_READ, _WRITTEN = "nocapture readonly", "nocapture writeonly"
# A pattern for the start of the name, the function's attributes, and those of the parameters.
_TABLE = [
    ("mem(cpy|move).element", _ATOMIC, f"{_WRITTEN},{_READ},,immarg"),
    ("memset.element", f"{_ATOMIC} writeonly", f"{_WRITTEN},,,immarg"),
    ("memcpy.inline", _COPIES, f"noalias {_WRITTEN},noalias {_READ},immarg,immarg"),
    ("memcpy", _COPIES, f"noalias {_WRITTEN},noalias {_READ},,immarg"),
    ("memmove", _COPIES, f"{_WRITTEN},{_READ},,immarg"),
    ("memset", f"{_COPIES} writeonly", f"{_WRITTEN},,,immarg"),
    ("lifetime|invariant.start", _ARGMEM, "immarg,nocapture"),
    ("invariant.end", _ARGMEM, ",immarg,nocapture"),
    ("masked.load", "argmemonly nofree nosync nounwind readonly willreturn", ",immarg"),
    ("masked.store", f"{_ARGMEM} writeonly", ",,immarg"),
    ("init.trampoline", _ARGMEM, f"{_WRITTEN},readnone,readnone"),
    ("va_(start|end|copy)|stack(save|restore)|call.preallocated", _RETURNS, ""),
    ("sideeffect|experimental.noalias", _INACCESSIBLE, ""),
    ("assume", _INACCESSIBLE, "noundef"),
    ("launder", "inaccessiblememonly nofree nosync nounwind speculatable willreturn", ""),
    ("type.checked|expect(?!.with)|donothing", _READNONE, ""),
    ("eh.typeid", "nounwind readnone", ""),
    ("trap", "cold noreturn nounwind", ""),
    ("abs|ctlz|cttz", _PURE, ",immarg"),
    ("objectsize", _PURE, ",immarg,immarg,immarg"),
    ("dbg|strip|type.test|[su](add|sub|mul).(with|sat)|[su](min|max)", _PURE, ""),
    ("bswap|bitreverse|ctpop|fsh[lr]|fabs|fma|fmuladd|sqrt|sin|cos|pow|exp2?", _PURE, ""),
    ("log(2|10)?|floor|ceil|trunc|round|(min|max)num", _PURE, ""),
]


def intrinsic_attributes(name: str) -> tuple[list[str], dict[int, list[str]]] | None:
    """Those of the function, and those of each parameter by its index."""
    for pattern, function, parameters in _TABLE if name.startswith("@llvm.") else ():
        if re.match(rf"@llvm\.({pattern})(\.|$)", name):
            return function.split(), dict(enumerate(map(str.split, parameters.split(","))))
    return None


def upgraded_name(name: str, parameters: list[Field]) -> str:
    is_old = re.fullmatch(r"@llvm\.(lifetime|invariant)\.(start|end)", name)
    return f"{name}.p0i8" if is_old and show(parameters[-1].type) == "i8*" else name


def upgraded_arguments(name: str, fields: list[Field]) -> list[Field] | None:
    """The arguments or the parameters in their new form. None means that LLVM drops the call."""
    if name == "@llvm.dbg.value" and len(fields) == 4:
        value, offset, *rest = fields
        return None if offset.value.lstrip("-0").isdigit() else [value, *rest]
    if re.match(r"@llvm\.mem(set|cpy|move)\.p", name) and len(fields) == 5:
        *fields, alignment, is_volatile = fields
        if alignment.value.lstrip("0").isdigit():
            aligned = (Item("align", f"align {alignment.value}"),)
            count = 1 if name.startswith("@llvm.memset") else 2
            fields[:count] = [field._replace(items=aligned) for field in fields[:count]]
        return [*fields, is_volatile]
    return fields
