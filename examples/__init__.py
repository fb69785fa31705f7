"""Worked examples. Each `main` writes its files into the current folder."""

import contextlib
import sys
import tempfile
from pathlib import Path


def run_in_new_folder(main):
    """Keeps the clone clean, and an earlier run's journal from being resumed."""
    folder = Path(tempfile.mkdtemp(prefix="askless-example-"))
    with contextlib.chdir(folder):
        main()
    print(f"The files are in {folder}", file=sys.stderr)
    return folder
