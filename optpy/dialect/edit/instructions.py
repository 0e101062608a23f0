"""An instruction or a debug record that is new or edited, in the user's dialect."""

from __future__ import annotations

import re

from optpy import ir
from optpy.dialect import Unwritable
from optpy.dialect.edit.attribute_lists import TYPE_ATTRIBUTES, Words
from optpy.dialect.edit.bodies import Body
from optpy.dialect.edit.inference import conflict
from optpy.dialect.edit.nodes import record_operands
from optpy.dialect.edit.spelling import Speller, Twin
from optpy.dialect.text import (
    InstructionParts,
    Scanner,
    Slot,
    TypeTerm,
    result_of,
    show,
    splice,
    structure,
    unify,
)
from optpy.ir.constants import strip_pointer_casts

# Intrinsics that once had a size or an alignment among their arguments, and where.
_LOST_ARGUMENTS = {
    ("@llvm.lifetime.",): 0,
    ("@llvm.masked.load.", "@llvm.masked.gather."): 1,
    ("@llvm.masked.store.", "@llvm.masked.scatter."): 2,
    ("@llvm.memset.", "@llvm.memcpy.", "@llvm.memmove."): 3,
}
_ALIGNMENT = re.compile(r",\s*align\s+\d+")


class ChangedInstruction:
    """Making it states what its types must be. `text` may be asked once all are settled.

    `_values`, `_terms` and `_twins` have one entry for each slot of the line as it is now.
    """

    def __init__(self, instruction: ir.Instruction, body: Body | None, speller: Speller) -> None:
        self._instruction, self._speller = instruction, speller
        self._now = now = InstructionParts(Scanner(speller.printer.instruction(instruction)))
        self._own = self._before = InstructionParts(Scanner("unreachable"))
        origin = instruction.origin
        if body is not None and origin in body.instructions and origin not in body.expansions:
            own = speller.user.instruction(body.instructions[origin][1])
            before = InstructionParts(Scanner(body.lines[origin]))
            speller.pairs.pair_instruction(own, before)
            if own.opcode == before.opcode:
                self._own, self._before = own, before
        self._keeps_intrinsic = bool(
            isinstance(instruction, ir.CallBase)
            and instruction.intrinsic
            and self._before.slots
            and self._before.slots[0].value == now.slots[0].value
        )
        operands = list(instruction.operands)
        if body is not None and self._keeps_intrinsic and origin in body.markers:
            operands[0] = _marked_pointer(instruction, body)
        terms = list(map(speller.types.of, operands))
        self._subject = speller.types.fresh(instruction._form.subject_type)
        places = iter(_in_order_of_text(instruction))
        taken = [next(places) if slot.value else None for slot in now.slots]
        is_subject = instruction.opcode in ("alloca", "getelementptr")
        bare = self._subject if is_subject else speller.types.of(instruction)
        self._values = [None if place is None else operands[place] for place in taken]
        self._terms = [bare if place is None else terms[place] for place in taken]
        self._twins = self._find_twins()
        self._state_types(operands, terms)

    def _find_twins(self) -> list[Twin | None]:
        own, before, now = self._own, self._before, self._now
        ours, theirs = own.slots[own.first_of_rest :], before.slots[before.first_of_rest :]
        twins: list[Twin | None] = []
        if isinstance(self._instruction, ir.CallBase):
            twins.append(Twin(own.slots[0], before.slots[0]) if own.slots else None)
            upgraded = self._own_places()
            twins += [
                Twin(own.arguments[upgraded[place]], before.arguments[place])
                if place is not None and place < len(upgraded)
                else None
                for place in self._places_before(self._instruction)
            ]
        twins += [*map(Twin, ours, theirs), *[None] * len(now.slots)]
        return twins[: len(now.slots)]

    def _own_places(self) -> list[int]:
        """Where the user wrote each argument that LLVM's upgrade kept."""
        places, count = list(range(len(self._own.arguments))), len(self._before.arguments)
        callee = self._before.slots[0].value if self._before.slots else ""
        for prefixes, place in _LOST_ARGUMENTS.items():
            if len(places) == count + 1 and callee.startswith(prefixes):
                del places[place]
        return places[:count]

    def _places_before(self, call: ir.CallBase) -> list[int | None]:
        """Where each argument was before the passes."""
        callee, before = call.called_function, self._before
        count = len(call.arguments)
        if callee is not None and before.slots and before.slots[0].value == callee.origin:
            places = [argument.origin for argument in callee.arguments]
            extra = count - len(places)
            return [*places, *range(len(before.arguments) - extra, len(before.arguments))]
        return list(range(count)) if count == len(before.arguments) else [None] * count

    def _state_types(self, operands: list[ir.Value], terms: list[TypeTerm]) -> None:
        instruction, types = self._instruction, self._speller.types
        is_call = isinstance(instruction, ir.CallBase)
        for index, twin in enumerate(self._twins):
            slot, term = self._now.slots[index], self._terms[index]
            if twin is None or (is_call and not index) or show(twin.before.type) != show(slot.type):
                continue
            names_pointee = any(item.key in TYPE_ATTRIBUTES for item in twin.own.items)
            if not (self._keeps_intrinsic or names_pointee):
                types.wish(term, twin.own.type)
            elif not unify(term, twin.own.type):
                raise conflict(instruction, term, twin.own.type)
        callee = operands[-1] if is_call else None
        if self._keeps_intrinsic:
            unify(types.of(instruction), result_of(self._own.slots[0].type))
        elif isinstance(callee, ir.Function) and callee.is_intrinsic:
            is_callable = unify(self._subject, types.content(callee))
            if not is_callable:  # No cast of an intrinsic can be called.
                raise Unwritable(f"the input declares another form of {callee.reference()}")
        types.apply_rules(instruction, terms, self._subject)
        function = instruction.function
        if isinstance(instruction, ir.ExtractValue) and function in self._speller.names.keys:
            # What `deadargelim` takes apart, the function once returned.
            types.wish(
                terms[0], structure(types.own_content(self._speller.names.keys[function]))[2]
            )
        for value, term in reversed(list(zip(operands, terms, strict=True))):
            if isinstance(value, ir.Constant) and not (value is callee and self._keeps_intrinsic):
                types.wish_natural(value, term)

    def text(self, words: Words) -> str:
        instruction, (own, before, now) = self._instruction, self._versions()
        head = "" if instruction.type is ir.VOID else f"{self._speller.names.of(instruction)} = "
        if isinstance(instruction, ir.CallBase):
            head += self._call(words)
        attachments = words.merge(own.attachments, before.attachments, now.attachments)
        return ", ".join([head + self._rest(), *attachments])

    def _versions(self) -> tuple[InstructionParts, InstructionParts, InstructionParts]:
        return self._own, self._before, self._now

    def _rest(self) -> str:
        """All of any other instruction; of a call, its bundles and destinations."""
        own, before, now = self._versions()
        is_call = isinstance(self._instruction, ir.CallBase)
        shapes = [
            each.skeleton(each.first_of_rest, each.rest_start if is_call else None)
            for each in (own, before, now)
        ]
        model = own if shapes[1] == shapes[2] and len(shapes[0]) == len(shapes[2]) else now
        if model is now:
            kept = set(" ".join(shapes[1]).split()) - {now.opcode}
            added = [word for word in " ".join(shapes[2]).split() if word not in kept]
            self._speller.vocabulary.require(" ".join(added))
        edits = []
        for index, slot in enumerate(model.slots[model.first_of_rest :], now.first_of_rest):
            spelled = self._value(index)
            if slot.type_end > slot.start:
                spelled = f"{self._type(index, self._terms[index])} {spelled}".rstrip()
            edits.append((slot.start, slot.end, spelled))
        start = model.rest_start if is_call else model.start
        text = splice(model.text[: model.end], edits)[start:]
        return text.removesuffix(self._implied_alignment()) if model is now else text

    def _implied_alignment(self) -> str:
        """One that the user left to the layout stays so: ours may not be their LLVM's."""
        own, before, now = (_ALIGNMENT.findall(each.skeleton()[-1]) for each in self._versions())
        types = [[show(slot.type) for slot in each.slots] for each in (self._before, self._now)]
        return now[0] if now and now == before and not own and types[0] == types[1] else ""

    def _value(self, index: int) -> str:
        value = self._values[index]
        if value is None:
            return ""
        return self._speller.value(value, self._terms[index], self._twins[index])

    def _type(self, index: int, term: TypeTerm) -> str:
        twin = self._twins[index]
        if twin is not None and twin.own.type_end > twin.own.start and unify(term, twin.own.type):
            return self._own.text[twin.own.start : twin.own.type_end]
        return self._speller.user.show(term)

    def _call(self, words: Words) -> str:
        own, before, now = self._versions()
        speller, signature = self._speller, structure(self._subject)
        arguments = [self._argument(index, words) for index in range(1, len(now.arguments) + 1)]
        if self._keeps_intrinsic or len(own.arguments) != len(before.arguments):
            arguments = self._as_before_upgrade(arguments)
            callee = own.text[own.slots[0].start : own.slots[0].end]
        else:
            is_in_full = signature[1] or (
                own.slots and structure(own.slots[0].type)[:2] == ("(", "")
            )
            type = self._type(0, self._subject if is_in_full else signature[2])
            callee = f"{type} {speller.value(self._instruction.operands[-1], self._terms[0])}"
        listed = ", ".join(arguments + ["..."] * now.forwards_varargs)
        lead = words.merge(own.lead, before.lead, now.lead, signature[2])
        tail = words.merge_with_group(own.tail, before.tail, now.tail)
        opcode = speller.vocabulary.require(f"{now.tail_kind} {now.opcode}".strip())
        return " ".join([opcode, *lead, f"{callee}({listed})", *tail])

    def _as_before_upgrade(self, arguments: list[str]) -> list[str]:
        own, before, now = self._versions()
        if len(arguments) != len(before.arguments) or before.slots[0].value != now.slots[0].value:
            raise Unwritable(f"LLVM has upgraded `{own.text[:200]}`, and then a pass changed it")
        written = [self._speller.patcher.patch(own.text[s.start : s.end]) for s in own.arguments]
        for place, argument in zip(self._own_places(), arguments, strict=False):
            written[place] = argument
        return written

    def _argument(self, index: int, words: Words) -> str:
        twin, term = self._twins[index], self._terms[index]
        own, before = (each.items for each in twin) if twin else ((), ())
        attributes = words.merge(own, before, self._now.slots[index].items, term)
        value = self._value(index)
        return " ".join([self._type(index, term), *attributes, value])


def _in_order_of_text(instruction: ir.Instruction) -> list[int]:
    places = list(range(len(instruction.operands)))
    if isinstance(instruction, ir.CallBase):
        return [places[-1], *places[:-1]]
    if isinstance(instruction, ir.CatchSwitch) and instruction.unwind_destination:
        return [0, *places[2:], 1]
    return places


def _marked_pointer(marker: ir.Instruction, body: Body) -> ir.Value:
    """The cast that the user's marker names, as long as it is a cast of the same thing."""
    assert marker.origin is not None
    origin, pointer = body.marked_origin(marker.origin), marker.operands[0]
    cast = body.present.get(origin) if origin is not None else None
    return cast if cast is not None and strip_pointer_casts(cast) is pointer else pointer


def record_text(record: ir.DebugRecord, body: Body | None, speller: Speller) -> str:
    """As `#dbg_value(...)`, or as a call of `llvm.dbg.value` if that is what the user has."""
    text, own, before = "", [], []
    if body is not None and record.origin in body.records:
        text, line = body.records[record.origin][1], body.record_lines[record.origin]
        own, before = record_operands(text), record_operands(line)
        speller.pairs.pair_record(own, line)
    pairs = [*zip(own, before, strict=False), *[("", "")] * len(record.operands)]
    is_address = "@llvm.dbg.addr" in text  # Its expression lacks the `DW_OP_deref`.
    operands = [
        speller.metadata(operand, *(("", "") if is_address else pair))
        for operand, pair in zip(record.operands, pairs, strict=False)
    ]
    if text.startswith("#") or (not text and speller.vocabulary.has_debug_records):
        return f"#{record.kind}({', '.join(operands)})"
    arguments = [f"metadata {operand}" for operand in operands[:-1]]
    if text and not is_address:
        call = speller.user.instruction(text)
        slots: list[Slot] = [slot for slot in call.arguments if slot.type == "metadata"]
        edits = [(slot.start, slot.end, new) for slot, new in zip(slots, arguments, strict=True)]
        return f"{splice(text[: call.end], edits)}, !dbg {operands[-1]}"
    name = f"@llvm.{record.kind.replace('_', '.', 1)}"
    speller.debug_intrinsics[name] = len(arguments)
    return f"call void {name}({', '.join(arguments)}), !dbg {operands[-1]}"
