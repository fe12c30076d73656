"""A package imports only from those below it, and no import makes a cycle."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import oresund

SOURCE = Path(oresund.__file__).parent
TOP_DOWN = "cli experiments learn malmo envs tasks render sim game mission kernels".split()


def module_name(path):
    parts = path.relative_to(SOURCE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


def imports(path):
    """For each of our names that a file imports: the name in full, and the module that has it."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            for alias in node.names:
                module = node.module if isinstance(node, ast.ImportFrom) else alias.name
                if module.partition(".")[0] == "oresund":
                    yield f"{module}.{alias.name}", module


def imported_packages(path):
    return (name.split(".")[1] for name, _ in imports(path))


def test_imports_go_one_way():
    upward = [
        (path.name, imported)
        for depth, package in enumerate(TOP_DOWN)
        for path in (SOURCE / package).rglob("*.py")
        for imported in imported_packages(path)
        if imported in TOP_DOWN[:depth]
    ]
    assert upward == []
    assert {path.parent.name for path in SOURCE.glob("*/__init__.py")} == set(TOP_DOWN)


def test_no_modules_import_each_other():
    """Imports in functions and under TYPE_CHECKING count too."""
    modules = {module_name(path): path for path in SOURCE.rglob("*.py")}
    graph = {
        name: {next(each for each in pair if each in modules) for pair in imports(path)} - {name}
        for name, path in modules.items()
    }
    TopologicalSorter(graph).prepare()  # or CycleError, which lists the modules
    assert "oresund.game.state" in graph["oresund.game.tick"]
