"""The laws that hold under every assumption, for both jobs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import askless
from askless import laws
from askless.assumptions.protocol import YES, Guide
from askless.study import proving
from tests.rules import (
    KINDS,
    SHAPES,
    Recorder,
    assert_all_right,
    assert_never_wrong,
    random_rows,
    true_rule,
)

each_kind = pytest.mark.parametrize("kind", KINDS)
each_shape = pytest.mark.parametrize("kind", SHAPES)  # those whose points are real numbers


def shares(rng, count):
    parts = rng.multinomial(100, [0.2, 0.3, 0.5], count)
    return parts / 100


TABLES = {
    "normal": lambda rng: rng.normal(size=(150, 3)),
    "one row": lambda rng: rng.normal(size=(1, 3)),
    "few rows": lambda rng: rng.normal(size=(4, 6)),
    "one column": lambda rng: rng.normal(size=(120, 1)),
    "constant column": lambda rng: np.column_stack([rng.normal(size=(100, 2)), np.full(100, 5)]),
    "all constant": lambda rng: np.full((20, 2), 3.5),
    "shares": lambda rng: shares(rng, 120),
    "whole numbers": lambda rng: rng.integers(0, 7, (150, 3)).astype(float),
    "zeros and ones": lambda rng: rng.integers(0, 2, (100, 6)).astype(float),
    "one decimal": lambda rng: rng.normal(size=(150, 2)).round(1),
    "repeats": lambda rng: rng.normal(size=(12, 2))[rng.integers(12, size=200)],
    "wild units": lambda rng: rng.normal(size=(120, 3)) * [1e-9, 1, 1e9] + [0, 1000, 0],
    "clipped": lambda rng: rng.normal(size=(150, 2)).clip(-1, 1),
}


@pytest.mark.parametrize("table", TABLES)
@each_shape
def test_every_row_is_labelled_rightly_from_questions_that_look_like_rows(kind, table):
    rows = TABLES[table](np.random.default_rng(1))
    asked = laws.every_row_is_labelled_rightly(*true_rule(kind, rows), rows)
    for places in (0, 1, 2):
        if (rows == rows.round(places)).all():
            assert (asked == asked.round(places)).all()
    if table == "shares":
        assert asked.sum(axis=1) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("table", TABLES)
@each_shape
def test_a_region_holds_its_examples_and_no_bad_point(kind, table):
    rows = TABLES[table](np.random.default_rng(2))
    spread = np.ptp(rows, axis=0) + (table == "one row")
    bounds = rows.min(axis=0) - spread, rows.max(axis=0) + spread
    assume, rule = true_rule(kind, rows, yes_share=0.7)
    laws.a_region_holds_its_examples_and_no_bad_point(assume, rule, rows, bounds)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    width=st.integers(1, 5),
    budget=st.integers(0, 60),
    yes_share=st.sampled_from([0, 0.03, 0.5, 0.97, 1]),
    synthesize=st.booleans(),
)
@each_kind
def test_any_budget_is_sound(kind, seed, width, budget, yes_share, synthesize):
    rows = random_rows(kind, seed, (100, width))
    laws.any_budget_is_sound(*true_rule(kind, rows, seed, yes_share), rows, budget, synthesize)


@pytest.mark.parametrize(
    "law",
    [
        laws.the_answers_that_why_cites_force_the_label,
        laws.answers_in_any_order_told_twice_give_the_same,
        laws.a_misleading_measurement_gives_no_wrong_label,
        laws.the_checker_accepts_no_wrong_label,
    ],
)
@each_kind
def test_a_law(kind, law):
    rows = random_rows(kind, 3, (200, 2))
    law(*true_rule(kind, rows), rows)


@each_shape
def test_rescaling_or_shifting_a_column_changes_no_label(kind):
    rows = np.random.default_rng(4).normal(size=(200, 3))
    assume, rule = true_rule(kind, rows)
    scale, shift = np.array([1e-6, 1, 1e7]), np.array([0, 500, -3e7])
    oracle = Recorder(lambda points: rule((points - shift) / scale))
    assert_all_right(askless.label(rows * scale + shift, oracle, assume=assume), rule(rows))


@pytest.mark.parametrize("first_budget", [10, 21])
@pytest.mark.parametrize("region", [False, True])
@each_kind
def test_a_resumed_run_asks_what_a_straight_one_does(kind, region, first_budget, monkeypatch):
    monkeypatch.setattr(proving, "EPOCH", 16)
    rows = random_rows(kind, 5, (600, 4))
    assume, rule = true_rule(kind, rows)
    laws.a_resumed_run_asks_what_a_straight_one_does(assume, rule, rows, first_budget, region)


@pytest.mark.parametrize("count", [7, 50, 120])
@each_kind
def test_random_answers_end_within_the_ceiling_on_calls(kind, count):
    rng = np.random.default_rng(count)
    rows = random_rows(kind, count, (count, 3))
    oracle = Recorder(lambda points: rng.random(1) < 0.5)
    try:
        labels = askless.label(rows, oracle, assume=true_rule(kind, rows)[0])
        assert not labels.unknown.any()
    except askless.AssumptionViolated as error:
        assert len(error.answers) == len(set(oracle.asked))
    assert len(oracle.asked) <= (count if count <= 50 else 1.25 * count)


@each_shape
def test_failures_never_become_labels_and_the_run_ends(kind):
    rng = np.random.default_rng(7)
    rows = rng.normal(size=(300, 2))
    assume, rule = true_rule(kind, rows)

    def oracle(point):
        if point[0] > 0.9 or rng.random() < 0.1:
            raise RuntimeError("the solver diverged")
        return rule(point[None])[0]

    labels = askless.label(rows, oracle, assume=assume)
    assert_never_wrong(labels, rule(rows))
    assert labels.unknown[rows[:, 0] < 0.9].mean() < 0.1
    assert labels.stop == ("stuck" if labels.unknown.any() else "done")
    region = askless.learn_region(rows[rule(rows)], oracle, assume=assume, budget=60)
    assert not (region.contains(rows) & ~rule(rows)).any()


@each_kind
def test_verify_fails_on_any_single_flipped_label(kind, tmp_path):
    rows = random_rows(kind, 8, (60, 2))
    assume, rule = true_rule(kind, rows)
    labels = askless.label(rows, Recorder(rule), assume=assume, journal=tmp_path / "j", audit=0)
    for row in range(0, len(rows), 7):
        labels.verdicts[row] *= -1
        checked = askless.verify(tmp_path / "j", labels)
        assert checked.failed == 1
        assert checked.problems[0].startswith(f"row {row} ")
        labels.verdicts[row] *= -1


@each_shape
def test_with_no_examples_the_yes_set_is_found_and_its_volume_bounded(kind, tmp_path):
    points = np.random.default_rng(9).uniform(-1, 1, (4000, 2))
    assume, rule = true_rule(kind, points, yes_share=0.15)
    region = askless.learn_region(
        None, Recorder(rule), assume=assume, bounds=([-1, -1], [1, 1]), budget=150
    )
    region.save(tmp_path / "region.json")
    inside = askless.load_region(tmp_path / "region.json").contains(points)
    assert (inside == region.contains(points)).all()
    assert not (inside & ~rule(points)).any()
    assert 0.5 < region.coverage <= inside[rule(points)].mean() + 0.02


@each_kind
def test_verify_fails_on_every_wrong_label_of_a_prover_that_lies(kind, tmp_path, monkeypatch):
    rows = random_rows(kind, 10, (150, 2))
    assume, rule = true_rule(kind, rows)
    honest = askless.label(rows, Recorder(rule), assume=assume, budget=0).evidence.closure
    infer = type(honest).infer

    def always_proved(closure, points, only=None):
        verdicts = infer(closure, points, only)
        return np.where((verdicts == 0) & (len(closure.points) > 0), YES, verdicts).astype(np.int8)

    monkeypatch.setattr(type(honest), "infer", always_proved)
    options = {"assume": assume, "audit": 0, "budget": 2, "journal": tmp_path / "j"}
    labels = askless.label(rows, Recorder(rule), **options)
    wrong = labels.yes != rule(rows)
    assert wrong.sum() > 10
    labels.verdicts[~wrong] = 0
    labels.asked[~wrong] = False
    assert askless.verify(tmp_path / "j", labels).failed == wrong.sum()


class Meddler(Guide):
    """Tries each way of writing a label that its arguments might offer, then asks nothing."""

    def __init__(self, view):
        self.view, self.tries = view, 0

    def label_chooser(self, pool, rng):
        self.pool = pool
        return self

    def propose(self, turn):
        view, pool = self.view, self.pool
        everything = np.ones(len(pool.rows), dtype=bool)
        attempts = [
            lambda: view.record(pool.rows, everything),
            lambda: pool.closure.record(pool.rows, everything),
            lambda: view.answers.fill(True),
            lambda: view.points.fill(0),
            lambda: view.headroom.fill(1),
            lambda: view.space.least_margin.fill(-1),
            lambda: pool.rows.fill(0),
            lambda: setattr(view, "answers", everything),
            lambda: setattr(pool, "closure", None),
        ]
        for attempt in attempts if len(view.points) else ():
            with pytest.raises((AttributeError, ValueError)):
                attempt()
            self.tries += 1
        pool.settle_all().fill(YES)
        pool.settle(np.arange(len(pool.rows))).fill(YES)
        for hint in (None, "nonsense", np.full(3, np.nan)):
            view.hint(hint)

    def estimate(self, points):
        return np.ones(len(points))

    def probes(self, rng):
        return self.view.points

    region_chooser = label_chooser


@each_kind
def test_a_chooser_cannot_write_a_label(kind, monkeypatch):
    rows = random_rows(kind, 11, (40, 2))
    assume, rule = true_rule(kind, rows)
    meddlers = []
    monkeypatch.setattr(
        type(assume), "guide", lambda _, view: meddlers.append(Meddler(view)) or meddlers[-1]
    )
    assert_all_right(askless.label(rows, Recorder(rule), assume=assume), rule(rows))
    assert any(meddler.tries for meddler in meddlers)
