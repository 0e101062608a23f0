"""What functions, variables, aliases and ifuncs have in common."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from optpy.ir.attributes import Attributes
from optpy.ir.checks import expect, expect_word, stale_error
from optpy.ir.comdat import Comdat
from optpy.ir.constants import Constant
from optpy.ir.fields import Field, checked_field
from optpy.ir.metadata import MDNode, check_attachment
from optpy.ir.names import name_of, spell
from optpy.ir.types import PTR, PointerType, Type
from optpy.ir.values import User, Value

if TYPE_CHECKING:
    from optpy.ir.lazy import Loader
    from optpy.ir.module import Module

_LOCAL_LINKAGES = frozenset({"internal", "private"})
_DISCARDABLE_LINKAGES = _LOCAL_LINKAGES | {"linkonce", "linkonce_odr", "available_externally"}
_INTERPOSABLE_LINKAGES = frozenset({"weak", "linkonce", "common", "extern_weak"})
_REFINABLE_LINKAGES = frozenset({"weak_odr", "linkonce_odr", "available_externally"})
LINKAGES = (
    _DISCARDABLE_LINKAGES | _INTERPOSABLE_LINKAGES | _REFINABLE_LINKAGES | {"external", "appending"}
)


class Header(NamedTuple):
    """What the line of a global says, besides its name, linkage, comdat and operands."""

    value_type: Type
    is_dso_local: bool = False
    visibility: str = ""
    dll_storage: str = ""
    thread_local: str = ""
    unnamed_addr: str = ""
    section: str = ""
    partition: str = ""
    align: int = 0
    attachments: tuple[tuple[str, MDNode], ...] = ()
    attributes: Attributes = Attributes()
    is_constant: bool = False
    is_externally_initialized: bool = False
    code_model: str = ""
    sanitizer_flags: tuple[str, ...] = ()
    calling_convention: str = ""
    gc: str = ""
    operand_roles: tuple[str, ...] = ()


class GlobalValue(Constant, User):
    """A function, a variable, an alias or an ifunc. As a value, it is an address.

    A new global belongs to no module until `Module.add`.

    Words such as `visibility` are LLVM's own, and are empty for the default.
    """

    __slots__ = (
        "_comdat",
        "_header",
        "_is_erased",
        "_linkage",
        "_loader",
        "_module",
        "_origin",
        "_revision",
        "_spelling",
        "_text",
    )
    type: PointerType
    _is_erased: bool

    is_dso_local = Field[bool](
        "is_dso_local",
        "Whether references to it resolve within the same linked program or library.",
    )
    visibility = Field[str]("visibility", "Empty, `hidden` or `protected`.")
    dll_storage = Field[str]("dll_storage", "Empty, `dllimport` or `dllexport`.")
    thread_local = Field[str]("thread_local", "Empty, or its TLS model, such as `generaldynamic`.")
    unnamed_addr = Field[str]("unnamed_addr", "Empty, `unnamed_addr` or `local_unnamed_addr`.")
    partition = Field[str]("partition", "The name of its partition, or empty.")

    def __init__(
        self, name: str, header: Header | None, linkage: str, address_space: int = 0
    ) -> None:
        if header is not None:
            expect(name or "", str, "a name")
            expect(header.value_type, Type, "the type of a global")
            expect_word(linkage, LINKAGES, "a linkage")
        self._type = PointerType(address_space) if address_space else PTR
        self._is_erased = False
        self._module: Module | None = None
        self._origin: str | None = None
        self._revision = 0
        self._spelling = spell("@", name) if name else ""
        self._linkage = linkage
        self._comdat: Comdat | None = None
        self._loader: Loader | None = None
        # The line that it was read from, until it is edited.
        self._text: str | None = None
        # Both are None while they are still text.
        self._header = header
        self._operands: tuple[Value, ...] | None = ()
        self._users = {}
        self._metadata_users = None

    @property
    def _form(self) -> Header:
        if self._header is None:
            assert self._loader is not None
            self._loader.open_header(self)
            assert self._header is not None
        return self._header

    @property
    def operands(self) -> tuple[Value, ...]:
        """Its initializer, aliasee or resolver, or a function's personality and prefix data."""
        if self._operands is None:
            self._open_operands()
        return self._operands or ()

    @property
    def module(self) -> Module | None:
        """The module that it is in."""
        return self._module

    @property
    def origin(self) -> str | None:
        """Its spelling in the text that it was read from (`@f`, `@0`); None for a new global."""
        return self._origin

    @property
    def revision(self) -> int:
        """A number that grows with every edit to it, its body included."""
        return self._revision

    def _open_operands(self) -> None:
        _ = self._form

    @property
    def value_type(self) -> Type:
        """The type of what it points to."""
        return self._form.value_type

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
        self._touch_references()
        self._touch()
        if self.module is not None:
            self.module._unregister(self)
        self._spelling = spell("@", name) if name else ""
        if self.module is not None:
            self.module._register(self)

    @property
    def linkage(self) -> str:
        """`external`, `internal`, `linkonce_odr`, ... A local one also resets the visibility."""
        return self._linkage

    @linkage.setter
    def linkage(self, linkage: str) -> None:
        expect_word(linkage, LINKAGES, "a linkage")
        if linkage in _LOCAL_LINKAGES:
            self._reform(visibility="", dll_storage="", is_dso_local=True)
        elif self.has_local_linkage:
            self._reform(is_dso_local=True)
        self._touch()
        self._linkage = linkage

    @property
    def comdat(self) -> Comdat | None:
        """The comdat that it is in, if any."""
        return self._comdat

    @comdat.setter
    def comdat(self, comdat: Comdat | None) -> None:
        if comdat is not None:
            expect(comdat, Comdat, "a comdat (see `Module.comdat`)")
        self._touch()
        self._comdat = comdat
        if comdat is not None and self._module is not None:
            self._module._comdats.setdefault(comdat.name, comdat)

    @property
    def is_declaration(self) -> bool:
        """Whether it is defined in another module."""
        return False

    @property
    def has_local_linkage(self) -> bool:
        """Whether it is `internal` or `private`."""
        return self._linkage in _LOCAL_LINKAGES

    @property
    def is_discardable_if_unused(self) -> bool:
        """Whether its linkage allows removing it once this module does not use it."""
        return self._linkage in _DISCARDABLE_LINKAGES

    @property
    def is_interposable(self) -> bool:
        """Whether the linker or loader may put an unrelated definition in this one's place."""
        if self._linkage in _INTERPOSABLE_LINKAGES:
            return True
        return (
            self.module is not None
            and not self.has_local_linkage
            and self.module._has_semantic_interposition()
            and not (self.is_dso_local or self.visibility)
        )

    @property
    def has_exact_definition(self) -> bool:
        """Whether the definition here is the one that will run, as it stands."""
        return not (
            self.is_declaration or self._linkage in _REFINABLE_LINKAGES or self.is_interposable
        )

    def referenced_globals(self) -> list[GlobalValue]:
        """The globals among the operands of this one and its body, without reading the body."""
        # First the loader, because it may decide to open the body after all.
        unopened = self._loader.unopened_references(self) if self._loader else ()
        found = dict.fromkeys(unopened)
        for operand in self._opened_operands():
            if isinstance(operand, Constant):
                held = (each for each in operand._held() if isinstance(each, GlobalValue))
                found.update(dict.fromkeys(held))
        return list(found)

    def _opened_operands(self) -> Iterator[Value]:
        return iter(self._operands or ())

    def drop_references(self) -> None:
        """Let go of the body and all operands, unread, so that a dead cycle can be erased.

        The global must be erased afterwards.
        """
        self._refuse_if_stale()
        for operand in self._operands or ():
            operand._remove_user(self)
        self._operands = ()
        if self._header is not None:
            self._reform(operand_roles=())
        self._note_edit()

    def erase(self) -> None:
        """Delete the global. Only it may use itself; metadata that names it gets `null`."""
        if self.is_used and not all(self._is_own(user) for user in self.users()):
            self._refuse_if_used()
        # A declaration loses nothing, so it may be added again.
        loses_definition = not self.is_declaration
        self.drop_references()
        self._replace_metadata_uses(None)
        self._is_erased |= loses_definition
        if self.module is not None:
            self.module._remove(self)

    def _is_own(self, user: User) -> bool:
        if isinstance(user, Constant) and not isinstance(user, GlobalValue):
            return all(self._is_own(outer) for outer in user._users or ())
        return user is self or getattr(user, "function", None) is self

    def _open_users(self) -> None:
        if self._loader is not None:
            self._loader.open_users(self)

    def _open_metadata_users(self) -> None:
        if self._loader is not None:
            self._loader.open_metadata_users(self)

    def _refuse_if_stale(self) -> None:
        if self._module is not None and self._module._is_stale:
            raise stale_error(self._spelling or "a global")

    def _check_operand(self, operand: Value) -> None:
        super()._check_operand(expect(operand, Constant, "an operand of a global"))

    def _checked(self, field: str, value: Any) -> object:
        checked: Any = checked_field(field, value, Header._field_defaults[field])
        for attachment in checked if field == "attachments" else ():
            check_attachment(*attachment)
        return checked

    def _reform(self, **changes: Any) -> None:
        self._refuse_if_stale()
        self._header = self._form._replace(**changes)
        self._touch()

    def _touch(self) -> None:
        self._refuse_if_stale()
        _ = self._form
        self._text = None
        self._note_edit()

    def _note_edit(self) -> None:
        self._refuse_if_stale()
        self._revision += 1
        if self._module is not None:
            # Every edit comes here, so it goes around the checks of `Module.__setattr__`.
            vars(self._module)["_revision"] += 1


class GlobalObject(GlobalValue):
    """A function, a variable or an ifunc: a global that can carry metadata."""

    __slots__ = ()
    section = Field[str]("section", "The name of its section, or empty.")
    align = Field[int]("align", "The alignment in bytes; 0 leaves it to the data layout.")
    attachments = Field[tuple[tuple[str, MDNode], ...]](
        "attachments", "Its metadata, as pairs of a kind and a node."
    )

    def get_metadata(self, kind: str) -> MDNode | None:
        """Its first attachment of this kind, or None."""
        return next(iter(self.all_metadata(kind)), None)

    def all_metadata(self, kind: str) -> list[MDNode]:
        """A global may have several attachments of one kind, as a vtable has of `type`."""
        if self._header is None and self._loader and not self._loader.header_attaches(self, kind):
            return []
        return [node for name, node in self._form.attachments if name == kind]

    def set_metadata(self, kind: str, node: MDNode | None) -> None:
        """Make `node` the only attachment of its kind; None takes all of them off."""
        check_attachment(kind, node)
        others = [pair for pair in self.attachments if pair[0] != kind]
        self.attachments = tuple(others if node is None else [*others, (kind, node)])
