"""Assumptions that hold in logarithms, against laws of products."""

import numpy as np
import pandas as pd
import pytest

import askless
from tests.layers.driving import Driven, columns_of

QUIET = {"audit": 0, "journal": False}
LOGS = columns_of("a", "b", log="ab")


def product(points):
    return 30.01 - points[:, 0] * points[:, 1] ** 2


def spread(count, seed=0):
    return np.exp(np.random.default_rng(seed).normal(1, 1.5, (count, 2)))


def test_a_law_of_products_is_a_halfspace_in_logs():
    rows = spread(5000)
    run = Driven("halfspace", rows, LOGS, product)
    assert np.array_equal(run.label(), run.truth(rows))
    assert run.calls < 35


@pytest.mark.parametrize("assume", ["halfspace", "convex", "monotone(all down)"])
def test_rows_are_asked_exactly_as_given(assume):
    rows = spread(150)
    run = Driven(assume, rows, LOGS, product, options={"steps": 1})
    assert np.array_equal(run.label(synthesize=False), run.truth(rows))
    assert set(map(tuple, run.closure.points)) <= set(map(tuple, rows))


def test_made_up_points_are_on_the_steps_of_the_values():
    rows = np.ceil(spread(400) * 9)
    run = Driven("monotone(all down)", rows, LOGS, lambda points: product(points / 9))
    assert np.array_equal(run.label(), run.truth(rows))
    assert set(map(tuple, run.closure.points)) - set(map(tuple, rows))
    assert not (run.closure.points % 1).any()


@pytest.mark.parametrize("assume", ["monotone(all down)", "convex & monotone(all down)"])
@pytest.mark.parametrize("first", [0, 1])
def test_neighbouring_floats_with_one_logarithm_are_told_apart(assume, first):
    limit = 300.0
    pair = np.array([[limit, 2], [np.nextafter(limit, np.inf), 2]])
    assert np.log(pair[0, 0]) == np.log(pair[1, 0])
    run = Driven(assume, np.array([[1.0, 1], [900, 9]]), LOGS, lambda p: (p[:, 0] <= limit) - 0.5)
    run.tell(pair[[first]])
    assert run.closure.infer(pair)[1 - first] == 0
    assert not run.confirmed(pair, np.full(2, 1 - 2 * first, dtype=np.int8))[1 - first]
    run.tell(pair[[1 - first]])
    assert run.closure.conflict() is None
    assert run.closure.infer(pair).tolist() == [1, -1]


def test_a_margin_in_the_users_units_covers_an_oracle_that_rounds():
    rows = 0.3 + spread(600)
    rounding = lambda points: product(points.round(1))  # noqa: E731
    run = Driven("halfspace", rows, LOGS, rounding, options={"margin": 0.05})
    assert np.array_equal(run.label(), run.truth(rows))


def test_boxes_and_ranges_are_in_raw_values():
    rows = spread(300)
    examples = pd.DataFrame(rows[product(rows) > 0], columns=["a", "b"])
    region = askless.learn_region(
        examples,
        lambda x: x["a"] * x["b"] ** 2 < 30.01,
        assume="monotone(all down)",
        log=["a", "b"],
        budget=10,
        **QUIET,
    )
    evidence = region.evidence
    lower, upper = evidence.assumption.boxes(evidence.closure)
    assert (lower == examples.min().to_numpy()).all()
    assert set(map(tuple, upper)) <= set(map(tuple, evidence.points[evidence.answers]))
    (_, a), (_, b) = region.safe_ranges({"a": 1, "b": 1}).values()
    assert 10 < a * b**2 < 30.01


def test_a_refutation_suggests_the_logs_that_fit():
    rows = pd.DataFrame(spread(2000), columns=["a", "b"])
    with pytest.raises(askless.AssumptionViolated, match=r"log=\['a', 'b'\]"):
        askless.label(rows, lambda x: x["a"] * x["b"] ** 2 < 30, assume="halfspace", journal=False)
