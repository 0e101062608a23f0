import gc
import weakref

import pytest

import optpy
from optpy.analysis.calls.memory_access import llvm_sees_access, may_read_memory, may_write_memory

DECLARATIONS = """
declare void @unknown(ptr)
declare void @pure(ptr) memory(none)
declare void @reads_argument(ptr) memory(argmem: read)
declare void @resolved(ptr "liveoncall") memory(none)
define void @wrapper(ptr %p) memory(none) {
  call void @resolved(ptr %p)
  ret void
}
"""


def instruction(line):
    text = f"{DECLARATIONS}define void @f(ptr %p) {{\n{line}\nret void\n}}"
    return optpy.parse(text)["f"].entry.first


@pytest.mark.parametrize(
    ("line", "access"),
    [
        ("alloca i8", ""),
        ("load i8, ptr %p", "r"),
        ("load atomic i8, ptr %p unordered, align 1", "r"),
        ("load volatile i8, ptr %p", "rw"),
        ("store i8 0, ptr %p", "w"),
        ("store atomic i8 0, ptr %p monotonic, align 1", "rw"),
        ("fence acquire", "rw"),
        ("va_arg ptr %p, i32", "rw"),
        ("atomicrmw add ptr %p, i8 1 monotonic", "rw"),
        ("call void @unknown(ptr %p)", "rw"),
        ("call void @unknown(ptr %p) memory(write)", "w"),
        ("call void %p() memory(inaccessiblemem: read)", "r"),
        ("call void @pure(ptr %p)", ""),
        ("call void @reads_argument(ptr %p)", "r"),
        ("call void @reads_argument(ptr %p) memory(read, argmem: none)", ""),
        ('call void @pure(ptr %p) [ "deopt"() ]', "r"),
        ('call void @pure(ptr %p) [ "anything"() ]', "rw"),
        ('call void @pure(ptr %p) memory(none) [ "anything"() ]', ""),
        ('call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]', "w"),
        ("call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 false)", "w"),
        ("call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 true)", "rw"),
        ("call void @llvm.experimental.memset.pattern(ptr %p, i8 0, i64 1, i1 false)", "w"),
        ("call void @llvm.experimental.memset.pattern(ptr %p, i8 0, i64 1, i1 true)", "rw"),
        ("call void @pure(ptr byval(i8) %p)", "r"),
        ("call void @wrapper(ptr %p)", "r"),
        ('call void @pure(ptr "liveoncall" %p)', "r"),
        ("call void @resolved(ptr %p) memory(none)", "r"),
    ],
)
def test_reads_and_writes(line, access):
    found = instruction(line)
    assert "r" * may_read_memory(found) + "w" * may_write_memory(found) == access


def test_llvm_ignores_the_mark():
    assert not llvm_sees_access(instruction("call void @resolved(ptr %p)"))


def test_asking_keeps_no_module_alive():
    call = instruction("call void @wrapper(ptr %p)")
    assert may_read_memory(call)
    module = weakref.ref(call.function.module)
    del call
    gc.collect()
    assert module() is None
