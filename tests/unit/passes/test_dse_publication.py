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
