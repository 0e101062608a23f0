"""Types. All but named structs are interned: `IntType(32) is IntType(32)`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, ClassVar

from optpy.errors import IRError
from optpy.ir.checks import expect, expect_count, expect_word
from optpy.ir.interning import Immutable, intern, interned
from optpy.ir.names import name_of, quote, spell

if TYPE_CHECKING:
    from optpy.ir.lazy import Loader

FLOAT_BITS = {
    "half": 16,
    "bfloat": 16,
    "float": 32,
    "double": 64,
    "x86_fp80": 80,
    "fp128": 128,
    "ppc_fp128": 128,
}


class Type(Immutable):
    """The type of a value. All but named structs are interned, so compare them with `is`."""

    __slots__ = ("__weakref__", "_text")
    _text: str

    is_pointer: ClassVar[bool] = False
    is_integer: ClassVar[bool] = False
    is_aggregate: ClassVar[bool] = False

    def __str__(self) -> str:
        return self._text

    __repr__ = __str__

    @property
    def scalar(self) -> Type:
        """The element type of a vector; any other type is its own."""
        return self

    @property
    def contained(self) -> tuple[Type, ...]:
        """The types that this one is directly made of."""
        return ()


class PrimitiveType(Type):
    """`void`, `label`, `metadata`, `token` or `x86_amx`."""

    __slots__ = ()

    def __new__(cls, name: str) -> PrimitiveType:
        return intern(cls, name, _text=name)


class FloatType(Type):
    """A floating-point type, by its name: `half`, `float`, `double`, `fp128`, ..."""

    __slots__ = ("bits",)
    bits: int

    def __new__(cls, name: str) -> FloatType:
        expect_word(name, FLOAT_BITS, "a floating-point type")
        return intern(cls, name, _text=name, bits=FLOAT_BITS[name])


class IntType(Type):
    """An integer type of any width in `bits`."""

    __slots__ = ("bits",)
    bits: int
    is_integer = True

    def __new__(cls, bits: int) -> IntType:
        bits = expect_count(bits, "the width of an integer", 1)
        return intern(cls, bits, _text=f"i{bits}", bits=bits)


class PointerType(Type):
    """`ptr`, in an address space."""

    __slots__ = ("address_space",)
    address_space: int
    is_pointer = True

    def __new__(cls, address_space: int = 0) -> PointerType:
        address_space = expect_count(address_space, "an address space")
        text = f"ptr addrspace({address_space})" if address_space else "ptr"
        return intern(cls, address_space, _text=text, address_space=address_space)


class ArrayType(Type):
    """`[count x element]`."""

    __slots__ = ("count", "element")
    element: Type
    count: int
    is_aggregate = True

    def __new__(cls, element: Type, count: int) -> ArrayType:
        expect(element, Type, "the element type")
        count = expect_count(count, "the length of an array")
        text = f"[{count} x {element}]"
        return intern(cls, (id(element), count), _text=text, element=element, count=count)

    @property
    def contained(self) -> tuple[Type, ...]:
        """The element type."""
        return (self.element,)


class VectorType(Type):
    """`<count x element>`.

    A scalable vector has `count` times `vscale` elements.
    """

    __slots__ = ("count", "element", "is_scalable")
    element: Type
    count: int
    is_scalable: bool

    def __new__(cls, element: Type, count: int, is_scalable: bool = False) -> VectorType:
        expect(element, Type, "the element type")
        count = expect_count(count, "the length of a vector", 1)
        text = f"<{'vscale x ' if is_scalable else ''}{count} x {element}>"
        key = (id(element), count, is_scalable)
        return intern(cls, key, _text=text, element=element, count=count, is_scalable=is_scalable)

    @property
    def scalar(self) -> Type:
        """The element type."""
        return self.element

    @property
    def contained(self) -> tuple[Type, ...]:
        """The element type."""
        return (self.element,)


class StructType(Type):
    """A literal struct, equal to any other with the same fields."""

    __slots__ = ("_elements", "_is_packed")
    _elements: tuple[Type, ...] | None
    _is_packed: bool
    is_aggregate = True

    def __new__(cls, elements: Iterable[Type], is_packed: bool = False) -> StructType:
        elements = _types(elements, "a field")
        text = f"{{ {', '.join(map(str, elements))} }}" if elements else "{}"
        return intern(
            cls,
            (is_packed, *map(id, elements)),
            _text=f"<{text}>" if is_packed else text,
            _elements=elements,
            _is_packed=is_packed,
        )

    def _open(self) -> None:
        pass

    @property
    def elements(self) -> tuple[Type, ...]:
        """The types of its fields."""
        self._open()
        return self._elements or ()

    contained = elements

    @property
    def is_packed(self) -> bool:
        """Whether its fields are laid out without padding."""
        self._open()
        return self._is_packed

    @property
    def is_opaque(self) -> bool:
        """Whether its fields are unknown."""
        self._open()
        return self._elements is None


class NamedStructType(StructType):
    """A struct with an identity of its own. Without `elements` it is opaque."""

    __slots__ = ("_loader",)
    _loader: Loader | None

    def __new__(
        cls, name: str, elements: Iterable[Type] | None = None, is_packed: bool = False
    ) -> NamedStructType:
        if not name:
            raise IRError("a named struct needs a name")
        struct = object.__new__(cls)
        struct._text = spell("%", name)
        struct._elements = None if elements is None else _types(elements, "a field")
        struct._is_packed = is_packed
        struct._loader = None
        return struct

    def _open(self) -> None:
        if self._loader is not None:
            self._loader.open_struct(self)

    @property
    def name(self) -> str:
        """Its name without the `%`; empty if it is numbered."""
        return name_of(self._text)


class FunctionType(Type):
    """A signature: a return type, and the types of the parameters."""

    __slots__ = ("is_vararg", "parameters", "return_type")
    return_type: Type
    parameters: tuple[Type, ...]
    is_vararg: bool

    def __new__(
        cls, return_type: Type, parameters: Iterable[Type] = (), is_vararg: bool = False
    ) -> FunctionType:
        parameters = tuple(parameters)
        # An instance keeps its types alive, so no other object can have one of their ids.
        key = (id(return_type), is_vararg, *map(id, parameters))
        if (found := interned(cls, key)) is not None:
            return found
        expect(return_type, Type, "the return type")
        parameters = _types(parameters, "a parameter")
        listed = [parameter._text for parameter in parameters] + ["..."] * is_vararg
        return intern(
            cls,
            key,
            _text=f"{return_type} ({', '.join(listed)})",
            return_type=return_type,
            parameters=parameters,
            is_vararg=is_vararg,
        )

    @property
    def contained(self) -> tuple[Type, ...]:
        """The return type, then the types of the parameters."""
        return (self.return_type, *self.parameters)


class TargetType(Type):
    """`target("name", types..., integers...)`."""

    __slots__ = ("integers", "name", "types")
    name: str
    types: tuple[Type, ...]
    integers: tuple[int, ...]

    def __new__(
        cls, name: str, types: Iterable[Type] = (), integers: Iterable[int] = ()
    ) -> TargetType:
        types, integers = _types(types, "a parameter"), tuple(integers)
        text = f"target({', '.join([quote(name), *map(str, types + integers)])})"
        key = (name, integers, *map(id, types))
        return intern(cls, key, _text=text, name=name, types=types, integers=integers)

    @property
    def contained(self) -> tuple[Type, ...]:
        """Its type parameters."""
        return self.types


def _types(given: Iterable[Type], role: str) -> tuple[Type, ...]:
    return tuple([expect(each, Type, role) for each in given])


def element_type(aggregate: Type, index: int) -> Type:
    """The type of one field of a struct, or of the elements of an array or a vector."""
    if isinstance(aggregate, StructType):
        if not 0 <= index < len(aggregate.elements):
            raise IRError(f"{aggregate} has no field {index}")
        return aggregate.elements[index]
    if isinstance(aggregate, (ArrayType, VectorType)):
        return aggregate.element
    raise IRError(f"{aggregate} has no elements")


VOID = PrimitiveType("void")
LABEL = PrimitiveType("label")
METADATA = PrimitiveType("metadata")
TOKEN = PrimitiveType("token")
I1, I8, I16, I32, I64 = IntType(1), IntType(8), IntType(16), IntType(32), IntType(64)
FLOAT, DOUBLE = FloatType("float"), FloatType("double")
PTR = PointerType()
