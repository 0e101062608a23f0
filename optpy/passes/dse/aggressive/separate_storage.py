"""Accesses to two objects that are assumed to be separate storage do not alias.

    call void @llvm.assume(i1 true) ["separate_storage"(ptr %p, ptr %q)]
    store i32 1, ptr %p        ; goes
    %v = load i32, ptr %q
    store i32 2, ptr %p

No pointer based on one operand aliases a pointer based on the other, whatever their offsets. That
is promised only in an execution that reaches the assumption, and for the values that it sees.
"""

from __future__ import annotations

from optpy.analysis.memory import Location, MemoryObject, Pointers
from optpy.passes.dse.aggressive.conditions import Conditions, Place
from optpy.passes.dse.state import Edit

RULE = (
    "dse-separate-storage",
    Edit("SeparateStorage", "Number of removed writes kept apart by separate_storage"),
    "they are assumed to be separate storage",
)


class SeparateStorage:
    def __init__(self, conditions: Conditions, pointers: Pointers) -> None:
        self._conditions = conditions
        self._assumed: dict[tuple[MemoryObject, MemoryObject], list[Place]] = {}
        for call in conditions.assumes:
            for tag, inputs in call.bundles:
                if tag == "separate_storage":
                    first, second = (pointers.trace(each)[0] for each in inputs)
                    self._assumed.setdefault((first, second), []).append(call)
                    self._assumed.setdefault((second, first), []).append(call)

    def separates(self, a: Location, b: Location) -> bool:
        places = self._assumed.get((a.object, b.object))
        return places is not None and self._conditions.hold_for(
            places, a, b, [a.object.value], [b.object.value]
        )
