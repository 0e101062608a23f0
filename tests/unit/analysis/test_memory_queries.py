import pytest

import optpy
from optpy.analysis import MemoryQueries

TEXT = """
declare void @use(ptr)
define void @f(ptr %p) {
  %slot = alloca i64
  %high = getelementptr i8, ptr %slot, i64 4
  store i64 0, ptr %slot
  store i32 1, ptr %high
  call void @use(ptr %p)
  call void @use(ptr %high)
  %value = load i32, ptr %p
  ret void
}
"""


def test_queries():
    function = optpy.parse(TEXT)["f"]
    slot, high, wide, narrow, before, escape, load, end = function.entry
    memory, given = MemoryQueries(function), function.arguments[0]
    assert memory.alias(wide, narrow) == "partial"
    assert memory.alias(wide, (slot, 1)) == "must"
    assert memory.alias(narrow, (slot, 4)) == memory.alias(load, wide) == "no"
    assert memory.alias(narrow, (slot, None)) != "no"
    assert not memory.may_write(before, wide)
    assert memory.may_write(escape, wide)
    assert memory.may_read(load, (given, 1))
    assert memory.underlying_object(high) is slot
    assert (memory.earliest_escape(slot), memory.earliest_escape(given)) == (escape, slot)
    assert [memory.previous_write(each) for each in (wide, load, end)] == [None, escape, None]
    with pytest.raises(optpy.IRError, match="not an access"):
        memory.alias(slot, wide)
    with pytest.raises(optpy.IRError, match="not a pointer"):
        memory.underlying_object(load)
