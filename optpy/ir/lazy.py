"""What the IR needs from text. It is declared here, and `optpy.asm` supplies it.

A part of a module stays text until something looks inside. The IR then asks the module's
`Loader` to open it, which fills in the object's private fields without counting as an edit.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from optpy.ir.debug_records import DebugRecord
    from optpy.ir.function import Function
    from optpy.ir.global_data import GlobalVariable
    from optpy.ir.globals import GlobalValue
    from optpy.ir.instructions.instruction import Instruction
    from optpy.ir.metadata import MDNode
    from optpy.ir.module import Module
    from optpy.ir.types import NamedStructType
    from optpy.ir.values import Local, Value

_PRINTER_MODULE = "optpy.asm.write.display"


class ScannedUser(NamedTuple):
    """What is seen of a user without reading it. `callee` is the global that it calls, if any.

    `users` scans for the users of its result, and may find none. `position`, if it is known, is
    that of the value among the arguments of a call, or the first index of an `extractvalue`.
    """

    opcode: str
    callee: GlobalValue | None
    function: Function | None = None
    position: int | None = None
    users: Callable[[], Iterable[ScannedUser]] = tuple


class Loader(Protocol):
    # Whether one of LLVM's passes has replaced all that was read from this text.
    is_stale: bool

    def open_header(self, value: GlobalValue) -> None: ...

    def open_initializer(self, variable: GlobalVariable) -> None: ...

    def open_body(self, function: Function) -> None: ...

    def open_struct(self, struct: NamedStructType) -> None: ...

    def open_node(self, node: MDNode) -> None: ...

    def open_record(self, record: DebugRecord, function: Function) -> None: ...

    def open_users(self, value: GlobalValue) -> None:
        """Open every part that has `value` among its operands."""

    def open_user_lines(self, value: GlobalValue) -> None:
        """Like `open_users`, but of a body it opens only the instructions that name `value`."""

    def open_lines(self, function: Function, spelling: str) -> None:
        """Open the instructions of `function` that have this word, if need be with all others."""

    def opened_instructions(self, function: Function) -> Iterable[Instruction]:
        """Those that `open_lines` has opened, which may be all."""

    def open_metadata_users(self, value: GlobalValue) -> None:
        """Open every metadata node and debug record that names `value`, by line if it can."""

    def open_debug_users(self, value: Local, function: Function) -> None:
        """Open the debug records of `function` that name `value`, by line if it can."""

    def unopened_references(self, value: GlobalValue) -> Iterable[GlobalValue]:
        """The globals that are operands in the parts of `value` that are still text."""

    def open_records_on_expressions(self, function: Function) -> list[DebugRecord]:
        """At least those with an expression over a global, unless it has to open the whole body."""

    def scan_users(self, value: Local, function: Function) -> Iterable[ScannedUser]:
        """Some of the users of `value` in the unopened body of `function`."""

    def scan_result_users(self, function: Function) -> Iterable[ScannedUser]:
        """Some of the users of calls to `function`, in bodies that are unopened."""

    def inline_assembly(self) -> Iterable[tuple[Function, str]]:
        """The code of each piece of inline assembly in the text, with the function that has it."""

    def string_attribute_values(
        self, keys: Iterable[str], is_wanted: Callable[[str], object]
    ) -> Iterable[tuple[Function, str, str]]:
        """The wanted values of these attributes in the text, on a function or on a call in it."""

    def drop_body(self, function: Function) -> None:
        """Let go of the lines of an unopened body that were read, or else open it."""

    def body_contains(self, function: Function, text: str) -> bool:
        """Whether the body, as it was read, has this text anywhere."""

    def body_attaches(self, function: Function, kind: str) -> bool:
        """False only if the unopened body has no attachment of this kind."""

    def body_may_have(self, function: Function, attribute: str) -> bool:
        """False only if no call in the unopened body has this function attribute itself."""

    def header_may_have(self, function: Function, attribute: str) -> bool:
        """False only if the unopened line of `function` lacks this attribute."""

    def header_attaches(self, value: GlobalValue, kind: str) -> bool:
        """False only if the unopened line of `value` has no attachment of this kind."""

    def attachments(self, text: str) -> dict[str, MDNode]:
        """An instruction's attachments. The result is shared and must not be changed."""

    def attachment(self, text: str, kind: str) -> MDNode | None: ...

    def struct_types(self) -> list[NamedStructType]: ...


class Printer(Protocol):
    def show(self, part: object) -> str: ...

    def overview(self, module: Module) -> str: ...

    def picture(self, function: Function) -> str | None: ...

    def reference(self, value: Value) -> str: ...

    def summary(self, instruction: Instruction) -> str: ...


def printer() -> Printer:
    return import_module(_PRINTER_MODULE)


def show(part: object) -> str:
    """The text of any part of the IR."""
    return printer().show(part)
