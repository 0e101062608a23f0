"""What `internalize` is told to leave public, as people type and save it."""

import warnings

import pytest

import optpy

MODULE = '@main = global i8 0\n@api_a = global i8 0\n@other = global i8 0\n@" odd" = global i8 0'


def public(**options):
    module = optpy.parse(MODULE)
    options = {f"internalize-public-api-{key}": value for key, value in options.items()}
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        optpy.run(module, "internalize", options=options)
    return [each.name for each in module if not each.has_local_linkage], [
        str(each.message) for each in seen
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \t\n\n"])
def test_a_file(tmp_path, encoding, end):
    (tmp_path / "api").write_bytes(f"main{end}  api_*{end}".encode(encoding))
    assert public(file=str(tmp_path / "api")) == (["main", "api_a"], [])


def test_blanks_count_only_if_a_symbol_has_them():
    assert public(list="main, other , odd,") == (["main", "other", " odd"], [])


def test_what_matches_nothing_gets_a_warning():
    assert public(list="mian,apo_*,other")[1] == [
        "internalize: no global matches 'mian'; did you mean 'main'?",
        "internalize: no global matches 'apo_*'; did you mean 'api_a'?",
    ]


def test_a_long_list_of_misses_is_cut_short():
    messages = public(list=",".join(f"absent{n}" for n in range(50)))[1]
    assert (len(messages), messages[-1]) == (11, "internalize: 40 more patterns match no global")
