"""The order in which LLVM is given a module's parts must change nothing but the time."""

from pathlib import Path

import pytest

from optpy.native import modules, nodes_first
from optpy.native.binding import ParsedModule
from optpy.native.failure import NativeError
from optpy.native.nodes_first import with_nodes_first

TESTS = Path(__file__).parents[2]
WITH_DEBUG_INFO = [
    TESTS / "unit/inputs/debug_info.ll",
    TESTS / "lit/dse/assignment-tracking.ll",
    TESTS / "lit/strip-debug/all.ll",
]
TEXT = b"""; ModuleID = 'm'
source_filename = "m.c"
target triple = "x86_64-unknown-linux-gnu"

define void @f() {
  ret void, !note !0
}

!0 = !{ptr @f, !1}
!1 = !{}
"""


@pytest.fixture(autouse=True)
def any_size(monkeypatch):
    monkeypatch.setattr(nodes_first, "_SMALLEST_BYTES", 0)


@pytest.fixture
def parsed(monkeypatch):
    """The texts that LLVM is given."""
    texts = []
    monkeypatch.setattr(
        modules, "ParsedModule", lambda text: texts.append(text) or ParsedModule(text)
    )
    return texts


def convert(text):
    return next(modules.convert(text, False, True, "text"))


def test_llvm_reads_the_nodes_between_the_target_and_the_code(parsed):
    assert convert(TEXT) == ParsedModule(TEXT).text()
    [text] = parsed
    assert text.index(b"target") < text.index(b"!1 = ") < text.index(b"define")


@pytest.mark.parametrize("path", WITH_DEBUG_INFO, ids=lambda path: path.name)
def test_assignment_ids_stay_attached(path, parsed):
    printed = ParsedModule(path.read_bytes()).text()
    assert b", !DIAssignID !" in printed
    assert convert(printed) == ParsedModule(printed).text()
    assert parsed == [with_nodes_first(printed)]


@pytest.mark.parametrize(
    "ending",
    [
        b"declare void @last()\n",
        b"!named = !{!1}\n",
        b"!2 = distinct  !DIAssignID()\n",
        b"!2 = !{ptr blockaddress(@f, %1)}\n",
        b"!2 = !{ptr addrspace(1) dso_local_equivalent @f}\n",
    ],
)
def test_other_text_stays_as_it_is(ending):
    assert with_nodes_first(TEXT + ending) is None


def test_a_tuple_in_the_code_stays_the_node_that_it_equals():
    text = TEXT.replace(b"!note !0", b"!note !{!2}") + b"!2 = !{!2}\n"
    assert b"!note !0\n}\n\n!0 = distinct !{!0}\n" in convert(text)


@pytest.mark.parametrize("line", [b"!named = !{!1}", b'@data = constant [3 x i8] c"S!{"'])
def test_what_is_no_tuple_in_the_code(line):
    assert with_nodes_first(TEXT.replace(b"\n!0 =", line + b"\n!0 =")) is not None


def test_a_use_list_order_does_not_count_the_constants_in_nodes():
    uses = b"@a = alias i8, ptr @f\nuselistorder ptr @f, { 1, 0 }\n"
    text = TEXT.replace(b"\n!0 = !{ptr @f", uses + b"!0 = !{ptr getelementptr (i8, ptr @f, i8 1)")
    with pytest.raises(NativeError) as failure:
        convert(text)
    assert "only has one use" in failure.value.message


def test_a_string_that_looks_like_the_nodes(parsed):
    text = b'module asm "nop\n!0 = "\n'
    assert convert(text) == ParsedModule(text).text()
    assert parsed[-1] == text


def test_an_error_points_at_the_given_text():
    with pytest.raises(NativeError) as failure:
        convert(TEXT.replace(b"ret void", b"ret vo"))
    assert "<string>:6:7" in failure.value.message


def test_a_few_nodes_after_much_code_stay_last():
    assert with_nodes_first(TEXT.replace(b"  ret", b"  fence acquire\n" * 50 + b"  ret")) is None
