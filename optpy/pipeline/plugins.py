"""Plugin passes, which are defined in this process, in a file, or in an installed package."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, Any

from optpy.errors import PassError, PipelineError
from optpy.passapi import Pass
from optpy.passapi.definition import defined, is_ours
from optpy.registry import RESERVED_NAMES

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

ENTRY_POINT_GROUP = "optpy.passes"
_PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def load_plugin_file(path: str) -> None:
    from importlib.machinery import SourceFileLoader
    from importlib.util import module_from_spec, spec_from_loader

    if not os.path.isfile(path):
        raise PipelineError(f"cannot load the plugin {path}: there is no such file")
    name = f"optpy_plugin_{len(sys.modules)}"
    loader = SourceFileLoader(name, path)
    spec = spec_from_loader(name, loader)
    assert spec is not None
    plugin = sys.modules[name] = module_from_spec(spec)
    # As for a script, the modules beside the file can be imported.
    sys.path.append(os.path.dirname(os.path.abspath(path)))
    before = dict(defined)
    try:
        exec(loader.source_to_code(loader.get_data(path), path), plugin.__dict__)
    except Exception as error:
        raise PassError(f"cannot load the plugin {path}\n{own_traceback(error)}") from error
    for taken in sorted(RESERVED_NAMES):
        definition = defined.get(taken)
        if definition is not before.get(taken) and definition and not is_ours(definition):
            raise PipelineError(f"the plugin {path} defines '{taken}', which is one of our passes")


def any_defined() -> bool:
    """Whether a plugin has defined a pass in this process."""
    return not all(map(is_ours, defined.values()))


def any_installed() -> bool:
    """Whether any package offers passes. It loads none of them."""
    return bool(_entry_points())


def plugin_pass(name: str) -> Pass[Any] | None:
    plugin = defined.get(name)
    return plugin if plugin is not None and not is_ours(plugin) else installed_pass(name)


def installed_pass(name: str) -> Pass[Any] | None:
    """Scanning the installed packages is slow, so this is for names that nothing else knows."""
    entries = _entry_points()
    # An entry point is usually named for its pass. If none is, a module may define several.
    for entry in entries.select(name=name) or entries:
        try:
            loaded = entry.load()
        except Exception as error:
            if entry.name != name:
                continue
            message = f"cannot load the pass '{name}' from {entry.value}\n{own_traceback(error)}"
            raise PassError(message) from error
        if name in defined and not is_ours(defined[name]):
            return defined[name]
        if entry.name == name and isinstance(loaded, Pass):
            return loaded
    return None


def plugin_summaries() -> dict[str, str]:
    summaries = {entry.name: f"from {entry.value}" for entry in _entry_points()}
    for name, definition in defined.items():
        if not is_ours(definition):
            summaries[name] = (definition.__doc__ or "").strip().partition("\n")[0]
    return summaries


def own_traceback(error: BaseException) -> str:
    """The traceback from the plugin's first frame on, without optpy's frames above it."""
    import traceback

    frame = error.__traceback__
    while frame is not None and frame.tb_frame.f_code.co_filename.startswith(
        (_PACKAGE_FOLDER + os.sep, "<frozen ")
    ):
        frame = frame.tb_next
    return "".join(traceback.format_exception(type(error), error, frame)).rstrip()


def _entry_points() -> EntryPoints:
    from importlib.metadata import entry_points

    return entry_points(group=ENTRY_POINT_GROUP)
