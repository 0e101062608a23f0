"""Infer the pointee types of the values that the passes created or changed.

What the user wrote keeps its types. Anything else starts with a type variable for each pointee,
which the rules of typed IR then bind, as in `load T, T* %p`. A rule that cannot hold would need a
`bitcast` instruction that the module lacks, so the change is unwritable. Constants never conflict,
because LLVM 22 folds a pointer `bitcast` of a constant away. A variable that no rule binds gets its
preferred type, or else `i8`.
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
    HeaderFields,
    InstructionFields,
    Scanner,
    TypeExpr,
    TypeVariable,
    UserText,
    resolved,
    result_of,
    show,
    structure,
    unify,
)
from optpy.ir.instructions.operations import CAST_OPCODES
from optpy.support.caching import cached_property

_Rule = Callable[[TypeExpr], None]
_MMX = ir.VectorType(ir.I64, 1)


class Inference:
    def __init__(
        self, user: UserText, source: Source, names: Names, bodies: dict[ir.Function, Body]
    ) -> None:
        self.user, self.source, self.names, self._bodies = user, source, names, bodies
        self._tys: dict[ir.Value, TypeExpr] = {}
        self._value_types: dict[ir.GlobalValue, TypeExpr] = {}
        self._numbered: dict[ir.Type, TypeVariable] = {}
        self.new_structs: dict[str, TypeExpr] = {}
        # The globals whose headers have changed in a way that may affect their types.
        self.retypable: set[ir.GlobalValue] = set()
        # The types that the user wrote are preferred first, then those that spare a constant a
        # cast.
        self._preferences: list[tuple[TypeExpr, TypeExpr]] = []
        self._constants: list[tuple[ir.Value, TypeExpr]] = []
        self._postponed: list[Callable[[], None]] = []

    def fresh(self, type: ir.Type) -> TypeExpr:
        if isinstance(type, ir.PointerType):
            return self.pointer(TypeVariable(), type)
        if isinstance(type, ir.NamedStructType):
            return self._named_struct(type)
        if isinstance(type, ir.StructType):
            return ("<{" if type.is_packed else "{", *map(self.fresh, type.elements))
        if isinstance(type, ir.ArrayType):
            return ("[", str(type.count), self.fresh(type.element))
        if isinstance(type, ir.VectorType):
            if type is _MMX and self._has_mmx:
                return TypeVariable("x86_mmx")
            return ("<", "vscale x " * type.is_scalable + str(type.count), self.fresh(type.element))
        if isinstance(type, ir.FunctionType):
            return ("(", "..." * type.is_vararg, *map(self.fresh, type.contained))
        return str(type)

    @cached_property
    def _has_mmx(self) -> bool:
        return "x86_mmx" in self.user.text

    def _named_struct(self, type: ir.NamedStructType) -> TypeExpr:
        name = str(type)
        if name[1].isdigit():  # LLVM has renumbered the unnamed structs.
            return self._numbered.setdefault(type, TypeVariable(name))
        if name not in self.user.indices and name not in self.new_structs:
            self.new_structs[name] = "opaque"
            if not type.is_opaque:
                self.new_structs[name] = self.fresh(ir.StructType(type.elements, type.is_packed))
                self.user.define(name, self.new_structs[name])
        return name

    def pointer(self, pointee: TypeExpr, type: ir.Type) -> TypeExpr:
        """A pointer in the address space of `type`, or a vector of them if that is a vector."""
        if isinstance(type, ir.VectorType):
            return (*structure(self.fresh(type))[:2], self.pointer(pointee, type.element))
        assert isinstance(type, ir.PointerType)
        space = str(type.address_space)
        return ("*", space, pointee) if self.user.is_typed else ("ptr", space)

    def of(self, value: ir.Value) -> TypeExpr:
        """The type of a value. Each use of a constant gets a fresh one; see also `pointer_to`."""
        if not isinstance(value, ir.Local):
            return self.fresh(value.type)
        if value not in self._tys:
            ty = self._tys[value] = self.fresh(value.type)
            written = self._written_type(value)
            if written is not None and _has_fixed_type(value):
                unify(ty, written)
            elif written is not None:
                self.prefer(ty, written)
        return self._tys[value]

    def _written_type(self, value: ir.Local) -> TypeExpr | None:
        function = value.function
        if function not in self.names.keys:
            return None
        if isinstance(value, ir.Argument) and value.origin is not None:
            parameters = self.user.header(self.names.keys[function]).parameters
            return parameters[value.origin].type if value.origin < len(parameters) else None
        body = self._bodies.get(function)
        if not isinstance(value, ir.Instruction) or body is None or value.origin is None:
            return None
        written = body.instructions.get(value.origin)
        if written is None or value.type.is_integer or value.type is ir.VOID:
            return None
        if value._text is None and isinstance(value, ir.CallBase):
            before = InstructionFields(Scanner(body.lines[value.origin]))
            if show(result_of(before.fields[0].type)) != str(value.type):
                return None
        return self._result(self.user.instruction(written[1]), value.type)

    def _result(self, written: InstructionFields, type: ir.Type) -> TypeExpr | None:
        opcode, fields = written.opcode, written.fields
        if type is ir.TOKEN:
            return None
        first: TypeExpr | None = fields[0].type
        if opcode in CALLS:
            return result_of(fields[0].type)
        if opcode in CAST_OPCODES or opcode in ("va_arg", "select", "atomicrmw"):
            return fields[-1].type
        if opcode == "cmpxchg":
            return ("{", fields[1].type, "i1")
        if opcode == "shufflevector":
            return (*structure(self.fresh(type))[:2], structure(fields[0].type)[2])
        indices = {
            "getelementptr": [_index(field.value) for field in fields[3:]],
            "extractvalue": map(_index, written.template()[-1].split(",")[1:]),
            "extractelement": [0],
        }
        for index in indices.get(opcode, ()):
            first = first and self.user.element(first, index)
        if first is not None and opcode in ("alloca", "getelementptr"):
            return self.pointer(first, type)
        return None if opcode in ("icmp", "fcmp") else first

    def pointer_to(self, value: ir.GlobalValue) -> TypeExpr:
        return self.pointer(self.value_type(value), value.type)

    def value_type(self, value: ir.GlobalValue) -> TypeExpr:
        """The value type of a global, which is what it points to."""
        if value not in self._value_types:
            find = self._function_type if isinstance(value, ir.Function) else self._variable_type
            self._value_types[value] = find(value)
        return self._value_types[value]

    def written_value_type(self, key: str) -> TypeExpr:
        written = self.user.header(key)
        if written.kind not in ("define", "declare"):
            return written.subject.type
        parameters = [parameter.type for parameter in written.parameters]
        return ("(", "..." * written.is_vararg, written.subject.type, *parameters)

    def _function_type(self, function: ir.GlobalValue) -> TypeExpr:
        assert isinstance(function, ir.Function)
        key = self.names.keys.get(function)
        if key is not None and (function not in self.retypable or function.is_intrinsic):
            return self.written_value_type(key)
        result = self.fresh(function.return_type)
        if key is not None and self._type_before(function) == str(function.return_type):
            unify(result, self.user.header(key).subject.type)
        variadic = "..." * function.function_type.is_vararg
        ty = ("(", variadic, result, *map(self.of, function.arguments))
        if function.is_intrinsic:
            show(ty)  # Its name will say `p0i8`.
        return ty

    def _variable_type(self, value: ir.GlobalValue) -> TypeExpr:
        key = self.names.keys.get(value)
        if key is not None and value not in self.retypable:
            return self.written_value_type(key)
        type, ty = value.value_type, self.fresh(value.value_type)
        if key is not None:
            before, written = self._type_before(value), self.written_value_type(key)
            if before == str(type):
                unify(ty, written)
                return ty
            if isinstance(type, ir.ArrayType) and before.partition(" x ")[2] == f"{type.element}]":
                unify(structure(ty)[2], structure(written)[2])
        if isinstance(value, ir.GlobalVariable) and value.initializer is not None:
            self.prefer_uncast(value.initializer, ty)
        elif isinstance(value, ir.GlobalAlias):
            self.prefer_uncast(value.aliasee, self.pointer(ty, value.type))
        return ty

    def _type_before(self, value: ir.GlobalValue) -> str:
        return show(HeaderFields(Scanner(self.source.lines[value])).subject.type)

    def prefer(self, ty: TypeExpr, wanted: TypeExpr) -> None:
        self._preferences.append((ty, wanted))

    def prefer_uncast(self, constant: ir.Value, ty: TypeExpr) -> None:
        self._constants.append((constant, ty))

    def solve(self) -> None:
        """Apply the preferences that the rules allow, in the order in which they were made."""
        while self._preferences or self._constants or self._postponed:
            preferences, self._preferences = self._preferences, []
            for ty, wanted in preferences:
                unify(ty, wanted)
            postponed, self._postponed = self._postponed, []
            for rule in postponed:
                rule()
            constants, self._constants = self._constants, []
            for constant, ty in constants:
                self._avoid_cast(constant, ty)

    def _avoid_cast(self, constant: ir.Value, ty: TypeExpr) -> None:
        if isinstance(constant, ir.GlobalValue):
            unify(ty, self.pointer_to(constant))
        elif isinstance(constant, ir.ConstantAggregate):
            for index, element in enumerate(constant.operands):
                if element._users is not None and (inner := self.user.element(ty, index)):
                    self._avoid_cast(element, inner)

    def element_type(self, aggregate: TypeExpr, indices: Sequence[int]) -> TypeExpr:
        ty: TypeExpr | None = aggregate
        for index in indices:
            if ty is not None and isinstance(resolved(ty), TypeVariable):
                show(ty)
            ty = ty and self.user.element(ty, index)
        if ty is None:
            raise Unwritable(f"the fields of {show(aggregate)} are not in the input")
        return ty

    def apply_rules(
        self, instruction: ir.Instruction, operands: list[TypeExpr], subject: TypeExpr
    ) -> None:
        """Constrain the types. `subject` is the allocated, source element or function type."""

        def require(*pairs: tuple[TypeExpr, TypeExpr]) -> None:
            for first, second in pairs:
                if not unify(first, second):
                    raise conflict(instruction, first, second)

        def address(index: int, pointee: TypeExpr) -> tuple[TypeExpr, TypeExpr]:
            return operands[index], self.pointer(pointee, instruction.operands[index].type)

        def with_element(aggregate: TypeExpr, indices: Sequence[int], rule: _Rule) -> None:
            if isinstance(resolved(aggregate), TypeVariable):
                self._postponed.append(lambda: rule(self.element_type(aggregate, indices)))
            else:
                rule(self.element_type(aggregate, indices))

        opcode, result, type = instruction.opcode, self.of(instruction), instruction.type
        if isinstance(instruction, ir.CallBase):
            signature = structure(subject)
            passed = zip(signature[3:], operands, strict=False)
            require((signature[2], result), *passed, address(-1, subject))
        elif opcode == "load":
            require(address(0, result))
        elif opcode == "store":
            require(address(1, operands[0]))
        elif opcode == "alloca":
            require((result, self.pointer(subject, type)))
        elif opcode == "getelementptr":
            require(address(0, subject))
            indices = constant_indices(instruction.operands[2:])
            with_element(subject, indices, lambda ty: require((result, self.pointer(ty, type))))
        elif isinstance(instruction, ir.ExtractValue):
            with_element(operands[0], instruction.indices, lambda ty: require((result, ty)))
        elif isinstance(instruction, ir.InsertValue):
            require((result, operands[0]))
            with_element(result, instruction.indices, lambda ty: require((operands[1], ty)))
        elif opcode == "ret" and operands:
            assert instruction.function is not None
            require((operands[0], structure(self.value_type(instruction.function))[2]))
        elif opcode == "atomicrmw":
            require(address(0, operands[1]), (result, operands[1]))
        elif opcode == "cmpxchg":
            require(address(0, operands[1]), (operands[1], operands[2]))
            require((result, ("{", operands[1], "i1")))
        elif opcode == "icmp":
            require((operands[0], operands[1]))
        elif opcode in ("phi", "select", "freeze"):
            values = operands[::2] if opcode == "phi" else operands[-2:]
            require(*[(result, value) for value in values])
        elif opcode == "extractelement":
            require((result, self.element_type(operands[0], [0])))
        elif opcode == "insertelement":
            require((result, operands[0]), (operands[1], self.element_type(result, [0])))
        elif opcode == "shufflevector":
            require((operands[0], operands[1]))
            require((self.element_type(result, [0]), self.element_type(operands[0], [0])))


def conflict(instruction: ir.Instruction, first: TypeExpr, second: TypeExpr) -> Unwritable:
    assert instruction.function is not None
    return Unwritable(
        f"`{instruction.summary()}` in {instruction.function.reference()} "
        f"would need a cast between the input's {show(first)} and {show(second)}"
    )


def constant_indices(indices: Sequence[ir.Value]) -> list[int]:
    """Only an index into a struct affects the type, and it is a constant or a splat of one."""
    scalars = [
        each.operands[0] if isinstance(each, ir.CompoundConstant) else each for each in indices
    ]
    return [each.unsigned if isinstance(each, ir.ConstantInt) else 0 for each in scalars]


def _index(text: str) -> int:
    number = text.strip(" >)\n").rpartition(" ")[2]
    return int(number) if number.isdigit() else 0


def _has_fixed_type(value: ir.Local) -> bool:
    """Whether a line that we leave as it is states the type of this value."""
    if not isinstance(value, ir.Instruction) or value._text is not None:
        return True
    others = [*value.users(), *value.debug_users()]
    return any(getattr(other, "_text", None) is not None for other in others)
