"""Several criteria in one run, and the checkers of all the layers together."""

import numpy as np
import pandas as pd
import pytest

import askless
from askless.assumptions.protocol import NO, YES
from tests.layers.driving import Driven, columns_of

QUIET = {"audit": 0, "journal": False}
NAMES = ("sum", "gap")
PLAIN = columns_of("a", "b")


def limits(points):
    return np.c_[0.8 - points[:, 0] - points[:, 1], 1.1 - points[:, 0] + points[:, 1]]


def normal(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, 2))


@pytest.mark.parametrize("synthesize", [True, False])
@pytest.mark.parametrize("assume", ["halfspace", {"sum": "monotone(all down)", "gap": "convex"}])
def test_every_row_is_decided_and_each_no_names_a_criterion_that_it_fails(assume, synthesize):
    rows = normal(300)
    run = Driven(assume, rows, PLAIN, limits, NAMES, measured=True)
    verdicts = run.label(synthesize=synthesize)
    assert np.array_equal(verdicts, run.truth(rows))
    assert run.calls < 70
    noes = rows[verdicts == NO]
    assert (limits(noes)[np.arange(len(noes)), run.closure.failing(noes)] < 0).all()
    for point in noes[:10]:
        proof = run.closure.explain(point, NO)
        assert limits(point[None])[0, NAMES.index(proof.criterion)] < 0


def test_a_limit_that_only_matters_among_failed_rows_costs_few_calls():
    def calls(names):
        headroom = lambda p: np.c_[-p[:, 0], 2.2 - p[:, 0] - np.abs(p[:, 1]) / 9][:, : len(names)]  # noqa: E731
        run = Driven("convex", normal(1500), PLAIN, headroom, names)
        assert np.array_equal(run.label(), run.truth(run.rows))
        return run.calls

    assert calls(NAMES) < 2 * calls(NAMES[:1])


def test_answers_without_measurements():
    run = Driven("monotone(all down)", np.array([[0.0, 0], [9, 9]]), PLAIN, limits, NAMES)
    points = np.array([[2.0, 2], [5, 5], [7, 7]])
    run.closure.record(
        points, np.array([True, False, False]), np.array([[np.nan] * 2] * 2 + [[np.nan, -1]])
    )
    others = np.array([[1.0, 1], [5, 5], [6, 6], [8, 8]])
    assert run.closure.infer(others).tolist() == [YES, NO, 0, NO]
    assert run.closure.failing(others[[1, 3]]).tolist() == [-1, 1]
    assert run.closure.conflict() is None
    run.closure.record(np.array([[6.0, 6]]), np.array([True]))
    assert run.closure.conflict().positions.tolist() == [1, 3]


def test_a_refutation_names_its_criterion():
    def measure(x):
        return {"plane": x[0] + x[1], "ring": abs(x[0] ** 2 + x[1] ** 2 - 1)}

    with pytest.raises(askless.AssumptionViolated, match="ring"):
        askless.label(
            normal(400),
            measure,
            passes={"plane": "< 1", "ring": "< 0.5"},
            assume="halfspace",
            journal=False,
        )


@pytest.mark.parametrize(
    ("assume", "criteria", "message"),
    [
        ({"sum": "convex"}, NAMES, "nothing for 'gap'"),
        ({"sum": "convex", "gpa": "convex"}, NAMES, "names 'gpa', but the criteria are"),
        ({"sum": "convex"}, (), "passes names none"),
        ({"sum": "convex", "gap": "none"}, NAMES, "give each a shape"),
    ],
)
def test_mistakes_in_a_dict_of_assumptions(assume, criteria, message):
    with pytest.raises(askless.InputError, match=message):
        Driven(assume, normal(9), PLAIN, limits, criteria)


@pytest.mark.parametrize(
    "assume", ["halfspace", {"sum": "monotone(all down)", "gap": "monotone(a down, b up)"}]
)
def test_a_region_is_the_intersection_and_exports_as_one(assume):
    rows, fresh = normal(500), normal(2000, seed=1)
    region = askless.learn_region(
        pd.DataFrame(rows[(limits(rows) > 0).all(axis=1)], columns=["a", "b"]),
        lambda x: dict(zip(NAMES, limits(np.array([[x["a"], x["b"]]]))[0], strict=True)),
        passes=dict.fromkeys(NAMES, "> 0"),
        assume=assume,
        budget=24,
        **QUIET,
    )
    if assume == "halfspace":
        A, b = region.inequalities(max_rows=12)
        assert len(b) <= 12
        held = (fresh @ A.T <= b).all(axis=1)
    else:
        boxes = region.boxes()
        held = ((fresh[:, None] >= boxes.lower) & (fresh[:, None] <= boxes.upper)).all(2).any(1)
    good = (limits(fresh) > 0).all(axis=1)
    for inside in (held, region.contains(fresh)):
        assert not (inside & ~good).any()
        assert inside.sum() > 0.85 * good.sum()


@pytest.mark.parametrize("assume", ["halfspace", "convex", "monotone(all down)", "one-hot"])
def test_through_every_layer_the_checker_passes_true_labels_and_no_lie(assume):
    assume = askless.Halfspace(one_hot=True) if assume == "one-hot" else assume
    rows = np.c_[np.exp(normal(120)), np.arange(120) % 2]

    def headroom(points):
        a, b = np.log(points[:, :2]).T
        return np.c_[points[:, 2] - a - b, 0.9 - a - b / 3]

    run = Driven(assume, rows, columns_of("a", "b", log="ab", k=2), headroom, NAMES)
    verdicts, truth = run.label(budget=24), run.truth(rows)
    assert np.count_nonzero(verdicts) > 30
    assert run.confirmed(rows, verdicts).all()

    # The same prover with every answer turned round offers good-looking proofs of false labels.
    liar = Driven(assume, rows, run.columns, lambda points: -headroom(points), NAMES)
    liar.tell(run.closure.points)
    for certificate in (liar.closure.certify(rows, -truth), run.closure.certify(rows, truth), None):
        assert not run.assumption.confirms(run.transcript, rows, -truth, certificate).any()
