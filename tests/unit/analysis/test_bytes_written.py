import pytest

import optpy

PATTERN = "call void @llvm.experimental.memset.pattern(ptr %p, {}, i64 {}, i1 false)"
MASKED = (
    "%m = call <4 x i1> @llvm.get.active.lane.mask(i32 0, i32 {1})\n"
    "call void @llvm.masked.store(<4 x {0}> zeroinitializer, ptr %p, <4 x i1> %m)"
)
MATRIX = (
    "call void @llvm.matrix.column.major.store("
    "<4 x {}> zeroinitializer, ptr %p, i64 {}, i1 false, i32 2, i32 2)"
)
ALL_LANES = "<4 x i1> splat (i1 true)"


def overwritten_offsets(write):
    """The offsets at which dse removes a store of one byte that comes before the write."""
    text = "".join(
        f"define void @f{offset}(ptr %p, i32 %n) {{\n%q = getelementptr i8, ptr %p, i64 {offset}\n"
        f"store i8 7, ptr %q\n{write}\nret void\n}}\n"
        for offset in range(20)
    )
    module = optpy.parse(text)
    optpy.run(module, "dse")
    return [offset for offset in range(20) if "store i8 7" not in str(module[f"f{offset}"])]


@pytest.mark.parametrize(
    ("write", "size"),
    [
        ("store i24 1, ptr %p", 3),
        ("store <9 x i1> zeroinitializer, ptr %p", 2),
        ("store <3 x i32> zeroinitializer, ptr %p", 12),
        ("store x86_fp80 zeroinitializer, ptr %p", 10),
        (PATTERN.format("i32 1", 2), 8),
        (PATTERN.format("i24 1", 1), 3),
        (PATTERN.format("i24 1", 2), 0),
        (PATTERN.format("x86_fp80 zeroinitializer", 1), 10),
        (PATTERN.format("<3 x i16> zeroinitializer", 2), 0),
        (MASKED.format("i16", 3), 6),
        (MASKED.format("i16", 9), 8),
        (MASKED.format("i24", 3), 0),
        (MASKED.format("i1", 4), 0),
        (MATRIX.format("i16", 2), 8),
        (MATRIX.format("i16", 3), 0),
        (MATRIX.format("i24", 2), 0),
        (f"call void @llvm.vp.store(<4 x i8> zeroinitializer, ptr %p, {ALL_LANES}, i32 %n)", 0),
        (
            "call void @llvm.experimental.vp.strided.store("
            f"<4 x i8> zeroinitializer, ptr %p, i64 2, {ALL_LANES}, i32 4)",
            0,
        ),
        (
            "call void @llvm.masked.compressstore(<4 x i8> poison, ptr %p, <4 x i1> poison)",
            0,
        ),
        ("call void @llvm.init.trampoline(ptr %p, ptr @f0, ptr null)", 0),
    ],
)
def test_only_bytes_that_are_surely_written_kill_a_store(write, size):
    assert overwritten_offsets(write) == list(range(size))


def test_a_masked_load_may_read_lanes_that_are_spaced_as_in_an_array():
    module = optpy.parse("""
        define <4 x i24> @f(ptr %p, <4 x i1> %m) {
          %q = getelementptr i8, ptr %p, i64 14
          store i8 7, ptr %q
          %v = call <4 x i24> @llvm.masked.load(ptr %p, <4 x i1> %m, <4 x i24> poison)
          store i8 8, ptr %q
          ret <4 x i24> %v
        }""")
    optpy.run(module, "dse")
    assert "store i8 7" in str(module)
