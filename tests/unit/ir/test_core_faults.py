"""Odd programs and edits that the IR, its reader and globaldce once got wrong."""

import pytest

import optpy
from optpy import ir
from optpy.asm.read.node_table import NodeTable
from optpy.cli.speculation.assume_canonical import guess_canonical


def stripped(text):
    module = optpy.parse(text)
    optpy.run(module, "globaldce")
    return str(module)


def count_calls(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)

    def counted(*arguments):
        calls.append(None)
        return original(*arguments)

    monkeypatch.setattr(owner, name, counted)
    return calls


def test_a_string_before_the_name_of_a_function_may_hold_that_name():
    assert "@unwinder(...)" in stripped("""
        %"pair@f" = type { i32 }
        declare i32 @unwinder(...)
        define %"pair@f" @f() section "a" gc "b@c" personality ptr @unwinder {
          ret %"pair@f" zeroinitializer
        }
    """)


def test_a_metadata_argument_that_is_an_expression_over_a_dead_global_becomes_poison():
    assert "metadata ptr poison" in stripped("""
        @dead = internal global i32 0
        define i1 @f(ptr %p) {
          %t = call i1 @llvm.type.test(ptr %p, metadata ptr getelementptr (i8, ptr @dead, i64 1))
          ret i1 %t
        }
    """)


def test_a_list_of_dead_globals_is_rewritten_once(monkeypatch):
    names = [f"@g{index}" for index in range(50)]
    text = "".join(f"{name} = internal global i8 0\n" for name in names)
    text += f"@live = global i8 0\n!n = !{{!0}}\n!0 = !{{ptr {', ptr '.join(names)}, ptr @live}}"
    rewrites = count_calls(monkeypatch, ir.MDNode, "_assign")
    assert f"!0 = distinct !{{{'null, ' * 50}ptr @live}}" in stripped(text)
    assert len(rewrites) == 1


def test_a_node_follows_a_replacement_that_comes_after_an_erasure():
    module = optpy.parse("""
        @a = global i8 0
        @b = global i8 0
        @c = global i8 0
        !n = !{!0}
        !0 = !{ptr @a, ptr @b, [2 x ptr] [ptr @a, ptr @b]}
    """)
    module["a"].erase()
    module["b"].replace_all_uses_with(module["c"])
    assert module.named_metadata["n"][0].operands == (None, module["c"], None)


def test_a_vtable_is_rewritten_once(monkeypatch):
    names = [f"@f{index}" for index in range(50)]
    text = "".join(f"define internal void {name}() {{ ret void }}\n" for name in names)
    text += f"""
        @table = constant [50 x ptr] [ptr {", ptr ".join(names)}], !type !0, !vcall_visibility !1
        !llvm.module.flags = !{{!2}}
        !0 = !{{i64 0, !"class"}}
        !1 = !{{i64 2}}
        !2 = !{{i32 1, !"Virtual Function Elim", i32 1}}
    """
    rewrites = count_calls(monkeypatch, ir.ConstantAggregate, "with_operands")
    assert "[50 x ptr] zeroinitializer" in stripped(text)
    assert len(rewrites) == 1


def test_nodes_are_found_around_long_lines():
    lines = [f'!{n} = !{{!"{"x" * (9000 if n % 50 == 0 else 20)}"}}' for n in range(201)]
    text = "\n" + "\n".join(lines) + "\n"
    table = NodeTable(text, 1)
    assert [text[slice(*table.span(n))] for n in range(201)] == lines


def test_a_global_cannot_be_replaced_by_an_expression_over_itself():
    module = optpy.parse("@a = global i8 0\n@b = global ptr @a")
    operands = [module["a"], ir.ConstantInt(ir.I64, 1)]
    after = ir.ConstantExpr("getelementptr", ir.PTR, operands, source_type=ir.I8)
    with pytest.raises(optpy.IRError, match="contains it"):
        module["a"].replace_all_uses_with(after)


def test_a_block_cannot_be_added_after_one_of_another_function():
    module = optpy.parse("define void @f() { ret void }\ndefine void @g() { ret void }")
    with pytest.raises(optpy.IRError, match="not a block of @f"):
        module["f"].add_block(after=module["g"].entry)


def test_text_with_a_gap_among_its_attribute_groups_is_renumbered_in_the_guess():
    def text(number):
        return (
            f"; ModuleID = 'a'\ndeclare void @f() #0\ndeclare void @g() #{number}\n"
            f"\nattributes #0 = {{ cold }}\nattributes #{number} = {{ hot }}\n"
        )

    assert guess_canonical(text(2)) == guess_canonical(text(1)) == text(1)


def test_a_missing_folder_does_not_become_the_output_file(tmp_path):
    with pytest.raises(optpy.OutputError):
        optpy.save(optpy.parse(""), f"{tmp_path}/missing/")
    assert not list(tmp_path.iterdir())


def test_a_generic_debug_node_loses_a_dead_global():
    assert "operands: {null, null}" in stripped("""
        @dead = internal global i8 0
        !n = !{!0}
        !0 = !GenericDINode(tag: 3, operands: {ptr @dead, null})
    """)


def test_a_virtual_call_with_a_negative_offset_keeps_the_whole_vtable():
    assert "[ptr @f, ptr @g]" in stripped("""
        @table = constant [2 x ptr] [ptr @f, ptr @g], !type !0, !vcall_visibility !1
        define internal void @f() { ret void }
        define internal void @g() { ret void }
        define void @main(ptr %p) {
          call {ptr, i1} @llvm.type.checked.load(ptr %p, i32 -8, metadata !"class")
          ret void
        }
        !llvm.module.flags = !{!2}
        !0 = !{i64 8, !"class"}
        !1 = !{i64 2}
        !2 = !{i32 1, !"Virtual Function Elim", i32 1}
    """)
