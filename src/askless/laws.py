"""The laws that every assumption obeys, for testing one of your own.

Each law takes the assumption, a rule that obeys it and some rows, and raises AssertionError if it
is broken. The rule maps an array of shape (points, columns) to booleans of shape (points,).

>>> rows = np.random.default_rng(0).normal(size=(100, 2))
>>> for law in LAWS:
...     _ = law("halfspace", lambda points: points.sum(axis=1) > 0.5, rows)
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from askless.api import label, learn_region
from askless.assumptions.protocol import NO, YES, Transcript
from askless.points import Bools, Floats
from askless.results import Labels
from askless.study import Study
from askless.verification import verify

Rule = Callable[[Floats], Bools]


class Recorder:
    """An oracle for a rule, which remembers what it was asked."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.asked: list[tuple[float, ...]] = []

    def __call__(self, point: Any) -> bool:
        self.asked.append(tuple(point.values()) if isinstance(point, dict) else tuple(point))
        return self.rule(np.array([self.asked[-1]], dtype=float))[0]


def assert_never_wrong(labels: Labels, truth: Bools) -> None:
    assert not (labels.yes & ~truth).any()
    assert not (labels.no & truth).any()


def assert_all_right(labels: Labels, truth: Bools) -> None:
    assert labels.stop == "done"
    assert (labels.yes == truth).all()
    assert (labels.no == ~truth).all()


def every_row_is_labelled_rightly(assume: Any, rule: Rule, rows: Floats) -> Floats:
    """From new questions within the bounds, and so that `verify` agrees. Gives the questions."""
    oracle = Recorder(rule)
    with TemporaryDirectory() as folder:
        labels = label(rows, oracle, assume=assume, journal=Path(folder, "journal"))
        assert verify(Path(folder, "journal"), labels).ok
    assert_all_right(labels, rule(rows))
    asked, distinct = np.array(oracle.asked), len(np.unique(rows, axis=0))
    assert labels.calls == len(asked) == len(set(oracle.asked))
    assert labels.calls <= (distinct if distinct <= 50 else 1.25 * distinct)
    assert ((asked >= rows.min(axis=0)) & (asked <= rows.max(axis=0))).all()
    return asked


def any_budget_is_sound(
    assume: Any, rule: Rule, rows: Floats, budget: int = 12, synthesize: bool = True
) -> None:
    oracle = Recorder(rule)
    labels = label(rows, oracle, assume=assume, budget=budget, synthesize=synthesize)
    assert_never_wrong(labels, rule(rows))
    assert labels.calls == len(oracle.asked) <= budget
    assert labels.stop == ("budget" if labels.unknown.any() else "done")
    assert (labels.guess[~labels.unknown] == labels.yes[~labels.unknown]).all()
    assert synthesize or set(oracle.asked) <= set(map(tuple, rows))


def a_region_holds_its_examples_and_no_bad_point(
    assume: Any, rule: Rule, rows: Floats, bounds: tuple[Floats, Floats] | None = None
) -> None:
    lower, upper = bounds or (rows.min(axis=0), rows.max(axis=0))
    rng, oracle, examples = np.random.default_rng(0), Recorder(rule), rows[rule(rows)]
    region = learn_region(examples, oracle, assume=assume, bounds=(lower, upper), budget=50)
    asked = np.array(oracle.asked).reshape(-1, rows.shape[1])
    assert region.calls == len(asked) == len(set(oracle.asked)) <= 50
    assert ((asked >= lower) & (asked <= upper)).all()
    assert region.contains(examples).all()
    first, second = np.vstack([rows, asked])[rng.integers(len(rows) + len(asked), size=(2, 300))]
    points = np.vstack([rows, asked, first + rng.uniform(-0.2, 1.2, (300, 1)) * (second - first)])
    assert rule(points[region.contains(points)]).all()
    assert not rule(points[region.excludes(points)]).any()
    outside = (upper + np.abs(upper) + 1)[None]
    assert not (region.contains(outside) | region.excludes(outside)).any()


def the_answers_that_why_cites_force_the_label(assume: Any, rule: Rule, rows: Floats) -> None:
    labels = label(rows, Recorder(rule), assume=assume, audit=0)
    for row in np.flatnonzero(~labels.asked)[:10].tolist():
        why = labels.why(row)
        assert (rule(why.points) == why.answers).all()
        known = why.points, why.answers
        alone = label(rows, Recorder(rule), assume=assume, budget=0, margin=0, known=known)
        assert alone.verdicts[row] == labels.verdicts[row]


def a_resumed_run_asks_what_a_straight_one_does(
    assume: Any, rule: Rule, rows: Floats, first_budget: int = 10, region: bool = False
) -> None:
    start: Any = learn_region if region else label
    data, straight, resumed = rows[rule(rows)] if region else rows, Recorder(rule), Recorder(rule)
    start(data, straight, assume=assume, audit=0, budget=40)
    with TemporaryDirectory() as folder:
        for budget in (first_budget, 40 - first_budget):
            start(data, resumed, assume=assume, audit=0, budget=budget, journal=Path(folder, "j"))
    new = list(dict.fromkeys(resumed.asked))
    assert len(new) >= min(38, len(straight.asked))  # two calls go to rechecks
    assert new == straight.asked[: len(new)]


def answers_in_any_order_told_twice_give_the_same(assume: Any, rule: Rule, rows: Floats) -> None:
    rng, study = np.random.default_rng(0), Study.for_labels(rows, assume=assume)
    waiting: list[Any] = []
    seen = []
    while waiting := waiting + study.ask(5):
        rng.shuffle(waiting)
        for question in waiting[:3]:
            seen.append(tuple(question.point))
            for _ in range(2):
                study.tell(question.id, rule(question.point[None])[0])
        waiting = waiting[3:]
    labels = study.result()
    assert isinstance(labels, Labels)
    assert_all_right(labels, rule(rows))
    assert labels.calls == len(seen) == len(set(seen))


def a_misleading_measurement_gives_no_wrong_label(assume: Any, rule: Rule, rows: Floats) -> None:
    rng = np.random.default_rng(0)

    def oracle(point: Floats) -> float:
        return rng.lognormal(0, 3) * (1 if rule(point[None])[0] else -1)

    assert_all_right(label(rows, oracle, assume=assume, passes="> 0", audit=0), rule(rows))


def the_checker_accepts_no_wrong_label(assume: Any, rule: Rule, rows: Floats) -> None:
    """Whether the certificate is for the truth, for the lie, or from a prover that was lied to."""
    evidence = label(rows, Recorder(rule), assume=assume, audit=0).evidence
    truth = np.where(rule(rows), YES, NO).astype(np.int8)
    assert evidence.confirms(rows, truth).all()
    deceived = replace(evidence, answers=~evidence.answers, headroom=-evidence.headroom)
    transcript = Transcript(evidence.space, evidence.points, evidence.answers, evidence.headroom)
    for prover, claims in ((evidence, truth), (evidence, -truth), (deceived, -truth)):
        certificate = prover.closure.certify(rows, claims)
        assert not evidence.assumption.confirms(transcript, rows, -truth, certificate).any()


LAWS: tuple[Callable[[Any, Rule, Floats], object], ...] = (
    every_row_is_labelled_rightly,
    any_budget_is_sound,
    a_region_holds_its_examples_and_no_bad_point,
    the_answers_that_why_cites_force_the_label,
    a_resumed_run_asks_what_a_straight_one_does,
    answers_in_any_order_told_twice_give_the_same,
    a_misleading_measurement_gives_no_wrong_label,
    the_checker_accepts_no_wrong_label,
)
