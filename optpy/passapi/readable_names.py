"""`-demangle`: the names of globals in text for people, as their source spells them."""

from __future__ import annotations

import re

from optpy.asm.lexer import NAME
from optpy.ir.names import name_of
from optpy.passapi.remarks import Remark
from optpy.support.demangling import demangle, qualified_name, without_template_arguments
from optpy.support.printable import printable

_GLOBAL = re.compile(f"[@$]{NAME}")
_LONGEST_NAME, _LONGEST_REPEAT = 120, 48


def demangled(text: str, is_ir: bool = False, abridges: bool = True) -> str:
    """`@_Z1fi` becomes `f(int)`, or within IR `@"f(int)"`.

    One name can fill a screen, so `abridges` drops the types and template arguments of a long one.
    """
    seen: set[str] = set()

    def replace(found: re.Match[str]) -> str:
        name = name_of(found[0]) if found[0].isascii() else ""
        readable = demangle(name)
        if readable == name:
            return found[0]
        if abridges and len(readable) > (_LONGEST_REPEAT if name in seen else _LONGEST_NAME):
            readable = without_template_arguments(qualified_name(name), "<...>")
        seen.add(name)
        return f'{found[0][0]}"{printable(readable)}"' if is_ir else printable(readable)

    return _GLOBAL.sub(replace, text)


def demangled_remark(remark: Remark, abridges: bool) -> Remark:
    phrases = [
        phrase._replace(text=demangled(phrase.text, phrase.key == "Instruction", abridges))
        for phrase in remark.phrases
    ]
    return remark._replace(function=demangle(remark.function), phrases=tuple(phrases))
