"""The working set of open rows, on a table whose open rows are known."""

import numpy as np

from askless import Convex
from askless.assumptions.choosing import open_rows
from askless.assumptions.choosing.open_rows import OpenRows
from askless.assumptions.pool import Pool
from askless.space import space_of


def half_open(size):
    """The rows 0 to 999, twice. Yeses at 0 and 499 leave 500 to 999 open."""
    rows = np.tile(np.arange(1000.0), 2)[:, None]
    closure = Convex().closure(space_of(rows, ["x"]))
    closure.record(np.array([[0.0], [499.0]]), np.array([True, True]))
    return OpenRows(Pool(rows, closure), np.random.default_rng(0), size)


def test_filling_meets_each_open_row_once_and_estimates_their_number():
    held, met = half_open(64), []
    while len(held.fill(40, allows=lambda rows: rows[:, 0] != 700)):
        if not met:
            assert 850 < len(held.rows) * held.weight < 1150
        met.extend(held.rows[:, 0])
        held.keep(np.zeros(len(held.rows), dtype=bool))
    assert sorted(met) == sorted(2 * [row for row in range(500, 1000) if row != 700])


def test_ranking_holds_the_best_distinct_open_rows_in_order():
    held = half_open(10)
    held.rank(lambda rows: rows[:, 0], 2000, allows=lambda rows: rows[:, 0] != 500)
    assert held.rows[:, 0].tolist() == list(range(501, 511))
    held.rank(lambda rows: np.where(rows[:, 0] < 3, rows[:, 0], np.inf), 2000, prove=False)
    assert held.rows[:, 0].tolist() == [0, 1, 2]
    held.rank(lambda rows: rows[:, 0], 100)
    assert (held.weight, held.is_sample, len(held.rows)) == (20, True, 10)


def test_ranking_finds_the_same_rows_when_it_can_keep_only_a_few_scores(monkeypatch):
    monkeypatch.setattr(open_rows, "_MOST_SCORES", 50)
    monkeypatch.setattr(open_rows, "_BLOCK_CELLS", 30)
    held = half_open(10)
    held.rank(lambda rows: rows[:, 0], 2000)
    assert held.rows[:, 0].tolist() == list(range(500, 510))
    held.rank(lambda rows: -rows[:, 0], 2000, prove=False)
    assert held.rows[:, 0].tolist() == list(range(999, 989, -1))
