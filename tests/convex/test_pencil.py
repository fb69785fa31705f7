"""The matrix-inequality model, on a body that is not given as one."""

import numpy as np

from askless.assumptions.convex.choose.pencil import Pencil


def test_a_cylinder_with_a_slanted_lid_is_learned():
    points = np.random.default_rng(0).normal(0, 1.5, (3000, 3))
    is_no = (np.hypot(*points.T[:2]) > 2.5) | (points @ [0.5, 0, 1] > 1.5)
    pencil = Pencil(points[:200], is_no[:200])
    for count in range(201, 400):
        pencil.follow(points[:count], is_no[:count])
    assert np.mean((pencil.chance(points[400:]) < 0.5) == is_no[400:]) > 0.94
