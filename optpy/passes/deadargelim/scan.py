"""What a scan for users, which parses nothing, can tell about liveness.

A scan may miss a user but never invents one. So it can show that a value is live, and never that
it is dead.
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import TYPE_CHECKING

from optpy.ir import Argument, Function
from optpy.ir.lazy import ScannedUser
from optpy.ir.use_scan import scan_result_users
from optpy.passes.deadargelim.slots import Dependencies, Result, Slot, returned_field, whole_result
from optpy.transforms.direct_calls import Obstacle
from optpy.transforms.results import result_types

if TYPE_CHECKING:
    from optpy.passes.deadargelim.computations import Computations

_SEEN_BY_SCAN = Obstacle("it is used")


class LivenessScan:
    """`candidates` are the functions whose signatures may change.

    `always_used` has some of the values that keep a user whatever the pass does, so nobody need
    ask later whether they have become unused. `follows_forwarding` lets a `ret`, or a call of a
    candidate, add a dependency. Without it such users are left to the parser.
    """

    def __init__(
        self,
        slots: Dependencies,
        candidates: Container[object],
        computations: Computations | None,
        follows_forwarding: bool,
    ) -> None:
        self.always_used: set[Slot] = set()
        self._slots, self._candidates, self._computations = slots, candidates, computations
        self._follows_forwarding = follows_forwarding

    def scan_fields(self, function: Function) -> None:
        """Mark the fields of an aggregate result that are seen to be needed."""
        unknown = set(range(len(result_types(function.return_type))))
        for user in scan_result_users(function):
            if user.opcode != "extractvalue":
                if self.finds_live(whole_result(function), [user]):
                    return
            elif user.position in unknown and self.finds_live(
                Result(function, user.position), user.users()
            ):
                unknown.remove(user.position)
                if not unknown:
                    return

    def finds_live(self, slot: Slot, users: Iterable[ScannedUser]) -> bool:
        """Mark `slot` live if a user needs it, and note where it is forwarded. False is unknown."""
        # An aggressive run may erase a call through another type. `Liveness` has to note that
        # obstacle first, which it does as it surveys the callers for a result that seems dead.
        follows_forwarding = self._follows_forwarding and (
            self._computations is None or isinstance(slot, Argument)
        )
        # Below the first level are the users of computations that may be dead themselves.
        pending = [iter(users)]
        while pending:
            user = next(pending[-1], None)
            if user is None:
                pending.pop()
            elif user.opcode in ("ret", "insertvalue") or user.callee in self._candidates:
                if follows_forwarding and self._forwards_to_live(slot, user):
                    return True
            elif self._computations is None or not self._computations.may_include(user):
                # A function with a body may ignore what it is passed, and then gets poison.
                if len(pending) == 1 and (user.callee is None or user.callee.is_declaration):
                    self.always_used.add(slot)
                self._slots.mark_live(slot, _SEEN_BY_SCAN)
                return True
            else:
                pending.append(iter(user.users()))
        return False

    def _forwards_to_live(self, slot: Slot, user: ScannedUser) -> bool:
        """Add a dependency that parsing the user would add too, and say if `slot` is now live.

        The scan cannot tell a call through another type from a direct one. That does no harm,
        since whatever such a call is passed is live anyway.
        """
        callee, function = user.callee, user.function
        if user.opcode == "ret" and function is not None:
            if function not in self._candidates:
                self._slots.mark_live(slot, _SEEN_BY_SCAN)
            else:
                self._slots.depend(slot, returned_field(function))
        elif isinstance(callee, Function) and user.position is not None:
            may_be_dead = self._computations is not None and self._computations.may_include(user)
            if not may_be_dead and user.position < len(callee.arguments):
                self._slots.depend(slot, callee.arguments[user.position])
        return slot in self._slots.live
