"""Print values and metadata in the user's dialect, keeping the user's text where it still holds."""

from __future__ import annotations

from itertools import count
from typing import NamedTuple

from optpy import ir
from optpy.asm.read import PREFIX_OPCODES
from optpy.dialect.edit.inference import Inference, constant_indices
from optpy.dialect.edit.names import PlainPrinter
from optpy.dialect.edit.nodes import NodePairs
from optpy.dialect.edit.patch_references import ReferencePatcher
from optpy.dialect.text import (
    Field,
    NodeFields,
    Scanner,
    TypeExpr,
    Vocabulary,
    constant_fields,
    node_fields,
    show,
    unify,
)
from optpy.ir.instructions.operations import CAST_OPCODES


class Original(NamedTuple):
    """One operand, as the user wrote it and as it was before the passes."""

    written: Field
    before: Field

    def has_type(self, type: ir.Type) -> bool:
        return show(self.before.type) == str(type)


class Speller:
    """Prints operands, and holds the state that the writers of all lines share."""

    def __init__(
        self, module: ir.Module, vocabulary: Vocabulary, types: Inference, writes_poison: bool
    ) -> None:
        self.source, self.user, self.names = types.source, types.user, types.names
        self.vocabulary, self.types, self._writes_poison = vocabulary, types, writes_poison
        self.printer = PlainPrinter(module)
        self.patcher = ReferencePatcher(self.user, self.names)
        self.pairs = NodePairs(self.user, self.source, self.names)
        # The function whose lines are being written.
        self.function: ir.Function | None = None
        self.named_intrinsics: dict[ir.GlobalValue, None] = {}
        # The `llvm.dbg.*` that new records call, with the number of their arguments.
        self.debug_intrinsics: dict[str, int] = {}
        # Nodes that the user's text lacks. The list grows as they are written.
        self.new_nodes: list[tuple[str, ir.MDNode]] = []
        self._node_names: dict[ir.MDNode, str] = {}
        self._numbers_taken = count()

    def type_text(self, ty: TypeExpr, written: Field | None) -> str:
        """Keep the user's spelling of the type if it can still be the same type."""
        if written and written.type_end > written.start and unify(ty, written.type):
            return written.text[: written.type_end - written.start]
        return self.user.show(ty)

    def typed(self, value: ir.Value, ty: TypeExpr, original: Original | None = None) -> str:
        text = self.value(value, ty, original)
        return f"{self.user.show(ty)} {text}"

    def value(self, value: ir.Value, ty: TypeExpr, original: Original | None = None) -> str:
        if isinstance(value, ir.Local):
            return self.names.of(value)
        if isinstance(value, ir.MetadataAsValue):
            return self.metadata(value.metadata, *(each.value for each in original or ()))
        plain = self.printer.value(value)
        if original and original.before.value == plain and unify(ty, original.written.type):
            return self.patcher.patch(original.written.value)
        if isinstance(value, ir.InlineAsm) and "!" in value.constraints:
            self.vocabulary.require_version(15, "a label among the constraints of `asm`")
        if isinstance(value, ir.GlobalValue):
            if isinstance(value, ir.Function) and value.is_intrinsic:
                self.named_intrinsics[value] = None
            return self._cast(self.names.of(value), self.types.pointer_to(value), ty)
        if isinstance(value, ir.BlockAddress):
            block = self.names.final.get(value.block) or value.block._spelling
            address = f"blockaddress({self.names.of(value.function)}, {block})"
            return self._cast(address, self.types.pointer("i8", value.type), ty)
        if isinstance(value, ir.ConstantAggregate):
            return self._aggregate(value, ty, original)
        if isinstance(value, ir.ConstantExpr):
            return self._expression(value, ty)
        # `undef` refines `poison`, so it is a valid replacement anywhere.
        return "undef" if plain == "poison" and not self._writes_poison else plain

    def _cast(self, text: str, actual: TypeExpr, wanted: TypeExpr) -> str:
        if unify(actual, wanted):
            return text
        return f"bitcast ({self.user.show(actual)} {text} to {self.user.show(wanted)})"

    def _aggregate(self, value: ir.ConstantAggregate, ty: TypeExpr, old: Original | None) -> str:
        originals: list[Original] = []
        if old and old.written.value[:1] == old.before.value[:1] and old.before.value[:1] in "[{<":
            written = constant_fields(self.user.scan(old.written.value))
            originals = list(map(Original, written, constant_fields(Scanner(old.before.value))))
        by_text = {each.before.value: each for each in originals}
        is_in_place = len(originals) == len(value.operands)
        elements = []
        for index, element in enumerate(value.operands):
            found = originals[index] if is_in_place else by_text.get(self.printer.value(element))
            elements.append(self.typed(element, self.types.element_type(ty, [index]), found))
        listed = ", ".join(elements)
        if isinstance(value.type, ir.StructType):
            fields = f"{{ {listed} }}" if elements else "{}"
            return f"<{fields}>" if value.type.is_packed else fields
        return f"<{listed}>" if isinstance(value.type, ir.VectorType) else f"[{listed}]"

    def _expression(self, value: ir.ConstantExpr, ty: TypeExpr) -> str:
        types, opcode, first = self.types, value.opcode, value.operands[0]
        words = [opcode, *value.flags] + [f"inrange{value.inrange}"] * bool(value.inrange)
        if opcode == "splat" and isinstance(value.type, ir.VectorType):
            element = self.typed(first, types.element_type(ty, [0]))
            if not value.type.is_scalable:
                return f"<{', '.join([element] * value.type.count)}>"
            return f"{self.vocabulary.require(opcode)} ({element})"
        head = self.vocabulary.require(" ".join(words))
        if opcode in PREFIX_OPCODES:
            assert isinstance(first, ir.GlobalValue)
            return self._cast(f"{head} {self.names.of(first)}", types.pointer_to(first), ty)
        if value.source_type is None:
            listed = ", ".join(map(self._with_any_pointee, value.operands))
            target = f" to {self.user.show(ty)}" if opcode in CAST_OPCODES else ""
            return f"{head} ({listed}{target})"
        subject = types.fresh(value.source_type)
        base = self.typed(first, types.pointer(subject, first.type))
        indices = value.operands[1:]
        listed = ", ".join([self.user.show(subject), base, *map(self._with_any_pointee, indices)])
        pointee = types.element_type(subject, constant_indices(indices[1:]))
        return self._cast(f"{head} ({listed})", types.pointer(pointee, value.type), ty)

    def _with_any_pointee(self, value: ir.Value, original: Original | None = None) -> str:
        """A typed value, in a place where any pointee will do."""
        ty = self.types.of(value)
        if original and original.has_type(value.type) and not isinstance(value, ir.GlobalValue):
            unify(ty, original.written.type)
        self.types.prefer_uncast(value, ty)
        self.types.solve()
        return self.typed(value, ty, original)

    def metadata(self, operand: ir.Metadata, written: str = "", before: str = "") -> str:
        """`written` and `before` are the old texts of the operand at this position."""
        values = operand.values if isinstance(operand, ir.DIArgList) else (operand,)
        has_local = any(isinstance(value, ir.Local) for value in values)
        if written and not has_local and self.printer.metadata(operand) == before:
            return self.patcher.patch(written, is_metadata=True)
        if isinstance(operand, ir.Value):
            return self._with_any_pointee(operand, *self._originals(written, before)[:1])
        if isinstance(operand, ir.DIArgList):
            originals = [*self._originals(written, before), *[None] * len(values)]
            listed = ", ".join(map(self._with_any_pointee, operand.values, originals))
            return f"{self.vocabulary.require('!DIArgList')}({listed})"
        if isinstance(operand, ir.MDNode) and not isinstance(operand, ir.DIExpression):
            return self.node(operand)
        return self.vocabulary.require(self.printer.metadata(operand))

    def _originals(self, written: str, before: str) -> list[Original]:
        fields = self.user.scan(written).fields_within()
        return list(map(Original, fields, Scanner(before).fields_within()))

    def node(self, node: ir.MDNode) -> str:
        if node not in self._node_names:
            reference = None
            if node.origin is not None and node._loader is self.source:
                reference = self.pairs.reference(node.origin, self.function)
            if reference is None:
                reference = self.new_number()
                self.new_nodes.append((reference, node))
            self._node_names[node] = self.patcher.patch(reference, is_metadata=True)
        return self._node_names[node]

    def printed_node(self, text: str) -> str:
        """The output's reference to the node that `PlainPrinter` calls `text`."""
        if not text[1:].isdigit():
            return self.vocabulary.require(text)
        number, first_new = int(text[1:]), self.source.node_table.count
        if number < first_new:
            return self.node(self.source.node(number))
        return self.node(self.printer.new_nodes[number - first_new])

    def new_number(self) -> str:
        return f"!{self.user.first_free('!') + next(self._numbers_taken)}"

    def node_text(self, node: ir.MDNode, written_text: str = "") -> str:
        """What follows `!7 = `, for a new node or for one that the user wrote as `written_text`."""
        written = before = NodeFields(False, "", {})
        if written_text and node.origin is not None:
            written = node_fields(Scanner(written_text))
            before = node_fields(Scanner(self.pairs.lines[node.origin]))
        head = "distinct " * node.is_distinct
        if isinstance(node, ir.MDTuple):
            return f"{head}!{{{', '.join(self._operands(node, written, before))}}}"
        assert isinstance(node, ir.DINode)
        after = node_fields(Scanner(self.printer.node_definition(node))).fields
        fields = {
            name: self.patcher.patch(text, is_metadata=True)
            for name, text in written.fields.items()
            if name in after or name not in before.fields
        }
        for name, value in node.fields.items():
            if after[name] != before.fields.get(name):
                is_reference = isinstance(value, (ir.MDNode, ir.Value))
                spelled = self.metadata(value) if is_reference else after[name]  # type: ignore[arg-type]
                if isinstance(value, tuple) and not isinstance(value, ir.Symbol):
                    spelled = f"{{{', '.join(map(self.metadata, value))}}}"  # type: ignore[arg-type]
                fields[self.vocabulary.require(name)] = spelled
        listed = ", ".join(f"{name}: {text}" for name, text in fields.items())
        return f"{head}{self.vocabulary.require('!' + node.kind)}({listed})"

    def _operands(self, node: ir.MDTuple, written: NodeFields, before: NodeFields) -> list[str]:
        pairs = list(zip(written.fields.values(), before.fields.values(), strict=False))
        if len(pairs) != len(node.operands):
            by_text = {pair[1]: pair for pair in pairs}
            pairs = [by_text.get(self.printer.metadata(each), ("", "")) for each in node.operands]
        return [self.metadata(each, *pair) for each, pair in zip(node.operands, pairs, strict=True)]
