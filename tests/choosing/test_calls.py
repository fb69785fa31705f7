"""Ceilings on calls, where measurements or other levels should guide the questions."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import askless
from tests.rules import assert_all_right

ROWS = np.random.default_rng(0).normal(size=(2000, 4))
HEIGHTS = {
    "halfspace": lambda x: x @ [1, -2, 0.5, 1] + 0.3,
    "convex": lambda x: 2 - np.abs(x[..., 0] + x[..., 1]) - np.abs(x[..., 2] - x[..., 3] / 2),
    "monotone(all up)": lambda x: np.tanh(x).sum(axis=-1),
}


def calls(assume, form=None, passes="> 0", rows=ROWS):
    height = HEIGHTS[assume]
    oracle = (lambda x: form(height(x))) if form else (lambda x: height(x) > 0)
    labels = askless.label(rows, oracle, assume=assume, passes=form and passes, audit=0)
    assert_all_right(labels, height(rows) > 0)
    return labels.calls


@pytest.mark.parametrize(
    ("form", "passes"),
    [(float, "> 0"), (expit, "> 0.5"), (lambda h: expit(h + np.log(9)), "> 0.9")],
)
def test_a_linear_or_logistic_measurement_takes_four_calls_a_weight(form, passes):
    assert calls("halfspace", form, passes) <= 4 * 5


def test_a_measurement_saves_calls_under_convex():
    assert calls("convex", float) < 0.9 * calls("convex") < 220


@pytest.mark.parametrize("assume", HEIGHTS)
def test_a_misleading_measurement_costs_little(assume):
    rng, rows = np.random.default_rng(0), ROWS[:500]
    forms = (lambda h: np.sign(h) * rng.lognormal(), lambda h: np.floor(h) + 0.5)
    assert max(calls(assume, form, rows=rows) for form in forms) <= 1.2 * calls(assume, rows=rows)


def test_levels_with_like_boundaries_teach_each_other():
    rows = pl.DataFrame(ROWS[:1200, :3], list("abc")).with_columns(
        site=np.resize(list("uvwxyz"), 1200)
    )

    def works(row):
        return row["a"] ** 2 + row["b"] ** 2 + abs(row["c"]) < 2 + ord(row["site"]) % 6 / 10

    options = {"assume": "convex", "audit": 0}
    apart = sum(askless.label(part, works, **options).calls for part in rows.partition_by("site"))
    assert askless.label(rows, works, **options).calls < 0.95 * apart


def test_a_few_yeses_at_the_edge_are_found_as_soon_as_in_random_order():
    waits = []
    for seed in range(8):
        rows, answers = np.random.default_rng(seed).normal(size=(300, 3)), []
        study = askless.Study.for_labels(rows, assume="convex", audit=0)
        while not any(answers):
            [question] = study.ask()
            answers.append(question.point[0] >= np.sort(rows[:, 0])[-3])
            study.tell(question.id, answers[-1])
        waits.append(len(answers))
    assert np.mean(waits) <= 301 / 4
