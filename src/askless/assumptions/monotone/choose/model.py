"""The one estimate of the boundary that the choosers and the guide consult."""

from __future__ import annotations

import numpy as np

from askless.assumptions.choosing.rival import Rival
from askless.assumptions.monotone.choose.committee import Committee, tempered
from askless.assumptions.monotone.prove import MonotoneView
from askless.assumptions.protocol import NO, YES
from askless.points import Floats

REFERENCE_POINTS = 1024  # enough to show how the points to be scored are spread
_FEW_ANSWERS = 512  # past these, a fit skips the answers that others force


class BoundaryModel:
    """Fitted to the answers so far, for points that are spread as `reference` is."""

    def __init__(self, view: MonotoneView, reference: Floats, rng: np.random.Generator) -> None:
        self._view, self.known, self._rival = view, len(view.points), Rival(view, len(view.points))
        used = np.arange(self.known)
        if len(used) > _FEW_ANSWERS:
            used = np.concatenate([view.front(YES), view.front(NO)])
        points = view.toward(YES, view.points[used])
        self._committee = Committee(view.toward(YES, reference), points, view.answers[used], rng)

    def learn_next(self) -> None:
        """Take in the first answer after the `known` ones."""
        point, answer = self._view.points[self.known], bool(self._view.answers[self.known])
        oriented = self._view.toward(YES, point)
        self._rival.learn(self.known, lambda: self._committee.scores(oriented[None]))
        self._committee.learn(oriented, answer)
        self.known += 1

    def scores(self, oriented: Floats) -> Floats:
        """For points as `toward(YES, ...)` gives them. The chance of a yes is `ndtr(score)`."""
        if not self._rival.leads:
            return self._committee.scores(oriented)
        directions = self._view.directions
        points = oriented[:, : len(directions)] * np.where(directions, directions, 1)
        return tempered(self._rival.scores(points))
