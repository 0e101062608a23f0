"""`optpy-test --update`. All cases share a few runs, since each run costs a start of lit."""

import re
from pathlib import Path

import pytest
from support import OPTPY, run

from optpy.testing.checks.source import NOTE
from optpy.testing.toolbox import llvm_filecheck

FILECHECKS = ["llvm", "pypi"] if llvm_filecheck() else ["pypi"]
STORES = """\
; What the author said.
define i32 @f(ptr %p, i32 %x) {
  %1 = add i32 %x, 1 ; why
  store i32 0, ptr %p
  store i32 %1, ptr %p
  br label %2
2:
  ret i32 %1
}
"""
DEAD = "@dead = internal global i8 0\n"
PHI_EDGES = range(12)
DEFINITION = "{{^([@$!]|attributes|declare|define)}}"
VERSION_1 = (Path(__file__).parents[1] / "inputs/checks-version-1.ll").read_text()


def case(passes, module, options=""):
    return f"; RUN: optpy -passes={passes} %s | FileCheck %s{options}\n{module}"


# Taking the passes out must fail each of these.
WRITTEN = {
    "stores": case("dse", STORES),
    "crlf": case("dse", STORES).replace("\n", "\r\n"),
    "cr": case("dse", STORES).replace("\n", "\r"),
    "no-last-newline": case("globaldce", DEAD + "@live = global i8 0"),
    "stale": case("dse", "; CHECK: gone\n; COM: CHECK: stays\n" + STORES).replace(
        "; why", "; CHECK-NEXT: gone"
    ),
    "all-removed": case("globaldce", DEAD),
    "removed-global-among-functions": case("globaldce", STORES + DEAD + "@late = global i8 0\n"),
    "removed-function": case(
        "globaldce",
        '@text = global [17 x i8] c"define void @f( x"\n'
        "define internal void @f() { ret void }\ndefine void @g() { ret void }\n",
    ),
    "removed-declaration": case("strip-dead-prototypes", STORES + "declare void @last()\n"),
    "removed-unnamed": case(
        "globaldce", "@0 = private global i8 0\n@a = global i8 1\n@1 = global i8 0\n"
    ),
    "first-argument": case(
        "deadargelim",
        "@g = global i32 0\n"
        "define internal void @f(i32 %a, i32 %b) {\n  store i32 %b, ptr @g\n  ret void\n}\n",
    ),
    "last-argument": case(
        "deadargelim",
        "@g = global i32 0\n"
        "define internal void @f(i32 %a, i32 %b) {\n  store i32 %a, ptr @g\n  ret void\n}\n",
    ),
    "only-linkage": case("internalize", "define void @f()\n{\n  ret void\n}\n"),
    "only-the-end-of-a-line": case("internalize", "$c = comdat any\n@c = global i8 0, comdat\n"),
    "only-attributes": case(
        "deadargelim",
        "define void @f(i32 noundef %x) {\n  ret void\n}\n"
        "define void @g() {\n  call void @f(i32 noundef 1) cold, !a !{}\n  ret void\n}\n",
    ),
    "only-metadata": case(
        "strip-dead-prototypes", "declare void @d()\n!n = !{!0}\n!0 = !{ptr @d}\n"
    ),
    "looks-like-patterns": case(
        "globaldce",
        DEAD + "%T = type { [1 x i8] }\n"
        "@a = global [1 x [1 x [1 x i8]]] [[1 x [1 x i8]] [[1 x i8] [i8 1]]]\n"
        '@s = global [26 x i8] c"{{.*}} [[X]] {[[ ; {{{ %x "\n'
        '@t = global [31 x i8] c"\\52UN: false \\43HECK: x \\45ND. \\43OM: x"\n'
        'define void @"a b[["(ptr %run, i1 %check, i8 %"x, y", i8 %a.b, i8 %a_b, i8 %meta0) {\n'
        "  %define = load %T, ptr %run, !a !{}\n  %T = add i8 %a.b, %a_b\n"
        '  %compare = select i1 %check, i8 %"x, y", i8 %meta0\n  ret void\n}\n',
    ),
    "long-phi": case(
        "globaldce",
        DEAD
        + "define void @f() {\n  ret void\ntop:\n  %p = phi i8 "
        + ", ".join(f"[ %v{min(n, 10)}, %b{n} ]" for n in PHI_EDGES)
        + "\n  ret void\n"
        + "".join(f"b{n}:\n  %v{n} = add i8 1, 1\n  br label %top\n" for n in PHI_EDGES)
        + "}\n",
    ),
    "prefixes": (
        "; RUN: optpy -passes=dse %s | FileCheck %s --check-prefixes=CHECK,P\n"
        "; RUN: optpy -passes=globaldce %s \\\n"
        "; RUN:   | FileCheck --check-prefix CHECK -check-prefix=X %s\n"
        + DEAD
        + STORES
        + "define void @same() {\n  ret void\n}\n"
    ),
    "common": (
        "; RUN: optpy -passes=dse %s | FileCheck %s --check-prefixes=COMMON,A\n"
        "; RUN: optpy -passes=dse,dse %s | FileCheck %s --check-prefixes=COMMON,B\n" + STORES
    ),
    "through-files": (
        "; RUN: mkdir %t && opt -passes=dse %s -o %t/bc\n; RUN: opt -S %t/bc > %t/ll\n"
        "; RUN: FileCheck %s --input-file %t/ll\n" + STORES
    ),
    "remarks-and-module": case("dse -pass-remarks=dse 2>&1", STORES),
    "full-lines": case("dse,globaldce", DEAD + STORES, " --match-full-lines"),
    "scoped": case("dse", STORES.replace(") {", ") cold {"), " --enable-var-scope"),
}
MESSAGE = "; RUN: not optpy %s 2>&1 | FileCheck %s\n@x = global nonsense\n"
UNTOUCHED = {
    "fails": ("FAIL", case("no-such-pass", "; CHECK: old\n")),
    "fails-later": ("FAIL", case("dse", "; RUN: false\n" + STORES)),
    "conflict": ("FAIL", case("dse", case("verify", STORES))),
    "unsteady": ("FAIL", "; RUN: od -An -N8 -tx8 /dev/urandom | FileCheck %s\n"),
    "newer": ("FAIL", case("dse", f"; {NOTE} Format version 3.\n" + STORES)),
    "xfail": ("LEFT_ALONE", case("dse", "; XFAIL: *\n; CHECK: one day\n" + STORES)),
    "no-filecheck": ("LEFT_ALONE", "; RUN: optpy %s\n"),
    "unsupported": ("UNSUPPORTED", case("dse", "; REQUIRES: clang-1\n" + STORES)),
}


def verdicts(*arguments):
    done = run(Path(OPTPY).with_name("optpy-test"), *arguments, check=False)
    found = re.findall(r"^(\w+): \S+ :: (\S+)\.ll \(", done.stdout, re.MULTILINE)
    return {name: verdict for verdict, name in found}, done


def write(folder, texts):
    folder.mkdir()
    for name, text in texts.items():
        (folder / f"{name}.ll").write_bytes(text.encode())
    return folder


def read(folder):
    return {path.stem: path.read_bytes().decode() for path in sorted(folder.iterdir())}


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("update") / "tests", {**WRITTEN, "message": MESSAGE})
    found, done = verdicts("--update", folder)
    assert set(found.values()) == {"UPDATED"}, done.stdout
    assert done.returncode == 0
    return read(folder)


def test_the_style(updated):
    assert updated["stores"].split("\n", 2)[2] == (
        "; What the author said.\n"
        "define i32 @f(ptr %p, i32 %x) {\n"
        f"; CHECK-NOT:   {DEFINITION}\n"
        "; CHECK-LABEL: define i32 @f(\n"
        "; CHECK-SAME:  ptr [[P:%[^ ,]+]], i32 [[X:%[^ ,]+]]) {\n"
        "; CHECK-NEXT:  [[TMP1:%.*]] = add i32 [[X]], 1\n"
        "; CHECK-NEXT:  store i32 [[TMP1]], ptr [[P]], align 4\n"
        "; CHECK-NEXT:  br label %[[BB2:[^ ,]+]]\n"
        "; CHECK-EMPTY:\n"
        "; CHECK-NEXT:  {{^}}[[BB2]]:\n"
        "; CHECK-NEXT:  ret i32 [[TMP1]]\n"
        "; CHECK-NEXT:  }\n" + STORES.split("\n", 2)[2] + f"; CHECK-NOT:   {DEFINITION}\n"
    )
    assert "; CHECK-NOT:   @dead =\n" in updated["all-removed"]
    assert "; CHECK-NOT:   @last(\n" in updated["removed-declaration"]


def test_runs_share_what_they_agree_on(updated):
    labels = re.findall(r"; (\w+)-LABEL: .*(@\w+)", updated["prefixes"])
    assert labels == [("P", "@f"), ("X", "@f"), ("CHECK", "@same")]


def test_the_authors_text_is_kept(updated):
    assert updated["crlf"] == updated["stores"].replace("\n", "\r\n")
    assert updated["cr"] == updated["stores"].replace("\n", "\r")
    assert not updated["no-last-newline"].endswith("\n")
    assert "gone" not in updated["stale"]
    assert "; COM: CHECK: stays\n" in updated["stale"]
    assert "  %1 = add i32 %x, 1\n" in updated["stale"]


def test_a_second_run_changes_nothing_even_elsewhere(updated, tmp_path):
    found, done = verdicts("--update", write(tmp_path / "moved", updated))
    assert found == dict.fromkeys(updated, "PASS"), done.stdout
    assert read(tmp_path / "moved") == updated


@pytest.mark.parametrize("filecheck", FILECHECKS)
def test_it_passes_with_other_names_and_fails_without_the_passes(updated, tmp_path, filecheck):
    renumbered = updated["stores"].replace("%1", "%sum").replace("%2", "%1").replace("\n2:", "\n1:")
    good = {**updated, "renumbered": renumbered.replace("%x", "%y")}
    bad = {f"no-{name}": re.sub(r"-passes=\S+", "", updated[name]) for name in WRITTEN}
    found, done = verdicts("--filecheck", filecheck, write(tmp_path / "tests", {**good, **bad}))
    assert found == {**dict.fromkeys(good, "PASS"), **dict.fromkeys(bad, "FAIL")}, done.stdout


def test_what_cannot_be_updated_is_left_alone(tmp_path):
    texts = {name: text for name, (_, text) in UNTOUCHED.items()}
    folder = write(tmp_path / "tests", {**texts, "good": WRITTEN["stores"]})
    found, done = verdicts("--update", folder)
    assert found == {"good": "UPDATED", **{name: each[0] for name, each in UNTOUCHED.items()}}
    assert done.returncode == 1
    assert "unknown pass 'no-such-pass'" in done.stdout
    assert "share the prefix CHECK" in done.stdout
    assert "are of format version 3" in done.stdout
    assert texts.items() < read(folder).items()


EVERY_KIND = [
    "%T = type { i8 }",
    "@a = global %T zeroinitializer",
    "@0 = global i8 1",
    "@b = alias i8, ptr @a",
    "declare void @c()",
    "declare void @d(i8) nounwind",
    "define void @e(i8 %x) cold { ret void }",
    "define void @f() { ret void }",
    "!g = !{}",
]
ADDITIONS = {
    "global": "@new = global i8 0",
    "alias": "@new = alias i8, ptr inttoptr (i8 1 to ptr)",
    "declaration": "declare void @new()",
    "function": "define void @new() cold { ret void }",
}
# A RUN line, a module, and the places in it where each addition is tried.
GROWING = {
    "every-kind": (case("dse", ""), EVERY_KIND, [0, 2, 4, 5, 6, 7, 9]),
    "full-lines": (case("dse", "", " --match-full-lines"), EVERY_KIND, [0, 6, 7, 9]),
    "empty": (case("dse", ""), [], [0]),
    "declaration": (case("dse", ""), EVERY_KIND[4:5], [0, 1]),
    "function": (case("dse", ""), EVERY_KIND[7:8], [0, 1]),
    "text": (case("dse", "").replace("|", "| grep @ |"), EVERY_KIND[4:5], [0, 1]),
}


@pytest.fixture(scope="module")
def before_growing(tmp_path_factory):
    texts = {
        name: command + "".join(f"; place {n}\n{line}\n" for n, line in enumerate([*lines, ""]))
        for name, (command, lines, _) in GROWING.items()
    }
    folder = write(tmp_path_factory.mktemp("growing") / "tests", texts)
    found, done = verdicts("--update", folder)
    assert set(found.values()) == {"UPDATED"}, done.stdout
    return read(folder)


@pytest.mark.parametrize("filecheck", FILECHECKS)
def test_an_addition_fails_the_test(before_growing, tmp_path, filecheck):
    grown = {
        f"{name}-{kind}-{place}": before_growing[name].replace(f"; place {place}", addition)
        for name, (_, _, places) in GROWING.items()
        for place in places
        for kind, addition in ADDITIONS.items()
    }
    retargeted = before_growing["every-kind"].replace("; place 0", 'target triple = "aarch64"')
    good = {**before_growing, "retargeted": retargeted}
    found, done = verdicts("--filecheck", filecheck, write(tmp_path / "tests", {**good, **grown}))
    assert found == {**dict.fromkeys(good, "PASS"), **dict.fromkeys(grown, "FAIL")}, done.stdout
    assert "optpy: error" not in done.stdout
    assert done.stdout.count("# error: command failed") == len(grown)


@pytest.mark.parametrize("filecheck", FILECHECKS)
def test_checks_of_version_1_pass_and_are_updated(tmp_path, filecheck):
    bare = re.sub(r"; (The checks|(CHECK|BOTH|DSE)[-:]).*\n", "", VERSION_1)
    folder = write(tmp_path / "tests", {"old": VERSION_1, "bare": bare})
    assert verdicts("--filecheck", filecheck, folder / "old.ll")[0] == {"old": "PASS"}
    assert set(verdicts("--filecheck", filecheck, "--update", folder)[0].values()) == {"UPDATED"}
    texts = read(folder)
    assert texts["old"] == texts["bare"]
    assert texts["old"].startswith(f"; {NOTE} Format version 2.\n")
