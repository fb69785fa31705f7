"""Labelling a table, and the ways that other tools have been seen to fail at it."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import askless
from askless import Study
from tests.rules import Recorder, assert_all_right, true_rule

ROWS = np.random.default_rng(0).normal(size=(1000, 3))


def above_one(points):
    return points.sum(axis=1) > 1


@pytest.mark.parametrize("yeses", [0, 3, 1000])
def test_a_rare_or_missing_class_is_an_ordinary_state(yeses):
    assume, rule = true_rule("halfspace", ROWS, yes_share=yeses / 1000)
    labels = askless.label(ROWS, Recorder(rule), assume=assume)
    assert_all_right(labels, rule(ROWS))
    assert labels.yes.sum() == yeses


@pytest.mark.parametrize("budget", [0, 5])
def test_a_small_budget_is_named_and_the_counts_add_up(budget):
    labels = askless.label(ROWS[:100], Recorder(above_one), assume="halfspace", budget=budget)
    facts = labels.facts()
    assert (labels.stop, labels.calls) == ("budget", budget)
    assert facts["asked"] + facts["inferred"] + facts["unknown"] == 100
    assert len(labels.why(int(np.argmax(labels.unknown))).points) == 0


def test_a_threshold_takes_a_binary_search():
    rows = np.arange(1024)[:, None]
    labels = askless.label(rows, lambda x: x[0] >= 700, assume="halfspace", audit=0)
    assert_all_right(labels, rows[:, 0] >= 700)
    assert labels.calls <= 12


def test_a_frame_keeps_its_order_index_and_names():
    frame = pd.DataFrame({"load": [3.0, 1.0, 2.0], "who": ["c", "a", "b"]}, index=[7, 7, 3])
    result = askless.label(frame, lambda row: row["load"] > 1.5, assume="halfspace").to_frame()
    assert result.index.tolist() == [7, 7, 3]
    assert result.columns.tolist() == ["load", "who", "askless_label", "askless_source"]
    assert result["askless_label"].tolist() == ["yes", "no", "yes"]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_whole_columns_reach_the_oracle_as_ints_and_no_point_twice(make):
    rng = np.random.default_rng(0)
    frame, seen = make({"cores": rng.integers(1, 4, 400), "load": rng.random(400)}), []

    def oracle(point):
        seen.append((point["cores"], point["load"]))
        return point["cores"] > 4 * point["load"]

    askless.label(frame, oracle, assume="halfspace", budget=50)
    assert {type(cores) for cores, _ in seen} == {int}
    assert len(set(seen)) == len(seen) > 5


@pytest.mark.parametrize("assume", ["halfspace", "convex", askless.Monotone(1)])
def test_a_float32_table_reaches_the_oracle_as_float32(assume):
    rows = (np.random.default_rng(0).integers(0, 21, (600, 3)) / 10).astype(np.float32)
    frame = pd.DataFrame(rows, columns=list("abc"))
    assert_all_right(
        askless.label(frame, lambda p: p["a"] >= 0.7, assume=assume), rows[:, 0] >= 0.7
    )
    labels = askless.label(rows, lambda x: x[0] + x[1] + x[2] >= 3.0, assume=assume, margin=1e-5)
    asked = labels.asked
    assert (labels.yes[asked] == (rows[:, 0] + rows[:, 1] + rows[:, 2] >= 3.0)[asked]).all()
    assert (labels.evidence.points == labels.evidence.points.astype(np.float32)).all()


def test_repeated_rows_cost_one_call_each():
    rows = np.array([[0.0, 1.0], [2.0, 3.0]] * 5)
    labels = askless.label(rows, Recorder(above_one), assume="halfspace")
    assert labels.calls == 2
    assert labels.asked.all()


def test_a_thousand_questions_about_a_million_rows_are_not_all_worth_asking():
    rows = np.random.default_rng(0).normal(size=(1_000_000, 6))
    questions = Study.for_labels(rows, assume="halfspace").ask(1000)
    assert 1 <= len({tuple(question.point) for question in questions}) == len(questions) <= 1000


def test_an_oracle_that_raises_in_one_area_and_returns_nan_in_another():
    rows = np.linspace(0, 1, 101)[:, None].round(2)

    def oracle(x):
        if x[0] > 0.9:
            raise ValueError("out of range")
        return np.nan if x[0] == 0 else x[0] > 0.5

    labels = askless.label(rows, oracle, assume="halfspace")
    assert_all_right(labels, rows[:, 0] > 0.5)
    assert not labels.asked[(rows[:, 0] > 0.9) | (rows[:, 0] == 0)].any()


def test_a_fifth_of_the_budget_is_kept_for_the_audit():
    labels = askless.label(ROWS, Recorder(above_one), assume="halfspace", budget=25)
    assert (labels.calls, labels.audit_calls) == (25, 5)


def test_the_seed_fixes_the_questions():
    runs = [Recorder(above_one) for _ in range(3)]
    for oracle, seed in zip(runs, (0, 0, 1), strict=True):
        askless.label(ROWS, oracle, assume="halfspace", seed=seed)
    assert runs[0].asked == runs[1].asked != runs[2].asked


def test_steps_and_bounds_by_name_shape_the_made_up_points():
    frame, oracle = pd.DataFrame(ROWS, columns=list("abc")), Recorder(above_one)
    labels = askless.label(
        frame, oracle, assume="halfspace", steps={"a": 0.25}, bounds={"b": (-9, 9)}
    )
    made_up = np.array(list(set(oracle.asked) - set(map(tuple, ROWS))))
    assert_all_right(labels, above_one(ROWS))
    assert len(made_up) > 0
    assert (made_up[:, 0] % 0.25 == 0).all()


def test_a_costly_margin_is_pointed_out():
    labels = askless.label(ROWS, Recorder(above_one), assume="halfspace", margin=0.02)
    assert_all_right(labels, above_one(ROWS))
    assert "rounding margin" in labels.summary()
    assert "margin" not in askless.label(ROWS, Recorder(above_one), assume="halfspace").summary()


def test_a_violation_names_its_points_and_what_is_still_allowed():
    def ball(points):
        return (points**2).sum(axis=1) < 2

    with pytest.raises(askless.AssumptionViolated, match="still allow: convex") as caught:
        askless.label(ROWS, Recorder(ball), assume="halfspace")
    error, again = caught.value, Recorder(ball)
    assert [answer for _, answer in error.conflict] == ball(error.points).tolist()
    assert error.still_allowed[:2] == ["none", "convex"]
    assert_all_right(askless.label(ROWS, again, assume="convex", known=error.answers), ball(ROWS))
    assert not set(again.asked) & {tuple(point) for point, _ in error.answers}


def test_a_dent_is_refuted_by_its_three_points():
    with pytest.raises(askless.AssumptionViolated) as caught:
        askless.label([[0], [1], [2]], lambda x: x[0] != 1, assume="convex")
    assert sorted(caught.value.points.ravel()) == [0, 1, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"assume": "linear"}, "assume must be"),
        ({"assume": None}, "assume must be"),
        ({"assume": askless.Monotone([1, 1])}, "2 values for 3 columns"),
        ({"bounds": (0, 9)}, "outside the bounds"),
        ({"bounds": (9, -9)}, "run backwards"),
        ({"bounds": (-np.inf, 9)}, "finite"),
        ({"bounds": [1, 2, 3]}, r"\(lower, upper\)"),
        ({"bounds": {"x7": (0, 1)}}, "'x7', which is not there"),
        ({"steps": -1}, "steps.* is negative"),
        ({"margin": "wide"}, "margin.* not a number"),
        ({"budget": -1}, "budget must be"),
        ({"budget": 2.5}, "budget must be"),
        ({"workers": 0}, "workers must be"),
        ({"noise": 0.5}, "noise must be"),
        ({"synthesize": "no"}, "True or False"),
        ({"journal": True}, "journal must be"),
        ({"journal": "/no/such/folder/j"}, "folder must exist"),
        ({"known": [([0, 0, 0], "maybe")]}, "known must hold"),
        ({"known": [([0, 0, 0], True), ([0, 0, 0], False)]}, "already answered yes"),
        ({"rows": np.empty((0, 3))}, "no rows"),
        ({"rows": [[1.0, np.nan]]}, "empty cell"),
    ],
)
def test_bad_input_is_named_before_any_call(options, message):
    oracle = Recorder(above_one)
    options = {"rows": ROWS, "assume": "halfspace"} | options
    with pytest.raises(askless.InputError, match=message):
        askless.label(options.pop("rows"), oracle, **options)
    assert not oracle.asked


def test_an_assumption_of_thousands_of_terms_is_refused():
    with pytest.raises(askless.InputError, match="4,000 terms"):
        askless.label([[0]], pytest.fail, assume=" & ".join(["convex"] * 4000))
