"""What every check is: a source of cases, and a judge of their text."""

from __future__ import annotations

import shutil
from abc import ABC, abstractmethod
from collections import Counter
from contextlib import ExitStack, closing
from typing import NamedTuple, Self

from fuzz.parts import Part
from fuzz.sandbox import Sandbox


class Case(NamedTuple):
    tree: Part
    passes: str


class Failure(NamedTuple):
    """Shrinking keeps the `kind`, so that one fault does not turn into another."""

    kind: str
    details: str = ""


class MissingTool(Exception):
    pass


class Check(ABC):
    """`tally` counts what the cases exercised, which shows that passing them means something."""

    name: str
    # Whether a comment before the text would change what it means.
    is_raw = False

    def __init__(self) -> None:
        self.tally: Counter[str] = Counter()
        self.resources = ExitStack()

    @abstractmethod
    def generate(self, seed: int) -> Case: ...

    @abstractmethod
    def judge(self, text: str, passes: str) -> Failure | None:
        """`text` holds bytes, as Latin-1."""

    def render(self, tree: Part) -> str:
        return "\n".join(tree.lines())

    def sandbox(self, seconds: float) -> Sandbox:
        return self.resources.enter_context(closing(Sandbox(seconds)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.resources.close()


def llvm_tool(name: str, version: int = 22) -> str:
    path = shutil.which(f"{name}-{version}")
    if path is None:
        raise MissingTool(f"needs {name}-{version} on PATH")
    return path
