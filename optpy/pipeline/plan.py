"""From a pipeline's text to the passes that it means."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from optpy.errors import PipelineError
from optpy.passapi import Pass
from optpy.pipeline.plugins import defined_pass, installed_pass, plugin_summaries
from optpy.pipeline.registry import OURS, is_idle, our_pass
from optpy.pipeline.text import Element, parse_pipeline
from optpy.suggestions import did_you_mean

_WITHIN_FUNCTIONS = frozenset({"function", "loop", "loop-mssa"})
_ADAPTORS = _WITHIN_FUNCTIONS | {"module", "cgscc"}


class Step(NamedTuple):
    definition: Pass[Any]
    parameters: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def title(self) -> str:
        return (self.name in OURS and OURS[self.name].title) or self.name


# One module pass, or function passes that all run on one function before the next one's turn.
Stage: TypeAlias = list[Step]


def plan(texts: Iterable[str]) -> list[Stage]:
    """The stages of several pipelines, one after another."""
    stages = []
    for text in texts:
        found = list(_stages(parse_pipeline(text), within_function=False))
        # As in opt, a pipeline that starts with a function pass is all one `function(...)`.
        starts_bare = bool(found) and not text.lstrip().startswith(tuple(_ADAPTORS))
        stages += _joined(found) if starts_bare and _is_functions(found[0]) else found
    return stages


def is_pass_name(word: str) -> bool:
    """Whether `-word` names a pass, whatever its parameters."""
    name = word.partition("<")[0]
    return word in OURS or name in OURS or is_idle(name, ("",)) or _other_pass(name) is not None


def pass_names() -> list[str]:
    return [*OURS, *plugin_summaries()]


def _stages(elements: list[Element], within_function: bool) -> Iterator[Stage]:
    for element in elements:
        if element.children is None:
            yield from ([step] for step in _steps(element, within_function))
        elif element.name not in _ADAPTORS:
            raise PipelineError(f"'{element.name}' is not a pass that takes others in parentheses")
        elif element.name in _WITHIN_FUNCTIONS:
            yield from _joined(_stages(element.children, within_function=True))
        else:
            yield from _stages(element.children, within_function)


def _joined(stages: Iterable[Stage]) -> list[Stage]:
    joined: list[Stage] = []
    for stage in stages:
        if joined and _is_functions(joined[-1]) and _is_functions(stage):
            joined[-1] = joined[-1] + stage
        else:
            joined.append(stage)
    return joined


def _is_functions(stage: Stage) -> bool:
    return stage[0].definition.is_function_pass


def _steps(element: Element, within_function: bool) -> list[Step]:
    definition = our_pass(str(element)) or defined_pass(str(element))
    parameters = () if definition else element.parameters
    if definition is None and is_idle(element.name, parameters):
        return []
    definition = definition or our_pass(element.name) or _other_pass(element.name)
    if definition is None:
        raise PipelineError(f"unknown pass '{element}'{did_you_mean(str(element), pass_names())}")
    if within_function and not definition.is_function_pass and not definition.required:
        raise PipelineError(f"'{element}' works on the module, so it cannot stand in function(...)")
    _check_parameters(definition, parameters)
    return [Step(definition, parameters)]


def _other_pass(name: str) -> Pass[Any] | None:
    return defined_pass(name) or installed_pass(name)


def _check_parameters(definition: Pass[Any], parameters: tuple[str, ...]) -> None:
    allowed = definition.parameters
    for parameter in parameters:
        key = "".join(parameter.partition("=")[:2])
        if allowed is not None and key not in allowed:
            choice = f"it takes {', '.join(allowed)}" if allowed else "it takes none"
            raise PipelineError(f"'{definition.name}' has no parameter '{parameter}': {choice}")
