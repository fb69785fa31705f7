"""Exported polytopes, checked at vertices that are found here by brute force."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linprog

from askless import Convex
from askless.assumptions.convex.export.fitting import Polytope
from askless.assumptions.protocol import YES
from askless.errors import InputError


def inequalities(closure, max_rows, targets):
    [found] = Convex().inequalities(closure, max_rows, targets)
    return found.A, found.b


def vertices_of(slopes, limits):
    bases = np.array(list(combinations(range(len(limits)), slopes.shape[1])))
    bases = bases[np.abs(np.linalg.det(slopes[bases])) > 1e-12]
    corners = np.linalg.solve(slopes[bases], limits[bases, None])[..., 0]
    return corners[(corners @ slopes.T <= limits + 1e-9).all(axis=1)]


def is_bounded(slopes, limits):
    axes = np.vstack([np.eye(slopes.shape[1]), -np.eye(slopes.shape[1])])
    return all(linprog(axis, slopes, limits, bounds=(None, None)).status == 0 for axis in axes)


@pytest.mark.parametrize(
    ("width", "rows", "directions", "least"),
    [(1, 2, None, 0.9), (2, 3, None, 0.5), (3, 20, None, 0.85), (3, 12, [1, 0, -1], 0.85)],
)
def test_every_vertex_is_forced_and_in_bounds(closure_of, width, rows, directions, least):
    yeses = np.random.default_rng(0).normal(10, [1, 5, 0.1][:width], (400, width))
    closure = closure_of(yeses, directions=directions)
    slopes, limits = inequalities(closure, rows, yeses)
    assert len(limits) <= rows
    assert is_bounded(slopes, limits)
    corners = vertices_of(slopes, limits)
    assert closure.space.inside(corners).all()
    assert (closure.infer(corners) == YES).all()
    assert (yeses @ slopes.T <= limits).all(axis=1).mean() > least


@pytest.mark.parametrize("bounds", [None, (-9, 9)])
def test_a_constant_column_is_held_by_two_rows(closure_of, bounds):
    square = np.array([(0, 0, 5), (1, 0, 5), (0, 1, 5), (1, 1, 5)], dtype=float)
    slopes, limits = inequalities(closure_of(square, bounds=bounds), 50, square)
    points = np.array([(0.01, 0.99, 5), (0.5, 0.5, 5.001), (1.001, 0.5, 5)])
    assert (points @ slopes.T <= limits).all(axis=1).tolist() == [True, False, False]


def test_shares_keep_their_sum(closure_of):
    shares = np.random.default_rng(0).dirichlet(np.ones(3), 200)
    slopes, limits = inequalities(closure_of(shares), 20, shares)
    assert (shares @ slopes.T <= limits).all(axis=1).mean() > 0.8
    assert not (shares * 1.0001 @ slopes.T <= limits).all(axis=1).any()


def test_one_example_gives_that_point(closure_of):
    point = np.array([[1.0, 2.0]])
    assert (vertices_of(*inequalities(closure_of(point, bounds=(0, 5)), 50, point)) == point).all()


@pytest.mark.parametrize(("width", "rows", "cause"), [(9, 50, "up to 8"), (3, 3, "at least 4")])
def test_what_cannot_be_written_is_refused(closure_of, width, rows, cause):
    yeses = np.random.default_rng(0).standard_normal((200, width))
    with pytest.raises(InputError, match=cause):
        inequalities(closure_of(yeses), rows, yeses)


def test_a_missing_vertex_is_noticed():
    whole = Polytope.of(np.random.default_rng(0).standard_normal((30, 3)), 0)
    assert whole.is_complete(1e-9)
    assert not replace(whole, bases=whole.bases[1:], vertices=whole.vertices[1:]).is_complete(1e-9)


@pytest.mark.parametrize(
    ("first", "directions"), [("0/1", None), ("0/1", [-1, -1, 0]), ("often 0", None)]
)
def test_the_polytope_touches_faces_that_many_examples_lie_on(closure_of, first, directions):
    yeses = np.random.default_rng(0).standard_normal((600, 3))
    yeses[:, 0] = yeses[:, 0] > 0 if first == "0/1" else yeses[:, 0].clip(0)
    yeses = yeses[yeses.sum(axis=1) < 1.5]
    closure = closure_of(yeses, directions=directions)
    slopes, limits = inequalities(closure, 20, yeses)
    assert len(limits) <= 20
    assert is_bounded(slopes, limits)
    corners = vertices_of(slopes, limits).round(12)
    assert closure.space.inside(corners).all()
    assert (closure.infer(corners) == YES).all()
    assert (yeses @ slopes.T <= limits).all(axis=1).mean() > 0.85


def test_a_corner_of_the_bounds_that_no_yes_is_on_stays_out(closure_of):
    yeses = np.random.default_rng(0).standard_normal((300, 3))
    yeses[:, :2] = np.tile([(0, 0), (0, 1), (1, 0)], (100, 1))
    slopes, limits = inequalities(closure_of(yeses), 20, yeses)
    assert vertices_of(slopes, limits)[:, :2].sum(axis=1).max() <= 1 + 1e-9
    assert (yeses @ slopes.T <= limits).all(axis=1).mean() > 0.25
