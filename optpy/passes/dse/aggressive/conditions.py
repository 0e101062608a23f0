"""What branches, switches and `llvm.assume` show about integers, and where that holds.

Each is undefined if its condition is `undef` or poison, so what it shows is true of every value
that its operands may take. That is not so behind a `freeze`, which is never looked through.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from optpy.analysis.memory import Flow, Location
from optpy.ir import (
    I1,
    BinaryOp,
    Block,
    Branch,
    Call,
    Cast,
    Compare,
    Constant,
    ConstantInt,
    Instruction,
    IntType,
    Select,
    Switch,
    Value,
)
from optpy.support.caching import cached_property

Edge = tuple[Block, Block]
# A condition holds after an edge, or after a call of `llvm.assume`.
Place = Edge | Call

_OPPOSITE = {"eq": "ne", "ult": "uge", "ugt": "ule", "slt": "sge", "sgt": "sle"}
_OPPOSITE |= {second: first for first, second in _OPPOSITE.items()}
_SWAP_SIDES = str.maketrans("lg", "gl")


class Comparison(NamedTuple):
    """An `icmp` that is true."""

    predicate: str
    left: Value
    right: Value

    def swapped(self) -> Comparison:
        return Comparison(self.predicate.translate(_SWAP_SIDES), self.right, self.left)


class Conditions:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._on_edges: dict[Edge, list[Comparison]] = {}

    def on_edge(self, source: Block, target: Block) -> list[Comparison]:
        """All that is true when control passes from one block to the other."""
        if (source, target) not in self._on_edges:
            self._read_terminator(source)
        return self._on_edges[source, target]

    def equalities(self) -> Iterator[tuple[Value, Value]]:
        """Each pair of values that is equal on some edge."""
        for block in self._flow.order:
            last = block.last
            if type(last) is Switch:
                yield from ((last.condition, value) for value, _ in last.cases)
            elif type(last) is Branch and len(last.operands) > 1:
                test = last.operands[0]
                if type(test) is not Compare:
                    for outcome in (True, False):
                        facts = implied_by(test, outcome)
                        yield from ((a, b) for predicate, a, b in facts if predicate == "eq")
                elif test.predicate in ("eq", "ne"):
                    yield test.operands[0], test.operands[1]

    @cached_property
    def assumes(self) -> list[Call]:
        module = self._flow.function.module
        assume = module and module.get("llvm.assume")
        if assume is None:
            return []
        return [
            each
            for each in self._flow.function.instructions()
            if type(each) is Call and each.operands[-1] is assume
        ]

    def about(self, value: Value) -> list[tuple[Comparison, Place]]:
        """The comparisons that have this value on their left, and where each holds."""
        return self._by_value.get(value, [])

    def hold_for(
        self,
        places: Sequence[Place],
        a: Location,
        b: Location,
        of_a: Sequence[Value],
        of_b: Sequence[Value],
    ) -> bool:
        """Whether a fact that holds after each of `places` applies to two accesses.

        It is about the values `of_a` and `of_b`, which the two addresses are computed from. Both
        accesses run, so one of them may vouch for it, but not for a value of the other's that
        changes in a loop: a test of `i` before `*p = 1` says nothing of the next `p[i]`.
        """
        if not places:
            return False
        at_a, at_b = self._holds_at(places, a.at), self._holds_at(places, b.at)
        if (at_a and self._are_fixed(of_b)) or (at_b and self._are_fixed(of_a)):
            return True
        return at_a and at_b and self._flow.in_same_loop(_block(a.at), _block(b.at))

    def _holds_at(self, places: Sequence[Place], access: Instruction | None) -> bool:
        if access is None or access.parent is None:
            return False
        dominators = self._flow.dominators
        return any(
            dominators.instruction_dominates(place, access)
            if isinstance(place, Call)
            else dominators.edge_dominates(*place, access.parent)
            for place in places
        )

    def _are_fixed(self, values: Sequence[Value]) -> bool:
        return not any(
            isinstance(value, Instruction) and self._flow.in_cycle(_block(value))
            for value in values
        )

    @cached_property
    def _by_value(self) -> dict[Value, list[tuple[Comparison, Place]]]:
        found: list[tuple[Comparison, Place]] = []
        for call in self.assumes:
            found += [(each, call) for each in implied_by(call.operands[0], True)]
        for block in self._flow.order:
            for target in dict.fromkeys(self._flow.cfg.successors[block]):
                found += [(each, (block, target)) for each in self.on_edge(block, target)]
        by_value: dict[Value, list[tuple[Comparison, Place]]] = {}
        for comparison, place in found:
            for each in (comparison, comparison.swapped()):
                if not isinstance(each.left, Constant):
                    by_value.setdefault(each.left, []).append((each, place))
        return by_value

    def _read_terminator(self, block: Block) -> None:
        last, targets = block.last, self._flow.cfg.successors[block]
        shown: dict[Block, list[Comparison]] = {}
        if isinstance(last, Branch) and last.condition is not None:
            if_true, if_false = last.successors
            if if_true is not if_false:
                shown[if_true] = list(implied_by(last.condition, True))
                shown[if_false] = list(implied_by(last.condition, False))
        elif isinstance(last, Switch):
            tested, cases = last.condition, last.cases
            for value, target in cases:
                shown[target] = [] if target in shown else [Comparison("eq", tested, value)]
            shown[last.default] = [
                Comparison("ne", tested, value) for value, to in cases if to is not last.default
            ]
        for target in targets:
            self._on_edges[block, target] = shown.get(target, [])


def implied_by(condition: Value, outcome: bool) -> Iterator[Comparison]:
    """The comparisons that are true if an `i1` has this value."""
    pending = [(condition, outcome)]
    seen = set()
    while pending:
        value, outcome = pending.pop()
        if value in seen:
            continue
        seen.add(value)
        if isinstance(value, Compare) and value.opcode == "icmp":
            predicate = value.predicate if outcome else _OPPOSITE[value.predicate]
            yield Comparison(predicate, *value.operands)
        elif isinstance(value, Cast) and value.opcode == "trunc" and "nuw" in value.flags:
            wide = value.operands[0]
            yield Comparison("eq", wide, ConstantInt(cast(IntType, wide.type), int(outcome)))
        elif parts := _parts(value, outcome):
            pending += parts
        else:
            yield Comparison("eq", value, ConstantInt(I1, int(outcome)))


def _parts(value: Value, outcome: bool) -> list[tuple[Value, bool]]:
    """The operands that a logical operation's outcome settles, each with its value."""
    if isinstance(value, BinaryOp):
        left, right = value.operands
        if value.opcode == ("and" if outcome else "or"):
            return [(left, outcome), (right, outcome)]
        if value.opcode == "xor" and isinstance(right, ConstantInt):
            return [(left, outcome != bool(right.value))]
    elif isinstance(value, Select):
        choice, if_true, if_false = value.operands
        for is_chosen, chosen, other in ((True, if_true, if_false), (False, if_false, if_true)):
            if isinstance(other, ConstantInt) and bool(other.value) != outcome:
                return [(choice, is_chosen), (chosen, outcome)]
    return []


def _block(instruction: Instruction | None) -> Block:
    assert instruction is not None and instruction.parent is not None
    return instruction.parent
