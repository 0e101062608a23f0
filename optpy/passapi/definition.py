"""The decorators that make a function a pass."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from optpy.errors import PipelineError
from optpy.registry import OPTIONS, Option

if TYPE_CHECKING:
    from optpy.ir import Function, Module
    from optpy.passapi.context import Context

Unit = TypeVar("Unit", "Function", "Module")

# Decorating is registering, so this is the one table that a process shares. A name that is
# defined again replaces the old pass, as it must when a notebook cell runs twice.
defined: dict[str, Pass[Any]] = {}


class Pass(Generic[Unit]):
    """A decorated function. It can still be called as one."""

    def __init__(
        self,
        name: str,
        run: Callable[[Unit, Context], bool | None],
        *,
        is_function_pass: bool,
        parameters: Iterable[str] | None,
        required: bool,
        options: Mapping[str, Option] | None = None,
        counters: Iterable[str] = (),
    ) -> None:
        self.name = name
        self.is_function_pass = is_function_pass
        self.parameters = None if parameters is None else tuple(parameters)
        self.required = required
        self.options = dict(options or {})
        self.counters = (counters,) if isinstance(counters, str) else tuple(counters)
        for option, declared in self.options.items():
            _check_option(option, declared)
        self.__doc__ = run.__doc__
        self.__wrapped__: Callable[[Unit, Context], bool | None] = run

    def __call__(self, unit: Unit, context: Context) -> bool:
        return bool(self.__wrapped__(unit, context))

    def __repr__(self) -> str:
        return f"<{'function' if self.is_function_pass else 'module'} pass {self.name}>"


def function_pass(
    name: str,
    *,
    parameters: Iterable[str] | None = None,
    required: bool = False,
    options: Mapping[str, Option] | None = None,
    counters: Iterable[str] = (),
) -> Callable[[Callable[[Function, Context], bool | None]], Pass[Function]]:
    """Register `run(function, context) -> changed`, to be called for each definition.

    `parameters` lists what `name<a;b=1>` may hold, here `["a", "b="]`; None allows anything.
    A `required` pass also runs on `optnone` functions, and `-opt-bisect-limit` never skips it.
    `options` become flags of the command, and `counters` names for `-debug-counter`.
    """
    return _decorator(
        name,
        is_function_pass=True,
        parameters=parameters,
        required=required,
        options=options,
        counters=counters,
    )


def module_pass(
    name: str,
    *,
    parameters: Iterable[str] | None = None,
    required: bool = False,
    options: Mapping[str, Option] | None = None,
    counters: Iterable[str] = (),
) -> Callable[[Callable[[Module, Context], bool | None]], Pass[Module]]:
    """Register `run(module, context) -> changed`. The options are those of `function_pass`."""
    return _decorator(
        name,
        is_function_pass=False,
        parameters=parameters,
        required=required,
        options=options,
        counters=counters,
    )


def is_ours(definition: Pass[Any]) -> bool:
    return getattr(definition.__wrapped__, "__module__", "").startswith("optpy.")


def _check_option(name: str, option: Option) -> None:
    if not isinstance(option, Option) or not isinstance(option.default, (int, str, tuple)):
        raise PipelineError(f"the option '{name}' must be optpy.Option(a bool, int, str or tuple)")
    if name in OPTIONS or not name.replace("-", "").isalnum() or name.startswith("-"):
        raise PipelineError(f"'{name}' is taken, or is not letters, digits and dashes")


def _decorator(name: str, **options: Any) -> Callable[[Any], Pass[Any]]:
    if not isinstance(name, str):
        raise PipelineError('a pass needs a name: write @function_pass("my-pass")')
    if not name or name.startswith("-") or any(char in name for char in ",()= \t\n"):
        raise PipelineError(f"{name!r} cannot be written in a pipeline, so it cannot name a pass")

    def register(run: Any) -> Pass[Any]:
        definition = Pass(name, run, **options)
        # One of ours may be imported late, and must not take the place of a plugin's.
        if name not in defined or not is_ours(definition):
            defined[name] = definition
        return definition

    return register
