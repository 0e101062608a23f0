"""Running the pipeline on the second core while LLVM still reads the input on the first.

A child process takes the user's text for canonical, runs the passes, and has LLVM verify and
print the result. Its output is used only if the input proves valid and the text equivalent. If
anything at all goes wrong in the child, it is killed and the job is done the ordinary way, so
this changes how long a run takes and nothing else.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, cast

from optpy.asm.decoding import Input
from optpy.asm.loading import module_from_canonical
from optpy.asm.presumption import intrinsic_rewrites, is_equivalent, looks_printed
from optpy.asm.reader import source_of
from optpy.asm.rewrites import Rewrite, apply_rewrites
from optpy.asm.syntax import has_typed_pointers
from optpy.cli.settings import Settings
from optpy.ir import Module
from optpy.native import shared_worker
from optpy.native.channel import open_pipe, receive, send
from optpy.native.processes import Child, can_overlap
from optpy.pipeline.plan import Stage

# These touch nothing but the module, so running them in vain leaves no trace.
_PURE_PASSES = frozenset(
    "globaldce dse deadargelim dce internalize strip-dead-prototypes verify print<why-live>".split()
)
_PLAIN_FLAGS = frozenset(
    "passes o S emit-bitcode disable-output stats stats-json info-output-file aa-pipeline "
    "internalize-public-api-list enable-vfe ignore-optnone output-syntax why-live".split()
)

Work = Callable[[Module], tuple[Any, bytes | None]]


class EarlyRun:
    def __init__(self, given: Input, work: Work, overlaps_llvm: bool = False) -> None:
        self._given = given
        self._overlaps_llvm = overlaps_llvm
        self._results, self._sink = open_pipe()
        with self._sink:
            self._child = Child(lambda: self._run(work))

    def result_for(self, module: Module) -> tuple[Any, bytes | None] | None:
        """What `work(module)` would give, or None if that must be found out the ordinary way."""
        source = source_of(module)
        # The worker would now spend the child's core on tidying up.
        shared_worker().dismiss()
        try:
            rewrites = [Rewrite(*fields) for fields in receive(self._results)]
            presumed = apply_rewrites(self._given.data, rewrites).decode("latin-1")
            if source is not None and is_equivalent(presumed, source.text):
                return cast("tuple[Any, bytes | None]", receive(self._results))
        except EOFError:
            pass
        self._child.kill()
        return None

    def end(self) -> None:
        self._child.kill()
        self._child.wait()
        self._results.close()

    def _run(self, work: Work) -> None:
        self._results.close()
        if not self._overlaps_llvm:
            shared_worker().work_here()
        rewrites = intrinsic_rewrites(self._given.data)
        send(self._sink, list(map(tuple, rewrites)))
        presumed = apply_rewrites(self._given.data, rewrites)
        send(self._sink, work(module_from_canonical(presumed, self._given, is_verified=True)))


@contextmanager
def early_run(
    settings: Settings, stages: Sequence[Stage], given: Input, work: Work
) -> Iterator[EarlyRun | None]:
    """`work` gives plain data and the output. There is no early run where it could not pay."""
    run = None
    if (
        stages
        and shared_worker().may_fork
        and can_overlap()
        and settings.given.keys() <= _PLAIN_FLAGS
        and not settings.is_batch
        and all(step.name in _PURE_PASSES for stage in stages for step in stage)
        and looks_printed(given.data)
        and not has_typed_pointers(given.data)
    ):
        with suppress(OSError):
            # The input's own text is edited while LLVM works on the draft.
            run = EarlyRun(given, work, overlaps_llvm=settings.text("output-syntax") == "input")
    try:
        yield run
    finally:
        if run is not None:
            run.end()
