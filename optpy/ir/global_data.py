"""The globals that have no body: variables, aliases and ifuncs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from optpy.errors import IRError
from optpy.ir.attributes import Attributes, AttributeSet
from optpy.ir.checks import expect
from optpy.ir.comdat import Comdat
from optpy.ir.constants import Constant, ConstantExpr
from optpy.ir.fields import Field
from optpy.ir.globals import GlobalObject, GlobalValue, Header
from optpy.ir.types import PointerType, Type
from optpy.ir.values import Value, expect_type, type_of


class GlobalVariable(GlobalObject):
    """A global variable.

    Without an `initializer` it is a declaration. Assigning one also sets `value_type`.
    """

    __slots__ = ()
    is_constant = Field[bool]("is_constant", "Whether its contents never change.")
    is_externally_initialized = Field[bool](
        "is_externally_initialized", "Whether it may be written before the program starts."
    )
    code_model = Field[str]("code_model", "Empty, or a code model such as `large`.")

    def __init__(
        self,
        name: str,
        value_type: Type,
        initializer: Constant | None = None,
        *,
        linkage: str = "external",
        is_constant: bool = False,
        address_space: int = 0,
    ) -> None:
        super().__init__(name, Header(value_type, is_constant=is_constant), linkage, address_space)
        if initializer is not None:
            expect_type(initializer, value_type, f"the initializer of {self._spelling}")
        self.initializer = initializer

    @property
    def attributes(self) -> AttributeSet:
        """Its attributes. They are immutable, so assign a changed copy."""
        return self._form.attributes.function

    @attributes.setter
    def attributes(self, attributes: AttributeSet) -> None:
        self._reform(attributes=Attributes().with_function(attributes))

    @property
    def initializer(self) -> Constant | None:
        """Its first contents; None for a declaration. Assigning one also sets `value_type`."""
        return cast(Constant, self.operands[0]) if self.operands else None

    @initializer.setter
    def initializer(self, initializer: Constant | None) -> None:
        if initializer is not None:
            self._check_operand(initializer)
        if self._operands is None:
            self._touch()
            self._operands = ()
        self._set_operands([] if initializer is None else [initializer])
        if initializer is not None:
            self._reform(value_type=initializer.type)

    @property
    def is_declaration(self) -> bool:
        """Whether it has no initializer."""
        return self._operands == ()

    def _open_operands(self) -> None:
        assert self._loader is not None
        self._loader.open_initializer(self)


class GlobalAlias(GlobalValue):
    """A second name for a function, a variable, or an address within one."""

    __slots__ = ()

    def __init__(
        self, name: str, value_type: Type, aliasee: Constant, *, linkage: str = "external"
    ) -> None:
        space = expect(type_of(aliasee), PointerType, "the type of an aliasee").address_space
        super().__init__(name, Header(value_type), linkage, space)
        self._set_operands([aliasee])

    @property
    def aliasee(self) -> Constant:
        """The address that it stands for."""
        return cast(Constant, self.operands[0])

    @aliasee.setter
    def aliasee(self, aliasee: Constant) -> None:
        self.set_operand(0, aliasee)

    @property
    def aliased_object(self) -> GlobalObject | None:
        """The function or variable that the alias points into, if there is just one."""
        objects = list(_objects_behind(self))
        return objects[0] if len(objects) == 1 else None

    @property
    def comdat(self) -> Comdat | None:
        """The comdat of what it points to. It cannot be assigned."""
        target = self.aliased_object
        return None if target is None else target.comdat

    @comdat.setter
    def comdat(self, comdat: Comdat | None) -> None:
        raise IRError("an alias is in the comdat of what it points to")


def _objects_behind(alias: GlobalAlias) -> Iterator[GlobalObject]:
    seen: set[Value] = set()
    pending: list[Value] = [alias]
    while pending:
        value = pending.pop()
        if value in seen:
            continue
        seen.add(value)
        if isinstance(value, GlobalObject):
            yield value
        elif isinstance(value, (GlobalAlias, ConstantExpr)):
            pending += value.operands[:1] if value.opcode == "getelementptr" else value.operands


class GlobalIFunc(GlobalObject):
    """A function whose address the `resolver` chooses when the program is loaded."""

    __slots__ = ()

    def __init__(
        self, name: str, value_type: Type, resolver: Constant, *, linkage: str = "external"
    ) -> None:
        space = expect(type_of(resolver), PointerType, "the type of a resolver").address_space
        super().__init__(name, Header(value_type), linkage, space)
        self._set_operands([resolver])

    @property
    def resolver(self) -> Constant:
        """The function that returns the address."""
        return cast(Constant, self.operands[0])
