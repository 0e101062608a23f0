import gc
import re
import weakref

import pytest
from support import ROOT, essence

import optpy
from optpy import ir

TEXT = """
@table = global [2 x ptr] [ptr @leaf, ptr getelementptr (i8, ptr @leaf, i64 1)]
@text = constant [6 x i8] c"@other"

define internal i32 @leaf(i32 %x) {
  ret i32 %x
}

define i32 @other(i32 %x) {
  call void asm "call @leaf", ""()
  ret i32 0
}

define i32 @caller(i32 %0, ptr %p) {
  %2 = add i32 %0, 1
  %r = call i32 @leaf(i32 %2), !note !0
  store i32 %r, ptr %p
  br label %3
3:
  ret i32 %r
}

!named = !{!0}
!0 = !{ptr @leaf, !"@other"}
"""


@pytest.fixture
def module():
    return optpy.parse(TEXT)


@pytest.fixture
def described():
    return optpy.load(ROOT / "tests/unit/inputs/debug_info.ll")


def verified(module):
    optpy.verify(module)
    return str(module)


def test_types_and_constants_are_interned():
    assert ir.ArrayType(ir.IntType(7), 2) is ir.ArrayType(ir.IntType(7), 2)
    assert ir.ConstantInt(ir.I8, 255) is ir.ConstantInt(ir.I8, -1)
    assert (ir.ConstantInt(ir.I8, 255).value, ir.ConstantInt(ir.I8, -1).unsigned) == (-1, 255)
    assert ir.NamedStructType("a", []) is not ir.NamedStructType("a", [])


def test_interning_does_not_keep_a_module_alive():
    module = optpy.parse(TEXT)
    assert module["table"].initializer.operands[1].opcode == "getelementptr"
    watched = weakref.ref(module)
    del module
    gc.collect()
    assert watched() is None


@pytest.mark.parametrize(
    ("type", "literal", "bits"),
    [
        ("float", "1.500000e+00", 0x3FC00000),
        ("float", "0x7FF4000000000000", 0x7FA00000),
        ("double", "-0.000000e+00", 1 << 63),
        ("half", "0xH3C00", 0x3C00),
        ("fp128", "0xL00000000000000014000000000000000", 0x4000 << 112 | 1),
    ],
)
def test_float_bits(type, literal, bits):
    assert optpy.parse(f"@f = global {type} {literal}")["f"].initializer.bits == bits


def test_data_layout():
    layout = ir.DataLayout("E-p:32:32-p1:64:64:64:32-i64:64-f80:128")
    struct = ir.StructType([ir.I8, ir.I64, ir.ArrayType(ir.IntType(24), 3), ir.PTR])
    assert layout.is_big_endian
    assert layout.field_offsets(struct) == (0, 8, 16, 28)
    assert layout.alloc_size(struct) == 32
    assert layout.field_offsets(ir.StructType(struct.elements, is_packed=True)) == (0, 1, 9, 21)
    extended = ir.FloatType("x86_fp80")
    assert (layout.store_size(extended), layout.alloc_size(extended)) == (10, 16)
    assert (layout.pointer_bits(1), layout.index_bits(1), layout.pointer_bits(7)) == (64, 32, 32)
    assert layout.is_scalable(ir.VectorType(ir.I32, 4, is_scalable=True))
    assert not layout.is_sized(ir.ArrayType(ir.NamedStructType("opaque"), 1))


def test_layout_of_a_long_chain_of_structs():
    struct = ir.I16
    for depth in range(20_000):
        struct = ir.NamedStructType(f"s{depth}", [struct])
    assert ir.DataLayout().alloc_size(struct) == 2


def test_references_are_found_without_reading_bodies_or_strings(module):
    assert module["caller"].referenced_globals() == [module["leaf"]]
    assert module["other"].referenced_globals() == module["text"].referenced_globals() == []
    assert all(function._is_body_text for function in module.functions)


def test_asking_for_uses_reads_only_the_users(module):
    assert len(module["leaf"].uses) == 3
    assert [function.name for function in module.functions if not function._is_body_text] == [
        "caller"
    ]


def test_debug_records_and_metadata_are_not_uses(described):
    assert described["sum"].referenced_globals() == []
    assert not described["only_described"].is_used


def test_erase_refuses_a_value_in_use(module):
    with pytest.raises(optpy.IRError, match="still used by `%r = call"):
        module["caller"].entry.first.erase()
    with pytest.raises(optpy.IRError, match="still used"):
        module["leaf"].erase()
    with pytest.raises(optpy.IRError, match="still used"):
        module["caller"].blocks[1].erase()
    assert essence(verified(module)) == essence(str(optpy.parse(TEXT)))


def test_replacing_a_global_reaches_constants_bodies_and_metadata(module):
    module["leaf"].replace_all_uses_with(module["other"])
    module["leaf"].erase()
    text = verified(module)
    assert "[ptr @other, ptr getelementptr (i8, ptr @other, i64 1)]" in text
    assert "call i32 @other(i32 %2)" in text
    assert '!{ptr @other, !"@other"}' in text


def test_replacement_must_have_the_same_type(module):
    with pytest.raises(optpy.IRError, match="type"):
        module["caller"].arguments[0].replace_all_uses_with(module["leaf"])


def test_renaming_a_global(module):
    module["leaf"].name = "other"
    module["other"].name = "a b"
    text = verified(module)
    assert "call i32 @other.1(i32 %2)" in text
    assert "!{ptr @other.1" in text
    assert 'define i32 @"a b"' in text
    assert 'asm "call @leaf"' in text


def test_unnamed_globals_are_numbered_anew():
    module = optpy.parse("@a = global ptr @0\ndefine void @0() {\n ret void\n}")
    module.add(ir.GlobalVariable("", ir.I8, ir.ConstantInt(ir.I8, 1)))
    assert essence(verified(module))[1:4] == [
        "@a = global ptr @1",
        "@0 = global i8 1",
        "define void @1() {",
    ]


def test_inserting_and_naming_locals(module):
    function = module["caller"]
    first = function.entry.first
    doubled = ir.BinaryOp("shl", function.arguments[0], ir.ConstantInt(ir.I32, 1), flags=["nsw"])
    doubled.insert_before(first)
    first.set_operand(0, doubled)
    first.name = "r"
    assert doubled.comes_before(first)
    assert (
        "%2 = shl nsw i32 %0, 1\n  %r1 = add i32 %2, 1\n  %r = call i32 @leaf(i32 %r1)"
        in verified(module)
    )


@pytest.mark.parametrize("type", ["i8", "%0"])
def test_renumbering_spares_strings_and_numbered_types(type):
    body = f'%1 = alloca {type}\n call void asm "mov %1", "r"(ptr %1)\n ret void'
    module = optpy.parse(f"%0 = type {{ i8 }}\ndefine void @f() {{\n {body}\n}}")
    ir.Alloca(ir.I32).insert_before(module["f"].entry.first)
    assert f"%2 = alloca {type}, align " in verified(module)
    assert 'asm "mov %1", "r"(ptr %2)' in verified(module)


def test_naming_an_argument_keeps_the_entry_block_right():
    module = optpy.parse("define i8 @f(i8) {\n br label %2\n %3 = phi i8 [%0, %1]\n ret i8 %3\n}")
    module["f"].arguments[0].name = "x"
    assert "phi i8 [ %x, %0 ]" in verified(module)


def test_a_block_address_follows_renumbering():
    module = optpy.load(ROOT / "tests/unit/inputs/globals.ll")
    ir.Alloca(ir.I8).insert_before(module["decorated"].entry.first)
    assert "@label = global ptr blockaddress(@decorated, %2)" in verified(module)


def test_deleting_a_body_invalidates_its_block_addresses():
    module = optpy.load(ROOT / "tests/unit/inputs/globals.ll")
    module["decorated"].delete_body()
    assert "@label = global ptr inttoptr (i32 1 to ptr)" in verified(module)


def test_editing_details_attributes_and_attachments(module):
    _, call, store, _ = module["caller"].entry
    store.is_volatile, store.align = True, 2
    store.set_metadata("note", ir.MDTuple(["new", call.get_metadata("note")]))
    call.set_metadata("note", None)
    call.attributes = call.attributes.with_function(ir.AttributeSet(["cold"], {"k": 'a"b'}))
    text = verified(module)
    assert "call i32 @leaf(i32 %2) #0\n  store volatile i32 %r, ptr %p, align 2, !note !1" in text
    assert 'attributes #0 = { cold "k"="a\\22b" }' in text
    assert '!1 = !{!"new", !0}' in text


def test_editing_a_node_in_place(described):
    described["sum"].get_metadata("dbg").set("line", 77)
    assert "line: 77" in verified(described)


def test_erasing_an_instruction_poisons_its_records_and_keeps_the_others(described):
    described["sum"].entry.first.next.erase()
    text = verified(described)
    assert text.count("#dbg_") == 6
    assert "#dbg_value(i32 poison," in text
    assert "!DIArgList(i32 %a, i32 poison)" in text


def test_erasing_a_global_clears_what_mentions_it(described):
    described["only_described"].erase()
    text = verified(described)
    assert "#dbg_value(ptr poison," in text
    assert re.search(r"distinct !DITemplateValueParameter.*value: null", text)


def test_replacing_a_terminator_keeps_its_records(described):
    block = described["sum"].entry
    block.terminator.erase()
    block.append(ir.Unreachable())
    assert verified(described).count("#dbg_") == 6


def test_building_a_module_from_nothing():
    module = ir.Module("made")
    point = ir.NamedStructType("point", [ir.I32, ir.DOUBLE])
    fields = [ir.ConstantInt(ir.I32, 1), ir.ConstantFloat(ir.DOUBLE, 0.1)]
    origin = module.add(ir.GlobalVariable("origin", point, ir.ConstantAggregate(point, fields)))
    function = module.add(ir.Function("count", ir.FunctionType(ir.I32, [ir.I32])))
    entry, loop, done = function.add_block(), function.add_block("loop"), function.add_block()
    start = entry.append(ir.Load(ir.I32, origin))
    entry.append(ir.Branch(loop))
    index = loop.append(ir.Phi(ir.I32, name="i"))
    step = loop.append(ir.BinaryOp("add", index, start))
    index.incoming = [(start, entry), (step, loop)]
    loop.append(ir.Branch(loop.append(ir.Compare("slt", step, function.arguments[0])), loop, done))
    done.append(ir.Return(step))
    text = verified(module)
    assert "%point = type { i32, double }" in text
    assert "%i = phi i32 [ %2, %1 ], [ %3, %loop ]" in text
    assert loop.predecessors == [entry, loop]


def test_a_value_that_was_never_inserted_is_not_mistaken_for_its_namesake(module):
    stray = ir.BinaryOp("add", *[module["caller"].arguments[0]] * 2, name="r")
    module["caller"].blocks[1].terminator.value = stray
    with pytest.raises(optpy.VerifyError, match="never inserted"):
        optpy.verify(module)
    assert "ret i32 <badref>" in str(module)


def test_the_verifier_recounts_uses(module):
    store = module["caller"].entry.last.previous
    store.align = 8
    store._operands = (module["caller"].arguments[0], store.address)
    with pytest.raises(optpy.VerifyError, match="out of step"):
        optpy.verify(module)


def test_the_verifier_checks_dominance(module):
    first, call, *_ = module["caller"].entry
    first.insert_after(call)
    with pytest.raises(optpy.VerifyError, match="in @caller: %2 does not dominate"):
        optpy.verify(module)


def test_repr_shows_the_ir(module):
    call = module["caller"].entry.first.next
    assert repr(call) == "%r = call i32 @leaf(i32 %2), !note !0"
    assert repr(call.get_metadata("note")) == '!0 = !{ptr @leaf, !"@other"}'
    assert repr(module["leaf"]) == "define internal i32 @leaf(i32 %x) {\n  ret i32 %x\n}"
    assert repr(module["caller"].arguments[1]) == "ptr %p"
