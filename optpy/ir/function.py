"""Functions and their arguments."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, cast

from optpy.errors import IRError
from optpy.ir.attributes import Attributes, AttributeSet
from optpy.ir.block import Block
from optpy.ir.checks import expect
from optpy.ir.constants import BlockAddress, CompoundConstant, Constant, ConstantExpr, ConstantInt
from optpy.ir.fields import Field
from optpy.ir.globals import GlobalObject, Header
from optpy.ir.lazy import printer
from optpy.ir.metadata import values_in_metadata
from optpy.ir.names import spell
from optpy.ir.types import I32, FunctionType, Type
from optpy.ir.values import Local, User, Value, update_metadata_uses

if TYPE_CHECKING:
    from optpy.ir.instructions.instruction import Instruction

OPERAND_ROLES = ("prefix", "prologue", "personality")


class Argument(Local):
    """A parameter of a function. `Function.set_signature` adds and removes them."""

    __slots__ = ("_index", "_origin", "_parent", "_spelling")

    def __init__(self, type: Type, parent: Function, index: int) -> None:
        self._type = type
        self._parent = parent
        self._index = index
        self._origin: int | None = None
        self._spelling = ""
        self._users = {}
        self._metadata_users = None

    @property
    def parent(self) -> Function:
        """The function that it belongs to."""
        return self._parent

    @property
    def index(self) -> int:
        """Its position among the function's arguments."""
        return self._index

    @property
    def origin(self) -> int | None:
        """Its position in the function as that was read; None for a new argument."""
        return self._origin

    @property
    def function(self) -> Function:
        """The function that it belongs to."""
        return self.parent

    @property
    def attributes(self) -> AttributeSet:
        """Its attributes, such as `noundef`. Assign a changed copy to edit them."""
        return self._parent.attributes.parameter(self._index)

    @attributes.setter
    def attributes(self, attributes: AttributeSet) -> None:
        if self._is_erased:
            raise IRError("the argument has been removed from its function")
        self.parent.attributes = self.parent.attributes.with_parameter(self.index, attributes)

    @property
    def is_used(self) -> bool:
        """Whether an instruction has it as an operand."""
        function, loader = self.parent, self.parent._loader
        if function._is_body_text and loader:
            if any(loader.scan_users(self, function)):
                return True
            loader.open_lines(function, self._spelling)
        return bool(self._users)

    @property
    def _is_erased(self) -> bool:
        return self not in self._parent._arguments[self._index : self._index + 1]

    def _open_users(self) -> None:
        self.parent._open_body()

    def _touch(self) -> None:
        self.parent._touch()


class Function(GlobalObject):
    """A function, with its arguments and blocks.

    A function without blocks is a declaration.
    """

    __slots__ = (
        "_arguments",
        "_cfg_revision",
        "_display_numbers",
        "_edited_blocks",
        "_first",
        "_is_body_edited",
        "_is_body_text",
        "_last",
        "_last_suffix",
        "_needs_numbering",
        "_symbols",
    )
    attributes = Field[Attributes](
        "attributes", "Its attributes. They are immutable, so assign a changed copy."
    )
    calling_convention = Field[str](
        "calling_convention", "As LLVM spells it, such as `fastcc`; empty for the C convention."
    )
    gc = Field[str]("gc", "The name of its garbage collector, or empty.")

    def __init__(
        self,
        name: str,
        function_type: FunctionType,
        *,
        linkage: str = "external",
        address_space: int = 0,
    ) -> None:
        expect(function_type, FunctionType, "the type of a function")
        super().__init__(name, Header(function_type), linkage, address_space)
        self._start_empty()
        types = function_type.parameters
        self._arguments = tuple(Argument(type, self, index) for index, type in enumerate(types))
        self._needs_numbering = True

    def _start_empty(self) -> None:
        self._first: Block | None = None
        self._last: Block | None = None
        self._is_body_text = False
        self._is_body_edited = False
        # The other blocks still have the text that they were read from. None if that is not known.
        self._edited_blocks: set[Block] | None = set()
        # Set once the numbers that unnamed values were read with no longer ascend.
        self._needs_numbering = False
        self._symbols: dict[str, Local] = {}
        self._last_suffix = 0
        self._cfg_revision = 0
        # The printer keeps here the numbers that `repr` has given to new, unnamed values.
        self._display_numbers: object = None

    @property
    def cfg_revision(self) -> int:
        """A number that grows when a block or an edge is added or removed, and only then.

        Replacing a terminator counts as removing its edges and adding the new one's.
        """
        return self._cfg_revision

    @property
    def function_type(self) -> FunctionType:
        """Its signature. `type` is that of the pointer to it."""
        return (self._header or self._form).value_type  # type: ignore[return-value]

    @property
    def return_type(self) -> Type:
        """The type of its result."""
        return self.function_type.return_type

    @property
    def arguments(self) -> tuple[Argument, ...]:
        """Its parameters, as values."""
        _ = self._form
        return self._arguments

    @property
    def is_declaration(self) -> bool:
        """Whether it has no body."""
        return self._first is None and not self._is_body_text

    @property
    def has_exact_definition(self) -> bool:
        """Whether this body is the one that every call will run, as it stands."""
        # A `builtin` call of a replaced `operator delete` may still act as the library's does.
        return super().has_exact_definition and "nobuiltin" not in self.attributes.function

    @property
    def is_intrinsic(self) -> bool:
        """Whether its name starts with `llvm.`."""
        return self._spelling.startswith(("@llvm.", '@"llvm.'))

    @property
    def personality(self) -> Constant | None:
        """The routine that handles exceptions for it, if any."""
        return self._operand("personality")

    @personality.setter
    def personality(self, value: Constant | None) -> None:
        self._set_operand("personality", value)

    @property
    def prefix_data(self) -> Constant | None:
        """The constant that is placed just before its entry point, if any."""
        return self._operand("prefix")

    @prefix_data.setter
    def prefix_data(self, value: Constant | None) -> None:
        self._set_operand("prefix", value)

    @property
    def prologue_data(self) -> Constant | None:
        """The constant that is placed at its entry point, if any."""
        return self._operand("prologue")

    @prologue_data.setter
    def prologue_data(self, value: Constant | None) -> None:
        self._set_operand("prologue", value)

    @property
    def entry(self) -> Block:
        """The first block. Raises `IRError` for a declaration."""
        self._open_body()
        if self._first is None:
            raise IRError(f"{self._spelling} is only declared")
        return self._first

    @property
    def blocks(self) -> list[Block]:
        """Its blocks in order, in a list of your own."""
        self._open_body()
        found = []
        block = self._first
        while block is not None:
            found.append(block)
            block = block._next
        return found

    def instructions(self) -> list[Instruction]:
        """The instructions of all its blocks in order, in a list of your own."""
        return [instruction for block in self.blocks for instruction in block.instructions()]

    def may_contain(self, opcode: str) -> bool:
        """False only if no instruction has this opcode. It does not read an unopened body."""
        if self._is_body_text and self._loader is not None:
            return self._loader.body_contains(self, f" {opcode}")
        return any(instruction.opcode == opcode for instruction in self.instructions())

    def may_attach(self, kind: str) -> bool:
        """False only if no instruction has this attachment. It does not read an unopened body."""
        if self._loader is not None and not self._is_body_edited and not self.is_declaration:
            return self._loader.body_attaches(self, kind)
        return any(instruction.get_metadata(kind) for instruction in self.instructions())

    def add_block(self, name: str = "", *, after: Block | None = None) -> Block:
        """A new, empty block, at the end unless `after` says where."""
        self._refuse_if_stale()
        if after is not None and expect(after, Block, "`after`").parent is not self:
            raise IRError(f"{after.reference()} is not a block of {self.reference()}")
        self._open_body()
        if self._first is None:
            self._touch()
            self._needs_numbering = True
        block = Block(name)
        block._parent = self
        block._previous = after or self._last
        if block.previous is None:
            self._first = block
        else:
            block._next, block.previous._next = block.previous.next, block
        if block.next is None:
            self._last = block
        else:
            block.next._previous = block
        self._register(block)
        self._cfg_revision += 1
        self._touch_body()
        return block

    def set_signature(
        self, return_type: Type, arguments: Sequence[Argument | Type], is_vararg: bool = False
    ) -> None:
        """Change the type alone. `optpy.transforms.change_signature` also changes the calls.

        A type among `arguments` makes a new one. Arguments that are left out must have no uses.
        """
        self._refuse_if_stale()
        types = [given.type if isinstance(given, Argument) else given for given in arguments]
        new_type = FunctionType(return_type, types, is_vararg)
        listed = set(arguments)
        dropped = [argument for argument in self.arguments if argument not in listed]
        old = [given.index for given in arguments if isinstance(given, Argument)]
        is_rearranged = len(old) < len(arguments) or old != sorted(old)
        if is_rearranged or any(argument.is_used for argument in dropped):
            self._open_body()
        elif self._loader is not None:
            self._loader.open_lines(self, "")  # The body's text must keep its old numbering.
        for argument in dropped:
            argument._refuse_if_used()
        for argument in dropped:
            argument._replace_metadata_uses(None)
            self._unregister(argument)
        # LLVM makes a new function for a new type, and so counts the suffixes of names afresh.
        self._last_suffix = 0
        self._needs_numbering |= is_rearranged
        self._arguments = tuple(
            given if isinstance(given, Argument) else Argument(given, self, -1)
            for given in arguments
        )
        before = self.attributes
        kept = [
            before.parameter(a.index) if a.index >= 0 else AttributeSet() for a in self._arguments
        ]
        for index, argument in enumerate(self._arguments):
            argument._index = index
        self._reform(
            value_type=new_type,
            attributes=before._replace(parameters=tuple(kept)),
        )
        self._touch_body(only=())

    def delete_body(self) -> None:
        """Turn a definition into an external declaration."""
        self._touch()
        self.drop_references()
        self.linkage = "external"
        self.comdat = None
        self.attachments = ()

    def drop_references(self) -> None:
        """Let go of the body and all operands. The function must be erased afterwards."""
        self._refuse_if_stale()
        if self._is_body_text and self._loader is not None:
            self._loader.drop_body(self)
        self._is_body_text = False
        blocks = self.blocks
        for block in blocks:
            for instruction in block.instructions():
                for record in instruction._records or ():
                    update_metadata_uses(record, values_in_metadata(record._operands or ()), ())
                    record._operands = ()
                instruction._drop_operands()
                instruction._records = None
        _invalidate_addresses(self, blocks)
        for block in blocks:
            block._is_erased = True
        self._first = self._last = None
        self._cfg_revision += 1
        self._symbols = {k: v for k, v in self._symbols.items() if isinstance(v, Argument)}
        super().drop_references()

    def _repr_svg_(self) -> str | None:
        """What a notebook shows: the control flow graph."""
        return printer().picture(self)

    def _operand(self, role: str) -> Constant | None:
        roles = self._form.operand_roles
        return cast(Constant, self.operands[roles.index(role)]) if role in roles else None

    def _set_operand(self, role: str, value: Constant | None) -> None:
        given = {name: value if name == role else self._operand(name) for name in OPERAND_ROLES}
        present = {name: operand for name, operand in given.items() if operand is not None}
        self._set_operands(present.values())
        self._reform(operand_roles=tuple(present))

    def _opened_operands(self) -> Iterator[Value]:
        yield from super()._opened_operands()
        if not self._is_body_text:
            instructions: Iterable[Instruction] = self.instructions()
            yield from {operand: None for each in instructions for operand in each.operands}

    def _open_body(self) -> None:
        if self._is_body_text:
            assert self._loader is not None
            self._loader.open_body(self)

    def _touch_body(self, only: Iterable[Block] | None = None) -> None:
        self._is_body_edited = True
        if only is None:
            self._edited_blocks = None
        elif self._edited_blocks is not None:
            self._edited_blocks.update(only)
        self._note_edit()

    def _register(self, value: Local, keeps_place: bool = False) -> None:
        """Enter a local in the symbol table, under another name if its own is taken."""
        name = value.name
        if not name:
            if keeps_place and value._spelling:
                self._symbols[value._spelling] = value
            else:
                self._needs_numbering = True
            return
        while self._symbols.setdefault(value._spelling, value) is not value:
            self._last_suffix += 1
            value._spelling = spell("%", f"{name}{self._last_suffix}")  # type: ignore[misc]

    def _unregister(self, value: Local) -> None:
        if self._symbols.get(value._spelling) is value:
            del self._symbols[value._spelling]

    def _unlink(self, block: Block) -> None:
        if block.previous is None:
            self._first = block.next
        else:
            block.previous._next = block.next
        if block.next is None:
            self._last = block.previous
        else:
            block.next._previous = block.previous
        block._parent = block._previous = block._next = None
        self._unregister(block)
        self._cfg_revision += 1
        self._touch_body()
        if self._first is None:
            self._touch()


def _invalidate_addresses(function: Function, blocks: list[Block]) -> None:
    """As in LLVM, the address of a deleted block becomes a pointer that is merely not null."""
    taken = [
        BlockAddress(function, block) for block in blocks if block._users or block._metadata_users
    ]
    if not taken:
        return
    invalid = ConstantExpr("inttoptr", function.type, [ConstantInt(I32, 1)])
    # One by one, a table of the addresses would be built anew for each of them.
    replacements: dict[Value, Value] = dict.fromkeys(taken, invalid)
    holders: list[Value] = list(taken)
    seen = set(holders)
    for holder in holders:
        if isinstance(holder, CompoundConstant):
            holders += [user for user in holder._users or () if user not in seen]
            seen.update(holder._users or ())

    def replaced(value: Value) -> Value:
        if value in seen and value not in replacements and isinstance(value, CompoundConstant):
            replacements[value] = value.with_operands(list(map(replaced, value.operands)))
        return replacements.get(value, value)

    for holder in holders:
        if isinstance(holder, User) and not isinstance(holder, CompoundConstant):
            holder._set_operands(map(replaced, holder.operands))
    for address in taken:
        address.replace_all_uses_with(invalid)
