"""The walk after a write's publication is bounded, so that many writes take linear time."""

import pytest

import optpy


@pytest.mark.parametrize(("length", "stays"), [(400, False), (600, True)])
def test_a_published_write_stays_if_its_end_is_far(length: int, stays: bool) -> None:
    tail = "\n".join(f"%v{index} = add i32 %x, {index}" for index in range(length))
    module = optpy.parse(f"""
        @slot = global ptr null
        declare void @fence() nounwind
        define void @f(i32 %x) {{
          %a = alloca i32
          store i32 77, ptr %a
          call void @fence()
          store atomic ptr %a, ptr @slot monotonic, align 8
          {tail}
          ret void
        }}
    """)
    optpy.run(module, "dse")
    assert ("store i32 77" in str(module)) == stays


@pytest.mark.parametrize("escapes_first", [False, True])
def test_an_object_with_many_uses_is_published_only_after_a_capture(escapes_first: bool) -> None:
    loads = "\n".join(f"%v{index} = load i32, ptr %a" for index in range(150))
    module = optpy.parse(f"""
        declare void @fence() nounwind
        declare void @use(ptr) nounwind
        define void @f() {{
          %a = alloca i32
          {"call void @use(ptr %a)" * escapes_first}
          store i32 77, ptr %a
          tail call void @fence()
          tail call void @fence()
          store i32 1, ptr %a
          call void @use(ptr %a)
          {loads}
          ret void
        }}
    """)
    optpy.run(module, "dse")
    assert ("store i32 77" in str(module)) == escapes_first


@pytest.mark.parametrize(("loads", "calls"), [(400, 1), (600, 2)])
def test_a_call_is_not_taken_to_repeat_one_that_is_far(loads: int, calls: int) -> None:
    between = "\n".join(f"%v{index} = load i32, ptr %p" for index in range(loads))
    module = optpy.parse(f"""
        declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)
        define void @f(ptr %p) {{
          call void @fill(ptr %p)
          {between}
          call void @fill(ptr %p)
          ret void
        }}
    """)
    optpy.run(module, "dse")
    assert str(module).count("call void @fill") == calls
