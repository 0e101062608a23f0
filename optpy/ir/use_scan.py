"""Questions about a body that can be answered without reading it, where it is still text."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from optpy.ir.constants import InlineAsm
from optpy.ir.debug_records import DebugRecord
from optpy.ir.function import Argument, Function
from optpy.ir.globals import GlobalValue
from optpy.ir.instructions.calls import edited_calls
from optpy.ir.instructions.control import Return
from optpy.ir.lazy import ScannedUser
from optpy.ir.values import Local, User, Value

if TYPE_CHECKING:
    from optpy.ir.module import Module

_CALLS = ("call", "invoke", "callbr")


def scan_users(argument: Argument) -> Iterable[ScannedUser]:
    """Some users, perhaps not all."""
    function = argument.parent
    if function._is_body_text and function._loader is not None:
        return function._loader.scan_users(argument, function)
    return map(_as_scanned, list(argument._users or ()))


def users_by_line(value: Value) -> list[User]:
    """All users, in any order. Of a body that is still text, only their own lines are parsed.

    Such a user can be edited in place, but not moved or erased. Its block and its neighbours are
    unknown, and an operand whose line is unread is a placeholder. Reading more of the body
    replaces those, so do not hold on to them.
    """
    # Any line that has a constant in it names each of its globals, so one of those will do.
    leaf = next(value._leaves(), None)
    if isinstance(leaf, GlobalValue) and leaf._loader is not None:
        leaf._loader.open_user_lines(leaf)
    elif isinstance(value, Argument) and value.parent._loader is not None:
        value.parent._loader.open_lines(value.parent, value._spelling)
    else:
        return value.users()
    return list(value._users or ())


def returns_by_line(function: Function) -> list[Return]:
    """Every `ret`, with the limits that `users_by_line` states."""
    loader = function._loader
    if loader is None or not function._is_body_text:
        return [block.last for block in function.blocks if isinstance(block.last, Return)]
    loader.open_lines(function, "  ret")
    return [each for each in loader.opened_instructions(function) if isinstance(each, Return)]


def is_used_by_line(value: Value) -> bool:
    """As `is_used`, by way of `users_by_line`."""
    return bool(value._users or users_by_line(value))


def has_debug_users(value: Local) -> bool:
    """Whether a debug record names it. Only the lines that name it are parsed."""
    value._open_metadata_users()
    return any(isinstance(holder, DebugRecord) for holder in value._metadata_users or ())


def replace_by_line(argument: Argument, new: Value) -> None:
    """As `replace_all_uses_with` a constant of its type. Only the lines that name it are parsed."""
    argument._replace_metadata_uses(new)
    for user in users_by_line(argument):
        user.replace_operand(argument, new)


def may_have_word(function: Function, word: str) -> bool:
    """False only if the body is unopened, and its text does not have the word."""
    loader = function._loader if function._is_body_text else None
    return loader is None or loader.body_contains(function, word)


def scan_result_users(function: Function) -> Iterator[ScannedUser]:
    """Users of the calls that name the function as their callee."""
    for user in list(function._users or ()):
        if user.opcode in _CALLS and user.operands[-1] is function:
            yield from map(_as_scanned, list(user._users or ()))
    if function._loader is not None:
        yield from function._loader.scan_result_users(function)


def debug_records_on_expressions(function: Function) -> list[DebugRecord]:
    """At least those that have a constant expression over a global.

    They can be edited in place, with the limits that `users_by_line` states.
    """
    if function._is_body_text and function._loader is not None:
        records = function._loader.open_records_on_expressions(function)
        if function._is_body_text:
            return records
    records = [record for each in function.instructions() for record in each._records or ()]
    return [record for record in records if record._text is None or "@" in record._text]


def has_attribute(function: Function, name: str) -> bool:
    loader = function._loader if function._header is None else None
    may_have = loader is None or loader.header_may_have(function, name)
    return may_have and name in function.attributes.function


def callees_with_attribute(function: Function, name: str) -> list[Function] | None:
    """At least the functions with this attribute that an unopened body calls.

    None if that is not known, or if a call may have the attribute itself.
    """
    loader = function._loader if function._is_body_text else None
    if loader is None or function._is_body_edited or loader.body_may_have(function, name):
        return None
    named = loader.unopened_references(function)
    found = [each for each in named if isinstance(each, Function) and has_attribute(each, name)]
    return found if function._is_body_text else None


def revision_of(module: Module) -> int:
    return module._revision


def revision_outside(module: Module, function: Function) -> tuple[int, int]:
    """It changes when a global is added, or any but this function is edited."""
    return module._revision - function.revision, len(module._globals)


def inline_assembly(module: Module) -> Iterator[tuple[Function, str]]:
    """The code of each piece of inline assembly, with the function that has it."""
    for function, code in module._loader.inline_assembly() if module._loader else ():
        # Edits to single lines of an unopened body remove no call.
        is_current = function._is_body_text or not function._is_body_edited
        if function.module is module and is_current and not function.is_declaration:
            yield function, code
    for function in module.functions:
        callees = (call.callee for call in edited_calls(function))
        yield from ((function, each.code) for each in callees if isinstance(each, InlineAsm))


def string_attribute_values(
    module: Module, keys: Collection[str], is_wanted: Callable[[str], object]
) -> Iterator[tuple[Function, str, str]]:
    """At least the wanted values of these attributes, on a function or on a call in it."""
    if module._loader is not None:
        found = module._loader.string_attribute_values(keys, is_wanted)
        yield from (each for each in found if each[0].module is module)
    for function in module.functions:
        if function.revision or function.origin is None:
            sets = [function.attributes, *(call.attributes for call in edited_calls(function))]
            for strings in (each.function.strings for each in sets):
                yield from ((function, key, strings[key]) for key in strings if key in keys)


def _as_scanned(user: User) -> ScannedUser:
    callee = user.operands[-1] if user.opcode in _CALLS else None
    return ScannedUser(user.opcode, callee if isinstance(callee, GlobalValue) else None)
