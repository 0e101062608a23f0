"""Putting the module together in LLVM's order, with LLVM's numbers."""

from __future__ import annotations

import re
from itertools import chain

from optpy import ir
from optpy.asm.lexer import STRING
from optpy.asm.read import Source
from optpy.asm.write.direct import NeedsLLVM, with_predecessors_sorted
from optpy.asm.write.direct.changed_parts import (
    excerpt_of_function,
    stub,
    with_nodes,
    without_debug_info,
)
from optpy.asm.write.direct.functions import CHANGED, FunctionPrinter
from optpy.asm.write.direct.nodes import Nodes
from optpy.asm.write.direct.numbers import renumbered, split_at_numbers
from optpy.asm.write.direct.structs import StructOrder
from optpy.asm.write.writer import prologue

_GROUP_OR_STRING = re.compile(rf"#\d+|{STRING}")


class ModuleText:
    """`excerpt` is for LLVM's verifier. `text` may be written once that has accepted it."""

    def __init__(self, module: ir.Module, source: Source) -> None:
        _check_edits(module, source)
        self._module, self._source = module, source
        printer = FunctionPrinter(module)
        self._data = [
            list(map(printer.header, values))
            for values in (module.variables, module.aliases, module.ifuncs)
        ]
        self._edited = {
            function: printer.edited_definition(function, source)
            for function in module.functions
            if function._is_body_edited
        }
        self._headers = {
            function: self._edited[function].partition("\n")[0]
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
        return with_nodes("\n".join(lines), self._nodes, self._nodes.changed).encode("latin-1")

    def text(self) -> bytes:
        data = "".join(map(_section, self._data))
        code = data + "".join(map(self._function, self._headers))
        given = self._source.input
        # Bitcode, the linker and this directive can leave the uses of a block in any order.
        if given is None or given.is_bitcode or b"uselistorder" in given.data:
            code = with_predecessors_sorted(code)
        structs = StructOrder(self._source, self._module).definitions(code)
        code, groups = self._number_groups(code, data)
        rest = self._number_nodes(code, data, groups)
        unnamed = (value._spelling for value in self._module if value._spelling[1].isdigit())
        numbers = {name: f"@{n}" for n, name in enumerate(unnamed) if name != f"@{n}"}
        if numbers:
            rest = [renumbered(split_at_numbers("@", text), numbers) for text in rest]
        head = list(prologue(self._module))
        assembly = [line for line in head if line.startswith("module asm")]
        sections = [
            *(line + "\n" for line in head[: len(head) - len(assembly)]),
            *map(_section, [assembly, structs, *([comdat] for comdat in self._comdats)]),
            *rest,
        ]
        return "".join(sections).encode("latin-1")

    def _number_groups(self, code: str, data: str) -> tuple[str, str]:
        """LLVM numbers those of variables, then those of functions, and then those of calls."""
        pieces = split_at_numbers("#", code)
        first = split_at_numbers("#", "".join([data, *self._headers.values()]))
        numbers, groups = {}, dict[str, str]()
        for name in dict.fromkeys(first[1::2] + pieces[1::2]):
            if name in self._groups:
                numbers[name] = groups.setdefault(self._groups[name], f"#{len(groups)}")
        lines = [f"attributes {name} = {group}" for group, name in groups.items()]
        return renumbered(pieces, numbers), _section(lines)

    def _number_nodes(self, code: str, data: str, groups: str) -> list[str]:
        """LLVM starts from the variables, then from named metadata, and then from the functions."""
        named = _section(self._named)
        in_data, in_named, in_code = (split_at_numbers("!", text) for text in (data, named, code))
        order, nodes = self._nodes.reached_from(in_data[1::2] + in_named[1::2] + in_code[1::2])
        numbers = dict(zip(order, self._nodes.lines, strict=False))
        merged = self._nodes.merged.items()
        numbers.update({new: numbers[old] for new, old in merged if old in numbers})
        code, named, lines = (renumbered(pieces, numbers) for pieces in (in_code, in_named, nodes))
        if "%" in lines and "%" in "".join(lines.split('"')[::2]):
            raise NeedsLLVM("a struct stands in metadata")
        return [code, groups, named, "\n" * bool(order), lines]

    def _function(self, function: ir.Function) -> str:
        text = header = self._headers[function]
        if function in self._edited:
            text = self._edited[function].replace(CHANGED, "")
        elif not function.is_declaration:
            start, end = self._source.body_spans[function]
            text = f"{header}\n{self._source.text[start:end]}\n}}"
        group = next(filter(self._groups.__contains__, _GROUP_OR_STRING.findall(header)), None)
        # The comment has the attributes that are not strings, and those come first.
        words = "" if group is None else self._groups[group][1:-2].partition(' "')[0]
        if "=" in words:
            words = re.sub(
                r"align=|(alignstack)=(\d+)",
                lambda w: f"{w[1]}({w[2]})" if w[1] else "align ",
                words,
            )
        return f"\n; Function Attrs:{words}\n{text}\n" if words else f"\n{text}\n"


def _check_edits(module: ir.Module, source: Source) -> None:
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
