import subprocess
import sys

import pytest

from optpy.support.demangling import (
    demangle,
    qualified_name,
    source_spellings,
    without_template_arguments,
)

RUST = "_ZN4core3fmt9Formatter3pad17h9b2b3a0e5b4d1b31E"


@pytest.mark.parametrize(
    ("name", "readable", "qualified"),
    [
        ("_ZNK5Shape4areaEv", "Shape::area() const", "Shape::area"),
        ("\x01__ZNK5Shape4areaEv", "Shape::area() const", "Shape::area"),
        ("_Z1fIiEvT_.llvm.12.3", "void f<int>(int) (.llvm.12.3)", "f<int>"),
        ("_ZTV5Shape", "vtable for Shape", "vtable for Shape"),
        ("?x@@3HA.1", "int x (.1)", "x"),
        (RUST, "core::fmt::Formatter::pad", "core::fmt::Formatter::pad"),
        (RUST + ".7", "core::fmt::Formatter::pad (.7)", "core::fmt::Formatter::pad"),
        ("_RNvCs1234_3foo3bar", "foo::bar", "foo::bar"),
        ("$s4main3FooV3barSiyF", "main.Foo.bar() -> Swift.Int", "main.Foo.bar"),
    ],
)
def test_mangled_names(name, readable, qualified):
    assert (demangle(name), qualified_name(name)) == (readable, qualified)


@pytest.mark.parametrize(
    "name",
    [
        "",
        "i",
        "main",
        ".str.1",
        "reset__Fi",
        "_T0x",
        "_Real",
        "_Z",
        "?",
        "_Z1f" + "P" * 50000 + "i",
    ],
    ids=lambda name: name[:12],
)
def test_other_names_stay(name):
    assert demangle(name) == qualified_name(name) == name


@pytest.mark.parametrize(
    ("qualified", "expected"),
    [
        ("std::vector<std::pair<int, int>>::at", "std::vector<>::at"),
        ("A<int>::operator<", "A<>::operator<"),
        ("A<int>::operator<<", "A<>::operator<<"),
        ("A<int>::operator->", "A<>::operator->"),
        ("operator<<<int>", "operator<<<>"),
        ("operator<<int>", "operator<<>"),
        ("operator>><int>", "operator>><>"),
        ("core::ptr::drop_in_place::<fn() -> u8>", "core::ptr::drop_in_place<>"),
        ("<alloc::vec::Vec<u8> as core::Drop>::drop", "<alloc::vec::Vec<> as core::Drop>::drop"),
        ("core::str::<impl str>::parse::<u8>", "core::str::<impl str>::parse<>"),
        ("unbalanced<int", "unbalanced<int"),
    ],
)
def test_template_arguments(qualified, expected):
    assert without_template_arguments(qualified, "<>") == expected


def test_names_from_c_do_not_import_the_demangler():
    code = "import sys, optpy.support.demangling as d; d.demangle('f'); print(*sys.modules)"
    assert (
        "demangle" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )


def test_outer_scopes_may_go_while_types_stay():
    spellings = source_spellings("_ZNK3geo3BoxIN1a1bEE4areaEv")
    assert {"Box::area()", "Box::area() const", "Box<a::b>::area", "area()"} <= spellings
    assert "b>::area" not in spellings
