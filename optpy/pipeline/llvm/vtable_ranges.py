"""Keeping LLVM's own globaldce, a part of `-O2`, away from vtables that it would misread.

    @meta = constant [2 x ptr] [ptr @finalize, ptr @method], !vcall_visibility !0
    !0 = !{i64 2, i64 8, i64 16}    ; only bytes 8 to 16 are virtual slots

LLVM ignores the range, and would clear the slot of `@finalize` too. Without the attachment it
treats the table as public, and leaves every slot alone.
"""

from __future__ import annotations

from optpy.ir import GlobalVariable, MDTuple, Module
from optpy.pipeline.llvm.pass_guard import PassGuard

_KIND, _HIDDEN_KIND = "vcall_visibility", "optpy.vcall_visibility"


class VtableRangeGuard(PassGuard):
    @staticmethod
    def is_needed(module: Module) -> bool:
        return any(map(_has_range, module.variables))

    def apply(self, module: Module) -> None:
        for variable in filter(_has_range, module.variables):
            _move(variable, _KIND, _HIDDEN_KIND)

    def undo(self, module: Module) -> None:
        for variable in module.variables:
            if variable.get_metadata(_HIDDEN_KIND) is not None:
                _move(variable, _HIDDEN_KIND, _KIND)


def _has_range(variable: GlobalVariable) -> bool:
    node = variable.get_metadata(_KIND)
    return isinstance(node, MDTuple) and len(node.operands) > 1


def _move(variable: GlobalVariable, old: str, new: str) -> None:
    variable.set_metadata(new, variable.get_metadata(old))
    variable.set_metadata(old, None)
