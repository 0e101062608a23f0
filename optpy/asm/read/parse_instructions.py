"""The grammar of instructions and debug records."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from optpy import ir
from optpy.asm.lexer import END
from optpy.asm.read.parse_constants import OPERATION_FLAGS
from optpy.asm.read.parse_metadata import MetadataParser
from optpy.ir import I1, I32, LABEL, METADATA, PTR, TOKEN, VOID, Instruction, Type, Value
from optpy.ir.instructions.instruction import Form
from optpy.ir.instructions.memory import address_type
from optpy.ir.instructions.operations import BINARY_OPCODES, CAST_OPCODES, field_type, with_lanes_of
from optpy.ir.names import unquote

if TYPE_CHECKING:
    from optpy.asm.read.source import Source

_TAILS = frozenset({"tail", "musttail", "notail"})
_ORDERINGS = frozenset("unordered monotonic acquire release acq_rel seq_cst".split())
_ALLOCA_FLAGS = frozenset({"inalloca", "swifterror"})
_ASM_FLAGS = frozenset({"sideeffect", "alignstack", "inteldialect", "unwind"})


class Hole(Value):
    """Stands for whatever value the name at token `position` refers to."""

    __slots__ = ("position",)

    def __init__(self, type: Type, position: int) -> None:
        self._type = type
        self.position = position
        self._users = self._metadata_users = None


class Parsed(NamedTuple):
    cls: type[Instruction]
    type: Type
    form: Form
    operands: list[Value]


class InstructionParser(MetadataParser):
    """Without `symbols`, each operand that is a name or a node's number comes back as a `Hole`."""

    def __init__(
        self, source: Source, text: str, symbols: Mapping[str, Value] | None = None
    ) -> None:
        super().__init__(source, text)
        self.symbols = symbols
        self.has_local_in_metadata = False

    def instruction(self) -> Parsed:
        """Everything but the attachments."""
        if self.peek()[0] == "%":
            self.position += 2
        tail = self.one_of(_TAILS)
        opcode = self.take()
        if opcode not in _GRAMMAR:
            self.position -= 1
            raise self.confused()
        parsed = _GRAMMAR[opcode](self, Form(opcode, self.words(OPERATION_FLAGS), operation=tail))
        self.expect(END)
        return parsed

    def debug_record(self) -> tuple[str, list[ir.Metadata]]:
        kind = self.take()[1:]
        self.expect("(")
        operands = []
        while self.continues_until(")"):
            operands.append(self.metadata())
        return kind, operands

    def value_in_metadata(self) -> Value:
        type = self.type()
        if self.peek()[0] != "%":
            return self.constant(type)
        self.has_local_in_metadata = True
        return self._value(type)

    def _value(self, type: Type) -> Value:
        token = self.tokens[self.position]
        if type is METADATA:
            is_node = token[0] == "!" and token[1:].isdigit()
            if is_node and self.symbols is None and self.tokens[self.position - 1] == "metadata":
                self.position += 1
                return Hole(type, self.position - 1)
            return ir.MetadataAsValue(self.metadata())
        if token[0] not in "%@":
            return self._inline_asm() if token == "asm" else self.constant(type)
        self.position += 1
        if self.symbols is None:
            return Hole(type, self.position - 1)
        return self.symbols[token] if token[0] == "%" else self.source.globals[token]

    def _typed(self) -> Value:
        return self._value(self.type())

    def _typed_list(self, closer: str) -> list[Value]:
        values = []
        while self.continues_until(closer):
            values.append(self._typed())
        return values

    def _leading_operands(self) -> list[Value]:
        """Typed values and their commas, up to anything else."""
        values = [self._typed()]
        while self.peek() == "," and self.tokens[self.position + 1] != "align":
            self.position += 1
            if self.peek().isdigit():
                break
            values.append(self._typed())
        return values

    def _inline_asm(self) -> ir.InlineAsm:
        self.position += 1
        flags = self.words(_ASM_FLAGS)
        code = self.string()
        self.expect(",")
        return ir.InlineAsm(code, self.string(), flags)

    def _binary(self, form: Form) -> Parsed:
        left = self._typed()
        self.expect(",")
        return Parsed(ir.BinaryOp, left.type, form, [left, self._value(left.type)])

    def _compare(self, form: Form) -> Parsed:
        _, type, form, operands = self._binary(Form(form.opcode, form.flags, operation=self.take()))
        return Parsed(ir.Compare, with_lanes_of(type, I1), form, operands)

    def _cast(self, form: Form) -> Parsed:
        value = self._typed()
        self.expect("to")
        return Parsed(ir.Cast, self.type(), form, [value])

    def _plain(self, form: Form) -> Parsed:
        """An instruction that is just a list of typed operands."""
        operands = [] if self.accept("void") or self.peek() == END else self._leading_operands()
        cls, result_type = _PLAIN[form.opcode]
        return Parsed(cls, result_type(operands), form, operands)

    def _aggregate_access(self, form: Form) -> Parsed:
        operands = self._leading_operands()
        indices = tuple(map(int, self.tokens[self.position : -1 : 2]))
        self.position = len(self.tokens) - 1
        type, form = operands[0].type, form._replace(indices=indices)
        if form.opcode == "insertvalue":
            return Parsed(ir.InsertValue, type, form, operands)
        return Parsed(ir.ExtractValue, field_type(type, indices), form, operands)

    def _phi(self, form: Form) -> Parsed:
        type, operands = self.type(), []
        while self.continues_until(END):  # The steps are over the punctuation of `[ 1, %block ]`.
            self.position += 1
            operands.append(self._value(type))
            self.position += 1
            operands.append(self._value(LABEL))
            self.position += 1
        self.position -= 1
        return Parsed(ir.Phi, type, form, operands)

    def _va_arg(self, form: Form) -> Parsed:
        address = self._typed()
        self.expect(",")
        return Parsed(ir.VAArg, self.type(), form, [address])

    def _getelementptr(self, form: Form) -> Parsed:
        form = Form(form.opcode, form.flags, self.type())
        self.expect(",")
        operands = self._leading_operands()
        return Parsed(ir.GetElementPtr, address_type(operands), form, operands)

    def _alloca(self, form: Form) -> Parsed:
        flags, allocated = self.words(_ALLOCA_FLAGS), self.type()
        count: Value = ir.ConstantInt(I32, 1)
        align = space = 0
        while self.accept(","):
            if self.accept("align"):
                align = self.integer()
            elif self.peek() == "addrspace":
                space = self.address_space()
            else:
                count = self._typed()
        form = form._replace(flags=flags, subject_type=allocated, align=align)
        return Parsed(ir.Alloca, ir.PointerType(space), form, [count])

    def _access(self, form: Form) -> Parsed:
        opcode = form.opcode
        self.accept("atomic")
        flags = ("weak",) if self.accept("weak") else ()
        is_volatile = self.accept("volatile")
        operation = self.take() if opcode == "atomicrmw" else ""
        type: Type = VOID
        if opcode == "load":
            type = self.type()
            self.expect(",")
        operands = [] if opcode == "fence" else self._leading_operands()
        if opcode == "atomicrmw":
            type = operands[1].type
        elif opcode == "cmpxchg":
            type = ir.StructType([operands[1].type, I1])
        form = Form(
            opcode,
            flags,
            is_volatile=is_volatile,
            operation=operation,
            sync_scope=unquote(self.parenthesized()) if self.accept("syncscope") else "",
            ordering=self.one_of(_ORDERINGS),
            failure_ordering=self.one_of(_ORDERINGS),
            align=self.integer() if self.accept(",") and self.accept("align") else 0,
        )
        return Parsed(_ACCESSES[opcode], type, form, operands)

    def _switch(self, form: Form) -> Parsed:
        operands = [self._typed()]
        self.expect(",")
        if form.opcode == "switch":
            operands.append(self._typed())
        self.expect("[")
        cls = ir.Switch if form.opcode == "switch" else ir.IndirectBranch
        return Parsed(cls, VOID, form, operands + self._typed_list("]"))

    def _landingpad(self, form: Form) -> Parsed:
        type, clauses = self.type(), []
        flags = ("cleanup",) if self.accept("cleanup") else ()
        while self.accept("catch") or self.accept("filter"):
            clauses.append(self._typed())
        return Parsed(ir.LandingPad, type, form._replace(flags=flags), clauses)

    def _pad(self, form: Form) -> Parsed:
        self.expect("within")
        within = self._value(TOKEN)
        self.expect("[")
        listed = self._typed_list("]")
        if form.opcode != "catchswitch":
            return Parsed(ir.FuncletPad, TOKEN, form, [within, *listed])
        unwind = self._unwind_destination()
        form = form._replace(flags=("unwind",) * len(unwind))
        return Parsed(ir.CatchSwitch, TOKEN, form, [within, *unwind, *listed])

    def _pad_return(self, form: Form) -> Parsed:
        self.expect("from")
        pad = self._value(TOKEN)
        if self.accept("to"):
            return Parsed(ir.CatchReturn, VOID, form, [pad, self._typed()])
        return Parsed(ir.CleanupReturn, VOID, form, [pad, *self._unwind_destination()])

    def _unwind_destination(self) -> list[Value]:
        self.expect("unwind")
        return [] if self.accept("to") and self.accept("caller") else [self._typed()]

    def _call(self, form: Form) -> Parsed:
        convention, result_attributes = self.calling_convention(), self.attribute_set()
        space, type = self.address_space(), self.type()
        callee = self._value(ir.PointerType(space) if space else PTR)
        self.expect("(")
        arguments, types, argument_attributes = [], [], []
        while self.continues_until(")"):
            if not self.accept("..."):
                types.append(self.type())
                argument_attributes.append(self.attribute_set())
                arguments.append(self._value(types[-1]))
        if not isinstance(type, ir.FunctionType):
            type = ir.FunctionType(type, types)
        function_attributes = self.attribute_group()
        bundles, inputs = self._bundles()
        form = Form(
            form.opcode,
            form.flags,
            type,
            operation=form.operation,
            calling_convention=convention,
            attributes=ir.Attributes(
                function_attributes, result_attributes, tuple(argument_attributes)
            ),
            argument_count=len(arguments),
            bundles=bundles,
        )
        operands = [*arguments, *inputs, *self._destinations(), callee]
        return Parsed(_CALLS[form.opcode], type.return_type, form, operands)

    def _bundles(self) -> tuple[tuple[tuple[str, int], ...], list[Value]]:
        bundles, inputs = [], []
        if self.accept("["):
            while self.continues_until("]"):
                tag = self.string()
                self.expect("(")
                values = self._typed_list(")")
                bundles.append((tag, len(values)))
                inputs += values
        return tuple(bundles), inputs

    def _destinations(self) -> list[Value]:
        if not self.accept("to"):
            return []
        first = self._typed()
        return [first, *(self._typed_list("]") if self.accept("[") else self._unwind_destination())]


_CALLS: dict[str, type[Instruction]] = {"call": ir.Call, "invoke": ir.Invoke, "callbr": ir.CallBr}
_ACCESSES: dict[str, type[Instruction]] = {
    "load": ir.Load,
    "store": ir.Store,
    "atomicrmw": ir.AtomicRMW,
    "cmpxchg": ir.CmpXchg,
    "fence": ir.Fence,
}
_PLAIN: dict[str, tuple[type[Instruction], Callable[[list[Value]], Type]]] = {
    "ret": (ir.Return, lambda _: VOID),
    "br": (ir.Branch, lambda _: VOID),
    "resume": (ir.Resume, lambda _: VOID),
    "unreachable": (ir.Unreachable, lambda _: VOID),
    "fneg": (ir.UnaryOp, lambda operands: operands[0].type),
    "freeze": (ir.UnaryOp, lambda operands: operands[0].type),
    "select": (ir.Select, lambda operands: operands[1].type),
    "extractelement": (ir.ExtractElement, lambda operands: operands[0].type.scalar),
    "insertelement": (ir.InsertElement, lambda operands: operands[0].type),
    "shufflevector": (
        ir.ShuffleVector,
        lambda operands: with_lanes_of(operands[2].type, operands[0].type.scalar),
    ),
}
_GRAMMAR: dict[str, Callable[[InstructionParser, Form], Parsed]] = {
    **dict.fromkeys(BINARY_OPCODES, InstructionParser._binary),
    **dict.fromkeys(CAST_OPCODES, InstructionParser._cast),
    **dict.fromkeys(_PLAIN, InstructionParser._plain),
    **dict.fromkeys(_ACCESSES, InstructionParser._access),
    **dict.fromkeys(_CALLS, InstructionParser._call),
    **dict.fromkeys(("icmp", "fcmp"), InstructionParser._compare),
    **dict.fromkeys(("extractvalue", "insertvalue"), InstructionParser._aggregate_access),
    **dict.fromkeys(("switch", "indirectbr"), InstructionParser._switch),
    **dict.fromkeys(("catchpad", "cleanuppad", "catchswitch"), InstructionParser._pad),
    **dict.fromkeys(("catchret", "cleanupret"), InstructionParser._pad_return),
    "phi": InstructionParser._phi,
    "va_arg": InstructionParser._va_arg,
    "getelementptr": InstructionParser._getelementptr,
    "alloca": InstructionParser._alloca,
    "landingpad": InstructionParser._landingpad,
}
