"""Lists of attributes, properties and attachments: the user's, with only the difference applied.

own       i8* nocapture noundef %p
before    ptr noundef captures(none) %p
now       ptr captures(none) %p               so we write      i8* nocapture %p
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from optpy.dialect.edit.spelling import Speller
from optpy.dialect.text import OPERAND_ROLES, Item, TypeTerm, group_items, structure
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
_TOPICS = {word: topic for topic, words in _CHOICES.items() for word in words}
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


def _topic(key: str) -> str:
    return "convention" if key.endswith("cc") else _TOPICS.get(key, key)


def _function_topic(key: str) -> str:
    return "memory" if key in _OLD_MEMORY else key


class Words:
    def __init__(self, speller: Speller) -> None:
        self._speller = speller
        # The text of each attribute group that we add, and its name.
        self.new_groups: dict[str, str] = {}
        self._groups: dict[tuple[object, ...], str] = {}

    def merge(
        self,
        own: Sequence[Item],
        before: Sequence[Item],
        now: Sequence[Item],
        term: TypeTerm = "",
        ready: dict[str, str] | None = None,
        topic: Callable[[str], str] = _topic,
    ) -> list[str]:
        """`term` is the type of what the attributes are about. `ready` has some items spelled."""
        mend = self._speller.patcher.patch
        if before == now and not ready:
            return [mend(item.text, item.key[0] == "!") for item in own]
        old, new = _by_topic(before, topic), _by_topic(now, topic)
        merged = [
            (topic(key), mend(text, key[0] == "!"))
            for key, text in own
            if topic(key) in old or topic(key) not in _DEFAULTABLE
        ]
        order = list(new)
        for name in {**old, **new}:
            if old.get(name) == new.get(name) and name not in (ready or ()):
                continue
            places = [place for place, (each, _) in enumerate(merged) if each == name]
            if not places and name in new:
                earlier = order[: order.index(name)]
                places = [1 + max([-1] + [p for p, e in enumerate(merged) if e[0] in earlier])]
            merged = [entry for entry in merged if entry[0] != name]
            texts = [(ready or {}).get(name) or self._spell(i, term) for i in new.get(name, ())]
            if texts:
                merged[places[0] : places[0]] = [(name, text) for text in texts]
        return [text for _, text in merged if text]

    def merge_with_group(
        self,
        own: Sequence[Item],
        before: Sequence[Item],
        now: Sequence[Item],
        ready: dict[str, str] | None = None,
    ) -> list[str]:
        """For a list with function attributes, which the user may give in groups or in place."""
        old, new = ("".join(i.text for i in items if i.key == "#") for items in (before, now))
        ready = dict(ready or {})
        if old != new:
            is_variable = ready.get("#") == ""
            loose = [] if is_variable else [item for item in own if _is_attribute(item.key)]
            groups = [item.text for item in own if item.key == "#"]
            own = [item for item in own if item not in loose]
            key = (*loose, *groups, old, new)
            if new and key not in self._groups:
                self._groups[key] = self._changed_group(loose, groups, old, new)
            ready["#"] = self._groups.get(key, "")
        else:
            ready.pop("#", None)
        return self.merge(own, before, now, ready=ready)

    def _changed_group(self, loose: list[Item], groups: list[str], old: str, new: str) -> str:
        user = self._speller.user
        own = [item for group in groups for item in user.group(group)]
        own += [
            Item(key, re.sub(r"^alignstack\s*\((.*)\)", r"alignstack=\1", t)) for key, t in loose
        ]
        words = self.merge(
            own, self._plain_group(old), self._plain_group(new), topic=_function_topic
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

    def _spell(self, item: Item, term: TypeTerm) -> str:
        speller, (key, text) = self._speller, item
        vocabulary = speller.vocabulary
        if key[0] == "!":
            return f"{key} {speller.printed_node(text[len(key) + 1 :])}"
        if text == "captures(none)" and not vocabulary.knows(key):
            return "nocapture"
        if key == "memory" and not vocabulary.knows(key) and (old := _old_memory(text)):
            return old
        if key in TYPE_ATTRIBUTES and structure(term)[0] == "*":
            return f"{vocabulary.require(key)}({speller.user.show(structure(term)[2])})"
        return vocabulary.require(text)


def _by_topic(items: Sequence[Item], topic: Callable[[str], str]) -> dict[str, list[Item]]:
    found: dict[str, list[Item]] = {}
    for item in items:
        found.setdefault(topic(item.key), []).append(item)
    return found


def _is_attribute(key: str) -> bool:
    return key[0] != "!" and key not in _PROPERTIES


def _old_memory(text: str) -> str:
    """`memory(argmem: read)` is `argmemonly readonly`. Most have no such equal."""
    pairs = [part.rpartition(": ") for part in text[len("memory(") : -1].split(", ")]
    locations, accesses = tuple(pair[0] for pair in pairs), {pair[2] for pair in pairs}
    if locations not in _OLD_LOCATIONS or len(accesses) > 1:
        return ""
    return f"{_OLD_LOCATIONS[locations]} {_OLD_ACCESS[accesses.pop()]}".strip()
