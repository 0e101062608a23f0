"""The line of a global that is new or edited, in the user's dialect."""

from __future__ import annotations

import re

from optpy import ir
from optpy.asm.lexer import NAME, STRING
from optpy.dialect.edit.attribute_lists import AttributeMerger
from optpy.dialect.edit.spelling import Original, Speller
from optpy.dialect.text import Field, HeaderFields, Item, Scanner, TypeExpr, structure, unify
from optpy.ir.globals import LINKAGES

_EMPTY_HEADER = "declare void @new()"
_LINKING_WORDS = LINKAGES.union(
    "dso_local dso_preemptable default hidden protected dllimport dllexport".split()
)
_LINKING = re.compile(
    rf"(define\s+|@{NAME}\s*=\s*)((?:(?:{'|'.join(sorted(_LINKING_WORDS))})\s+)*)(.*)",
    re.ASCII | re.DOTALL,
)
_COMDAT = re.compile(rf"({STRING})|,?\s+comdat\b(?:\s*\(\s*\${NAME}\s*\))?", re.ASCII)


def relinked_header(value: ir.GlobalValue, speller: Speller) -> str | None:
    """The user's header with new linkage, or None if more changed than `internalize` changes."""
    entity = speller.user.get(speller.names.keys.get(value, ""))
    if entity is None:
        return None
    written = entity.text[: entity.body or None].strip()
    lines = (written, speller.source.lines[value], speller.printer.header(value))
    parsed, before, after = map(_LINKING.match, lines)
    if parsed is None or before is None or after is None or before[1] != after[1]:
        return None
    if before[3] == after[3]:
        return parsed[1] + after[2] + parsed[3]
    if _COMDAT.sub(r"\1", before[3]) == after[3]:
        return parsed[1] + after[2] + _COMDAT.sub(r"\1", parsed[3])
    return None


def header_text(value: ir.GlobalValue, speller: Speller, merger: AttributeMerger) -> str:
    """The header of a global, without the `{` that opens a function's body."""
    return _Header(value, speller, merger).text()


class _Header:
    def __init__(self, value: ir.GlobalValue, speller: Speller, merger: AttributeMerger) -> None:
        self._value, self._speller, self._merger = value, speller, merger
        self._after = HeaderFields(Scanner(speller.printer.header(value)))
        key = speller.names.keys.get(value)
        self._is_new = key is None
        if key is None:
            self._written = self._before = HeaderFields(Scanner(_EMPTY_HEADER))
        else:
            self._written = speller.user.header(key)
            self._before = HeaderFields(Scanner(speller.source.lines[value]))
            speller.pairs.pair_header(self._written, self._before)
        self._value_type = speller.types.value_type(value)

    def text(self) -> str:
        value = self._value
        if isinstance(value, ir.Function):
            return self._function(value)
        written, before, after = self._written, self._before, self._after
        speller, merger = self._speller, self._merger
        leading = merger.merge(written.leading, before.leading, after.leading)
        line = [f"{speller.names.of(value)} =", *leading, after.kind]
        line += [self._type(self._value_type, written.subject)]
        if after.target is not None:
            line[-1] += ","
            line.append(self._target())
        elif value.operands:
            original = Original(written.subject, before.subject) if written.subject.value else None
            line.append(speller.value(value.operands[0], self._value_type, original))
        trailing = merger.merge_with_group(
            written.trailing, before.trailing, after.trailing, {"#": ""}
        )
        return " ".join(line) + "".join((" " if t[0] in '#"' else ", ") + t for t in trailing)

    def _type(self, ty: TypeExpr, written: Field) -> str:
        return self._speller.type_text(ty, None if self._is_new else written)

    def _target(self) -> str:
        value, speller, written = self._value, self._speller, self._written
        assert self._after.target is not None
        after, before = self._after.target, self._before.target
        types, target = speller.types, value.operands[0]
        is_same = before is not None and before.value == after.value
        if is_same and written.target and unify(self._value_type, written.subject.type):
            return speller.patcher.patch(written.target.text)
        ty = types.pointer_to(value)
        if isinstance(value, ir.GlobalIFunc):
            ty = types.pointer(("(", "", ty), value.type)
        text = speller.value(target, ty)
        is_bare = text.startswith(("bitcast", "getelementptr", "addrspacecast", "inttoptr"))
        return text if is_bare else f"{speller.user.show(ty)} {text}"

    def _function(self, function: ir.Function) -> str:
        written, before, after = self._written, self._before, self._after
        speller, merger, signature = self._speller, self._merger, structure(self._value_type)
        if function.is_intrinsic and self._is_new:  # LLVM knows its attributes.
            types = [*map(speller.user.show, signature[3:]), *filter(None, [str(signature[1])])]
            result = speller.user.show(signature[2])
            return f"declare {result} {speller.names.of(function)}({', '.join(types)})"
        parameters = [self._parameter(argument) for argument in function.arguments]
        listed = ", ".join(parameters + ["..."] * after.is_vararg)
        leading = merger.merge(written.leading, before.leading, after.leading, signature[2])
        operands = zip(function._form.operand_roles, function.operands, strict=True)
        roles = {role: self._role(role, operand) for role, operand in operands}
        result = self._type(signature[2], written.subject)
        trailing = merger.merge_with_group(written.trailing, before.trailing, after.trailing, roles)
        head = f"{speller.names.of(function)}({listed})"
        return " ".join([after.kind, *leading, result, head, *trailing])

    def _parameter(self, argument: ir.Argument) -> str:
        speller, origin = self._speller, argument.origin
        ty, after = speller.types.of(argument), self._after.parameters[argument.index]
        written: tuple[Item, ...] = ()
        before: tuple[Item, ...] = ()
        type, name = "", ""
        if origin is not None and origin < len(self._written.parameters):
            field = self._written.parameters[origin]
            written, before = field.items, self._before.parameters[origin].items
            type, name = self._type(ty, field), field.value
        if argument.parent.is_declaration:
            name = ""
        elif argument in speller.names.final:
            final = speller.names.final[argument]
            # Before LLVM 18, the numbers of parameters must be all given or all left out.
            has_numbers = any(field.value[1:2].isdigit() for field in self._written.parameters)
            name = final if has_numbers or not final[1].isdigit() else ""
        attributes = self._merger.merge(written, before, after.items, ty)
        return " ".join(filter(None, [type or speller.user.show(ty), *attributes, name]))

    def _role(self, role: str, operand: ir.Value) -> str:
        types = self._speller.types
        ty, original = types.of(operand), None
        if role in self._written.roles and role in self._before.roles:
            original = Original(self._written.roles[role], self._before.roles[role])
            if original.has_type(operand.type):
                unify(ty, original.written.type)
        types.prefer_uncast(operand, ty)
        types.solve()
        return f"{role} {self._speller.typed(operand, ty, original)}"
