"""One kind of boundary, fitted by expectation propagation.

Each answer is a Gaussian "site" on the few numbers that it bears on. Taking a site out again
gives the prediction made without that answer, so every fit is also a leave-one-out test. See
Minka, "Expectation Propagation for Approximate Bayesian Inference".
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from askless.points import Bools, Floats

SUREST = 7.0  # chances are computed within this many deviations, where none rounds to 0 or 1


class View(NamedTuple):
    """Points in which greater is better: in deviations from the centre, and by rank (0 to 1)."""

    scaled: Floats
    ranks: Floats


class Member(ABC):
    """A score is a number of deviations: the chance of a yes is `ndtr(score)`."""

    sweeps: int  # that one refit takes
    left_out: Floats  # each answer's score, as predicted from the others

    @abstractmethod
    def extend(self, view: View, answers: Bools) -> None:
        """Take in answers, leaving the sites of earlier ones as they are."""

    @abstractmethod
    def sweep(self) -> None:
        """Move every site toward agreement with all the others."""

    @abstractmethod
    def scores(self, view: View) -> Floats: ...


class Mirrored(Member):
    """The same kind of shape for the noes: a union where the member has an intersection."""

    def __init__(self, member: Member) -> None:
        self._member = member
        self.sweeps, self.left_out = member.sweeps, member.left_out

    def extend(self, view: View, answers: Bools) -> None:
        self._member.extend(_mirror(view), ~answers)
        self.left_out = -self._member.left_out

    def sweep(self) -> None:
        self._member.sweep()
        self.left_out = -self._member.left_out

    def scores(self, view: View) -> Floats:
        return -self._member.scores(_mirror(view))


def _mirror(view: View) -> View:
    return View(-view.scaled, 1 - view.ranks)


def chance_of(scores: Floats) -> Floats:
    return ndtr(scores.clip(-SUREST, SUREST))


def sites(
    means: Floats, variances: Floats, noise: float, chances: Floats, pulls: Floats
) -> tuple[Floats, Floats]:
    """The precisions and shifts of the sites for tests "this number, plus noise, is positive".

    `chances` are those of passing, and `pulls` the derivatives of the answer's log-likelihood
    by their logarithms. A site that would widen its number only moves it, which keeps fits stable.
    """
    spreads = np.sqrt(variances + noise)
    scores = (means / spreads).clip(-SUREST, SUREST)
    hazards = pulls * np.exp(-scores * scores / 2) / (np.sqrt(2 * np.pi) * chances)
    slopes = hazards / spreads
    curvatures = (hazards * (hazards + scores)).clip(0, 0.99) / (variances + noise)
    precisions = curvatures / (1 - curvatures * variances)
    return precisions, slopes + precisions * (means + slopes * variances)
