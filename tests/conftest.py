import os
import subprocess
import sys

import pytest

# The matrices are small, and test processes run side by side.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def private_state(tmp_path_factory, monkeypatch):
    """Recovery journals go here, not into the home folder."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("XDG_STATE_HOME", str(folder))
    return folder


@pytest.fixture
def cli(tmp_path):
    """Run the real command line in a scratch folder, and check its exit code."""

    def run(*arguments, code=0, **options):
        command = [sys.executable, "-m", "askless", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert done.returncode == code, done.stdout + done.stderr
        assert code == 4 or "Traceback" not in done.stderr
        return done

    return run
