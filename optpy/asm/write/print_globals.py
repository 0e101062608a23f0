"""Printing globals, and the bodies of functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from optpy import ir
from optpy.asm.lexer import STRING
from optpy.asm.write.print_instructions import InstructionPrinter
from optpy.ir import Function, GlobalValue
from optpy.ir.names import quote, spell

# The direct writer puts this at the end of each line whose metadata the verifier must see.
CHANGED = "\1"
_NUMBER_OR_STRING = rf"%\d+|{STRING}"


class GlobalPrinter(InstructionPrinter):
    """With `reuses_text`, a line that no edit touched is given back as it was read."""

    def __init__(self, module: ir.Module | None, reuses_text: bool = False) -> None:
        super().__init__(module)
        self.reuses_text = reuses_text

    def number_locals(self, function: Function) -> None:
        """Number the unnamed values of `function` from 0, as LLVM does."""
        unnamed = [value for value in _locals(function) if not value.name]
        self.numbers.update({value: f"%{number}" for number, value in enumerate(unnamed)})

    def number_globals(self, module: ir.Module) -> None:
        unnamed = [value for value in module.global_values if not value.name]
        self.numbers.update({value: f"@{number}" for number, value in enumerate(unnamed)})

    def definition(self, value: GlobalValue) -> str:
        if not isinstance(value, Function):
            return self.header(value)
        if self.source and value in self.source.adopted_texts:
            assert self.reuses_text
            return self.source.adopted_texts[value].replace(CHANGED, "")
        if value._needs_numbering:
            self.number_locals(value)
        if value.is_declaration:
            return self.header(value)
        if self.reuses_text and self.source and _has_original_body(value):
            start, end = self.source.body_spans[value]
            if value._text is not None or value._is_body_text:
                return f"{self.header(value)}\n{self.source.text[start:end]}\n}}"
        lines = [self.header(value)]
        for block in value.blocks:
            lines += self.block(block)
        lines.append("}")
        return "\n".join(lines)

    def header(self, value: GlobalValue) -> str:
        """The line that defines a global, up to the `{` of a body."""
        is_renumbered = isinstance(value, Function) and value._needs_numbering
        if self.reuses_text and value._text is not None and not is_renumbered:
            return value._text
        if isinstance(value, Function):
            return self._function(value)
        if isinstance(value, ir.GlobalVariable):
            return self._variable(value)
        return self._alias(value)

    def block(self, block: ir.Block) -> list[str]:
        function = self.function = block.parent
        reuse = self._reuse(function)
        lines = [f"{self.name(block)[1:]}:"]
        instruction = block.first
        while instruction is not None:
            if instruction._records:
                lines += [
                    reuse(record._text) or f"    {self.debug_record(record)}"
                    for record in instruction._records
                ]
            lines.append(reuse(instruction._text) or f"  {self.instruction(instruction)}")
            instruction = instruction.next
        self.function = None
        return lines

    def _reuse(self, function: Function | None) -> Callable[[str | None], str | None]:
        """What becomes of the text that a line was read from. None has it printed anew."""
        if not self.reuses_text or function is None or self.source is None:
            return lambda text: None
        if not function._needs_numbering:
            return lambda text: text
        if self.source.numbers_more_than_locals:
            return lambda text: None
        symbols, numbers, pattern = function._symbols, self.numbers, re.compile(_NUMBER_OR_STRING)

        def renumbered(found: re.Match[str]) -> str:
            return numbers[symbols[found[0]]] if found[0][0] == "%" else found[0]

        return lambda text: text and pattern.sub(renumbered, text)

    def _function(self, function: Function) -> str:
        form, type = function._form, function.function_type
        is_declaration = function.is_declaration
        parameters = [
            _join(
                self.type(argument.type),
                *self.attributes(argument.attributes),
                "" if is_declaration else self.name(argument),
            )
            for argument in function.arguments
        ]
        attachments = self.attachments(form.attachments)
        roles = zip(form.operand_roles, function.operands, strict=True)
        return _join(
            *(["declare", *attachments] if is_declaration else ["define"]),
            *_linkage(function),
            form.calling_convention,
            *self.attributes(form.attributes.result),
            self.type(type.return_type),
            f"{self.name(function)}({', '.join(parameters + ['...'] * type.is_vararg)})",
            form.unnamed_addr,
            self.code_address_space(function),
            *self.attribute_group(form.attributes.function),
            *_properties(function),
            *[f"{role} {self.typed(operand)}" for role, operand in roles],
            *([] if is_declaration else [*attachments, "{"]),
        )

    def _variable(self, variable: ir.GlobalVariable) -> str:
        form, space = variable._form, variable.type.address_space
        is_external = variable.is_declaration and variable.linkage == "external"
        head = _join(
            f"{self.name(variable)} =",
            "external" if is_external else "",
            *_linkage(variable),
            *_address_properties(variable),
            f"addrspace({space})" if space else "",
            "externally_initialized" if form.is_externally_initialized else "",
            "constant" if form.is_constant else "global",
            self.type(form.value_type),
            *map(self.value, variable.operands),
        )
        line = ", ".join([head, *_properties(variable), *self.attachments(form.attachments)])
        return _join(line, *self.attribute_group(form.attributes.function))

    def _alias(self, alias: GlobalValue) -> str:
        target = alias.operands[0]
        head = _join(
            f"{self.name(alias)} =",
            *_linkage(alias),
            *_address_properties(alias),
            "alias" if isinstance(alias, ir.GlobalAlias) else "ifunc",
            self.type(alias.value_type),
        )
        is_bare = target.opcode in ("bitcast", "getelementptr", "addrspacecast", "inttoptr")
        parts = [head, self.value(target) if is_bare else self.typed(target)]
        return ", ".join(parts + _properties(alias) + self.attachments(alias._form.attachments))


def _has_original_body(function: Function) -> bool:
    return function.origin is not None and not (
        function._is_body_edited or function._needs_numbering
    )


def _locals(function: Function) -> Iterator[ir.Local]:
    yield from function.arguments
    for block in function.blocks:
        yield block
        yield from [each for each in block.instructions() if each.type is not ir.VOID]


def _join(*words: str) -> str:
    return " ".join(filter(None, words))


def _linkage(value: GlobalValue) -> list[str]:
    form = value._form
    is_implied = value.has_local_linkage or (form.visibility and value.linkage != "extern_weak")
    return [
        "" if value.linkage == "external" else value.linkage,
        "dso_local" if form.is_dso_local and not is_implied else "",
        form.visibility,
        form.dll_storage,
    ]


def _address_properties(value: GlobalValue) -> list[str]:
    model = value.thread_local
    thread_local = "thread_local" if model == "generaldynamic" else f"thread_local({model})"
    return [thread_local if model else "", value.unnamed_addr]


def _properties(value: GlobalValue) -> list[str]:
    form, comdat = value._form, value._comdat
    strings = {"section": form.section, "partition": form.partition, "code_model": form.code_model}
    words = [f"{key} {quote(text)}" for key, text in strings.items() if text]
    words += form.sanitizer_flags
    if comdat is not None:
        words.append(
            "comdat" if comdat.name == value.name else f"comdat({spell('$', comdat.name)})"
        )
    if form.align:
        words.append(f"align {form.align}")
    if form.gc:
        words.append(f"gc {quote(form.gc)}")
    return words
