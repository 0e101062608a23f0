"""Printing instructions and debug records, each on one line."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from optpy import ir
from optpy.asm.write.print_values import ValuePrinter
from optpy.ir import Instruction, Value
from optpy.ir.names import quote


class InstructionPrinter(ValuePrinter):
    # It stands in place of a blank wherever LLVM would break an instruction's line.
    line_break = " "

    def instruction(self, instruction: Instruction) -> str:
        text = self.operation(instruction)
        attachments = instruction._attachments
        if isinstance(attachments, str):
            return f"{text}, {attachments}"
        return ", ".join([text, *self.attachments(attachments.items())]) if attachments else text

    def operation(self, instruction: Instruction) -> str:
        """The instruction without its attachments."""
        form = instruction._form
        is_call = isinstance(instruction, ir.CallBase)
        words = [] if instruction.type is ir.VOID else [self.name(instruction), "="]
        if is_call and form.operation:
            words.append(form.operation)
        words.append(form.opcode)
        if not isinstance(instruction, (ir.LandingPad, ir.CatchSwitch)):
            words += form.flags
        cls: type = type(instruction)
        return " ".join(filter(None, words + _details_of(cls)(self, instruction)))

    def debug_record(self, record: ir.DebugRecord) -> str:
        return f"#{record.kind}({self.metadata_list(record.operands)})"

    def _plain(self, instruction: Instruction) -> list[str]:
        return [self.typed_list(instruction.operands)]

    def _return(self, instruction: ir.Return) -> list[str]:
        return [self.typed_list(instruction.operands) or "void"]

    def _binary(self, instruction: Instruction) -> list[str]:
        left, right = instruction.operands
        return [instruction._form.operation, f"{self.typed(left)}, {self.value(right)}"]

    def _cast(self, instruction: ir.Cast) -> list[str]:
        return [self.typed(instruction.operands[0]), "to", self.type(instruction.type)]

    def _aggregate_access(self, instruction: Instruction) -> list[str]:
        indices = ", ".join(map(str, instruction._form.indices))
        return [f"{self.typed_list(instruction.operands)}, {indices}"]

    def _phi(self, phi: ir.Phi) -> list[str]:
        pairs = [f"[ {self.value(value)}, {self.value(block)} ]" for value, block in phi.incoming]
        return [self.type(phi.type), ", ".join(pairs)]

    def _va_arg(self, instruction: ir.VAArg) -> list[str]:
        return [f"{self.typed(instruction.address)}, {self.type(instruction.type)}"]

    def _getelementptr(self, instruction: ir.GetElementPtr) -> list[str]:
        return [f"{self.type(instruction.source_type)}, {self.typed_list(instruction.operands)}"]

    def _alloca(self, alloca: ir.Alloca) -> list[str]:
        parts = [self.type(alloca.allocated_type)]
        if alloca.count is not ir.ConstantInt(ir.I32, 1):
            parts.append(self.typed(alloca.count))
        if alloca.align:
            parts.append(f"align {alloca.align}")
        if alloca.type is not ir.PTR:
            parts.append(str(alloca.type).removeprefix("ptr "))
        return [", ".join(parts)]

    def _access(self, instruction: Instruction) -> list[str]:
        form = instruction._form
        is_load = form.opcode == "load"
        words = [
            "atomic" if form.ordering and (is_load or form.opcode == "store") else "",
            "volatile" if form.is_volatile else "",
            form.operation,
            f"{self.type(instruction.type)}," if is_load else "",
            self.typed_list(instruction.operands),
            f"syncscope({quote(form.sync_scope)})" if form.sync_scope else "",
            form.ordering,
            form.failure_ordering,
        ]
        return [" ".join(filter(None, words)) + (f", align {form.align}" if form.align else "")]

    def _switch(self, switch: ir.Switch) -> list[str]:
        cases = map(self.typed_list, switch.cases)
        return [self.typed_list(switch.operands[:2]), self.line_break.join(["[", *cases, "]"])]

    def _indirect_branch(self, branch: ir.IndirectBranch) -> list[str]:
        return [f"{self.typed(branch.operands[0])}, [{self.typed_list(branch.operands[1:])}]"]

    def _landingpad(self, pad: ir.LandingPad) -> list[str]:
        clauses = [
            f"{'filter' if isinstance(clause.type, ir.ArrayType) else 'catch'} {self.typed(clause)}"
            for clause in pad.operands
        ]
        return [self.line_break.join([self.type(pad.type), *pad.flags, *clauses])]

    def _within(self, pad: Value, listed: Sequence[Value]) -> list[str]:
        return ["within", self.value(pad), f"[{self.typed_list(listed)}]"]

    def _unwind(self, destination: ir.Block | None) -> list[str]:
        return ["unwind", "to caller" if destination is None else self.typed(destination)]

    def _pad(self, pad: ir.FuncletPad) -> list[str]:
        return self._within(pad.operands[0], pad.operands[1:])

    def _catchswitch(self, switch: ir.CatchSwitch) -> list[str]:
        within = self._within(switch.operands[0], switch.handlers)
        return within + self._unwind(switch.unwind_destination)

    def _catchret(self, instruction: ir.CatchReturn) -> list[str]:
        pad, target = instruction.operands
        return ["from", self.value(pad), "to", self.typed(target)]

    def _cleanupret(self, instruction: ir.CleanupReturn) -> list[str]:
        pad = self.value(instruction.operands[0])
        return ["from", pad, *self._unwind(instruction.unwind_destination)]

    def _call(self, call: ir.CallBase) -> list[str]:
        attributes, type = call.attributes, call.function_type
        arguments = [
            " ".join(
                [
                    self.type(value.type),
                    *self.attributes(attributes.parameter(index)),
                    self.value(value),
                ]
            )
            for index, value in enumerate(call.arguments)
        ]
        caller = call.function
        if call._form.operation == "musttail" and caller and caller.function_type.is_vararg:
            arguments.append("...")
        words = [
            call.calling_convention,
            *self.attributes(attributes.result),
            "" if isinstance(call, ir.CallBr) else self.code_address_space(call.callee),
            self.type(type if type.is_vararg else type.return_type),
            f"{self.value(call.callee)}({', '.join(arguments)})",
            *self.attribute_group(attributes.function),
        ]
        if call._form.bundles:
            bundles = [f"{quote(tag)}({self.typed_list(inputs)})" for tag, inputs in call.bundles]
            words.append(f"[ {', '.join(bundles)} ]")
        if isinstance(call, (ir.Invoke, ir.CallBr)):
            words[-1] += f"{self.line_break}to"
        if isinstance(call, ir.Invoke):
            words += [self.typed(call.successors[0]), *self._unwind(call.successors[1])]
        elif isinstance(call, ir.CallBr):
            fallthrough, *others = call.successors
            words += [self.typed(fallthrough), f"[{self.typed_list(others)}]"]
        return words

    def code_address_space(self, code: Value) -> str:
        space = code.type.address_space if isinstance(code.type, ir.PointerType) else 0
        default = self.module.data_layout.program_address_space if self.module else 0
        return f"addrspace({space})" if space or default else ""


_DETAILS: dict[type, Callable[[InstructionPrinter, Any], list[str]]] = {
    Instruction: InstructionPrinter._plain,
    ir.Return: InstructionPrinter._return,
    ir.BinaryOp: InstructionPrinter._binary,
    ir.Compare: InstructionPrinter._binary,
    ir.Cast: InstructionPrinter._cast,
    ir.ExtractValue: InstructionPrinter._aggregate_access,
    ir.InsertValue: InstructionPrinter._aggregate_access,
    ir.Phi: InstructionPrinter._phi,
    ir.VAArg: InstructionPrinter._va_arg,
    ir.GetElementPtr: InstructionPrinter._getelementptr,
    ir.Alloca: InstructionPrinter._alloca,
    ir.Load: InstructionPrinter._access,
    ir.Store: InstructionPrinter._access,
    ir.AtomicRMW: InstructionPrinter._access,
    ir.CmpXchg: InstructionPrinter._access,
    ir.Fence: InstructionPrinter._access,
    ir.Switch: InstructionPrinter._switch,
    ir.IndirectBranch: InstructionPrinter._indirect_branch,
    ir.LandingPad: InstructionPrinter._landingpad,
    ir.FuncletPad: InstructionPrinter._pad,
    ir.CatchSwitch: InstructionPrinter._catchswitch,
    ir.CatchReturn: InstructionPrinter._catchret,
    ir.CleanupReturn: InstructionPrinter._cleanupret,
    ir.CallBase: InstructionPrinter._call,
}


@cache
def _details_of(cls: type) -> Callable[[InstructionPrinter, Any], list[str]]:
    return next(_DETAILS[base] for base in cls.__mro__ if base in _DETAILS)
