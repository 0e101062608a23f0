"""Apply a pass's changes to the user's lists of attributes, properties and attachments.

written   i8* nocapture noundef %p
before    ptr noundef captures(none) %p
after     ptr captures(none) %p               so we write      i8* nocapture %p
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from optpy.dialect.edit.spelling import Speller
from optpy.dialect.text import OPERAND_ROLES, Item, TypeExpr, group_items, structure
from optpy.ir.globals import LINKAGES

TYPE_ATTRIBUTES = frozenset("byval sret byref inalloca preallocated elementtype".split())
_CHOICES = {
    "linkage": LINKAGES,
    "preemption": ("dso_local", "dso_preemptable"),
    "visibility": ("default", "hidden", "protected"),
    "storage": ("dllimport", "dllexport"),
    "unnamed_addr": ("unnamed_addr", "local_unnamed_addr"),
    "captures": ("nocapture",),
}
_CATEGORIES = {word: category for category, words in _CHOICES.items() for word in words}
_DEFAULTABLE = ("linkage", "preemption", "visibility", "convention")
_PROPERTIES = frozenset("# unnamed_addr addrspace section partition comdat align gc".split()).union(
    OPERAND_ROLES, ["local_unnamed_addr"]
)
_OLD_ACCESS = {"none": "readnone", "read": "readonly", "write": "writeonly", "readwrite": ""}
_OLD_LOCATIONS = {
    ("",): "",
    ("argmem",): "argmemonly",
    ("inaccessiblemem",): "inaccessiblememonly",
    ("argmem", "inaccessiblemem"): "inaccessiblemem_or_argmemonly",
}
_OLD_MEMORY = frozenset([*_OLD_ACCESS.values(), *_OLD_LOCATIONS.values()])


def _category(key: str) -> str:
    return "convention" if key.endswith("cc") else _CATEGORIES.get(key, key)


def _function_category(key: str) -> str:
    return "memory" if key in _OLD_MEMORY else key


class AttributeMerger:
    def __init__(self, speller: Speller) -> None:
        self._speller = speller
        # The text of each attribute group that we add, and its name.
        self.new_groups: dict[str, str] = {}
        self._groups: dict[tuple[object, ...], str] = {}

    def merge(
        self,
        written: Sequence[Item],
        before: Sequence[Item],
        after: Sequence[Item],
        ty: TypeExpr = "",
        spelled: dict[str, str] | None = None,
        category: Callable[[str], str] = _category,
    ) -> list[str]:
        """`ty` is the type that the attributes apply to. `spelled` overrides some items' text."""
        patch = self._speller.patcher.patch
        if before == after and not spelled:
            return [patch(item.text, item.key[0] == "!") for item in written]
        old, new = _by_category(before, category), _by_category(after, category)
        merged = [
            (category(key), patch(text, key[0] == "!"))
            for key, text in written
            if category(key) in old or category(key) not in _DEFAULTABLE
        ]
        order = list(new)
        for name in {**old, **new}:
            if old.get(name) == new.get(name) and name not in (spelled or ()):
                continue
            indices = [index for index, (each, _) in enumerate(merged) if each == name]
            if not indices and name in new:
                earlier = order[: order.index(name)]
                indices = [1 + max([-1] + [p for p, e in enumerate(merged) if e[0] in earlier])]
            merged = [entry for entry in merged if entry[0] != name]
            texts = [(spelled or {}).get(name) or self._spell(i, ty) for i in new.get(name, ())]
            if texts:
                merged[indices[0] : indices[0]] = [(name, text) for text in texts]
        return [text for _, text in merged if text]

    def merge_with_group(
        self,
        written: Sequence[Item],
        before: Sequence[Item],
        after: Sequence[Item],
        spelled: dict[str, str] | None = None,
    ) -> list[str]:
        """Merge a list with function attributes, which the user may write in groups or inline."""
        old, new = ("".join(i.text for i in items if i.key == "#") for items in (before, after))
        spelled = dict(spelled or {})
        if old != new:
            is_variable = spelled.get("#") == ""
            loose = [] if is_variable else [item for item in written if _is_attribute(item.key)]
            groups = [item.text for item in written if item.key == "#"]
            written = [item for item in written if item not in loose]
            key = (*loose, *groups, old, new)
            if new and key not in self._groups:
                self._groups[key] = self._changed_group(loose, groups, old, new)
            spelled["#"] = self._groups.get(key, "")
        else:
            spelled.pop("#", None)
        return self.merge(written, before, after, spelled=spelled)

    def _changed_group(self, loose: list[Item], groups: list[str], old: str, new: str) -> str:
        user = self._speller.user
        written = [item for group in groups for item in user.group(group)]
        written += [
            Item(key, re.sub(r"^alignstack\s*\((.*)\)", r"alignstack=\1", t)) for key, t in loose
        ]
        words = self.merge(
            written, self._plain_group(old), self._plain_group(new), category=_function_category
        )
        text = " ".join(words)
        if text not in self.new_groups:
            self.new_groups[text] = f"#{user.first_free('#') + len(self.new_groups)}"
        return self.new_groups[text]

    def _plain_group(self, name: str) -> list[Item]:
        source, printer = self._speller.source, self._speller.printer
        if not name or name in source.group_lines:
            return group_items(source.group_lines.get(name, ""))
        found = next(group for group, each in printer.new_groups.items() if each == name)
        return group_items("{" + " ".join(printer.attributes(found, in_group=True)))

    def _spell(self, item: Item, ty: TypeExpr) -> str:
        speller, (key, text) = self._speller, item
        vocabulary = speller.vocabulary
        if key[0] == "!":
            return f"{key} {speller.printed_node(text[len(key) + 1 :])}"
        if text == "captures(none)" and not vocabulary.supports(key):
            return "nocapture"
        if key == "memory" and not vocabulary.supports(key) and (old := _old_memory(text)):
            return old
        if key in TYPE_ATTRIBUTES and structure(ty)[0] == "*":
            return f"{vocabulary.require(key)}({speller.user.show(structure(ty)[2])})"
        return vocabulary.require(text)


def _by_category(items: Sequence[Item], category: Callable[[str], str]) -> dict[str, list[Item]]:
    found: dict[str, list[Item]] = {}
    for item in items:
        found.setdefault(category(item.key), []).append(item)
    return found


def _is_attribute(key: str) -> bool:
    return key[0] != "!" and key not in _PROPERTIES


def _old_memory(text: str) -> str:
    """`memory(argmem: read)` is `argmemonly readonly`. Empty if there is no old equivalent."""
    pairs = [part.rpartition(": ") for part in text[len("memory(") : -1].split(", ")]
    locations, accesses = tuple(pair[0] for pair in pairs), {pair[2] for pair in pairs}
    if locations not in _OLD_LOCATIONS or len(accesses) > 1:
        return ""
    return f"{_OLD_LOCATIONS[locations]} {_OLD_ACCESS[accesses.pop()]}".strip()
