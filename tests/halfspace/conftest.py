import numpy as np
import pytest

from askless import Halfspace
from askless.space import space_of


@pytest.fixture
def closure_of():
    """Build a closure over the space of `rows` that holds these answers."""

    def build(rows, points, answers, directions=None, **options):
        rows = np.asarray(rows, dtype=float)
        space = space_of(rows, [f"x{i}" for i in range(rows.shape[1])], **options)
        closure = Halfspace().with_directions(directions).closure(space)
        closure.record(np.asarray(points, dtype=float), np.asarray(answers, dtype=bool))
        return closure

    return build
