"""The body of a new or edited function: the user's statements, with the changed ones rewritten."""

from __future__ import annotations

from itertools import pairwise

from optpy import ir
from optpy.dialect import Unwritable
from optpy.dialect.edit.attribute_lists import AttributeMerger
from optpy.dialect.edit.bodies import Body
from optpy.dialect.edit.instructions import ChangedInstruction, record_text
from optpy.dialect.edit.spelling import Speller
from optpy.dialect.text import Statement
from optpy.dialect.upgrade import IN_RAMP

_FIRST_WITH_NUMBERED_LABELS = 9


class ChangedBody:
    """The constructor names values and constrains types. Call `text` once all types are solved."""

    def __init__(self, function: ir.Function, body: Body | None, speller: Speller) -> None:
        self._function, self._body, self._speller = function, body, speller
        self._written = dict(body.instructions) if body else {}
        self._unwritten: set[ir.Instruction] = set()
        if body is not None:
            self._fold_expansions(body)
        speller.names.number_locals(function, body, self._unwritten)
        self._changes = {
            each: ChangedInstruction(each, body, speller)
            for each in function.instructions()
            if (each._text is None or each.origin not in self._written)
            and each not in self._unwritten
        }

    def _fold_expansions(self, body: Body) -> None:
        """Write an expanded old intrinsic as the original call, unless a pass changed a part."""
        for last, others in body.expansions.items():
            found = [body.present.get(origin) for origin in (*others, last)]
            run = [each for each in found if each is not None and each._text is not None]
            is_whole = len(run) == len(found) and all(
                each.next is following and set(each.users()) <= set(run) and not each._records
                for each, following in pairwise(run)
            )
            if is_whole:
                self._unwritten.update(run[:-1])
            elif last in body.present and IN_RAMP in body.lines[last]:
                raise Unwritable("LLVM 22 has split `llvm.coro.end`, and a pass changed a part")
            else:
                del self._written[last]

    def text(self, merger: AttributeMerger) -> str:
        """From the `{` to the `}`."""
        body, speller, written = self._body, self._speller, self._written
        speller.function = self._function
        records = body.records if body else {}
        indent = next((space for space, *_ in written.values() if "\n" in space), "\n  ")
        indent = indent[indent.rindex("\n") :]
        pieces = ["{"]
        kept: list[int] = []
        statement: Statement | None
        for block in self._function.blocks:
            pieces.append(self._label(block))
            instruction = block.first
            while instruction is not None:
                for record in instruction._records or ():
                    statement = records.get(record.origin)  # type: ignore[arg-type]
                    if statement is not None and record._text is not None:
                        kept.append(len(pieces) + 1)
                        pieces += statement[:2]
                    else:
                        space = statement[0] if statement else indent
                        pieces += [space, record_text(record, body, speller)]
                statement = written.get(instruction.origin)  # type: ignore[arg-type]
                if instruction in self._changes:
                    space = statement[0] if statement else indent
                    if "\n" not in space and _is_new(instruction.previous):
                        space = indent
                    pieces += [space or " ", self._changes[instruction].text(merger)]
                elif statement is not None:
                    kept.append(len(pieces) + 1)
                    pieces += [statement[0] or " ", statement[1]]
                instruction = instruction.next
        speller.function = None
        texts = speller.names.rename_locals(self._function, [pieces[index] for index in kept])
        if speller.patcher.needs_patch("\n".join(texts)):
            texts = list(map(speller.patcher.patch, texts))
        for index, text in zip(kept, texts, strict=True):
            pieces[index] = text
        return "".join([*pieces, body.closing if body else "\n}"])

    def _label(self, block: ir.Block) -> str:
        name, body = self._speller.names.final[block], self._body
        if body is not None and block.origin is not None:
            written = body.labels[block.origin]
            if written is not None:
                return f"{written[0]}{name[1:]}:"
            is_implicit = True
        else:
            version = self._speller.vocabulary.version
            is_implicit = block.previous is None or version < _FIRST_WITH_NUMBERED_LABELS
        if is_implicit and name[1].isdigit():
            return ""
        return ("\n\n" if block.previous else "\n") + f"{name[1:]}:"


def _is_new(instruction: ir.Instruction | None) -> bool:
    return instruction is not None and instruction.origin is None
