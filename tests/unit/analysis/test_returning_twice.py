import pytest

import optpy

PROGRAM = """
{declarations}
declare noalias ptr @calloc(i64, i64)
declare void @jump()
declare i32 @personality(...)

define i32 @main(ptr %buffer, ptr %unknown) personality ptr @personality {{
  %p = call ptr @calloc(i64 1, i64 4)
  {call}
  %first = icmp eq i32 %r, 0
  br i1 %first, label %go, label %back
go:
  store i32 7, ptr %p
  call void @jump()
  ret i32 1
back:
  %v = load i32, ptr %p
  ret i32 %v
pad:
  %caught = landingpad i32 cleanup
  ret i32 2
}}
"""
SAVE = "declare i32 @save(ptr) returns_twice\n"
DEFINED = "define i32 @save(ptr %b) returns_twice { ret i32 0 }\n"
CALL = "%r = call i32 @save(ptr %buffer)"
NAMES = (
    "llvm.eh.sjlj.setjmp setjmp _setjmp sigsetjmp __sigsetjmp _setjmpex __setjmp14 vfork "
    r"__vfork14 getcontext savectx \01_setjmp"
)


def keeps_store(declarations, call):
    module = optpy.parse(PROGRAM.format(declarations=declarations, call=call))
    optpy.run(module, "dse")
    return "store i32 7" in str(module)


@pytest.mark.parametrize("name", NAMES.split())
def test_known_names_need_no_attribute(name):
    assert keeps_store(f'declare i32 @"{name}"(ptr)', f'%r = call i32 @"{name}"(ptr %buffer)')


@pytest.mark.parametrize(
    ("declarations", "call"),
    [
        (SAVE, CALL),
        ("declare i32 @save(ptr)", CALL + " returns_twice"),
        ("", "%r = call i32 %unknown(ptr %buffer) returns_twice"),
        (SAVE, "%r = call i32 @save(ptr %buffer, i32 0)"),
        (SAVE, "%r = call addrspace(1) i32 addrspacecast (ptr @save to ptr addrspace(1))()"),
        (SAVE, "%r = invoke i32 @save(ptr %buffer) to label %next unwind label %pad\nnext:"),
        (SAVE + "@slot = global ptr @save", "%r = call i32 %unknown(ptr %buffer)"),
        (DEFINED + "@other = alias i32 (ptr), ptr @save", "%r = call i32 @other(ptr %buffer)"),
        (
            "define i32 @own(ptr %b) { ret i32 0 }\n@setjmp = alias i32 (ptr), ptr @own",
            "%r = call i32 @setjmp(ptr %buffer)",
        ),
        (
            SAVE
            + "define i32 @thunk(ptr %b) {\n%r = musttail call i32 @save(ptr %b)\nret i32 %r }",
            "%r = call i32 @thunk(ptr %buffer)",
        ),
    ],
)
def test_every_way_to_the_callee_counts(declarations, call):
    assert keeps_store(declarations, call)


@pytest.mark.parametrize(
    ("declarations", "call"),
    [
        ("declare i32 @save(ptr)", CALL),
        (SAVE, "%r = call i32 %unknown(ptr %buffer)"),
        ("declare i32 @fork()", "%r = call i32 @fork()"),
    ],
)
def test_other_calls_return_once(declarations, call):
    assert not keeps_store(declarations, call)


def test_memory_may_differ_at_the_second_return_whatever_the_call_claims():
    module = optpy.parse("""
        declare i32 @setjmp(ptr) memory(none)
        define void @f(ptr %p) {
          %v = load i32, ptr %p
          call i32 @setjmp(ptr null)
          store i32 %v, ptr %p
          ret void
        }""")
    optpy.run(module, "dse")
    assert "store i32 %v" in str(module)
