"""Values and metadata in the user's dialect: in the user's own words wherever they still hold."""

from __future__ import annotations

from itertools import count
from typing import NamedTuple

from optpy import ir
from optpy.asm.read import PREFIX_OPCODES, Source
from optpy.dialect.edit.inference import Inference, constant_indices
from optpy.dialect.edit.names import Names, PlainPrinter
from optpy.dialect.edit.nodes import NodePairs
from optpy.dialect.edit.patch_references import ReferencePatcher
from optpy.dialect.text import (
    NodeParts,
    Scanner,
    Slot,
    TypeTerm,
    UserText,
    Vocabulary,
    constant_parts,
    node_parts,
    show,
    unify,
)
from optpy.ir.operations import CAST_OPCODES


class Twin(NamedTuple):
    """One operand, as the user wrote it and as it was before the passes."""

    own: Slot
    before: Slot

    def has_type(self, type: ir.Type) -> bool:
        return show(self.before.type) == str(type)


class Speller:
    """It also holds what all who write a line need."""

    def __init__(
        self,
        module: ir.Module,
        source: Source,
        user: UserText,
        vocabulary: Vocabulary,
        names: Names,
        types: Inference,
    ) -> None:
        self.source, self.user, self.vocabulary = source, user, vocabulary
        self.names, self.types = names, types
        self.printer = PlainPrinter(module)
        self.patcher = ReferencePatcher(user, names)
        self.pairs = NodePairs(user, source, names)
        # The function whose lines are being written.
        self.function: ir.Function | None = None
        self.named_intrinsics: dict[ir.GlobalValue, None] = {}
        # The `llvm.dbg.*` that new records call, with the number of their arguments.
        self.debug_intrinsics: dict[str, int] = {}
        # Nodes that the user's text lacks. The list grows as they are written.
        self.new_nodes: list[tuple[str, ir.MDNode]] = []
        self._node_names: dict[ir.MDNode, str] = {}
        self._numbers_taken = count()

    def typed(self, value: ir.Value, term: TypeTerm, twin: Twin | None = None) -> str:
        text = self.value(value, term, twin)
        return f"{self.user.show(term)} {text}"

    def value(self, value: ir.Value, term: TypeTerm, twin: Twin | None = None) -> str:
        if isinstance(value, ir.Local):
            return self.names.of(value)
        if isinstance(value, ir.MetadataAsValue):
            return self.metadata(value.metadata, *(each.value for each in twin or ()))
        plain = self.printer.value(value)
        if twin and twin.before.value == plain and unify(term, twin.own.type):
            return self.patcher.patch(twin.own.value)
        if isinstance(value, ir.InlineAsm) and "!" in value.constraints:
            self.vocabulary.require_version(15, "a label among the constraints of `asm`")
        if isinstance(value, ir.GlobalValue):
            if isinstance(value, ir.Function) and value.is_intrinsic:
                self.named_intrinsics[value] = None
            return self._cast(self.names.of(value), self.types.natural(value), term)
        if isinstance(value, ir.BlockAddress):
            block = self.names.final.get(value.block) or value.block._spelling
            address = f"blockaddress({self.names.of(value.function)}, {block})"
            return self._cast(address, self.types.pointer("i8", value.type), term)
        if isinstance(value, ir.ConstantAggregate):
            return self._aggregate(value, term, twin)
        if isinstance(value, ir.ConstantExpr):
            return self._expression(value, term)
        # `undef` may stand for `poison` anywhere: it only promises more.
        return "undef" if plain == "poison" and not self.vocabulary.knows("poison") else plain

    def _cast(self, text: str, natural: TypeTerm, wanted: TypeTerm) -> str:
        if unify(natural, wanted):
            return text
        return f"bitcast ({self.user.show(natural)} {text} to {self.user.show(wanted)})"

    def _aggregate(self, value: ir.ConstantAggregate, term: TypeTerm, twin: Twin | None) -> str:
        twins: list[Twin] = []
        if twin and twin.own.value[:1] == twin.before.value[:1] and twin.own.value[:1] in "[{<":
            ours = constant_parts(self.user.scan(twin.own.value))[1]
            twins = list(map(Twin, ours, constant_parts(Scanner(twin.before.value))[1]))
        by_text = {each.before.value: each for each in twins}
        is_in_place = len(twins) == len(value.operands)
        elements = []
        for index, element in enumerate(value.operands):
            found = twins[index] if is_in_place else by_text.get(self.printer.value(element))
            elements.append(self.typed(element, self.types.field(term, [index]), found))
        listed = ", ".join(elements)
        if isinstance(value.type, ir.StructType):
            fields = f"{{ {listed} }}" if elements else "{}"
            return f"<{fields}>" if value.type.is_packed else fields
        return f"<{listed}>" if isinstance(value.type, ir.VectorType) else f"[{listed}]"

    def _expression(self, value: ir.ConstantExpr, term: TypeTerm) -> str:
        types, opcode, first = self.types, value.opcode, value.operands[0]
        words = [opcode, *value.flags] + [f"inrange{value.inrange}"] * bool(value.inrange)
        if opcode == "splat" and isinstance(value.type, ir.VectorType):
            element = self.typed(first, types.field(term, [0]))
            if not value.type.is_scalable:
                return f"<{', '.join([element] * value.type.count)}>"
            return f"{self.vocabulary.require(opcode)} ({element})"
        head = self.vocabulary.require(" ".join(words))
        if opcode in PREFIX_OPCODES:
            assert isinstance(first, ir.GlobalValue)
            return self._cast(f"{head} {self.names.of(first)}", types.natural(first), term)
        if value.source_type is None:
            listed = ", ".join(map(self._natural, value.operands))
            target = f" to {self.user.show(term)}" if opcode in CAST_OPCODES else ""
            return f"{head} ({listed}{target})"
        subject = types.fresh(value.source_type)
        base = self.typed(first, types.pointer(subject, first.type))
        listed = ", ".join([self.user.show(subject), base, *map(self._natural, value.operands[1:])])
        field = types.field(subject, constant_indices(value.operands[2:]))
        return self._cast(f"{head} ({listed})", types.pointer(field, value.type), term)

    def _natural(self, value: ir.Value, twin: Twin | None = None) -> str:
        """A typed value, in a place where any pointee will do."""
        term = self.types.of(value)
        if twin and twin.has_type(value.type) and not isinstance(value, ir.GlobalValue):
            unify(term, twin.own.type)
        self.types.wish_natural(value, term)
        self.types.settle()
        return self.typed(value, term, twin)

    def metadata(self, operand: ir.Metadata, own: str = "", before: str = "") -> str:
        """`own` and `before` are what stood in this place."""
        values = operand.values if isinstance(operand, ir.DIArgList) else (operand,)
        has_local = any(isinstance(value, ir.Local) for value in values)
        if own and not has_local and self.printer.metadata(operand) == before:
            return self.patcher.patch(own, is_metadata=True)
        if isinstance(operand, ir.Value):
            return self._natural(operand, *self._twins(own, before)[:1])
        if isinstance(operand, ir.DIArgList):
            twins = [*self._twins(own, before), *[None] * len(values)]
            listed = ", ".join(map(self._natural, operand.values, twins))
            return f"{self.vocabulary.require('!DIArgList')}({listed})"
        if isinstance(operand, ir.MDNode) and not isinstance(operand, ir.DIExpression):
            return self.node(operand)
        return self.vocabulary.require(self.printer.metadata(operand))

    def _twins(self, own: str, before: str) -> list[Twin]:
        return list(map(Twin, self.user.scan(own).slots_within(), Scanner(before).slots_within()))

    def node(self, node: ir.MDNode) -> str:
        if node not in self._node_names:
            twin = None
            if node.origin is not None and node._loader is self.source:
                twin = self.pairs.twin(node.origin, self.function)
            if twin is None:
                twin = self.new_number()
                self.new_nodes.append((twin, node))
            self._node_names[node] = self.patcher.patch(twin, is_metadata=True)
        return self._node_names[node]

    def printed_node(self, text: str) -> str:
        """Our name for what the plain printer calls `text`."""
        if not text[1:].isdigit():
            return self.vocabulary.require(text)
        number, first_new = int(text[1:]), self.source.node_table.count
        if number < first_new:
            return self.node(self.source.node(number))
        return self.node(self.printer.new_nodes[number - first_new])

    def new_number(self) -> str:
        return f"!{self.user.first_free('!') + next(self._numbers_taken)}"

    def node_text(self, node: ir.MDNode, own_text: str = "") -> str:
        """What follows `!7 = `, for a new node or for one that the user wrote as `own_text`."""
        own = before = NodeParts(False, "", {})
        if own_text and node.origin is not None:
            own = node_parts(Scanner(own_text))
            before = node_parts(Scanner(self.pairs.line(node.origin)))
        head = "distinct " * node.is_distinct
        if isinstance(node, ir.MDTuple):
            return f"{head}!{{{', '.join(self._operands(node, own, before))}}}"
        assert isinstance(node, ir.DINode)
        now = node_parts(Scanner(self.printer.node_definition(node))).fields
        fields = {
            name: self.patcher.patch(text, is_metadata=True)
            for name, text in own.fields.items()
            if name in now or name not in before.fields
        }
        for name, value in node.fields.items():
            if now[name] != before.fields.get(name):
                is_reference = isinstance(value, (ir.MDNode, ir.Value))
                spelled = self.metadata(value) if is_reference else now[name]  # type: ignore[arg-type]
                if isinstance(value, tuple) and not isinstance(value, ir.Symbol):
                    spelled = f"{{{', '.join(map(self.metadata, value))}}}"  # type: ignore[arg-type]
                fields[self.vocabulary.require(name)] = spelled
        listed = ", ".join(f"{name}: {text}" for name, text in fields.items())
        return f"{head}{self.vocabulary.require('!' + node.kind)}({listed})"

    def _operands(self, node: ir.MDTuple, own: NodeParts, before: NodeParts) -> list[str]:
        pairs = list(zip(own.fields.values(), before.fields.values(), strict=False))
        if len(pairs) != len(node.operands):
            by_text = {pair[1]: pair for pair in pairs}
            pairs = [by_text.get(self.printer.metadata(each), ("", "")) for each in node.operands]
        return [self.metadata(each, *pair) for each, pair in zip(node.operands, pairs, strict=True)]
