"""Imports point down and use front doors, and only some layers see text, llvmlite or internals."""

import ast
import re

import pytest
from support import ROOT

LAYERS = [
    ("errors", "registry", "__version__"),
    ("support",),
    ("ir",),
    ("native",),
    ("asm",),
    ("dialect",),
    ("analysis",),
    ("transforms",),
    ("passapi",),
    ("passes",),
    ("pipeline",),
    ("reports",),
    ("library",),
    ("cli",),
    ("testing", "__init__", "__main__"),
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}
FILES = {
    path.relative_to(ROOT / "optpy").with_suffix("").parts: path.read_text()
    for path in sorted((ROOT / "optpy").rglob("*.py"))
}
NODES = {own: list(ast.walk(ast.parse(text))) for own, text in FILES.items()}


def imports_of(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


IMPORTS = [(own, imported) for own, nodes in NODES.items() for imported in imports_of(nodes)]
OURS = [(own, tuple(name[1:]) or ("__init__",)) for own, name in IMPORTS if name[0] == "optpy"]


def test_imports_point_down():
    assert [(own, name) for own, name in OURS if HEIGHT[name[0]] > HEIGHT[own[0]]] == []


def test_a_pass_imports_no_other_pass():
    between = [(own, name) for own, name in OURS if own[0] == name[0] == "passes"]
    assert [(own, name) for own, name in between if own[1] != name[1]] == []


def test_a_folder_is_entered_by_its_front_door():
    inner = {own for own in FILES if own[0] in ("analysis", "asm", "dialect") and own[2:]}
    deep = [(own, name) for own, name in OURS if name[:-1] in inner]
    assert [(own, name) for own, name in deep if own[:2] != name[:2]] == []


def test_the_plain_route_knows_nothing_of_speculation():
    importers = {own[:2] for own, name in OURS if name[:2] == ("cli", "speculation")}
    assert importers == {("cli", "command"), ("cli", "speculation")}


@pytest.mark.parametrize(
    ("package", "allowed"),
    [
        ("llvmlite", {"native"}),
        ("rich", {"cli", "testing"}),
        ("click", {"cli", "testing"}),
        ("re", HEIGHT.keys() - {"passes", "analysis", "transforms", "ir"}),
    ],
)
def test_who_may_import(package, allowed):
    assert {own[0] for own, name in IMPORTS if name[0] == package} <= allowed


def private_attributes(nodes):
    return [n for n in nodes if isinstance(n, ast.Attribute) and re.match("_[a-z]", n.attr)]


def test_who_may_touch_the_private_attributes_of_the_ir():
    """Only the IR's other half may: the code that reads it from text, and writes it."""
    private = {n.attr for own in NODES if own[0] == "ir" for n in private_attributes(NODES[own])}
    touching = {
        (own, node.attr)
        for own, nodes in NODES.items()
        if own[0] not in ("ir", "asm", "dialect")
        for node in private_attributes(nodes)
        if node.attr in private - {"_replace"} and ast.unparse(node.value) not in ("self", "cls")
    }
    assert touching == set()


def test_the_pattern_of_a_name_stands_once():
    spelled = [own for own, text in FILES.items() if re.search(r"-(\\w|a-zA-Z0-9_)\$\.", text)]
    assert spelled == [("asm", "lexer")]
