"""The steps from an input to an output, which the command and the library share.

load ─► link ─► run the passes ─► verify ─► write
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING

from optpy.asm.prepare import Input
from optpy.asm.read import has_thin_lto_summary
from optpy.asm.write import verify_with_llvm
from optpy.dialect.loading import canonicalize, module_from_canonical
from optpy.dialect.syntax import OutputSyntax
from optpy.errors import InputError
from optpy.ir import Module
from optpy.ir.layout import is_known
from optpy.passes.verify import check_module
from optpy.pipeline.checks import PassBlame, check_input
from optpy.pipeline.driver import Driver
from optpy.pipeline.layouts import moved_by_upgrade
from optpy.pipeline.plan import Stage

if TYPE_CHECKING:
    from optpy.pipeline.program import Program


class Route:
    """The steps, with the settings that apply to a module throughout.

    `triple` and `data_layout` override the input's own. `syntax` is as for `-output-syntax`, and
    `preferred_syntax` is the default for it. A `filetype` asks for machine code for the `target`.
    """

    def __init__(
        self,
        warn: Callable[[str], object],
        *,
        verifies: bool = True,
        triple: str | None = None,
        data_layout: str | None = None,
        syntax: str | None = None,
        preferred_syntax: str | None = None,
        writes_bitcode: bool = False,
        filetype: str | None = None,
        target: tuple[str, str, str] = ("", "", ""),
    ) -> None:
        self._warn = warn
        self._verifies = verifies
        self._triple = triple
        self._data_layout = data_layout
        self._syntax = syntax
        self._preferred_syntax = preferred_syntax
        self._writes_bitcode = writes_bitcode
        self._filetype = filetype
        self._target = target

    def load(self, given: Input) -> Module:
        text, given = canonicalize(
            given, self._verifies, self._triple, self._data_layout, self._warn
        )
        return self.read(text.decode("latin-1"), given)

    def read(self, canonical: str, given: Input) -> Module:
        """The part of `load` that follows LLVM's."""
        module = module_from_canonical(canonical, given, self._verifies)
        if not is_known(module.data_layout):
            self._warn(
                f"no data layout is known for '{module.triple}', so optpy's passes do without what "
                "depends on it; -data-layout states one"
            )
        if self._verifies:
            check_input(module)
        if given.is_bitcode and (cause := moved_by_upgrade(module, given.data)):
            if self._filetype is not None:
                raise InputError(cause, path=given.name)
            self._warn(f"{given.name}: {cause}")
        if self._filetype is not None:
            from optpy.pipeline.codegen import keep_runtime_definitions

            # This comes before linking, since `-only-needed` would leave them behind too.
            keep_runtime_definitions(module)
        return module

    def link(self, files: Sequence[Sequence[Module]], only_needed: bool = False) -> Module:
        from optpy.pipeline.linking import link_modules

        return link_modules(files, self._verifies, self._warn, only_needed)

    def link_program(
        self, files: Sequence[Sequence[Module]], only_needed: bool, pins_unneeded: bool = False
    ) -> Program:
        """As `link`, but it keeps the definitions that nothing refers to."""
        from optpy.pipeline.program import link_program

        return link_program(files, self._verifies, self._warn, only_needed, pins_unneeded)

    def transform(
        self, module: Module, stages: Sequence[Stage], driver: Driver, *, writes: bool
    ) -> bytes | None:
        """Run the passes and verify their result. If `writes`, return the output file's bytes."""
        syntax = self.syntax_for(module)
        driver.session.may_create = syntax.may_create
        steps, output = [step for stage in stages for step in stage], None
        with (
            PassBlame(module, stages, driver.session).blaming() if self._verifies else nullcontext()
        ):
            driver.run(module, stages)
            for observer in driver.observers:
                observer.after_passes(module, driver.changed_by)
            # Our own passes keep the IR's invariants, as their tests show. A plugin's may not.
            if self._verifies and not all(step.is_ours for step in steps):
                check_module(module, with_llvm=False)
            if writes:
                is_ours = all(step.row.is_pure for step in steps)
                output = self.write(module, syntax, is_ours)
            elif self._verifies:
                verify_with_llvm(module)
        for observer in driver.observers:
            observer.after_writing()
        return output

    def syntax_for(self, module: Module) -> OutputSyntax:
        is_binary = self._writes_bitcode or self._filetype is not None
        return OutputSyntax(module, self._syntax, is_binary, self._preferred_syntax)

    def write(
        self, module: Module, syntax: OutputSyntax | None = None, is_ours: bool = False
    ) -> bytes:
        """LLVM verifies it on the way. With `is_ours`, it needs to see only what changed."""
        if self._filetype is not None:
            from optpy.pipeline.codegen import Target, generate_code

            if self._verifies:
                verify_with_llvm(module)
            return generate_code(module, self._filetype, Target(*self._target), self._warn)
        syntax = syntax or self.syntax_for(module)
        if self._writes_bitcode and has_thin_lto_summary(module):
            self._warn(
                "the input's ThinLTO summary is not written, so a linker will use full LTO; "
                "`opt -module-summary` adds a new one"
            )
        states_layout = bool(self._data_layout)
        return syntax.write(
            self._warn, verify=self._verifies, states_layout=states_layout, is_ours=is_ours
        )
