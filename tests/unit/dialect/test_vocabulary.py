"""Which LLVM a text is for, and the words that may be added to it."""

import pytest

import optpy
from optpy.dialect import Unwritable
from optpy.dialect.text.user_text import UserText
from optpy.dialect.text.vocabulary import Vocabulary, stated_version


def vocabulary(version):
    return Vocabulary(UserText(f'!0 = !{{!"clang version {version}.1.0"}}', version < 15))


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ('!0 = !{!"Debian clang version 14.0.6"}', 14),
        ('!0 = !{!"clang version 17.0.0git"}', 16),
        ('!0 = !{!"Apple clang version 11.0.0 (clang-1100.0.33.17)"}', 8),
        ('!0 = !{!"Apple clang version 13.0.0 (clang-1300.0.29.30)"}', 12),
        ('!0 = !{!"Apple LLVM version 10.0.1 (clang-1001.0.46.4)"}', 6),
        ('!DICompileUnit(producer: "clang LLVM (rustc version 1.48.0)")', 11),
        ('!DICompileUnit(producer: "clang LLVM (rustc version 1.63.0)")', 0),
        ('!DICompileUnit(producer: "Swift version 5.5.2")', 12),
        ('!DICompileUnit(producer: "Swift version 5.4") !{!"clang version 11.0.0"}', 11),
        ('@s = constant [20 x i8] c"clang version 19.1.0" !0 = !{!"clang version 11.0.1"}', 11),
        ('module asm ".ident clang version 19.1.0"', 0),
    ],
)
def test_the_version_of_the_compiler_that_is_named(text, version):
    assert stated_version(text) == version


@pytest.mark.parametrize(
    ("words", "since"),
    [
        ("atomicrmw add seq_cst, align 4", 13),
        ("atomicrmw fmax", 15),
        ("!DIExpression(DW_OP_ne)", 17),
        ("uitofp nneg", 19),
        ("fpext nnan", 20),
        ("memory(errnomem: write)", 21),
    ],
)
def test_a_word_is_refused_before_its_version(words, since):
    assert vocabulary(since).require(words) == words
    with pytest.raises(Unwritable, match=f"needs LLVM {since}"):
        vocabulary(since - 1).require(words)


def test_an_intrinsic_may_be_newer_than_its_family():
    vocabulary(14).require_intrinsic("llvm.memset.p0.i64")
    with pytest.raises(Unwritable, match="needs LLVM 15"):
        vocabulary(14).require_intrinsic("llvm.memset.inline.p0.i64")


@pytest.mark.parametrize("alignment", ["", ", align 8"])
def test_an_edit_does_not_state_the_alignment_that_llvm_22_implies(alignment, tmp_path):
    module = optpy.parse(
        'target triple = "x86_64-unknown-linux-gnu"\n'
        f"define void @f(i128* %p) {{\n  store i128 0, i128* %p{alignment}\n  ret void\n}}\n"
    )
    module.get_function("f").blocks[0].first.is_volatile = True
    optpy.save(module, tmp_path / "out.ll", syntax="input")
    assert f"store volatile i128 0, i128* %p{alignment}\n" in (tmp_path / "out.ll").read_text()
