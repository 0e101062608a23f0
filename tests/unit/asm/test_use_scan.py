import pytest

import optpy
from optpy.asm.read import source_of
from optpy.ir.use_scan import scan_result_users, scan_users

MODULE = r"""
%shadow = type { i8 }
declare void @take(i32)
declare void @"odd @take("(i32)
declare i1 @llvm.type.test(ptr, metadata)

define internal i32 @f(i32 %a, i32 %ab, i32 %shadow, ptr %described, ptr %callee, i32 %"a b") {
  %slot = alloca %shadow
  call void asm "mov %a, %a", ""()
  %"not %a here" = add i32 %ab, 1
  call i1 @llvm.type.test(ptr null, metadata ptr %described)
  call void %callee(ptr @take)
  tail call void @"odd @take("(i32 %"a b")
  ret i32 %ab
}

define i32 @main() {
  %r = call i32 @f(i32 0, i32 0, i32 0, ptr null, ptr null, i32 0)
  %r2 = add i32 1, 1
  %unrelated = ptrtoint ptr @f to i32
  %sum = add i32 %r2, %unrelated
  call void @take(i32 %r)
  ret i32 %r
}
"""


def seen(users):
    return [(user.opcode, user.callee) for user in users]


def test_a_scan_of_text_shows_what_the_objects_do():
    module = optpy.parse(MODULE, verify=False)
    function = module["f"]
    expected = [
        [],
        [("add", None), ("ret", None)],
        [],
        [],
        [("call", None)],
        [("call", module["odd @take("])],
    ]
    for _ in ("as text", "opened"):
        assert seen(scan_result_users(function)) == [("call", module["take"]), ("ret", None)]
        assert [seen(scan_users(argument)) for argument in function.arguments] == expected
        for each in module.functions:
            each.instructions()


def test_deadargelim_leaves_unread_what_is_plainly_needed():
    module = optpy.parse("""
        define internal i32 @twice(i32 %x) { %r = add i32 %x, %x
          ret i32 %r }
        define void @main(ptr %p) { %r = call i32 @twice(i32 1)
          store i32 %r, ptr %p
          ret void }""")
    assert not optpy.run(module, "deadargelim")
    assert all(function._is_body_text for function in module.functions)


def test_a_block_of_another_function_is_no_use_of_its_namesake():
    module = optpy.parse("""
        define void @g() { br label %x
          x: ret void }
        define ptr @f(i32 %x) { ret ptr blockaddress(@g, %x) }""")
    assert not module["f"].arguments[0].is_used


FORWARDING = """
declare void @take(i32)
define i32 @main() {
  %r = call i32 @outer(i32 1)
  ret i32 %r
}
define internal i32 @outer(i32 %x) {
  CALL
  ret i32 %x
}
define internal void @inner({ i8, i8 } %pair, i32 %needed, i32 %ignored) {
  store volatile { i8, i8 } %pair, ptr null
  store volatile i32 %needed, ptr null
  ret void
}
"""


def test_a_value_that_is_forwarded_to_a_live_one_is_not_parsed():
    text = FORWARDING.replace("CALL", "call void @inner({ i8, i8 } { i8 1, i8 2 }, i32 %x)")
    module = optpy.parse(text.replace(", i32 %ignored", "").replace("ret i32 %x", "ret i32 0"))
    assert not optpy.run(module, "deadargelim")
    assert not source_of(module).partial_bodies
    module = optpy.parse(FORWARDING.replace("CALL", "").replace(", i32 %ignored", ""))
    assert not optpy.run(module, "deadargelim")
    assert not source_of(module).partial_bodies


@pytest.mark.parametrize(
    ("arguments", "stays"),
    [
        ("i32 %x, i32 0)", True),
        ('i32 range(i32 0, 9) 0, i32 "a"="), (" %x)', False),
        ('i32 0, i32 0) [ "deopt"(i32 %x) ]', True),
    ],
)
def test_a_scan_tells_the_parameters_apart(arguments, stays):
    text = FORWARDING.replace("CALL", "call void @inner({ i8, i8 } { i8 1, i8 2 }, " + arguments)
    module = optpy.parse(text.replace("ret i32 %x", "ret i32 0"))
    optpy.run(module, "deadargelim")
    assert len(module["outer"].arguments) == stays


def test_an_input_of_a_bundle_has_no_position():
    module = optpy.parse("""
        define internal void @f(i32 %x, i32 %y) {
          call void @f(i32 0, i32 %y) [ "deopt"(i32 %x) ]
          ret void }""")
    arguments = module["f"].arguments
    assert [user.position for each in arguments for user in scan_users(each)] == [None, 1]


def test_an_argument_whose_only_use_became_poison_is_poisoned_too():
    module = optpy.parse("""
        @taken = global ptr @middle
        define void @last(i32 %ignored) { ret void }
        define internal void @middle(i32 %x) { call void @last(i32 %x)
          ret void }
        define void @main() { call void @middle(i32 1)
          ret void }""")
    optpy.run(module, "deadargelim")
    assert "@middle(i32 poison)" in str(module)


def test_a_function_that_reads_its_variadic_arguments_is_not_parsed():
    module = optpy.parse("""
        define internal void @f(ptr %list, ...) { call void @llvm.va_start.p0(ptr %list)
          ret void }
        define void @main() { call void (ptr, ...) @f(ptr null, i32 1)
          ret void }""")
    assert not optpy.run(module, "deadargelim")
    assert module["f"]._is_body_text and not source_of(module).partial_bodies


def test_a_numbered_argument_is_not_taken_for_a_longer_number():
    lines = "\n".join(f"%{number} = add i32 %{number - 1}, 1" for number in range(4, 13))
    module = optpy.parse(f"define void @f(i32, i32) {{\n%3 = add i32 %0, 1\n{lines}\nret void }}")
    assert [seen(scan_users(each)) for each in module["f"].arguments] == [[("add", None)], []]


PAIR = """
define internal { i8, { i8, i8 } } @pair() { ret { i8, { i8, i8 } } zeroinitializer }
define void @main() {
  %r = call { i8, { i8, i8 } } @pair()
  %first = extractvalue { i8, { i8, i8 } } %r, 0
  %second = extractvalue { i8, { i8, i8 } } %r, 1, 0
  STORES
  ret void
}
"""


@pytest.mark.parametrize(
    ("stored", "type"),
    [
        (["i8 %first", "i8 %second"], None),
        (["{ i8, { i8, i8 } } %r"], None),
        (["i8 %first"], "i8"),
        (["i8 %second"], "{ i8, i8 }"),
    ],
)
def test_a_scan_tells_the_fields_of_a_result_apart(stored, type):
    stores = "\n".join(f"store {each}, ptr null" for each in stored)
    module = optpy.parse(PAIR.replace("STORES", stores))
    if optpy.run(module, "deadargelim"):
        assert str(module["pair"].return_type) == type
    else:
        assert type is None and not source_of(module).partial_bodies


def test_a_result_that_is_used_far_from_its_call_is_live():
    filler = "store volatile i8 0, ptr null\n" * 1000
    module = optpy.parse(PAIR.replace("STORES", f"{filler}store i8 %second, ptr null"))
    optpy.run(module, "deadargelim")
    assert str(module["pair"].return_type) == "{ i8, i8 }"


def test_positions_are_not_counted_far_into_a_long_call():
    types, values = (", ".join([each] * 2000) for each in ("i32", "i32 %x"))
    module = optpy.parse(f"""
        define internal void @wide({types}) {{ ret void }}
        define internal void @f(i32 %x) {{ call void @wide({values})
          ret void }}""")
    positions = [user.position for user in scan_users(module["f"].arguments[0])]
    assert positions[:500] == list(range(500)) and positions[-1] is None
