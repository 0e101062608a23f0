"""Values and the two ways to refer to one.

A *use* is an operand: it keeps the value alive. A *metadata use* is a reference from a node or a
debug record: it follows the value through a replacement, and is cleared when the value goes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from optpy.errors import IRError
from optpy.ir.checks import expect, refuse_copy
from optpy.ir.lazy import printer, show
from optpy.ir.names import name_of, spell
from optpy.ir.types import VOID, Type

if TYPE_CHECKING:
    from optpy.ir.debug_records import DebugRecord
    from optpy.ir.function import Function


class Use(NamedTuple):
    """Operand number `index` of `user`."""

    user: User
    index: int  # type: ignore[assignment]

    @property
    def value(self) -> Value:
        """The value that is used."""
        return self.user.operands[self.index]


class MetadataUser(Protocol):
    def _replace_metadata_use(self, old: Value, new: Value | None) -> None:
        """Refer to `new` wherever `old` stood. None means that `old` is being erased."""

    def _touch(self) -> None: ...


class Value:
    """Anything that can be an operand. Constants that name no global keep no list of uses."""

    __slots__ = ("_metadata_users", "_type", "_users")
    _type: Type
    _users: dict[User, None] | None
    _metadata_users: dict[MetadataUser, None] | None

    if TYPE_CHECKING:

        @property
        def opcode(self) -> str:
            """What an instruction or a constant expression does; empty for other values."""
    else:
        opcode = ""

    def __repr__(self) -> str:
        return show(self)

    def __reduce__(self) -> tuple[object, ...]:
        refuse_copy(self)

    @property
    def type(self) -> Type:
        """The type of the value. A global's is a pointer; see its `value_type`."""
        return self._type

    def reference(self) -> str:
        """How it is written as an operand, without its type: `%x`, `@f`, `42`."""
        return printer().reference(self)

    def users(self) -> list[User]:
        """Each user once, in a list of your own: editing as you go through it is safe."""
        self._open_users()
        return list(self._users or ())

    @property
    def uses(self) -> list[Use]:
        """Each place where it is an operand."""
        return [
            Use(user, index)
            for user in self.users()
            for index, operand in enumerate(user.operands)
            if operand is self
        ]

    @property
    def is_used(self) -> bool:
        """Whether it is an operand of anything. Metadata and debug records do not count."""
        if not self._users:
            self._open_users()
        return bool(self._users)

    def replace_all_uses_with(self, new: Value, *, in_metadata: bool = True) -> None:
        """Make every user refer to `new`; metadata and debug records too, unless told not to."""
        self._refuse_if_stale()
        check_operand(new)
        if new.type is not self.type:
            raise IRError(f"cannot replace a value of type {self.type} by one of type {new.type}")
        if self._users is None:
            raise IRError(f"cannot replace the constant {self!r}: its uses are not tracked")
        if new is self:
            return
        if new._contains(self):
            raise IRError(f"cannot replace {self.reference()} by a constant that contains it")
        self._open_users()
        if in_metadata:
            self._replace_metadata_uses(new)
        # Rebuilding one constant can add a user: `[@a, gep(@a)]` becomes `[@a, gep(@b)]` first.
        while self._users:
            for user in list(self._users):
                if user in self._users:
                    user.replace_operand(self, new)

    @property
    def _is_erased(self) -> bool:
        return False

    def _refuse_if_stale(self) -> None:
        """Raise if it belongs to contents that one of LLVM's passes has replaced."""

    def _open_users(self) -> None:
        """Make the list of users complete, if parts of the module are still text."""

    def _open_metadata_users(self) -> None:
        """Make the list of metadata users complete, if parts of the module are still text."""

    def _add_user(self, user: User) -> None:
        if self._users is not None:
            self._users[user] = None

    def _remove_user(self, user: User) -> None:
        if self._users is not None:
            self._users.pop(user, None)

    def _leaves(self) -> Iterator[Value]:
        """The values that track a metadata use of this one: itself, or the globals in it."""
        if self._users is not None:
            yield self

    def _contains(self, part: Value) -> bool:
        return self is part

    def _held(self) -> Iterator[Value]:
        """The leaves that a use of this value keeps alive."""
        return self._leaves()

    def _substituted(self, old: Value, new: Value) -> Value:
        return new if self is old else self

    def _replace_metadata_uses(self, new: Value | None) -> None:
        self._open_metadata_users()
        for holder in list(self._metadata_users or ()):
            holder._replace_metadata_use(self, new)

    def _touch_references(self) -> None:
        """Say that whatever spells out this value's name must be printed anew."""
        self._open_metadata_users()
        for user in self.users():
            user._touch()
        for holder in list(self._metadata_users or ()):
            holder._touch()

    def _refuse_if_used(self) -> None:
        if self.is_used:
            user = next(iter(self._users or ()))
            used, using = (repr(value).strip().partition("\n")[0] for value in (self, user))
            raise IRError(f"cannot erase `{used}`: it is still used by `{using}`")


class User(Value):
    """A value that has operands: an instruction, a global, or a constant made of others."""

    __slots__ = ("_operands",)
    # None while a global's operands are still text, and a list while a phi is growing.
    _operands: Sequence[Value] | None

    @property
    def operands(self) -> tuple[Value, ...]:
        """The values that it uses. Change them with `set_operand`."""
        return self._operands  # type: ignore[return-value]

    def set_operand(self, index: int, value: Value) -> None:
        """Replace one operand."""
        operands = list(self.operands)
        operands[index] = value
        self._set_operands(operands)

    def replace_operand(self, old: Value, new: Value) -> None:
        """Put `new` in every place where `old` is an operand."""
        self._set_operands([new if operand is old else operand for operand in self.operands])

    def erase(self) -> None:
        """Delete an instruction or a global. A constant goes by itself, with its last user."""
        raise IRError(f"cannot erase the constant {self!r}: erase or change its users")

    def _set_operands(self, operands: Iterable[Value]) -> None:
        old, new = self.operands, tuple(operands)
        self._refuse_if_stale()
        present = set(map(id, old))
        for operand in new:
            if id(operand) not in present:
                self._check_operand(operand)
        self._operands = new
        for operand in new:
            operand._add_user(self)
        kept = set(new)
        for operand in old:
            if operand not in kept:
                operand._remove_user(self)
        self._touch()

    def _check_operand(self, operand: Value) -> None:
        check_operand(operand)

    def _touch(self) -> None:
        """Note that the text that this was read from no longer describes it."""
        raise NotImplementedError


class Local(Value):
    """An argument, a block or an instruction: a value whose name belongs to a function."""

    __slots__ = ()
    # `%name`, the `%7` that it was read as, or empty.
    _spelling: str

    @property
    def function(self) -> Function | None:
        """The function that it belongs to, if any."""
        raise NotImplementedError

    @property
    def name(self) -> str:
        """Empty if it is printed as a number. A name that is taken gets a numeric suffix."""
        return name_of(self._spelling)

    @name.setter
    def name(self, name: str) -> None:
        if name == self.name:
            return
        expect(name or "", str, "a name")
        self._refuse_if_stale()
        if self.type is VOID:
            raise IRError("an instruction without a result cannot have a name")
        self._touch_references()
        function = self.function
        if function is not None:
            function._unregister(self)
        self._spelling = spell("%", name) if name else ""  # type: ignore[misc]
        if function is not None:
            function._register(self)
            # Later values may get other numbers, and a block is named in the comments of others.
            if not function.is_declaration:
                function._touch_body()
        self._touch()

    def debug_users(self) -> list[DebugRecord]:
        """The debug records that name this value."""
        from optpy.ir.debug_records import DebugRecord

        self._open_metadata_users()
        if self._metadata_users and (function := self.function) is not None:
            function._open_body()  # A record that was read by itself is in no block yet.
        return [holder for holder in self._metadata_users or () if isinstance(holder, DebugRecord)]

    def _refuse_if_stale(self) -> None:
        function = self.function
        if function is not None:
            function._refuse_if_stale()

    def _open_metadata_users(self) -> None:
        function = self.function
        if function is not None and function._loader is not None:
            function._loader.open_debug_users(self, function)

    def _touch(self) -> None:
        raise NotImplementedError


def type_of(operand: Value) -> Type:
    if not isinstance(operand, Value):
        raise IRError(f"an operand must be an IR value, not {operand!r}")
    return operand.type


def expect_type(operand: Value, type: Type, role: str) -> None:
    if type_of(operand) is not type:
        raise IRError(f"{role} must have type {type}, not {operand.type}")


def check_operand(operand: Value) -> None:
    type_of(operand)
    operand._refuse_if_stale()
    if operand._is_erased:
        raise IRError(f"cannot use an erased {type(operand).__name__} as an operand")


def update_metadata_uses(
    holder: MetadataUser, old: Iterable[object], new: Iterable[object]
) -> None:
    """Record that `holder` refers to the values among `new`, and no longer those among `old`."""
    for leaf in _leaves_of(old):
        if leaf._metadata_users:
            leaf._metadata_users.pop(holder, None)
    for leaf in _leaves_of(new):
        if leaf._metadata_users is None:
            leaf._metadata_users = {}
        leaf._metadata_users[holder] = None


def _leaves_of(operands: Iterable[object]) -> list[Value]:
    leaves: list[Value] = []
    for part in operands:
        if isinstance(part, Value):
            leaves += part._leaves()
        elif type(part) is tuple:  # The `operands` of a `!GenericDINode`.
            leaves += _leaves_of(part)
    return leaves
