"""Labelling with no assumption: estimates are marked as such, and their bound holds."""

import numpy as np
import polars as pl
import pytest

import askless
from askless import Study

ROWS = np.random.default_rng(0).uniform(-1, 1, (3000, 2))
NONE = {"assume": "none", "journal": False}


def ring(points):
    return np.abs(np.hypot(*points.T) - 0.6) < 0.25


def test_it_ends_at_the_bound_and_marks_what_it_did_not_ask(tmp_path):
    labels = askless.label(ROWS, ring, assume="none", journal=tmp_path / "j")
    assert labels.stop == "done" and labels.calls < 600
    assert np.mean(labels.yes != ring(ROWS)) <= labels.error_bound <= 0.01
    assert (labels.estimated == ~labels.asked).all()
    assert set(labels.to_frame()["askless_source"]) == {"asked", "estimated"}
    why = labels.why(int(labels.estimated.argmax()))
    assert why.estimated and "not proved" in str(why) and (ring(why.points) == why.answers).all()
    assert askless.verify(tmp_path / "j", labels).error_bound == labels.error_bound
    labels.verdicts[labels.estimated.argmax()] *= -1
    assert not askless.verify(tmp_path / "j", labels).ok


@pytest.mark.parametrize("budget", [1, 20, 120])
def test_cut_short_it_labels_every_row_and_states_a_larger_bound(budget):
    labels = askless.label(ROWS, ring, budget=budget, **NONE)
    assert labels.calls <= budget and not labels.unknown.any()
    assert labels.error_bound >= max(0.02, np.mean(labels.yes != ring(ROWS)))


def test_flaws_that_no_learner_can_find_rarely_exceed_the_bound():
    rows, exceeded = np.arange(400.0)[:, None], 0
    for seed in range(30):
        truth = (rows[:, 0] > 150) ^ (np.random.default_rng(seed).random(400) < 0.06)
        options = {"max_error": 0.05, "budget": 110, "seed": seed, **NONE}
        labels = askless.label(rows, lambda x, t=truth: t[int(x[0])], **options)
        exceeded += np.mean(labels.yes != truth) > labels.error_bound
    assert exceeded <= 4


def test_it_reuses_a_refuted_run_and_goes_on_by_hand(tmp_path):
    with pytest.raises(askless.AssumptionViolated) as caught:
        askless.label(ROWS, ring, assume="convex", journal=tmp_path / "j")
    paid = {tuple(point) for point, _ in caught.value.answers}
    assume = caught.value.still_allowed[0]
    with Study.for_labels(ROWS, assume=assume, journal=tmp_path / "j", max_error=0.05) as study:
        while questions := study.ask(8):
            for question in reversed(questions):
                assert tuple(question.point) not in paid
                study.tell(question.id, ring(question.point))
        labels = study.result()
    assert np.mean(labels.yes != ring(ROWS)) <= labels.error_bound <= 0.05


def test_an_oracle_that_wavers_near_its_boundary_is_ordinary_input():
    rng = np.random.default_rng(0)
    labels = askless.label(ROWS[:1000], lambda x: x.sum() + rng.normal(0, 0.05) > 0, **NONE)
    assert labels.stop == "done" and labels.calls < 600


def test_measurements_and_categories_save_calls():
    rows = pl.DataFrame(ROWS, schema=["a", "b"]).with_columns(kind=np.resize(["x", "y"], len(ROWS)))

    def size(row):
        return np.sin(2 * row["a"]) + row["b"] ** 3 + (row["kind"] == "x") / 2

    truth = np.array([size(row) > 0.3 for row in rows.to_dicts()])
    measured = askless.label(rows, size, passes="> 0.3", **NONE)
    assert np.mean(measured.yes != truth) <= 0.01
    assert measured.calls < min(400, askless.label(rows, lambda r: size(r) > 0.3, **NONE).calls)


def test_no_region_or_rule_comes_from_estimates():
    with pytest.raises(askless.InputError, match="needs an assumption"):
        askless.learn_region(ROWS, ring, **NONE)
    with pytest.raises(askless.InputError, match="estimates"):
        askless.label(ROWS, ring, budget=20, **NONE).boxes()
