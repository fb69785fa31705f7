"""What a convex closure infers, against linear programs and the rules behind the answers."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial import ConvexHull

from askless import Convex, Monotone
from askless.assumptions.protocol import NO, UNKNOWN, YES
from askless.space import space_of
from tests.certified import confirmed


def verdicts(closure, *points):
    return closure.infer(np.array(points, dtype=float)).tolist()


def in_hull(points, target, directions):
    columns = np.vstack([points, np.diag(directions)]).T
    system = np.vstack([columns, np.arange(columns.shape[1]) < len(points)])
    return linprog(np.zeros(system.shape[1]), A_eq=system, b_eq=[*target, 1]).status == 0


def random_rule(rng, width, directions):
    normals = rng.standard_normal((width + 2, width))
    normals = np.where(directions == 0, normals, -directions * np.abs(normals))
    return lambda points: (points @ normals.T <= np.linalg.norm(normals, axis=1)).all(axis=1)


def assert_proved(closure, points, found):
    """Each verdict is confirmed, its opposite is not, and its few answers force it alone."""
    points, found = points[found != UNKNOWN], found[found != UNKNOWN]
    directions = closure.whole().subspace.directions
    assume = Convex().with_directions(directions)
    assert confirmed(assume, closure, points, found).all()
    assert not confirmed(assume, closure, points, -found).any()
    if directions.any():  # a proof from one answer is left to plain dominance
        assume = Convex() & Monotone(directions.astype(int).tolist())
    for point, verdict in zip(points[-8:], found[-8:], strict=True):
        proof = closure.explain(point, verdict)
        cited, answers = closure.points[proof.positions], closure.answers[proof.positions]
        alone = assume.closure(closure.space)
        alone.record(cited, answers)
        assert confirmed(assume, alone, point[None], np.array([verdict]))[0]
        signed = verdict * np.where(answers, 1, -1) * proof.weights
        assert (proof.weights > 0).all()
        assert signed.sum() == pytest.approx(1)
        rest = verdict * (point - signed @ cited)
        assert (np.where(directions == 0, -np.abs(rest), rest * directions) > -1e-5).all()


@pytest.mark.parametrize("seed", range(12))
def test_verdicts_are_those_of_a_linear_program(closure_of, seed):
    rng, width = np.random.default_rng(seed), 1 + seed % 4
    directions = rng.integers(-1, 2, width) * (seed % 3 == 0)
    asked, points = rng.standard_normal((6 + 5 * width, width)), rng.normal(0, 1.5, (20, width))
    good = random_rule(rng, width, directions)(asked)
    yeses, noes = asked[good], asked[~good][:4]
    closure = closure_of(yeses, noes, bounds=(-9, 9), directions=directions)
    expected = [
        YES
        if in_hull(yeses, point, directions)
        else -any(in_hull([*yeses, point], no, directions) for no in noes)
        for point in points
    ]
    assert closure.infer(points).tolist() == expected
    assert closure.conflict() is None
    assert_proved(closure, points, closure.infer(points))


def test_many_points_match_the_facets_of_the_hull(closure_of):
    rng = np.random.default_rng(0)
    yeses, points = rng.lognormal(size=(5000, 4)), rng.lognormal(0, 1.2, (20_000, 4))
    facets = ConvexHull(yeses).equations
    beyond = (points @ facets[:, :-1].T + facets[:, -1]).max(axis=1)
    closure = closure_of(yeses, bounds=(0, 1e4))
    inside = closure.infer(points) == YES
    assert not inside[beyond > 0].any()
    assert inside[beyond < -1e-3].all()
    assert set(closure.supports()) == set(ConvexHull(yeses).vertices)


@pytest.mark.parametrize("seed", range(10))
def test_verdicts_on_a_grid_are_right_and_stay_confirmed(closure_of, seed):
    rng = np.random.default_rng(seed)
    rows = np.array(list(product(range(2), range(3), range(5), range(6))), dtype=float)
    directions = rng.integers(-1, 2, 4) * (seed % 2)
    good = random_rule(rng, 4, directions)((rows - rows.mean(axis=0)) / 2)
    order = rng.permutation(len(rows))
    first, later = order[: 10 + 5 * seed], order[10 + 5 * seed : 100]
    closure = closure_of(
        rows[first][good[first]], rows[first][~good[first]], rows=rows, directions=directions
    )
    found = closure.infer(rows)
    assert not (found == np.where(good, NO, YES)).any()
    closure.record(rows[later], good[later])
    assert closure.conflict() is None
    assert_proved(closure, rows, found)


@pytest.mark.parametrize("kind", ["grid", "slanted flat", "timestamp", "tenths"])
def test_a_fresh_closure_proves_all_that_was_ever_proved_on_the_way(closure_of, kind):
    rng = np.random.default_rng(0)
    rows = np.array(list(product(range(3), range(5), range(5), range(6))), dtype=float)
    good = (rows @ [1, 1, -1, 0] <= 2) & (rows @ [0, 1, 2, -1] <= 5) & (rows @ [1, 0, 0, 1] >= 2)
    if kind == "slanted flat":
        good = (rows @ [1, 1, -1, 0] == 1) & (rows[:, 3] < 5)
    if kind == "timestamp":
        rows = rows * [1, 2e4, 1e-9, 1] + [0, 1.7e9, 0, 0]
    if kind == "tenths":  # each value in two spellings, such as 0.3 and 0.1 + 0.2
        rows = np.where(rng.random(rows.shape) < 0.8, rows / 10, rows * 0.1)
    running, ever = Convex().closure(space_of(rows, "abcd")), np.zeros(len(rows), dtype=np.int8)
    for some in np.array_split(rng.permutation(len(rows))[:200], 20):
        running.record(rows[some], good[some])
        ever[ever == UNKNOWN] = running.infer(rows[ever == UNKNOWN])
    fresh = closure_of(running.points[running.answers], running.points[~running.answers], rows=rows)
    assert (ever != UNKNOWN).sum() > 210
    assert not (ever == np.where(good, NO, YES)).any()
    assert (fresh.infer(rows) == ever)[ever != UNKNOWN].all()
    assert_proved(fresh, rows, ever)


@pytest.mark.parametrize("seed", range(6))
def test_no_verdict_is_wrong_when_the_oracle_moves_each_point_by_its_margin(closure_of, seed):
    rng, margin = np.random.default_rng(seed), np.array([0.05, 0.01, 0.0])
    normal = rng.standard_normal(3)
    blur = np.abs(normal) @ margin
    asked, points = rng.uniform(-1, 1, (400, 3)), rng.uniform(-1, 1, (2000, 3))
    good = asked @ normal < (blur if seed % 2 else -blur)
    closure = closure_of(asked[good], asked[~good], bounds=(-1, 1), margin=margin)
    found = closure.infer(points)
    # Some rule at each of these two offsets gives the same answers.
    least, most = (asked[good] @ normal).max() - blur, (asked[~good] @ normal).min() + blur
    assert (points[found == YES] @ normal + blur < least).all()
    assert (points[found == NO] @ normal - blur > most).all()
    assert min((found == YES).sum(), (found == NO).sum()) > 200


@pytest.mark.parametrize("bounds", [None, (-10, 10)])
def test_a_flat_square_holds_its_centre_and_nothing_off_its_plane(closure_of, bounds):
    closure = closure_of([(0, 0, 5), (1, 0, 5), (0, 1, 5), (1, 1, 5)], bounds=bounds)
    points = np.array([(0.5, 0.5, 5), (0.5, 0, 5), (0.5, 0.5, 5.001)])
    assert closure.infer(points).tolist() == [YES, YES, UNKNOWN]
    assert_proved(closure, points, closure.infer(points))


@pytest.mark.parametrize("options", [{}, {"bounds": (-1e12, 1e12)}, {"margin": 0}])
def test_a_hair_outside_a_triangle_is_not_in_it(closure_of, options):
    closure = closure_of([(0, 0), (1, 0), (0, 1)], **options)
    assert verdicts(closure, (0.5, 0.50000005), (0.5, 0.499), (0, 0.5)) == [UNKNOWN, YES, YES]


def test_one_example_forces_only_itself_and_what_lies_behind_a_no(closure_of):
    closure = closure_of([(1, 1)], [(2, 1)], bounds=(0, 9))
    assert verdicts(closure, (1, 1), (1.5, 1), (3, 1), (3, 1.1)) == [YES, UNKNOWN, NO, UNKNOWN]


def test_rows_with_a_share_of_zero_are_inferred_in_every_column(closure_of):
    rows = np.array([row for row in product(range(11), repeat=3) if sum(row) == 10]) / 10
    assert (closure_of(np.eye(3), rows=rows).infer(rows) == YES).all()


def test_a_face_hidden_by_a_later_yes_is_still_confirmed(closure_of):
    closure = closure_of([(0, 0), (0.3, 0), (0, 1), (0.3, 1)], bounds=(0, 1))
    point = np.array([(0.3, 0.5)])
    found = closure.infer(point)
    assert found == YES
    closure.record(np.array([(0.1 + 0.2, 0.9)]), np.array([True]))
    assert_proved(closure, point, found)


@pytest.mark.parametrize("bounds", [None, (-50, 50)])
@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (1, 2, 0)])
def test_a_no_between_two_yeses_is_a_conflict_of_three_points(closure_of, bounds, order):
    closure = closure_of([], [[3]], rows=[[0], [3]], bounds=bounds)
    for value in order:
        assert closure.conflict() is None
        closure.record(np.array([[float(value)]]), np.array([value != 1]))
    assert sorted(closure.points[closure.conflict().positions, 0]) == [0, 1, 2]


def test_a_no_within_the_margin_of_the_hull_is_no_conflict(closure_of):
    triangle = [(0, 0), (1, 0), (0, 1)]
    assert closure_of(triangle, [(0.5, 0.5 - 1e-8)]).conflict() is None
    assert closure_of(triangle, [(0.5, 0.5 - 1e-4)]).conflict() is not None


@pytest.mark.parametrize("width", [3, 12])
def test_a_box_is_forced_only_if_it_fits(closure_of, width):
    closure = closure_of(np.vstack([np.eye(width), -np.eye(width)]))
    fits = np.full(width, 0.99 / width)
    assert Convex().forces_box(closure, -fits, fits)
    assert not Convex().forces_box(closure, -fits, 1.02 * fits)
