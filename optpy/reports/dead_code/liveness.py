"""`globaldce`'s liveness, as if `internalize` had run, with the uses that IR does not show."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable

from optpy.analysis.globals import GlobalLiveness, Reason, code_generator_may_call
from optpy.ir import DINode, Function, GlobalObject, GlobalValue, GlobalVariable
from optpy.pipeline.program import Program
from optpy.reports.dead_code.debug_info import inlined_subprograms
from optpy.reports.dead_code.definitions import Definition, place_of

# The C and C++ runtimes, the loader, sanitizers and Rust's library call these if they are defined.
# clang turns a call of `abs` into an intrinsic, even in the file that defines it.
_CALLED_FROM_OUTSIDE = re.compile(
    r"""(?x) __(?!Z|R[A-Z]) | _Z(?:n[wa]|d[la]) | \?\?(?:[23]|_[UV])@ | _R.*7___rustc
    | LLVMFuzzer | rust_(?:begin_unwind|eh_personality)\Z
    | (?:malloc|calloc|realloc|reallocarray|free|free_sized|free_aligned_sized|aligned_alloc
      |memalign|posix_memalign|p?valloc|malloc_usable_size|malloc_conf|argp_(?:program|err)_\w+
      |DllMain|w?WinMain|wmain|_(?:start|init|fini|exit|sbrk|read|write|open|close|lseek|fstat
      |isatty|kill|getpid|Unwind_\w+)|l{0,2}abs)\Z"""
)
_SAME_EVERYWHERE = ("linkonce_odr", "weak_odr", "available_externally")
_BY_LINKAGE = Reason("linkage")


class ProgramLiveness(GlobalLiveness):
    def __init__(
        self, program: Program, roots: Collection[GlobalValue], eliminates_virtual_functions: bool
    ) -> None:
        self._program = program
        self._hidden_uses = _uses_by_overridden(program)
        flags = [module.flag("Virtual Function Elim") for module in program.inputs]
        super().__init__(
            program.module,
            eliminates_virtual_functions=eliminates_virtual_functions,
            # An input without the flag makes virtual calls that name no slot.
            sees_linkage_unit=None not in flags,
        )
        self._keep(roots)
        self._keep([v for v in program.module if v not in self and _is_used_from_outside(v)])
        self._keep_inlined()

    def _propagate(self, value: GlobalValue) -> None:
        super()._propagate(value)
        for held in self._hidden_uses.get(value, ()):
            self._mark(held, Reason("reference", value))

    def _mark(self, value: GlobalValue, reason: Reason) -> None:
        if reason.kind != "linkage" or value.linkage == "appending":
            super()._mark(value, reason)

    def _keep(self, values: Iterable[GlobalValue]) -> None:
        for value in values:
            super()._mark(value, _BY_LINKAGE)
        while self._queue:
            self._propagate(self._queue.popleft())

    def _keep_inlined(self) -> None:
        """A function uses what is inlined into it, in whichever input that has a copy."""
        linked = self._program.linked
        inlined: dict[GlobalValue, dict[tuple[object, ...], None]] = {}
        for module in self._program.inputs:
            callees: dict[int | None, dict[DINode, None]] = {}
            for host, callee in inlined_subprograms(module):
                callees.setdefault(host.origin, {})[callee] = None
            for function in filter(linked.__contains__, module.functions if callees else ()):
                node = function.get_metadata("dbg")
                if node is not None and node.origin in callees:
                    keys = map(_subprogram_key, callees[node.origin])
                    inlined.setdefault(linked[function], {}).update(dict.fromkeys(keys))
        dead: dict[tuple[object, ...], list[GlobalValue]] = {}
        for value, became in linked.items() if inlined else ():
            is_dead = isinstance(value, Function) and became not in self
            if is_dead and (node := Definition(value).node) is not None:
                dead.setdefault(_subprogram_key(node), []).append(became)
        for user, places in inlined.items():
            held = [value for place in places for value in dead.get(place, ())]
            self._hidden_uses.setdefault(user, []).extend(held)
        self._keep([v for each in inlined if each in self for v in self._hidden_uses[each]])


def _subprogram_key(node: DINode) -> tuple[object, ...]:
    """Not the linkage name, which `-gline-tables-only` leaves out."""
    place = place_of(node)
    return place and place[:2], str(node.get("name")).partition("<")[0]


def _is_used_from_outside(value: GlobalValue) -> bool:
    if value.is_declaration:
        return False
    # A section is found by `__start_name`, by the loader or by a linker script.
    if isinstance(value, GlobalObject) and value.section and not value.section.startswith(".text."):
        return "__StaticInit" not in value.section
    if value.has_local_linkage:
        return False
    if value.dll_storage == "dllexport" or code_generator_may_call(value):
        return True
    if isinstance(value, GlobalVariable) and value.is_externally_initialized:
        return True
    if isinstance(value, Function) and value.calling_convention.endswith("_kernel"):
        return True
    return _CALLED_FROM_OUTSIDE.match(value.name.removeprefix("\x01")) is not None


def _uses_by_overridden(program: Program) -> dict[GlobalValue, list[GlobalValue]]:
    """A weak default that is overridden here is for other programs, and so are its helpers."""
    copies: dict[GlobalValue, list[GlobalValue]] = {}
    for value, became in program.linked.items():
        copies.setdefault(became, []).append(value)
    uses: dict[GlobalValue, list[GlobalValue]] = {}
    for became, values in copies.items():
        if values[1:] and any(value.linkage not in _SAME_EVERYWHERE for value in values):
            for named in (named for value in values for named in value.referenced_globals()):
                found = program.linked.get(named) or program.module.get(named.name)
                uses.setdefault(became, []).extend([found] if found else [])
    return uses
