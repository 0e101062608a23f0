"""Imports point down, and only the layers that should see text or llvmlite do."""

import ast

import pytest
from support import ROOT

LAYERS = [
    ("errors", "exports", "suggestions", "registry", "__version__"),
    ("support",),
    ("ir",),
    ("native",),
    ("asm",),
    ("analysis",),
    ("transforms",),
    ("passapi",),
    ("passes",),
    ("pipeline",),
    ("library",),
    ("cli",),
    ("testing", "__init__", "__main__"),
]
HEIGHT = {name: height for height, names in enumerate(LAYERS) for name in names}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


IMPORTS = [
    (path.relative_to(ROOT / "optpy").with_suffix("").parts, imported)
    for path in sorted((ROOT / "optpy").rglob("*.py"))
    for imported in imports_of(path)
]


def test_imports_point_down():
    ours = [(own, name) for own, name in IMPORTS if name[0] == "optpy"]
    assert [(own, name) for own, name in ours if HEIGHT[name[1]] > HEIGHT[own[0]]] == []


def test_a_pass_imports_no_other_pass():
    between = [(o, n) for o, n in IMPORTS if o[0] == "passes" and n[:2] == ["optpy", "passes"]]
    assert [(own, name) for own, name in between if own[1] != name[2]] == []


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
