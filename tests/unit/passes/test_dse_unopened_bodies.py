"""dse leaves a body as text if it can have no removable write, and parses it otherwise."""

import pytest

import optpy
from optpy.ir.use_scan import users_by_line

DECLARATIONS = """
declare void @unknown(ptr captures(none))
declare void @reads(ptr) nounwind willreturn memory(argmem: read)
declare void @logs(ptr) nounwind willreturn memory(argmem: write, inaccessiblemem: write)
declare void @fills(ptr captures(none)) nounwind willreturn memory(argmem: write)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define void @defined(ptr captures(none) %p) nounwind willreturn {
  store i8 0, ptr %p
  ret void
}
"""
CONFINED = "nounwind willreturn memory(argmem: write)"


def module_with(line):
    return optpy.parse(f"""{DECLARATIONS}
define void @f(ptr %callee) {{
  %a = alloca i64
  call void @llvm.lifetime.start.p0(ptr %a)
  {line}
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}}""")


def is_removed(line, module):
    return line.partition("(")[0] not in str(module["f"])


@pytest.mark.parametrize("callee", ["@unknown", "@reads", "@logs", "@defined", "%callee"])
def test_a_body_without_a_removable_write_stays_text(callee):
    module = module_with(f"call void {callee}(ptr %a) nounwind willreturn")
    optpy.run(module, "dse")
    assert module["f"]._is_body_text


@pytest.mark.parametrize(
    "line",
    [
        "store i8 0, ptr %a",
        "call void @fills(ptr %a)",
        "call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 8, i1 false)",
        f"call void @unknown(ptr %a) {CONFINED}",
        f"call void %callee(ptr captures(none) %a) {CONFINED}",
        "call void @logs(ptr captures(none) %a) memory(argmem: write)",
    ],
)
def test_each_kind_of_removable_write_is_found(line):
    module = module_with(line)
    optpy.run(module, "dse")
    assert is_removed(line, module)


def test_a_summary_may_make_any_call_removable():
    module = module_with("call void @defined(ptr %a)")
    optpy.run(module, "dse<aggressive>")
    assert is_removed("@defined", module)


def test_an_edit_to_the_callee_counts():
    module = module_with("call void @unknown(ptr %a)")
    module["unknown"].attributes = module["fills"].attributes
    optpy.run(module, "dse")
    assert is_removed("@unknown", module)


def test_an_edit_to_one_line_of_an_unopened_body_counts():
    module = module_with("call void @unknown(ptr %a)")
    (call,) = users_by_line(module["unknown"])
    call.attributes = module["fills"].attributes
    assert module["f"]._is_body_text
    optpy.run(module, "dse")
    assert is_removed("@unknown", module)


TAKEN_UNTIL_MEM2REG = """
define void @first() {
  LINE
  ret void
}
define void @second(ptr %p, ptr %callee) {
  %slot = alloca ptr
  store ptr @marked, ptr %slot
  store i8 1, ptr %p
  call void %callee() nounwind willreturn memory(none)
  store i8 2, ptr %p
  ret void
}
define internal void @marked(ptr "liveoncall" %x) {
  ret void
}
"""


@pytest.mark.parametrize("passes", ["mem2reg,dse", "dce,mem2reg,dse"])
@pytest.mark.parametrize(("line", "stays"), [("alloca i8", False), ("call void @first()", True)])
def test_facts_are_gathered_at_the_first_store_or_call_parsed_or_not(passes, line, stays):
    module = optpy.parse(TAKEN_UNTIL_MEM2REG.replace("LINE", line))
    optpy.run(module, f"function({passes})")
    assert ("store i8 1" in str(module["second"])) == stays
