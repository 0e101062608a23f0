"""From a pipeline's text to the passes that it means."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

from optpy.errors import PipelineError
from optpy.passapi import Pass
from optpy.passapi.definition import defined, is_ours
from optpy.passapi.options import known_options
from optpy.pipeline.no_ops import is_no_op
from optpy.pipeline.plugins import installed_pass, plugin_pass, plugin_summaries
from optpy.pipeline.settings_for_llvm import LLVMSettings
from optpy.pipeline.text import Element, check_parameters, parse_pipeline
from optpy.registry import PASSES, RESERVED_NAMES, Row
from optpy.support.suggestions import did_you_mean

if TYPE_CHECKING:
    from optpy.pipeline.llvm.catalog import LLVMPass

_WITHIN_FUNCTIONS = frozenset({"function", "loop", "loop-mssa"})
_ADAPTORS = _WITHIN_FUNCTIONS | {"module", "cgscc"}
# In these, passes take turns on one loop or SCC, so opt gets them whole if it runs all in them.
_INTERLEAVING = ("loop", "loop-mssa", "cgscc")
_MOST_REPEATED_PASSES = 10_000
# These say when LLVM drops its cached analyses, so they change nothing here.
_ADAPTOR_PARAMETERS = {"function": ("eager-inv", "no-rerun")}
# A plugin's pass or one of LLVM's has no row in the registry, so it gets the cautious defaults.
_FOREIGN = Row("", "")


class Step(NamedTuple):
    definition: Pass[Any]
    parameters: tuple[str, ...] = ()
    is_llvms: bool = False
    is_bottom_up: bool = False  # It stands in cgscc(...).

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def is_ours(self) -> bool:
        """False for a plugin's pass. LLVM's passes run through code of ours."""
        return is_ours(self.definition)

    @property
    def row(self) -> Row:
        return PASSES.get(self.name, _FOREIGN) if self.is_ours and not self.is_llvms else _FOREIGN

    @property
    def runs_in_opt(self) -> bool:
        return self.is_llvms and cast("LLVMPass", self.definition).runs_in_opt

    @property
    def title(self) -> str:
        if self.is_llvms:
            return cast("LLVMPass", self.definition).title
        return self.row.title or self.name


# A stage is one module pass, or function passes that all run on one function before the next,
# or consecutive passes of LLVM's that share one round trip through LLVM.
Stage: TypeAlias = list[Step]


class _Scope(NamedTuple):
    llvm: LLVMSettings
    # The adaptors around an element, from the outermost on.
    adaptors: tuple[Element, ...] = ()

    @property
    def is_within_function(self) -> bool:
        return any(adaptor.name in _WITHIN_FUNCTIONS for adaptor in self.adaptors)

    def pipeline_for(self, element: Element) -> str:
        """The pipeline that has only this element, in its adaptors."""
        opening = "".join(f"{adaptor}(" for adaptor in self.adaptors)
        return opening + element.text + ")" * len(self.adaptors)


def plan(texts: Iterable[str | Pass[Any]], llvm: LLVMSettings | None = None) -> list[Stage]:
    """The stages of several pipelines or passes, one after another."""
    stages = []
    for text in texts:
        if isinstance(text, Pass):
            stages.append([Step(text)])
            continue
        found = list(_stages(parse_pipeline(text), _Scope(llvm or LLVMSettings())))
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


def unread_flags(stages: Iterable[Stage], llvm: LLVMSettings) -> list[str]:
    """The flags of LLVM's that the user gave in vain, since they reach none of the passes."""
    steps = [step for stage in stages for step in stage if step.is_llvms]
    unread = [] if steps else list(llvm.flags)
    return unread + ([] if any(step.runs_in_opt for step in steps) else list(llvm.opt_flags))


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
    from optpy.pipeline.llvm.legacy import is_legacy_pass
    from optpy.pipeline.llvm.missing import MISSING

    is_llvms = name in LLVMS or name in MISSING or is_legacy_pass(word)
    return is_llvms or installed_pass(name) is not None


def pass_names(has_opt: bool = False) -> list[str]:
    from optpy.pipeline.llvm.catalog import LLVMS
    from optpy.pipeline.llvm.missing import MISSING

    return [*PASSES, *LLVMS, *plugin_summaries(), *(sorted(MISSING) if has_opt else ())]


def _stages(elements: list[Element], scope: _Scope) -> Iterator[Stage]:
    for element in elements:
        if element.children is None:
            yield from _pass_stages(element, scope)
        elif element.name == "repeat":
            yield from _repeated(element, list(_stages(element.children, scope)))
        elif element.name in _ADAPTORS:
            yield from _adaptor_stages(element, scope)
        else:
            cause = f"'{element.name}' is not a pass that takes others in parentheses"
            yield [_opt_step(element, scope, PipelineError(cause))]


def _adaptor_stages(adaptor: Element, scope: _Scope) -> list[Stage]:
    check_parameters(adaptor, _ADAPTOR_PARAMETERS.get(adaptor.name, ()))
    inner = scope._replace(adaptors=(*scope.adaptors, adaptor))
    stages = list(_stages(adaptor.children or [], inner))
    if adaptor.name in _INTERLEAVING and stages[1:] and all(s[0].runs_in_opt for s in stages):
        with suppress(PipelineError):  # opt knows neither `repeat` nor the old names of passes.
            return [[_opt_step(adaptor, scope)]]
    if adaptor.name == "cgscc":
        return [[step._replace(is_bottom_up=True) for step in stage] for stage in stages]
    return _joined(stages, _is_functions) if adaptor.name in _WITHIN_FUNCTIONS else stages


def _repeated(element: Element, stages: list[Stage]) -> list[Stage]:
    count = ";".join(element.parameters)
    if not count.isdecimal():
        raise PipelineError(f"'{element}' needs a count, as in 'repeat<2>(...)'")
    if float(count) * max(1, sum(map(len, stages))) > _MOST_REPEATED_PASSES:
        raise PipelineError(f"'{element}' would run more than {_MOST_REPEATED_PASSES} passes")
    return stages * int(count)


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


def _pass_stages(element: Element, scope: _Scope) -> list[Stage]:
    try:
        steps = _steps(element, scope)
    except PipelineError as error:
        steps = [_opt_step(element, scope, error)]
    if steps is not None:
        return [[step] for step in steps]
    from optpy.pipeline.llvm.legacy import is_legacy_pass, replacement

    if not is_legacy_pass(str(element)):
        return [[_opt_step(element, scope)]]
    if scope.llvm.has_plugins:
        with suppress(PipelineError):  # A native plugin may have a pass of this name.
            return [[_opt_step(element, scope)]]
    text = replacement(element.name)
    try:
        return list(_stages(parse_pipeline(text), scope))
    except PipelineError as error:
        raise PipelineError(f"'{element}' was replaced by '{text}': {error}") from None


def _steps(element: Element, scope: _Scope) -> list[Step] | None:
    """The steps in Python or in llvmlite, or None if no pass there has this name."""
    definition = _named_pass(str(element))
    parameters = () if definition else element.parameters
    if definition is None and is_no_op(str(element)):
        return []
    definition = definition or _named_pass(element.name)
    if definition is None and (step := _llvm_step(element, scope)):
        return [step]
    definition = definition or installed_pass(element.name)
    if definition is None:
        return _size_level_steps(element, scope)
    if scope.is_within_function and not definition.is_function_pass and not definition.required:
        raise _misplaced(element)
    check_parameters(Element(definition.name, parameters), definition.parameters)
    return [Step(definition, parameters)]


def _named_pass(name: str) -> Pass[Any] | None:
    if name in RESERVED_NAMES or name not in PASSES:
        return our_pass(name) or defined.get(name)
    return plugin_pass(name) or our_pass(name)


def _llvm_step(element: Element, scope: _Scope) -> Step | None:
    from optpy.pipeline.llvm.catalog import llvm_pass

    # A native plugin adds passes to LLVM's pipelines, and so do flags such as `-pgo-kind`.
    if element.name == "default" and scope.llvm.opt_flags:
        return None
    definition = llvm_pass(element.name, element.parameters, scope.llvm)
    if definition is None:
        return None
    if scope.is_within_function and not definition.works_on_functions:
        raise _misplaced(element)
    return Step(definition, is_llvms=True)


def _size_level_steps(element: Element, scope: _Scope) -> list[Step] | None:
    from optpy.pipeline.llvm.size_levels import SIZE_LEVELS

    if str(element) not in SIZE_LEVELS:
        return None
    if scope.is_within_function:
        raise _misplaced(element)
    step = _llvm_step(Element("default", ("O2",)), scope)
    return [Step(SIZE_LEVELS[str(element)]), step] if step else None


def _opt_step(element: Element, scope: _Scope, error: PipelineError | None = None) -> Step:
    """The step in the user's opt. `error` says why we cannot run an element whose name we know."""
    from optpy.pipeline.llvm.catalog import LLVMS, LLVMPass
    from optpy.pipeline.llvm.missing import OPT_HINT, is_opts, missing_error

    llvm, spelled = scope.llvm, str(element)
    is_known = error is None and is_opts(element.name, element.parameters)
    plugin = defined.get(element.name)
    if llvm.opt and (plugin is None or is_ours(plugin)):
        from optpy.pipeline.llvm.installed_opt import opts_objection

        pipeline = scope.pipeline_for(element)
        cause = opts_objection(llvm, f"-passes={pipeline}")
        if not cause:
            return Step(LLVMPass(element.text, llvm, pipeline), is_llvms=True)
        if is_known or element.name in LLVMS or element.children:
            raise PipelineError(f"{llvm.opt} cannot run '{pipeline}': {cause}")
    if is_known:
        raise missing_error(element.name, spelled)
    if element.name == "devirt" and element.children:
        raise PipelineError(f"'{spelled}' is an adaptor of opt's that llvmlite lacks; {OPT_HINT}")
    hint = "" if error else did_you_mean(spelled, pass_names(bool(llvm.opt)))
    raise error or PipelineError(f"unknown pass '{spelled}'{hint}")


def _misplaced(element: Element) -> PipelineError:
    return PipelineError(f"'{element}' works on the module, so it cannot stand in function(...)")
