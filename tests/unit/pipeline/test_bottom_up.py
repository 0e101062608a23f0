from support import run_optpy

import optpy

CALLS = """
define void @main() { call void @even() call void @leaf() ret void }
define void @even() { call void @odd() ret void }
define void @odd() { call void @even() call void @leaf() ret void }
define void @leaf() { ret void }
"""


def visits(pipeline):
    seen = []

    @optpy.function_pass("note-visit")
    def note(function, context):
        seen.append(function.name)

    optpy.run(optpy.parse(CALLS), pipeline)
    return seen


def test_cgscc_visits_callees_first():
    for pipeline in ("cgscc(function(note-visit))", "cgscc(dce,note-visit)"):
        first, *cycle, last = visits(pipeline)
        assert (first, sorted(cycle), last) == ("leaf", ["even", "odd"], "main")
    assert visits("function(note-visit)") == ["main", "even", "odd", "leaf"]


def test_the_order_does_not_show_in_new_declarations():
    text = """
    declare ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
    declare ptr @get(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="get"
        "alloc-variant-zeroed"="get_zeroed"
    define ptr @caller(i64 %n) {
      call ptr @callee(i64 %n)
      %p = call noalias ptr @malloc(i64 %n)
      call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
      ret ptr %p
    }
    define ptr @callee(i64 %n) {
      %p = call noalias ptr @get(i64 %n)
      call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
      ret ptr %p
    }
    """
    plain = run_optpy("-passes=dse", input=text).stdout
    assert "@calloc" in plain and "@get_zeroed" in plain
    assert run_optpy("-passes=cgscc(function(dse))", input=text).stdout == plain
