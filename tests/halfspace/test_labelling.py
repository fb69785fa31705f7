"""Whole runs: right on every row, within ceilings on calls."""

import itertools

import numpy as np
import pytest
from scipy.spatial import Delaunay

import askless
from benchmarks.workloads.pools import SUITE, counting_bound, make


def label(rows, rule, **options):
    """Label the rows, check each against the rule, and return the calls."""
    labels = askless.label(rows, rule, assume="halfspace", journal=False, **{"audit": 0, **options})
    truth = np.array([rule(row) for row in rows])
    assert (labels.yes == truth).all() and (labels.no == ~truth).all()
    return labels.calls


def linear(weights, offset):
    return lambda point: point @ weights + offset >= 0


def grid(values, width):
    return np.array(list(itertools.product(values, repeat=width)), dtype=float)


def test_calls_stay_at_the_counting_bound():
    ratios = []
    for name, count, width in SUITE:
        tables = [make(name, count, width, seed) for seed in range(5 if count > 1000 else 1)]
        calls = np.median([label(rows, linear(*rule)) for rows, *rule in tables])
        assert calls <= 1.15 * counting_bound(count, width) + 5, name
        ratios.append(calls / counting_bound(count, width))
    assert np.mean(np.log(ratios)) <= 0


def test_one_column_is_bisected():
    assert label(np.arange(1024.0)[:, None], lambda x: x[0] >= 700) <= 12


def test_a_long_sorted_table_costs_no_more_than_its_bound():
    rows, *rule = make("uniform", 150_000, 3, seed=0)
    assert (
        label(rows[np.argsort(rows[:, 0])], linear(*rule)) <= 1.15 * counting_bound(150_000, 3) + 5
    )


@pytest.mark.parametrize(
    ("rows", "rule", "most"),
    [
        (grid(np.arange(21) / 10, 3), lambda x: x[0] + x[1] + x[2] >= 3.0, 520),  # 331 on the plane
        (grid(np.arange(21) / 10, 3), lambda x: x[1] >= 0.7, 50),
        (grid(range(60), 2), lambda x: 2 * x[0] + 3 * x[1] >= 120, 70),
        (grid((0, 1), 6), lambda x: sum(x * [0.1, 0.2, 0.3, 0.1, 0.2, 0.3]) > 0.6, 64),
    ],
)
def test_ties_on_a_grid_are_asked_not_inferred(rows, rule, most):
    assert label(rows, rule) <= most


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("offset", [0, 101_325])
def test_a_single_precision_oracle(seed, offset):
    rng = np.random.default_rng(seed)
    rows = rng.uniform(-1, 1, (1500, 3)) + np.array([offset, 0, 0])
    weights = rng.normal(size=3).astype(np.float32)
    threshold = np.float32(np.median(rows @ weights))
    calls = label(rows, lambda x: x.astype(np.float32) @ weights >= threshold, audit=10)
    assert calls <= (400 if offset else 55)


def test_an_oracle_that_reads_one_decimal():
    for seed in range(5):
        rows, weights, offset = make("gauss", 3000, 4, seed)
        assert label(rows.round(1), lambda x: x.round(1) @ weights + offset >= 0) <= 60  # noqa: B023


@pytest.mark.parametrize("name", ["gauss", "uniform", "skewed"])
def test_questions_stay_among_the_rows_of_a_balanced_table(name):
    for seed in range(4):
        rows, weights, offset = make(name, 1500, 3, seed)
        scale = rows.std(axis=0)
        hull = Delaunay(rows / scale)

        def rule(x, hull=hull, scale=scale, inner=linear(weights, offset)):  # noqa: B008
            return inner(x) and hull.find_simplex(x / scale, tol=1e-9) >= 0

        label(rows, rule, audit=30)


@pytest.mark.parametrize(
    ("first", "effects", "most"),
    [(0, [0.3, 0, 1, -0.5], 95), (0, [30, 0, 1, -30], 110), (1, [30, 31, 29], 170)],
)
def test_categories_with_one_label_only(first, effects, most):
    rng = np.random.default_rng(0)
    rows = np.column_stack(
        [rng.normal(size=(3000, 3)), np.eye(4)[rng.integers(4, size=3000), first:]]
    )
    assert label(rows, linear(np.array([1, -2, 0.5, *effects]), -30.1 * first)) <= most


def test_a_rule_on_one_switch():
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.normal(size=(4000, 4)), rng.integers(2, size=4000)])
    assert label(rows, lambda x: x[4] == 1) <= 140


def test_eight_questions_in_flight_cost_few_more_calls():
    rows, *rule = make("gauss", 10_000, 10, seed=0)
    study, flying, calls = askless.Study.for_labels(rows, assume="halfspace", audit=0), [], 0
    while flying := [*flying, *study.ask(8 - len(flying))]:
        question, calls = flying.pop(0), calls + 1
        study.tell(question.id, linear(*rule)(question.point))
    assert (study.result().yes == linear(*rule)(rows)).all()
    assert calls <= 1.4 * label(rows, linear(*rule))


@pytest.mark.parametrize(
    "rule",
    [
        lambda x: x[0] + 0.1 * x[1] ** 2 >= 0,
        lambda x: x[0] >= 0 and x[1] >= -1.5,
        lambda x: 0 <= x[0] + x[2] <= 2.6,
    ],
)
def test_the_audit_refutes_rules_that_are_not_linear(rule):
    for seed in range(3):
        with pytest.raises(askless.AssumptionViolated):
            askless.label(make("gauss", 3000, 5, seed)[0], rule, assume="halfspace", journal=False)
