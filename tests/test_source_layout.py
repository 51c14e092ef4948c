"""What the import linter does not check about the package."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter

from locations import ROOT

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in (ROOT / "pyconcept").rglob("*.py")
}


def type_names(module):
    for node in module.body:
        match node:
            case ast.ClassDef(name=name):
                yield name.lstrip("_")
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                if re.fullmatch(r"_?[A-Z][a-z]\w*", name):
                    yield name.lstrip("_")


def imported(node):
    """The modules that are imported at run time, inside functions too."""
    if isinstance(node, ast.ImportFrom):
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child)


def test_no_type_name_stands_for_two_things():
    uses = Counter(name for module in MODULES.values() for name in type_names(module))
    assert [name for name, count in uses.items() if count > 1] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {name: MODULES.keys() & set(imported(module)) for name, module in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)
