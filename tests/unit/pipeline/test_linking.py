"""`optpy.link`, in every order of its inputs."""

import random
import sys
from itertools import permutations

import pytest

import optpy
from optpy.analysis.globals.conditional_used import conditional_entries
from tests.support import EXAMPLES, essence, run, run_optpy, tool

SOURCES = sorted((EXAMPLES / "whole_program").glob("*.ll"))
USED = '@llvm.used = appending global [1 x ptr] [ptr @record], section "llvm.metadata"\n'
RECORD = "@record = linkonce_odr global i8 0\n"
LIVE, DEAD = "@type = global i8 0\n", "@type = internal global i8 0\n"
DECLARED = "@type = external global i8\n"
ENTRY = "!llvm.used.conditional = !{!0}\n!0 = !{ptr @record, i32 0, !{ptr @type}}\n"
SHARED_DEAD = "@type = linkonce_odr global i8 0\n"
IN_COMDAT = "$record = comdat any\n@record = {} global i8 0, comdat\n"


def links(*texts):
    modules = [optpy.parse(text, name=f"{index}.ll") for index, text in enumerate(texts)]
    before = list(map(str, modules))
    for order in permutations(modules):
        yield optpy.link(order)
    assert list(map(str, modules)) == before


CASES = {
    "declared dependency": (True, RECORD + USED + DECLARED + ENTRY, ""),
    "declaration meets live definition": (True, RECORD + USED + DECLARED + ENTRY, LIVE, ""),
    "declaration meets dead definition": (False, RECORD + USED + DECLARED + ENTRY, SHARED_DEAD, ""),
    "declaration and another's local": (True, RECORD + USED + DECLARED + ENTRY, DEAD),
    "local and another's live": (False, RECORD + USED + DEAD + ENTRY, LIVE),
    "declared target": (False, "@record = external global i8\n" + USED + DEAD + ENTRY, RECORD),
    "same entry": (False, *[RECORD + USED + SHARED_DEAD + ENTRY] * 2),
    "different entries": (True, RECORD + USED + DEAD + ENTRY, RECORD + USED + LIVE + ENTRY),
    "entry on one side": (True, RECORD + USED + DEAD + ENTRY, RECORD + USED, RECORD),
    "held by a declaration": (
        True,
        RECORD + USED + DEAD + ENTRY,
        "@record = external global i8\n" + USED,
    ),
    "entry that lifted nothing": (True, RECORD + DEAD + ENTRY, RECORD + USED),
    "other side does not hold it": (False, RECORD + USED + DEAD + ENTRY, RECORD),
    "held by linkage in a comdat": (
        True,
        IN_COMDAT.format("linkonce_odr") + USED + DEAD + ENTRY,
        IN_COMDAT.format("weak_odr"),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_entries_mean_after_the_link_what_they_meant_before(case):
    stays, *texts = CASES[case]
    for whole in links(*texts):
        assert "null" not in str(whole)
        assert "optpy." not in str(whole)
        optpy.run(whole, "globaldce")
        assert ("record" in whole) == stays


def test_equal_entries_become_one():
    for whole in links(*CASES["same entry"][1:]):
        assert len(conditional_entries(whole)) == 1


def test_local_targets_of_one_name_are_told_apart():
    conditional = "@record = internal global i8 1\n" + USED + DEAD + ENTRY
    for whole in links(conditional, "@record = internal global i8 2\n" + USED):
        optpy.run(whole, "globaldce")
        records = [each for each in whole.variables if each.name.startswith("record")]
        assert [each.initializer.value for each in records] == [2]


def test_a_mark_on_a_declaration_binds_the_calls_of_a_third_module():
    definition = "define i32 @f(i32 %x) {\n ret i32 0\n}"
    caller = "declare i32 @f(i32)\ndefine i32 @main() {\n %r = call i32 @f(i32 7)\n ret i32 %r\n}"
    for whole in links("declare i32 @f(i32 liveoncall)", definition, caller):
        optpy.run(whole, "internalize<preserve-gv=main>,deadargelim")
        assert "@f(i32 7)" in repr(whole["main"])


def test_a_linkonce_definition_waits_for_a_later_user():
    user = "declare void @f()\ndefine void @g() {\n call void @f()\n ret void\n}"
    for whole in links("define linkonce_odr void @f() {\n ret void\n}", user):
        assert not whole["f"].is_declaration


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [
        ("@x = global i8 0", "@x = global i8 1", "'x': symbol multiply defined"),
        ('@"é x" = global i8 0', '@"é x" = global i8 1', "'é x': symbol multiply defined"),
        (
            "$x = comdat any\n@x = weak global i8 0, comdat",
            "$x = comdat nodeduplicate\n@x = weak global i8 0, comdat",
            "COMDATs named 'x'",
        ),
        (
            '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"wchar_size", i32 2}',
            '!llvm.module.flags = !{!0}\n!0 = !{i32 1, !"wchar_size", i32 4}',
            "'wchar_size': IDs have conflicting values",
        ),
    ],
)
def test_a_clash_names_the_two_files_and_no_other(first, second, words):
    texts = {"a.ll": first, "b.ll": second, "other.ll": "@x = external global i8"}
    modules = [optpy.parse(text, name=name) for name, text in texts.items()]
    for order in permutations(modules):
        with pytest.raises(optpy.InputError) as caught:
            optpy.link(order)
        message = str(caught.value)
        assert all(part in message for part in ("a.ll", "b.ll", words))
        assert not any(part in message for part in ("other.ll", "<string>", "llvm-link"))


def test_differing_triples_get_a_warning():
    texts = ['target triple = "x86_64-pc-linux-gnu"', "", 'target triple = "x86_64-pc-linux-musl"']
    with pytest.warns(optpy.OptpyWarning, match="0.ll has .*gnu', and 2.ll has .*musl") as seen:
        optpy.link([optpy.parse(text, name=f"{index}.ll") for index, text in enumerate(texts)])
    assert len(seen) == 1


@pytest.mark.parametrize("inputs", ["a.ll", [7], ["no-such-file.ll"]])
def test_bad_inputs_are_refused(inputs):
    with pytest.raises(optpy.InputError):
        optpy.link(inputs)


def test_without_our_proposals_the_result_is_llvm_links():
    sources = [path for path in SOURCES if path.name != "runtime.ll"]
    theirs = run(tool("llvm-link-22"), "-S", *sources).stdout
    assert essence(run_optpy("-link", *sources).stdout) == essence(theirs)


def test_the_example_shrinks_and_still_runs():
    assert run(sys.executable, EXAMPLES / "whole_program" / "build.py").stdout.splitlines() == [
        "removed: abort circle_area circle_name circle_record circle_type panic",
        "square of side 7: area 49",
    ]


def random_part(rng, names, owned):
    """Each name is absent, declared or defined; used by a root, by another name, or not at all."""
    lines, present = [], [name for name in names if rng.random() < 0.8]
    for name in present:
        linkages = ["external", "extern_weak", "available_externally", "linkonce_odr", "weak_odr"]
        linkage = rng.choice(linkages + [""] * (name in owned))
        if linkage.startswith("extern"):
            lines.append(f"@{name} = {linkage} global ptr")
        else:
            is_grouped = name < "c" and linkage != "available_externally"
            lines += [f"${name} = comdat any"] * is_grouped
            lines.append(f"@{name} = {linkage} global ptr null" + ", comdat" * is_grouped)
    used = [f"ptr @{name}" for name in present if rng.random() < 0.5]
    return "\n".join([*lines, f"@uses = appending global [{len(used)} x ptr] [{', '.join(used)}]"])


@pytest.mark.parametrize("seed", range(60))
def test_linkages_do_not_depend_on_the_order(seed):
    rng = random.Random(seed)
    texts = [random_part(rng, "abcd", owned) for owned in ("ac", "b", "d")]
    results = set()
    for whole in links(*texts):
        optpy.run(whole, "globaldce")
        results.add(frozenset((each.name, each.linkage, each.is_declaration) for each in whole))
    assert len(results) == 1


def test_a_linkonce_definition_replaces_an_available_externally_copy():
    copy = "@x = available_externally global i8 0\n@user = global ptr @x"
    for whole in links("@x = linkonce_odr global i8 0", copy):
        assert whole["x"].linkage == "linkonce_odr"


def test_many_inputs_are_linked_in_groups():
    texts = [
        f"@g{n} = linkonce_odr global ptr @g{n + 1}\n@g{n + 1} = external global ptr"
        for n in range(200)
    ]
    modules = [optpy.parse(text, name=f"{n}.ll") for n, text in enumerate(texts)]
    whole = optpy.link([*modules, optpy.parse("@g0 = external global ptr\n@r = global ptr @g0")])
    assert [each.name for each in whole if each.is_declaration] == ["g200"]
    assert len(whole.variables) == 202
    twins = [optpy.parse("@x = global i8 0", name=name) for name in ("a.ll", "b.ll")]
    with pytest.raises(optpy.InputError, match=r"cannot link a\.ll and b\.ll"):
        optpy.link([*modules[:3], twins[0], *modules[3:], twins[1]])


def test_a_local_symbol_that_assembly_names_and_that_clashes_gets_a_warning():
    local = "@count = internal global i32 0\n@own{0} = internal global ptr @count\n"
    texts = [local.format(0), 'module asm "incl count; incl own1"\n' + local.format(1)]
    with pytest.warns(optpy.OptpyWarning, match="1.ll: module-level assembly .* @count,") as seen:
        optpy.link([optpy.parse(text, name=f"{index}.ll") for index, text in enumerate(texts)])
    assert len(seen) == 1
