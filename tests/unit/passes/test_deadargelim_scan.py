"""What deadargelim concludes from the text of a body must be what it concludes from its objects."""

import pytest

import optpy
from optpy.asm.read import use_scan
from tests.unit.passes.misleading_call_graphs import generate


def outcome(module, pipeline):
    return optpy.run(module, pipeline).statistics, str(module)


@pytest.mark.parametrize(
    "pipeline", ["deadargelim,deadargelim", "globaldce,dse,deadargelim<aggressive>"]
)
@pytest.mark.parametrize("seed", range(40))
def test_opening_every_body_first_changes_nothing(seed, pipeline):
    as_text, opened = (optpy.parse(generate(seed)) for _ in range(2))
    for function in opened.functions:
        list(function.instructions())
    assert outcome(as_text, pipeline) == outcome(opened, pipeline)


@pytest.mark.parametrize(
    "use", ["store { i8, i8 } %11, ptr null", "extractvalue { i8, i8 } %11, 0"]
)
def test_the_end_of_a_search_does_not_shorten_a_name(use, monkeypatch):
    text = f"""
        define internal {{ i8, i8 }} @f() {{ ret {{ i8, i8 }} zeroinitializer }}
        define void @main() {{
          %1 = call {{ i8, i8 }} @f()
          {"freeze { i8, i8 } poison " * 10}
          {use}
          ret void }}"""
    printed = str(optpy.parse(text))
    up_to_use = printed.rindex("%11") - printed.rindex("@f(")
    monkeypatch.setattr(use_scan, "_NEARBY", up_to_use + len("%1"))
    module = optpy.parse(text)
    optpy.run(module, "deadargelim")
    assert str(module["f"].return_type) == "void"


def test_a_call_through_another_type_is_remembered_once_it_is_erased():
    module = optpy.parse("""
        define void @last(i32 %ignored) { ret void }
        define internal i32 @f(i32 %x) memory(none) nounwind willreturn {
          call void @last(i32 %x)
          ret i32 0 }
        define internal void @drop(i32 %dead) {
          call i64 @f(i32 %dead) memory(none) nounwind willreturn
          ret void }
        define i32 @main() {
          %r = call i32 @f(i32 1)
          call void @drop(i32 2)
          ret i32 %r }""")
    optpy.run(module, "deadargelim<aggressive>")
    assert "call i32 @f(i32 poison)" in str(module)
