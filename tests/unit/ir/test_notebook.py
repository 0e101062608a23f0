"""What a notebook shows of modules, functions and analyses."""

from xml.etree import ElementTree

import pytest

import optpy
from optpy import analysis

TEXT = """
declare void @declared()
define void @f(i1 %c, ptr %p) {
entry:
  br i1 %c, label %loop, label %"<end>&"
loop:
  %q = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %q
  br i1 %c, label %loop, label %"<end>&"
"<end>&":
  ret void
}
"""
SVG = "{http://www.w3.org/2000/svg}"


def test_a_function_shows_its_blocks_and_edges():
    module = optpy.parse(TEXT)
    picture = ElementTree.fromstring(module["f"]._repr_svg_())
    heights = {each.text: int(each.get("y")) for each in picture.iter(f"{SVG}text")}
    assert heights["entry:"] < heights["loop:"] < heights['"<end>&":'] < heights["ret void"]
    assert len(list(picture.iter(f"{SVG}path"))) == 4
    assert module["declared"]._repr_svg_() is None


def test_an_unfinished_function_has_a_picture():
    function = optpy.parse(TEXT)["f"]
    function.add_block("empty")
    assert "empty:" in function._repr_svg_()


@pytest.mark.parametrize(
    ("build", "shown"),
    [
        (analysis.CFG, '%loop -> %loop, %"<end>&"'),
        (analysis.DominatorTree, "  %entry\n    %loop"),
        (analysis.PostDominatorTree, '  %"<end>&"\n    %'),
        (analysis.LoopInfo, "loop at %loop: %loop"),
        (analysis.Reachability, '%loop reaches %loop, %"<end>&"'),
        (analysis.MemoryQueries, "; object %p"),
    ],
)
def test_an_analysis_shows_its_content(build, shown):
    assert shown in repr(build(optpy.parse(TEXT)["f"]))


def test_only_a_small_module_shows_all_its_text():
    small = optpy.parse(TEXT)
    assert repr(small) == str(small)
    large = optpy.parse("".join(f"define void @f{n}() {{ ret void }}\n" for n in range(1000)))
    assert "functions (1000): @f0, @f1" in repr(large)
    assert len(repr(large)) < 200
    assert "@f999" in str(large)
