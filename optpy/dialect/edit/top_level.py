"""The user's entities in their order, as we replace, remove and add them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from optpy.dialect.edit.unused_entities import garbage
from optpy.dialect.text import UserText, gap_of


class TopLevel:
    def __init__(self, user: UserText) -> None:
        self._user = user
        self.keys = [entity.key for entity in user.entities]
        self.texts = [entity.text for entity in user.entities]
        self._sigils = "".join([key[0] for key in self.keys])
        # What follows each place, as keys and texts. The place -1 is the start.
        self._added: dict[int, list[tuple[str, str]]] = {}
        self._changed: set[int] = set()

    def replace(self, place: int, text: str) -> None:
        self.texts[place] = (gap_of(self.texts[place]) or "\n") + text.lstrip()
        self._changed.add(place)

    def remove(self, place: int) -> None:
        self.texts[place] = ""
        self._changed.add(place)

    def remove_all(self, keys: Iterable[str]) -> None:
        """For keys that several entities may have."""
        unwanted = {key for key in keys if key in self._user.places}
        for place, key in enumerate(self.keys if unwanted else ()):
            if key in unwanted:
                self.remove(place)

    def put(self, key: str, text: str, after: int) -> None:
        """Replace the entity that has this key, or add one."""
        place = self._user.places.get(key)
        if place is None:
            self.add(key, text, after)
        else:
            self.remove_all([key])
            self.texts[place] = self._user.entities[place].text
            self.replace(place, text)

    def add(self, key: str, text: str, after: int) -> None:
        gap = "\n\n" if text.startswith("de") else "\n"
        self._added.setdefault(after, []).append((key, gap + text))

    def last(self, *kinds: str, otherwise: int | None = None) -> int:
        """The last place with one of these sigils or keywords; else `otherwise`, or the end."""
        fallback = len(self.keys) - 1 if otherwise is None else otherwise
        places = [self._user.places.get(kind, -1) for kind in kinds if len(kind) > 1]
        places += [self._sigils.rfind(kind) for kind in kinds if len(kind) == 1]
        return max(places) if max(places) >= 0 else fallback

    def keys_with(self, sigil: str) -> list[str]:
        return [key for key in self.keys if key[0] == sigil] if sigil in self._sigils else []

    def code(self) -> str:
        """The text of the globals."""
        return "".join([text for key, text in self._entries() if key[0] == "@"])

    def collect_garbage(self) -> None:
        definitions: dict[str, str] = {}
        kept = []
        for key, text in self._entries():
            if key[0] in "%#" or (key[0] == "!" and key[1].isdigit()):
                definitions[key] = definitions.get(key, "") + text
            else:
                kept.append(text)
        removed = [self._user.entities[place].text for place in self._changed]
        dead = garbage(definitions, kept, removed)
        for place, key in enumerate(self.keys if dead else ()):
            if key in dead:
                self.remove(place)
        for added in self._added.values():
            added[:] = [entry for entry in added if entry[0] not in dead]

    def _entries(self) -> Iterator[tuple[str, str]]:
        yield from zip(self.keys, self.texts, strict=True)
        for added in self._added.values():
            yield from added

    def text(self) -> str:
        texts = self.texts.copy()
        # A blank line in front of what was removed still parts its neighbours.
        for place in sorted(self._changed):
            if not self.texts[place] and place + 1 < len(texts):
                gap = max(texts[place], gap_of(self._user.entities[place].text), key=len)
                following = texts[place + 1]
                is_wider = gap.count("\n") > gap_of(following).count("\n")
                texts[place], texts[place + 1] = (
                    "",
                    gap + following.lstrip() if is_wider else following,
                )
        texts.append("")
        for place, added in self._added.items():
            addition = "".join([text for _, text in added])
            texts[max(place, 0)] = (
                addition + "\n" + texts[0] if place < 0 else texts[place] + addition
            )
        return "".join(texts)
