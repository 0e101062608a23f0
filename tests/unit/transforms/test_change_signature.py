import pytest

import optpy
from optpy.errors import IRError
from optpy.ir import I8, I32, I64, Cast, ConstantInt
from optpy.transforms.signature import NewArgument, change_signature
from tests.unit.passes.test_linear_growth import calls_made

MODULE = """
define internal { i32, i8 } @f(i8 signext %a, i32 %b, ptr nonnull %unused, ...) {
  %half = insertvalue { i32, i8 } poison, i32 %b, 0
  %both = insertvalue { i32, i8 } %half, i8 %a, 1
  ret { i32, i8 } %both
}

define i8 @main(i32 %n) {
  %r = call { i32, i8 } (i8, i32, ptr, ...) @f(i8 signext 1, i32 %n, ptr null, i64 inreg 9)
  %second = extractvalue { i32, i8 } %r, 1
  ret i8 %second
}

!named = !{!0}
!0 = !{ptr @f}
"""


def verified(module):
    optpy.run(module, "verify")
    return str(module)


def test_arguments_move_with_their_attributes():
    module = optpy.parse(MODULE)
    function = module["f"]
    a, b, _ = function.arguments
    change_signature(function, [b, a])
    text = verified(module)
    assert "@f(i32 %b, i8 signext %a, ...)" in text
    assert "@f(i32 %n, i8 signext 1, i64 inreg 9)" in text
    assert "!0 = !{ptr @f}" in text
    assert module["f"] is function
    assert function.arguments == (b, a)


def test_new_arguments_get_a_value_at_each_call():
    def widened(call):
        wide = Cast("zext", call.arguments[1], I64, name="wide")
        wide.insert_before(call)
        return wide

    module = optpy.parse(MODULE)
    function = module["f"]
    depth = NewArgument(I32, ConstantInt(I32, 7), "depth")
    listed = [depth, *function.arguments, NewArgument(I64, widened)]
    change_signature(function, listed, drop_variadic=True)
    text = verified(module)
    assert "@f(i32 %depth, i8 signext %a, i32 %b, ptr nonnull %unused, i64 %0) {" in text
    assert "@f(i32 7, i8 signext 1, i32 %n, ptr null, i64 %wide)" in text


def test_a_result_is_narrowed_to_the_fields_in_use():
    module = optpy.parse(MODULE)
    change_signature(module["f"], results=[1])
    text = verified(module)
    assert "define internal i8 @f(" in text
    assert "%oldret = insertvalue { i32, i8 } poison, i8 %r, 1" in text


def test_no_change_is_no_edit_even_of_a_public_function():
    module = optpy.parse(MODULE)
    function = module["main"]
    change_signature(function, function.arguments, results=[0], drop_variadic=True)
    assert function.revision == 0


@pytest.mark.parametrize(
    ("old", "new", "request_for", "complaint"),
    [
        ("", "", lambda a, b, c: {"arguments": [a, c]}, "%b is still used"),
        ("", "", lambda a, b, c: {"arguments": [a, b, b]}, "listed twice"),
        ("", "", lambda a, b, c: {"arguments": [a, b, I32]}, "not one of its arguments"),
        ("", "", lambda a, b, c: {"results": [0]}, "result is still used by `%second"),
        ("", "", lambda a, b, c: {"results": [1, 0]}, "must ascend"),
        ("", "", lambda a, b, c: {"results": [2]}, "lie below 2"),
        (
            "",
            "",
            lambda a, b, c: {"arguments": [a, b, NewArgument(I32, ConstantInt(I8, 0))]},
            "not of type i32",
        ),
        ("internal", "weak", lambda a, b, c: {"arguments": [a, b]}, "linkage is weak"),
        ("ptr null", "ptr @f", lambda a, b, c: {"arguments": [a, b]}, "address is taken"),
        ("nonnull", "liveoncall", lambda a, b, c: {"arguments": [a, b]}, "marked liveoncall"),
        ("ptr null", "ptr liveoncall null", lambda a, b, c: {"arguments": [a, b]}, "liveoncall"),
        ("inreg", "liveoncall", lambda a, b, c: {"drop_variadic": True}, "marked liveoncall"),
    ],
)
def test_a_refusal_leaves_the_module_as_it_was(old, new, request_for, complaint):
    module = optpy.parse(MODULE.replace(old, new))
    before = str(module)
    with pytest.raises(IRError, match=complaint):
        change_signature(module["f"], **request_for(*module["f"].arguments))
    assert str(module) == before


def test_sret_stays_in_one_of_the_first_two_places():
    module = optpy.parse("define internal void @f(ptr sret(i8) %r, i8 %a, i8 %b) { ret void }")
    result, a, b = module["f"].arguments
    with pytest.raises(IRError, match="sret"):
        change_signature(module["f"], [a, b, result])


def test_vector_variants_of_the_old_signature_are_forgotten():
    module = optpy.parse("""
        declare void @wide(<2 x i32>)
        define internal void @f(i32 %a) { ret void }
        define void @main() {
          call void @f(i32 1) "vector-function-abi-variant"="_ZGV_LLVM_N2v_f(wide)"
          ret void }""")
    change_signature(module["f"], [])
    assert "_ZGV" not in verified(module)


def test_a_new_argument_cannot_be_one_that_is_dropped():
    module = optpy.parse("define internal void @f(i32 %a) { call void @f(i32 1) ret void }")
    (old,) = module["f"].arguments
    with pytest.raises(IRError, match="still needs %a"):
        change_signature(module["f"], [NewArgument(I32, lambda call: old)])


def test_changing_every_function_is_linear():
    def cost(size):
        module = optpy.parse(
            "".join(f"define internal void @f{n}(i8 %a) {{ ret void }}\n" for n in range(size))
        )
        return calls_made(lambda: [change_signature(each, []) for each in module.functions])

    assert cost(200) < 5 * cost(50)


def test_a_later_change_sees_the_module_level_assembly_of_its_time():
    module = optpy.parse("define internal void @f(i8 %a, i8 %b) { ret void }")
    change_signature(module["f"], module["f"].arguments[1:])
    module.inline_asm = "jmp f"
    with pytest.raises(IRError, match="named by module-level assembly"):
        change_signature(module["f"], [])
    module.inline_asm = ""
    change_signature(module["f"], [])
    assert "@f()" in verified(module)
