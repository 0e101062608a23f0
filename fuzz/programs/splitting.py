"""Split a program, as LLVM prints it, into modules that link to the same program in any order.

Each choice depends on the seed and on one name alone, so it survives shrinking.
"""

from __future__ import annotations

import re
from random import Random

_ENTITY = re.compile(r"^define .*\n(?:.*\n)*?}$|^\S.*", re.M)
_GLOBAL = re.compile(r"@[\w.]+")
_LINKAGE = re.compile(r"^(define |@\S+ = )(?:(internal|private|linkonce_odr|weak|appending) )?")
_DEFINITION_ONLY = re.compile(r" (?:personality|!dbg) .*| \{$")
_IN_ONE_MODULE = ("module asm", "!llvm.used.conditional")
# The linkage of one definition, and those that its copies in other modules may have.
_PLANS = {
    "": ("available_externally", "linkonce_odr", "weak_odr"),
    "weak_odr": ("available_externally", "linkonce_odr", "weak_odr"),
    "linkonce_odr": ("available_externally", "available_externally", "linkonce_odr"),
    "linkonce": ("available_externally", "linkonce"),
}


def split(text: str, seed: int) -> list[str]:
    random = Random(seed)
    modules: list[dict[str, str]] = [{} for _ in range(random.choice((2, 2, 3)))]
    common: list[str] = []
    declarations: dict[str, str] = {}
    entities = _ENTITY.findall(text)
    # An alias needs its aliasee's definition beside it.
    beside_alias = {
        name for entity in entities if " alias " in entity for name in _GLOBAL.findall(entity)
    }
    for entity in entities:
        names = _GLOBAL.findall(entity)
        if entity.startswith("declare") or " = external " in entity:
            declarations[names[0]] = entity
        elif entity.startswith(("define", "@")):
            declarations[names[0]] = _declaration(names[0], entity)
            is_fixed = names[0] in beside_alias or names[0].startswith("@llvm.")
            _place(names[0], entity, modules, None if is_fixed else Random(f"{seed}{names[0]}"))
        elif entity.startswith(_IN_ONE_MODULE) or (entity.startswith("!") and names):
            modules[0][entity] = entity
        else:
            common.append(entity)
    texts = []
    for module in modules:
        own = "\n".join(module.values())
        needed = [name for name in dict.fromkeys(_GLOBAL.findall(own)) if name not in module]
        header = [line for line in common if line.startswith(("target", "source_filename"))]
        rest = [line for line in common if line not in header]
        texts.append("\n".join([*header, own, *(declarations[name] for name in needed), *rest]))
    random.shuffle(texts)
    return texts


def _place(name: str, entity: str, modules: list[dict[str, str]], random: Random | None) -> None:
    """Without `random`, it goes to the first module and has no copies."""
    found = _LINKAGE.match(entity)
    assert found is not None

    def with_linkage(linkage: str) -> str:
        return f"{found[1]}{linkage} {entity[found.end() :]}"

    is_discardable = found[2] in ("internal", "private", "linkonce_odr")
    if random is None:
        modules[0][name] = with_linkage("") if is_discardable else entity
        return
    linkage = random.choice(list(_PLANS)) if is_discardable else found[2] or ""
    home = random.choice(modules)
    home[name] = with_linkage(linkage)
    for module in modules:
        if module is not home and linkage in _PLANS and random.random() < 0.5:
            module[name] = with_linkage(random.choice(_PLANS[linkage]))


def _declaration(name: str, entity: str) -> str:
    if entity.startswith("@"):
        return f"{name} = external global i8"
    return _LINKAGE.sub("declare ", _DEFINITION_ONLY.sub("", entity.partition("\n")[0]))
