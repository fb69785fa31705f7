"""Ceilings on calls, through the public API."""

import itertools

import numpy as np
import pytest

import askless
from askless import Monotone
from benchmarks.workloads.cases import wine_confident
from benchmarks.workloads.monotone import MONOTONE_CASES, random_order_calls

QUIET = {"audit": 0, "journal": False}


def answers(oracle, points):
    return np.array([oracle(point) for point in points])


def calls_to_label(rows, oracle, directions, **options):
    labels = askless.label(rows, oracle, assume=Monotone(directions), **QUIET, **options)
    truth = answers(oracle, rows)
    assert (labels.yes == truth).all() and (labels.no != truth).all()
    return labels.calls


@pytest.mark.parametrize(
    ("name", "gain"), [("link_budget", 1.7), ("thresholds", 2), ("recipes", 1.2), ("rugged", 1.3)]
)
def test_labelling_beats_random_order(name, gain):
    case = MONOTONE_CASES[name](seed=1)
    rows = case.draw(np.random.default_rng(0), 800)
    baseline = random_order_calls(rows * case.directions, answers(case.oracle, rows))
    assert gain * calls_to_label(rows, case.oracle, case.directions) < baseline


@pytest.mark.parametrize("threshold", [0, 3, 700, 1024])
def test_one_column_is_bisected(threshold):
    assert calls_to_label(np.arange(1024.0)[:, None], lambda x: x[0] >= threshold, [1]) <= 11


def test_a_table_larger_than_the_working_set():
    rows = np.random.default_rng(0).random((30_000, 2))
    assert calls_to_label(rows, lambda x: x[0] > x[1] ** 2, [1, -1]) < 450


def test_made_up_points_keep_the_columns_that_have_no_direction():
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.random((400, 3)), rng.integers(3, size=400)])
    rule = lambda x: x[:3].sum() > 1.3 + 0.4 * (x[3] == 1)  # noqa: E731
    only_rows = calls_to_label(rows, rule, [1, 1, 1, 0], synthesize=False)
    assert calls_to_label(rows, rule, [1, 1, 1, 0]) < 0.85 * only_rows


def test_eight_questions_in_flight_cost_few_extra_calls():
    case = MONOTONE_CASES["link_budget"]()
    rows = case.draw(np.random.default_rng(0), 600)
    study = askless.Study.for_labels(rows, assume=Monotone(case.directions), **QUIET)
    flying, calls = list(study.ask(8)), 0
    while flying:
        question, calls = flying.pop(0), calls + 1
        study.tell(question.id, case.oracle(question.point))
        flying += study.ask(1)
    assert study.result().stop == "done"
    assert calls < 1.3 * calls_to_label(rows, case.oracle, case.directions)


def test_a_region_halves_what_the_examples_miss():
    case = MONOTONE_CASES["rugged"]()
    points = case.draw(np.random.default_rng(0), 6000)
    truth = answers(case.oracle, points)
    examples, fresh = np.split(points[truth], [100])
    alone, learned = (
        askless.learn_region(
            examples, case.oracle, assume=Monotone(1), bounds=(0, 1), budget=budget, **QUIET
        )
        for budget in (0, 200)
    )
    assert not learned.contains(points[~truth]).any()
    assert (~learned.contains(fresh)).mean() < (~alone.contains(fresh)).mean() / 2


@pytest.mark.parametrize(("needed", "most"), [(0, 60), (5, 110), (40, 201), (200, 201)])
def test_a_conjunction_on_200_columns_is_learned_exactly(needed, most):
    rng = np.random.default_rng(needed)
    columns = rng.choice(200, needed, replace=False)
    region = askless.learn_region(
        np.ones((1, 200)), lambda x: x[columns].all(), assume=Monotone(1), bounds=(0, 1), **QUIET
    )
    assert region.calls <= most
    assert region.contains(np.isin(np.arange(200), columns)[None] * 1.0).all()
    assert region.excludes(1 - np.eye(200)[columns]).all()


def test_many_examples_leave_little_of_a_conjunction_to_ask():
    examples = np.random.default_rng(0).integers(2, size=(200, 60)) * 1.0
    examples[:, :4] = 1
    region = askless.learn_region(
        examples, lambda x: x[:4].all(), assume=Monotone(1), bounds=(0, 1), **QUIET
    )
    assert region.calls <= 5
    assert region.contains((np.arange(60) < 4)[None] * 1.0).all()


@pytest.mark.parametrize("seed", range(8))
def test_every_minimal_set_is_found(seed):
    rng = np.random.default_rng(seed)
    directions, terms = rng.choice([-1, 1], 10), rng.random((4, 10)) < 0.35
    points = np.array(list(itertools.product((0.0, 1.0), repeat=10)))

    def rule(point):
        return (~terms | (point == (directions > 0))).all(axis=1).any()

    truth = answers(rule, points)
    examples = rng.permutation(points[truth])[: 1 + seed % 3]
    region = askless.learn_region(
        examples, rule, assume=Monotone(directions), bounds=(0, 1), budget=200, **QUIET
    )
    assert (region.contains(points) == truth).all() and (region.excludes(points) != truth).all()
    assert region.calls < 100


@pytest.mark.parametrize(
    ("job", "column"), list(zip(itertools.cycle([askless.label, askless.learn_region]), range(5)))
)
def test_the_audit_refutes_one_wrong_direction(job, column):
    case = MONOTONE_CASES["link_budget"]()
    rows = case.draw(np.random.default_rng(column), 200)
    rows = rows if job is askless.label else rows[answers(case.oracle, rows)]
    directions = np.where(np.arange(5) == column, -1, 1) * case.directions
    with pytest.raises(askless.AssumptionViolated):
        job(rows, case.oracle, assume=Monotone(directions), budget=100, audit=30, journal=False)


def test_the_audit_refutes_three_lobes():
    case = wine_confident()
    rows = case.draw(np.random.default_rng(0), 300)
    with pytest.raises(askless.AssumptionViolated):
        askless.label(rows, case.oracle, assume=Monotone(1), audit=30, journal=False)


@pytest.mark.parametrize("job", [askless.label, askless.learn_region])
def test_a_run_order_with_no_direction_is_refused_before_any_call(job):
    rows = np.column_stack([np.random.default_rng(0).random(200), np.arange(200)])
    with pytest.raises(askless.InputError, match="no direction for 'x1'"):
        job(rows, lambda x: pytest.fail("asked"), assume=Monotone([1, 0]), **QUIET)


def test_a_region_with_no_examples_warns_of_a_real_column_with_no_direction(caplog):
    options = {"bounds": ([0, 0], [1, 1]), "budget": 1, **QUIET}
    askless.learn_region(None, lambda x: True, assume=Monotone([1, 0]), **options)
    assert "no direction" in caplog.text
