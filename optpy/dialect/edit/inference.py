"""The pointee types of what the passes made or changed.

What the user wrote has the types that it was written with. Anything else starts with unknown
pointees, which the rules of typed IR then settle: `load T, T* %p`. A rule that cannot hold would
need a `bitcast` instruction that the module lacks, so the change is unwritable. Constants never
conflict, because a `bitcast` of a constant is that constant to LLVM 22. What the rules leave open
follows our wishes, and is `i8` if there are none.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from optpy import ir
from optpy.asm.read import Source
from optpy.dialect import Unwritable
from optpy.dialect.edit.bodies import Body
from optpy.dialect.edit.names import Names
from optpy.dialect.text import (
    CALLS,
    HeaderParts,
    InstructionParts,
    Scanner,
    TypeTerm,
    Unknown,
    UserText,
    resolved,
    result_of,
    show,
    structure,
    unify,
)
from optpy.ir.operations import CAST_OPCODES
from optpy.support.caching import cached_property

_MMX = ir.VectorType(ir.I64, 1)


class Inference:
    def __init__(
        self, user: UserText, source: Source, names: Names, bodies: dict[ir.Function, Body]
    ) -> None:
        self._user, self._source, self._names, self._bodies = user, source, names, bodies
        self._terms: dict[ir.Value, TypeTerm] = {}
        self._contents: dict[ir.GlobalValue, TypeTerm] = {}
        self._numbered: dict[ir.Type, Unknown] = {}
        self.new_structs: dict[str, TypeTerm] = {}
        # The globals whose lines have changed in a way that may concern their types.
        self.retypable: set[ir.GlobalValue] = set()
        # First the types that the user wrote, and then those that constants have by nature.
        self._wishes: list[tuple[TypeTerm, TypeTerm]] = []
        self._constants: list[tuple[ir.Value, TypeTerm]] = []
        self._postponed: list[Callable[[], None]] = []

    def fresh(self, type: ir.Type) -> TypeTerm:
        if isinstance(type, ir.PointerType):
            return self.pointer(Unknown(), type)
        if isinstance(type, ir.NamedStructType):
            return self._named_struct(type)
        if isinstance(type, ir.StructType):
            return ("<{" if type.is_packed else "{", *map(self.fresh, type.elements))
        if isinstance(type, ir.ArrayType):
            return ("[", str(type.count), self.fresh(type.element))
        if isinstance(type, ir.VectorType):
            if type is _MMX and self._has_mmx:
                return Unknown("x86_mmx")
            return ("<", "vscale x " * type.is_scalable + str(type.count), self.fresh(type.element))
        if isinstance(type, ir.FunctionType):
            return ("(", "..." * type.is_vararg, *map(self.fresh, type.contained))
        return str(type)

    @cached_property
    def _has_mmx(self) -> bool:
        return "x86_mmx" in self._user.text

    def _named_struct(self, type: ir.NamedStructType) -> TypeTerm:
        name = str(type)
        if name[1].isdigit():  # LLVM has numbered these anew.
            return self._numbered.setdefault(type, Unknown(name))
        if name not in self._user.places and name not in self.new_structs:
            self.new_structs[name] = "opaque"
            if not type.is_opaque:
                self.new_structs[name] = self.fresh(ir.StructType(type.elements, type.is_packed))
                self._user.define(name, self.new_structs[name])
        return name

    def pointer(self, pointee: TypeTerm, type: ir.Type) -> TypeTerm:
        """A pointer in the address space of `type`, or a vector of them if that is a vector."""
        if isinstance(type, ir.VectorType):
            return (*structure(self.fresh(type))[:2], self.pointer(pointee, type.element))
        assert isinstance(type, ir.PointerType)
        space = str(type.address_space)
        return ("*", space, pointee) if self._user.is_typed else ("ptr", space)

    def of(self, value: ir.Value) -> TypeTerm:
        """Each use of a constant has a type of its own. For a global, see `natural`."""
        if not isinstance(value, ir.Local):
            return self.fresh(value.type)
        if value not in self._terms:
            term = self._terms[value] = self.fresh(value.type)
            written = self._written(value)
            if written is not None and _is_spelled_elsewhere(value):
                unify(term, written)
            elif written is not None:
                self.wish(term, written)
        return self._terms[value]

    def _written(self, value: ir.Local) -> TypeTerm | None:
        function = value.function
        if function not in self._names.keys:
            return None
        if isinstance(value, ir.Argument) and value.origin is not None:
            parameters = self._user.header(self._names.keys[function]).parameters
            return parameters[value.origin].type if value.origin < len(parameters) else None
        body = self._bodies.get(function)
        if not isinstance(value, ir.Instruction) or body is None or value.origin is None:
            return None
        own = body.instructions.get(value.origin)
        if own is None or value.type.is_integer or value.type is ir.VOID:
            return None
        if value._text is None and isinstance(value, ir.CallBase):
            before = InstructionParts(Scanner(body.lines[value.origin]))
            if show(result_of(before.slots[0].type)) != str(value.type):
                return None
        return self._result(self._user.instruction(own[1]), value.type)

    def _result(self, own: InstructionParts, type: ir.Type) -> TypeTerm | None:
        opcode, slots = own.opcode, own.slots
        if type is ir.TOKEN:
            return None
        first: TypeTerm | None = slots[0].type
        if opcode in CALLS:
            return result_of(slots[0].type)
        if opcode in CAST_OPCODES or opcode in ("va_arg", "select", "atomicrmw"):
            return slots[-1].type
        if opcode == "cmpxchg":
            return ("{", slots[1].type, "i1")
        if opcode == "shufflevector":
            return (*structure(self.fresh(type))[:2], structure(slots[0].type)[2])
        indices = {
            "getelementptr": [_index(slot.value) for slot in slots[3:]],
            "extractvalue": map(_index, own.skeleton()[-1].split(",")[1:]),
            "extractelement": [0],
        }
        for index in indices.get(opcode, ()):
            first = first and self._user.element(first, index)
        if first is not None and opcode in ("alloca", "getelementptr"):
            return self.pointer(first, type)
        return None if opcode in ("icmp", "fcmp") else first

    def natural(self, value: ir.GlobalValue) -> TypeTerm:
        return self.pointer(self.content(value), value.type)

    def content(self, value: ir.GlobalValue) -> TypeTerm:
        """What a global points to."""
        if value not in self._contents:
            is_function = isinstance(value, ir.Function)
            find = self._function_type if is_function else self._value_type
            self._contents[value] = find(value)
        return self._contents[value]

    def own_content(self, key: str) -> TypeTerm:
        own = self._user.header(key)
        if own.kind not in ("define", "declare"):
            return own.subject.type
        parameters = [parameter.type for parameter in own.parameters]
        return ("(", "..." * own.is_vararg, own.subject.type, *parameters)

    def _function_type(self, function: ir.GlobalValue) -> TypeTerm:
        assert isinstance(function, ir.Function)
        key = self._names.keys.get(function)
        if key is not None and (function not in self.retypable or function.is_intrinsic):
            return self.own_content(key)
        result = self.fresh(function.return_type)
        if key is not None and self._type_before(function) == str(function.return_type):
            unify(result, self._user.header(key).subject.type)
        variadic = "..." * function.function_type.is_vararg
        term = ("(", variadic, result, *map(self.of, function.arguments))
        if function.is_intrinsic:
            show(term)  # Its name will say `p0i8`.
        return term

    def _value_type(self, value: ir.GlobalValue) -> TypeTerm:
        key = self._names.keys.get(value)
        if key is not None and value not in self.retypable:
            return self.own_content(key)
        type, term = value.value_type, self.fresh(value.value_type)
        if key is not None:
            before, own = self._type_before(value), self.own_content(key)
            if before == str(type):
                unify(term, own)
                return term
            if isinstance(type, ir.ArrayType) and before.partition(" x ")[2] == f"{type.element}]":
                unify(structure(term)[2], structure(own)[2])
        if isinstance(value, ir.GlobalVariable) and value.initializer is not None:
            self.wish_natural(value.initializer, term)
        elif isinstance(value, ir.GlobalAlias):
            self.wish_natural(value.aliasee, self.pointer(term, value.type))
        return term

    def _type_before(self, value: ir.GlobalValue) -> str:
        return show(HeaderParts(Scanner(self._source.lines[value])).subject.type)

    def wish(self, term: TypeTerm, wanted: TypeTerm) -> None:
        self._wishes.append((term, wanted))

    def wish_natural(self, constant: ir.Value, term: TypeTerm) -> None:
        self._constants.append((constant, term))

    def settle(self) -> None:
        """Grant the wishes that the rules allow, in the order in which they were made."""
        while self._wishes or self._constants or self._postponed:
            wishes, self._wishes = self._wishes, []
            for term, wanted in wishes:
                unify(term, wanted)
            postponed, self._postponed = self._postponed, []
            for rule in postponed:
                rule()
            constants, self._constants = self._constants, []
            for constant, term in constants:
                self._follow_nature(constant, term)

    def _follow_nature(self, constant: ir.Value, term: TypeTerm) -> None:
        if isinstance(constant, ir.GlobalValue):
            unify(term, self.natural(constant))
        elif isinstance(constant, ir.ConstantAggregate):
            for index, element in enumerate(constant.operands):
                if element._users is not None and (field := self._user.element(term, index)):
                    self._follow_nature(element, field)

    def field(self, aggregate: TypeTerm, indices: Sequence[int]) -> TypeTerm:
        term: TypeTerm | None = aggregate
        for index in indices:
            if term is not None and isinstance(resolved(term), Unknown):
                show(term)
            term = term and self._user.element(term, index)
        if term is None:
            raise Unwritable(f"the fields of {show(aggregate)} are not in the input")
        return term

    def apply_rules(
        self, instruction: ir.Instruction, operands: list[TypeTerm], subject: TypeTerm
    ) -> None:
        """`subject` is what is allocated, indexed or called."""

        def demand(*pairs: tuple[TypeTerm, TypeTerm]) -> None:
            for first, second in pairs:
                if not unify(first, second):
                    raise conflict(instruction, first, second)

        def address(index: int, pointee: TypeTerm) -> tuple[TypeTerm, TypeTerm]:
            return operands[index], self.pointer(pointee, instruction.operands[index].type)

        def with_field(
            aggregate: TypeTerm, indices: Sequence[int], rule: Callable[[TypeTerm], None]
        ) -> None:
            if isinstance(resolved(aggregate), Unknown):
                self._postponed.append(lambda: rule(self.field(aggregate, indices)))
            else:
                rule(self.field(aggregate, indices))

        opcode, result, type = instruction.opcode, self.of(instruction), instruction.type
        if isinstance(instruction, ir.CallBase):
            signature = structure(subject)
            passed = zip(signature[3:], operands, strict=False)
            demand((signature[2], result), *passed, address(-1, subject))
        elif opcode == "load":
            demand(address(0, result))
        elif opcode == "store":
            demand(address(1, operands[0]))
        elif opcode == "alloca":
            demand((result, self.pointer(subject, type)))
        elif opcode == "getelementptr":
            demand(address(0, subject))
            indices = constant_indices(instruction.operands[2:])
            with_field(subject, indices, lambda field: demand((result, self.pointer(field, type))))
        elif isinstance(instruction, ir.ExtractValue):
            with_field(operands[0], instruction.indices, lambda field: demand((result, field)))
        elif isinstance(instruction, ir.InsertValue):
            demand((result, operands[0]))
            with_field(result, instruction.indices, lambda field: demand((operands[1], field)))
        elif opcode == "ret" and operands:
            assert instruction.function is not None
            demand((operands[0], structure(self.content(instruction.function))[2]))
        elif opcode == "atomicrmw":
            demand(address(0, operands[1]), (result, operands[1]))
        elif opcode == "cmpxchg":
            demand(address(0, operands[1]), (operands[1], operands[2]))
            demand((result, ("{", operands[1], "i1")))
        elif opcode == "icmp":
            demand((operands[0], operands[1]))
        elif opcode in ("phi", "select", "freeze"):
            values = operands[::2] if opcode == "phi" else operands[-2:]
            demand(*[(result, value) for value in values])
        elif opcode == "extractelement":
            demand((result, self.field(operands[0], [0])))
        elif opcode == "insertelement":
            demand((result, operands[0]), (operands[1], self.field(result, [0])))
        elif opcode == "shufflevector":
            demand((operands[0], operands[1]))
            demand((self.field(result, [0]), self.field(operands[0], [0])))


def conflict(instruction: ir.Instruction, first: TypeTerm, second: TypeTerm) -> Unwritable:
    assert instruction.function is not None
    return Unwritable(
        f"`{instruction.summary()}` in {instruction.function.reference()} "
        f"would need a cast between the input's {show(first)} and {show(second)}"
    )


def constant_indices(indices: Sequence[ir.Value]) -> list[int]:
    """Only a struct cares which index it is, and its index is a constant or a splat of one."""
    scalars = [
        each.operands[0] if isinstance(each, ir.CompoundConstant) else each for each in indices
    ]
    return [each.unsigned if isinstance(each, ir.ConstantInt) else 0 for each in scalars]


def _index(text: str) -> int:
    number = text.strip(" >)\n").rpartition(" ")[2]
    return int(number) if number.isdigit() else 0


def _is_spelled_elsewhere(value: ir.Local) -> bool:
    """Whether a line that we leave as it is states the type of this value."""
    if not isinstance(value, ir.Instruction) or value._text is not None:
        return True
    others = [*value.users(), *value.debug_users()]
    return any(getattr(other, "_text", None) is not None for other in others)
