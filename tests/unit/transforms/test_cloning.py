"""Which metadata a copy shares with its original, and what cannot be cloned."""

import pytest

import optpy
from optpy import IRError, ir
from optpy.analysis import LoopInfo, is_parallel
from optpy.transforms import (
    SSAUpdater,
    can_clone_function,
    clone_blocks,
    clone_function,
    clone_instruction,
)

TEXT = """
@g = global i32 0
define i32 @f(ptr noundef %p, i32 signext %n) memory(argmem: readwrite) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @llvm.experimental.noalias.scope.decl(metadata !{!11}), !llvm.access.group !21
  store i32 %i, ptr %p, !alias.scope !{!11}, !noalias !{!12}, !llvm.access.group !21,
      !DIAssignID !9, !dbg !5
    #dbg_assign(i32 %i, !6, !DIExpression(), !9, ptr %p, !DIExpression(), !5)
  br label %latch
latch:
  %next = add nsw i32 %i, 1, !dbg !31
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit, !llvm.loop !20
exit:
  %last = phi i32 [ %next, %latch ]
  ret i32 %last
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", type: !4, spFlags: DISPFlagDefinition, unit: !0,
                            retainedNodes: !{!6})
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 4, scope: !7)
!6 = !DILocalVariable(name: "i", scope: !7, type: !8)
!7 = distinct !DILexicalBlock(scope: !3, file: !1)
!8 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "s", size: 32)
!9 = distinct !DIAssignID()
!10 = distinct !{!10}
!11 = distinct !{!11, !10}
!12 = !{!"named scope", !10}
!20 = distinct !{!20, !5, !{!"llvm.loop.parallel_accesses", !21}}
!21 = distinct !{}
!30 = distinct !DISubprogram(name: "inlined", type: !4, spFlags: DISPFlagDefinition, unit: !0)
!31 = !DILocation(line: 9, scope: !30, inlinedAt: !5)
"""
KINDS = ("alias.scope", "noalias", "llvm.access.group", "DIAssignID", "dbg")


@pytest.fixture
def f():
    module = optpy.parse(TEXT)
    yield module["f"]
    optpy.verify(module)


def find(opcode, *blocks):
    return next(each for block in blocks for each in block if each.opcode == opcode)


def unshared(first, second):
    return [kind for kind in KINDS if first.get_metadata(kind) is not second.get_metadata(kind)]


def test_an_instruction_keeps_all_but_its_mapped_operands(f):
    add, values = find("add", *f.blocks), {f.blocks[1].first: f.arguments[1]}
    copy = ir.Builder(add).insert(clone_instruction(add, values))
    assert (copy.summary(), unshared(add, copy)) == ("%next1 = add nsw i32 %n, 1", [])
    assert values[add] is copy


def test_a_function_gets_its_own_metadata(f):
    before = repr(f)
    clone = clone_function(f)
    assert (clone.name, clone.linkage, clone.attributes) == ("f.clone", "internal", f.attributes)
    old, new = (find("store", *each.blocks) for each in (f, clone))
    assert unshared(old, new) == list(KINDS)
    assert new.get_metadata("noalias").operands[0].operands[0] != "named scope"
    assert new.previous.arguments[0].metadata.operands == new.get_metadata("alias.scope").operands
    value, variable, _, identity, address, *_ = new.next.debug_records[0].operands
    assert (value, address) == (new.value, clone.arguments[0])
    assert identity is new.get_metadata("DIAssignID")
    assert variable.get("scope").get("scope") is clone.get_metadata("dbg")
    assert clone.get_metadata("dbg").get("retainedNodes").operands == (variable,)
    assert is_parallel(LoopInfo(clone).loops[0])
    assert repr(f) == before
    text = str(f.module)
    counts = [text.count(word) for word in ("!DICompileUnit", '"s"', '"inlined"', 'name: "f"')]
    assert counts == [1, 1, 1, 2]


def test_a_bound_argument_leaves_the_signature_and_argmem(f):
    clone = clone_function(f, {f.arguments[0]: f.module["g"]}, name="on_g")
    assert "define internal i32 @on_g(i32 signext %n) !dbg" in repr(clone)
    assert "memory" not in clone.attributes.function
    store = find("store", *clone.blocks)
    assert store.address is store.next.debug_records[0].operands[4] is f.module["g"]


def test_a_loop_gets_a_new_id_and_new_declared_scopes(f):
    entry, loop, latch, exit = f.blocks
    copies = clone_blocks([loop, latch], predecessors=[entry])
    assert unshared(find("store", loop), find("store", *copies)) == ["alias.scope"]
    assert copies[1].last.get_metadata("llvm.loop") is not latch.last.get_metadata("llvm.loop")
    assert exit.first.incoming[1] == (copies[1].first, copies[1])
    (cloned,) = LoopInfo(f).loops
    assert cloned.blocks == copies
    assert is_parallel(cloned)


def test_a_second_latch_keeps_the_id_of_its_loop(f):
    _, loop, latch, _ = f.blocks
    (copy,) = clone_blocks([latch], predecessors=[loop])
    assert copy.last.get_metadata("llvm.loop") is latch.last.get_metadata("llvm.loop")
    assert loop.first.incoming[2] == (copy.first, copy)


def test_inlined_blocks_share_nothing_even_in_their_own_function(f):
    blocks = f.blocks
    call = ir.Builder(blocks[-1].last).call(f, f.arguments)
    copies = clone_blocks(blocks, inlined_at=call)
    assert unshared(find("store", *blocks), find("store", *copies)) == list(KINDS)
    site = find("add", *copies).get_metadata("dbg").get("inlinedAt").get("inlinedAt")
    assert site.is_distinct
    assert site.fields == call.get_metadata("dbg").fields


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("declare void @f()", "no body"),
        ("define void @f() naked { unreachable }", "naked"),
        ("define void @f() { call void @f() noduplicate\n ret void }", "duplicated"),
        (
            "@a = global ptr blockaddress(@f, %b)\ndefine void @f() { ret void\nb: ret void }",
            "addr",
        ),
    ],
)
def test_what_cannot_be_cloned(text, message):
    module = optpy.parse(text)
    assert not can_clone_function(module["f"])
    with pytest.raises(IRError, match=message):
        clone_function(module["f"])
    assert len(module.functions) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(ptr byval(i8) %p) { ret void }", "byval"),
        ('(ptr "liveoncall" %p) { ret void }', "liveoncall"),
        ("(i8 %x) { ret void }", "constant of type i8"),
        ("(ptr %p) { musttail call void @f(ptr %p)\n ret void }", "musttail"),
    ],
)
def test_what_cannot_be_bound(text, message):
    function = optpy.parse(f"define void @f{text}")["f"]
    with pytest.raises(IRError, match=message):
        clone_function(function, {function.arguments[0]: ir.Null(ir.PTR)})


@pytest.mark.parametrize("sources", [[0], [2], [0, 2]])
def test_uses_outside_a_duplicated_block_can_be_rewritten(sources):
    module = optpy.parse("""
        define i32 @f() {
        entry: br label %head
        head: %i = phi i32 [0, %entry], [%next, %latch]
          %next = add i32 %i, 1
          br label %latch
        latch: %done = icmp eq i32 %i, 9
          br i1 %done, label %exit, label %head
        exit: ret i32 %i
        }""")
    blocks, values = module["f"].blocks, {}
    head = blocks[1]
    (copy,) = clone_blocks([head], values, predecessors=[blocks[n] for n in sources])
    for value in head.instructions()[:-1]:
        updater = SSAUpdater(value.type)
        updater.add_available_value(head, value)
        updater.add_available_value(copy, values[value])
        for use in value.uses:
            updater.rewrite_use(use)
    optpy.verify(module)
    assert set(blocks[3].last.value.values) == {head.first, copy.first}


@pytest.mark.parametrize(
    ("inside", "outside"),
    [
        ("call void null() convergent", ""),
        (
            "%t = call token @llvm.coro.save(ptr null)",
            "call i8 @llvm.coro.suspend(token %t, i1 false)",
        ),
    ],
)
def test_what_no_predecessor_may_get_a_copy_of(inside, outside):
    entry, block, _ = optpy.parse(f"""
        define void @f() {{ br label %a
        a: {inside}\n br label %b
        b: {outside}\n ret void }}""")["f"].blocks
    with pytest.raises(IRError, match="cannot be duplicated"):
        clone_blocks([block], predecessors=[entry])
