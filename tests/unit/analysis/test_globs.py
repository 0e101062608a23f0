import fnmatch
import itertools

import pytest

from optpy.analysis.globals.globs import Glob, GlobError


def words(letters, longest):
    lengths = range(longest + 1)
    return ["".join(word) for n in lengths for word in itertools.product(letters, repeat=n)]


def test_short_patterns_agree_with_fnmatch():
    for pattern in words(["a", "b", "*", "?", "[!a]"], 4):
        glob = Glob(pattern)
        for name in words("ab", 4):
            assert glob.matches(name) == fnmatch.fnmatchcase(name, pattern), (pattern, name)


@pytest.mark.parametrize(
    ("pattern", "matching", "other"),
    [
        (r"a\*", "a*", "ab"),
        ("[^a-c]", "d", "b"),
        ("[]x]", "]", "y"),
        ("[a-]", "-", "b"),
        ("{a}", "{a}", "a"),
        ("caf??", "café", "cafe"),
    ],
)
def test_llvms_own_rules(pattern, matching, other):
    assert Glob(pattern).matches(matching)
    assert not Glob(pattern).matches(other)


@pytest.mark.parametrize("pattern", ["[a", "[]", "[z-a]", "a\\"])
def test_malformed_patterns_are_refused(pattern):
    with pytest.raises(GlobError):
        Glob(pattern)
