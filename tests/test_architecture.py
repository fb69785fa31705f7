"""Imports point down the layers, and only the command line prints or exits."""

import ast
import graphlib
import inspect
from pathlib import Path

import pytest

import askless
from askless.cli import commands as command_line

ROOT = Path(askless.__file__).parent
LAYERS = [
    ["errors", "points", "answers", "blas", "criteria", "signals"],
    ["columns"],
    ["space", "finite"],
    ["tables"],
    ["assumptions", "estimating"],
    ["journal", "results", "minimizing"],
    ["study"],
    ["oracles", "verification"],
    ["runner"],
    ["api"],
    ["report", "estimator", "theory", "laws"],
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


def imported_modules(path):
    """Also those imported inside functions, or only for their types."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in PATHS else node.module


def name_of(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


PATHS = {name_of(path): path for path in MODULES}
IMPORTS = {name: set(imported_modules(path)) - {"askless"} for name, path in PATHS.items()}


def reachable(name):
    found, waiting = set(), [name]
    while waiting:
        new = IMPORTS.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found


def modules_named(part):
    found = [name for name in PATHS if "assumptions" in name and part in name.split(".")]
    assert len(found) >= 4
    return found


def test_there_is_no_import_cycle():
    graphlib.TopologicalSorter(IMPORTS).prepare()


@pytest.mark.parametrize("name", modules_named("check"))
def test_a_checker_reaches_no_solver_prover_or_chooser(name):
    for other in reachable(name):
        assert not {"optimize", "highspy", "prove", "choose", "choosing"} & set(other.split("."))


@pytest.mark.parametrize("name", modules_named("prove"))
def test_a_prover_reaches_no_chooser(name):
    assert not any({"choose", "choosing"} & set(other.split(".")) for other in reachable(name))


def test_only_the_runner_and_the_api_hold_a_session():
    holders = {name for name, others in IMPORTS.items() if "askless.study.session" in others}
    assert {name.split(".")[1] for name in holders} == {"study", "runner", "api"}


def test_every_option_is_a_keyword_with_a_flag_of_the_same_name():
    flags = {
        flag.name
        for name in ("label", "region")
        for flag in command_line.askless.commands[name].params
    }
    for job in (askless.label, askless.learn_region):
        _, _, *options = inspect.signature(job).parameters.values()
        assert {option.kind for option in options} == {inspect.Parameter.KEYWORD_ONLY}
        assert {option.name for option in options} - flags == {"executor"}
