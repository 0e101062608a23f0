"""The loop editor, and the parameters of `annotate-loops`."""

import pytest
from support import EXAMPLES, run, tool

import optpy
from optpy.analysis.loops.loop_info import LoopInfo
from optpy.analysis.loops.loop_metadata import PARALLEL_ACCESSES, is_parallel, loop_attributes
from optpy.errors import IRError, PassError, PipelineError
from optpy.transforms.loop_attributes import LoopEditor

EXAMPLE = EXAMPLES / "parallel_loop.ll"

TWO_LOOPS = """
define void @f(ptr %p, i1 %c) {
  br label %first
first:
  store i32 0, ptr %p, !llvm.mem.parallel_loop_access !0
  br i1 %c, label %first, label %1, !llvm.loop !0
1:
  store i32 1, ptr %p, !llvm.mem.parallel_loop_access !0
  br label %1, !llvm.loop !0
}
define void @straight() {
  ret void
}
!0 = distinct !{!0}
"""


def annotated(parameters, text=TWO_LOOPS):
    module = optpy.parse(text)
    optpy.run(module, f"annotate-loops<{parameters}>")
    return module


def loops_of(module):
    return LoopEditor(module["f"]).loops


@pytest.mark.parametrize(
    ("setting", "node"),
    [
        ("llvm.loop.unroll.count:4", '!"llvm.loop.unroll.count", i32 4'),
        ("unroll.count:1", '!"llvm.loop.unroll.count", i32 1'),
        ("llvm.loop.unroll.disable", '!"llvm.loop.unroll.disable"'),
        ("llvm.loop.vectorize.enable", '!"llvm.loop.vectorize.enable", i1 true'),
        ("llvm.loop.vectorize.enable:0", '!"llvm.loop.vectorize.enable", i1 false'),
        ("llvm.loop.distribute.enable:true", '!"llvm.loop.distribute.enable", i1 true'),
        ("llvm.loop.isvectorized", '!"llvm.loop.isvectorized", i32 1'),
        ("my.mark", '!"my.mark"'),
        ("my.number:-3", '!"my.number", i32 -3'),
        ("my.number:4294967296", '!"my.number", i64 4294967296'),
        ("my.truth:false", '!"my.truth", i1 false'),
        ("my.word:a:b", '!"my.word", !"a:b"'),
    ],
)
def test_values_get_the_type_that_llvm_expects(setting, node):
    assert f"= !{{{node}}}" in str(annotated(f"set={setting}"))


@pytest.mark.parametrize(
    ("parameter", "message"),
    [
        ("set=", "name is missing"),
        ("set=my.mark:", "value after the colon"),
        ("set=llvm.loop.unroll.count", "whole number"),
        ("set=llvm.loop.unroll.count:0", "from 1"),
        ("set=llvm.loop.vectorize.width:wide", "whole number"),
        ("set=llvm.loop.vectorize.width:4294967296", "whole number"),
        ("set=llvm.loop.vectorize.enable:2", "true, false"),
        ("set=llvm.loop.unroll.disable:1", "no value"),
        ("set=llvm.loop.parallel_accesses", "write `parallel`"),
        ("set=llvm.loop.unroll.followup_all:1", "other attributes"),
        ("unset=my.mark:1", "no value"),
        ("function=[f;parallel", "not closed"),
    ],
)
def test_a_bad_parameter_is_refused(parameter, message):
    with pytest.raises(PipelineError, match=message):
        annotated(parameter)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("function=g*", r"function=g\* matches no loop: no function has that name"),
        ("function=f;function=straight", "function=straight matches no loop"),
        ("header=first;header=second", "header=second .* the headers are %first, %1"),
        ("function=straight;header=first", "function=straight matches no loop"),
    ],
)
def test_a_choice_that_matches_nothing_is_an_error(choice, message):
    with pytest.raises(PassError, match=message):
        annotated(f"{choice};parallel")


@pytest.mark.parametrize(
    ("choice", "chosen"),
    [
        ("function=?", [True, True]),
        ("header=first", [True, False]),
        ("header=%first", [True, False]),
        ("header=1", [False, True]),
    ],
)
def test_choices_and_the_old_form_follows_the_edit(choice, chosen):
    loops = loops_of(annotated(f"{choice};set=my.mark"))
    assert ["my.mark" in loop_attributes(loop) for loop in loops] == chosen
    assert all(map(is_parallel, loops))


def test_unsetting_ends_the_old_form_of_that_loop_alone():
    loops = loops_of(annotated(f"header=first;unset={PARALLEL_ACCESSES}"))
    assert [is_parallel(loop) for loop in loops] == [False, True]


def test_edits_apply_in_order():
    (loop, _) = loops_of(annotated("set=a;unset=a;unset=b;set=b"))
    assert list(loop_attributes(loop)) == ["b"]


def test_ids_that_were_just_made_merge():
    module = optpy.parse(TWO_LOOPS)
    optpy.run(module, f"annotate-loops<unset={PARALLEL_ACCESSES};set=a:1>,merge-loop-ids")
    assert str(module).count("distinct") == 1


def test_latches_that_disagree_keep_hints_and_lose_promises():
    text = """
    define void @f(i1 %c) {
      br label %head
    head:
      br i1 %c, label %head, label %second, !llvm.loop !0
    second:
      br label %head, !llvm.loop !1
    }
    !0 = distinct !{!0, !{!"llvm.loop.mustprogress"}, !{!"a"}}
    !1 = distinct !{!1, !{!"b"}, !{!"llvm.loop.parallel_accesses", !2}}
    !2 = distinct !{}
    """
    (loop,) = loops_of(annotated("set=c", text))
    assert list(loop_attributes(loop)) == ["a", "b", "c"]


def test_a_shared_latch_that_cannot_be_split_is_refused():
    text = """
    define void @f(ptr %p) {
      br label %outer
    outer:
      br label %inner
    inner:
      indirectbr ptr %p, [label %inner, label %outer]
    }
    """
    module = optpy.parse(text)
    before = str(module)
    editor = LoopEditor(module["f"])
    with pytest.raises(IRError, match=r"%inner closes another loop too.*indirectbr"):
        editor.set(editor.loops[0], "my.mark")
    assert str(module) == before
    with pytest.raises(PassError, match="closes another loop"):
        annotated("parallel", text)


def test_only_groups_can_be_listed():
    editor = LoopEditor(optpy.parse(TWO_LOOPS)["f"])
    with pytest.raises(IRError, match="access groups"):
        editor.set(editor.loops[0], PARALLEL_ACCESSES, "a string")


def test_the_example_is_vectorized_only_after_the_promise():
    def is_vectorized(text):
        done = run(tool("opt-22"), "-S", "-passes=loop-vectorize", input=text)
        return "llvm.masked.scatter" in done.stdout

    assert not is_vectorized(EXAMPLE.read_text())
    assert is_vectorized(str(annotated("parallel", EXAMPLE.read_text())))


INVOKE_LATCH = """
declare i32 @g()
define void @f() personality ptr @g {
entry:
  invoke i32 @g() to label %done unwind label %outer
outer:
  landingpad i32 cleanup
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %inner ]
  %next = invoke i32 @g() to label %inner unwind label %outer
done:
  ret void
}
"""


def test_an_invoke_is_split_on_its_normal_edge_only():
    assert "[ %next, %inner.latch ]" in str(annotated("header=inner;parallel", INVOKE_LATCH))
    with pytest.raises(PassError, match="exception pad"):
        annotated("header=outer;parallel", INVOKE_LATCH)


def test_the_editor_takes_loops_from_any_analysis_of_its_function():
    module = optpy.parse(TWO_LOOPS)
    function = module["f"]
    blocks, loop = function.blocks, LoopInfo(function).loops[0]
    assert LoopEditor(function).set(loop, "mark")
    assert function.blocks == blocks
    assert "mark" in loop_attributes(loop) and is_parallel(loop)
    with pytest.raises(IRError, match="%first is not in @straight"):
        LoopEditor(module["straight"]).set(loop, "other")
