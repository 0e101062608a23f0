"""Which uses of a stack slot allow its promotion."""

from __future__ import annotations

from typing import cast

from optpy import ir
from optpy.ir import Alloca, Call, Instruction, Load, Store, User, Value
from optpy.ir.bulk_edits import Eraser

_MARKERS = ("llvm.lifetime.", "llvm.assume")


def is_promotable(alloca: Alloca) -> bool:
    """Whether it is one value that is only loaded and stored whole, and never as volatile.

    Lifetime markers, `llvm.fake.use` and the bundles of `llvm.assume` do not count as uses.
    """
    block = alloca.parent
    # In a loop, each iteration would get a new slot.
    is_in_entry = block is not None and block.parent is not None and block.previous is None
    return is_in_entry and obstacle(alloca) is None


def obstacle(slot: Alloca) -> User | None:
    """A user that needs the slot to be memory."""
    type = slot.allocated_type
    for user in slot.users():
        if isinstance(user, Load):
            if user.type is not type or user.is_volatile:
                return user
        elif isinstance(user, Store):
            value = user.operands[0]
            if value is slot or value.type is not type or user.is_volatile:
                return user
        elif _is_same_address(user):
            if not all(_is_call_of(_MARKERS, each) for each in user.users()):
                return user
        elif not _is_call_of((*_MARKERS, "llvm.fake.use"), user):
            return user
    return None


def drop_markers(pointer: Value, user: Instruction, eraser: Eraser) -> None:
    """Remove a use that is no `obstacle`, no load and no store."""
    if isinstance(user, Call) and user.intrinsic == "llvm.assume":
        sizes = [
            ("ignore" if pointer in inputs else tag, len(inputs)) for tag, inputs in user.bundles
        ]
        user.replace_operand(pointer, ir.Poison(pointer.type))
        user.bundle_sizes = tuple(sizes)
    else:
        for each in user.users():
            drop_markers(user, cast(Instruction, each), eraser)
        eraser.erase(user)


def _is_same_address(user: User) -> bool:
    if isinstance(user, ir.GetElementPtr):
        return all(isinstance(each, ir.ConstantInt) and each.is_zero for each in user.indices)
    return user.opcode in ("bitcast", "addrspacecast")


def _is_call_of(intrinsics: tuple[str, ...], user: User) -> bool:
    return (
        isinstance(user, Call)
        and user.intrinsic.startswith(intrinsics)
        and not any(map(user.is_live_on_call, range(len(user.arguments))))
    )
