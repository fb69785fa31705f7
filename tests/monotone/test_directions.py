"""The directions that are offered after a refutation."""

import numpy as np
import pytest

from askless.assumptions.combined.pair import stated_directions
from askless.assumptions.monotone.directions import directions_to_offer
from askless.assumptions.registry import parse
from askless.space import space_of

POINTS = np.random.default_rng(0).random((120, 3))
SLOPE = POINTS[:, 0] > POINTS[:, 1]  # c is not read, so either direction is true of it


def offer(assume, answers, points=POINTS):
    space = space_of(points, ["a", "b", "c"])
    return directions_to_offer(space, points, answers, stated_directions(parse(assume), space))


@pytest.mark.parametrize("c", ["up", "down"])
def test_only_the_wrong_direction_is_reversed(c):
    kept = 1 if c == "up" else -1
    assert offer(f"monotone(up, up, {c})", SLOPE) == {"a": 1, "b": -1, "c": kept}
    assert offer(f"convex & monotone(c {c})", SLOPE) == {"a": 1, "b": -1, "c": kept}


def test_a_direction_is_added_only_for_a_clear_trend():
    assert offer("halfspace", POINTS @ [1, -1, 1] > 0.5) == {"a": 1, "b": -1, "c": 1}
    assert offer("halfspace", SLOPE) is None
    assert offer("halfspace", POINTS[:8].sum(axis=1) > 1.5, POINTS[:8]) is None


def test_a_column_with_few_values_needs_no_direction():
    points = np.column_stack([POINTS[:, :2], np.arange(120) % 3])
    answers = points[:, 0] - points[:, 1] > 0.3 * (points[:, 2] == 1)
    assert offer("monotone(a up, b up)", answers, points) == {"a": 1, "b": -1}


def test_nothing_is_offered_that_the_answers_refute():
    assert offer("monotone(all up)", SLOPE & (POINTS[:, 0] < 0.85)) is None
