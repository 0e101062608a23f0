"""The metadata nodes that the module still reaches, in the order in which LLVM numbers them."""

from __future__ import annotations

import re
from itertools import filterfalse

from optpy.asm.read import Source
from optpy.asm.write.direct import NeedsLLVM
from optpy.asm.write.direct.numbers import number_pattern, renumbered, split_at_numbers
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
    """`lines` has the definition of each node by its old number."""

    def __init__(self, source: Source, printer: ValuePrinter) -> None:
        self.lines = source.text[source.node_table.start :].split("\n")[:-1]
        edited = [node for node in source.nodes.values() if node._is_edited]
        if not all(node.is_distinct for node in edited):
            raise NeedsLLVM("an edit may have made two nodes equal")
        definitions = list(map(printer.node_definition, edited))
        # The list grows as it is walked: printing a node may name another new one.
        definitions += map(printer.node_definition, printer.new_nodes)
        self.changed = [line.partition(" ")[0] for line in definitions]
        self.lines += definitions[len(edited) :]
        for name, line in zip(self.changed, definitions, strict=True):
            self.lines[int(name[1:])] = line
        self.pattern = number_pattern("!", "".join([line for line in self.lines if '"' in line]))
        # A new node that is not distinct becomes the old one that is equal to it.
        self._merged: dict[str, str] = {}
        self._merge(definitions[len(edited) :], source.node_table.count)
        self._numbers: dict[str, str] = {}
        self._count = 0

    def _merge(self, new: list[str], old_count: int) -> None:
        pairs = (line.partition(" = ") for line in new)
        uniqued = {name: body for name, _, body in pairs if not body.startswith("distinct ")}
        if not uniqued:
            return
        kinds = tuple({body[:5] for body in uniqued.values()})
        pairs = (line.partition(" = ") for line in self.lines[:old_count])
        known = {body: name for name, _, body in pairs if body.startswith(kinds)}
        for name, body in uniqued.items():
            if not uniqued.keys().isdisjoint(self.pattern.findall(body)):
                raise NeedsLLVM("a new node is made of other new nodes")
            if (equal := known.setdefault(body, name)) != name:
                self._merged[name] = equal

    def number(self, text: str) -> tuple[str, str]:
        """`text` with new numbers, and the definitions of the nodes that it is first to reach."""
        pieces = split_at_numbers("!", text)
        numbers, lines, merged = self._numbers, self.lines, self._merged
        split, is_numbered, count = self.pattern.split, numbers.__contains__, self._count
        definitions: list[str] = []
        aliases = []
        pending = list(filterfalse(is_numbered, dict.fromkeys(pieces[1::2])))[::-1]
        while pending:
            name = pending.pop()
            if name in numbers or name[0] == '"':
                continue
            if name in merged:
                aliases.append(name)
                pending.append(merged[name])
                continue
            numbers[name] = f"!{count}"
            count += 1
            parts = split(lines[int(name[1:])])
            definitions += parts
            definitions.append("\n")
            if new := [*filterfalse(is_numbered, parts[-2:2:-2])]:
                if len(new) > 1 and (kind := _KIND.match(parts[2])) and kind[1]:
                    new = _operands_last_first(kind[1], parts)
                pending += new
        self._count = count
        numbers.update({name: numbers[merged[name]] for name in aliases})
        return renumbered(pieces, numbers), renumbered(definitions, numbers)


def _operands_last_first(kind: str, parts: list[str]) -> list[str]:
    ranks, ranked = _RANKS.get(kind, {}), []
    for place in range(3, len(parts), 2):
        if parts[place][0] == "!":
            field = parts[place - 1][:-2].rpartition(" ")[2].rpartition("(")[2]
            if field not in ranks:
                raise NeedsLLVM(f"the place of '{field}' among the operands of {kind} is not known")
            ranked.append((ranks[field], parts[place]))
    return [name for _, name in sorted(ranked, reverse=True)]
