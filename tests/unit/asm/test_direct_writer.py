"""What we print without LLVM is what LLVM prints. `OPTPY_ROUND_TRIP=FOLDER` adds more inputs."""

import os
import warnings
from pathlib import Path

import pytest
from support import ROOT, run, run_optpy, tool

import optpy
from fuzz.programs import generator, jit
from optpy import ir
from optpy.asm.read import source_of
from optpy.asm.write.direct import NeedsLLVM
from optpy.asm.write.saving import write_directly, write_module

PIPELINES = ["dse,dce", "internalize<preserve-gv=main>,globaldce,deadargelim,dse,globaldce"]
FOLDERS = [ROOT / "tests/lit", ROOT / "tests/unit/inputs", os.environ.get("OPTPY_ROUND_TRIP")]


def is_written_directly(text, pipeline):
    module = optpy.parse(text)
    with warnings.catch_warnings(action="ignore"):
        optpy.run(module, pipeline, verify=False)
    try:
        direct = write_directly(module, source_of(module))
    except NeedsLLVM:
        return False
    assert direct.decode("latin-1") == write_module(module).decode("latin-1")
    return True


@pytest.mark.filterwarnings("ignore::optpy.OptpyWarning")
@pytest.mark.parametrize("pipeline", PIPELINES)
def test_the_inputs_of_all_tests(pipeline):
    verdicts = []
    for path in (path for each in filter(None, FOLDERS) for path in Path(each).rglob("*.ll")):
        try:
            optpy.load(path)
        except optpy.OptpyError:
            continue
        verdicts.append(is_written_directly(path.read_bytes(), pipeline))
    assert sum(verdicts) > 0.75 * len(verdicts)


def test_generated_programs():
    texts = (generator.render(generator.generate(seed, jit.host())) for seed in range(40))
    assert sum(is_written_directly(text, PIPELINES[1]) for text in texts) > 20


@pytest.mark.parametrize("flags", ["-O0 -g", "-O2 -g -Xclang -disable-llvm-passes", "-O1 -g"])
def test_what_clang_emits(flags):
    source = ROOT / "examples/inventory.c"
    text = run(tool("clang-22"), *flags.split(), "-S", "-emit-llvm", "-o-", source).stdout
    assert is_written_directly(text.replace(" optnone", ""), PIPELINES[1])


def test_numbers_in_strings_stay():
    text = """
        @dead = internal global i8 0, !note !0 #0
        @0 = internal global i8 0
        @1 = global [11 x i8] c"!1 #1 @1 %1", !note !1 #1
        define void @"%2"(ptr) {
          %2 = add i8 1, 1
          %3 = load volatile i8, ptr @1
          call void asm "%3 !1, !like !1, !attachments", ""()
          ret void
        }
        attributes #0 = { "a" }
        attributes #1 = { "a #1" }
        !0 = !{}
        !1 = !{!"see !0", ptr @1}
    """
    assert is_written_directly(text, "globaldce,dce")


DEAD = "@dead = internal global i8 0\n"
STRUCTS = '%A = type { i8 }\n%"b c" = type { i8, i8 }\n@e = external global i8\n'
# The text, the pipeline, and whether the direct writer can do it.
ADDRESS = "ptr getelementptr (%A, ptr @e, i64 1)"
RECORD = """
define ptr @f() !dbg !2 {
    #dbg_value(VALUE, !3, !DIExpression(), !DILocation(scope: !2))
  %x = alloca SLOT
  ret ADDRESS
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !4)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = distinct !DISubprogram(unit: !0, spFlags: DISPFlagDefinition)
!3 = !DILocalVariable(scope: !2)
!4 = !DIFile(filename: "a", directory: "b")
""".replace("ADDRESS", ADDRESS)
CORNERS = {
    "a string that ends in a percent sign": (
        """@x = global { [1 x i8], ptr }
             { [1 x i8] c"%", ptr getelementptr (%"b c", ptr @e, i32 1, i32 1) }""",
        "globaldce",
        True,
    ),
    "a string that looks like a type": (
        '@s = global [10 x i8] c"global %A "\n@unused = internal global %A zeroinitializer',
        "globaldce",
        False,
    ),
    "a struct inside a type in an attribute group": (
        """define void @f() {
          %t = call token @llvm.call.preallocated.setup(i32 1)
          %a = call ptr @llvm.call.preallocated.arg(token %t, i32 0) preallocated([2 x %A])
          ret void
        }""",
        "globaldce",
        False,
    ),
    "structs in an attribute and in an operand": (
        """define void @f(ptr %p) {
          call void %p(ptr byval(%A) getelementptr (%"b c", ptr @e, i32 1, i32 1))
          ret void
        }""",
        "globaldce",
        False,
    ),
    "a struct in a debug record": (
        RECORD.replace("VALUE", "[1 x %A] poison").replace("SLOT", '%"b c"'),
        "globaldce",
        False,
    ),
    "a struct in a debug record's address": (
        RECORD.replace("VALUE", ADDRESS).replace("SLOT", "i8"),
        "globaldce",
        True,
    ),
    "another struct in the instruction of that record": (
        RECORD.replace("VALUE", ADDRESS).replace("SLOT", '%"b c"'),
        "globaldce",
        False,
    ),
    "a new intrinsic": (
        """define ptr @f(ptr %v) {
          %pair = call {ptr, i1} @llvm.type.checked.load.relative(ptr %v, i32 4, metadata !"A")
          %callee = extractvalue {ptr, i1} %pair, 0
          ret ptr %callee
        }""",
        "lower-virtual-calls",
        False,
    ),
    "a control character that LLVM prints as it is": (
        'define void @f() gc "a\\01b" {\n%unused = add i8 1, 1\nret void\n}',
        "dce",
        False,
    ),
    "a carriage return that LLVM prints as it is": (
        'define void @f() gc "a\\0D b" {\n%unused = add i8 1, 1\nret void\n}',
        "dce",
        False,
    ),
    "predecessors out of order": (
        """define void @f(i1 %c) {
          br i1 %c, label %a, label %b
        a:
          br label %b
        b:
          ret void
          uselistorder label %b, { 1, 0 }
        }""",
        "globaldce",
        True,
    ),
}


@pytest.mark.parametrize(("text", "pipeline", "is_direct"), CORNERS.values(), ids=CORNERS)
def test_corners(text, pipeline, is_direct):
    assert is_written_directly(STRUCTS + DEAD + text, pipeline) is is_direct


def test_bitcode_that_keeps_the_order_of_uses(tmp_path):
    text, path = DEAD + CORNERS["predecessors out of order"][0], tmp_path / "ordered.bc"
    run(tool("opt-22"), "-o", path, input=text)
    assert "; preds = %0, %a" in str(optpy.load(path))
    assert "; preds = %a, %0" in run_optpy("-globaldce", path).stdout


BLOCKS = """
declare void @g(i8)
define i8 @f(i8, i1 %c) {
  %2 = add i8 %0, 1
  br i1 %c, label %left, label %3
left:
  call void @g(i8 %0)
  br label %5
3:
  %4 = add i8 %0, 2
  switch i8 %4, label %5 [ i8 1, label %left ]
5:
  %6 = add i8 %0, 3
  ret i8 %6
}
"""


def _insert_a_value(function):
    ret = function.blocks[-1].terminator
    ret.set_operand(0, ir.Builder(ret).mul(ret.operands[0], function.arguments[0]))


def _redirect_a_branch(function):
    _, left, third, _ = function.blocks
    left.terminator.set_operand(0, third)


def _move_to_another_block(function):
    function.blocks[-1].first.insert_before(function.entry.terminator)


def _rename_a_block(function):
    function.blocks[1].name = "other"


def _name_the_entry(function):
    function.entry.name = "entry"


@pytest.mark.parametrize(
    "edit",
    [
        _insert_a_value,
        _redirect_a_branch,
        _move_to_another_block,
        _rename_a_block,
        _name_the_entry,
        ir.Function.delete_body,
    ],
)
def test_edits_of_blocks(edit):
    module = optpy.parse(BLOCKS)
    module["f"].entry.first.erase()
    edit(module["f"])
    assert write_directly(module, source_of(module)) == write_module(module)


@pytest.mark.parametrize(("index", "name"), [(0, "x"), (1, "")])
def test_renaming_an_unused_argument_renumbers_the_body(index, name):
    module = optpy.parse("define i8 @f(i8, i8 %b) {\n%2 = add i8 1, 1\nret i8 %2\n}")
    module["f"].arguments[index].name = name
    assert write_directly(module, source_of(module)) == write_module(module)


def test_a_block_that_was_not_edited_is_not_printed():
    module = optpy.parse(BLOCKS)
    module["f"].entry.first.erase()
    expected = write_module(module)
    module["f"].blocks[-1].first._text = "  not to be seen"
    assert write_directly(module, source_of(module)) == expected


def test_an_edit_from_before_the_body_was_opened_is_kept():
    module = optpy.parse(BLOCKS)
    function, source = module["f"], source_of(module)
    source.open_user_lines(module["g"])
    (call,) = source.opened_instructions(function)
    call.set_operand(0, ir.ConstantInt(ir.I8, 7))
    assert function._is_body_text
    function.entry.first.erase()
    written = write_directly(module, source)
    assert b"@g(i8 7)" in written
    assert written == write_module(module)


def test_an_edit_of_a_record_from_before_the_body_was_opened_is_kept():
    text = RECORD.replace("VALUE", "ptr @dead").replace("SLOT", "i8")
    text = text.replace("  ret ", "  br label %next\nnext:\n  %y = alloca i8\n  ret ")
    module = optpy.parse(STRUCTS + DEAD + text)
    optpy.run(module, "globaldce", verify=False)
    assert module["f"]._is_body_text
    module["f"].blocks[1].first.erase()
    assert write_directly(module, source_of(module)) == write_module(module)


def test_a_new_node_becomes_the_equal_old_one_and_not_a_string():
    module = optpy.parse('!n = !{!0, !1}\n!0 = !{!"a = !{i8 1}"}\n!1 = !{i8 1}')
    module.named_metadata["n"].append(ir.MDTuple([ir.ConstantInt(ir.I8, 1)]))
    assert b"!n = !{!0, !1, !1}" in write_directly(module, source_of(module))


def test_the_verifier_sees_what_changed():
    module = optpy.parse(
        "define i8 @f(i8 %x) {\n%a = add i8 %x, 1\n%b = add i8 %a, 1\nret i8 %b\n}"
    )
    first, second, _ = module["f"].instructions()
    first.set_operand(0, second)
    with pytest.raises(optpy.VerifyError, match="does not dominate"):
        write_directly(module, source_of(module))


def test_a_forgotten_use_is_not_given_to_another_value():
    module = optpy.parse("define i8 @f(i8) {\n%2 = add i8 %0, 1\n%3 = add i8 %0, 2\nret i8 %2\n}")
    first, _, _ = module["f"].instructions()
    first._users.clear()  # As if a scan of the text had missed the use.
    first.erase()
    with pytest.raises(optpy.VerifyError, match="undefined value"):
        write_module(module, is_ours=True)


LOCATED_CALL = """
define void @g() {
  %x = alloca i8
  ret void
}
define void @f() !dbg !2 {
  %x = alloca i8
  call void @g(), !dbg !3
  ret void
}
!spare = !{!5}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!1}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !4)
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = distinct !DISubprogram(unit: !0, spFlags: DISPFlagDefinition)
!3 = !DILocation(scope: !2)
!4 = !DIFile(filename: "a", directory: "b")
!5 = distinct !DISubprogram(unit: !0, spFlags: DISPFlagDefinition)
"""


def test_the_verifier_sees_the_location_of_a_call_of_an_edited_function():
    def written(text):
        module = optpy.parse(text)
        module["g"].set_metadata("dbg", module.named_metadata["spare"][0])
        for function in module.functions:
            function.entry.first.erase()
        return write_directly(module, source_of(module))

    assert b"@g(), !dbg" in written(LOCATED_CALL)
    with pytest.raises(optpy.OptpyError, match="must have a !dbg location"):
        written(LOCATED_CALL.replace("@g(), !dbg !3", "@g()"))


def test_the_verifier_sees_a_call_that_became_direct():
    def promoted(location):
        indirect = "store ptr @g, ptr %x\n %g = load ptr, ptr %x\n call void %g()" + location
        text = LOCATED_CALL.replace("call void @g(), !dbg !3", indirect)
        text = text.replace("@g() {\n  %x = alloca i8", "@g() !dbg !5 {")
        return run_optpy("-mem2reg", input=text.replace("alloca i8", "alloca ptr"), check=False)

    assert "call void @g(), !dbg" in promoted(", !dbg !3").stdout
    assert "must have a !dbg location" in promoted("").stderr


def test_a_caller_without_debug_info_needs_no_location_and_no_round_trip():
    text = LOCATED_CALL.replace("@f() !dbg !2", "@f()").replace("@g(), !dbg !3", "@g(i8 0)")
    module = optpy.parse(text.replace("void @g() {", "internal void @g(i8 %dead) !dbg !5 {"))
    optpy.run(module, "deadargelim")
    assert b"call void @g()\n" in write_directly(module, source_of(module))


def test_the_verifier_sees_changed_debug_info():
    module = optpy.load(ROOT / "tests/unit/inputs/debug_info.ll")
    function = next(each for each in module.functions if each.get_metadata("dbg"))
    function.get_metadata("dbg").set("type", ir.MDTuple())
    with pytest.raises(optpy.OptpyError):
        write_directly(module, source_of(module))


@pytest.mark.parametrize(("type", "is_direct"), [("%named", True), ("%0", False)])
def test_the_command_takes_this_route(type, is_direct):
    text = f"{type} = type {{ i8 }}\n@dead = internal global {type} zeroinitializer"
    done = run_optpy("-globaldce", input=text, env={**os.environ, "OPTPY_TRACE": "1"})
    assert ("round trip of the whole result" not in done.stderr) is is_direct
