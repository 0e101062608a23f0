"""What LLVM's passes must not lose: marked arguments, and the dependencies of entries."""

import ctypes
import random

import llvmlite.binding as llvm
import pytest

import optpy
from optpy import ir
from optpy.analysis.globals.conditional_used import conditional_entries
from optpy.pipeline.llvm.catalog import LLVMS, LLVMPass
from optpy.pipeline.llvm.live_on_call import LiveOnCallGuard
from tests.support import ROOT

LIT = ROOT / "tests" / "lit" / "llvm-passes"
EDITING = [name for name in LLVMS if not LLVMPass(name).only_prints]
PIPELINES = [
    *EDITING,
    *(f"always-inline,sroa,instcombine,function-attrs,{name},instcombine" for name in EDITING),
    *(",".join(random.Random(seed).choices([*EDITING, "dse", "dce"], k=12)) for seed in range(10)),
]

# Stands between a call and its callee, as a runtime would, and adds up what it finds.
RUNTIME = """
@seen = global i64 0
define void @see_number(i64 %n) {
  %old = load volatile i64, ptr @seen
  %new = add i64 %old, %n
  store volatile i64 %new, ptr @seen
  ret void
}
define void @see_pointer(ptr %this) {
  %inner = load volatile ptr, ptr %this
  %n = load volatile i64, ptr %inner
  call void @see_number(i64 %n)
  ret void
}
define i32 @declared(ptr %this) {
  ret i32 0
}
define i32 @personality(...) {
  ret i32 0
}
define void @_Unwind_Resume(ptr %exception) {
  unreachable
}
"""


def marked_calls():
    return optpy.load(LIT / "Inputs" / "marked-calls.ll")


def watch_calls(module):
    """Show each marked argument to the runtime, just before its call."""
    see = {
        type: module.add(ir.Function(name, ir.FunctionType(ir.VOID, [type])))
        for type, name in ((ir.I64, "see_number"), (ir.PTR, "see_pointer"))
    }
    for function in module.functions:
        for call in function.instructions():
            for index, argument in enumerate(getattr(call, "arguments", ())):
                is_through_table = function.name.startswith("case_becomes_direct")
                is_indirect = is_through_table and isinstance(call.callee, ir.Instruction)
                if call.is_live_on_call(index) or is_indirect:
                    assert not isinstance(argument, ir.Poison)
                    ir.Call(see[argument.type], [argument]).insert_before(call)


def seen_in_each_case(module):
    watch_calls(module)
    program = optpy.link([module, optpy.parse(RUNTIME)])
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    found = {}
    with llvm.create_mcjit_compiler(optpy.to_llvmlite(program), machine) as engine:
        engine.finalize_object()
        seen = ctypes.c_int64.from_address(engine.get_global_value_address("seen"))
        for name in (each.name for each in module.functions if each.name.startswith("case_")):
            seen.value = 0
            ctypes.CFUNCTYPE(ctypes.c_int32)(engine.get_function_address(name))()
            found[name] = seen.value
    return found


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_every_marked_call_finds_its_value(pipeline):
    module = marked_calls()
    cases = [each.name for each in module.functions if each.name.startswith("case_")]
    optpy.run(module, pipeline)
    assert "optpy." not in str(module)
    assert seen_in_each_case(module) == dict.fromkeys(cases, 42)


def test_without_the_guard_the_values_are_lost(monkeypatch):
    monkeypatch.setattr(LiveOnCallGuard, "is_needed", staticmethod(lambda module: False))
    module = marked_calls()
    optpy.run(module, "default<O2>")
    assert "store" not in repr(module["case_direct"])


def test_functions_come_back_as_they_were():
    def headers(module):
        return [(f.name, f.linkage, f.attributes) for f in module.functions]

    module = marked_calls()
    before = headers(module)
    assert optpy.run(module, "instnamer")
    assert headers(module) == before


def test_a_mark_made_in_python_is_honoured():
    module = optpy.parse("""
        define internal void @f(i32 %x) noinline {
          store volatile i32 0, ptr inttoptr (i64 8 to ptr)
          ret void
        }
        define void @g() {
          call void @f(i32 7)
          ret void
        }
    """)
    argument = module["f"].arguments[0]
    argument.attributes = argument.attributes.adding_string("liveoncall")
    optpy.run(module, "default<O2>")
    assert "@f(i32 7)" in repr(module["g"])


def test_a_statepoint_keeps_its_marked_argument():
    module = optpy.parse("""
        declare void @method(ptr) memory(none)
        define void @f() gc "statepoint-example" {
          %this = alloca i64
          store i64 42, ptr %this
          call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0,
            i32 5, ptr elementtype(void (ptr)) @method, i32 1, i32 0, ptr liveoncall %this,
            i32 0, i32 0)
          ret void
        }
    """)
    optpy.run(module, "default<O3>")
    assert "store i64 42, ptr %this" in repr(module["f"])


ODD_DEPENDENCIES = """
$group = comdat any
@record = internal constant i8 0
@unlisted = internal constant i8 0
@far = internal addrspace(1) global i8 0
@local = internal thread_local global i8 0
@common = common global i8 0
@grouped = linkonce_odr global i8 0, comdat($group)
@copy = available_externally constant i8 0
@inner = internal alias i8 (), ptr @abs
@outer = internal alias i8 (), ptr @inner
@llvm.used = appending global [1 x ptr] [ptr @record], section "llvm.metadata"
declare extern_weak void @maybe()
define internal i8 @abs() unnamed_addr {
  ret i8 1
}
define internal i8 @same(ptr liveoncall %this) unnamed_addr {
  ret i8 1
}
define i8 @main() {
  %a = call i8 @outer()
  %b = call i8 @same(ptr @local)
  %sum = add i8 %a, %b
  ret i8 %sum
}
!llvm.used.conditional = !{!0, !1}
!0 = !{ptr @record, i32 0, !{ptr addrspace(1) @far, ptr @local, ptr @common, ptr @grouped}}
!1 = !{ptr @unlisted, i32 1, !{ptr @copy, ptr @outer, ptr @maybe, ptr @abs, ptr @same}}
"""


@pytest.mark.parametrize("name", EDITING)
def test_every_entry_comes_back_whole(name):
    def entries(module):
        return [
            (entry.target.linkage, [(type(each), each.linkage) for each in entry.dependencies])
            for entry in conditional_entries(module)
        ]

    for module in (optpy.load(LIT / "conditional.ll"), optpy.parse(ODD_DEPENDENCIES)):
        before, has_list = entries(module), "llvm.compiler.used" in module
        optpy.run(module, f"{name},instnamer")
        # A whole pipeline ends by dropping the bodies of what is defined elsewhere.
        assert repr(entries(module)).replace("available_externally", "external") == repr(
            before
        ).replace("available_externally", "external")
        assert ("llvm.compiler.used" in module) == has_list
        assert "optpy." not in str(module)


ENTRY = """
@record = internal constant i32 1
@llvm.used = appending global [1 x ptr] [ptr @record], section "llvm.metadata"
!llvm.used.conditional = !{!0}
!0 = !{ptr @record, i32 0, !{ptr @type}}
"""
CALL = "define i32 @main() {\n %r = call i32 @type()\n ret i32 %r\n}\n"
LOST_REFERENCES = {
    "inlined": "define internal i32 @type() alwaysinline { ret i32 1 }\n" + CALL,
    "folded": """@type = internal constant i32 1
        define i1 @main() {\n %r = icmp eq ptr @type, null\n ret i1 %r\n}""",
    "resolved": """@type = internal alias i32 (), ptr @body
        @outer = internal alias i32 (), ptr @type
        define internal i32 @body() { ret i32 1 }\n"""
    + CALL.replace("@type", "@outer"),
    "evaluated": """@type = internal constant i32 1
        @seen = internal global ptr null
        @llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]
          [{i32, ptr, ptr} {i32 65535, ptr @init, ptr null}]
        define internal void @init() {\n store ptr @type, ptr @seen\n ret void\n}""",
    "pure": "define internal i32 @type() memory(none) nounwind willreturn { ret i32 1 }\n"
    + CALL.replace("ret i32 %r", "ret i32 0"),
    "kept by another root only": "define internal i32 @type() alwaysinline { ret i32 1 }\n"
    "@other = global ptr @type\n" + CALL,
}


@pytest.mark.parametrize("text", LOST_REFERENCES.values(), ids=LOST_REFERENCES)
def test_a_dependency_that_was_live_still_holds_its_entry(text):
    module = optpy.parse(ENTRY + text)
    optpy.run(module, "default<O2>")
    module = optpy.parse(str(module))
    optpy.run(module, "internalize<preserve-gv=main>,globaldce")
    assert "record" in module


def test_a_dependency_that_keeps_its_references_can_still_die():
    module = optpy.parse(ENTRY + "define internal i32 @type() { ret i32 1 }\n" + CALL)
    optpy.run(module, "default<O2>,internalize,globaldce")
    assert "record" not in module


@pytest.mark.parametrize(
    "hand_on",
    ["%f = load volatile ptr, ptr @table\n call void %f(ptr %this)", "call void @each(ptr %this)"],
)
def test_a_claim_is_not_believed_above_an_indirect_call_or_a_callback(hand_on):
    module = optpy.parse(f"""
        @table = global ptr @method
        declare void @each(ptr readnone captures(none)) memory(none) nounwind
        define void @method(ptr liveoncall %this) {{ ret void }}
        define void @wrapper(ptr readnone captures(none) %this) noinline
            memory(readwrite, argmem: none) {{
          {hand_on}
          ret void
        }}
        define void @main() {{
          %this = alloca i64
          store i64 42, ptr %this
          call void @wrapper(ptr %this)
          ret void
        }}
    """)
    optpy.run(module, "default<O2>")
    assert "store i64 42" in repr(module["main"])
