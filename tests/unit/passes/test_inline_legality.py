"""One call of `@f` in `@main`, under each attribute and construct that decides about inlining."""

import pytest
from support import run, tool

import optpy

X86 = 'target triple = "x86_64-unknown-linux-gnu"'
TEMPLATE = """
{top}
@g = global i32 0
declare void @use(...)
declare i32 @setjmp(ptr) returns_twice
declare i32 @one(...)
declare i32 @other(...)
define {linkage} void @f({parameters}) {callee} {{
  {body}
  store i32 1, ptr @g
  ret void
}}
define void @main(i32 %n, ptr addrspace(1) %far) {caller} {{
  call {call} {site}
  ret void
}}
"""
DEFAULTS = {"parameters": "i32 %n", "call": "void @f(i32 %n)"}
DEFAULTS |= dict.fromkeys(["top", "linkage", "callee", "body", "caller", "site"], "")
INTERPOSITION = '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"SemanticInterposition", i32 1}'
VECTOR_CALL = "call void (...) @use(<8 x float> zeroinitializer)"
VECTOR_HELPER = "define void @h(<8 x float> %v) alwaysinline { ret void }"
TARGET_CALL = "call i32 @llvm.x86.sse42.crc32.32.32(i32 %n, i32 %n)"


def forced(case):
    return case | {"callee": "alwaysinline " + case.get("callee", "")}


def features(caller, callee, **others):
    both = {"caller": f'"target-features"="{caller}"', "callee": f'"target-features"="{callee}"'}
    return {"top": X86, **both, **others}


SYMMETRIC = [
    *(f"sanitize_{each}" for each in "address thread memory hwaddress memtag type".split()),
    "safestack",
    "shadowcallstack",
    "noprofile",
    '"use-sample-profile"',
    '"sign-return-address"="all"',
    '"denormal-fp-math"="preserve-sign"',
    '"denormal-fp-math-f32"="ieee,positive-zero"',
]
ONE_WAY = ["strictfp", "null_pointer_is_valid", '"no-builtins"', '"no-builtin-memcpy"']
INLINED = [
    {},
    *(
        {"linkage": each}
        for each in ("internal", "linkonce_odr", "weak_odr", "available_externally")
    ),
    {"top": INTERPOSITION, "linkage": "dso_local"},
    *({"caller": each, "callee": each} for each in SYMMETRIC + ONE_WAY),
    *({"caller": each} for each in ONE_WAY),
    {"caller": '"no-builtins"', "callee": '"no-builtin-memcpy"'},
    {"caller": '"denormal-fp-math"="preserve-sign"', "callee": '"denormal-fp-math"="dynamic"'},
    {"callee": '"denormal-fp-math"="ieee,ieee"'},
    features("+avx,+avx2", "+avx"),
    features("+avx", "+avx", body=VECTOR_CALL),
    {"top": X86, "caller": '"target-cpu"="haswell"', "callee": '"target-cpu"="x86-64"'},
    {"callee": 'gc "erlang"'},
    {"callee": "personality ptr @one"},
    {"body": "%slot = alloca [4096 x i8]"},
    {"parameters": "i32 %n, ...", "call": "void (i32, ...) @f(i32 %n, i32 1)"},
    {"parameters": "ptr byval(i32) %p", "call": "void @f(ptr byval(i32) @g)"},
    {"linkage": "internal", "body": "call void (...) @use() noduplicate"},
    {"site": '[ "deopt"(i32 1) ]'},
    {"callee": "alwaysinline", "caller": "noinline optnone"},
    {"callee": "alwaysinline", "linkage": "weak_odr"},
    forced(features("", "+avx")),
    forced(features("+avx,+sse4.2", "+sse4.2,-evex512", body=TARGET_CALL)),
    forced(features("+avx", "", body="call void (...) @use({i64, [2 x i8]} zeroinitializer)")),
    forced(features("+avx", "", top=X86 + VECTOR_HELPER, body="call void @h(<8 x float> poison)")),
    forced({"callee": '"aarch64_pstate_sm_compatible"', "caller": '"aarch64_pstate_sm_enabled"'}),
    forced({"callee": "null_pointer_is_valid"}),
    {"callee": "alwaysinline", "body": "%slot = alloca i8, i32 %n"},
    *(
        {"callee": each}
        for each in ("sspstrong", "noimplicitfloat", "speculative_load_hardening", "cold")
    ),
    {"callee": '"no-jump-tables"="true" "probe-stack"="probe" "stack-probe-size"="64"'},
    {"callee": '"min-legal-vector-width"="512"', "caller": '"min-legal-vector-width"="0"'},
    {"caller": 'mustprogress "no-nans-fp-math"="true" "min-legal-vector-width"="0"'},
]
KEPT = [
    {"linkage": "weak"},
    {"linkage": "linkonce"},
    {"top": INTERPOSITION},
    {"callee": '"loader-replaceable"'},
    {"callee": "noinline"},
    {"callee": "noinline optnone"},
    {"caller": "noinline optnone"},
    {"site": "noinline"},
    {"site": "noinline", "callee": "alwaysinline"},
    {"callee": "presplitcoroutine"},
    {"callee": "presplitcoroutine alwaysinline"},
    {"call": "void @f(i64 1)"},
    {"call": "void @f(i64 1)", "callee": "alwaysinline"},
    {"body": "call void @f(i32 %n)"},
    {"body": "call void @f(i32 %n)", "callee": "alwaysinline"},
    *({side: each} for each in SYMMETRIC for side in ("caller", "callee")),
    *({"callee": each} for each in ONE_WAY),
    features("+avx", "+avx,+avx2"),
    features("-sse2", ""),
    features("+avx", "", body=VECTOR_CALL),
    features("+a,+b", "+a", top=""),
    {"top": X86, "caller": '"target-cpu"="x86-64"', "callee": '"target-cpu"="haswell"'},
    {"top": 'target triple = "aarch64-linux-gnu"', "callee": '"aarch64_new_za"'},
    {"callee": 'gc "erlang"', "caller": 'gc "ocaml"'},
    {"callee": "personality ptr @one", "caller": "personality ptr @other"},
    {"body": "call i32 @setjmp(ptr @g)"},
    {"body": "%slot = alloca i8, i32 %n"},
    {"body": "br label %next\nnext:\n%slot = alloca i8"},
    {"body": "indirectbr ptr blockaddress(@f, %next), [label %next]\nnext:"},
    {"body": "call void (...) @use() noduplicate"},
    {"body": "%slot = alloca i32\ncall void (...) @llvm.localescape(ptr %slot)"},
    {"body": "%slot = alloca [99 x i8]", "caller": '"inline-max-stacksize"="98"'},
    {
        "body": "%slot = alloca [4096 x i8]",
        "site": "\ncall void @main(i32 0, ptr addrspace(1) %far)",
    },
    {"site": '[ "unknown"(i32 1) ]'},
    {
        "parameters": "i32 %n, ...",
        "call": "void (i32, ...) @f(i32 %n)",
        "body": "call void @llvm.va_start.p0(ptr @g)",
    },
    {
        "parameters": "ptr addrspace(1) byval(i32) %p",
        "call": "void @f(ptr addrspace(1) byval(i32) %far)",
    },
]
KEPT_UNLIKE_OPT = [
    {"callee": "nobuiltin"},
    {"linkage": "fastcc"},
    {"callee": "returns_twice"},
    {"top": "declare i32 @vfork()", "body": "call i32 @vfork()"},
    features("+avx2", "+avx"),
    {"callee": "prologue i8 144"},
    {"body": "call void @llvm.eh.return.i64(i64 0, ptr @g)"},
    {"callee": "noinline", "site": "alwaysinline"},
    forced({"linkage": "weak"}),
    forced({"top": INTERPOSITION}),
    forced({"callee": "strictfp"}),
    forced({"callee": '"aarch64_new_za"'}),
    forced({"callee": '"aarch64_pstate_sm_body"'}),
    forced({"caller": '"aarch64_pstate_sm_enabled"'}),
    forced({"body": "call void (...) @use() noduplicate"}),
    forced(features("+avx", "", body=VECTOR_CALL)),
    forced(features("+avx", "", body="call void (...) @use({[1 x <8 x float>]} poison)")),
    forced(features("", "+sse4.2", body=TARGET_CALL)),
]


def text_of(case):
    return TEMPLATE.format(**DEFAULTS | case)


def inlined(text):
    module = optpy.parse(text)
    optpy.run(module, "inline")
    return module


def calls_f(module):
    return module.get("f") in module["main"].referenced_globals()


@pytest.mark.parametrize("case", INLINED, ids=str)
def test_inlined(case):
    assert not calls_f(inlined(text_of(case)))


@pytest.mark.parametrize("case", KEPT + KEPT_UNLIKE_OPT, ids=str)
def test_kept_without_asking_llvm(case):
    module = optpy.parse(text_of(case))
    main = module["main"]
    optpy.run(module, "inline")
    assert module["main"] is main and calls_f(module)


@pytest.mark.parametrize("case", INLINED + KEPT, ids=str)
def test_opt_decides_and_merges_attributes_alike(case):
    text = text_of(case)
    ours = inlined(text)
    opts = optpy.parse(run(tool("opt-22"), "-S", "-passes=inline", input=text).stdout)
    assert calls_f(ours) == calls_f(opts)
    assert ("f" in ours) == ("f" in opts)
    assert ours["main"].attributes == opts["main"].attributes
    assert ours["main"].gc == opts["main"].gc
