"""Everything that a user can call is exported, documented, and listed in the API reference."""

import ast
import inspect
import re
from functools import cached_property

import pytest
from locations import ROOT

import pyconcept as pc
import pyconcept.logic
import pyconcept.sklearn

PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (pc, pyconcept.logic, pyconcept.sklearn)
    for name in module.__all__
}
CLASSES = {
    node.name.lstrip("_")
    for path in (ROOT / "pyconcept").rglob("*.py")
    for node in ast.parse(path.read_bytes()).body
    if isinstance(node, ast.ClassDef)
}


def own_members(cls):
    """Yield the name and the function of each public method or property that we wrote."""
    for name in dir(cls):
        member = inspect.getattr_static(cls, name)
        if isinstance(member, property | cached_property):
            member = member.fget if isinstance(member, property) else member.func
        member = getattr(member, "__func__", member)
        ours = inspect.isfunction(member) and member.__module__.startswith("pyconcept")
        if ours and not name.startswith("_"):
            yield name, member


def functions_of(thing):
    """Yield the name, the function and the docstring of a function, or of a class's methods."""
    if not inspect.isclass(thing):
        if callable(thing):
            yield thing.__name__, thing, inspect.getdoc(thing)
        return
    for name, function in own_members(thing):
        yield name, function, inspect.getdoc(function) or inspect.getdoc(getattr(thing, name))


def documented_names(docstring):
    """The names that head the entries of a NumPy-style docstring."""
    heads = re.findall(r"^([*\w, ]+?)(?: : .*)?\n +\S", docstring, flags=re.MULTILINE)
    return {name.strip(" *") for head in heads for name in head.split(",")}


@pytest.mark.parametrize("name", PUBLIC)
def test_every_parameter_is_documented(name):
    assert PUBLIC[name].__doc__
    missing = []
    for called, function, docstring in functions_of(PUBLIC[name]):
        wanted = set(inspect.signature(function).parameters) - {"self", "cls"}
        if not docstring or wanted - documented_names(docstring):
            missing.append((called, sorted(wanted - documented_names(docstring or ""))))
    assert missing == []


@pytest.mark.parametrize("name", PUBLIC)
def test_every_returned_class_is_exported(name):
    exported = {path.rpartition(".")[2] for path in PUBLIC}
    hidden = [
        (called, returned)
        for called, function, _ in functions_of(PUBLIC[name])
        for returned in re.findall(r"\w+", str(inspect.signature(function).return_annotation))
        if returned in CLASSES - exported
    ]
    assert hidden == []


def test_the_stub_has_the_names_of_the_package():
    stub = ast.parse((ROOT / "pyconcept" / "__init__.pyi").read_text())
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    assert {alias.asname for node in imports for alias in node.names} == set(pc.__all__)


def test_the_api_reference_has_every_name_once():
    pages = "".join(page.read_text() for page in (ROOT / "docs" / "api").glob("*.md"))
    listed = [PUBLIC.get(path, path) for path in re.findall(r"^::: (\S+)", pages, re.MULTILINE)]
    listed += [PUBLIC[path] for path in re.findall(r"^The dictionary `(\S+)`", pages, re.MULTILINE)]
    assert [path for path, thing in PUBLIC.items() if listed.count(thing) != 1] == []
    assert [path for path in listed if isinstance(path, str)] == []
