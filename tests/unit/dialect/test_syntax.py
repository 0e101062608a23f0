"""`-output-syntax`: the choice, the check, and edits that only a plugin would make."""

import re
import subprocess
import sys

import pytest
from support import ROOT, run, run_optpy, tool

import optpy
from optpy import ir
from optpy.dialect import Unwritable
from optpy.dialect.edit.check import check_same
from optpy.dialect.syntax import has_typed_pointers
from optpy.errors import OptpyWarning, OutputError
from optpy.transforms.signature import NewArgument, change_signature

GOLDEN = sorted((ROOT / "tests/lit/syntax").glob("*.ll"))
TYPED = """\
%node = type { %node*, i32* }
@first = global i32 1
@table = global [1 x i32*] [i32* @first]
declare void @use(i8* nocapture) nounwind
define internal i32 @f(%node* %n, i16* %other) {
  %slot = getelementptr %node, %node* %n, i32 0, i32 1
  %p = load i32*, i32** %slot ; why
  %v = load i32, i32* %p
  store i32 %v, i32* @first
  ret i32 %v
}
define i32 @main(%node* %n, i64* %extra) {
  %1 = call i32 @f(%node* %n, i16* null)
  ret i32 %1
}
"""
OPAQUE = "define void @f(ptr nocapture %p) {\n  store i8 0, ptr %p ; why\n  ret void\n}\n"


@pytest.fixture
def saved(tmp_path):
    def save(module, **options):
        optpy.save(module, tmp_path / "out.ll", **options)
        return (tmp_path / "out.ll").read_text("latin-1")

    return save


def assemble(text, version=14):
    done = run(tool(f"llvm-as-{version}"), "-o", "/dev/null", input=text)
    assert not done.stderr


@pytest.mark.parametrize(
    ("text", "is_typed"),
    [
        ("@p = global i8* null", True),
        ("declare void @f(void ()\n*)", True),
        ('@s = global [2 x i8] c"*;" @p = global i8* null', True),
        ('; a " quote\n@p = global i8* null', True),
        ("/* a */ @p = global i8* null", True),
        ("@p = global ptr null ; i8*", False),
        ('@s = global [3 x i8] c"i8*"', False),
        ('@s = global [4 x i8] c"\ni8*"', False),
        ("/* i8*\n i8* */ @p = global ptr null", False),
        ('@"a*" = global i8 0', False),
        ("", False),
    ],
)
def test_detection(text, is_typed):
    assert has_typed_pointers(text.encode()) is is_typed


def test_a_modern_run_imports_nothing_of_the_dialects():
    program = (
        "import optpy, sys; m = optpy.parse(sys.argv[1]); optpy.run(m, 'dse');"
        "optpy.save(m, sys.argv[2]); assert 'optpy.dialect.text' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, OPAQUE, "/dev/null"], check=True)


def test_defaults():
    assert run_optpy(input=TYPED).stdout == TYPED.replace(" ; why", "")
    assert "ptr %n" in run_optpy("-output-syntax=current", input=TYPED).stdout
    assert "captures(none)" in run_optpy(input=OPAQUE).stdout
    assert run_optpy("-output-syntax=input", input=OPAQUE).stdout == OPAQUE.replace(" ; why", "")
    assert "ptr %n" in str(optpy.parse(TYPED))


def test_a_carriage_return_ends_a_comment():
    text = TYPED.replace("; why\n", "; why\r")
    assert b"%v = load i32, i32* %p" in run_optpy(input=text.encode()).stdout


def test_bitcode_in_or_out_means_current():
    bitcode = run_optpy("-output-syntax=input", "-emit-bitcode", input=TYPED.encode()).stdout
    done = run_optpy("-output-syntax=input", input=bitcode)
    assert b"ptr %n" in done.stdout
    assert not done.stderr


def test_the_target_can_be_overridden():
    text = run_optpy("-mtriple=aarch64-linux", "-deadargelim", input=TYPED).stdout
    assert text.startswith('target triple = "aarch64-unknown-linux"\n%node')
    text = run_optpy("-mtriple=i386-linux", "-data-layout=e-p:32:32", input=text).stdout
    assert re.findall("target .*", text) == [
        'target triple = "i386-unknown-linux"',
        'target datalayout = "e-p:32:32"',
    ]


@pytest.mark.parametrize("how", ["-passes=instcombine", "-link"])
def test_llvm_rewrites_the_whole_module(how, tmp_path):
    (tmp_path / "a.ll").write_text(TYPED + "define i8 @g(i8 %x) { add i8 %x, 0 ret i8 %1 }")
    done = run_optpy(how, tmp_path / "a.ll")
    assert "warning: cannot write the result in the input's syntax: LLVM's own" in done.stderr
    assert "ptr %n" in done.stdout
    done = run_optpy(how, "-output-syntax=input", tmp_path / "a.ll", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "error: cannot write the result in the input's syntax: LLVM's own" in done.stderr


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: path.name)
def test_llvm_14_accepts_what_our_passes_make(path):
    pipeline = "dse,deadargelim,annotate-loops<parallel>,internalize,dce,globaldce"
    for passes in (pipeline.rsplit(",", 3)[0], "globaldce", pipeline):
        assemble(run_optpy(f"-passes={passes}", "-output-syntax=input", path).stdout)


@pytest.mark.parametrize("path", GOLDEN, ids=lambda path: path.name)
def test_every_line_can_be_written_anew(path, saved):
    module = optpy.load(path)
    for number, value in enumerate(module):
        if not value.name.startswith("llvm.") and value.name:
            value.name += f" {number}"
    for function in module.functions:
        for instruction in function.instructions():
            if instruction.type is not ir.VOID:
                instruction.name = "" if instruction.name else "named"
            instruction.set_metadata("mark", ir.MDTuple([function]))
    assemble(saved(module, syntax="input"))


def test_new_values_get_the_pointees_that_their_places_need(saved):
    module = optpy.parse(TYPED)
    function = module["f"]
    node, end = function.arguments[0], function.entry.last
    zero = ir.ConstantInt(ir.I32, 0)
    link = ir.GetElementPtr(module.struct_types[0], node, [zero, zero], name="link")
    following = ir.Load(ir.PTR, link, name="next")
    spill = ir.Alloca(ir.PTR, name="spill")
    for new in (
        link,
        following,
        spill,
        ir.Store(following, spill),
        ir.Store(module["first"], link),
    ):
        new.insert_before(end)
    ir.Call(module["use"], [module["table"]]).insert_before(end)
    module.add(ir.GlobalVariable("entry", ir.PTR, function))
    text = saved(module)
    for line in (
        "%next = load %node*, %node** %link",
        "%spill = alloca %node*",
        "store %node* bitcast (i32* @first to %node*), %node** %link",
        "call void @use(i8* bitcast ([1 x i32*]* @table to i8*))",
        "@entry = global i32 (%node*, i16*)* @f",
    ):
        assert line in text
    assemble(text)


def test_a_new_parameter_has_the_type_of_what_is_passed(saved):
    module = optpy.parse(TYPED)
    function, extra = module["f"], module["main"].arguments[1]
    change_signature(function, [NewArgument(ir.PTR, extra, "more"), function.arguments[0]])
    text = saved(module)
    assert "define internal i32 @f(i64* %more, %node* %n) {" in text
    assert "%1 = call i32 @f(i64* %extra, %node* %n)" in text
    assemble(text)


def test_a_global_that_changes_its_type_is_cast_where_it_was_named(saved):
    module = optpy.parse(TYPED)
    module["first"].initializer = ir.ConstantInt(ir.I64, 2)
    text = saved(module)
    assert "@first = global i64 2" in text
    assert "[i32* bitcast (i64* @first to i32*)]" in text
    assert "store i32 %v, i32* bitcast (i64* @first to i32*)" in text
    assemble(text)


def test_a_new_function_and_a_new_intrinsic(saved):
    module = optpy.parse(TYPED)
    parameters = [ir.PTR, ir.I8, ir.I64, ir.I1]
    memset = module.add(ir.Function("llvm.memset.p0.i64", ir.FunctionType(ir.VOID, parameters)))
    clear = module.add(ir.Function("clear", ir.FunctionType(ir.VOID, [ir.PTR])))
    block = clear.add_block()
    block.append(ir.Call(memset, [clear.arguments[0], *map(ir.zero, parameters[1:])]))
    block.append(ir.Return())
    text = saved(module)
    assert "call void @llvm.memset.p0i8.i64(i8* %0, i8 0, i64 0, i1 false)" in text
    assemble(text)


def test_new_attributes_take_their_old_names(saved):
    module = optpy.parse(TYPED)
    use, function = module["use"], module["f"]
    effects = ir.MemoryEffects("none", (("argmem", "read"),))
    use.attributes = use.attributes.with_function(use.attributes.function.adding("memory", effects))
    node = function.arguments[0]
    node.attributes = node.attributes.adding("captures", ir.Captures())
    text = saved(module)
    assert "declare void @use(i8* nocapture) #0" in text
    assert "attributes #0 = { nounwind argmemonly readonly }" in text
    assert "@f(%node* nocapture %n" in text
    assemble(text)


def use_as_another_type(module):
    function = module["f"]
    ir.Store(ir.zero(ir.I64), function.arguments[1]).insert_before(function.entry.last)


def use_a_new_flag(module):
    module["f"].entry.first.flags = ("nuw",)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (use_as_another_type, r"`store i64 0, ptr %other` in @f would need a cast .* i16\*"),
        (use_a_new_flag, "`nuw` needs LLVM 19 here, and the input reads as LLVM 14"),
    ],
)
def test_what_cannot_be_written(edit, cause, saved):
    module = optpy.parse(TYPED)
    edit(module)
    with pytest.raises(OutputError, match=cause):
        saved(module, syntax="input")
    with pytest.warns(OptpyWarning, match=cause):
        assert saved(module) == str(module)


def test_a_compiler_without_poison(saved):
    text = """
        define void @f(i8* %unused) { ret void }
        define internal i32 @g() { ret i32 1 }
        define internal i32 @h() { %r = call i32 @g() ret i32 %r }
        define void @main(i8* %p) { call void @f(i8* %p) call i32 @h() ret void }
        !llvm.ident = !{!0}
        !0 = !{!"clang version 10.0.0"}
    """
    module = optpy.parse(text)
    optpy.run(module, "deadargelim")
    assert "call void @f(i8* %p) call void @h()" in saved(module)
    optpy.run(module, "deadargelim", syntax="current")
    assert "call void @f(i8* undef)" in saved(module)


def test_text_without_pointers_goes_by_its_compiler(saved):
    module = optpy.parse('!llvm.ident = !{!0}\n!0 = !{!"clang version 14.0.6"}')
    module.add(ir.GlobalVariable("p", ir.PTR, ir.Null(ir.PTR)))
    assert "@p = global i8* null" in saved(module, syntax="input")


def test_an_unknown_syntax(saved):
    with pytest.raises(OutputError, match=r"'current' or 'input', or .*, not 'old'"):
        saved(optpy.parse(TYPED), syntax="old")


def test_the_check_overlooks_only_numbers_and_intrinsics():
    def module(group, line, extra=""):
        return (
            f"; ModuleID = 'x'\n\ndefine void @f() #{group} {{\n  {line}\n}}\n{extra}\n"
            f"attributes #{group} = {{ nounwind }}\n"
        ).encode()

    check_same(module(0, "ret void"), module(1, "ret void", "\ndeclare void @llvm.trap()"), True)
    with pytest.raises(Unwritable, match="`ret void` would be read as `unreachable`"):
        check_same(module(0, "ret void"), module(0, "unreachable"), True)
    with pytest.raises(Unwritable, match="nounwind"):
        check_same(module(0, "ret void"), module(0, "ret void").replace(b"nounwind", b"cold"), True)


def test_text_that_is_not_the_module_is_never_given_out(saved, monkeypatch):
    module = optpy.parse(TYPED)
    optpy.run(module, "deadargelim")
    monkeypatch.setattr("optpy.dialect.edit.edits.Edits.text", lambda self, directives: TYPED)
    with pytest.raises(OutputError, match="would be read as"):
        saved(module, syntax="input")


PROGRAM = """
struct Shape { virtual int area(int unused) { return 1; } virtual ~Shape() {} };
struct Square : Shape { int area(int) override { return 4; } };
struct Big { long word[20]; };
struct Two { int *first; float *second; };
static int never() { return 0; }
template <int (*F)()> int call() { return F(); }
int dead() { return call<never>(); }
static Two both(int *first, float *second, Big) { return {first, second}; }
int main(int count, char **) {
  Big big = {};
  big.word[0] = count * 3;
  big.word[0] = 2;
  Square square;
  Shape *shape = &square;
  try { count = *both(&count, nullptr, big).first; } catch (...) { return 1; }
  return shape->area(count) + count == 5 ? 0 : 1;
}
"""


@pytest.mark.parametrize("version", [14, 16, 19])
def test_back_to_the_same_compiler(version, tmp_path):
    clang = tool(f"clang++-{version}")
    flags = ["-xc++", "-g", "-O1", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o-"]
    raw = run(clang, *flags, "-", input=PROGRAM).stdout
    given = run(tool(f"opt-{version}"), "-S", "-passes=sroa", input=raw).stdout
    passes = ["-passes=internalize,globaldce,deadargelim,dse", "-internalize-public-api-list=main"]
    text = run_optpy(*passes, "-output-syntax=input", input=given).stdout
    assert "_Z4deadv" in given
    assert "_Z4deadv" not in text
    assemble(text, version)
    run(clang, "-w", "-xir", "-", "-o", tmp_path / "program", input=text)
    run(tmp_path / "program")
