"""The manual's code runs: a page's blocks in order, in one scratch folder."""

import doctest
import importlib
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import askless
from askless.cli.commands import askless as commands

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@each_page
def test_the_samples_run(page, tmp_path, monkeypatch):
    """Blocks marked `python` or `bash` are run. Those marked `sh` need the reader's own files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    namespace = {"__name__": "manual"}
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
        if language == "python":
            exec(compile(code, str(page), "exec"), namespace)
        elif language == "bash":
            done = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, code + done.stderr


@each_page
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in slugs, f"{target}#{anchor}"


def test_the_references_name_every_command_flag_and_public_name():
    text = (ROOT / "docs/commands.md").read_text()
    for name, command in commands.commands.items():
        assert f"askless {name}" in text
        for flag in (flag for parameter in command.params for flag in parameter.opts[:1]):
            assert not flag.startswith("-") or flag in text, flag
    text = (ROOT / "docs/api.md").read_text()
    for name in (*askless.__all__, *inspect.signature(askless.label).parameters):
        assert name in text, name


def test_the_examples_in_docstrings_run():
    source, attempted = Path(askless.__file__).parent, 0
    for path in source.rglob("*.py"):
        if ">>>" in path.read_text():
            name = ".".join(path.relative_to(source.parent).with_suffix("").parts)
            module = importlib.import_module(name.removesuffix(".__init__"))
            results = doctest.testmod(module, extraglobs={"np": np})
            assert not results.failed, name
            attempted += results.attempted
    assert attempted > 10
