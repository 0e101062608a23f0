"""The user's entities in their order, as we replace, remove and add them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from optpy.dialect.edit.unused_entities import unused_keys
from optpy.dialect.text import UserText, leading_space


class TopLevel:
    def __init__(self, user: UserText) -> None:
        self._user = user
        self.keys = [entity.key for entity in user.entities]
        self.texts = [entity.text for entity in user.entities]
        self._sigils = "".join([key[0] for key in self.keys])
        # The keys and texts to add after each entity. The index -1 means the start of the text.
        self._added: dict[int, list[tuple[str, str]]] = {}
        self._changed: set[int] = set()

    def replace(self, index: int, text: str) -> None:
        self.texts[index] = (leading_space(self.texts[index]) or "\n") + text.lstrip()
        self._changed.add(index)

    def remove(self, index: int) -> None:
        self.texts[index] = ""
        self._changed.add(index)

    def remove_all(self, keys: Iterable[str]) -> None:
        """Remove every entity that has one of these keys."""
        unwanted = {key for key in keys if key in self._user.indices}
        for index, key in enumerate(self.keys if unwanted else ()):
            if key in unwanted:
                self.remove(index)

    def put(self, key: str, text: str, after: int) -> None:
        """Replace the entity that has this key, or add one."""
        index = self._user.indices.get(key)
        if index is None:
            self.add(key, text, after)
        else:
            self.remove_all([key])
            self.texts[index] = self._user.entities[index].text
            self.replace(index, text)

    def add(self, key: str, text: str, after: int) -> None:
        space = "\n\n" if text.startswith("de") else "\n"
        self._added.setdefault(after, []).append((key, space + text))

    def last(self, *kinds: str, otherwise: int | None = None) -> int:
        """The last index with one of these sigils or keywords; else `otherwise`, or the end."""
        fallback = len(self.keys) - 1 if otherwise is None else otherwise
        indices = [self._user.indices.get(kind, -1) for kind in kinds if len(kind) > 1]
        indices += [self._sigils.rfind(kind) for kind in kinds if len(kind) == 1]
        return max(indices) if max(indices) >= 0 else fallback

    def keys_with(self, sigil: str) -> list[str]:
        return [key for key in self.keys if key[0] == sigil] if sigil in self._sigils else []

    def code(self) -> str:
        """The text of the globals."""
        return "".join([text for key, text in self._entries() if key[0] == "@"])

    def remove_unused(self) -> None:
        definitions: dict[str, str] = {}
        kept = []
        for key, text in self._entries():
            if key[0] in "%#" or (key[0] == "!" and key[1].isdigit()):
                definitions[key] = definitions.get(key, "") + text
            else:
                kept.append(text)
        removed = [self._user.entities[index].text for index in self._changed]
        dead = unused_keys(definitions, kept, removed)
        for index, key in enumerate(self.keys if dead else ()):
            if key in dead:
                self.remove(index)
        for added in self._added.values():
            added[:] = [entry for entry in added if entry[0] not in dead]

    def _entries(self) -> Iterator[tuple[str, str]]:
        yield from zip(self.keys, self.texts, strict=True)
        for added in self._added.values():
            yield from added

    def text(self) -> str:
        texts = self.texts.copy()
        # A blank line in front of a removed entity still separates its neighbours.
        for index in sorted(self._changed):
            if not self.texts[index] and index + 1 < len(texts):
                space = max(texts[index], leading_space(self._user.entities[index].text), key=len)
                following = texts[index + 1]
                texts[index] = ""
                if space.count("\n") > leading_space(following).count("\n"):
                    texts[index + 1] = space + following.lstrip()
        texts.append("")
        for index, added in self._added.items():
            addition = "".join([text for _, text in added])
            if index < 0:
                texts[0] = addition + "\n" + texts[0]
            else:
                texts[index] += addition
        return "".join(texts)
