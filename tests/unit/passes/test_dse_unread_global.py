"""Writes to an internal variable that nothing reads, when other edits come between."""

import pytest
from support import run_optpy

import optpy

WORDS = "@g = internal global [4 x i32] zeroinitializer"
RECORD = "@g = internal global [2 x { ptr, i64, [8 x i8] }] zeroinitializer"
# With this function first, the uses are followed before the plain rules edit the next one.
FIRST = "define void @first() {\n store i32 1, ptr @g\n ret void\n}"


def at(offset):
    return f"ptr getelementptr (i8, ptr @g, i64 {offset})"


def program(head, body):
    return optpy.parse(f"{head}\ndefine void @f(ptr %q, i64 %n, i1 %c) {{\n{body}\nret void\n}}")


def writes_left(head, body):
    module = program(head, body)
    optpy.run(module, "dse<aggressive>")
    return sum(each.opcode in ("store", "call") for each in module.get("f").instructions())


@pytest.mark.parametrize(
    "body",
    [
        f"call void @llvm.memset.p0.i64(ptr @g, i8 0, i64 16, i1 false)\nstore i32 1, {at(12)}",
        "store i32 0, ptr @g\nstore i8 1, ptr @g",
        f"%p = select i1 %c, ptr @g, {at(4)}\nstore i32 1, ptr %p",
    ],
    ids=["trimmed", "merged", "selected"],
)
def test_a_write_goes_in_any_shape_unless_it_is_read(body):
    assert writes_left(f"{WORDS}\n{FIRST}", body) == 0
    reader = "define i64 @reader() {\n %v = load i64, ptr @g\n ret i64 %v\n}"
    assert writes_left(f"{WORDS}\n{FIRST}\n{reader}", body) == 1


@pytest.mark.parametrize(("offset", "left"), [(0, 1), (8, 0), (16, 0), (24, 1), (32, 0), (20, 1)])
@pytest.mark.parametrize(
    "write", ["store i64 %n, {}", "call void @llvm.memcpy.p0.p0.i64({}, ptr %q, i64 8, i1 false)"]
)
def test_only_a_field_with_a_pointer_is_a_root_for_a_leak_checker(write, offset, left):
    assert writes_left(RECORD, write.format(at(offset))) == left


@pytest.mark.parametrize(("written", "left"), [(0, 0), (4, 0), (70000, 1)])
def test_the_fields_of_a_large_structure_are_told_apart(written, left):
    head = f"""@g = internal global {{ i32, i32, [100000 x i8] }} zeroinitializer
    define i32 @reader() {{\n %v = load i32, {at(70000)}\n ret i32 %v\n}}"""
    assert writes_left(head, f"store i32 1, {at(written)}") == left


@pytest.mark.parametrize(
    ("name", "left"), [("__security_cookie", 1), ("__stack_chk_guard", 1), ("own", 1), ("g", 0)]
)
def test_the_code_generator_reads_a_stack_guard(name, left):
    head = f"""@{name} = internal global i64 0
    !llvm.module.flags = !{{!0}}
    !0 = !{{i32 1, !"stack-protector-guard-symbol", !"own"}}"""
    assert writes_left(head, f"store i64 %n, ptr @{name}") == left


@pytest.mark.parametrize(("bundle", "left"), [("", 1), ('[ "deopt"(ptr @g) ]', 2)])
def test_the_length_of_a_copy_does_not_bound_a_read_through_its_bundle(bundle, left):
    copy = f"call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr @g, i64 4, i1 false) {bundle}"
    assert writes_left(WORDS, f"store i32 1, {at(4)}\n{copy}") == left


RELOAD = """
import optpy
from optpy.ir import Load, Store

@optpy.function_pass("reload")
def reload(function, context):
    stores = [each for each in function.instructions() if isinstance(each, Store)]
    if len(stores) == 2:
        load = Load(stores[0].value.type, stores[0].address)
        load.insert_before(stores[1])
        stores[1].set_operand(Store.VALUE, load)
    return len(stores) == 2
"""


def test_a_load_that_another_pass_adds_keeps_the_store(tmp_path):
    plugin = tmp_path / "reload.py"
    plugin.write_text(RELOAD)
    text = str(program(f"{WORDS}\n{FIRST}", "store i64 %n, ptr @g\nstore i64 %n, ptr %q"))
    passes = "-passes=function(reload,dse<aggressive>)"
    output = run_optpy("-S", "-load-pass-plugin", plugin, passes, input=text).stdout
    assert "load i64, ptr @g" in output
    assert "store i64 %n, ptr @g" in output


READ_IN_MAIN = """
import optpy
from optpy.ir import I64, Builder

@optpy.function_pass("read-in-main")
def read_in_main(function, context):
    if function.name == "main":
        last = function.entry.terminator
        last.value = Builder(last).load(I64, function.module["count"])
"""


@pytest.mark.parametrize("flags", [["-aggressive"], []])
def test_a_load_that_a_plugin_adds_to_a_later_function_keeps_the_store(tmp_path, flags):
    plugin = tmp_path / "read_in_main.py"
    plugin.write_text(READ_IN_MAIN)
    text = """
    @count = internal global i64 0
    define void @first() { store i64 1, ptr @count  ret void }
    define i64 @main() { call void @first()  ret i64 0 }
    """
    passes = "-passes=read-in-main,dse"
    output = run_optpy("-load-pass-plugin", plugin, passes, *flags, input=text).stdout
    assert "load i64, ptr @count" in output
    assert "store i64 1, ptr @count" in output
