"""No paid answer is lost, and no stale one becomes a label."""

import os
import random
import resource
import signal
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import askless
from askless import Study, runner
from tests.rules import Recorder, assert_all_right

ROWS = np.random.default_rng(0).normal(size=(2000, 5))

# Logs each question as it is put, and then waits until it is let go.
WORKER = """
import sys, numpy as np, askless
def oracle(x):
    sys.stdout.write(x.tobytes().hex() + "\\n"); sys.stdout.flush()
    sys.stdin.readline()
    return x.sum() > 1
rows = np.random.default_rng(0).normal(size=(2000, 5))
askless.label(rows, oracle, assume="halfspace", journal=sys.argv[1], oracle_id="sum",
              workers=int(sys.argv[2]))
"""


def above(limit):
    return Recorder(lambda points: points.sum(axis=1) > limit)


def label(path, oracle, rows=ROWS, **options):
    options = {"assume": "halfspace", "oracle_id": "sum"} | options
    return askless.label(rows, oracle, journal=path, **options)


def start_worker(path, workers=1):
    command = [sys.executable, "-c", WORKER, path, str(workers)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def next_question(worker):
    return tuple(np.frombuffer(bytes.fromhex(worker.stdout.readline().decode())))


def on_record(path):
    with Study.open(path) as study:
        return {tuple(point) for point, _ in study.answers}


def test_killed_at_twenty_random_moments_it_loses_nothing_and_ends_the_same(tmp_path):
    path, paid, chance = tmp_path / "j", set(), random.Random(0)
    for _ in range(20):
        with start_worker(path) as worker:
            question = next_question(worker)
            for _ in range(chance.randint(2, 4)):
                worker.stdin.write(b"\n")
                paid.add(question)
                question = next_question(worker)
            worker.stdin.write(b"\n")
            time.sleep(chance.uniform(0, 0.004))  # sometimes in the middle of a write
            worker.kill()
        assert paid <= on_record(path)
    straight = above(1)
    expected = label(None, straight)
    assert (label(path, above(1)).verdicts == expected.verdicts).all()
    assert len(on_record(path)) <= expected.calls + 2
    assert os.listdir(tmp_path) == ["j"]


def test_a_second_run_is_refused_and_calls_in_flight_are_asked_again(tmp_path, cli):
    with start_worker(tmp_path / "j", workers=4) as worker:
        in_flight = {next_question(worker) for _ in range(4)}
        with pytest.raises(askless.InputError, match="in use by another run"):
            label(tmp_path / "j", above(1))
        assert "4 questions still without an answer" in cli("status", "j").stdout
        worker.kill()
    oracle = above(1)
    label(tmp_path / "j", oracle, budget=4)
    assert set(oracle.asked) == in_flight


def test_a_finished_run_costs_two_rechecks_to_resume(tmp_path):
    first = label(tmp_path / "j", above(1))
    oracle = above(1)
    again = label(tmp_path / "j", oracle)
    assert (again.verdicts == first.verdicts).all()
    assert sorted(oracle.rule(np.array(oracle.asked))) == [False, True]


def test_answers_serve_another_table_and_assumption(tmp_path):
    first = label(tmp_path / "j", above(1), audit=0)
    rows = np.random.default_rng(1).normal(size=(2000, 5))
    other = label(tmp_path / "j", above(1), rows, audit=0)
    assert_all_right(other, rows.sum(axis=1) > 1)
    assert other.calls < first.calls / 2
    monotone = label(tmp_path / "j", above(1), assume=askless.Monotone(1), budget=0)
    assert monotone.yes.any()
    assert askless.verify(tmp_path / "j", first).ok


@pytest.mark.parametrize("limit", [0.98, 1.02])
def test_a_changed_oracle_is_caught_and_nothing_is_deleted(tmp_path, limit):
    label(tmp_path / "j", above(1))
    before = on_record(tmp_path / "j")
    for options in ({}, {"budget": 0}, {"audit": 0}):
        with pytest.raises(askless.OracleFailed, match="has changed") as caught:
            label(tmp_path / "j", above(limit), **options)
        assert len(caught.value.answers) == len(before)
    assert_all_right(label(tmp_path / "j", above(1)), ROWS.sum(axis=1) > 1)


def test_an_edited_oracle_is_rechecked_more_thoroughly(tmp_path):
    plain, reworded = (lambda x: x.sum() > 1), (lambda x: sum(x) > 1)
    runs = [
        label(tmp_path / "j", f, oracle_id=None, audit=0)
        for f in (plain, plain, reworded, reworded)
    ]
    assert [labels.calls for labels in runs[1:]] == [2, 20, 2]


def test_another_oracle_or_other_columns_are_refused(tmp_path):
    label(tmp_path / "j", above(1), budget=3)
    with pytest.raises(askless.InputError, match="from the oracle 'sum', not 'other'"):
        label(tmp_path / "j", above(1), oracle_id="other")
    with pytest.raises(askless.InputError, match="for the columns"):
        label(tmp_path / "j", above(1), pd.DataFrame(ROWS, columns=list("abcde")))


def test_a_journal_without_answers_does_not_hold_on_to_a_broken_oracle(tmp_path):
    with pytest.raises(askless.OracleFailed):
        label(tmp_path / "j", lambda x: 1 / 0, oracle_id="mistyped")
    assert label(tmp_path / "j", above(1)).stop == "done"


@pytest.mark.parametrize("harm", ["cut short", "overwritten", "text", "foreign", "newer"])
def test_a_file_that_is_no_sound_journal_is_named_and_left_alone(tmp_path, harm):
    path = tmp_path / "j"
    label(path, above(1))
    content = path.read_bytes()
    if harm in ("foreign", "newer"):
        with closing(sqlite3.connect(path)) as db:
            db.execute(f"PRAGMA {'application_id' if harm == 'foreign' else 'user_version'} = 99")
    else:
        spoiled = {"cut short": content[:9000], "text": b"a,b\n1,2\n" * 50}
        path.write_bytes(spoiled.get(harm, content[:4096] + b"\xff" * (len(content) - 4096)))
    content, oracle = path.read_bytes(), above(1)
    with pytest.raises(askless.InputError, match="upgrade" if harm == "newer" else "damaged"):
        label(path, oracle)
    assert path.read_bytes() == content
    assert not oracle.asked


def test_when_the_journal_cannot_grow_its_answers_are_rescued(tmp_path, private_state, monkeypatch):
    oracle, limits = above(1), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    private = askless.journal.Journal.private

    def fill_the_disk(point):
        if len(oracle.asked) == 6:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
        return oracle(point)

    def on_another_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        return private()

    monkeypatch.setattr(askless.journal.Journal, "private", on_another_disk)
    try:
        with pytest.raises(askless.InputError, match="disk") as caught:
            label(tmp_path / "j", fill_the_disk)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    [rescued] = private_state.rglob("*.journal")
    assert len(caught.value.answers) == len(on_record(rescued)) == len(oracle.asked) == 7
    assert len(on_record(tmp_path / "j")) == 6


@pytest.mark.parametrize("journal", [None, False])
def test_slow_calls_start_a_private_journal(journal, private_state, monkeypatch, caplog):
    monkeypatch.setattr(runner, "RECOVERY_SECONDS", 0.02)
    oracle = above(1)
    for _ in range(2):
        label(journal, lambda x: time.sleep(0.005) or oracle(x), budget=10)
    files = list(private_state.rglob("*.journal"))
    assert len(files) == (2 if journal is None else 0)
    for path in files:
        assert str(path) in caplog.text
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert on_record(path) == set(oracle.asked)
    assert oracle.asked[:10] == oracle.asked[10:]


def test_quick_calls_write_nothing(private_state):
    label(None, above(1))
    assert not list(private_state.iterdir())


def test_ctrl_c_carries_the_answers(tmp_path):
    oracle = above(1)

    def interrupted(point):
        if len(oracle.asked) == 7:
            raise KeyboardInterrupt
        return oracle(point)

    with pytest.raises(KeyboardInterrupt) as caught:
        label(tmp_path / "j", interrupted)
    assert [tuple(point) for point, _ in caught.value.answers] == oracle.asked
    assert on_record(tmp_path / "j") == set(oracle.asked)


@pytest.mark.parametrize(
    "harm",
    [
        "DELETE FROM tasks",
        "DELETE FROM oracle",
        "UPDATE task_rows SET cells = x''",
        "UPDATE questions SET point = '[1]'",
        "UPDATE questions SET point = '[0, 0, 0, 0, null]'",
        pytest.param(f"UPDATE questions SET point = '{'[' * 5000}'", id="nested"),
    ],
)
def test_a_journal_with_bad_records_is_named(tmp_path, harm):
    label(tmp_path / "j", above(1), budget=2)
    with closing(sqlite3.connect(tmp_path / "j")) as db, db:
        db.execute(harm)
    with pytest.raises(askless.InputError, match=r"damaged|edited by hand"):
        Study.open(tmp_path / "j")


def test_a_mistake_in_the_oracle_starts_no_recovery_journal(tmp_path, private_state):
    rows, calls = pd.DataFrame({"id": list("abcd"), "x": range(4)}), iter([True])
    with pytest.raises(askless.InputError, match="left out") as caught:
        askless.label(
            rows, lambda p: next(calls, None) or p["id"], assume="convex", journal=tmp_path / "j"
        )
    assert len(caught.value.answers) == len(on_record(tmp_path / "j")) == 1
    assert not list(private_state.rglob("*.journal"))


def test_known_rows_that_cannot_be_used_are_counted(caplog):
    rows = pd.DataFrame({"kind": ["a", "a"], "x": [1, 2]})
    known = rows.assign(kind=["a", "A"], answer="yes")
    labels = askless.label(rows, pytest.fail, assume="convex", known=known, budget=0)
    assert labels.yes.tolist() == [True, False]
    assert "1 of the 2 known rows" in caplog.text
