"""Faults that `make fuzz` has found."""

import pytest

import optpy


@pytest.mark.parametrize("key", ["a\\x", "a\\", "\\ 1", "a\\-1"])
def test_the_key_of_an_attribute_may_hold_a_backslash_that_llvm_prints_bare(key):
    escaped = key.replace("\\", "\\5C")
    module = optpy.parse(f"""
        define internal i32 @f(i32 %dead, i32 "{escaped}" %x) "{escaped}" {{
          ret i32 %x
        }}
        define i32 @g() {{
          %r = call i32 @f(i32 1, i32 2)
          ret i32 %r
        }}
    """)
    assert key in module.get_function("f").attributes.function.strings
    assert optpy.run(module, "deadargelim")
    assert f'@f(i32 "{key}" %x)' in str(module)
