"""Keeping the entries of `!llvm.used.conditional` true through LLVM's passes.

    define internal i32 @type() { ret i32 1 }     ; main calls it, so its record must stay
    !0 = !{ptr @record, i32 0, !{ptr @type}}

To LLVM an entry is only metadata. It would inline `@type`, delete it and leave `null`, and our
globaldce would then remove a record that the program needs. So for the round trip:

- all that the entries name is in `llvm.compiler.used`, and cannot be deleted;
- a defined dependency is `weak`, so it is not merged, split or given a new signature.

LLVM may still remove a reference to a dependency. Such a dependency stays in
`llvm.compiler.used` afterwards, and so stays live.
"""

from __future__ import annotations

from optpy.analysis.globals import CONDITIONAL_LIST, is_defined_elsewhere, listed_globals
from optpy.ir import GlobalAlias, GlobalValue, GlobalVariable, Module
from optpy.pipeline.llvm.lost_references import References
from optpy.pipeline.llvm.pass_guard import PassGuard, TemporaryLinkages
from optpy.transforms.pin_globals import named_by_entries, pointer_array

_LIST = "llvm.compiler.used"


class DependencyGuard(PassGuard):
    def __init__(self) -> None:
        self._linkages = TemporaryLinkages("optpy.dependency")
        self._added: set[str] = set()

    @staticmethod
    def is_needed(module: Module) -> bool:
        return bool(module.named_metadata.get(CONDITIONAL_LIST))

    def apply(self, module: Module) -> None:
        self._references = References(module)
        targets, dependencies = named_by_entries(module)
        # No alias may point at a weak alias. If LLVM resolves this one, the entry follows it.
        aliased = {named for alias in module.aliases for named in alias.referenced_globals()}
        aliased.intersection_update(module.aliases)
        # globalopt would resolve a target that is an alias, and move its entry to the aliasee.
        aliases = [target for target in targets if isinstance(target, GlobalAlias)]
        for value in dict.fromkeys([*dependencies, *aliases]):
            is_weak = _can_be_weak(value) and value not in aliased
            self._linkages.add(value, "weak" if is_weak else value.linkage)
        listed = {*listed_globals(module, _LIST), *listed_globals(module, "llvm.used")}
        unlisted = [value for value in {**targets, **dependencies} if value not in listed]
        for value in (*targets, *dependencies):
            if not value.name:
                self._linkages.add(value, value.linkage)
        self._added = {value.name for value in unlisted}
        if unlisted:
            set_used_list(module, _LIST, [*listed_globals(module, _LIST), *unlisted])

    def undo(self, module: Module) -> None:
        members = listed_globals(module, _LIST)
        kept = [value for value in members if value.name not in self._added]
        kept += self._references.lost_in(module)
        if kept != members:
            set_used_list(module, _LIST, list(dict.fromkeys(kept)))
        self._linkages.remove(module)


def _can_be_weak(value: GlobalValue) -> bool:
    return not is_defined_elsewhere(value) and value.linkage not in ("common", "appending")


def set_used_list(module: Module, name: str, members: list[GlobalValue]) -> None:
    variable = module.get_variable(name)
    if members and variable is not None:
        variable.initializer, variable.linkage = pointer_array(members), "appending"
    elif members:
        array = pointer_array(members)
        variable = module.add(GlobalVariable(name, array.type, array, linkage="appending"))
        variable.section = "llvm.metadata"
    elif variable is not None:
        variable.erase()
