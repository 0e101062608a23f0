"""`-link` takes archives and objects with embedded bitcode, as llvm-link does."""

import pytest
from support import essence, run, run_optpy, tool

import optpy

SOURCES = {
    "main": "int used(void); int twice(void) { return 1; } int main(void) { return used(); }",
    "a_member_with_a_long_name": "int helper(void); int used(void) { return helper(); }",
    "helper": "int counter; __attribute__((weak)) int helper(void) { return counter++; }",
    "spare": "int spare(void) { return 2; }",
    "twice": "int twice(void) { return 3; }",
}
MEMBERS = ["helper.o", "a_member_with_a_long_name.o", "spare.o"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("objects")
    for name, text in SOURCES.items():
        (folder / f"{name}.c").write_text(text)
    run(tool("clang-22"), "-flto", "-c", *folder.glob("*.c"), cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def in_folder(built, monkeypatch):
    monkeypatch.chdir(built)


def archive(name, *members, flags=()):
    run("rm", "-f", name)
    run(tool("llvm-ar-22"), *flags, "rc", name, *members)
    return name


def definitions(module):
    return sorted((each.name, each.linkage) for each in module if not each.is_declaration)


@pytest.mark.parametrize("flag", ["--format=gnu", "--format=bsd", "--format=darwin", "--thin"])
def test_every_member_is_linked(flag):
    whole = run_optpy("-link", "main.o", archive("lib.a", *MEMBERS, flags=[flag])).stdout
    assert essence(whole) == essence(run_optpy("-link", "main.o", *MEMBERS).stdout)


@pytest.mark.parametrize("rest", [["lib.a"], MEMBERS, MEMBERS[::-1]])
def test_only_needed_takes_what_llvm_link_takes(rest):
    archive("lib.a", *MEMBERS, "twice.o")
    theirs = run(tool("llvm-link-22"), "-S", "-only-needed", "main.o", *rest).stdout
    ours = run_optpy("-link", "-only-needed", "main.o", *rest).stdout
    assert definitions(optpy.parse(ours)) == definitions(optpy.parse(theirs))
    assert ("spare" in ours, "partition" in ours) == (False, False)


def test_a_member_that_is_not_ir():
    run(tool("clang-22"), "-c", "spare.c", "-o", "native.o")
    done = run_optpy("-link", archive("mixed.a", "helper.o", "native.o"), check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("mixed.a(native.o): error: this is an object file")
    assert "-flto" in done.stderr
    assert "@helper" in run_optpy("-link", "-ignore-non-bitcode", "mixed.a").stdout


def test_the_metadata_of_an_rlib_is_skipped():
    run("cp", "spare.c", "lib.rmeta")
    assert "spare" in optpy.link([archive("lib.rlib", "lib.rmeta", "spare.o")])


@pytest.mark.parametrize(
    "flags", ["-fembed-bitcode", "-flto -ffat-lto-objects", "-fembed-bitcode -target arm64-macos"]
)
def test_embedded_bitcode(flags):
    run(tool("clang-22"), *flags.split(), "-c", "spare.c", "-o", "fat.o")
    assert not optpy.load("fat.o")["spare"].is_declaration


@pytest.mark.parametrize(("keep", "complaint"), [(-100, "cut short"), (30, "damaged")])
def test_a_damaged_archive(built, keep, complaint):
    (built / "cut.a").write_bytes((built / archive("lib.a", *MEMBERS)).read_bytes()[:keep])
    with pytest.raises(optpy.ParseError, match=complaint):
        optpy.link(["cut.a"])


def test_messages_name_optpy():
    assert "-link takes" in run_optpy(archive("lib.a", *MEMBERS), check=False).stderr
    done = run_optpy("-link", "lib.a", "-internalize", "-fail-if-changed", check=False)
    assert done.stderr.startswith("optpy: error: the pipeline would change")


def test_a_text_member_is_ir_only_if_it_is_named_so():
    run(tool("clang-22"), "-S", "-emit-llvm", "spare.c")
    archive("text.a", "helper.c", "spare.ll")
    with pytest.raises(optpy.ParseError, match=r"(?s)text.a\(helper.c\).*-ignore-non-bitcode"):
        optpy.link(["text.a"])
    assert definitions(optpy.link(["text.a"], ignore_non_bitcode=True)) == [("spare", "external")]


def test_a_thin_archive_that_lists_another_archive():
    run(tool("ar"), "rcST", "outer.a", archive("inner.a", *MEMBERS))
    assert definitions(optpy.link(["outer.a"])) == definitions(optpy.link(MEMBERS))


def test_full_and_thin_lto_objects_link_together():
    run(tool("clang-22"), "-flto=thin", "-c", "spare.c", "-o", "thin.o")
    for inputs in (["helper.o", "thin.o"], ["thin.o", "helper.o"]):
        whole = optpy.link(inputs)
        assert ("helper" in whole, "spare" in whole) == (True, True)
        assert whole.flag("EnableSplitLTOUnit").is_zero


def test_both_modules_of_a_split_lto_unit_are_linked():
    source = "struct S { virtual int f(); }; int S::f() { return 1; }"
    flags = "-flto=thin -fwhole-program-vtables -c -xc++ - -o split.o".split()
    run(tool("clang-22"), *flags, input=source)
    for given in ("split.o", archive("split.a", "split.o")):
        assert {"_ZN1S1fEv", "_ZTV1S"} <= dict(definitions(optpy.link([given]))).keys()
    with pytest.raises(optpy.ParseError, match=r"several modules.*-link"):
        optpy.load("split.o")
