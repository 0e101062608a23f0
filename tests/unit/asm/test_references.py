"""The globals that a search finds in the text are those that the parser finds."""

import pytest

import optpy
from optpy.asm.read import source_of
from optpy.ir.use_scan import inline_assembly

MODULE = r"""
%"pair@a" = type { i8 }
$group = comdat any
@a = global i8 0
@b = global i8 0
@"c @a" = global i8 0, section " comdat"
@text = global { [5 x i8], ptr } { [5 x i8] c"@a, }", ptr @b }, section " comdat", comdat($group)
declare void @take(...)
define %"pair@a" @a.b() prefix ptr @b {
  LINES
  ret %"pair@a" zeroinitializer
}
"""


@pytest.mark.parametrize(
    ("lines", "names"),
    [
        ("", []),
        ('store ptr @a, ptr @"c @a"', ["a", "c @a"]),
        ('%"x@a" = alloca i8', []),
        ('%"x@a" = alloca i8\n %"y@a" = load i8, ptr @text', ["text"]),
        ('call void (...) @take(ptr "k"="@a" @text)', ["take", "text"]),
        ('call void asm "@a", "r"(ptr @text)', ["text"]),
        ("%v = insertvalue { ptr } { ptr @a }, ptr null, 0", ["a"]),
    ],
)
def test_strings_name_nothing(lines, names):
    function = optpy.parse(MODULE.replace("LINES", lines))["a.b"]
    for is_text in (True, False):
        assert sorted(each.name for each in function.referenced_globals()) == sorted([*names, "b"])
        assert function._is_body_text == is_text
        function.instructions()


def test_strings_in_the_line_of_a_variable_say_nothing():
    module = optpy.parse(MODULE.replace("LINES", ""))
    assert module["text"].referenced_globals() == [module["b"]]
    assert module["c @a"].referenced_globals() == []
    assert module["text"].comdat.name == "group"
    assert module["c @a"].comdat is None


def test_a_string_that_ends_like_a_comdat_does_not_hide_the_real_one():
    module = optpy.parse("""
        $")" = comdat any
        @live = global i8 0, comdat($")")
        @member = internal global i8 0, section " comdat($", comdat($")")
    """)
    optpy.run(module, "globaldce")
    assert module["member"].comdat.name == ")"


@pytest.mark.parametrize("name", ["rate in %", " %", "%", " "])
def test_the_name_of_a_parameter_may_end_as_it_starts(name):
    module = optpy.parse(f'define void @f(i8 "k"=" %" %"{name}") {{ ret void }}')
    [argument] = module["f"].arguments
    assert (argument.name, argument.attributes.strings) == (name, {"k": " %"})


@pytest.mark.parametrize("code", ["", "nop"])
@pytest.mark.parametrize("before", ["", '%"x" = alloca %"pair@a"\n', '%"an asm " = alloca i8\n'])
def test_assembly_is_found_wherever_its_quotes_stand(before, code):
    module = optpy.parse(
        MODULE.replace("LINES", f'{before}call void asm sideeffect "{code}", ""()')
    )
    assert list(inline_assembly(module)) == [(module["a.b"], code)]


def test_functions_share_the_pieces_of_their_lines():
    text = r"""
%"a, (b" = type { i8 }
define internal { i8, i8 } @NAME(ptr byval(%"a, (b") %"p, %q)", <{ i8, [2 x i8] }> %s, ptr initializes((0, 1), (2, 3)) "k"=") ," %0, ...) section " !dbg !0" {
  unreachable
}
"""  # noqa: E501
    head, _, function = text.lstrip().partition("\n")
    module = optpy.parse("\n".join([head, *(function.replace("NAME", name) for name in "fg")]))
    for each in module.functions:
        assert [argument.name for argument in each.arguments] == ["p, %q)", "s", ""]
        assert str(each.function_type) == "{ i8, i8 } (ptr, <{ i8, [2 x i8] }>, ptr, ...)"
        assert each.arguments[2].attributes.strings == {"k": ") ,"}
        assert (each.section, each.attachments) == (" !dbg !0", ())
    headers = source_of(module).function_headers
    assert (len(headers._prefixes), len(headers._parameters), len(headers._suffixes)) == (1, 3, 1)
