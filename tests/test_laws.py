"""The laws that hold under every assumption, for both jobs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import askless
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
def test_every_row_is_labelled_rightly_from_new_questions_in_bounds(kind, table, tmp_path):
    rows = TABLES[table](np.random.default_rng(1))
    assume, rule = true_rule(kind, rows)
    oracle = Recorder(rule)
    labels = askless.label(rows, oracle, assume=assume, journal=tmp_path / "j")
    assert_all_right(labels, rule(rows))
    asked, distinct = np.array(oracle.asked), len(np.unique(rows, axis=0))
    assert labels.calls == len(asked) == len(set(oracle.asked))
    assert labels.calls <= (distinct if distinct <= 50 else 1.25 * distinct)
    assert ((asked >= rows.min(axis=0)) & (asked <= rows.max(axis=0))).all()
    for places in (0, 1, 2):
        if (rows == rows.round(places)).all():
            assert (asked == asked.round(places)).all()
    if table == "shares":
        assert asked.sum(axis=1) == pytest.approx(1, abs=1e-12)
    assert askless.verify(tmp_path / "j", labels).ok


@pytest.mark.parametrize("table", TABLES)
@each_shape
def test_a_region_holds_its_examples_and_no_bad_point(kind, table):
    rng = np.random.default_rng(2)
    rows = TABLES[table](rng)
    assume, rule = true_rule(kind, rows, yes_share=0.7)
    spread = np.ptp(rows, axis=0) + (table == "one row")
    lower, upper = rows.min(axis=0) - spread, rows.max(axis=0) + spread
    oracle, examples = Recorder(rule), rows[rule(rows)]
    region = askless.learn_region(examples, oracle, assume=assume, bounds=(lower, upper), budget=50)
    asked = np.array(oracle.asked).reshape(-1, rows.shape[1])
    assert region.calls == len(asked) == len(set(oracle.asked)) <= 50
    assert ((asked >= lower) & (asked <= upper)).all()
    assert region.contains(examples).all()
    first, second = np.vstack([rows, asked])[rng.integers(len(rows) + len(asked), size=(2, 300))]
    points = np.vstack([rows, asked, first + rng.uniform(-0.2, 1.2, (300, 1)) * (second - first)])
    assert not (region.contains(points) & ~rule(points)).any()
    assert not (region.excludes(points) & rule(points)).any()
    assert not region.contains(upper + spread + 1).any()
    assert not region.excludes(upper + spread + 1).any()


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
    assume, rule = true_rule(kind, rows, seed, yes_share)
    oracle = Recorder(rule)
    labels = askless.label(rows, oracle, assume=assume, budget=budget, synthesize=synthesize)
    assert_never_wrong(labels, rule(rows))
    assert labels.calls == len(oracle.asked) <= budget
    assert labels.stop == ("budget" if labels.unknown.any() else "done")
    assert (labels.guess[~labels.unknown] == labels.yes[~labels.unknown]).all()
    assert synthesize or set(oracle.asked) <= set(map(tuple, rows))


@each_kind
def test_the_answers_that_why_cites_force_the_label_by_themselves(kind):
    rows = random_rows(kind, 3, (300, 2))
    assume, rule = true_rule(kind, rows)
    labels = askless.label(rows, Recorder(rule), assume=assume, audit=0)
    for row in np.flatnonzero(~labels.asked)[:10]:
        why = labels.why(row)
        assert (rule(why.points) == why.answers).all()
        assert len(why.points) <= 12
        alone = askless.label(
            rows, Recorder(rule), assume=assume, budget=0, margin=0, known=(why.points, why.answers)
        )
        assert alone.verdicts[row] == labels.verdicts[row]


@each_shape
def test_rescaling_or_shifting_a_column_changes_no_label(kind):
    rows = np.random.default_rng(4).normal(size=(200, 3))
    assume, rule = true_rule(kind, rows)
    scale, shift = np.array([1e-6, 1, 1e7]), np.array([0, 500, -3e7])
    oracle = Recorder(lambda points: rule((points - shift) / scale))
    assert_all_right(askless.label(rows * scale + shift, oracle, assume=assume), rule(rows))


@pytest.mark.parametrize("first_budget", [10, 16, 21])
@pytest.mark.parametrize("start", [askless.label, askless.learn_region])
@each_kind
def test_a_resumed_run_asks_what_a_straight_one_does(
    kind, start, first_budget, tmp_path, monkeypatch
):
    monkeypatch.setattr(proving, "EPOCH", 16)
    rows = random_rows(kind, 5, (600, 4))
    assume, rule = true_rule(kind, rows)
    data = rows if start is askless.label else rows[rule(rows)]
    straight, resumed = Recorder(rule), Recorder(rule)
    start(data, straight, assume=assume, audit=0, budget=40)
    for budget in (first_budget, 40 - first_budget):
        start(data, resumed, assume=assume, audit=0, budget=budget, journal=tmp_path / "j")
    new = list(dict.fromkeys(resumed.asked))
    assert len(new) >= min(38, len(straight.asked))
    assert new == straight.asked[: len(new)]


@each_kind
def test_batches_in_any_order_told_twice_give_the_same_labels(kind):
    rng = np.random.default_rng(6)
    rows = random_rows(kind, 6, (200, 3))
    assume, rule = true_rule(kind, rows)
    study, waiting, seen = askless.Study.for_labels(rows, assume=assume), [], []
    while waiting := waiting + study.ask(5):
        rng.shuffle(waiting)
        for question in waiting[:3]:
            seen.append(tuple(question.point))
            study.tell(question.id, rule(question.point[None])[0])
            study.tell(question.id, rule(question.point[None])[0])
        waiting = waiting[3:]
    assert_all_right(study.result(), rule(rows))
    assert study.result().calls == len(seen) == len(set(seen))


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
    for row in range(0, len(rows), 3):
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
