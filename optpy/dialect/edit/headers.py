"""The line of a global that is new or edited, in the user's dialect."""

from __future__ import annotations

import re

from optpy import ir
from optpy.asm.lexer import NAME, STRING
from optpy.dialect.edit.attribute_lists import Words
from optpy.dialect.edit.spelling import Speller, Twin
from optpy.dialect.text import HeaderParts, Item, Scanner, Slot, TypeTerm, structure, unify
from optpy.ir.globals import LINKAGES

_NOTHING = "declare void @new()"
_LINKING_WORDS = LINKAGES.union(
    "dso_local dso_preemptable default hidden protected dllimport dllexport".split()
)
_LINKING = re.compile(
    rf"(define\s+|@{NAME}\s*=\s*)((?:(?:{'|'.join(sorted(_LINKING_WORDS))})\s+)*)(.*)",
    re.ASCII | re.DOTALL,
)
_COMDAT = re.compile(rf"({STRING})|,?\s+comdat\b(?:\s*\(\s*\${NAME}\s*\))?", re.ASCII)


def relinked_header(value: ir.GlobalValue, speller: Speller) -> str | None:
    """The user's line, not yet mended, if no more changed than `internalize` would change."""
    entity = speller.user.get(speller.names.keys.get(value, ""))
    if entity is None:
        return None
    own = entity.text[: entity.body or None].strip()
    lines = (own, speller.source.lines[value], speller.printer.header(value))
    ours, before, now = map(_LINKING.match, lines)
    if ours is None or before is None or now is None or before[1] != now[1]:
        return None
    if before[3] == now[3]:
        return ours[1] + now[2] + ours[3]
    if _COMDAT.sub(r"\1", before[3]) == now[3]:
        return ours[1] + now[2] + _COMDAT.sub(r"\1", ours[3])
    return None


def header_text(value: ir.GlobalValue, speller: Speller, words: Words) -> str:
    """Up to the `{` of a body, which is left out."""
    return _Header(value, speller, words).text()


class _Header:
    def __init__(self, value: ir.GlobalValue, speller: Speller, words: Words) -> None:
        self._value, self._speller, self._words = value, speller, words
        self._now = HeaderParts(Scanner(speller.printer.header(value)))
        key = speller.names.keys.get(value)
        self._is_new = key is None
        if key is None:
            self._own = self._before = HeaderParts(Scanner(_NOTHING))
        else:
            self._own = speller.user.header(key)
            self._before = HeaderParts(Scanner(speller.source.lines[value]))
            speller.pairs.pair_header(self._own, self._before)
        self._content = speller.types.content(value)

    def text(self) -> str:
        value = self._value
        if isinstance(value, ir.Function):
            return self._function(value)
        own, before, now = self._own, self._before, self._now
        speller, words = self._speller, self._words
        line = [f"{speller.names.of(value)} =", *words.merge(own.lead, before.lead, now.lead)]
        line += [now.kind, self._type(self._content, own.subject)]
        if now.target is not None:
            line[-1] += ","
            line.append(self._target())
        elif value.operands:
            twin = Twin(own.subject, before.subject) if own.subject.value else None
            line.append(speller.value(value.operands[0], self._content, twin))
        tail = words.merge_with_group(own.tail, before.tail, now.tail, {"#": ""})
        return " ".join(line) + "".join((" " if t[0] in '#"' else ", ") + t for t in tail)

    def _type(self, term: TypeTerm, own: Slot) -> str:
        if not self._is_new and unify(term, own.type):
            return self._own.text[own.start : own.type_end]
        return self._speller.user.show(term)

    def _target(self) -> str:
        value, speller, own = self._value, self._speller, self._own
        assert self._now.target is not None
        now, before = self._now.target, self._before.target
        types, target = speller.types, value.operands[0]
        if own.target and before and before.value == now.value and self._has_its_old_type():
            return speller.patcher.patch(own.text[own.target.start : own.target.end])
        term = types.natural(value)
        if isinstance(value, ir.GlobalIFunc):
            term = types.pointer(("(", "", term), value.type)
        text = speller.value(target, term)
        is_bare = text.startswith(("bitcast", "getelementptr", "addrspacecast", "inttoptr"))
        return text if is_bare else f"{speller.user.show(term)} {text}"

    def _has_its_old_type(self) -> bool:
        return unify(self._content, self._own.subject.type)

    def _function(self, function: ir.Function) -> str:
        own, before, now = self._own, self._before, self._now
        speller, words, signature = self._speller, self._words, structure(self._content)
        if function.is_intrinsic and self._is_new:  # LLVM knows its attributes.
            types = [*map(speller.user.show, signature[3:]), *filter(None, [str(signature[1])])]
            result = speller.user.show(signature[2])
            return f"declare {result} {speller.names.of(function)}({', '.join(types)})"
        parameters = [self._parameter(argument) for argument in function.arguments]
        listed = ", ".join(parameters + ["..."] * now.is_vararg)
        lead = words.merge(own.lead, before.lead, now.lead, signature[2])
        roles = zip(function._form.operand_roles, function.operands, strict=True)
        ready = {role: self._role(role, operand) for role, operand in roles}
        return " ".join(
            [
                now.kind,
                *lead,
                self._type(signature[2], own.subject),
                f"{speller.names.of(function)}({listed})",
                *words.merge_with_group(own.tail, before.tail, now.tail, ready),
            ]
        )

    def _parameter(self, argument: ir.Argument) -> str:
        speller, origin = self._speller, argument.origin
        term, now = speller.types.of(argument), self._now.parameters[argument.index]
        own: tuple[Item, ...] = ()
        before: tuple[Item, ...] = ()
        type, name = "", ""
        if origin is not None and origin < len(self._own.parameters):
            slot = self._own.parameters[origin]
            own, before = slot.items, self._before.parameters[origin].items
            type, name = self._type(term, slot), slot.value
        if argument.parent.is_declaration:
            name = ""
        elif argument in speller.names.final:
            final = speller.names.final[argument]
            # Before LLVM 18, the numbers of parameters must be all given or all left out.
            has_numbers = any(slot.value[1:2].isdigit() for slot in self._own.parameters)
            name = final if has_numbers or not final[1].isdigit() else ""
        attributes = self._words.merge(own, before, now.items, term)
        return " ".join(filter(None, [type or speller.user.show(term), *attributes, name]))

    def _role(self, role: str, operand: ir.Value) -> str:
        types = self._speller.types
        term, twin = types.of(operand), None
        if role in self._own.roles and role in self._before.roles:
            twin = Twin(self._own.roles[role], self._before.roles[role])
            if twin.has_type(operand.type):
                unify(term, twin.own.type)
        types.wish_natural(operand, term)
        types.settle()
        return f"{role} {self._speller.typed(operand, term, twin)}"
