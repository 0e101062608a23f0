import pytest

import optpy
from optpy.analysis.calls.live_on_call import LiveOnCallReach, module_has_marks

MARKED = 'define internal void @marked(ptr "liveoncall" %p) { ret void }\n'
VISIBLE = MARKED.replace("internal ", "")
TAKEN = MARKED + "@table = global ptr @marked\n"
PLAIN = "define internal void @plain(ptr %p) { ret void }\n"


@pytest.mark.parametrize(
    ("rest", "call", "reaches"),
    [
        (MARKED, "void @marked(ptr %p)", True),
        (MARKED, "i32 @marked(ptr %p, i32 1)", True),
        (MARKED + "@a = internal alias void (ptr), ptr @marked", "void @a(ptr %p)", True),
        (MARKED + PLAIN, "void @plain(ptr %p)", False),
        (PLAIN, 'void @plain(ptr "liveoncall" %p)', True),
        (MARKED, "void %p(ptr %p)", False),
        (VISIBLE, "void %p(ptr %p)", True),
        (MARKED + "@a = alias void (ptr), ptr @marked", "void %p(ptr %p)", True),
        (TAKEN, "void %p(ptr %p)", True),
        (TAKEN + PLAIN, "void @plain(ptr %p)", False),
        (TAKEN + PLAIN.replace("internal", "weak"), "void @plain(ptr %p)", True),
        (TAKEN + "declare void @d(ptr) memory(none)", "void @d(ptr %p)", True),
        (VISIBLE + "declare void @d(ptr) memory(none)", "void @d(ptr %p)", False),
        (TAKEN + "declare void @d(ptr) nocallback", "void @d(ptr %p)", False),
        (TAKEN + "declare void @free(ptr)", "void @free(ptr %p)", False),
        (TAKEN, "void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 false)", False),
        (TAKEN, 'void asm "", "r"(ptr %p)', True),
    ],
)
def test_reach_passes_through_callers(rest, call, reaches):
    module = optpy.parse(f"""{rest}
        define internal void @inner(ptr %p) memory(none) {{
          call {call}
          ret void
        }}
        define internal void @outer(ptr %p) memory(none) {{
          call void @inner(ptr %p)
          call void @outer(ptr %p)
          ret void
        }}""")
    reach = LiveOnCallReach(module)
    assert (module["outer"] in reach.functions) == reaches
    assert (module["outer"].entry.first in reach.calls) == reaches


def test_a_module_without_marks_stays_unopened():
    module = optpy.parse(PLAIN)
    module["plain"].linkage = "external"
    assert not LiveOnCallReach(module).functions
    assert module["plain"]._is_body_text


def test_a_mark_that_an_edit_adds_counts():
    module = optpy.parse(PLAIN + "define void @f() {\ncall void @plain(ptr null)\nret void\n}")
    assert not module_has_marks(module)
    call = module["f"].entry.first
    marked = call.attributes.parameter(0).adding_string("liveoncall")
    call.attributes = call.attributes.with_parameter(0, marked)
    assert list(LiveOnCallReach(module).functions) == [module["f"]]


def test_a_query_sees_a_chain_of_calls_that_an_edit_has_made():
    module = optpy.parse("""
        declare void @marked(ptr liveoncall) memory(none)
        declare void @plain(ptr) memory(none)
        define void @wrapper(ptr %p) memory(none) {
          call void @plain(ptr %p)
          ret void
        }
        define void @main(ptr %p) {
          call void @wrapper(ptr %p)
          ret void
        }
    """)
    call = module["main"].instructions()[0]
    assert not optpy.analysis.may_read_memory(call)
    module["plain"].replace_all_uses_with(module["marked"])
    assert optpy.analysis.may_read_memory(call)
