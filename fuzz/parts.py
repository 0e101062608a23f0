"""A test input as a tree of parts that can each be left out, and the search for a small one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

Item: TypeAlias = "str | Part"


class Part:
    """Lines that stay or go together, and inner parts that may go by themselves.

    If it `is_wrapper`, as a branch is, its own lines may go while the inner parts stay.
    """

    __slots__ = ("is_wrapper", "items")

    def __init__(self, items: Iterable[Item] = (), *, is_wrapper: bool = False) -> None:
        self.items = list(items)
        self.is_wrapper = is_wrapper

    def lines(self) -> Iterator[str]:
        for item in self.items:
            if isinstance(item, str):
                yield item
            else:
                yield from item.lines()

    def inner(self) -> list[Part]:
        return [item for item in self.items if isinstance(item, Part)]


def of_lines(text: str) -> Part:
    return Part(Part([line]) for line in text.split("\n"))


def shrink(root: Part, still_fails: Callable[[], bool]) -> None:
    """Edit `root` until nothing more can go. `still_fails` judges it as it is at that moment."""
    while _shrink_once(root, still_fails):
        pass


def _shrink_once(part: Part, still_fails: Callable[[], bool]) -> bool:
    def attempt(items: list[Item]) -> bool:
        before, part.items = part.items, items
        if not still_fails():
            part.items = before
        return part.items is items

    changed = False
    size = max(len(part.inner()) // 2, 1)
    while size:
        # Backwards, so that a value's users have gone when it is tried.
        inner = part.inner()
        for end in range(len(inner), 0, -size):
            gone = inner[max(end - size, 0) : end]
            changed |= attempt([item for item in part.items if item not in gone])
        size //= 2
    for child in reversed(part.inner()):
        changed |= _shrink_once(child, still_fails)
        if child.is_wrapper:
            place = part.items.index(child)
            changed |= attempt([*part.items[:place], *child.inner(), *part.items[place + 1 :]])
    return changed
