"""Inference within each combination of levels, against rules that differ from level to level."""

import numpy as np
import pandas as pd
import pytest

import askless
from askless.assumptions.categories.advice import too_many_levels
from askless.space import space_of
from tests.layers.driving import Driven, columns_of

QUIET = {"audit": 0, "journal": False}
SHAPES = ["halfspace", "convex", "monotone(a up, b down)", "convex & monotone(a up, b down)"]
LIMITS = {"fp16": -0.6, "fp32": 0.1, "int8": 0.8}


def fits(row):
    return bool(row["a"] - row["b"] > LIMITS[row["dtype"]] + 0.005)


def table(count, seed=0):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(size=(count, 2)).round(2), columns=["a", "b"])
    return rows.assign(dtype=rng.choice(list(LIMITS), count))


def truth(rows, rule=fits):
    return np.array([rule(row) for row in rows.to_dict("records")])


@pytest.mark.parametrize("assume", SHAPES)
def test_rows_that_differ_only_in_a_level_get_their_own_labels(assume):
    rows = pd.concat([table(150).assign(dtype=level) for level in LIMITS], ignore_index=True)
    labels = askless.label(rows, fits, assume=assume, **QUIET)
    assert np.array_equal(labels.yes, truth(rows))
    assert np.array_equal(labels.no, ~truth(rows))
    assert labels.calls < 130


def test_questions_keep_to_the_combinations_and_the_flats_of_the_rows():
    rng = np.random.default_rng(0)
    x, kind = rng.uniform(size=(450, 3)), rng.integers(3, size=450)
    x[kind == 0, 2] = 0.25
    x[kind == 1, 2] = x[kind == 1, 0] + x[kind == 1, 1]
    rows = np.c_[x, kind, kind // 2]
    run = Driven("halfspace", rows, columns_of(*"abc", k=3, j=2), lambda p: p[:, 0] + p[:, 2] - 1)
    assert np.array_equal(run.label(), run.truth(rows))
    a, b, c, k, j = run.closure.points.T
    assert run.calls < 110
    assert np.array_equal(j, k // 2)
    assert (c[k == 0] == 0.25).all()
    assert np.allclose(c[k == 1], (a + b)[k == 1])
    assert not run.closure.infer(np.c_[x, kind, 1 - kind // 2]).any()


def test_a_small_budget_is_spread_over_the_levels():
    rows = table(3000)
    labels = askless.label(rows, fits, assume="halfspace", budget=36, **QUIET)
    assert all(labels.unknown[rows.dtype == level].mean() < 0.5 for level in LIMITS)


def test_a_table_of_categories_alone_asks_each_distinct_row_once(caplog):
    rows = pd.DataFrame({"os": ["mac", "bsd", "mac"] * 9, "cc": ["gcc", "gcc", "icc"] * 9})
    labels = askless.label(rows, lambda row: row["cc"] == "gcc", assume="convex", **QUIET)
    assert labels.calls == 3
    assert np.array_equal(labels.yes, rows.cc == "gcc")
    assert "Every column is a category" in caplog.text


@pytest.mark.parametrize("columns", [["a", "dtype"], ["dtype"]])
def test_a_direction_on_a_category_is_refused_with_the_way_out(columns):
    with pytest.raises(askless.InputError, match=r"'dtype', a category.*levels="):
        askless.label(table(30)[columns], fits, assume="monotone(dtype up)", **QUIET)


@pytest.mark.parametrize("directions", [[1, -1], [1, -1, 0], {"a": 1, "b": -1, "dtype": 0}])
def test_directions_may_skip_a_category_or_give_it_zero(directions):
    rows = table(40)
    labels = askless.label(rows, fits, assume=askless.Monotone(directions), **QUIET)
    assert np.array_equal(labels.yes, truth(rows))


def test_one_rule_for_all_levels_takes_fewer_calls():
    rng = np.random.default_rng(0)
    rows, offsets = table(2000), dict(zip("pqrst", rng.normal(size=5) / 2, strict=True))
    rows["site"] = rng.choice(list(offsets), len(rows))

    def rule(row):
        return fits(row | {"a": row["a"] + offsets[row["site"]]})

    shared = askless.label(rows, rule, assume=askless.Halfspace(one_hot=True), **QUIET)
    assert np.array_equal(shared.yes, truth(rows, rule))
    assert np.array_equal(shared.no, ~truth(rows, rule))
    assert shared.calls < 100  # a rule for each of the 15 combinations takes over 200


@pytest.mark.parametrize("assume", ["convex", "monotone(a up, b down)", "one-hot"])
def test_a_region_and_its_exports_hold_only_good_points_of_known_levels(assume):
    assume = askless.Halfspace(one_hot=True) if assume == "one-hot" else assume
    rows, fresh = table(900), table(600, seed=1)
    examples = rows[truth(rows) & (rows.dtype != "int8")]
    region = askless.learn_region(examples, fits, assume=assume, budget=30, **QUIET)
    good, inside = truth(fresh) & (fresh.dtype != "int8").to_numpy(), region.contains(fresh)
    assert not (inside & ~good).any()
    assert inside.sum() > 0.85 * good.sum()
    assert not region.excludes(fresh[fresh.dtype == "int8"]).any()

    evidence = region.evidence
    points = np.array(list(map(evidence.columns.point, fresh[fresh.dtype != "int8"].to_numpy())))
    if "boxes" in evidence.assumption.exports:
        lower, upper = evidence.assumption.boxes(evidence.closure)
        held = ((points[:, None] >= lower) & (points[:, None] <= upper)).all(axis=2).any(axis=1)
    else:
        parts = evidence.assumption.inequalities(evidence.closure, 20, evidence.points)
        held = np.any(
            [(points @ p.A.T <= p.b).all(axis=1) & (points[:, 2] == p.levels[2]) for p in parts], 0
        )
    assert not (held & ~good[fresh.dtype != "int8"]).any()
    assert held.sum() > 0.8 * good.sum()


def test_too_many_levels_names_the_columns_that_would_help():
    rng = np.random.default_rng(0)
    rows = np.c_[rng.normal(size=600), rng.integers(3, size=600), rng.integers(150, size=600)]
    space = space_of(rows, columns_of("a", kind=3, batch=150))
    assert "columns=['a', 'kind']" in too_many_levels(askless.Convex(), space, rows)
    fewer = space_of(rows[:, :2], columns_of("a", kind=3))
    assert too_many_levels(askless.Convex(), fewer, rows[:, :2]) is None
