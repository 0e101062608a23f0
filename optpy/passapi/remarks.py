"""What a pass says about a decision, and where in the user's source it applies."""

from __future__ import annotations

from typing import NamedTuple

from optpy.ir import (
    Argument,
    Block,
    DINode,
    Function,
    GlobalObject,
    GlobalValue,
    Instruction,
    Local,
    MDNode,
    Value,
)


class SourceLocation(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f":{self.column}" if self.column else "")


class Phrase(NamedTuple):
    """A piece of a message. `key` is `String` for plain words, else the kind of thing named."""

    key: str
    text: str
    location: SourceLocation | None = None


class Remark(NamedTuple):
    """`function` is the global concerned, whatever its kind.

    `kind` is `Passed` or `Missed`, or for an installed opt another of LLVM's, such as `Analysis`.
    """

    kind: str
    pass_name: str
    name: str
    function: str
    location: SourceLocation | None
    phrases: tuple[Phrase, ...]

    @property
    def message(self) -> str:
        """The remark's text, as one string."""
        return "".join(
            phrase.text if phrase.location is None else f"{phrase.text} at {phrase.location}"
            for phrase in self.phrases
        )


def debug_node(part: Value | MDNode | None) -> DINode | None:
    """An instruction's `DILocation`, a function's `DISubprogram`, or a `DIGlobalVariable`."""
    if isinstance(part, (Instruction, GlobalObject)):
        part = part.get_metadata("dbg")
    # A variable's attachment is a `DIGlobalVariableExpression`.
    node = (part.get("var") or part) if isinstance(part, DINode) else None
    return node if isinstance(node, DINode) else None


def source_location(part: Value | MDNode | None) -> SourceLocation | None:
    """Where debug info puts an instruction, a global, an argument's function, or a `DILocation`."""
    node = debug_node(part.parent if isinstance(part, Argument) else part)
    if node is None:
        return None
    scope = node.get("scope") if node.kind == "DILocation" else node
    file = scope.get("file") if isinstance(scope, DINode) else None
    line, column = node.get("line"), node.get("column")
    if not isinstance(file, DINode) or not isinstance(line, int) or not line:
        return None
    return SourceLocation(str(file.get("filename")), line, column if isinstance(column, int) else 0)


def owner_name(subject: Value) -> str:
    owner = subject.function if isinstance(subject, Local) else subject
    return (owner.name or owner.reference()[1:]) if isinstance(owner, GlobalValue) else ""


def phrase_for(part: object, is_located: bool = True) -> Phrase:
    if isinstance(part, Phrase):
        return part
    if isinstance(part, Instruction):
        return Phrase(
            "Instruction", f"`{part.summary()}`", source_location(part) if is_located else None
        )
    if isinstance(part, GlobalValue):
        return Phrase("Function" if isinstance(part, Function) else "Global", part.reference())
    if isinstance(part, (Argument, Block)):
        return Phrase(type(part).__name__, part.reference())
    return Phrase("String", part if isinstance(part, str) else repr(part))
