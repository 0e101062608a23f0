"""The metadata nodes that the module still reaches, in the order in which LLVM numbers them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from optpy.asm.read import Source
from optpy.asm.write.direct import NeedsLLVM
from optpy.asm.write.direct.numbers import number_pattern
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


class Nodes:
    """`lines` has the definition of each node by its spelling: `!0`, `!1` and so on."""

    def __init__(self, source: Source, printer: ValuePrinter) -> None:
        text = source.text[source.node_table.start :]
        lines = text.split("\n")[:-1]
        self.lines = {f"!{number}": line for number, line in enumerate(lines)}
        self.changed: list[str] = []
        # A new node that is not distinct becomes the old one that is equal to it.
        self.merged: dict[str, str] = {}
        edited = [node for node in source.nodes.values() if node._is_edited]
        if not all(node.is_distinct for node in edited):
            raise NeedsLLVM("an edit may have made two nodes equal")
        definitions = list(map(printer.node_definition, edited))
        # The list grows as it is walked: printing a node may name another new one.
        definitions += map(printer.node_definition, printer.new_nodes)
        self.numbers = number_pattern("!", "".join([text, *definitions]))
        for line in definitions:
            self.changed.append(line.partition(" ")[0])
            self.lines[self.changed[-1]] = line
        self._merge(self.changed[len(edited) :], lines)

    def _merge(self, new: list[str], old_lines: list[str]) -> None:
        uniqued = [name for name in new if " = distinct " not in self.lines[name][: len(name) + 12]]
        if not uniqued:
            return
        kinds = tuple({_body(self.lines[name])[:5] for name in uniqued})
        pairs = (line.partition(" = ") for line in old_lines)
        known = {body: name for name, _, body in pairs if body.startswith(kinds)}
        for name in uniqued:
            if not set(uniqued).isdisjoint(self.numbers.findall(_body(self.lines[name]))):
                raise NeedsLLVM("a new node is made of other new nodes")
            if (equal := known.setdefault(_body(self.lines[name]), name)) != name:
                self.merged[name] = equal

    def reached_from(self, pieces: Iterable[str]) -> tuple[list[str], list[str]]:
        """The nodes in LLVM's order, and their lines, split at their numbers.

        `pieces` are from such a split of the rest of the module.
        """
        unvisited = self.lines | dict.fromkeys(self.merged, "")
        order, text = [], list[str]()
        pending = list(filter(unvisited.__contains__, dict.fromkeys(pieces)))[::-1]
        split, kind_of = self.numbers.split, _KIND.match
        while pending:
            name = pending.pop()
            line = unvisited.pop(name, None)
            if line:
                parts = split(line)
                order.append(name)
                text += parts
                if len(parts) > 5 and (kind := kind_of(parts[2])) and kind[1]:
                    pending += _operands_last_first(kind[1], parts)
                else:
                    pending += parts[-2:2:-2]
                text.append("\n")
            elif line is not None:
                pending.append(self.merged[name])
        return order, text


def _operands_last_first(kind: str, parts: list[str]) -> list[str]:
    ranks, ranked = _RANKS.get(kind, {}), []
    for place in range(3, len(parts), 2):
        if parts[place][0] == "!":
            field = parts[place - 1][:-2].rpartition(" ")[2].rpartition("(")[2]
            if field not in ranks:
                raise NeedsLLVM(f"the place of '{field}' among the operands of {kind} is not known")
            ranked.append((ranks[field], parts[place]))
    return [name for _, name in sorted(ranked, reverse=True)]


def _body(line: str) -> str:
    return line.partition(" = ")[2]
