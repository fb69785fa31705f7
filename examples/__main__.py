"""Redo the pictures and the output in docs/examples.md: python -m examples"""

import contextlib
import importlib
import io
import re
import shutil
from pathlib import Path

from examples import run_in_new_folder

DOCS = Path(__file__).resolve().parent.parent / "docs"
# A command, then the block that holds its output.
SECTION = re.compile(r"(python -m examples\.(\w+)\n```\n\n```text\n).*?(?=^```)", re.M | re.S)


def rerun(section):
    opening, name = section.groups()
    with contextlib.redirect_stdout(io.StringIO()) as output:
        folder = run_in_new_folder(importlib.import_module(f"examples.{name}").main)
    shutil.copyfile(folder / f"{name}.png", DOCS / f"images/example-{name}.png")
    return f"{opening}{output.getvalue().strip()}\n"


def main():
    page = DOCS / "examples.md"
    page.write_text(SECTION.sub(rerun, page.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
