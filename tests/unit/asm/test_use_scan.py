import optpy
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
