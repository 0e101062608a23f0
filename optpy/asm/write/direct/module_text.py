"""Putting the module together in LLVM's order, with LLVM's numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from optpy import ir
from optpy.asm.read import Source
from optpy.asm.write.direct import NeedsLLVM, with_predecessors_sorted
from optpy.asm.write.direct.changed_parts import (
    excerpt_of_function,
    stub,
    with_nodes,
    without_debug_info,
)
from optpy.asm.write.direct.functions import FunctionPrinter, first_line
from optpy.asm.write.direct.groups import GroupNumbers, groups_in
from optpy.asm.write.direct.nodes import Nodes
from optpy.asm.write.direct.numbers import renumbered, split_outside_strings
from optpy.asm.write.direct.structs import StructOrder
from optpy.asm.write.print_globals import CHANGED
from optpy.asm.write.writer import prologue

_UNNAMED_GLOBAL = re.compile("(@[0-9]++)")
# Renumbering cuts text into millions of strings. A little at a time, they stay in the cache.
_BATCH_BYTES = 1 << 15


class ModuleText:
    """`excerpt` is for LLVM's verifier. `text` may be written once that has accepted it."""

    def __init__(self, module: ir.Module, source: Source) -> None:
        check_edits(module, source)
        self._module, self._source = module, source
        printer = FunctionPrinter(module)
        self._data = [
            list(map(printer.header, values))
            for values in (module.variables, module.aliases, module.ifuncs)
        ]
        self._edited = {
            function: printer.edited_definition(function, source)
            for function in module.functions
            if function._is_body_edited and not function.is_declaration
        }
        self._headers = {
            function: first_line(self._edited[function])
            if function in self._edited
            else printer.header(function)
            for function in module.functions
        }
        self._named = [printer.named_metadata(*pair) for pair in module.named_metadata.items()]
        self._nodes = Nodes(source, printer)
        self._groups = {name: line.partition(" = ")[2] for name, line in source.group_lines.items()}
        for attributes, name in printer.new_groups.items():
            self._groups[name] = f"{{ {' '.join(printer.attributes(attributes, True))} }}"
        if printer.new_structs or any("preallocated(" in group for group in self._groups.values()):
            raise NeedsLLVM("a struct is new, or a type stands in an attribute group")
        objects = (*module.functions, *module.variables)
        self._comdats = list(map(repr, dict.fromkeys(v._comdat for v in objects if v._comdat)))
        unnamed = (value._spelling for value in module if value._spelling[1].isdigit())
        self._moved_globals = {name: f"@{n}" for n, name in enumerate(unnamed) if name != f"@{n}"}
        # The nodes that `text` has numbered so far.
        self._definitions: list[bytes] = []

    def excerpt(self) -> bytes:
        functions = []
        for function, header in self._headers.items():
            if function in self._edited:
                functions.append(excerpt_of_function(self._edited[function]))
            else:
                functions.append(stub(header))
        lines = [
            *prologue(self._module),
            *self._source.struct_lines.values(),
            *self._comdats,
            *map(without_debug_info, chain(*self._data)),
            *functions,
            *(f"attributes {name} = {group}" for name, group in self._groups.items()),
            *self._named,
        ]
        return with_nodes(lines, self._nodes).encode("latin-1")

    def text(self) -> list[bytes]:
        """In pieces. LLVM numbers nodes from the variables, named metadata, then the functions."""
        data = "".join(map(_section, self._data))
        groups = GroupNumbers(self._groups, "".join([data, *self._headers.values()]))
        structs = StructOrder(self._source, self._module)
        structs.scan(data)
        code = [self._number_nodes(groups.renumber(data))]
        named = self._number_nodes(_section(self._named))
        given = self._source.input
        # Bitcode, the linker and this directive can leave the uses of a block in any order.
        needs_sorting = given is None or given.is_bitcode or b"uselistorder" in given.data
        for text in self._batches_of_functions():
            structs.scan(text)
            text = with_predecessors_sorted(text) if needs_sorting else text
            code.append(self._number_nodes(groups.renumber(text)))
        head = list(prologue(self._module))
        assembly = [line for line in head if line.startswith("module asm")]
        comdats = ([comdat] for comdat in self._comdats)
        sections = [
            *(line + "\n" for line in head[: len(head) - len(assembly)]),
            *map(_section, [assembly, structs.definitions(), *comdats]),
        ]
        return [
            "".join(sections).encode("latin-1"),
            *code,
            self._finished(_section(groups.definitions())),
            named,
            b"\n" * any(self._definitions),
            *self._definitions,
        ]

    def _batches_of_functions(self) -> Iterator[str]:
        batch, size = list[str](), 0
        for text in map(self._function, self._headers):
            batch.append(text)
            size += len(text)
            if size > _BATCH_BYTES:
                yield "".join(batch)
                batch, size = [], 0
        yield "".join(batch)

    def _number_nodes(self, text: str) -> bytes:
        text, definitions = self._nodes.number(text)
        if "%" in definitions and "%" in "".join(definitions.split('"')[::2]):
            raise NeedsLLVM("a struct stands in metadata")
        self._definitions.append(self._finished(definitions))
        return self._finished(text)

    def _finished(self, text: str) -> bytes:
        if self._moved_globals:
            text = renumbered(split_outside_strings(_UNNAMED_GLOBAL, text), self._moved_globals)
        return text.encode("latin-1")

    def _function(self, function: ir.Function) -> str:
        text = header = self._headers[function]
        if function in self._edited:
            text = self._edited[function].replace(CHANGED, "")
        elif not function.is_declaration:
            start, end = self._source.body_spans[function]
            text = f"{header}\n{self._source.text[start:end]}\n}}"
        group = next(filter(self._groups.__contains__, groups_in(header)), None)
        # The comment has the attributes that are not strings, and those come first.
        words = "" if group is None else self._groups[group][1:-2].partition(' "')[0]
        if "=" in words:
            words = re.sub(
                r"align=|(alignstack)=(\d+)",
                lambda w: f"{w[1]}({w[2]})" if w[1] else "align ",
                words,
            )
        return f"\n; Function Attrs:{words}\n{text}\n" if words else f"\n{text}\n"


def check_edits(module: ir.Module, source: Source) -> None:
    if source.numbers_more_than_locals or module._needs_numbering:
        raise NeedsLLVM(
            "a struct has no name, a block has its address taken, or a global is unnamed"
        )
    is_unknown = source.text.find("\n; Unknown intrinsic", 0, source.node_table.start) >= 0
    if is_unknown or any(name.startswith("@llvm.experimental.gc.relo") for name in source.globals):
        raise NeedsLLVM("LLVM has a comment on an intrinsic")
    if any(each.origin is None and each.name.startswith("llvm.") for each in module.functions):
        raise NeedsLLVM("LLVM gives a new intrinsic its attributes")
    if CHANGED in source.text or "\r" in source.text:
        raise NeedsLLVM("a string that LLVM does not escape has a control character")
    printer = FunctionPrinter(module)
    for value in (*module.variables, *module.aliases, *module.ifuncs):
        operands = value._operands if value.revision else None
        if any(
            f" {printer.value(each)}" not in source.lines.get(value, "") for each in operands or ()
        ):
            raise NeedsLLVM("LLVM may fold a constant that was edited")


def _section(lines: list[str]) -> str:
    return "\n".join(["", *lines, ""]) if lines else ""
