"""The text of an edited function, as LLVM prints it but for the numbers of what is outside it."""

from __future__ import annotations

from optpy import ir
from optpy.asm.read import restore_line_breaks
from optpy.asm.write.direct.numbers import renumbered, split_at_numbers
from optpy.asm.write.print_globals import GlobalPrinter

# It ends each line whose metadata the verifier must see. No canonical text has this character.
CHANGED = "\1"
_COMMENT_COLUMN = 50


class FunctionPrinter(GlobalPrinter):
    line_break = "\r "

    def __init__(self, module: ir.Module) -> None:
        super().__init__(module, reuses_text=True)

    def edited_definition(self, function: ir.Function) -> str:
        blocks, numbers = function.blocks, self._number(function)
        predecessors: dict[ir.Block, list[str]] = {block: [] for block in blocks}
        for block in reversed(blocks):
            for successor in block.successors:
                predecessors[successor].append(self.name(block))
        self.function = function
        lines = [function._text or self._function(function)]
        for block in blocks:
            spelling = self.name(block)
            label = numbers.get(spelling, spelling)[1:] + ":"
            if block is not blocks[0]:
                listed = ", ".join(predecessors[block])
                comment = f"; preds = {listed}" if listed else "; No predecessors!"
                lines.append(f"\n{label:{_COMMENT_COLUMN - 1}} {comment}")
            elif block.name:
                lines.append(label)
            self._add_instructions(block, lines)
        self.function = None
        text = restore_line_breaks("\n".join([*lines, "}"]))
        return renumbered(split_at_numbers("%", text), numbers) if numbers else text

    def _add_instructions(self, block: ir.Block, lines: list[str]) -> None:
        instruction = block.first
        while instruction is not None:
            if instruction._records:
                lines += [
                    record._text or f"    {self.debug_record(record)}{CHANGED}"
                    for record in instruction._records
                ]
            text = instruction._text
            if text is None:
                text = f"  {self.instruction(instruction)}{CHANGED}"
            elif isinstance(instruction, ir.CallBase):
                # The verifier wants a location on each call of a function that has debug info.
                callee = instruction.operands[-1]
                text += CHANGED * bool(isinstance(callee, ir.Function) and callee.revision)
            lines.append(text)
            instruction = instruction.next

    def _number(self, function: ir.Function) -> dict[str, str]:
        """The new spelling of each unnamed value whose number changes."""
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
        numbered = ((spelling, f"%{number}") for number, spelling in enumerate(spellings))
        return {old: new for old, new in numbered if old != new}
