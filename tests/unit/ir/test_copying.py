"""Copies and pickles of modules are independent, and types and constants keep their identity."""

import copy
import pickle

import pytest
from support import ROOT

import optpy
from optpy import ir

WAYS = pytest.mark.parametrize(
    "duplicate",
    [copy.copy, copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))],
    ids=["copy", "deepcopy", "pickle"],
)


def open_all(module):
    for value in module:
        value.users()
        repr(value)


@WAYS
@pytest.mark.parametrize("is_open", [False, True])
@pytest.mark.parametrize("name", ["debug_info", "globals", "instructions"])
def test_a_copy_is_equal_and_independent(duplicate, name, is_open):
    module = optpy.load(ROOT / f"tests/unit/inputs/{name}.ll")
    if is_open:
        open_all(module)
    before, twin = str(module), duplicate(module)
    assert str(twin) == before

    def edited(module):
        for value in module:
            if value.name and not value.name.startswith("llvm.") and value.comdat is None:
                value.name += ".renamed"
        optpy.run(module, "dce,deadargelim,dse,globaldce")
        return str(module)

    after = edited(twin)
    assert str(module) == before != after
    assert edited(module) == after == str(twin) == str(duplicate(twin))


@WAYS
def test_an_edited_module_keeps_its_syntax(duplicate, tmp_path):
    module = optpy.parse("define void @f(i32* %p) {\n  store i32 1, i32* %p\n  ret void\n}\n")
    module["f"].entry.first.set_operand(0, ir.ConstantInt(ir.I32, 2))
    optpy.save(duplicate(module), tmp_path / "out.ll")
    assert "store i32 2, i32* %p" in (tmp_path / "out.ll").read_text()


@WAYS
def test_a_long_and_unfinished_function(duplicate):
    module = ir.Module()
    function = module.add(ir.Function("f", ir.FunctionType(ir.I32, [ir.I32])))
    block, value = function.add_block("entry"), function.arguments[0]
    for _ in range(3000):
        value = block.append(ir.BinaryOp("add", value, value))
    twin = duplicate(module)
    twin["f"].entry.append(ir.Return(twin["f"].entry.last))
    optpy.verify(twin)
    assert block.last is value


@WAYS
def test_a_deeply_nested_constant(duplicate):
    constant = ir.ConstantInt(ir.I8, 1)
    for _ in range(900):
        constant = ir.ConstantAggregate(ir.ArrayType(constant.type, 1), [constant])
    module = ir.Module()
    module.add(ir.GlobalVariable("g", constant.type, constant))
    assert duplicate(module)["g"].initializer is constant


@WAYS
def test_types_and_constants_keep_their_identity(duplicate):
    one, pair = ir.ConstantInt(ir.I32, 1), ir.StructType([ir.I32, ir.I32], is_packed=True)
    for thing in (
        ir.PointerType(1),
        ir.VOID,
        ir.FunctionType(ir.DOUBLE, [ir.VectorType(ir.I8, 4, True)], True),
        ir.TargetType("spirv.Image", [ir.VOID], [1]),
        ir.ConstantAggregate(pair, [one, ir.Poison(ir.I32)]),
        ir.ConstantExpr("inttoptr", ir.PTR, [one]),
        ir.ConstantFloat(ir.FLOAT, 0.1),
        ir.ConstantBytes(b"text"),
        ir.InlineAsm("nop", ""),
    ):
        assert duplicate(thing) is thing
    assert str(ir.PTR) == "ptr"
    assert duplicate(ir.AttributeSet("cold", {"a": "b"})) == ir.AttributeSet("cold", {"a": "b"})


def test_a_deep_copy_shares_named_structs_and_maps_parts():
    module = optpy.parse("%in = type { i8 }\n%out = type { %in }\n@g = external global %out")
    twin, variable = copy.deepcopy((module, module["g"]))
    assert variable is twin["g"] is not module["g"]
    assert variable.value_type is module["g"].value_type
    assert twin.struct_types == module.struct_types


@WAYS
def test_a_part_is_not_copied_alone(duplicate):
    module = optpy.parse("define void @f() { ret void }")
    nodes = [] if duplicate is copy.copy else [ir.MDTuple()]
    for part in (module["f"], module["f"].entry.first, *nodes):
        with pytest.raises(optpy.IRError, match="without its module"):
            duplicate(part)


def test_a_pickle_of_another_version_is_refused():
    load, (_, data) = ir.Module().__reduce__()
    with pytest.raises(optpy.InputError, match=r"optpy 0\.0 pickled"):
        load("0.0", data)


def test_a_copy_of_a_node_is_a_new_node():
    module = optpy.parse('!n = !{!0, !1}\n!0 = !{!"a"}\n!1 = !DIFile(filename: "a", directory: "")')
    nodes = module.named_metadata["n"]
    listed, file = map(copy.copy, nodes)
    listed.set_operand(0, "b")
    file.set("filename", "b")
    nodes += [listed, file]
    for shown in ('!{!"a"}', '!{!"b"}', 'filename: "a"', 'filename: "b"'):
        assert shown in str(module)
