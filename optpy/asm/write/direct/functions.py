"""The text of an edited function, as LLVM prints it but for the numbers of what is outside it."""

from __future__ import annotations

import re
from itertools import count
from operator import attrgetter, eq

from optpy import ir
from optpy.asm.read import Source, restore_line_breaks
from optpy.asm.write.direct import NeedsLLVM
from optpy.asm.write.direct.numbers import split_outside_strings
from optpy.asm.write.print_globals import CHANGED, GlobalPrinter
from optpy.asm.write.print_values import BAD_REFERENCE

_COMMENT_COLUMN = 50
_EMPTY_LINE = re.compile("\n\n")
_LOCAL = re.compile("%([0-9]++)")
_NUMBERED_DEFINITION = re.compile(r"\n(?:  %|\n)([0-9]++)")
# The attachments of an `invoke` are on its second line.
_INSTRUCTION_END = re.compile(r"\n(?! {10})")
_NUMBERED_LABEL = re.compile(r"\n\n([0-9]++): ++")


class FunctionPrinter(GlobalPrinter):
    line_break = "\r "

    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, reuses_text=True)

    def edited_definition(self, function: ir.Function, source: Source) -> str:
        text = source.adopted_texts.get(function) or self._definition(function, source)
        if " !dbg " not in first_line(text) or function not in source.body_spans:
            return text
        header, _, body = text.partition("\n")
        # With debug info, the verifier wants a location on each call of a function that has some.
        for callee in source.edited_globals_in(function):
            head, *calls = body.split(f"{callee}(")
            marked = [_INSTRUCTION_END.sub(f"{CHANGED}\n", call, 1) for call in calls]
            body = f"{callee}(".join([head, *marked])
        return f"{header}\n{body}"

    def name(self, value: ir.Local | ir.GlobalValue) -> str:
        if value._spelling or value.type is ir.VOID:
            return value._spelling or BAD_REFERENCE
        # A new value gets a number for the time being. None that was read starts with 0.
        return self.numbers.setdefault(value, f"%0{len(self.numbers)}")

    def _definition(self, function: ir.Function, source: Source) -> str:
        self.function = function
        if function._is_body_text:
            body = self._with_edited_lines(function, source)
            entry = f"%{source.partial_bodies[function].entry_number}"
        else:
            body = self._with_edited_blocks(function, source)
            entry = self.name(function.entry)
        text = f"{function._text or self._function(function)}\n{body}\n}}"
        self.function = None
        unlisted = [*map(self.name, function.arguments), *[entry] * body.startswith(" ")]
        return _renumbered(text, [each[1:] for each in unlisted if each[1].isdigit()])

    def _with_edited_lines(self, function: ir.Function, source: Source) -> str:
        """The text of a body of which only single lines were read, with those lines replaced."""
        partial, (position, end) = source.partial_bodies[function], source.body_spans[function]
        pieces: list[str] = []
        for start in sorted([*partial.lines, *partial.records]):
            if start in partial.records:
                line, after = self._record(partial.records[start]), source.text.index("\n", start)
            else:
                instruction, after = partial.lines[start]
                line = restore_line_breaks(instruction._text or self._changed(instruction))
            pieces += source.text[position:start], line
            position = after
        return "".join([*pieces, source.text[position:end]])

    def _with_edited_blocks(self, function: ir.Function, source: Source) -> str:
        """The text of an opened body. Only the blocks that were edited are printed anew."""
        if function._edited_blocks is None:
            return self._all_blocks(function)
        start, end = source.body_spans[function]
        texts = _EMPTY_LINE.split(source.text[start:end])
        for block in sorted(function._edited_blocks, key=attrgetter("origin")):
            assert block.origin is not None
            text = texts[block.origin]
            label = "" if text[0] == " " else text[: text.index("\n") + 1]
            texts[block.origin] = label + self._instructions(block)
        return "\n\n".join(texts)

    def _all_blocks(self, function: ir.Function) -> str:
        entry, *others = blocks = function.blocks
        predecessors: dict[ir.Block, list[str]] = {block: [] for block in blocks}
        for block in reversed(blocks):
            for successor in block.successors:
                predecessors[successor].append(self.name(block))
        lines = [f"{entry._spelling[1:]}:"] if entry.name else []
        lines.append(self._instructions(entry))
        for block in others:
            listed = ", ".join(predecessors[block])
            comment = f"; preds = {listed}" if listed else "; No predecessors!"
            lines += _label(self.name(block)) + comment, self._instructions(block)
        return "\n".join(lines)

    def _instructions(self, block: ir.Block) -> str:
        lines: list[str] = []
        instruction = block.first
        while instruction is not None:
            if instruction._records:
                lines += map(self._record, instruction._records)
            lines.append(instruction._text or self._changed(instruction))
            instruction = instruction.next
        return restore_line_breaks("\n".join(lines))

    def _record(self, record: ir.DebugRecord) -> str:
        return record._text or f"    {self.debug_record(record)}{CHANGED}"

    def _changed(self, instruction: ir.Instruction) -> str:
        if isinstance(instruction, ir.CallBase) and self._may_need_a_location(instruction):
            # The verifier would not notice, since the callee's stub has no debug info.
            raise NeedsLLVM("a call of a function with debug info has no location")
        return f"  {self.instruction(instruction)}{CHANGED}"

    def _may_need_a_location(self, call: ir.CallBase) -> bool:
        caller, callee = self.function, call.called_function
        if callee is None or callee.is_declaration or call.get_metadata("dbg") is not None:
            return False
        assert caller is not None
        return caller.get_metadata("dbg") is not None and callee.get_metadata("dbg") is not None


def _renumbered(text: str, old: list[str]) -> str:
    """`old` has the numbers of the arguments, and of an entry block without a label."""
    old += _NUMBERED_DEFINITION.findall(text)
    if all(map(eq, old, map(str, count()))):
        return text
    numbers = {number: f"%{new}" for new, number in enumerate(old)}
    pieces = split_outside_strings(_LOCAL, text)
    try:
        pieces[1::2] = map(numbers.__getitem__, pieces[1::2])
    except KeyError:
        # Another value would take the removed one's number, and the verifier would not notice.
        raise NeedsLLVM("a function uses a value that it does not define") from None
    return _NUMBERED_LABEL.sub(lambda found: "\n" + _label(numbers[found[1]]), "".join(pieces))


def first_line(text: str) -> str:
    return text[: text.index("\n")]


def _label(spelling: str) -> str:
    """The start of a block's line, up to its comment."""
    return f"\n{spelling[1:]}: ".ljust(_COMMENT_COLUMN + 1)
