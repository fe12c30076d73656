"""A package imports only from those below it."""

import ast
from pathlib import Path

import oresund

TOP_DOWN = "cli experiments learn malmo envs tasks render sim game mission kernels".split()


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                root, package, *_ = f"{prefix}{alias.name}.".split(".")
                if root == "oresund":
                    yield package


def test_imports_go_one_way():
    source = Path(oresund.__file__).parent
    upward = [
        (path.name, imported)
        for depth, package in enumerate(TOP_DOWN)
        for path in (source / package).rglob("*.py")
        for imported in imported_packages(path)
        if imported in TOP_DOWN[:depth]
    ]
    assert upward == []
    assert {path.parent.name for path in source.glob("*/__init__.py")} == set(TOP_DOWN)
