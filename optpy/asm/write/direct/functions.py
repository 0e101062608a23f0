"""The text of an edited function, as LLVM prints it but for the numbers of what is outside it."""

from __future__ import annotations

import re

from optpy import ir
from optpy.asm.read import Source, restore_line_breaks
from optpy.asm.write.direct import NeedsLLVM
from optpy.asm.write.direct.numbers import renumbered, split_at_numbers
from optpy.asm.write.print_globals import CHANGED, GlobalPrinter

_COMMENT_COLUMN = 50
_NUMBERED_DEFINITION = re.compile(r"\n(?:  %|(?=\d))(\d+)")
# The attachments of an `invoke` are on its second line.
_INSTRUCTION_END = re.compile(r"\n(?! {10})")
_NUMBERED_LABEL = re.compile(r"\n(\d+): +")


class FunctionPrinter(GlobalPrinter):
    line_break = "\r "

    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, reuses_text=True)

    def edited_definition(self, function: ir.Function, source: Source) -> str:
        if function in source.adopted_texts:
            # Whoever printed it could not know which of its callees would be edited.
            header, _, body = source.adopted_texts[function].partition("\n")
            return f"{header}\n{_with_calls_marked(body, function, source)}"
        self.function = function
        if function._is_body_text:
            body = self._patched_body(function, source)
            numbers = self._number_text(function, source, body)
            body = _NUMBERED_LABEL.sub(lambda found: _label(f"%{found[1]}", numbers), body)
        else:
            numbers = self._number(function)
            body = self._body(function, numbers)
        text = restore_line_breaks(f"{function._text or self._function(function)}\n{body}")
        self.function = None
        if all(old == new for old, new in numbers.items()):
            return text
        pieces = split_at_numbers("%", text)
        # Another value would take the number of a removed one, and the verifier would not notice.
        if not numbers.keys() >= set(pieces[1::2]):
            raise NeedsLLVM(f"{function._spelling} uses a value that it does not define")
        return renumbered(pieces, numbers)

    def _patched_body(self, function: ir.Function, source: Source) -> str:
        """The text of a body of which only single lines were read, with those lines replaced."""
        partial, (position, end) = source.partial_bodies[function], source.body_spans[function]
        pieces: list[str] = []
        for start in sorted([*partial.lines, *partial.records]):
            if start in partial.records:
                line, after = self._record(partial.records[start]), source.text.index("\n", start)
            else:
                instruction, after = partial.lines[start]
                if not instruction._spelling and instruction.type is not ir.VOID:
                    self.numbers[instruction] = f"%0{start}"
                line = self._line(instruction)
            pieces += source.text[position:start], line
            position = after
        text = "".join([*pieces, source.text[position:end], "\n}"])
        return _with_calls_marked(text, function, source)

    def _number_text(self, function: ir.Function, source: Source, body: str) -> dict[str, str]:
        spellings = [each._spelling for each in function.arguments if not each.name]
        if body.startswith(" "):
            spellings.append(f"%{source.partial_bodies[function].entry_number}")
        spellings += [f"%{number}" for number in _NUMBERED_DEFINITION.findall(f"\n{body}")]
        return _new_numbers(spellings)

    def _body(self, function: ir.Function, numbers: dict[str, str]) -> str:
        blocks = function.blocks
        predecessors: dict[ir.Block, list[str]] = {block: [] for block in blocks}
        for block in reversed(blocks):
            for successor in block.successors:
                predecessors[successor].append(self.name(block))
        lines: list[str] = []
        for block in blocks:
            if block is not blocks[0]:
                listed = ", ".join(predecessors[block])
                comment = f"; preds = {listed}" if listed else "; No predecessors!"
                lines.append(_label(self.name(block), numbers) + comment)
            elif block.name:
                lines.append(f"{self.name(block)[1:]}:")
            self._add_instructions(block, lines)
        return "\n".join([*lines, "}"])

    def _add_instructions(self, block: ir.Block, lines: list[str]) -> None:
        instruction = block.first
        while instruction is not None:
            if instruction._records:
                lines += map(self._record, instruction._records)
            lines.append(self._line(instruction))
            instruction = instruction.next

    def _record(self, record: ir.DebugRecord) -> str:
        return record._text or f"    {self.debug_record(record)}{CHANGED}"

    def _line(self, instruction: ir.Instruction) -> str:
        text = instruction._text
        if text is None:
            return f"  {self.instruction(instruction)}{CHANGED}"
        if isinstance(instruction, ir.CallBase):
            # The verifier wants a location on each call of a function that has debug info.
            callee = instruction.operands[-1]
            text += CHANGED * bool(isinstance(callee, ir.Function) and callee.revision)
        return text

    def _number(self, function: ir.Function) -> dict[str, str]:
        """The new spelling of each unnamed value."""
        values: list[ir.Local] = list(function.arguments)
        for block in function.blocks:
            values.append(block)
            values += block.instructions()
        spellings: list[str] = []
        for value in values:
            spelling = value._spelling
            if not spelling and value.type is not ir.VOID:
                # No number that was read starts with 0.
                spelling = self.numbers[value] = f"%0{len(spellings)}"
            if spelling[1:2].isdigit():
                spellings.append(spelling)
        return _new_numbers(spellings)


def _with_calls_marked(body: str, function: ir.Function, source: Source) -> str:
    for callee in source.edited_globals_in(function):  # For the reason that `_line` gives.
        head, *calls = body.split(f"{callee}(")
        marked = [_INSTRUCTION_END.sub(f"{CHANGED}\n", call, 1) for call in calls]
        body = f"{callee}(".join([head, *marked])
    return body


def _new_numbers(spellings: list[str]) -> dict[str, str]:
    return {spelling: f"%{number}" for number, spelling in enumerate(spellings)}


def _label(spelling: str, numbers: dict[str, str]) -> str:
    """The start of a block's line, up to its comment."""
    label = numbers.get(spelling, spelling)[1:] + ":"
    return f"\n{label:{_COMMENT_COLUMN - 1}} "
