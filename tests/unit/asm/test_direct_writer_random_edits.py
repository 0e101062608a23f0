"""After random edits through the IR's API, the direct writer prints what LLVM prints.

It copies the text of each block that no edit has marked, so a missing mark loses the edit silently.
`OPTPY_RANDOM_EDITS=5000` tries more seeds.
"""

import os
import random
import re

import pytest

import optpy
from optpy import ir
from optpy.asm.read import source_of
from optpy.asm.write.direct import NeedsLLVM
from optpy.asm.write.saving import write_directly, write_module
from optpy.ir.bulk_edits import Eraser
from optpy.ir.use_scan import replace_by_line, users_by_line
from optpy.transforms import change_signature
from optpy.transforms.cfg_edits import delete_unreachable_blocks, split_block

SEEDS = int(os.environ.get("OPTPY_RANDOM_EDITS", 150))

NAMED = """
@g = global i8 0
@h = global i8 1
@described = internal global i8 2
declare void @use(i8, ptr)
declare i32 @personality(...)
define internal i8 @callee(i8 %v0, i8 %v1) !dbg !7 {
v2:
  br label %v3
v3:
  %v4 = add i8 %v0, 1
  ret i8 %v4
}
define i8 @f(i8 %v0, i8 %b, i1 %v1, i8 %v2) personality ptr @personality !dbg !2 {
v3:
  %v4 = add i8 %v0, 1, !dbg !3
    #dbg_value(i8 %v4, !5, !DIExpression(), !3)
  %x = load i8, ptr @g, !note !6
  br i1 %v1, label %left, label %v5
left:
    #dbg_value(i8 %v2, !5, !DIExpression(), !3)
  call void @use(i8 %v0, ptr getelementptr (i8, ptr @g, i64 1)) nounwind
  %"a %1" = mul i8 %b, %x
  br label %v8
v5:
  %v6 = call i8 @callee(i8 %b, i8 %v4), !dbg !3
  %v7 = xor i8 %v6, %x
    #dbg_value(ptr @described, !5, !DIExpression(), !3)
  switch i8 %v7, label %v8 [ i8 1, label %left
                             i8 2, label %left ]
v8:
  %v9 = phi i8 [ %v4, %left ], [ %v7, %v5 ]
  store i8 %v9, ptr @h
  %v10 = invoke i8 @callee(i8 %v9, i8 %x) to label %v11 unwind label %pad, !dbg !3
v11:
    #dbg_value(!DIArgList(i8 %x, i8 %v10), !5, !DIExpression(DW_OP_LLVM_arg, 0), !3)
  %v12 = sub i8 %v10, %v4
  br label %v14
pad:
  %v13 = landingpad i8 cleanup catch ptr @h
  br label %v14
v14:
  call void @use(i8 %b, ptr @h) cold
  ret i8 %x
v15:
  %v16 = add i8 %b, 2
  br label %v14
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !4)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = distinct !DISubprogram(unit: !0, spFlags: DISPFlagDefinition)
!3 = !DILocation(scope: !2)
!4 = !DIFile(filename: "a", directory: "b")
!5 = !DILocalVariable(name: "x", scope: !2)
!6 = !{i8 1}
!7 = distinct !DISubprogram(unit: !0, spFlags: DISPFlagDefinition)
"""
NUMBERED = re.sub(r"\bv(?=\d)", "", NAMED)


class Editor:
    """Each public method makes one edit. Nearly all leave the module valid."""

    def __init__(self, module, seed):
        self._random = random.Random(seed)
        self._module, self._function = module, module["f"]
        self._callee, self._use = module["callee"], module["use"]
        self._variables = module.variables

    def _some(self, values):
        """One of them in a list, or an empty list."""
        values = list(values)
        return self._random.sample(values, min(1, len(values)))

    def _instructions(self, *opcodes):
        found = self._function.instructions()
        return self._some(each for each in found if not opcodes or each.opcode in opcodes)

    def _arithmetic(self):
        return self._instructions("add", "sub", "mul", "xor")

    def _records(self):
        found = self._function.instructions()
        return self._some(record for each in found for record in each.debug_records)

    def _place(self):
        return self._random.choice(self._function.blocks).terminator

    def _constant(self):
        return ir.ConstantInt(ir.I8, self._random.randrange(3))

    def _name(self):
        return self._random.choice(["", "x", "left", "new", "a %2", "long" * 15])

    def edit_a_line_of_an_unopened_body(self):
        for call in self._some(users_by_line(self._use)):
            call.set_operand(0, self._constant())

    def replace_an_argument_by_line(self):
        for argument in self._some(a for a in self._function.arguments if a.type is ir.I8):
            replace_by_line(argument, self._constant())

    def drop_the_unused_arguments(self):
        function = self._function
        function.set_signature(ir.I8, [each for each in function.arguments if each.is_used])

    def add_an_argument(self):
        self._function.set_signature(ir.I8, [ir.I8, *self._function.arguments])

    def drop_an_argument_of_the_callee(self):
        if len(self._callee.arguments) == 2:
            change_signature(self._callee, arguments=self._callee.arguments[:1])

    def rename_an_argument(self):
        for argument in self._some([*self._function.arguments, *self._callee.arguments]):
            argument.name = self._name()

    def rename_a_block(self):
        self._random.choice(self._function.blocks).name = self._name()

    def rename_an_instruction(self):
        for each in self._instructions("add", "xor", "load", "phi", "invoke"):
            each.name = self._name()

    def rename_a_global(self):
        self._random.choice([*self._variables, self._callee]).name = self._name() or "g"

    def replace_a_global(self):
        old, new = self._random.sample(self._variables, 2)
        old.replace_all_uses_with(new)

    def erase_a_global(self):
        if len(self._variables) > 2 and not self._variables[-1].is_used:
            self._variables.pop().erase()

    def replace_all_uses(self):
        for each in self._instructions("add", "load", "phi", "invoke"):
            each.replace_all_uses_with(self._constant())

    def erase(self):
        for each in self._instructions("add", "sub", "mul", "xor", "load", "store", "call", "phi"):
            if each.type is ir.I8:
                each.replace_all_uses_with(self._constant(), in_metadata=False)
            each.erase()

    def erase_in_bulk(self):
        for each in self._arithmetic():
            Eraser(self._function, self._function.instructions()).replace(each, self._constant())

    def insert(self):
        load = ir.Builder(self._place()).load(ir.I8, self._variables[0])
        load.align, load.name = 1, self._name()

    def replace_with_a_new_instruction(self):
        for each in self._arithmetic():
            each.replace_with(ir.BinaryOp("sub", *each.operands))

    def move(self):
        for each in self._instructions("load"):
            each.insert_before(self._function.entry.first)

    def move_to_where_it_may_be_invalid(self):
        for each in self._arithmetic():
            each.insert_before(self._place())

    def drop_a_location_that_may_be_needed(self):
        for each in self._instructions("add", "call", "invoke"):
            each.set_metadata("dbg", None)

    def detach_and_put_back(self):
        for each in self._arithmetic():
            follower = each.next
            each.detach()
            each.insert_before(follower)

    def set_a_field(self):
        for each in self._instructions("load", "store"):
            each.is_volatile = True

    def set_attributes(self):
        for each in self._instructions("call", "invoke"):
            each.attributes = each.attributes._replace(function=ir.AttributeSet(["noinline"]))

    def set_metadata(self):
        for each in self._instructions():
            node = self._random.choice([None, ir.MDTuple([self._constant()])])
            each.set_metadata("note", node)

    def edit_a_phi(self):
        for phi in self._instructions("phi"):
            *others, (_, block) = phi.incoming
            phi.incoming = reversed(others)
            phi.add_incoming(self._constant(), block)

    def swap_the_targets_of_a_branch(self):
        for each in self._instructions("br"):
            if each.condition is not None:
                condition, first, second = each.operands
                each.replace_with(ir.Branch(condition, second, first))

    def redirect_a_case(self):
        for each in self._instructions("switch"):
            each.set_operand(3, self._function.blocks[-1])

    def split_a_block(self):
        split_block(self._place(), self._name())

    def delete_blocks(self):
        delete_unreachable_blocks(self._function)

    def edit_a_record(self):
        for record in self._records():
            record.set_operand(0, self._constant())

    def move_a_record(self):
        for record in self._records():
            record.insert_before(self._place())

    def erase_a_record(self):
        for record in self._records():
            record.erase()


EDITS = [name for name in vars(Editor) if not name.startswith("_")]


def outcome(write, *arguments):
    try:
        return write(*arguments).decode()
    except optpy.VerifyError:
        return None
    except NeedsLLVM as reason:
        assert "no location" in str(reason)  # The whole module must then prove invalid.
        return None


def check(text, seed, edits):
    module = optpy.parse(text)
    editor = Editor(module, seed)
    for edit in edits:
        getattr(editor, edit)()
    written = outcome(write_directly, module, source_of(module))
    assert written == outcome(write_module, module), (seed, edits)
    return written is not None


@pytest.mark.parametrize("edit", EDITS)
def test_one_edit(edit):
    assert sum(check(text, seed, [edit]) for text in (NAMED, NUMBERED) for seed in range(3)) > 0


def test_several_edits():
    valid = 0
    for seed in range(SEEDS):
        chance = random.Random(seed)
        # The first edits in the list leave the body as text.
        edits = chance.choices(EDITS[:5], k=chance.randrange(3))
        edits += chance.choices(EDITS, k=chance.randint(1, 4))
        valid += check(chance.choice([NAMED, NUMBERED]), seed, edits)
    assert valid > 0.8 * SEEDS
