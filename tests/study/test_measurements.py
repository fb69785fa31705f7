"""Oracles that return numbers, and several criteria at once."""

import numpy as np
import pandas as pd
import pytest

import askless
from askless import Study
from tests.rules import assert_all_right

ROWS = np.random.default_rng(0).uniform(-1, 1, (400, 2))
PASSES = {"sum": ">= -0.5", "gap": "<= 0.6"}
SUMS, GAPS = ROWS.sum(axis=1), ROWS[:, 0] - ROWS[:, 1]
TRUTH = (SUMS >= -0.5) & (GAPS <= 0.6)


class Measure:
    def __init__(self):
        self.asked = []

    def __call__(self, x):
        self.asked.append(tuple(x))
        return {"sum": x[0] + x[1], "gap": x[0] - x[1]}


def test_a_no_names_the_criterion_that_it_fails(tmp_path):
    options = {"assume": "halfspace", "passes": PASSES, "journal": tmp_path / "j"}
    labels = askless.label(ROWS, Measure(), **options)
    assert_all_right(labels, TRUTH)
    fails = labels.to_frame()["askless_fails"].to_numpy()
    assert (SUMS[fails == "sum"] < -0.5).all() and (GAPS[fails == "gap"] > 0.6).all()
    assert ((fails == "sum") | (fails == "gap")).tolist() == (~TRUTH).tolist()
    row = np.flatnonzero((GAPS > 0.6) & (SUMS >= -0.5) & ~labels.asked)[0]
    assert "it fails gap" in str(labels.why(row))
    assert askless.verify(tmp_path / "j", labels).ok


def test_changing_a_limit_reuses_every_paid_call(tmp_path):
    oracle, options = Measure(), {"assume": "halfspace", "journal": tmp_path / "j", "audit": 0}
    askless.label(ROWS, oracle, passes=PASSES, **options)
    paid = set(oracle.asked)
    oracle.asked.clear()
    labels = askless.label(ROWS, oracle, passes=PASSES | {"gap": "<= 0.2"}, **options)
    assert_all_right(labels, (SUMS >= -0.5) & (GAPS <= 0.2))
    assert paid <= set(map(tuple, labels.evidence.points))
    assert len(paid & set(oracle.asked)) <= 2  # the rechecks


def test_a_plain_answer_does_not_outlive_its_limit(tmp_path):
    options = {"assume": "halfspace", "journal": tmp_path / "j", "audit": 0}
    known = [(row, total >= 0) for row, total in zip(ROWS[:50], SUMS, strict=False)]
    askless.label(ROWS, np.sum, passes=">= 0", known=known, **options)
    assert_all_right(askless.label(ROWS, np.sum, passes=">= 0.5", **options), SUMS >= 0.5)


def test_a_number_without_passes_stops_the_run_and_is_not_lost(tmp_path):
    options = {"assume": "halfspace", "journal": tmp_path / "j"}
    with pytest.raises(askless.OracleFailed, match="passes"):
        askless.label(ROWS, np.sum, **options)
    assert len(askless.label(ROWS, np.sum, passes="> 0", budget=0, **options).evidence.points) == 1


def test_nan_or_a_missing_criterion_is_a_failure():
    def oracle(x):
        return (
            {"sum": np.nan, "gap": 0} if x[0] > 0.9 else {"sum": 0} if x[0] < -0.9 else Measure()(x)
        )

    labels = askless.label(ROWS, oracle, assume="halfspace", passes=PASSES, max_error=0.02)
    assert not labels.asked[np.abs(ROWS[:, 0]) > 0.9].any()
    assert (labels.yes == TRUTH)[~labels.unknown].all()
    assert "failed" in labels.summary()


@pytest.mark.parametrize("assume", ["halfspace", {"high": "monotone(all up)", "near": "convex"}])
@pytest.mark.parametrize("workers", [1, 3])
def test_a_dict_of_booleans_needs_no_passes(assume, workers, tmp_path):
    def oracle(x):
        return {"high": x.sum() >= -0.5, "near": x[0] - x[1] <= 0.6}

    labels = askless.label(ROWS, oracle, assume=assume, workers=workers, journal=tmp_path / "j")
    assert_all_right(labels, TRUTH)
    assert set(labels.fails) == {"", "high", "near"}
    assert askless.verify(tmp_path / "j", labels).ok


def test_a_refutation_names_its_criterion_and_its_advice_can_be_followed():
    def oracle(x):
        return {"sum": x.sum(), "radius": np.hypot(*x)}

    passes, truth = "sum>=-0.5,radius<=0.8", (SUMS >= -0.5) & (np.hypot(*ROWS.T) <= 0.8)
    with pytest.raises(askless.AssumptionViolated, match="criterion radius") as caught:
        askless.label(ROWS, oracle, assume="halfspace", passes=passes)
    error = caught.value
    assert (error.criterion, error.still_allowed[1]) == ("radius", "sum: halfspace; radius: convex")
    options = {"assume": error.still_allowed[1], "passes": passes, "known": error.answers}
    assert np.isfinite(askless.label(ROWS, oracle, budget=0, **options).evidence.headroom).all()
    assert_all_right(askless.label(ROWS, oracle, **options), truth)


def test_measurements_can_be_told_and_known():
    study = Study.for_labels(ROWS, assume="halfspace", passes=PASSES)
    while questions := study.ask(3):
        for question in questions:
            study.tell(question.id, Measure()(question.point))
    assert_all_right(study.result(), TRUTH)
    known = ROWS, pd.DataFrame({"sum": SUMS, "gap": GAPS})
    labels = askless.label(ROWS, Measure(), assume="halfspace", passes=PASSES, known=known)
    assert_all_right(labels, TRUTH)
    assert labels.calls == 0


def test_a_region_is_the_intersection_and_survives_its_file(tmp_path):
    options = {"assume": "halfspace", "passes": PASSES, "budget": 100, "journal": tmp_path / "j"}
    askless.learn_region(ROWS[:200][TRUTH[:200]], Measure(), **options).save(tmp_path / "r.json")
    region = askless.load_region(tmp_path / "r.json")
    assert not (region.contains(ROWS) & ~TRUTH).any()
    assert region.contains(ROWS)[TRUTH].mean() > 0.9
    assert region.excludes(ROWS).any() and not (region.excludes(ROWS) & TRUTH).any()
    assert askless.verify(tmp_path / "j", region).ok
