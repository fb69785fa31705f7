import numpy as np
import pytest

from askless.assumptions.convex import Convex
from askless.space import space_of


@pytest.fixture(scope="session")
def closure_of():
    """A closure that holds these answers, in the space of `rows` or else of the answers."""

    def build(yeses, noes=(), *, rows=None, directions=None, **options):
        points = np.array([*yeses, *noes], dtype=float)
        rows = points if rows is None else np.asarray(rows, dtype=float)
        space = space_of(rows, [f"x{at}" for at in range(rows.shape[1])], **options)
        directions = np.zeros(space.width) if directions is None else np.array(directions, float)
        closure = Convex().with_directions(directions).closure(space)
        closure.record(points, np.arange(len(points)) < len(yeses))
        return closure

    return build
