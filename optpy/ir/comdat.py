"""Comdats. Each global names its own, so a comdat does not know its members."""

from __future__ import annotations

from optpy.ir.checks import expect, expect_word
from optpy.ir.names import spell

_SELECTIONS = ("any", "exactmatch", "largest", "nodeduplicate", "samesize")


class Comdat:
    """A group of globals that the linker keeps or drops together. See `Module.comdat`."""

    __slots__ = ("_name", "_selection")

    def __init__(self, name: str, selection: str = "any") -> None:
        self._name = expect(name, str, "a name")
        self.selection = selection

    @property
    def name(self) -> str:
        """Its name, without the `$`."""
        return self._name

    @property
    def selection(self) -> str:
        """How the linker chooses among comdats of one name: `any`, `largest`, ..."""
        return self._selection

    @selection.setter
    def selection(self, selection: str) -> None:
        self._selection = expect_word(selection, _SELECTIONS, "a comdat's selection kind")

    def __repr__(self) -> str:
        return f"{spell('$', self._name)} = comdat {self.selection}"
