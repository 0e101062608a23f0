"""What a function's body will be once the calls that are chosen in it are inlined."""

from __future__ import annotations

from optpy.analysis.calls import BodyFacts
from optpy.ir import (
    Alloca,
    ArrayType,
    CallBase,
    Constant,
    ConstantInt,
    DataLayout,
    Function,
    InlineAsm,
    Instruction,
    NamedStructType,
    StructType,
    VectorType,
)

# These refer to the frame of the function that they stand in.
_FRAME_INTRINSICS = (
    "llvm.eh.return",
    "llvm.icall.branch.funnel",
    "llvm.localescape",
    "llvm.va_start",
)
_TARGET_INTRINSICS = tuple(
    f"llvm.{target}." for target in "aarch64 arm loongarch mips ppc riscv s390 wasm x86".split()
)


class Summary:
    """`obstacle` says why no copy of the body can stand in another function, or is empty."""

    def __init__(self, function: Function, layout: DataLayout, facts: BodyFacts) -> None:
        self.function = function
        self.gc = function.gc
        self.personality: Constant | None = function.personality
        self.size = self.stack_bytes = 0
        self.has_dynamic_alloca = self.has_noduplicate = False
        self.has_funclets = self.has_target_code = False
        # The number of calls that pass or return vectors, and are not inlined.
        self.vector_calls = 0
        self.calls: list[CallBase] = []
        # The cost of the code that replaces each chosen call.
        self.inlined: dict[Instruction, int] = {}
        self.obstacle = ""
        for block in function.blocks:
            if any(isinstance(user, Constant) for user in block.users()):
                self.obstacle = "the address of one of its blocks is taken"
            for instruction in block.instructions():
                self.size += 1
                if isinstance(instruction, CallBase):
                    self._add_call(instruction, facts)
                elif isinstance(instruction, Alloca):
                    self._add_alloca(instruction, layout)
                elif instruction.opcode == "indirectbr":
                    self.obstacle = "it has an indirectbr"
                elif instruction.opcode in ("catchswitch", "cleanuppad"):
                    self.has_funclets = True

    def absorb(self, call: CallBase, callee: Summary, cost: int) -> None:
        self.inlined[call] = cost
        self.size += callee.size
        self.stack_bytes += callee.stack_bytes
        self.gc = self.gc or callee.gc
        self.personality = self.personality or callee.personality
        self.has_dynamic_alloca |= callee.has_dynamic_alloca
        self.has_noduplicate |= callee.has_noduplicate
        self.has_funclets |= callee.has_funclets
        self.has_target_code |= callee.has_target_code
        self.vector_calls += callee.vector_calls - _passes_vectors(call)

    def _add_call(self, call: CallBase, facts: BodyFacts) -> None:
        self.has_noduplicate |= call.has_attribute("noduplicate")
        intrinsic = call.intrinsic
        if intrinsic.startswith(_FRAME_INTRINSICS):
            self.obstacle = f"it calls {intrinsic}"
        elif call.has_attribute("returns_twice") or facts.returns_twice(call):
            self.obstacle = "it has a call that may return twice"
        if isinstance(call.callee, InlineAsm) or intrinsic.startswith(_TARGET_INTRINSICS):
            self.has_target_code = True
        elif not intrinsic:
            self.calls.append(call)
            self.vector_calls += _passes_vectors(call)

    def _add_alloca(self, alloca: Alloca, layout: DataLayout) -> None:
        count, type = alloca.count, alloca.allocated_type
        is_in_entry = alloca.parent is self.function.entry
        if not (is_in_entry and isinstance(count, ConstantInt)) or "inalloca" in alloca.flags:
            self.has_dynamic_alloca = True
        elif not layout.is_scalable(type):
            self.stack_bytes += count.unsigned * layout.alloc_size(type)


def _passes_vectors(call: CallBase) -> bool:
    types = [value.type for value in (call, *call.arguments)]
    for type in types:
        if isinstance(type, VectorType):
            return True
        if isinstance(type, ArrayType):
            types.append(type.element)
        elif isinstance(type, (StructType, NamedStructType)):
            types += set(type.elements or ())
    return False
