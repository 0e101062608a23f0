"""`-summary`: how big the module is before and after each pass, and what was removed."""

from __future__ import annotations

from typing import NamedTuple

from optpy.asm.exchange import title_of
from optpy.cli.console import Table
from optpy.ir import Function, GlobalValue, GlobalVariable, Module, Store
from optpy.passapi.readable_names import demangled
from optpy.pipeline.driver import Observer
from optpy.pipeline.plan import Stage

_HEADINGS = ("after", "functions", "globals", "instructions", "stores", "arguments")
_MOST_REMOVED = 5


class _Size(NamedTuple):
    functions: int = 0
    globals: int = 0
    instructions: int = 0
    stores: int = 0
    arguments: int = 0
    bytes: int = 0


class Summary(Observer):
    """It keeps `tables` up to date: the sizes, and the largest things removed."""

    def __init__(self, tables: list[Table], demangles: bool) -> None:
        self._demangles = demangles
        self._tables = tables
        self._rows: list[list[str]] = []
        self._measured: dict[GlobalValue, tuple[int, _Size]] = {}
        self._sizes: dict[str, _Size] = {}
        self._removed: list[tuple[_Size, str, str]] = []

    def before_stage(self, stage: Stage, module: Module) -> None:
        if self._rows:
            return
        self._sizes = self._measure(module)
        self._rows.append(["(input)", *map(str, _totals(self._sizes))])
        self._tables[:] = [Table(f"Summary of {title_of(module)}", _HEADINGS, self._rows)]

    def after_stage(self, stage: Stage, module: Module) -> None:
        before, after = self._sizes, self._measure(module)
        self._sizes, name = after, stage[0].name
        pairs = list(zip(_totals(before), _totals(after), strict=True))
        self._rows.append([name, *(str(new) for _, new in pairs)])
        if any(old != new for old, new in pairs):
            self._rows.append(["", *(f"{new - old:+}" if new != old else "" for old, new in pairs)])
        self._removed += [(size, name, gone) for gone, size in before.items() if gone not in after]
        self._tables[1:] = self._largest_removed()

    def _largest_removed(self) -> list[Table]:
        rows = []
        for unit in ("instructions", "bytes"):
            largest = sorted(self._removed, key=lambda row: -getattr(row[0], unit))[:_MOST_REMOVED]
            rows += [
                [f"{getattr(size, unit)} {unit}", by, demangled(name) if self._demangles else name]
                for size, by, name in largest
                if getattr(size, unit)
            ]
        return [Table("Largest things removed", ("size", "by", "name"), rows, (2,))] if rows else []

    def _measure(self, module: Module) -> dict[str, _Size]:
        """The sizes are keyed by name, because a round trip through LLVM replaces every object."""
        sizes = {}
        for value in module.global_values:
            known = self._measured.get(value)
            if known is None or known[0] != value.revision:
                known = self._measured[value] = value.revision, _size(value, module)
            sizes[value.reference()] = known[1]
        return sizes


def _size(value: GlobalValue, module: Module) -> _Size:
    if isinstance(value, Function):
        body = value.instructions()
        stores = sum(isinstance(instruction, Store) for instruction in body)
        return _Size(1, 0, len(body), stores, len(value.arguments) if body else 0)
    layout = module.data_layout
    takes_room = isinstance(value, GlobalVariable) and not value.is_declaration
    is_sized = takes_room and layout.is_sized(value.value_type)
    return _Size(globals=1, bytes=layout.alloc_size(value.value_type) if is_sized else 0)


def _totals(sizes: dict[str, _Size]) -> list[int]:
    return [sum(column) for column in zip(_Size(), *sizes.values(), strict=True)][:-1]
