"""Putting a variable with several definitions into SSA form, as LLVM's SSAUpdater does."""

from __future__ import annotations

from collections import Counter
from typing import cast

from optpy.errors import IRError
from optpy.ir import Block, Instruction, Phi, Poison, Type, Use, Value


class SSAUpdater:
    """Tell it the variable's value at the end of some blocks, and ask for it anywhere else.

    It adds the phis that this takes, named `name`. Where no definition reaches, it gives poison.
    Give all definitions before the first question, and leave the CFG alone meanwhile.
    """

    def __init__(self, type: Type, name: str = "") -> None:
        self._type, self._name = type, name
        self._definitions: dict[Block, Value] = {}
        self._at_start: dict[Block, Value] = {}
        self._edge_counts: dict[Block, Counter[Block]] = {}

    def add_available_value(self, block: Block, value: Value) -> None:
        """The variable has this value at the end of `block`."""
        if value.type is not self._type:
            raise IRError(f"the variable has the type {self._type}, not {value.type}")
        if self._at_start:
            raise IRError("all values must be added before the first is asked for")
        self._definitions[block] = value

    def value_at_end(self, block: Block) -> Value:
        """The variable's value when control leaves `block`."""
        return (
            self._definitions[block] if block in self._definitions else self.value_at_start(block)
        )

    def value_at_start(self, block: Block) -> Value:
        """The variable's value when control enters `block`, and so before a definition in it."""
        if block not in self._at_start:
            self._resolve(block)
        return self._at_start[block]

    def rewrite_use(self, use: Use) -> None:
        """Make an operand the variable's value there. A definition counts once it is passed."""
        user = use.user
        if not isinstance(user, Instruction) or user.parent is None:
            raise IRError("only an operand of an instruction in a block can be rewritten")
        if isinstance(user, Phi):
            value = self.value_at_end(cast(Block, user.operands[use.index + 1]))
        else:
            own = self._definitions.get(user.parent)
            is_passed = (
                isinstance(own, Instruction)
                and own.parent is user.parent
                and own.comes_before(user)
            )
            value = own if own and is_passed else self.value_at_start(user.parent)
        user.set_operand(use.index, value)

    def _edges(self, source: Block) -> Counter[Block]:
        """A phi has an entry for each edge, and a `switch` may have several to one block."""
        if source not in self._edge_counts:
            self._edge_counts[source] = Counter(source.successors)
        return self._edge_counts[source]

    def _resolve(self, block: Block) -> None:
        """Every block on the way gets a candidate phi. Those that merge one value fall away."""
        sources: dict[Block, list[Block]] = {}
        pending = [block]
        while pending:
            each = pending.pop()
            if each not in sources and each not in self._at_start:
                sources[each] = [p for p in each.predecessors for _ in range(self._edges(p)[each])]
                pending += [source for source in sources[each] if source not in self._definitions]
        # A block stands for its own phi, until that is found to be the same as another value.
        same_as: dict[Value, Value] = {}

        def at_start(each: Value) -> Value:
            path = []
            while each in same_as:
                path.append(each)
                each = same_as[each]
            same_as.update(dict.fromkeys(path, each))
            return each

        def at_end(source: Block) -> Value:
            return self._definitions.get(source) or self._at_start.get(source) or at_start(source)

        has_changed = True
        while has_changed:
            has_changed = False
            for each in reversed(sources):
                if (
                    each not in same_as
                    and len(merged := set(map(at_end, sources[each])) - {each}) < 2
                ):
                    same_as[each], has_changed = next(iter(merged), Poison(self._type)), True
        phis = {each: Phi(self._type, name=self._name) for each in sources if each not in same_as}
        same_as.update(phis.items())
        self._at_start.update({each: at_start(each) for each in sources})
        for each, phi in phis.items():
            phi.incoming = [(at_end(source), source) for source in sources[each]]
            phi.insert_before(each.first) if each.first else each.append(phi)
