"""A call of an intrinsic, and the instructions that are written in its place."""

from __future__ import annotations

import re
from typing import NamedTuple

from optpy.dialect import Unwritable
from optpy.dialect.downgrade.module_text import ModuleText, items, words
from optpy.ir.instructions.operations import BINARY_OPCODES, CAST_OPCODES

# The words that start a constant of several words.
_CONSTANT_HEADS = (BINARY_OPCODES | CAST_OPCODES).union(
    "getelementptr extractelement insertelement shufflevector".split(),
    "splat ptrauth dso_local_equivalent no_cfi".split(),
)


class Operand(NamedTuple):
    type: str
    value: str
    attributes: str = ""

    def __str__(self) -> str:
        return f"{self.type} {self.value}"

    @property
    def element(self) -> str:
        """The type of a vector's elements, or that of a scalar."""
        return self.type.rpartition(" x ")[2].removesuffix(">")

    def like(self, element: str) -> str:
        """The type of the same shape with other elements."""
        head, times, _ = self.type.rpartition(" x ")
        return f"{head} x {element}>" if times else element


def _operand(text: str) -> Operand:
    parts = words(text)
    first = 2 if parts[1].startswith("addrspace(") else 1
    start = next((i for i, part in enumerate(parts) if part in _CONSTANT_HEADS), len(parts) - 1)
    return Operand(*(" ".join(p) for p in (parts[:first], parts[start:], parts[first:start])))


class Call:
    """`found` has the groups `result`, `head`, `name`, `arguments` and `tail`."""

    def __init__(self, text: ModuleText, found: re.Match[str]) -> None:
        self.text, self._found = text, found
        self.name: str = found["name"]
        self.arguments = list(map(_operand, items(found["arguments"][1:-1])))
        head = words(re.sub(r" \(.*\.\.\.\)$", "", found["head"]))
        self.type = " ".join(head[-2:] if head[-1].startswith("addrspace(") else head[-1:])
        self.is_invoke = head[0] == "invoke"
        self.result: str = found["result"] or ""
        location = re.search(r", !dbg !\d+", found["tail"])
        self._location = location[0] if location else ""
        self.lines: list[str] = []

    def function_text(self) -> str:
        text, position = self._found.string, self._found.start()
        return text[text.rfind("\ndefine ", 0, position) : text.find("\n}", position)]

    def refusal(self, reason: str) -> Unwritable:
        return Unwritable(f"@llvm.{self.name} {reason} in LLVM {self.text.version}")

    def lanes(self, vector: Operand) -> list[str]:
        count = re.match(r"<(\d+) x ", vector.type)
        if count is None:
            raise self.refusal("has no equal for scalable vectors")
        return [self.add(f"extractelement {vector}, i64 {i}") for i in range(int(count[1]))]

    def add(self, instruction: str, name: str | None = None) -> str:
        """Returns the name of the instruction's result. An empty `name` means that it has none."""
        name = self.text.fresh_name() if name is None else name
        self.lines.append(f"{name} = " * bool(name) + instruction + self._location)
        return name

    def finish(self, instruction: str) -> None:
        """Add the instruction that gives the call's result."""
        self.add(instruction, self.result)

    def finish_with(self, value: str) -> None:
        self.finish(f"bitcast {self.type} {value} to {self.type}")

    def call(self, type: str, callee: str, *arguments: Operand) -> str:
        """The text of a call, whose callee is declared if need be."""
        self.text.declare(type, callee, ", ".join(argument.type for argument in arguments))
        return f"call {type} {callee}({', '.join(map(str, arguments))})"

    def redirect(self, callee: str, *arguments: Operand, type: str = "") -> str:
        """Keep the call with its bundles and its metadata. A new `type` gives it a new result."""
        head, result = self._found["head"], self.result
        if type:
            head, result = f"{'invoke' if self.is_invoke else 'call'} {type}", ""
            result = "" if type == "void" else self.text.fresh_name()
        if callee.startswith("@llvm."):
            self.text.declare(type or self.type, callee, ", ".join(a.type for a in arguments))
        tail = re.sub(r", !DIAssignID !\d+", "", self._found["tail"])
        listed = ", ".join(map(str, arguments))
        self.lines.append(f"{result} = " * bool(result) + f"{head} {callee}({listed}){tail}")
        return result
