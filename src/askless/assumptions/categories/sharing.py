"""One model of the answers in all levels, since levels tend to have similar boundaries."""

from __future__ import annotations

import numpy as np
from scipy.special import ndtri

from askless.assumptions.protocol import ClosureView
from askless.estimating.features import Encoding
from askless.estimating.learner import Learner, Reply
from askless.points import Floats

_FEWEST = 12  # answers, below which it has nothing to say
_SUREST = 1e-12


class SharedModel:
    """For points that are spread as `like` is. It takes in new answers when it is consulted."""

    def __init__(self, view: ClosureView, like: Floats) -> None:
        self._view, self._earlier = view, len(view.points)
        self._learner = Learner(Encoding(like, view.space.categorical, view.space.log))

    def scores(self, points: Floats) -> Floats:
        """In deviations: the chance of a yes is `ndtr(score)`."""
        view, learner = self._view, self._learner
        if len(view.points) < _FEWEST:
            return np.zeros(len(points))
        for at in range(len(learner.replies), len(view.points)):
            # Earlier answers are fitted in bulk, and new ones step by step.
            reply = Reply(at, view.points[at], -1, view.headroom[at], at + 1 >= self._earlier)
            learner.replies.append(reply)
        chances = learner.last_step(len(view.points)).chance(learner.encode(points))
        return ndtri(chances.clip(_SUREST, 1 - _SUREST))
