"""What the reader parses once and then reuses."""

import re

import pytest
from support import ROOT

import optpy
from optpy.asm.lexer import STRING, TOKEN
from optpy.asm.read import source_of
from optpy.asm.read.cursor import tokenize
from optpy.asm.write.print_globals import GlobalPrinter


def read_lines(*lines):
    """The instructions, each checked to print from its objects as the line that it came from."""
    body = "\n".join(lines)
    module = optpy.parse(f"""
        %A = type {{ i8, i8 }}
        %B = type {{ i32, i32 }}
        @a = global i64 0
        @b = global i64 0
        define void @f(i32 %x, ptr %p, {{ i8, i32 }} %s) {{
          {body}
          ret void
        }}
    """)
    instructions = module["f"].instructions()[:-1]
    printer = GlobalPrinter(module)
    printer.line_break = "\r "
    assert [f"  {printer.instruction(each)}" for each in instructions] == [
        each._text for each in instructions
    ]
    return instructions


@pytest.mark.parametrize(
    "line",
    [
        "add i32 %x, N",
        "sub i32 -N, %x",
        "store i8 N, ptr %p, align 128",
        "getelementptr [4 x i8], ptr %p, i64 N, i32 -N",
        "call void %p(ptr dereferenceable(8) @a, i64 N, i1 true, double 1.0, i8 7)",
    ],
)
def test_lines_that_differ_in_integer_operands_are_parsed_once(line):
    first, second = read_lines(line.replace("N", "1"), line.replace("N", "64"))
    assert first._form is second._form


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("store i32 N, ptr %p", "%x 7 undef poison -1"),
        ("store i32 N, ptr %p", "7 %x"),
        ("select i1 N, i32 %x, i32 2", "true false poison"),
        ("call void N(ptr N, i32 %x)", "null %p @a"),
        ("fadd double N, 1.0", "2.5 -0.0 0x7FF0000000000001 undef"),
        ("store <4 x i8> N, ptr %p", "zeroinitializer poison"),
    ],
)
def test_a_name_and_any_constant_of_one_word_stand_for_each_other(line, words):
    first, *others = read_lines(*(line.replace("N", word) for word in words.split()))
    assert all(each._form is first._form for each in others)


@pytest.mark.parametrize(
    "line",
    [
        "alloca i8, align N",
        "alloca i8, i32 N, align 256",
        "alloca [N x i8]",
        "load i8, ptr %p, align N",
        "store <2 x i8> <i8 N, i8 0>, ptr %p",
        "call range(i32 0, N) i32 %p(i32 5)",
        "call void %p(ptr align N %p, i32 N)",
        "store i8 N, ptr getelementptr (i8, ptr @a, i64 N)",
    ],
)
def test_other_numbers_are_part_of_the_template(line):
    assert len(read_lines(*(line.replace("N", n) for n in ("2", "4", "1", "64")))) == 4


def test_an_index_into_an_aggregate_is_no_operand():
    fields = read_lines(*(f"extractvalue {{ i8, i32 }} %s, {index}" for index in (0, 1)))
    assert [each.type.bits for each in fields] == [8, 32]


def test_types_and_globals_inside_constants_are_part_of_the_template():
    lines = [
        f"getelementptr %{type}, ptr getelementptr (i8, ptr @{name}, i64 1), i32 %x"
        for type, name in ("Aa", "Ba", "Ab", "Aa")
    ]
    first, _, _, last = read_lines(*lines)
    assert first._form is last._form


def test_a_value_may_be_named_before_its_line():
    module = optpy.parse("""
        declare void @llvm.use(metadata)
        define i32 @f() {
        entry:
          br label %define
        use:
          %early = add i32 %x, %x
          call void @llvm.use(metadata i32 %x)
          ret i32 %early
        define:
          %x = add i32 1, 2
          %late = add i32 %x, 1
          br label %use
        }
    """)
    _, early, call, _, x, late, _ = module["f"].instructions()
    assert x.users() == [early, late]
    assert early.operands == (x, x)
    assert call.arguments[0].metadata is x


def test_splitting_at_punctuation_gives_the_tokens_of_the_lexer():
    for path in (ROOT / "tests/unit/inputs").glob("*.ll"):
        for line in source_of(optpy.load(path)).text.splitlines():
            code = re.sub(f"({STRING})|;.*", r"\1", line)
            assert tokenize(code) == TOKEN.findall(code)


def test_calls_that_differ_in_a_node_share_a_template():
    module = optpy.parse("""
        declare void @llvm.use(metadata, i32, metadata)
        define void @f(i32 %x) {
          call void @llvm.use(metadata !0, i32 %x, metadata !1), !note !0
          call void @llvm.use(metadata !1, i32 %x, metadata !1), !note !1
          call void @llvm.use(metadata !"metadata !9", i32 %x, metadata !0)
          call void @llvm.use(metadata i32 %x, i32 %x, metadata !0)
          ret void
        }
        !0 = !{!"a"}
        !1 = !{!"b"}
    """)
    *calls, _ = module["f"].instructions()
    a, b = (call.get_metadata("note") for call in calls[:2])
    (x,) = module["f"].arguments
    passed = [(call.arguments[0].metadata, call.arguments[2].metadata) for call in calls]
    assert passed == [(a, b), (b, b), ("metadata !9", a), (x, a)]
    assert all(call.arguments[1] is x for call in calls)
    assert calls[0]._form is calls[1]._form


@pytest.mark.parametrize("argument", ["!DIExpression()", '!"old"', "!0", "ptr @g", "i32 5"])
@pytest.mark.parametrize("is_read_by_line", [False, True])
def test_assigning_to_a_metadata_argument_changes_one_call(argument, is_read_by_line):
    calls = "\n".join(f"call void @llvm.use(i32 {n}, metadata {argument})" for n in (1, 1, 2))
    module = optpy.parse(f"""
        @g = global i32 0
        declare void @llvm.use(i32, metadata)
        define void @edited() {{ {calls} ret void }}
        define void @unread() {{ {calls} ret void }}
        !0 = !{{}}
    """)
    if is_read_by_line:
        source_of(module).open_lines(module["edited"], "@llvm.use")
        assert module["edited"]._is_body_text
    module["edited"].instructions()[0].arguments[1].metadata = "new"
    passed = [call.arguments[1].metadata for call in module["llvm.use"].users()]
    assert [each == "new" for each in passed] == [True] + [False] * 5
    assert str(module).count('metadata !"new"') == 1


def test_each_metadata_argument_follows_its_global():
    module = optpy.parse("""
        @old = global i32 0
        @new = global i32 0
        declare void @llvm.use(metadata)
        define void @read() { call void @llvm.use(metadata ptr @old) ret void }
        define void @unread() { call void @llvm.use(metadata ptr @old) ret void }
    """)
    module["read"].instructions()
    module["old"].replace_all_uses_with(module["new"])
    module["old"].erase()
    assert str(module).count("metadata ptr @new") == 2


def test_attribute_sets_are_shared_but_not_taken_for_longer_ones():
    spellings = ["nonnull", "nonnull align 8", "nonnull align 4", '"k"', '"k"="v"', "nonnull"]
    module = optpy.parse(f"declare void @f({', '.join(f'ptr {each}' for each in spellings)})")
    sets = module["f"].attributes.parameters
    assert list(map(repr, sets)) == spellings
    assert sets[0] is sets[-1]


def test_every_node_is_found_among_long_and_short_lines():
    nodes = [f'!{n} = !{{i32 {n}, !"{"x" * (9000 if n % 97 == 0 else 1)}"}}' for n in range(900)]
    listed = ", ".join(f"!{n}" for n in range(900))
    module = optpy.parse("\n".join([f"!all = !{{{listed}}}", *nodes]))
    assert [node.operands[0].value for node in module.named_metadata["all"]] == list(range(900))
    assert len(source_of(module).node_table._samples) > 9
