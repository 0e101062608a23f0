"""The metadata nodes that the module still reaches, in the order in which LLVM numbers them."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import filterfalse
from typing import Any

from optpy.asm.lexer import inside_strings
from optpy.asm.read import Source
from optpy.asm.write.direct import NeedsLLVM
from optpy.asm.write.direct.numbers import split_outside_strings
from optpy.asm.write.print_values import ValuePrinter

# LLVM goes through a node's operands depth first. These kinds print them in another order.
_OPERAND_ORDER = {
    "DICompositeType": """file scope size offset baseType elements vtableHolder templateParams
        discriminator dataLocation associated allocated rank annotations specification bitStride""",
    "DIDerivedType": "file scope size offset baseType extraData annotations",
    "DILexicalBlock": "file scope",
    "DILexicalBlockFile": "file scope",
    "DIModule": "file scope",
    "DISubprogram": """file scope type unit declaration retainedNodes containingType templateParams
        thrownTypes annotations""",
}
_RANKS = {
    kind: {field: rank for rank, field in enumerate(fields.split())}
    for kind, fields in _OPERAND_ORDER.items()
}
_IN_PRINTED_ORDER = """Location LocalVariable BasicType CommonBlock CompileUnit GenericSubrange
    GlobalVariable GlobalVariableExpression ImportedEntity Label MacroFile Namespace ObjCProperty
    Subrange SubroutineType TemplateTypeParameter TemplateValueParameter"""
# It has a group only for a kind that is not known to print its operands in their order.
_KIND = re.compile(
    rf" = (?:distinct )?!(?:\{{|DI(?:{'|'.join(_IN_PRINTED_ORDER.split())})\(|(\w+))"
)
NODE_NUMBER = re.compile("!([0-9]++)")
_BATCH_BYTES = 1 << 16
# In a list of pieces of text, this stands among the numbers of nodes.
_LINE_BREAK = -1


class Nodes:
    """`lines` has the definition of each node by its old number."""

    def __init__(self, source: Source, printer: ValuePrinter) -> None:
        lines = self.lines = list[str]()
        self._split: Callable[[str], list[str]] = NODE_NUMBER.split
        text, start = source.text, source.node_table.start
        while start < len(text):
            end = text.index("\n", min(start + _BATCH_BYTES, len(text) - 1))
            lines += (batch := text[start:end]).split("\n")
            self._check_strings(batch)
            start = end + 1
        edited = [node for node in source.nodes.values() if node._is_edited]
        if not all(node.is_distinct for node in edited):
            raise NeedsLLVM("an edit may have made two nodes equal")
        definitions = list(map(printer.node_definition, edited))
        # The list grows as it is walked: printing a node may name another new one.
        definitions += map(printer.node_definition, printer.new_nodes)
        self.changed = [line.partition(" ")[0] for line in definitions]
        lines += definitions[len(edited) :]
        for name, line in zip(self.changed, definitions, strict=True):
            lines[int(name[1:])] = line
        self._check_strings("".join(definitions))
        # A new node that is not distinct becomes the old one that is equal to it.
        self._merged: dict[int, int] = {}
        self._merge(source)
        # The new name for each old number, or "" until the node is reached. The last entry is for
        # `_LINE_BREAK`.
        self._names = [""] * len(lines) + ["\n"]
        self._count = 0

    def _check_strings(self, text: str) -> None:
        """If no string holds anything like a number, no single line needs that test."""
        if "!" in (strings := inside_strings(text)) and NODE_NUMBER.search(strings):
            self._split = _split_at_nodes

    def _merge(self, source: Source) -> None:
        new = range(source.node_table.count, len(self.lines))
        bodies = {number: self.lines[number].partition(" = ")[2] for number in new}
        uniqued = {n: body for n, body in bodies.items() if not body.startswith("distinct ")}
        if not uniqued:
            return
        known: dict[str, int] = {}
        for kind in {re.split("(?<=[({])", body, maxsplit=1)[0] for body in uniqued.values()}:
            # A search is quickest if it starts with a rare character.
            pattern = re.compile(f"{re.escape(kind)}(?<= = {re.escape(kind)}).*")
            for found in pattern.finditer(source.text, source.node_table.start):
                start = source.text.rindex("\n", 0, found.start()) + 2
                digits = source.text[start : found.start() - len(" = ")]
                if digits.isdigit():  # Otherwise the match is in a string.
                    known[found[0]] = int(digits)
        for number, body in uniqued.items():
            if not uniqued.keys().isdisjoint(map(int, self._split(body)[1::2])):
                raise NeedsLLVM("a new node is made of other new nodes")
            equal = known.setdefault(body, number)
            if not self.lines[equal].endswith(f" = {body}"):
                raise NeedsLLVM("a new node is equal to one that was edited")
            if equal != number:
                self._merged[number] = equal

    def number(self, text: str) -> tuple[str, str]:
        """`text` with new numbers, and the definitions of the nodes that it is first to reach."""
        pieces = _split_at_nodes(text)
        roots = list(map(int, pieces[1::2]))
        name_of = self._names.__getitem__
        definitions = self._reach(list(filterfalse(name_of, reversed(roots))))
        pieces[1::2] = map(name_of, roots)
        definitions[1::2] = map(name_of, definitions[1::2])
        return "".join(pieces), "".join(definitions)

    def _reach(self, pending: list[int]) -> list[Any]:
        """Name the nodes depth first, from the last in `pending`.

        The result is their definitions, as pieces of text that alternate with old numbers.
        """
        names, lines, merged, split = self._names, self.lines, self._merged, self._split
        count, aliases = self._count, list[int]()
        definitions: list[Any] = []
        while pending:
            number = pending.pop()
            if names[number]:
                continue
            if number in merged:
                aliases.append(number)
                pending.append(merged[number])
                continue
            names[number] = f"!{count}"
            count += 1
            parts: list[Any] = split(lines[number])
            parts[1], place, waiting = number, len(parts) - 2, len(pending)
            while place > 1:
                operand = parts[place] = int(parts[place])
                place -= 2
                if not names[operand]:
                    pending.append(operand)
            if len(pending) > waiting + 1 and (kind := _KIND.match(parts[2])) and kind[1]:
                pending[waiting:] = _operands_last_first(kind[1], parts)
            definitions += parts
            definitions.append(_LINE_BREAK)
        self._count = count
        for number in aliases:
            names[number] = names[merged[number]]
        return definitions


def _split_at_nodes(code: str) -> list[str]:
    """The odd pieces are the numbers of nodes, without their `!`."""
    return split_outside_strings(NODE_NUMBER, code)


def _operands_last_first(kind: str, parts: list[Any]) -> list[int]:
    ranks, ranked = _RANKS.get(kind, {}), []
    for place in range(3, len(parts), 2):
        field = parts[place - 1][:-2].rpartition(" ")[2].rpartition("(")[2]
        if field not in ranks:
            raise NeedsLLVM(f"the place of '{field}' among the operands of {kind} is not known")
        ranked.append((ranks[field], parts[place]))
    return [number for _, number in sorted(ranked, reverse=True)]
