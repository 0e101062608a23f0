"""From a pipeline's text to the passes that it means."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

from optpy.errors import PipelineError
from optpy.passapi import Pass
from optpy.passapi.definition import defined, is_ours
from optpy.passapi.options import known_options
from optpy.pipeline.no_ops import is_no_op
from optpy.pipeline.plugins import installed_pass, plugin_summaries
from optpy.pipeline.text import Element, check_parameters, parse_pipeline
from optpy.registry import PASSES, RESERVED_NAMES, Row
from optpy.support.suggestions import did_you_mean

if TYPE_CHECKING:
    from optpy.pipeline.llvm.catalog import LLVMPass

_WITHIN_FUNCTIONS = frozenset({"function", "loop", "loop-mssa"})
_ADAPTORS = _WITHIN_FUNCTIONS | {"module", "cgscc"}
# These say when LLVM drops its cached analyses, so they change nothing here.
_ADAPTOR_PARAMETERS = {"function": ("eager-inv", "no-rerun")}
# A plugin's pass or one of LLVM's has no row in the registry, so it gets the cautious defaults.
_FOREIGN = Row("", "")


class Step(NamedTuple):
    definition: Pass[Any]
    parameters: tuple[str, ...] = ()
    is_llvms: bool = False

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def is_ours(self) -> bool:
        """False for a plugin's pass. LLVM's passes run through code of ours."""
        return is_ours(self.definition)

    @property
    def row(self) -> Row:
        return PASSES.get(self.name, _FOREIGN) if self.is_ours else _FOREIGN

    @property
    def title(self) -> str:
        if self.is_llvms:
            return cast("LLVMPass", self.definition).title
        return self.row.title or self.name


# A stage is one module pass, or function passes that all run on one function before the next,
# or consecutive passes of LLVM's that share one round trip through LLVM.
Stage: TypeAlias = list[Step]


def plan(texts: Iterable[str | Pass[Any]]) -> list[Stage]:
    """The stages of several pipelines or passes, one after another."""
    stages = []
    for text in texts:
        if isinstance(text, Pass):
            stages.append([Step(text)])
            continue
        found = list(_stages(parse_pipeline(text), within_function=False))
        # As in opt, a pipeline that starts with a function pass is all one `function(...)`.
        starts_bare = bool(found) and not text.lstrip().startswith(tuple(_ADAPTORS))
        stages += (
            _joined(found, _is_functions) if starts_bare and _is_functions(found[0]) else found
        )
    return _joined(stages, _is_llvms)


def implied_stages(stages: Iterable[Stage], options: Iterable[str]) -> list[Stage]:
    """The passes that must be added, because none of `stages` acts on one of the options."""
    steps, known = [step for stage in stages for step in stage], known_options()
    served = {name for step in steps for name in (*step.row.options, *step.definition.options)}
    return plan([known[name].implies for name in options if name in known.keys() - served])


def our_pass(name: str) -> Pass[Any] | None:
    if name not in PASSES:
        return None
    module, _, attribute = PASSES[name].module.partition(":")
    definition: Pass[Any] = getattr(import_module(f"optpy.passes.{module}"), attribute or "run")
    return definition


def is_pass_name(word: str) -> bool:
    """Whether `-word` names a pass, whatever its parameters."""
    name = word.partition("<")[0]
    if word in PASSES or name in PASSES or is_no_op(word) or name in defined:
        return True
    from optpy.pipeline.llvm.catalog import LLVMS
    from optpy.pipeline.llvm.missing import MISSING

    return name in LLVMS or name in MISSING or installed_pass(name) is not None


def pass_names() -> list[str]:
    from optpy.pipeline.llvm.catalog import LLVMS

    return [*PASSES, *LLVMS, *plugin_summaries()]


def _stages(elements: list[Element], within_function: bool) -> Iterator[Stage]:
    for element in elements:
        if element.children is None:
            yield from ([step] for step in _steps(element, within_function))
            continue
        if element.name not in _ADAPTORS:
            raise PipelineError(f"'{element.name}' is not a pass that takes others in parentheses")
        check_parameters(element, _ADAPTOR_PARAMETERS.get(element.name, ()))
        if element.name in _WITHIN_FUNCTIONS:
            yield from _joined(_stages(element.children, within_function=True), _is_functions)
        else:
            yield from _stages(element.children, within_function)


def _joined(stages: Iterable[Stage], is_of_kind: Callable[[Stage], bool]) -> list[Stage]:
    joined: list[Stage] = []
    for stage in stages:
        if joined and is_of_kind(joined[-1]) and is_of_kind(stage):
            joined[-1] = joined[-1] + stage
        else:
            joined.append(stage)
    return joined


def _is_functions(stage: Stage) -> bool:
    return stage[0].definition.is_function_pass


def _is_llvms(stage: Stage) -> bool:
    return stage[0].is_llvms


def _steps(element: Element, within_function: bool) -> list[Step]:
    definition = _named_pass(str(element))
    parameters = () if definition else element.parameters
    if definition is None and is_no_op(str(element)):
        return []
    definition = definition or _named_pass(element.name)
    if definition is None and (step := _llvm_step(element, within_function)):
        return [step]
    definition = definition or installed_pass(element.name)
    if definition is None:
        raise _unknown(element)
    if within_function and not definition.is_function_pass and not definition.required:
        raise _misplaced(element)
    check_parameters(Element(definition.name, parameters), definition.parameters)
    return [Step(definition, parameters)]


def _named_pass(name: str) -> Pass[Any] | None:
    plugin = defined.get(name)
    if name in RESERVED_NAMES or name not in PASSES:
        return our_pass(name) or plugin
    is_plugins = plugin is not None and not is_ours(plugin)
    return plugin if is_plugins else installed_pass(name) or our_pass(name)


def _llvm_step(element: Element, within_function: bool) -> Step | None:
    from optpy.pipeline.llvm.catalog import llvm_pass

    definition = llvm_pass(element.name, element.parameters)
    if definition is None:
        return None
    if within_function and not definition.works_on_functions:
        raise _misplaced(element)
    return Step(definition, is_llvms=True)


def _misplaced(element: Element) -> PipelineError:
    return PipelineError(f"'{element}' works on the module, so it cannot stand in function(...)")


def _unknown(element: Element) -> PipelineError:
    from optpy.pipeline.llvm.missing import is_opts, missing_error

    spelled = str(element)
    if is_opts(element.name, element.parameters):
        return missing_error(element.name, spelled)
    return PipelineError(f"unknown pass '{spelled}'{did_you_mean(spelled, pass_names())}")
