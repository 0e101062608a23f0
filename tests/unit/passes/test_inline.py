import pytest
from support import essence, run, run_optpy, tool

import optpy
from optpy.errors import PassError
from optpy.ir.instructions.calls import calls_in
from optpy.passes.inline import choice
from optpy.pipeline.llvm import splicing


def inlined(text, **options):
    module = optpy.parse(text)
    optpy.run(module, "inline", options=options)
    return module


def called_by(function):
    return [call.callee.name for call in calls_in(function) if not call.intrinsic]


def stores(count):
    return "store volatile i32 0, ptr null\n" * count


def program(count, callee="", caller="", linkage="", calls=1):
    """The cost of each call is `5 * count - 30`, and the callee has no branch."""
    return f"""
    define {linkage} void @f() {callee} {{ {stores(count)} ret void }}
    define void @main() {caller} {{ {"call void @f() " * calls} ret void }}
    """


@pytest.mark.parametrize(
    ("largest", "shape", "threshold"),
    [
        (73, {}, 225),
        (5, {}, 0),
        (1, {}, -20),
        (305, {}, 1000),
        (103, {"callee": "inlinehint"}, 225),
        (19, {"callee": "cold"}, 225),
        (20, {"caller": "optsize"}, 225),
        (6, {"caller": "minsize", "callee": "inlinehint"}, 225),
        (305, {"caller": "optsize"}, 1000),
        (3073, {"linkage": "internal"}, 225),
        (73, {"linkage": "internal", "calls": 2}, 225),
    ],
)
def test_the_largest_callee_that_is_inlined(largest, shape, threshold):
    assert not called_by(inlined(program(largest, **shape), inline_threshold=threshold)["main"])
    assert called_by(inlined(program(largest + 1, **shape), inline_threshold=threshold)["main"])


def test_alwaysinline_ignores_the_threshold():
    module = inlined(program(500, "alwaysinline"), inline_threshold=-1000)
    assert not called_by(module["main"])
    assert "alwaysinline" in module["f"].attributes.function


def test_only_mandatory():
    for callee, left in (("", ["f"]), ("alwaysinline", [])):
        module = optpy.parse(program(1, callee))
        optpy.run(module, "inline<only-mandatory>")
        assert called_by(module["main"]) == left


@pytest.mark.parametrize(
    "branch",
    [
        "%z = icmp eq i32 %k, 0\nbr i1 %z, label %done, label %slow",
        "switch i32 %k, label %slow [i32 0, label %done]",
    ],
)
def test_code_that_a_constant_argument_cuts_off_is_free(branch):
    module = inlined(f"""
    define void @f(i32 %k) {{ {branch}
    slow: {stores(200)} br label %done
    done: ret void }}
    define void @zero() {{ call void @f(i32 0) ret void }}
    define void @one() {{ call void @f(i32 1) ret void }}
    define void @any(i32 %k) {{ call void @f(i32 %k) ret void }}
    """)
    assert [called_by(module[name]) for name in ("zero", "one", "any")] == [[], ["f"], ["f"]]


def test_a_callee_costs_what_it_will_be():
    module = inlined(f"""
    define void @main() {{ call void @middle() ret void }}
    define void @middle() {{ call void @leaf() call void @leaf() ret void }}
    define void @leaf() {{ {stores(60)} ret void }}
    """)
    assert [called_by(each) for each in module.functions] == [["middle"], [], []]


def doubling(depth, leaf, attribute=""):
    level = "define void @f{0}() {2} {{ call void @f{1}() call void @f{1}() ret void }}\n"
    levels = "".join(level.format(index, index + 1, attribute) for index in range(depth))
    return f"{levels}define void @f{depth}() {attribute} {{ {leaf} ret void }}"


@pytest.mark.parametrize("attribute", ["", "alwaysinline"])
@pytest.mark.parametrize("limit", ["FUNCTION_LIMIT", "MODULE_ALLOWANCE"])
def test_growth_is_bounded(monkeypatch, limit, attribute):
    monkeypatch.setattr(choice, limit, 50)
    module = inlined(doubling(40, stores(1), attribute), inline_threshold=10**15)
    assert not called_by(module["f38"])
    assert sum(len(each.instructions()) for each in module.functions) < 20_000


def test_a_cycle_ends_as_one_recursive_function():
    module = inlined("""
    define void @main() { call void @large() ret void }
    define internal void @large() { store i8 0, ptr null call void @small() ret void }
    define internal void @small() { call void @large() ret void }
    """)
    assert {each.name: called_by(each) for each in module.functions} == {
        "main": ["large"],
        "large": ["large"],
    }


def test_a_personality_that_was_inherited_counts():
    module = inlined("""
    declare i32 @p(...)
    declare i32 @q(...)
    define void @a() personality ptr @p { ret void }
    define void @b() personality ptr @q { ret void }
    define void @main() { call void @a() call void @b() ret void }
    """)
    assert called_by(module["main"]) == ["b"]


MARKS = """
define void @main() {
  call void @wrapper(ptr @forced)
  ret void
}
define internal void @wrapper(ptr %callback) {
  call void %callback()
  call void @recursive() alwaysinline
  ret void
}
define void @forced() alwaysinline { ret void }
define internal void @unused() alwaysinline { ret void }
define void @recursive() { call void @recursive() ret void }
"""


def test_only_chosen_calls_are_inlined_and_the_users_attributes_stay():
    module = inlined(MARKS)
    assert called_by(module["main"]) == ["forced", "recursive"]
    marks = [list(call.attributes.function) for call in calls_in(module["main"])]
    assert marks == [[], ["alwaysinline"]]
    assert [each.name for each in module.functions] == ["main", "forced", "unused", "recursive"]
    assert "alwaysinline" in module["unused"].attributes.function
    assert "optpy." not in str(module)


def test_a_failed_round_trip_leaves_the_module_as_it_was(monkeypatch):
    def fail(*arguments, **options):
        raise PassError("LLVM failed")

    monkeypatch.setattr(splicing, "run_together", fail)
    module = optpy.parse(MARKS)
    before = str(module)
    with pytest.raises(PassError):
        optpy.run(module, "inline")
    assert str(module) == before


def test_a_call_that_llvm_declines_loses_its_mark():
    done = run_optpy(
        "-inline",
        "-pass-remarks-missed=inline",
        input="""
        define void @f() convergent {
          %token = call token @llvm.experimental.convergence.entry()
          ret void
        }
        define void @main() { call void @f() ret void }
        """,
    )
    assert "call void @f()\n" in done.stdout and "alwaysinline" not in done.stdout
    assert "LLVM declined" in done.stderr


def test_unnamed_functions_keep_their_order():
    module = inlined("""
    @table = global [2 x ptr] [ptr @0, ptr @2]
    define i32 @0() { %r = call i32 @1() ret i32 %r }
    define internal i32 @1() { ret i32 7 }
    define i32 @2() { ret i32 8 }
    """)
    text = "".join(essence(str(module)))
    assert "[ptr @0, ptr @1]" in text
    assert "@0() {  ret i32 7}define i32 @1() {  ret i32 8}" in text


@pytest.mark.parametrize(
    ("header", "other", "stays"),
    [
        ("internal void @f()", "", False),
        ("linkonce_odr void @f() comdat", "$f = comdat any", False),
        ("linkonce_odr void @f() comdat", "$f = comdat any\n@v = global i8 0, comdat($f)", True),
        ("weak_odr void @f()", "", True),
        ("internal void @f()", "@p = global ptr @f", True),
        ("internal void @f()", 'module asm "jmp f"', True),
        ("internal void @f()", "@v = global i8 0, !associated !{ptr @f}", True),
    ],
)
def test_which_callees_go(header, other, stays):
    main = "define void @main() { call void @f() ret void }"
    module = inlined(f"{other}\ndefine {header} {{ ret void }}\n{main}")
    assert not called_by(module["main"])
    assert ("f" in module) == stays


def test_a_dependency_of_a_conditional_entry_keeps_its_calls():
    module = optpy.parse("""
    @record = internal global i32 0
    @llvm.used = appending global [1 x ptr] [ptr @record], section "llvm.metadata"
    define internal void @type() { ret void }
    define internal void @wrapper() { call void @type() ret void }
    define void @main() { call void @wrapper() ret void }
    !llvm.used.conditional = !{!0}
    !0 = !{ptr @record, i32 0, !{ptr @type}}
    """)
    optpy.run(module, "inline,globaldce")
    assert called_by(module["main"]) == ["type"] and "record" in module
    assert module["type"].linkage == "internal" and "llvm.compiler.used" not in module


def test_a_liveoncall_call_keeps_its_stores_when_its_wrapper_is_inlined():
    module = optpy.parse("""
    declare void @method(ptr "liveoncall" readnone) memory(none) nounwind willreturn
    define internal void @wrapper(ptr noalias readnone %this) memory(none) {
      call void @method(ptr %this)
      ret void
    }
    define void @main() {
      %object = alloca i32
      store i32 7, ptr %object
      call void @wrapper(ptr readnone %object)
      ret void
    }
    """)
    optpy.run(module, "inline,dse,dce")
    (call,) = (each for each in calls_in(module["main"]) if not each.intrinsic)
    assert call.callee.name == "method" and call.is_live_on_call(0)
    assert "store i32 7" in str(module)


def test_the_output_is_opts():
    text = """
    declare void @may_throw(ptr)
    declare i32 @personality(...)
    define i32 @main(i32 %x) personality ptr @personality {
      %r = invoke i32 @outer(i32 %x) to label %ok unwind label %bad
    ok:
      ret i32 %r
    bad:
      %pad = landingpad { ptr, i32 } cleanup
      resume { ptr, i32 } %pad
    }
    define internal i32 @outer(i32 %x) {
      %y = call i32 @inner(i32 %x)
      ret i32 %y
    }
    define internal i32 @inner(i32 %x) {
      %slot = alloca i32
      call void @may_throw(ptr %slot)
      %sum = add i32 %x, 1
      ret i32 %sum
    }
    """
    opts = run(tool("opt-22"), "-S", "-passes=inline", input=text).stdout
    assert essence(run_optpy("-inline", input=text).stdout) == essence(opts)
