"""Splitting, preheaders and deletion keep phis, debug records and loop IDs right."""

import pytest

import optpy
from optpy import IRError, ir
from optpy import transforms as edit
from optpy.analysis import LoopInfo, loop_attributes

NEST = """
define i32 @f(i32 %x, i1 %c) {
entry:
  br i1 %c, label %outer, label %side
side:
  switch i32 %x, label %exit [ i32 0, label %outer  i32 1, label %outer ]
outer:
  %o = phi i32 [ 0, %entry ], [ 1, %side ], [ 1, %side ], [ %n, %inner ]
  br i1 %c, label %inner, label %exit
inner:
  %i = phi i32 [ %o, %outer ], [ %n, %inner ]
  %n = add i32 %i, 1
  switch i32 %n, label %inner [ i32 5, label %outer  i32 6, label %exit ], !llvm.loop !0
exit:
  %r = phi i32 [ 7, %side ], [ %o, %outer ], [ %n, %inner ]
  ret i32 %r
}
!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
"""


@pytest.fixture
def f():
    module = optpy.parse(NEST)
    yield module["f"]
    optpy.verify(module)


def has_id(block):
    return block.terminator.get_metadata("llvm.loop") is not None


def test_the_loop_id_follows_the_back_edges(f):
    _, _, outer, inner, exit = f.blocks
    assert not has_id(edit.split_edge(inner, exit))
    assert has_id(edit.split_edge(inner, outer))
    assert has_id(inner)
    assert has_id(edit.split_edge(inner, inner))
    assert not has_id(inner)
    assert all(map(loop_attributes, LoopInfo(f).loops))


def test_a_block_that_is_its_own_successor_is_split(f):
    inner = f.blocks[3]
    tail = edit.split_block(inner.first.next, "tail")
    assert inner.first.incoming[1] == (tail.first, tail)
    assert (has_id(inner), has_id(tail)) == (False, True)


def test_preheaders_join_the_loops_around_them(f):
    outer, inner = LoopInfo(f).loops
    made = [edit.ensure_preheader(loop) for loop in (inner, outer)]
    assert [block.name for block in made] == ["inner.preheader", "outer.preheader"]
    assert outer.blocks == LoopInfo(f).loops[0].blocks == [outer.header, made[0], inner.header]
    assert [value.value for value in made[1].first.values] == [0, 1, 1]
    assert [edit.ensure_preheader(loop) for loop in (inner, outer)] == made


def test_replacing_a_terminator_and_deleting_what_it_led_to(f):
    entry, side, outer, inner, exit = f.blocks
    edit.replace_terminator(side, ir.Branch(f.arguments[1], outer, exit))
    assert len(outer.first.values) == 3
    edit.replace_terminator(inner, ir.Branch(inner))
    assert has_id(inner)
    edit.replace_terminator(entry, ir.Branch(side))
    edit.replace_terminator(side, ir.Branch(exit))
    assert edit.delete_unreachable_blocks(f) == 2
    assert f.blocks == [entry, side, exit]
    assert exit.first.incoming == [(ir.ConstantInt(ir.I32, 7), side)]
    assert edit.delete_unreachable_blocks(f) == 0


def test_the_address_of_a_deleted_block_is_not_null():
    module = optpy.parse(
        "@a = global ptr blockaddress(@f, %dead)\n"
        "define void @f() {\n ret void\ndead:\n %x = add i8 %x, 1\n br label %dead\n}"
    )
    assert edit.delete_unreachable_blocks(module["f"]) == 1
    assert "@a = global ptr inttoptr (i32 1 to ptr)" in str(module)


def test_what_cannot_be_split_is_left_alone():
    module = optpy.parse("""
    define void @f(ptr %p) personality ptr @f {
    entry:
      indirectbr ptr %p, [ label %loop ]
    loop:
      invoke void @f(ptr %p) to label %loop unwind label %pad
    pad:
      %e = landingpad i32 cleanup
      musttail call void @f(ptr %p)
      ret void
    }""")
    before, (entry, loop, pad) = str(module), module["f"].blocks
    assert edit.ensure_preheader(LoopInfo(module["f"]).loops[0]) is None
    for edge in [(entry, loop), (loop, pad), (entry, pad)]:
        assert not edit.can_split_edge(*edge)
        with pytest.raises(IRError, match="cannot split an edge"):
            edit.split_edge(*edge)
    for instruction in (pad.first, pad.last):
        with pytest.raises(IRError, match="cannot split a block"):
            edit.split_block(instruction)
    assert str(module) == before


@pytest.mark.parametrize(
    "call", ["void (...) @llvm.localescape()", "token @llvm.experimental.convergence.entry()"]
)
def test_a_call_that_must_be_in_the_entry_block_stays_there(call):
    entry = optpy.parse(f"""
        declare void @llvm.localescape(...)
        define void @f() convergent {{ alloca i8\n call {call}\n ret void }}""")["f"].entry
    with pytest.raises(IRError, match="must stay"):
        edit.split_block(entry.first)
    assert edit.split_block(entry.last).first.opcode == "ret"
