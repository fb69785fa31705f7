"""What the closure forces, against linear programs that know nothing of envelopes."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

from askless import Halfspace
from askless.assumptions.halfspace import checker
from askless.assumptions.protocol import NO, UNKNOWN, YES
from askless.space import space_of


def signed(points, yes):
    return np.column_stack([points, np.ones(len(points))]) * np.where(yes, 1, -1)[:, None]


def can_be_otherwise(points, answers, point, verdict, margin, directions=None):
    """Whether a rule fits the answers and not the verdict, if every value may move by `margin`."""
    vectors = signed(np.vstack([points, point]), np.append(answers, verdict != YES))
    for signs in itertools.product((1, -1), repeat=len(point)):
        if directions is None or (directions * signs >= 0).all():
            moved = vectors + np.append(margin * np.array(signs), 0)
            limits = [(0, None) if sign > 0 else (None, 0) for sign in signs] + [(None, None)]
            if linprog(0 * moved[0], -moved, -np.ones(len(moved)), bounds=limits).status == 0:
                return True
    return False


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 3), st.sampled_from([0, 1e-3, 0.03]), st.booleans())
def test_verdicts_hold_under_every_shift_and_few_are_missed(seed, width, margin, monotone):
    rng = np.random.default_rng(seed)
    rows, weights = rng.normal(size=(100, width)), rng.normal(size=width)
    points, others = rows[:40], rows[40:]
    answers = (points + margin * rng.choice([-1, 1], points.shape)) @ weights >= 0.3
    directions = np.sign(weights) * (np.arange(width) == 0) if monotone else None
    closure = Halfspace().closure(space_of(rows, list("abc"[:width]), margin=margin), directions)
    closure.record(points, answers)
    assert closure.conflict() is None
    verdicts = closure.infer(others)
    assert verdicts.tolist() == [closure.infer(point[None])[0] for point in others]
    for at in np.argsort(np.abs(others @ weights - 0.3))[:14]:
        if verdicts[at] == UNKNOWN:
            for side in (YES, NO):
                assert can_be_otherwise(points, answers, others[at], side, 3 * margin, directions)
        elif width > 1 or not monotone:  # one monotone column is all dominance, with no margin
            assert not can_be_otherwise(
                points, answers, others[at], verdicts[at], margin, directions
            )


@pytest.mark.parametrize("width", [2, 8, 25])
def test_bulk_and_single_proofs_agree_and_explain_themselves(closure_of, width):
    rng = np.random.default_rng(width)
    rows = rng.normal(size=(3000, width)) * 10.0 ** rng.integers(-4, 5, width)
    scores = rows @ (rng.normal(size=width) / rows.std(axis=0))
    asked = np.argsort(np.abs(scores))[: 60 * width : 4]
    closure = closure_of(rows, rows[asked], scores[asked] >= 0)
    verdicts = closure.infer(rows)
    assert (verdicts * scores >= 0).all()
    assert 0.2 < np.mean(verdicts != UNKNOWN) < 1
    assert (closure.infer(rows, only=YES) == YES).tolist() == (verdicts == YES).tolist()
    for at in np.argsort(np.abs(scores))[1::30]:
        assert closure.infer(rows[[at]])[0] == verdicts[at]
        if verdicts[at] != UNKNOWN:
            proof = closure.explain(rows[at], verdicts[at])
            cited = signed(closure.points[proof.positions], closure.answers[proof.positions])
            assert len(cited) <= width + 1 and (proof.weights > 0).all()
            error = proof.weights @ cited - verdicts[at] * np.append(rows[at], 1)
            assert (np.abs(error) <= 1e-9 * proof.weights @ np.abs(cited)).all()
    known = verdicts != UNKNOWN
    assert closure.verify(rows[known], verdicts[known]).all()
    assert not closure.verify(rows[known], -verdicts[known]).any()
    assert not closure.verify(rows[~known], np.sign(scores[~known]).astype(np.int8)).any()


def test_a_verdict_stays_verifiable_after_more_answers(closure_of):
    rng = np.random.default_rng(3)
    rows = rng.normal(size=(1500, 3))
    points = rows[:120]
    answers = (points + rng.uniform(-0.05, 0.05, points.shape)).sum(axis=1) >= 0
    final = closure_of(rows, points, answers, margin=0.05)
    for count in (20, 47, 90):
        verdicts = closure_of(rows, points[:count], answers[:count], margin=0.05).infer(rows[120:])
        known = verdicts != UNKNOWN
        assert known.any() and final.verify(rows[120:][known], verdicts[known]).all()


def test_faces_are_inferable_but_a_slanted_edge_is_not(closure_of):
    triangle = [[0, 0], [1, 0], [0, 1]]
    closure = closure_of(triangle, triangle, [True] * 3)
    points = np.array([[0.5, 0], [0, 0.25], [0.3, 0.3], [0.5, 0.5], [0.5, 0.50000005]])
    assert closure.infer(points).tolist() == [YES, YES, YES, UNKNOWN, UNKNOWN]


def test_flat_answers_in_wider_bounds_force_only_their_slice(closure_of):
    square = [[0, 0, 5], [1, 0, 5], [0, 1, 5], [1, 1, 5]]
    closure = closure_of(square, square, [True] * 4, bounds=(-9, 9))
    assert closure.infer(np.array([[0.5, 0.5, 5], [0.5, 0.5, 5.001]])).tolist() == [YES, UNKNOWN]


def test_directions_add_to_what_is_forced(closure_of):
    points, others = [[0, 2], [2, 0], [0, 0]], np.array([[3, 0], [1, 1.5], [-1, -1], [3, -1.0]])
    plain = closure_of(others, points, [True, True, False], bounds=(-5, 5))
    directed = closure_of(others, points[:2], [True, True], np.ones(2), bounds=(-5, 5))
    assert plain.infer(others).tolist() == [YES, YES, NO, UNKNOWN]
    assert directed.infer(others).tolist() == [YES, YES, UNKNOWN, UNKNOWN]
    against = closure_of(others, points, [False, False, True], np.ones(2), bounds=(-5, 5))
    assert against.conflict() is not None


@pytest.mark.parametrize(
    ("points", "answers", "cited"),
    [
        ([[0], [2], [1], [3]], [1, 1, 0, 1], 3),
        ([[0, 0], [1, 1], [0, 1], [1, 0]], [1, 1, 0, 0], 4),
        ([[0, 7], [2, 7], [1, 7], [1, 9]], [1, 1, 0, 1], 3),  # on a face
        ([[1], [1 + 1e-9], [1 + 2e-9], [0], [2]], [0, 1, 0, 0, 1], 0),  # within the margin
    ],
)
def test_a_conflict_names_few_answers_and_lies_beyond_the_margin(
    closure_of, points, answers, cited
):
    proof = closure_of(points, points, answers).conflict()
    assert (0 if proof is None else len(proof.positions)) == cited


def test_supports_are_the_yeses_that_nothing_else_implies(closure_of):
    points = [[0, 0], [4, 0], [0, 4], [1, 1], [2, 1], [9, 9]]
    assert sorted(closure_of(points, points, [1] * 5 + [0]).supports()) == [1, 2]


def test_the_checker_refuses_bad_certificates():
    facets, target = np.array([[1.0, 1], [-1, 1]]), np.array([[0.0, 2]])
    assert checker.sums_to(facets, np.array([[1.0, 1]]), target).all()
    assert not checker.sums_to(facets, np.array([[1, 1 + 1e-9]]), target).any()
    assert not checker.sums_to(facets, np.array([[2.0, -1]]), np.array([[3.0, 1]])).any()
    assert checker.first_envelope(facets, np.full((2, 2), 0.01), facets.T) is not None
    assert checker.first_envelope(facets, np.full((2, 2), 0.9), facets.T) is None
    assert checker.first_envelope(facets, np.full((2, 2), 0.01), np.ones((2, 2))) is None


def test_no_mix_makes_the_screen_pass_a_point_that_is_not_forced():
    rng = np.random.default_rng(0)
    facets = signed(np.array([[-1.0], [1]]), [True, True])
    vectors = signed(np.linspace(-3, 3, 601)[:, None], np.ones(601, bool))
    envelope, passed = np.array([[0.0, 1], [0, 1]]), 0
    for mix in rng.normal(size=(200, 2, 2)):
        screen = checker.Screen.of(facets, envelope, mix, np.full(2, 3), np.zeros(2))
        sides = screen.sides((vectors @ screen.axes).T)
        assert (sides >= 0).all() and not sides[np.abs(vectors[:, 0]) > 1 + 1e-9].any()
        passed += sides.sum()
    assert passed > 0
