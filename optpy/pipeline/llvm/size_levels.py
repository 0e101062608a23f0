"""`-Os` and `-Oz`. llvmlite has no such levels, but LLVM's passes also go by attributes."""

from __future__ import annotations

from optpy.ir import Module
from optpy.passapi import Context, Pass
from optpy.pipeline.llvm.pass_guard import set_function_attributes

# The verifier refuses each of these beside `optsize` or `minsize`.
_INCOMPATIBLE = ("optnone", "optdebug")


def _marking(*attributes: str) -> Pass[Module]:
    def run(module: Module, context: Context) -> bool:
        changed = False
        for function in module.functions:
            before = after = function.attributes.function
            if function.is_declaration or any(each in before for each in _INCOMPATIBLE):
                continue
            for attribute in attributes:
                after = after.adding(attribute)
            if after != before:
                set_function_attributes(function, after)
                changed = True
        return changed

    return Pass(attributes[0], run, is_function_pass=False, parameters=(), required=False)


# Each level is this pass, and then `default<O2>`.
SIZE_LEVELS = {"default<Os>": _marking("optsize"), "default<Oz>": _marking("minsize", "optsize")}
