"""What an oracle's kind means for a whole run and its journal."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

import askless
from askless import Command, Monotone

ROWS = np.arange(200.0)[:, None]


def label(oracle, journal, **options):
    return askless.label(ROWS, oracle, assume=Monotone(1), journal=journal, **options)


@pytest.fixture
def test_sh(tmp_path):
    def write(source):
        (tmp_path / "t.sh").write_text(source)
        return f"sh {tmp_path}/t.sh {{x0}}"

    return write


@pytest.mark.parametrize("budget", [None, 3])
def test_a_command_that_always_fails_with_the_code_for_no_stops_the_run(test_sh, tmp_path, budget):
    command = test_sh("echo submission failed >&2; exit 1")
    for _ in range(2):
        with pytest.raises(askless.OracleFailed, match=r"(?s)--trust-no-code.*submission failed"):
            label(Command(command, no_code=1), tmp_path / "j", budget=budget)
    test_sh("test $1 -ge 50 || { echo too low >&2; exit 1; }")
    assert (label(Command(command, no_code=1), tmp_path / "j").yes == (ROWS[:, 0] >= 50)).all()


def test_noes_with_error_output_are_kept_once_they_are_trusted(test_sh, tmp_path):
    command = test_sh("echo too low >&2; exit 1")
    with pytest.raises(askless.OracleFailed):
        label(Command(command, no_code=1), tmp_path / "j")
    assert label(Command(command, no_code=1, trust_no_code=True), tmp_path / "j", budget=0).no.all()


@pytest.mark.parametrize(("flag", "resumes"), [("--token", True), ("--config-key", False)])
def test_a_masked_value_tells_oracles_apart(test_sh, tmp_path, flag, resumes):
    command = f"{test_sh('test $1 -ge 50')} {flag}"
    loose, strict = (Command(f"{command} {value}", no_code=1) for value in ("loose", "strict"))
    label(loose, tmp_path / "j", budget=5)
    with pytest.raises(askless.InputError, match="from the oracle"):
        label(strict, tmp_path / "j")
    assert b"loose" not in (tmp_path / "j").read_bytes()

    with closing(sqlite3.connect(tmp_path / "j")) as db, db:  # as format 1 left it
        db.execute("UPDATE oracle SET id = ?", [f"{command} ***"])
        db.execute("UPDATE calls SET time = NULL")
    if resumes:
        assert label(loose, tmp_path / "j", audit=0).stop == "done"
    with pytest.raises(askless.InputError, match="from the oracle"):
        label(strict if resumes else loose, tmp_path / "j")
