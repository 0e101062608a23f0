"""What is public must keep working, so it changes only on purpose: add to public_api.txt.

A line there is never removed, and a signature only gains optional parameters.
"""

import inspect
from importlib import import_module
from pathlib import Path

PACKAGES = ["optpy", "optpy.ir", "optpy.analysis", "optpy.transforms", "optpy.testing"]


def parameters(function):
    signature = inspect.signature(function)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    return signature.replace(parameters=bare, return_annotation=signature.empty)


def describe(name, thing):
    if inspect.isfunction(thing):
        yield f"{name}{parameters(thing)}"
    else:
        yield name
    if inspect.isclass(thing):
        # What a public base has is listed under that base.
        owners = [thing, *(base for base in thing.__mro__[1:] if base.__name__.startswith("_"))]
        members = {key: getattr(thing, key) for owner in owners[::-1] for key in vars(owner)}
        for key, member in sorted(members.items()):
            is_constructor = key in ("__init__", "__new__") and inspect.isfunction(member)
            if is_constructor or not key.startswith("_"):
                yield from describe(f"{name}.{key}", member)


def surface():
    return [
        line
        for package in map(import_module, PACKAGES)
        for name in package.__all__
        for line in describe(f"{package.__name__}.{name}", getattr(package, name))
    ]


def test_the_public_surface_is_the_listed_one():
    assert surface() == Path(__file__).with_name("public_api.txt").read_text().splitlines()
