"""What the closure forces, against linear programs that know nothing of envelopes."""

import dataclasses
import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import askless
from askless import Halfspace
from askless.assumptions.halfspace import check
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.halfspace.prove import cone, slices, solvers
from askless.assumptions.halfspace.prove.ellipsoid import Ellipsoid
from askless.assumptions.protocol import NO, UNKNOWN, YES, Transcript
from askless.space import space_of
from tests.certified import confirmed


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
    closure = (
        Halfspace()
        .with_directions(directions)
        .closure(space_of(rows, list("abc"[:width]), margin=margin))
    )
    closure.record(points, answers)
    assert closure.conflict() is None
    verdicts = closure.infer(others)
    assert verdicts.tolist() == [closure.infer(point[None])[0] for point in others]
    for at in np.argsort(np.abs(others @ weights - 0.3))[:14]:
        if verdicts[at] == UNKNOWN:
            for side in (YES, NO):
                assert can_be_otherwise(points, answers, others[at], side, 3 * margin, directions)
        else:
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
    assert confirmed(Halfspace(), closure, rows[known], verdicts[known]).all()
    assert not confirmed(Halfspace(), closure, rows[known], -verdicts[known]).any()
    assert not confirmed(
        Halfspace(), closure, rows[~known], np.sign(scores[~known]).astype(np.int8)
    ).any()


def test_a_verdict_stays_verifiable_after_more_answers(closure_of):
    rng = np.random.default_rng(3)
    rows = rng.normal(size=(1500, 3))
    points = rows[:120]
    answers = (points + rng.uniform(-0.05, 0.05, points.shape)).sum(axis=1) >= 0
    final = closure_of(rows, points, answers, margin=0.05)
    for count in (20, 47, 90):
        verdicts = closure_of(rows, points[:count], answers[:count], margin=0.05).infer(rows[120:])
        known = verdicts != UNKNOWN
        assert (
            known.any() and confirmed(Halfspace(), final, rows[120:][known], verdicts[known]).all()
        )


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
    points, others = [[0, 2], [2, 0], [0, 0]], np.array([[3, 0.1], [1, 1.5], [-1, -1], [3, -1.0]])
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
    cuts, target = np.array([[1.0, 1], [-1, 1]]), np.array([[0.0, 2]])
    assert check.sums_to(cuts, np.array([[1.0, 1]]), target).all()
    assert not check.sums_to(cuts, np.array([[1, 1 + 1e-9]]), target).any()
    assert not check.sums_to(cuts, np.array([[2.0, -1]]), np.array([[3.0, 1]])).any()
    assert check.first_envelope(cuts, np.full((2, 2), 0.01), cuts.T) is not None
    assert check.first_envelope(cuts, np.full((2, 2), 0.9), cuts.T) is None
    assert check.first_envelope(cuts, np.full((2, 2), 0.01), np.ones((2, 2))) is None


def test_no_mix_makes_the_screen_pass_a_point_that_is_not_forced():
    rng, points = np.random.default_rng(0), np.linspace(-3, 3, 601)[:, None]
    coords = Coordinates.of(space_of(points, ["x"]), None)
    cuts, passed = coords.signed(np.array([[-1.0], [1]]), np.ones(2, bool)), 0
    for mix in rng.normal(size=(200, 2, 2)):
        sides = check.Screen(coords, cuts, np.array([[0.0, 2], [0, 1]]), mix).sides(points)
        assert (sides >= 0).all() and not sides[np.abs(points[:, 0]) > 1].any()
        passed += sides.sum()
    assert passed > 0


def some_answers(closure_of, **options):
    rows = np.random.default_rng(0).normal(size=(400, 3))
    truth = np.where(rows @ [1, -2, 0.5] >= 0.3, YES, NO).astype(np.int8)
    return closure_of(rows, rows[:12], truth[:12] == YES, **options), rows[12:], truth[12:]


@pytest.mark.parametrize("lie", ["weights", "screen", "envelope", "slice", "verdicts"])
def test_no_lying_solver_gets_an_unforced_label_confirmed(closure_of, monkeypatch, lie):
    honest, rows, _ = some_answers(closure_of, margin=0.03)
    forced = honest.infer(rows)

    def no_margin(vectors, margins):
        return 0 * np.eye(4), find_envelope(vectors, margins)[1]

    find_envelope = slices.find_envelope
    with monkeypatch.context() as patch:
        if lie == "weights":
            patch.setattr(solvers, "sums_to", lambda cuts, weights, _: np.ones(len(weights), bool))
            patch.setattr(solvers, "_NEAR", (1.0, 1.0))
            patch.setattr(cone, "MANY", 1000)
        if lie == "screen":
            patch.setattr(check.Screen, "sides", lambda self, points: np.ones(len(points)))
        if lie == "envelope":
            patch.setattr(slices, "find_envelope", no_margin)
        liar = some_answers(closure_of, margin=0.03)[0]
        claims, certificate = liar.infer(rows), liar.certify(rows, forced)
    if lie in ("slice", "verdicts"):
        claims = np.where(forced == UNKNOWN, YES, -forced).astype(np.int8)
        certificate = honest.certify(rows, forced)
        for argument in certificate:
            argument.verdicts = claims
            argument.fixed = np.arange(lie == "slice")
    transcript = Transcript(honest.space, honest.points, honest.answers, honest.headroom)
    unforced = (claims != forced) & (claims != UNKNOWN)
    assert unforced.any()
    assert not Halfspace().confirms(transcript, rows, claims, certificate)[unforced].any()


def test_verify_fails_on_every_wrong_label_of_a_lying_run(monkeypatch, tmp_path):
    def always(self, targets):
        yield check.Sums(np.arange(len(targets)), np.arange(1), np.ones((len(targets), 1)))

    monkeypatch.setattr(cone.Cone, "sums", always)
    rows = np.random.default_rng(0).normal(size=(2000, 4))
    options = {"assume": "halfspace", "audit": 0, "budget": 12, "journal": tmp_path / "j"}
    labels = askless.label(rows, lambda x: x.sum() >= 0.3, **options)
    wrong = np.count_nonzero(np.where(rows.sum(axis=1) >= 0.3, labels.no, labels.yes))
    assert askless.verify(tmp_path / "j", labels).failed >= wrong > 0


@pytest.mark.parametrize("certificate", [None, 3, [None], ["text"]])
def test_a_malformed_certificate_confirms_nothing(closure_of, certificate):
    closure, rows, truth = some_answers(closure_of)
    transcript = Transcript(closure.space, closure.points, closure.answers, closure.headroom)
    assert not Halfspace().confirms(transcript, rows, truth, certificate).any()


def test_no_hint_changes_a_verdict(closure_of):
    closure, rows, _ = some_answers(closure_of)
    forced, rng = closure.infer(rows[:40]), np.random.default_rng(0)
    shapes = [np.zeros((4, 4)), np.full((4, 4), np.nan), np.eye(3), *rng.normal(size=(3, 4, 4))]
    for hint in ["text", *(Ellipsoid(axes, axes[0], axes[1]) for axes in shapes)]:
        closure.view().hint(hint)
        assert closure.conflict() is None
        assert (closure.infer(rows[:40]) == forced).all()


@pytest.mark.parametrize(("margin", "seed"), [(0.05, 1), (0.2, 2), (0.2, 6), (0.05, 7)])
def test_more_answers_never_force_less_with_wide_margins(closure_of, margin, seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(200, 3))
    yes = (rows + margin * rng.uniform(-1, 1, rows.shape)) @ [1, 0, 0.3] >= 0.2
    before = np.zeros(len(rows), dtype=np.int8)
    for count in (12, 15, 16, 24, 31, 32, 48):
        closure = closure_of(rows, rows[:count], yes[:count], margin=margin)
        verdicts = closure.infer(rows)
        assert (verdicts == before)[before != UNKNOWN].all()
        before = verdicts
    assert (verdicts * np.where(yes, 1, -1) >= 0).all()
    assert (confirmed(Halfspace(), closure, rows, verdicts) == (verdicts != UNKNOWN)).all()


def test_a_tie_proved_on_an_edge_stays_proved_when_the_edge_moves(closure_of):
    points = [[2, 3, 0], [2, 3, 4], [0, 0, 2], [3, 2, 0], [1, 4, 4], [4, 1, 1], [0, 5, 3]]
    answers, tie = [1, 1, 0, 1, 1, 1, 1], np.array([[2.0, 3, 1]])
    for count in range(3, len(points) + 1):
        closure = closure_of(points, points[:count], answers[:count])
        assert confirmed(Halfspace(), closure, tie, closure.infer(tie))[0]


def test_one_case_alone_proves_nothing(closure_of):
    closure, rows, _ = some_answers(closure_of, margin=0.1)
    transcript = Transcript(closure.space, closure.points, closure.answers, closure.headroom)
    verdicts = closure.infer(rows)
    (argument,) = (each for each in closure.certify(rows, verdicts) if each.cases)
    claims = argument.points, argument.verdicts
    assert Halfspace().check(transcript, *claims, [argument]).any()
    for case in argument.cases:
        doubled = dataclasses.replace(argument, cases=[case, case])
        assert not Halfspace().check(transcript, *claims, [doubled]).any()


@pytest.mark.parametrize("seed", [3, 15])
def test_a_fresh_closure_proves_all_that_a_run_did_with_a_timestamp(closure_of, seed):
    rng, asked = np.random.default_rng(seed), []
    times, tiny = 1.7e9 + rng.uniform(0, 6000, 600).round(), rng.uniform(0, 2e-9, 600)
    rows = np.column_stack([times, tiny, rng.normal(size=(600, 3))])
    weights, middle = rng.normal(size=5) / rows.std(axis=0), rows.mean(axis=0)

    def oracle(point):
        asked.append(point)
        return (point - middle) @ weights >= 0

    labels = askless.label(rows, oracle, assume="halfspace", audit=30, journal=False)
    points = rng.permutation(np.unique(asked, axis=0))
    closure = closure_of(rows, points, (points - middle) @ weights >= 0)
    assert (labels.yes | labels.no).all()
    assert confirmed(Halfspace(), closure, rows, np.where(labels.yes, YES, NO)).all()
