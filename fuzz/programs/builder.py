"""Writing one function: its lines, its names, and the choice of operands."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeAlias, TypeVar

from fuzz.parts import Item, Part
from fuzz.programs.model import Pointer, Record, Scope, Signature

Choice = TypeVar("Choice")
Statement: TypeAlias = Callable[["Builder"], object]

_MAX_DEPTH = 3
_EDGE = re.compile(r"%<(\w+)>")


@dataclass
class Program:
    """What the functions of a program share. `parts` are its top-level entities."""

    random: Random
    statements: list[Statement]
    weights: list[float]
    triple: str
    parts: list[Part] = field(default_factory=list)
    globals: list[Pointer] = field(default_factory=list)
    functions: list[Signature] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    virtual_functions: list[str] = field(default_factory=list)
    constructors: list[str] = field(default_factory=list)
    # For each dependency of a record, lines that use it. They call their value `%use`.
    dependency_uses: dict[str, list[str]] = field(default_factory=dict)
    library_names: set[str] = field(default_factory=set)
    names: int = 0
    nodes: int = 20

    @property
    def is_x86_64(self) -> bool:
        return self.triple.startswith("x86_64")

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def define(self, header: str, *lines: str) -> None:
        """A function of one block, which stays or goes as a whole."""
        self.parts.append(Part([f"define {header} {{", *(f"  {line}" for line in lines), "}"]))


class Builder:
    """A statement that finds no fitting operand writes nothing, and returns False."""

    def __init__(self, program: Program, signature: Signature, budget: int) -> None:
        self.program = program
        self.random = program.random
        self.signature = signature
        self.scope = Scope()
        self.body = self._open = Part()
        # What a pointer result is. Until a function `may_return`, it owes an `initializes` store.
        self.result = ""
        self.may_return = True
        self.has_landing_pad = False
        # The blocks that lead to the header of the newest loop: from before it, and round it.
        self.loop_edges = "", ""
        self._budget = budget
        self._depth = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, choices: Sequence[Choice]) -> Choice:
        return choices[int(self.random.random() * len(choices))]

    def pick_late(self, choices: Sequence[Choice]) -> Choice:
        """Favour what was added last."""
        return choices[-1 - int(self.random.random() ** 2.5 * len(choices))]

    def name(self, stem: str) -> str:
        return self.program.name(stem)

    def must(self, text: str) -> None:
        """A line that stays as long as the enclosing part does."""
        self._open.items.append(f"  {text}")

    def do(self, text: str) -> None:
        self._open.items.append(Part([f"  {text}"]))

    def value(self, text: str, stem: str = "%v") -> str:
        name = self.name(stem)
        self.do(f"{name} = {text}")
        return name

    def fixed_value(self, text: str, stem: str = "%v") -> str:
        name = self.name(stem)
        self.must(f"{name} = {text}")
        return name

    def placeholder(self) -> list[Item]:
        """Room for lines that are known only later."""
        part = Part()
        self._open.items.append(part)
        return part.items

    def label(self, name: str) -> None:
        self._open.items.append(f"{name}:")

    def edge(self, name: str) -> None:
        """Let `%<name>` stand for the block that is open here, which shrinking may change."""
        self._open.items.append(f"<{name}>")

    def reserve(self, text: str) -> str:
        """A line of the entry block that stays as long as the enclosing part does."""
        name = self.name("%a")
        self._open.items.append(f"^  {name} = {text}")
        return name

    def node(self, text: str) -> str:
        """A metadata node. `!self` in it is the node itself."""
        self.program.nodes += 1
        name = f"!{self.program.nodes}"
        self.program.parts.append(Part([f"{name} = {text.replace('!self', name)}"]))
        return name

    @contextmanager
    def part(self, *, is_wrapper: bool = False) -> Iterator[None]:
        outer, self._open = self._open, Part(is_wrapper=is_wrapper)
        outer.items.append(self._open)
        yield
        self._open = outer

    @contextmanager
    def nested(self) -> Iterator[None]:
        """What is defined inside is forgotten afterwards."""
        outer, self.scope = self.scope, self.scope.copy()
        yield
        self.scope = outer

    @property
    def may_nest(self) -> bool:
        return self._depth < _MAX_DEPTH and self._budget > 1

    def statements(self, least: int, most: int) -> None:
        program = self.program
        self._depth += 1
        wanted = self.random.randint(least, most)
        for statement in self.random.choices(program.statements, program.weights, k=4 * wanted):
            if not wanted or self._budget <= 0:
                break
            if statement(self) is not False:
                wanted -= 1
                self._budget -= 1
        self._depth -= 1

    def add(self, pointer: Pointer) -> Pointer:
        self.scope.pointers.append(pointer)
        self.scope.recent.append(pointer)
        return pointer

    def amend_last(self, **traits: Any) -> Pointer:
        """Change what is promised of an object that was just made, and has no use yet."""
        self.scope.recent.pop()
        return self.add(self.scope.pointers.pop()._replace(**traits))

    def pointer(self, fits: Callable[[Pointer], object] = lambda _: True) -> Pointer | None:
        """Mostly one that was used just now, or its relative, so that accesses meet."""
        scope = self.scope
        choices = [each for each in scope.recent[-5:] if fits(each)] if self.chance(0.7) else []
        if choices and self.chance(0.3):
            origins = self.pick(choices).origins
            choices = [each for each in scope.pointers if each.origins & origins and fits(each)]
        choices = choices or [each for each in scope.pointers if fits(each)]
        if not choices:
            return None
        scope.recent.append(self.pick(choices))
        return scope.recent[-1]

    def number(self) -> str:
        if self.scope.numbers and self.chance(0.8):
            return self.pick_late(self.scope.numbers)
        return str(self.random.getrandbits(self.pick((2, 16, 63))))

    def condition(self, *, is_rare: bool = False) -> str:
        scope = self.scope
        if scope.conditions and not is_rare and self.chance(0.3):
            return self.pick(scope.conditions)
        source = self.pick(scope.numbers) if scope.numbers else self.number()
        masked = self.value(f"and i64 {source}, {(3 if is_rare else 1) << self.pick(range(6))}")
        scope.conditions.append(self.value(f"icmp eq i64 {masked}, 0", "%c"))
        return scope.conditions[-1]

    def use(self, number: str) -> None:
        """Most results are shown at once. The others may come to matter, or stay dead."""
        self.scope.numbers.append(number)
        if self.signature.observes and self.chance(0.75):
            self.do(f"{self.pick(('', '', 'tail '))}call void @note(i64 {number})")

    def reset_slots(self, slots: Sequence[str]) -> None:
        for slot in slots:
            self.must(f"store ptr @shared, ptr {slot}")


def assemble(lines: Iterator[str]) -> str:
    """Move the lines of `Builder.reserve` to the entry block, and resolve `Builder.edge`."""
    blocks: dict[str, str] = {}
    kept: list[str] = []
    block, entry_end = "", 0
    for line in lines:
        if line.startswith("<"):
            blocks[line[1:-1]] = block
        elif line.startswith("^"):
            kept.insert(entry_end, line[1:])
            entry_end += 1
        else:
            kept.append(line)
            if line.endswith(":"):
                block = line[:-1]
                entry_end = len(kept) if block == "entry" else entry_end
    return _EDGE.sub(lambda edge: f"%{blocks.get(edge[1], edge[1])}", "\n".join(kept))
