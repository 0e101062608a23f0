"""Public names that are imported on first use: the command pays for each import as it starts."""

from __future__ import annotations

import sys
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def export_lazily(package: str, homes: Mapping[str, str]) -> None:
    """`homes` gives, for each module of `package`, its public names with spaces between."""
    home_of = {name: home for home, names in homes.items() for name in names.split()}
    namespace = vars(sys.modules[package])

    def find(name: str) -> object:
        if name not in namespace["__all__"]:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{home_of.get(name, name)}")
        namespace[name] = getattr(module, name) if name in home_of else module
        return namespace[name]

    namespace.update(__getattr__=find, __dir__=lambda: sorted(namespace["__all__"]))
