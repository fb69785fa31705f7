"""Imports point down the layers, and only the command line prints or exits."""

import ast
from pathlib import Path

import pytest

import askless

ROOT = Path(askless.__file__).parent
LAYERS = [
    ["errors", "points", "answers", "arguments", "blas", "criteria", "signals"],
    ["columns"],
    ["space", "finite"],
    ["tables"],
    ["assumptions"],
    ["journal", "results", "minimizing"],
    ["study"],
    ["oracles", "verification"],
    ["runner"],
    ["api"],
    ["report", "estimator", "theory"],
    ["cli"],
    ["__init__", "__main__"],
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
MODULES = sorted(ROOT.rglob("*.py"))


def imported_parts(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1] for name in names if name.startswith("askless."))


@pytest.mark.parametrize("part", LEVEL)
def test_a_part_keeps_to_its_layer(part):
    paths = [
        path for path in MODULES if path.relative_to(ROOT).parts[0].removesuffix(".py") == part
    ]
    assert paths
    ceiling = LEVEL["assumptions" if part == "theory" else part]
    for path in paths:
        tree = ast.parse(path.read_text())
        for other in set(imported_parts(tree)) - {part, "__version__"}:
            assert LEVEL[other] <= ceiling, f"{path} imports {other}"
            assert other != "theory" or part == "cli", f"{path} imports theory"
        calls = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        assert part == "cli" or not calls & {"print", "sys.exit", "click.echo"}, path


def test_every_module_has_a_layer():
    assert {path.relative_to(ROOT).parts[0].removesuffix(".py") for path in MODULES} == set(LEVEL)


def test_every_public_name_loads():
    assert all(getattr(askless, name) is not None for name in askless.__all__)
