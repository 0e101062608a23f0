"""Apply all differences between the module and the user's text to that text."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import ExitStack

from optpy import ir
from optpy.asm.lexer import BARE_NAME, NAME, keyword
from optpy.asm.read import Source
from optpy.asm.write import unnumbered_bytes
from optpy.dialect.edit.attribute_lists import AttributeMerger
from optpy.dialect.edit.bodies import Body
from optpy.dialect.edit.functions import ChangedBody
from optpy.dialect.edit.headers import header_text, relinked_header
from optpy.dialect.edit.inference import Inference
from optpy.dialect.edit.markers import hide_attachments, restore_casts
from optpy.dialect.edit.names import Names, kind_of
from optpy.dialect.edit.spelling import Speller
from optpy.dialect.edit.top_level import TopLevel
from optpy.dialect.text import Vocabulary, in_code, normalize
from optpy.ir.names import spell, spell_metadata_name

_DIRECTIVES = ("source_filename", "datalayout", "triple", "asm")
# LLVM drops these statements, and an edit elsewhere can invalidate them: `uselistorder`, and a
# lifetime marker on a global. A body that has one is always rebuilt, without it.
_NOT_IN_MODULE = (keyword("uselistorder"), r"@llvm\.lifetime\.[\w.]+\([^)\n%]*@")


class Edits:
    """`undo` collects the callbacks that revert our temporary changes to the module."""

    def __init__(
        self,
        module: ir.Module,
        source: Source,
        vocabulary: Vocabulary,
        undo: ExitStack,
        writes_poison: bool,
    ) -> None:
        user = vocabulary.user
        self._module, self._source, self._user = module, source, user
        self._names = names = Names(user, source)
        self._top = TopLevel(user)
        self._not_in_module = [each for each in _NOT_IN_MODULE if any(in_code(each, user.text))]
        self._rebuilt = [each for each in module.functions if self._needs_new_body(each)]
        self._bodies = {
            function: Body(function, names.keys[function], user, source)
            for function in self._rebuilt
            if function in source.body_spans
        }
        for body in self._bodies.values():
            restore_casts(body, source, undo)
        self._types = Inference(user, source, names, self._bodies)
        self._speller = Speller(module, vocabulary, self._types, writes_poison)
        self._merger = AttributeMerger(self._speller)
        self._relinked: dict[ir.GlobalValue, str] = {}

    def unnumbered(self) -> bytes:
        """The module's text, without what LLVM's upgrade will drop when it reads our output."""
        with ExitStack() as undo:
            for body in self._bodies.values():
                hide_attachments(body, undo)
            return unnumbered_bytes(self._module)

    def _needs_new_body(self, function: ir.Function) -> bool:
        if function.is_declaration:
            return False
        if function._is_body_edited or function._needs_numbering:
            return True
        for pattern in self._not_in_module:
            entity = self._user.get(self._names.keys[function])
            if entity is not None and any(in_code(pattern, entity.text)):
                return True
        if function._text is not None:
            return False
        line = self._source.lines[function]
        return any(f" {each._spelling}" not in line for each in function.arguments)

    def text(self, directives: dict[str, str]) -> str:
        """`directives` has the changed `target`, `source_filename` and `module asm` lines."""
        module, names, top = self._module, self._names, self._top
        indices = self._order_globals()
        names.number_globals(sorted(indices, key=indices.__getitem__))
        for value in indices:
            if value._text is None and (line := relinked_header(value, self._speller)):
                self._relinked[value] = line
        edited = [value for value in indices if value._text is None and value not in self._relinked]
        self._types.retypable.update(edited)
        bodies = {
            each: ChangedBody(each, self._bodies.get(each), self._speller) for each in self._rebuilt
        }
        for value in edited:
            self._types.value_type(value)
        self._types.solve()
        references = self._prepare_patching(edited)

        self._patch_untouched()
        for value in indices:
            key = names.keys.get(value)
            if value.revision or key is None or value in bodies:
                text = self._definition(value, bodies)
                if key is None:
                    top.add("@", text, indices[value][0])
                else:
                    top.replace(indices[value][0], text)
        for value, key in names.keys.items():
            if value.module is not module and key not in names.old_intrinsics:
                top.remove(self._user.indices[key])
        self._write_metadata(references)
        self._write_intrinsics()
        self._write_comdats()
        self._write_the_rest(directives)
        top.remove_unused()
        return top.text()

    def _order_globals(self) -> dict[ir.GlobalValue, tuple[int, int]]:
        """A sort key for each global to write: its entity, or the one that a new global follows."""
        keys, user = self._names.keys, self._user
        last: dict[str, int] = {}
        for value, key in keys.items():
            last[kind_of(value)] = max(last.get(kind_of(value), -1), user.indices[key])
        start = self._top.last(*_DIRECTIVES, "%", "$", otherwise=-1)
        end = max(last.values(), default=start)
        indices = {}
        for order, value in enumerate(self._module.global_values):
            if keys.get(value) in self._names.old_intrinsics:
                continue
            if value in keys:
                indices[value] = user.indices[keys[value]], -1
            elif value.origin is None:
                kind = kind_of(value)
                indices[value] = last.get(kind, start if kind == "global" else end), order
                if isinstance(value, ir.Function) and value.is_intrinsic:
                    self._speller.vocabulary.require_intrinsic(value.name)
        return indices

    def _prepare_patching(self, edited: list[ir.GlobalValue]) -> list[tuple[ir.MDNode, str, str]]:
        """Returns each edited node, each of the user's references to it, and its new number."""
        speller, keys, types = self._speller, self._names.keys, self._types
        patcher, show = speller.patcher, self._user.show
        for value in edited if self._user.is_typed else ():
            if value in keys:
                old = show(types.pointer(types.written_value_type(keys[value]), value.type))
                if old != (new := show(types.pointer_to(value))):
                    patcher.retyped[keys[value]] = old, new
        patcher.erased = {key for value, key in keys.items() if value.module is not self._module}
        patcher.prepare()
        references = []
        for number, node in sorted(self._source.nodes.items()):
            for reference in speller.pairs.all_references(number) if node._is_edited else ():
                if reference not in self._user.indices:
                    patcher.hoisted[reference] = speller.new_number()
                references.append((node, reference, patcher.hoisted.get(reference, reference)))
        return references

    def _patch_untouched(self) -> None:
        patcher, top = self._speller.patcher, self._top
        rewritten = {key for value, key in self._names.keys.items() if value.revision}
        rewritten.update(self._names.keys.get(function, "") for function in self._rebuilt)
        for index, (key, text) in enumerate(zip(top.keys, top.texts, strict=True)):
            if ("@" in text or patcher.hoisted) and key[0] in "@!" and key not in rewritten:
                top.texts[index] = patcher.patch(text, is_metadata=key[0] == "!")

    def _definition(self, value: ir.GlobalValue, bodies: dict[ir.Function, ChangedBody]) -> str:
        speller, names = self._speller, self._names
        entity = self._user.get(names.keys.get(value, ""))
        written = entity.text[: entity.body or None] if entity else ""
        renamed = names.renamed_locals.get(value, {})  # type: ignore[call-overload]
        body = self._bodies.get(value)  # type: ignore[call-overload]
        has_new_arguments = body and any(name in renamed for name in body.argument_names)
        if (value._text is not None or value in self._relinked) and not has_new_arguments:
            header = speller.patcher.patch(self._relinked.get(value) or written.rstrip())
        else:
            header = header_text(value, speller, self._merger)
        if not isinstance(value, ir.Function) or value.is_declaration:
            return header
        header += written[len(written.rstrip()) :] or " "
        if value in bodies:
            return header + bodies[value].text(self._merger)
        assert entity is not None
        return header + speller.patcher.patch(entity.text[entity.body :])

    def _write_metadata(self, references: list[tuple[ir.MDNode, str, str]]) -> None:
        speller, top, indices = self._speller, self._top, self._user.indices
        end = top.last("!")
        for node, reference, number in references:
            text = f"{number} = {speller.node_text(node, speller.pairs.definition(reference))}"
            if reference in indices:
                top.replace(indices[reference], text)
            else:
                top.add(number, text, end)
        before, after = dict(self._source.outline.named_metadata), self._module.named_metadata
        top.remove_all(normalize(spell_metadata_name(name)) for name in before if name not in after)
        for name, nodes in after.items():
            if nodes != before.get(name):
                listed = ", ".join(map(speller.metadata, nodes))
                spelling = spell_metadata_name(name)
                top.put(normalize(spelling), f"{spelling} = !{{{listed}}}", end)
        for number, node in speller.new_nodes:
            top.add(number, f"{number} = {speller.node_text(node)}", end)

    def _write_intrinsics(self) -> None:
        speller, names, top, indices = self._speller, self._names, self._top, self._user.indices
        end = top.last("@")
        for value in speller.named_intrinsics:
            if value not in names.keys and value.origin is not None:
                speller.vocabulary.require_intrinsic(value.name)
                top.add("@", header_text(value, speller, self._merger), end)
        for name, count in speller.debug_intrinsics.items():
            if name not in indices:
                top.add("@", f"declare void {name}({', '.join(['metadata'] * count)})", end)
        # The passes never saw the old intrinsic declarations that LLVM's upgrade replaced. Remove
        # the unused ones if the passes removed their replacements or, lacking those, any global.
        has_erased = any(value.module is None for value in self._source.lines)
        doubtful = [
            key
            for key, upgraded in names.old_intrinsics.items()
            if (has_erased if upgraded is None else upgraded.module is None)
        ]
        if doubtful:
            found = re.findall(rf'@(?:llvm\.{BARE_NAME}|"llvm\.[^"]*")', top.code())
            counts = Counter(map(normalize, found))
            for key in doubtful:
                if counts[key] < 2:
                    top.remove(indices[key])

    def _write_comdats(self) -> None:
        module, top = self._module, self._top
        used = {value._comdat for value in module.global_values}
        after = top.last(*_DIRECTIVES, "%", "$", otherwise=-1)
        for comdat in module._comdats.values():
            key = spell("$", comdat.name)
            index = self._user.indices.get(key)
            if comdat not in used:
                if index is not None:
                    top.remove(index)
                continue
            selection = comdat.selection
            if selection == "nodeduplicate" and not self._speller.vocabulary.supports(selection):
                selection = "noduplicates"
            written = "" if index is None else top.texts[index].split()[-1]
            if index is None:
                top.add(key, f"{key} = comdat {selection}", after)
            elif written.replace("noduplicates", "nodeduplicate") != comdat.selection:
                top.replace(index, re.sub(rf"{NAME}\Z", selection, top.texts[index]))

    def _write_the_rest(self, directives: dict[str, str]) -> None:
        top = self._top
        top.remove_all(["uselistorder", "uselistorder_bb", *top.keys_with("^")])
        after = top.last(*_DIRECTIVES[:3], otherwise=-1)
        for key, text in directives.items():
            top.put(key, text, after)
        after = top.last(*_DIRECTIVES, "%", otherwise=-1)
        for name, fields in self._types.new_structs.items():
            top.add(name, f"{name} = type {self._user.show(fields)}", after)
        after = top.last("@", "#")
        for text, name in self._merger.new_groups.items():
            top.add(name, f"attributes {name} = {{ {text} }}", after)
