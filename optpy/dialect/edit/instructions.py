"""An instruction or a debug record that is new or edited, in the user's dialect."""

from __future__ import annotations

import re

from optpy import ir
from optpy.dialect import Unwritable
from optpy.dialect.edit.attribute_lists import TYPE_ATTRIBUTES, AttributeMerger
from optpy.dialect.edit.bodies import Body
from optpy.dialect.edit.inference import conflict
from optpy.dialect.edit.nodes import record_operands
from optpy.dialect.edit.spelling import Original, Speller
from optpy.dialect.text import (
    InstructionFields,
    Scanner,
    TypeExpr,
    result_of,
    show,
    splice,
    structure,
    unify,
)
from optpy.ir.constants import strip_pointer_casts

# Intrinsics that once had a size or an alignment argument, and the index of that argument.
_REMOVED_ARGUMENTS = {
    ("@llvm.lifetime.",): 0,
    ("@llvm.masked.load.", "@llvm.masked.gather."): 1,
    ("@llvm.masked.store.", "@llvm.masked.scatter."): 2,
    ("@llvm.memset.", "@llvm.memcpy.", "@llvm.memmove."): 3,
}
_ALIGNMENT = re.compile(r",\s*align\s+\d+")


class ChangedInstruction:
    """The constructor constrains the types. Call `text` once all types are solved.

    `_values`, `_tys` and `_originals` have one entry for each of `_after.fields`.
    """

    def __init__(self, instruction: ir.Instruction, body: Body | None, speller: Speller) -> None:
        self._instruction, self._speller = instruction, speller
        self._after = after = InstructionFields(Scanner(speller.printer.instruction(instruction)))
        self._written = self._before = InstructionFields(Scanner("unreachable"))
        origin = instruction.origin
        if body is not None and origin in body.instructions and origin not in body.expansions:
            written = speller.user.instruction(body.instructions[origin][1])
            before = InstructionFields(Scanner(body.lines[origin]))
            speller.pairs.pair_instruction(written, before)
            if written.opcode == before.opcode:
                self._written, self._before = written, before
        self._keeps_intrinsic = bool(
            isinstance(instruction, ir.CallBase)
            and instruction.intrinsic
            and self._before.fields
            and self._before.fields[0].value == after.fields[0].value
        )
        operands = list(instruction.operands)
        if body is not None and self._keeps_intrinsic and origin in body.markers:
            operands[0] = _marked_pointer(instruction, body)
        tys = list(map(speller.types.of, operands))
        self._subject = speller.types.fresh(instruction._form.subject_type)
        indices = iter(_in_order_of_text(instruction))
        taken = [next(indices) if field.value else None for field in after.fields]
        is_subject = instruction.opcode in ("alloca", "getelementptr")
        bare = self._subject if is_subject else speller.types.of(instruction)
        self._values = [None if index is None else operands[index] for index in taken]
        self._tys = [bare if index is None else tys[index] for index in taken]
        self._originals = self._find_originals()
        self._constrain_types(operands, tys)

    def _find_originals(self) -> list[Original | None]:
        written, before, after = self._written, self._before, self._after
        originals: list[Original | None] = []
        if isinstance(self._instruction, ir.CallBase):
            originals += [Original(written.fields[0], before.fields[0]) if written.fields else None]
            upgraded = self._written_indices()
            originals += [
                Original(written.arguments[upgraded[index]], before.arguments[index])
                if index is not None and index < len(upgraded)
                else None
                for index in self._indices_before(self._instruction)
            ]
        originals += [
            *map(Original, written.operands, before.operands),
            *[None] * len(after.fields),
        ]
        return originals[: len(after.fields)]

    def _written_indices(self) -> list[int]:
        """Where the user wrote each argument that LLVM's upgrade kept."""
        indices, count = list(range(len(self._written.arguments))), len(self._before.arguments)
        callee = self._before.fields[0].value if self._before.fields else ""
        for prefixes, index in _REMOVED_ARGUMENTS.items():
            if len(indices) == count + 1 and callee.startswith(prefixes):
                del indices[index]
        return indices[:count]

    def _indices_before(self, call: ir.CallBase) -> list[int | None]:
        """Where each argument was before the passes."""
        callee, before = call.called_function, self._before
        count = len(call.arguments)
        if callee is not None and before.fields and before.fields[0].value == callee.origin:
            indices = [argument.origin for argument in callee.arguments]
            extra = count - len(indices)
            return [*indices, *range(len(before.arguments) - extra, len(before.arguments))]
        return list(range(count)) if count == len(before.arguments) else [None] * count

    def _constrain_types(self, operands: list[ir.Value], tys: list[TypeExpr]) -> None:
        instruction, types = self._instruction, self._speller.types
        is_call = isinstance(instruction, ir.CallBase)
        for index, original in enumerate(self._originals):
            field, ty = self._after.fields[index], self._tys[index]
            is_callee = is_call and not index
            if original is None or is_callee or show(original.before.type) != show(field.type):
                continue
            names_pointee = any(item.key in TYPE_ATTRIBUTES for item in original.written.items)
            if not (self._keeps_intrinsic or names_pointee):
                types.prefer(ty, original.written.type)
            elif not unify(ty, original.written.type):
                raise conflict(instruction, ty, original.written.type)
        callee = operands[-1] if is_call else None
        if self._keeps_intrinsic:
            unify(types.of(instruction), result_of(self._written.fields[0].type))
        elif isinstance(callee, ir.Function) and callee.is_intrinsic:
            is_callable = unify(self._subject, types.value_type(callee))
            if not is_callable:  # An intrinsic cannot be called through a cast.
                raise Unwritable(f"the input declares another form of {callee.reference()}")
        types.apply_rules(instruction, tys, self._subject)
        key = self._speller.names.keys.get(instruction.function)  # type: ignore[arg-type]
        if isinstance(instruction, ir.ExtractValue) and key is not None:
            # `deadargelim` extracts from a value of the function's former return type.
            types.prefer(tys[0], structure(types.written_value_type(key))[2])
        for value, ty in reversed(list(zip(operands, tys, strict=True))):
            if isinstance(value, ir.Constant) and not (value is callee and self._keeps_intrinsic):
                types.prefer_uncast(value, ty)

    def text(self, merger: AttributeMerger) -> str:
        instruction, (written, before, after) = self._instruction, self._versions()
        head = "" if instruction.type is ir.VOID else f"{self._speller.names.of(instruction)} = "
        if isinstance(instruction, ir.CallBase):
            head += self._call(merger)
        attachments = merger.merge(written.attachments, before.attachments, after.attachments)
        return ", ".join([head + self._operands_text(), *attachments])

    def _versions(self) -> tuple[InstructionFields, InstructionFields, InstructionFields]:
        return self._written, self._before, self._after

    def _operands_text(self) -> str:
        """A call's bundles and destinations, or any other instruction from its opcode on."""
        written, before, after = self._versions()
        old, new = before.template(), after.template()
        model = written if old == new and len(written.template()) == len(new) else after
        if model is after:
            kept = set(" ".join(old).split()) - {after.opcode}
            added = [word for word in " ".join(new).split() if word not in kept]
            self._speller.vocabulary.require(" ".join(added))
        edits = []
        for index, field in enumerate(model.operands, len(after.fields) - len(after.operands)):
            spelled = self._value(index)
            if field.type_end > field.start:
                spelled = f"{self._type(index, self._tys[index])} {spelled}".rstrip()
            edits.append((field.start, field.end, spelled))
        text = splice(model.text[: model.end], edits)[model.operands_start :]
        return text.removesuffix(self._implied_alignment()) if model is after else text

    def _implied_alignment(self) -> str:
        """The `align` to omit because the user did: their LLVM's default may differ from ours."""
        written, before, after = (_ALIGNMENT.findall(v.template()[-1]) for v in self._versions())
        old, new = ([show(f.type) for f in each.fields] for each in (self._before, self._after))
        return after[0] if after and after == before and not written and old == new else ""

    def _value(self, index: int) -> str:
        value = self._values[index]
        if value is None:
            return ""
        return self._speller.value(value, self._tys[index], self._originals[index])

    def _type(self, index: int, ty: TypeExpr) -> str:
        original = self._originals[index]
        return self._speller.type_text(ty, original.written if original else None)

    def _call(self, merger: AttributeMerger) -> str:
        written, before, after = self._versions()
        speller, signature = self._speller, structure(self._subject)
        arguments = [self._argument(index, merger) for index in range(1, len(after.arguments) + 1)]
        if self._keeps_intrinsic or len(written.arguments) != len(before.arguments):
            arguments = self._restore_old_arguments(arguments)
            callee = written.fields[0].text
        else:
            is_in_full = signature[1] or (
                written.fields and structure(written.fields[0].type)[:2] == ("(", "")
            )
            type = self._type(0, self._subject if is_in_full else signature[2])
            callee = f"{type} {speller.value(self._instruction.operands[-1], self._tys[0])}"
        listed = ", ".join(arguments + ["..."] * after.forwards_varargs)
        leading = merger.merge(written.leading, before.leading, after.leading, signature[2])
        trailing = merger.merge_with_group(written.trailing, before.trailing, after.trailing)
        opcode = speller.vocabulary.require(f"{after.tail_kind} {after.opcode}".strip())
        return " ".join([opcode, *leading, f"{callee}({listed})", *trailing])

    def _restore_old_arguments(self, arguments: list[str]) -> list[str]:
        written, before, after = self._versions()
        has_same_callee = before.fields[0].value == after.fields[0].value
        if len(arguments) != len(before.arguments) or not has_same_callee:
            raise Unwritable(f"LLVM upgraded `{written.text[:200]}`, and then a pass changed it")
        texts = [self._speller.patcher.patch(argument.text) for argument in written.arguments]
        for index, argument in zip(self._written_indices(), arguments, strict=False):
            texts[index] = argument
        return texts

    def _argument(self, index: int, merger: AttributeMerger) -> str:
        original, ty = self._originals[index], self._tys[index]
        written, before = (each.items for each in original) if original else ((), ())
        attributes = merger.merge(written, before, self._after.fields[index].items, ty)
        value = self._value(index)
        return " ".join([self._type(index, ty), *attributes, value])


def _in_order_of_text(instruction: ir.Instruction) -> list[int]:
    indices = list(range(len(instruction.operands)))
    if isinstance(instruction, ir.CallBase):
        return [indices[-1], *indices[:-1]]
    if isinstance(instruction, ir.CatchSwitch) and instruction.unwind_destination:
        return [0, *indices[2:], 1]
    return indices


def _marked_pointer(marker: ir.Instruction, body: Body) -> ir.Value:
    """The cast that the user's marker names, as long as it is a cast of the same thing."""
    assert marker.origin is not None
    origin, pointer = body.marked_origin(marker.origin), marker.operands[0]
    cast = body.present.get(origin) if origin is not None else None
    return cast if cast is not None and strip_pointer_casts(cast) is pointer else pointer


def record_text(record: ir.DebugRecord, body: Body | None, speller: Speller) -> str:
    """As `#dbg_value(...)`, or as a call of `llvm.dbg.value` if that is what the user has."""
    text, written, before = "", [], []
    if body is not None and record.origin in body.records:
        text, line = body.records[record.origin][1], body.record_lines[record.origin]
        written, before = record_operands(text), record_operands(line)
        speller.pairs.pair_record(written, line)
    pairs = [*zip(written, before, strict=False), *[("", "")] * len(record.operands)]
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
        fields = [field for field in call.arguments if field.type == "metadata"]
        edits = [(old.start, old.end, new) for old, new in zip(fields, arguments, strict=True)]
        return f"{splice(text[: call.end], edits)}, !dbg {operands[-1]}"
    name = f"@llvm.{record.kind.replace('_', '.', 1)}"
    speller.debug_intrinsics[name] = len(arguments)
    return f"call void {name}({', '.join(arguments)}), !dbg {operands[-1]}"
