"""Questions that force yes on the good points to come."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from askless.assumptions.choosing.jitter import jittered
from askless.assumptions.halfspace.choose import synthesis
from askless.assumptions.halfspace.choose.belief import Forecast, Forecaster
from askless.assumptions.halfspace.coordinates import Coordinates
from askless.assumptions.protocol import ClosureView, Turn
from askless.points import Floats, distinct, sample_positions

_DRAWS = 256  # points like the targets for each question, of which the nearest show the doubt
_SLID = 8  # of those, how many are slid onto the plane: more save no calls
_BANDWIDTH = 0.7  # wider than usual, since the plane must hold in the tails too
# In standard deviations of the posterior. Steps up and down settle where half the answers are yes.
_FIRST_PULL, _PULL_STEP, _MOST_PULL, _PULL_REACH = 2.0, 0.6, 10.0, 3.0
_RECENT, _TARGETS = 64, 1024  # the answers and targets that set the pull; these bound the cost


class RegionChooser:
    """Pins the plane down where points like the targets come nearest to it."""

    def __init__(
        self,
        coords: Coordinates,
        forecast: Forecaster,
        closure: ClosureView,
        targets: Floats,
        rng: np.random.Generator,
    ) -> None:
        self._coords, self._forecast, self._closure, self._rng = (coords, forecast, closure, rng)
        self._targets = targets
        self._sample = coords.vectors(targets[sample_positions(len(targets), _TARGETS)])

    def propose(self, turn: Turn) -> Floats | None:
        coords, forecast = self._coords, self._forecast(turn.pending, self._rng)
        drawn = self._draw(_DRAWS)
        scores, bearings = forecast.place(drawn)
        near = np.argsort(np.abs(scores))[: max(32, 4 * coords.size)]
        focus = forecast.focus(bearings[near], 1.0)
        for aim, vectors in self._candidates(forecast, focus, drawn[near[:_SLID]]):
            points = synthesis.appraise(coords, aim, focus, vectors)[0]
            if len(points) > _DRAWS:  # on a coarse grid, the best may be copies of a few answers
                points = points[distinct(points)]
                points = points[turn.allows(points)][:_DRAWS]
            scores = forecast.place(coords.vectors(points))[0]
            if (point := synthesis.first_open(self._closure, turn, points, scores)) is not None:
                return point
        return None

    def _candidates(
        self, forecast: Forecast, focus: Floats, near: Floats
    ) -> Iterator[tuple[Forecast, Floats]]:
        """A few good ones; then many, since a coarse grid rounds most of them off the plane."""
        for aim in (forecast.toward(self._sample, _PULL_REACH, self._pull()), forecast):
            yield aim, synthesis.in_box(self._coords, aim, focus, near)
        drawn = self._draw(8 * _DRAWS)
        slid = synthesis.slid_onto_plane(self._coords, forecast.rule, drawn)
        yield forecast, np.vstack([drawn, slid])

    def _pull(self) -> float:
        """How far to move the plane toward the targets, so that half the answers are yes.

        Examples come right up to the boundary, which the posterior does not know: left alone, it
        spends five calls in six on noes.
        """
        answers, pull = self._closure.answers, _FIRST_PULL
        for answer in answers[~np.logical_and.accumulate(answers)][-_RECENT:]:
            pull = min(max(pull + (-_PULL_STEP if answer else _PULL_STEP), 0.0), _MOST_PULL)
        return pull

    def _draw(self, count: int) -> Floats:
        """Targets, jittered by their own spread and, when they are few, by that of the bounds."""
        space, targets = self._coords.space, self._targets
        drawn = jittered(space, targets, count, self._rng, _BANDWIDTH)
        drawn += self._rng.normal(0, (space.upper - space.lower) / (4 + len(targets)), drawn.shape)
        return self._coords.vectors(drawn.clip(space.lower, space.upper))
