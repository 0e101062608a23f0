"""Public names that are imported on first use: the command pays for each import as it starts."""

from __future__ import annotations

import _thread
import os
import sys
from importlib import _bootstrap, import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


def export_lazily(package: str, homes: Mapping[str, str]) -> None:
    """`homes` maps each module of `package` to its public names, separated by spaces."""
    home_of = {name: home for home, names in homes.items() for name in names.split()}
    namespace = vars(sys.modules[package])

    def find(name: str) -> object:
        if name not in namespace["__all__"]:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{home_of.get(name, name)}")
        namespace[name] = getattr(module, name) if name in home_of else module
        return namespace[name]

    namespace.update(__getattr__=find, __dir__=lambda: sorted(namespace["__all__"]))


def _abandon_imports_of_other_threads() -> None:
    """Let the child of a fork import anew what another thread was importing at that moment.

    That thread does not exist in the child, which would wait for the module's lock for ever.
    Python has no public way to release it, and any call of the library may import something.
    """
    locks = getattr(_bootstrap, "_module_locks", {})
    for name, reference in list(locks.items()):
        if getattr(reference(), "owner", None) != _thread.get_ident():
            locks.pop(name, None)
            if getattr(getattr(sys.modules.get(name), "__spec__", None), "_initializing", False):
                del sys.modules[name]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_imports_of_other_threads)
