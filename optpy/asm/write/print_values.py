"""Printing types, constants, attributes and metadata, as LLVM spells them."""

from __future__ import annotations

from collections.abc import Iterable

from optpy import ir
from optpy.asm.read import PREFIX_OPCODES, MetadataString, source_of
from optpy.ir import AttributeSet, MDNode, Type, Value
from optpy.ir.attributes import AttributeValue
from optpy.ir.instructions.operations import CAST_OPCODES
from optpy.ir.metadata import DIField
from optpy.ir.names import quote, quote_bytes, spell_metadata_name

# What LLVM prints for a value that is in no function or module. Its parser refuses it.
BAD_REFERENCE = "<badref>"
_CAPTURE_ORDER = ("address", "address_is_null", "provenance", "read_provenance")
_LONGEST_DIRECT_BITS = 13000


class ValuePrinter:
    """It notes the structs, attribute groups and nodes that it names and the source lacks."""

    def __init__(self, module: ir.Module | None) -> None:
        self.module = module
        self.source = None if module is None else source_of(module)
        self.function: ir.Function | None = None
        # Numbers for unnamed values, where those that they were read with will not do.
        self.numbers: dict[Value, str] = {}
        self.new_structs: list[ir.NamedStructType] = []
        self.new_groups: dict[AttributeSet, str] = {}
        self.new_nodes: list[MDNode] = []
        self._node_numbers: dict[MDNode, int] = {}
        self._known_types: set[Type] = set()
        # By identity, since equal sets may differ in their order. The set is kept alive here.
        self._attribute_words: dict[tuple[int, bool], tuple[AttributeSet, tuple[str, ...]]] = {}
        self._known_groups: dict[AttributeSet, str] = {}

    def type(self, type: Type) -> str:
        if type not in self._known_types:
            self._discover_structs(type)
        return type._text

    def _discover_structs(self, root: Type) -> None:
        pending = [root]
        while pending:
            type = pending.pop()
            if type in self._known_types:
                continue
            self._known_types.add(type)
            if isinstance(type, ir.NamedStructType):
                if self.source is not None and self.source.structs.get(type._text) is type:
                    continue
                self.new_structs.append(type)
            pending += type.contained

    def struct_definition(self, struct: ir.NamedStructType) -> str:
        body = "opaque" if struct.is_opaque else ir.StructType(struct.elements, struct.is_packed)
        return f"{struct} = type {body}"

    def typed(self, value: Value) -> str:
        return f"{self.type(value.type)} {self.value(value)}"

    def typed_list(self, values: Iterable[Value]) -> str:
        return ", ".join([self.typed(value) for value in values])

    def value(self, value: Value) -> str:
        if isinstance(value, ir.Instruction):  # The commonest case, without calls of properties.
            block = value._parent
            if block is not None and block._parent is self.function:
                return self.name(value)
        if isinstance(value, ir.Local):
            is_here = self.function is None or value.function is self.function
            return self.name(value) if is_here else BAD_REFERENCE
        if isinstance(value, ir.GlobalValue):
            is_here = self.module is None or value.module is self.module
            return self.name(value) if is_here else BAD_REFERENCE
        if isinstance(value, ir.ConstantInt):
            if value.type.bits == 1:
                return "true" if value.value else "false"
            return _integer(value.value)
        if isinstance(value, ir.MetadataAsValue):
            return self.metadata(value.metadata)
        if isinstance(value, ir.InlineAsm):
            code = f"{quote(value.code)}, {quote(value.constraints)}"
            return " ".join(["asm", *value.flags, code])
        return self._constant(value)

    def name(self, value: ir.Local | ir.GlobalValue) -> str:
        return self.numbers.get(value) or value._spelling or BAD_REFERENCE

    def _constant(self, value: Value) -> str:
        if isinstance(value, ir.Null):
            if value.type is ir.TOKEN:
                return "none"
            return "null" if value.type.is_pointer else "zeroinitializer"
        if isinstance(value, ir.Undef):
            return "poison" if isinstance(value, ir.Poison) else "undef"
        if isinstance(value, ir.ConstantFloat):
            return value._literal
        if isinstance(value, ir.ConstantBytes):
            return "c" + quote_bytes(value.data)
        if isinstance(value, ir.BlockAddress):
            return f"blockaddress({self.value(value.function)}, {self.name(value.block)})"
        if isinstance(value, ir.ConstantExpr):
            return self._expression(value)
        assert isinstance(value, ir.ConstantAggregate)
        elements = self.typed_list(value.operands)
        if isinstance(value.type, ir.StructType):
            fields = f"{{ {elements} }}" if elements else "{}"
            return f"<{fields}>" if value.type.is_packed else fields
        return f"<{elements}>" if isinstance(value.type, ir.VectorType) else f"[{elements}]"

    def _expression(self, value: ir.ConstantExpr) -> str:
        if value.opcode in PREFIX_OPCODES:
            return f"{value.opcode} {self.value(value.operands[0])}"
        words = [value.opcode, *value.flags]
        if value.inrange is not None:
            words.append(f"inrange{value.inrange}")
        operands = self.typed_list(value.operands)
        if value.source_type is not None:
            operands = f"{self.type(value.source_type)}, {operands}"
        if value.opcode in CAST_OPCODES:
            operands += f" to {self.type(value.type)}"
        return f"{' '.join(words)} ({operands})"

    def attributes(self, attributes: AttributeSet, in_group: bool = False) -> list[str]:
        known = self._attribute_words.get((id(attributes), in_group))
        if known is not None:
            return list(known[1])
        words = [self._attribute(name, attributes.get(name), in_group) for name in attributes]
        for key, value in attributes.strings.items():
            words.append(f"{quote(key)}={quote(value)}" if value else quote(key))
        self._attribute_words[id(attributes), in_group] = attributes, tuple(words)
        return words

    def _attribute(self, name: str, value: AttributeValue, in_group: bool) -> str:
        if value is None:
            return name
        if in_group and name in ("align", "alignstack"):
            return f"{name}={value}"
        return f"align {value}" if name == "align" else f"{name}({self._argument(value)})"

    def _argument(self, value: AttributeValue) -> str:
        if isinstance(value, Type):
            return self.type(value)
        if isinstance(value, str):
            return quote(value)
        if isinstance(value, ir.IntRange):
            return f"{value.type} {_integer(value.low)}, {_integer(value.high)}"
        if isinstance(value, ir.MemoryEffects):
            default = [] if value.default == "none" and value.locations else [value.default]
            return ", ".join(default + [f"{place}: {access}" for place, access in value.locations])
        if isinstance(value, ir.Captures):
            other, returned = (
                ", ".join([part for part in _CAPTURE_ORDER if part in parts]) for parts in value
            )
            if other == returned:
                return other or "none"
            return ", ".join(filter(None, [other, f"ret: {returned or 'none'}"]))
        if isinstance(value, tuple):
            separators = {str: " ", int: ",", tuple: ", "}
            return separators[type(value[0])].join(map(str, value))
        return str(value)

    def attribute_group(self, attributes: AttributeSet) -> list[str]:
        """The `#0` for a set of function attributes, if it has any."""
        if not attributes:
            return []
        known, source = self._known_groups, self.source
        if attributes not in known and source is not None:
            known.update({group: spelling for spelling, group in source.groups.items()})
        if attributes not in known:
            number = len(self.new_groups) + (len(source.group_lines) if source else 0)
            known[attributes] = self.new_groups[attributes] = f"#{number}"
        return [known[attributes]]

    def metadata(self, operand: ir.Metadata) -> str:
        if isinstance(operand, ir.DIExpression):
            return f"!DIExpression({', '.join(map(str, operand.elements))})"
        if isinstance(operand, ir.DIArgList):
            return f"!DIArgList({self.typed_list(operand.values)})"
        if isinstance(operand, MDNode):
            return f"!{self.node_number(operand)}"
        if isinstance(operand, str):
            return "!" + quote(operand)
        return "null" if operand is None else self.typed(operand)

    def metadata_list(self, operands: Iterable[ir.Metadata]) -> str:
        return ", ".join([self.metadata(operand) for operand in operands])

    def attachments(self, attachments: Iterable[tuple[str, MDNode]]) -> list[str]:
        return [f"{spell_metadata_name(kind)} {self.metadata(node)}" for kind, node in attachments]

    def named_metadata(self, name: str, nodes: Iterable[MDNode]) -> str:
        return f"{spell_metadata_name(name)} = !{{{self.metadata_list(nodes)}}}"

    def node_number(self, node: MDNode) -> int:
        if node.origin is not None and node._loader is self.source:
            return node.origin
        if node not in self._node_numbers:
            first = self.source.node_table.count if self.source else 0
            self._node_numbers[node] = first + len(self.new_nodes)
            self.new_nodes.append(node)
        return self._node_numbers[node]

    def node_definition(self, node: MDNode) -> str:
        head = f"!{self.node_number(node)} = {'distinct ' if node.is_distinct else ''}"
        if isinstance(node, ir.MDTuple):
            return f"{head}!{{{self.metadata_list(node.operands)}}}"
        assert isinstance(node, ir.DINode)
        fields = [f"{name}: {self._field(value)}" for name, value in node.fields.items()]
        return f"{head}!{node.kind}({', '.join(fields)})"

    def _field(self, value: DIField) -> str:
        if isinstance(value, ir.Symbol):
            return value.text
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, int):
            return _integer(value)
        if isinstance(value, tuple):
            return f"{{{self.metadata_list(value)}}}"  # type: ignore[arg-type]
        if isinstance(value, str) and not isinstance(value, MetadataString):
            return quote(value)
        return self.metadata(value)


def _integer(value: int) -> str:
    if value.bit_length() > _LONGEST_DIRECT_BITS:
        from decimal import Decimal

        return format(Decimal(value), "f")
    return str(value)
