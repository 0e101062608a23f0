"""A link that drops nothing, for those who ask what is unused.

LLVM's linker leaves behind an internal or `linkonce` definition that nothing refers to. So each
input gets an appending array that refers to them all. The linker concatenates the arrays in order,
which also tells what has become of a local symbol that it renamed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from optpy.analysis.globals import named_global
from optpy.asm.exchange import inherit_inputs, scratch_copy
from optpy.ir import Comdat, GlobalValue, GlobalVariable, Module
from optpy.pipeline.linking import PINNED, link_modules
from optpy.transforms.pin_globals import pointer_array


class Program(NamedTuple):
    """`linked` maps the definitions in `inputs` to the globals of `module` that they became."""

    module: Module
    inputs: Sequence[Module]
    linked: dict[GlobalValue, GlobalValue]

    @classmethod
    def of(cls, module: Module) -> Program:
        return cls(module, [module], {v: v for v in module if not v.is_declaration})


def link_program(
    files: Sequence[Sequence[Module]],
    verify: bool,
    warn: Callable[[str], object],
    only_needed: bool = False,
    pins_unneeded: bool = False,
) -> Program:
    """As `link_modules`. With `pins_unneeded`, `only_needed` only lets earlier definitions win."""
    inputs = [module for members in files for module in members]
    pinned: list[GlobalValue] = []
    comdats: set[str] = set()

    def with_pins(module: Module) -> Module:
        # A local member of a comdat that an earlier input has too is replaced, not unused.
        def is_replaced(comdat: Comdat | None) -> bool:
            return comdat is not None and comdat.selection == "any" and comdat.name in comdats

        copy = scratch_copy(module)
        inherit_inputs(copy, [module])
        twins = {
            value: twin
            for value, twin in zip(module, copy, strict=True)
            if not value.is_declaration and value.linkage != "appending"
            if value.is_discardable_if_unused or only_needed
            if not (value.has_local_linkage and is_replaced(value.comdat))
        }
        comdats.update(value.comdat.name for value in module if value.comdat)
        if not twins:
            return module
        pinned.extend(twins)
        array = pointer_array(twins.values())
        copy.add(GlobalVariable(PINNED, array.type, array, linkage="appending"))
        return copy

    count = 1 if only_needed and not pins_unneeded else len(files)
    files = [*(list(map(with_pins, members)) for members in files[:count]), *files[count:]]
    whole = link_modules(files, verify, warn, only_needed)
    became: dict[GlobalValue, GlobalValue | None] = {}
    if pinned:
        pins = whole[PINNED]
        became = dict(zip(pinned, map(named_global, pins.initializer.operands), strict=True))
        pins.erase()
    for value in (value for module in inputs for value in module):
        if not (value.is_declaration or value.has_local_linkage or value in became):
            became[value] = whole.get(value.name)
    return Program(whole, inputs, {old: new for old, new in became.items() if new is not None})
