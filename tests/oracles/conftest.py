import shlex
import sys
import textwrap
import time

import numpy as np
import psutil
import pytest

from askless.columns import Columns
from askless.criteria import Criteria
from askless.oracles import as_oracle, open_workers


@pytest.fixture
def xy():
    """Two named columns, of which y is whole."""
    return Columns.of_numbers("xy").with_steps([0, 1])


@pytest.fixture
def ask(xy):
    """The outcome for each point, asked in turn on one set of workers."""

    def ask(oracle, *points, columns=xy, passes=None, **options):
        criteria = Criteria.parse(passes)
        with open_workers(as_oracle(oracle), columns, criteria=criteria, **options) as workers:
            outcomes = [workers.submit(np.array([p], dtype=float)).result(60)[0] for p in points]
        return list(map(criteria.judge, outcomes))

    return ask


@pytest.fixture
def script(tmp_path):
    """The command that runs some Python source."""

    def script(source):
        path = tmp_path / "script.py"
        path.write_text(textwrap.dedent(source))
        return shlex.join([sys.executable, "-S", str(path)])

    return script


class Pids:
    """A file to which test processes add their ids."""

    def __init__(self, path):
        self.path = path
        path.touch()

    def all(self):
        return [int(word) for word in self.path.read_text().split()]

    def wait_for(self, count):
        deadline = time.monotonic() + 30
        while len(self.all()) < count:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def alive(self):
        """Those that are still there once a signal has had time to arrive."""
        deadline = time.monotonic() + 3
        while (alive := list(filter(_runs, self.all()))) and time.monotonic() < deadline:
            time.sleep(0.01)
        return alive


def _runs(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def pids(tmp_path):
    return Pids(tmp_path / "pids")
