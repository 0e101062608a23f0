"""An edit takes effect, or raises where it is made."""

import subprocess
import sys

import pytest
from support import ROOT

import optpy
from optpy import ir

TEXT = """
$group = comdat any
@g = global i32 1, comdat($group)
declare void @takes(i32)

define i32 @f(i32 %x, i64 %wide, ptr %p) {
entry:
  %same = add i32 %x, 0
  %y = add i32 %same, 1
  store i32 %y, ptr %p, !note !0
  br label %end
end:
  %phi = phi i32 [ %y, %entry ]
  ret i32 %phi
}

!named = !{!0}
!0 = !{!"text"}
"""


def names_in(module):
    f = module["f"]
    x, wide, p = f.arguments
    entry, end = f.blocks
    y, store = entry.instructions()[-3:-1]
    phi, g, node, one = (
        end.first,
        module["g"],
        store.get_metadata("note"),
        ir.ConstantInt(ir.I32, 1),
    )
    return {name: getattr(ir, name) for name in ir.__all__} | locals()


@pytest.fixture
def module():
    return optpy.parse(TEXT)


def assert_refused(code, names, module, error=optpy.IRError, match=None):
    before, users = str(module), [each.users() for each in module["f"].arguments]
    with pytest.raises(error, match=match):
        exec(code, names)
    optpy.verify(module)
    assert (str(module), [each.users() for each in module["f"].arguments]) == (before, users)


REFUSED = """
y.operands = (x, x)
phi.operands = ()
y.type = I64
y.next = None
y.parent = end
one.value = 5
one.type = I64
ConstantBytes(b"a").data = b"b"
PTR.address_space = 1
I32.bits = 8
GlobalVariable("h", I64, ConstantInt(I32, 99))
GlobalVariable("h", I32, 99)
GlobalVariable("h", I32, x)
GlobalVariable("h", I32, linkage="static")
GlobalAlias("h", I32, one)
Function("h", I32)
MDTuple([5])
MDTuple("text")
MDTuple([x])
DINode("DILocation", {"line": 1.5})
MetadataAsValue(5)
ConstantBytes("hi")
ConstantInt(I32, 1.5)
ConstantInt(1, I32)
ConstantInt(DOUBLE, 1)
ConstantFloat(I32, "1.0")
ConstantAggregate(ArrayType(I64, 1), [one])
ConstantAggregate(ArrayType(I32, 1), [1])
ConstantAggregate(ArrayType(I32, 2), [one])
ConstantAggregate(StructType([I32]), [one, one])
ConstantExpr("add", I32, [x, one])
ConstantExpr("ptrtoint", I64, [g]).erase()
Undef("i32")
IntType("32")
ArrayType(4, I8)
FunctionType(VOID, ["i32"])
FloatType("real")
BinaryOp("plus", x, x)
BinaryOp("fadd", x, x)
BinaryOp("add", x, 1)
BinaryOp("add", wide, one)
BinaryOp("add", x, x, flags="exact")
Compare("==", x, x)
Compare("eq", wide, one)
Cast("zext", x, "i64")
Select(x, x, x)
Phi(I32, [(entry, x)])
Load(I32, x)
Load(p, I32)
Store(p, x)
Alloca(I32, 0)
Return(0)
Branch(x, entry, end)
Branch(entry, end)
Switch(wide, end, [(one, end)])
Call(module["takes"], [])
Call(module["takes"], [wide])
ExtractElement(x, one)
phi.add_incoming(wide, entry)
y.set_operand(1, ConstantInt(I64, 1 << 40))
y.replace_all_uses_with(5)
y.name = 5
y.flags = ["inbounds"]
store.align = "4"
store.ordering = "relaxed"
store.set_metadata("note", "text")
node.set_operand(0, 5)
entry.append(one)
g.initializer = 5
g.comdat = "group"
g.comdat.selection = "first"
g.visibility = "secret"
g.thread_local = True
f.attributes = AttributeSet(["nounwind"])
x.attributes = ["noundef"]
module.add(one)
module.triple = 5
module.data_layout = "p:wide"
""".strip().splitlines()


@pytest.mark.parametrize("code", REFUSED)
def test_a_wrong_argument_is_refused_and_changes_nothing(module, code):
    assert_refused(code, names_in(module), module)


@pytest.mark.parametrize(
    "target",
    "g.operands g.type g.module f.revision x.index x.type entry.first entry.next entry.parent "
    "node.origin f.attributes.function.strings module.data_layout.is_big_endian".split(),
)
def test_what_only_the_ir_may_assign(module, target):
    assert_refused(f"{target} = None", names_in(module), module, AttributeError)


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ('y.flags = "nuw nsw"', "add nuw nsw i32"),
        ('BinaryOp("mul", x, x, flags="nsw").insert_before(y)', "mul nsw i32"),
        ('GetElementPtr(I8, p, [one], flags="inbounds").insert_before(y)', "inbounds i8"),
        ('f.attributes = Attributes(AttributeSet("nounwind"))', "{ nounwind }"),
        ('module.data_layout = "E"', 'datalayout = "E"'),
        ('g.initializer = ConstantBytes(bytearray(b"hi"))', 'c"hi"'),
        ("y.replace_with(y)", "%y = add"),
        ('y.flags = ["nuw nsw", ""]', "add nuw nsw i32"),
        ('BinaryOp("mul nuw", x, x, flags="nsw").insert_before(y)', "mul nuw nsw i32"),
        ('Cast("zext nneg", x, I64).insert_before(y)', "zext nneg i32"),
        ("module.add(GlobalVariable(None, I32, one))", "@0 = global i32 1"),
        ("module.triple = module.inline_asm = None", "@g = global"),
        ('g.attachments = iter([("a", node)])', "!a !0"),
        (
            'v = module.add(GlobalVariable("v", I32, zero(I32))); v.erase(); v.initializer = one;'
            "module.add(v); Load(I32, v).insert_before(y)",
            "@v = global i32 1",
        ),
        (
            'n = DINode("DIMacro", {"filename": "a", "directory": "b"}); n.kind = "DIFile";'
            'y.set_metadata("k", n)',
            "!DIFile(",
        ),
    ],
)
def test_the_obvious_spelling_takes_effect(module, code, shown):
    exec(code, names_in(module))
    optpy.verify(module)
    assert shown in str(module)


STALE_EDITS = """
f.name = "h"
f.linkage = "internal"
f.section = "text"
f.add_block()
f.delete_body()
f.erase()
g.initializer = ConstantInt(I32, 2)
y.name = "z"
y.flags = "nsw"
y.set_operand(1, x)
y.replace_all_uses_with(x)
store.erase()
store.detach()
store.set_metadata("note", None)
phi.add_incoming(x, entry)
node.set_operand(0, "other")
Fence("seq_cst").insert_before(store)
store.insert_before(module["f"].entry.last)
Load(I32, g)
ConstantExpr("ptrtoint", I64, [g]).replace_all_uses_with(zero(I64))
module["g"].replace_all_uses_with(g)
f.module.add(GlobalVariable("h", I32))
""".strip().splitlines()


@pytest.fixture(scope="module")
def simplified():
    module = optpy.parse(TEXT)
    names = names_in(module)
    assert optpy.run(module, "instcombine")
    return module, names


@pytest.mark.parametrize("code", STALE_EDITS)
def test_what_was_held_across_a_pass_of_llvm_can_be_read_but_not_edited(simplified, code):
    module, names = simplified
    before = repr(names["f"])
    assert_refused(code, names, module, match="look it up in the module again")
    assert "%same = add" in before
    assert repr(names["f"]) == before


def test_comdats_and_named_metadata_outlast_a_pass_of_llvm(module):
    comdat, table, nodes = module["g"].comdat, module.named_metadata, module.named_metadata["named"]
    assert optpy.run(module, "instcombine")
    comdat.selection = "largest"
    nodes.append(ir.MDTuple(["appended"]))
    table["other"] = [nodes[0]]
    for shown in ("comdat largest", "appended", "!other"):
        assert shown in str(module)


def test_the_layout_an_unused_comdat_and_own_attributes_outlast_a_pass_of_llvm(module):
    layout, comdat, module.note = module.data_layout, module.comdat("unused"), "mine"
    assert optpy.run(module, "instcombine")
    layout.text = "E"
    module["f"].comdat = comdat
    assert 'datalayout = "E"' in str(module)
    assert (module.comdat("unused"), module.note) == (comdat, "mine")


def test_a_debug_record_moves_among_its_neighbours(module):
    store = names_in(module)["store"]
    a, b, c = records = [ir.DebugRecord("dbg_label", [ir.MDTuple([name])]) for name in "abc"]
    for record in records:
        record.insert_before(store)
    a.insert_after(b)
    assert store.debug_records == [b, a, c]
    b.insert_after(b)
    assert store.debug_records == [b, a, c]


def test_a_debug_record_from_before_a_pass_of_llvm_cannot_be_edited():
    module = optpy.load(ROOT / "tests/unit/inputs/debug_info.ll")
    every = [each for function in module.functions for each in function.instructions()]
    record = next(record for each in every for record in each.debug_records)
    before = record.operands
    assert optpy.run(module, "instcombine")
    with pytest.raises(optpy.IRError, match="look it up"):
        record.set_operand(0, ir.Poison(ir.I1))
    assert record.operands == before


def test_a_named_struct_outlasts_a_pass_of_llvm():
    body = "define i8 @f(i8 %x) {\n%y = add i8 %x, 0\nret i8 %y\n}"
    module = optpy.parse("%S = type { i8 }\n@g = global %S zeroinitializer\n" + body)
    struct = module["g"].value_type
    assert optpy.run(module, "instcombine")
    module.add(ir.GlobalVariable("h", struct, ir.zero(struct)))
    optpy.verify(module)
    assert "@h = global %S zeroinitializer" in str(module)


def test_what_was_erased_cannot_come_back_empty(module):
    names = names_in(module)
    names["g"].erase()
    made = module.add(ir.GlobalVariable("made", ir.I32, names["one"]))
    made.erase()
    unused = names["f"].add_block("unused")
    unused.erase()
    for code in ("module.add(made)", "Load(I32, g)", "unused.append(Return())", "Branch(unused)"):
        assert_refused(code, names | {"made": made, "unused": unused}, module)


def test_assigning_the_metadata_of_an_argument_shows():
    module = optpy.parse(
        "declare i1 @llvm.type.test(ptr, metadata)\n"
        'define i1 @f(ptr %p) { %r = call i1 @llvm.type.test(ptr %p, metadata !"a") ret i1 %r }'
    )
    module["f"].entry.first.arguments[1].metadata = "b"
    assert 'metadata !"b"' in str(module)


def test_all_that_llvm_prints_passes_the_checks():
    module = optpy.load(ROOT / "tests/unit/inputs/instructions.ll")
    for old in [each for function in module.functions for each in function.instructions()]:
        new = object.__new__(type(old))
        ir.Instruction.__init__(new, old.type, old._form, old.operands)
        assert new._form == old._form


def test_the_result_of_to_llvmlite_links_with_a_parsed_module():
    program = """
import optpy
from llvmlite import binding
theirs = binding.parse_assembly("declare i32 @f() define i32 @g() {%r = call i32 @f() ret i32 %r}")
theirs.link_in(optpy.to_llvmlite(optpy.parse("define i32 @f() { ret i32 7 }")))
theirs.verify()
print(theirs)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "ret i32 7" in done.stdout, done.stderr
