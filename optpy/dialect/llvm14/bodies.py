"""A function's blocks and instructions as LLVM 14 prints them."""

from __future__ import annotations

import re

from optpy.dialect import Unwritable
from optpy.dialect.llvm14.attributes import Attributes, is_attribute
from optpy.dialect.llvm14.intrinsics import upgraded_arguments
from optpy.dialect.llvm14.operands import Operands, joined, string, tokens_of
from optpy.dialect.llvm14.queries import Queries
from optpy.dialect.text import (
    CALLS,
    Field,
    InstructionFields,
    Item,
    UserText,
    normalize,
    result_of,
    statements,
    structure,
)
from optpy.ir.instructions.operations import CAST_OPCODES

_TERMINATORS = frozenset(
    "ret br switch indirectbr invoke callbr resume unreachable catchswitch catchret "
    "cleanupret".split()
)
_WITHOUT_RESULT = _TERMINATORS.union(["store", "fence"]).difference(["catchswitch"])
# For each instruction that has an alignment, the index of the operand whose type decides it.
_ACCESSED = {"alloca": 0, "load": 0, "store": 0, "cmpxchg": 1, "atomicrmw": 1}
_FAST_MATH = "reassoc nnan ninf nsz arcp contract afn".split()
_FLAGS = ["nuw", "nsw", "fast", *_FAST_MATH]
_DEFAULTS = frozenset(("ccc", "default", "dso_preemptable", "addrspace(0)"))
_SPACED_BRACKETS = {"[": "[ ", "]": " ]"}
_CONTINUATION = "\n" + " " * 10
_COMMENT_COLUMN = 50


def keywords(items: list[Item]) -> list[str]:
    """Those items that are neither attributes nor attachments, without the defaults."""
    words = [
        joined(tokens_of(item.text)).replace("cc ", "cc", item.key == "cc")
        for item in items
        if not is_attribute(item) and item.key[0] != "!"
    ]
    return [word for word in words if word not in _DEFAULTS]


class Bodies:
    def __init__(
        self,
        user: UserText,
        operands: Operands,
        attributes: Attributes,
        queries: Queries,
        layout: str,
    ) -> None:
        self._user, self._operands = user, operands
        self._attributes, self._queries = attributes, queries
        self._program_space = ["0", *re.findall(r'["-]P(\d+)', layout)][-1]

    def address_space(self, items: list[Item]) -> list[str]:
        """That of a function or a call. It is left out only if it and the default are both 0."""
        stated = [tokens_of(item.text)[2] for item in items if item.key == "addrspace"]
        space = stated[0] if stated else self._program_space
        return [] if space == self._program_space == "0" else [f"addrspace({space})"]

    def text(self, body: str, number: int) -> str:
        """`body` is what stands between the braces. `number` follows those of the arguments."""
        blocks: dict[str, list[str]] = {}
        predecessors: dict[str, list[str]] = {}
        block = ""

        def named(name: str) -> str:
            nonlocal number
            if name and not name[1].isdigit():
                return normalize(name)
            if name not in ("", f"%{number}"):
                raise Unwritable(f"LLVM 14 allows no gap in the numbers, as there is before {name}")
            number += 1
            return f"%{number - 1}"

        for _, text, label, result, opcode in statements(body):
            if opcode == "uselistorder":
                continue
            if opcode.startswith("#"):
                raise Unwritable(f"LLVM 14 has no `{opcode}`")
            if label or not block:
                block = named(label and f"%{label}")
                blocks[block] = []
            if label:
                continue
            parsed = self._user.instruction(text)
            if opcode == "call":
                arguments = upgraded_arguments(parsed.fields[0].value, parsed.arguments)
                if arguments is None:
                    continue
                parsed.arguments = arguments
            line = self._instruction(parsed)
            blocks[block].append(
                f"  {named(result)} = {line}" if _has_result(parsed) else f"  {line}"
            )
            if opcode in _TERMINATORS:
                for field in parsed.operands:
                    if field.type == "label":
                        predecessors.setdefault(normalize(field.value), []).append(block)
                block = ""

        (entry, lines), *others = blocks.items()
        if not entry[1].isdigit():
            lines.insert(0, f"{entry[1:]}:")
        for name, instructions in others:
            # A block's newest use comes first in its use list.
            sources = ", ".join(reversed(predecessors.get(name, [])))
            comment = f"; preds = {sources}" if sources else "; No predecessors!"
            lines += ["", f"{name[1:] + ':':{_COMMENT_COLUMN - 1}} {comment}", *instructions]
        return "\n".join(lines)

    def _instruction(self, parsed: InstructionFields) -> str:
        opcode, fields = parsed.opcode, parsed.operands
        if opcode in CAST_OPCODES:  # The result's type is met before those of the operands.
            self._operands.meet(fields[-1].type)
        words = self._call(parsed) if opcode in CALLS else []
        *pieces, last = map(tokens_of, parsed.template())
        for piece, field in zip(pieces, fields, strict=True):
            words += [*piece, self._operand(field)]
        words = _laid_out(opcode, words + last)
        if opcode == "alloca":
            words = _without_defaults(words)
        if opcode in _ACCESSED and "align" not in last:
            alignment = self._queries.alignment(opcode, fields[_ACCESSED[opcode]])
            place = words.index("addrspace") - 1 if "addrspace" in words else len(words)
            words[place:place] = [",", "align", alignment]
        return ", ".join([joined(words), *self._queries.attachments(parsed.attachments)])

    def _call(self, call: InstructionFields) -> list[str]:
        callee, attributes = call.fields[0], self._attributes
        is_vararg = structure(callee.type)[:2] == ("(", "...")
        self._operands.meet(result_of(callee.type))
        arguments = [self._operand(each) for each in call.arguments]
        arguments += ["..."] * call.forwards_varargs
        return [
            *call.tail_kind.split(),
            call.opcode,
            *keywords([item for item in call.leading if item.key != "addrspace"]),
            *attributes.listed(filter(is_attribute, call.leading)),
            *self.address_space(call.leading),
            self._operands.type(callee.type if is_vararg else result_of(callee.type)),
            f"{self._operands.value(callee._replace(type=''))}({', '.join(arguments)})",
            *attributes.group(attributes.listed(call.trailing)),
        ]

    def _operand(self, field: Field) -> str:
        if field.type == "metadata":
            return f"metadata {self._metadata(field.value)}"
        if field.start == field.type_end:
            return self._operands.value(field)
        return self._operands.typed(field, self._attributes.listed(field.items))

    def _metadata(self, text: str) -> str:
        if text.startswith('!"'):
            return f"!{string(text[1:])}"
        if text[0] == "!" and not text.startswith("!DIArgList"):
            return self._queries.node(text)
        values = ", ".join(map(self._operands.typed, self._user.scan(text).fields_within()))
        return f"!DIArgList({values})" if text[0] == "!" else values


def _has_result(parsed: InstructionFields) -> bool:
    if parsed.opcode in CALLS:
        return result_of(parsed.fields[0].type) != "void"
    return parsed.opcode not in _WITHOUT_RESULT


def _without_defaults(alloca: list[str]) -> list[str]:
    if alloca[-5:] == [",", "addrspace", "(", "0", ")"]:
        del alloca[-5:]
    if "i32 1" in alloca:
        count = alloca.index("i32 1")
        del alloca[count - 1 : count + 1]
    return alloca


def _laid_out(opcode: str, words: list[str]) -> list[str]:
    """Sort the flags, and add the line breaks and the spaces that only this opcode has."""
    if flags := [flag for flag in _FLAGS if flag in words]:
        start = min(map(words.index, flags))
        is_fast = "fast" in flags or flags == _FAST_MATH
        words = [word for word in words if word not in flags]
        words[start:start] = ["fast"] if is_fast else flags
    if opcode == "switch":
        start = words.index("[")
        values, labels = words[start + 1 : -1 : 3], words[start + 3 :: 3]
        cases = [f"\n    {value}, {label}" for value, label in zip(values, labels, strict=True)]
        return [*words[:start], "[", *cases, "\n  ]"]
    if opcode == "phi" or opcode in CALLS:
        # Incoming values and operand bundles have spaces inside their brackets.
        end = words.index("to") if "to" in words else len(words)
        words[:end] = [_SPACED_BRACKETS.get(word, word) for word in words[:end]]
    breaks = ("to",) if opcode in CALLS else ("cleanup", "catch", "filter")
    return [_CONTINUATION + word if word in breaks else word for word in words]
