"""deadargelim edits calls in bodies that stay text. Opening them first must change nothing."""

import copy

import pytest
from support import ROOT

import optpy
from fuzz.programs import generator, jit
from optpy import ir
from optpy.asm.read import source_of
from optpy.asm.write.saving import write_directly, write_module
from optpy.ir.use_scan import has_debug_users, users_by_line

MODULE = """
@only_passed = internal global i32 0
declare i32 @personality(...)

define internal i32 @f(i32 %used, ptr %dead) {
  store volatile i32 %used, ptr null
  ret i32 0
}

define internal i32 @g(i32 %dead) {
  ret i32 1
}

define internal i32 @h(i32 %0, i1 %1) {
  br i1 %1, label %3, label %4
3:
  ret i32 %0
4:
  %5 = phi i1 [ %1, %2 ]
  store volatile i1 %5, ptr null
  ret i32 2
}

define internal void @k(i32 %0, i1 %1) {
  br i1 %1, label %3, label %3
3:
  %4 = call i32 @h(i32 0, i1 %1)
  ret void
}

define i32 @numbered(i32 %0, ptr %1) personality ptr @personality {
  %3 = add i32 %0, 1
  switch i32 %3, label %4 [
    i32 0, label %9
  ]
4:
  %5 = call i32 @f(i32 %3, ptr @only_passed)
  %6 = call i32 @g(i32 %5)
  %7 = add i32 %6, 1
  %8 = invoke i32 @f(i32 %7, ptr %1) to label %9 unwind label %11
9:
  %10 = phi i32 [ 0, %2 ], [ %7, %4 ]
  ret i32 %10
11:
  %12 = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %12
}

define void @named(i32 %x) {
start:
  %0 = add i32 %x, 1
  %unused = call i32 @g(i32 %0)
  %1 = add i32 %0, 1
  store volatile i32 %1, ptr null
  ret void
}

define void @outer() {
  %1 = call i32 @numbered(i32 0, ptr @outer)
  call void @k(i32 1, i1 true)
  ret void
}
"""

DEBUG_INFO = """
define internal i32 @f(i32 %dead) !dbg !3 {
  ret i32 0
}
define void @caller(i32 %x) !dbg !4 {
    #dbg_value(i32 %x, !5, !DIExpression(), !6)
  %r = call i32 @f(i32 %x), !dbg !6
    #dbg_value(i32 RECORDED, !5, !DIExpression(), !6)
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "caller", spFlags: DISPFlagDefinition, unit: !0)
!5 = !DILocalVariable(name: "v", scope: !4)
!6 = !DILocation(line: 1, scope: !4)
"""


def transformed(text, pipeline="deadargelim", *, opens_first=False):
    module = optpy.parse(text)
    for function in module.functions if opens_first else ():
        function.instructions()
    optpy.run(module, pipeline, verify=False)
    return module


def structure(module):
    """What the printed text does not show."""
    return [
        (value.origin, [user.origin for user in value.users()])
        for function in module.functions
        for value in (*function.arguments, *function.instructions())
    ]


def test_bodies_stay_text_while_they_are_edited_and_written():
    module = transformed(MODULE)
    written = write_directly(module, source_of(module))
    for name in ("f", "g", "k", "numbered", "named", "outer"):
        assert module[name]._is_body_text and module[name]._is_body_edited
    assert written == write_module(transformed(MODULE, opens_first=True))
    assert b"@numbered(i32 0, ptr poison)" in written


def test_opening_the_body_keeps_the_edited_objects():
    module = transformed(MODULE)
    call = next(user for user in users_by_line(module["f"]) if user.opcode == "invoke")
    assert call in module["numbered"].instructions()
    assert call.parent.last is call
    assert call.arguments == (call.previous,)
    assert structure(module) == structure(transformed(MODULE, opens_first=True))


@pytest.mark.parametrize("later", ["globaldce", "deadargelim", "internalize,globaldce"])
def test_later_passes_see_the_edits(later):
    lazy, eager = (transformed(MODULE, f"deadargelim,{later}", opens_first=x) for x in (0, 1))
    assert write_module(lazy) == write_module(eager)
    assert ("only_passed" in lazy) == (later == "deadargelim")


def test_globaldce_opens_only_a_body_that_lost_a_global():
    text = MODULE.replace("start:", 'start:\n  call void asm "call in_assembly", ""()')
    text += "define internal void @in_assembly() { ret void }"
    module = transformed(text, "deadargelim,globaldce")
    assert module["named"]._is_body_text and not module["numbered"]._is_body_text
    assert "in_assembly" in module


def test_a_deleted_body_leaves_no_users_behind():
    module = optpy.parse(MODULE)
    assert len(users_by_line(module["numbered"])) == 1
    module["outer"].delete_body()
    assert not module["numbered"].is_used


def recording(*values):
    """The caller has a record of each value, and there is a dead and a live global."""
    lines = [f"#dbg_value({value}, !5, !DIExpression(), !6)" for value in values]
    text = DEBUG_INFO.replace("#dbg_value(i32 RECORDED, !5, !DIExpression(), !6)", "\n".join(lines))
    text = text.replace("  ret void", "  %other = add i32 %x, 1\n  ret void")
    return text + "@dead = internal global i64 0\n@live = global i64 0\n%pair = type { i8, i8 }\n"


def records(function):
    return [
        (each.origin, record.origin, record.instruction is each, repr(record))
        for each in function.instructions()
        for record in each.debug_records
    ]


@pytest.mark.parametrize(
    ("pipeline", "value", "expected"),
    [
        ("deadargelim", "i32 %r", "(i32 poison,"),
        ("deadargelim", "i32 %x", "(i32 %x,"),
        ("deadargelim", "!DIArgList(i32 %other, i32 %r)", "(i32 %other, i32 poison)"),
        ("globaldce", "ptr @dead", "(ptr poison,"),
        ("globaldce", "!DIArgList(ptr @live, ptr @dead, i32 %r)", "@live, ptr poison, i32 %r)"),
        ("globaldce", "ptr getelementptr (i8, ptr @live, i64 1)", "(ptr poison,"),
        ("globaldce", "!DIArgList(i64 ptrtoint (ptr @live to i64))", "(i64 poison)"),
        ("globaldce,deadargelim", "!DIArgList(ptr @dead, i32 %r)", "(ptr poison, i32 poison)"),
    ],
)
def test_a_debug_record_is_edited_while_its_body_stays_text(pipeline, value, expected):
    text = recording("i32 0", value, "i32 1", value)
    lazy, eager = (transformed(text, pipeline, opens_first=x) for x in (0, 1))
    written = write_directly(lazy, source_of(lazy))
    assert lazy["caller"]._is_body_text
    assert expected.encode() in written
    assert written == write_module(eager)
    assert records(lazy["caller"]) == records(eager["caller"])
    assert write_module(lazy) == written


def test_an_edited_record_of_an_unopened_body_reaches_copies_and_the_input_syntax(tmp_path):
    module = transformed(recording("!DIArgList(ptr @dead, i32 %r)"), "globaldce,deadargelim")
    assert module["caller"]._is_body_text
    assert "(ptr poison, i32 poison)" in str(copy.deepcopy(module))
    module = transformed(recording("!DIArgList(ptr @dead, i32 %r)"), "globaldce,deadargelim")
    optpy.save(module, tmp_path / "out.ll", syntax="input")
    assert "(ptr poison, i32 poison)" in (tmp_path / "out.ll").read_text()


def test_a_record_with_a_struct_s_name_opens_the_body():
    module = transformed(
        "%pair = type { i8, i8 }\n"
        + recording("ptr getelementptr (%pair, ptr @dead, i32 0, i32 1)").rpartition("%pair =")[0],
        "globaldce",
    )
    assert not module["caller"]._is_body_text
    assert b"(ptr poison," in write_module(module)


def test_an_expression_that_an_unread_line_uses_stays_in_its_record():
    expression = "ptr getelementptr (i8, ptr @live, i64 1)"
    text = recording(expression).replace("  ret void", f"  store i8 0, {expression}\n  ret void")
    module = transformed(text, "globaldce")
    assert module["caller"]._is_body_text
    assert f"#dbg_value({expression}," in write_module(module).decode()


def test_globaldce_sees_an_expression_that_an_edit_put_into_a_record():
    module = optpy.parse(recording("ptr @dead"))
    module["dead"].replace_all_uses_with(ir.ConstantExpr("no_cfi", ir.PTR, [module["caller"]]))
    optpy.run(module, "globaldce", verify=False)
    assert module["caller"]._is_body_text
    assert b"#dbg_value(ptr poison," in write_module(module)


def test_globaldce_reads_no_record_whose_globals_are_plain_and_live():
    module = transformed(recording("ptr @live", "!DIArgList(ptr @live, i64 1)"), "globaldce")
    assert not source_of(module).partial_bodies
    assert module["caller"]._is_body_text


def test_the_debug_users_that_a_plugin_gets_are_in_their_blocks():
    caller = optpy.parse(recording("i32 0"))["caller"]
    [record] = caller.arguments[0].debug_users()
    assert record.instruction.opcode == "call"
    assert record.instruction.debug_records == [record]


def test_each_of_many_values_gets_its_own_records():
    names = [f"%v{'1' * length}" for length in range(40)]
    text = recording(*(f"i32 {name}" for name in names))
    definitions = "".join(f"  {name} = add i32 %x, 1\n" for name in names)
    caller = optpy.parse(text.replace("  %r = call", f"{definitions}  %r = call"))["caller"]
    values = caller.instructions()[:40]
    records = caller.instructions()[41].debug_records
    for count, (value, record) in enumerate(zip(values, records, strict=True), 1):
        assert value.debug_users() == [record]
        assert sum(each._operands is not None for each in records) == count


def test_a_body_with_read_lines_is_deleted_unopened():
    text = recording("!DIArgList(ptr @live, i32 %r)").replace("define void", "define internal void")
    module = optpy.parse(text)
    caller = module["caller"]
    assert has_debug_users(users_by_line(module["f"])[0])
    caller.erase()
    assert "%other" not in caller._symbols and caller not in source_of(module)._records
    assert not module["f"].is_used and not module["live"]._metadata_users


def test_an_argument_that_is_only_metadata_becomes_poison():
    module = transformed("""
        declare void @llvm.use(metadata)
        define internal void @f(i32 %dead) {
          call void @llvm.use(metadata i32 %dead)
          ret void
        }
    """)
    assert b"@llvm.use(metadata i32 poison)" in write_module(module)


def test_the_verifier_sees_the_location_of_an_unread_call_of_an_edited_function():
    text = DEBUG_INFO.replace("RECORDED", "0").replace(
        "  ret void",
        """  store volatile i32 %x, ptr null
        br label %last
        pad:
          landingpad i8 cleanup
          ret void
        last:
          invoke void @caller(i32 0) to label %last unwind label %pad, !dbg !6""",
    )
    module = transformed(text.replace(") !dbg !4", ") personality ptr null !dbg !4"))
    assert module["caller"]._is_body_text
    assert b"unwind label %pad, !dbg" in write_directly(module, source_of(module))


@pytest.mark.filterwarnings("ignore::optpy.OptpyWarning")
def test_many_modules():
    texts = [generator.render(generator.generate(seed, jit.host())) for seed in range(30)]
    texts += [path.read_bytes() for path in (ROOT / "tests/lit/deadargelim").rglob("*.ll")]
    partial = 0
    for text in texts:
        try:
            eager = transformed(text, opens_first=True)
        except optpy.OptpyError:
            continue
        lazy = transformed(text)
        partial += any(each._is_body_text and each._is_body_edited for each in lazy.functions)
        assert write_module(lazy) == write_module(eager)
        assert structure(lazy) == structure(eager)
    assert partial > 5


@pytest.mark.parametrize(("is_above", "name"), [(False, "1"), (True, "inner")])
def test_a_call_that_feeds_a_dead_argument_is_named_as_opt_names_it(is_above, name):
    callee = "define internal i32 @f(i32 %dead) {\n  ret i32 1\n}\n"
    caller = """define i32 @caller() {
      %inner = call i32 @f(i32 0)
      %outer = call i32 @f(i32 %inner)
      ret i32 %outer
    }
    """
    module = transformed(caller + callee if is_above else callee + caller)
    assert f"%{name} = call i32 @f()" in write_module(module).decode()


def test_remarks_on_poison_list_the_calls_of_a_function_with_unused_arguments_first():
    module = optpy.parse("""
        define void @first() {
          call void @last(i32 1)
          ret void
        }
        define void @last(i32 %unused) {
          call void @last(i32 2)
          ret void
        }
    """)
    remarks = optpy.run(module, "deadargelim", remarks=True).remarks
    assert [r.function for r in remarks if r.name == "ArgumentPoisoned"] == ["last", "first"]


def test_poison_does_not_depend_on_which_line_was_read_first():
    text = """
        @taken = global ptr @f
        define internal i32 @f(i32 %a, i32 %b) {
          ret i32 1
        }
        define internal void @caller(i32 %x) {
          %first = call i32 @f(i32 returned 1, i32 2)
          %second = call i32 @f(i32 %first, i32 %x)
          ret void
        }
    """
    assert write_module(transformed(text)) == write_module(transformed(text, opens_first=True))
