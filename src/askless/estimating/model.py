"""What the committee needs of a model."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from askless.estimating.features import Features
from askless.points import Floats


class Model(Protocol):
    """Predicts one criterion. It never changes: learning returns a new model."""

    def refit(self, rows: Features, headroom: Floats, review: bool) -> Model:
        """Given all answers so far, of which it has seen the first few. A review tunes it too."""

    def chance(self, rows: Features) -> Floats:
        """The chance that each row passes."""


def coarse(values: Floats) -> Floats:
    """Rounded to 12 bits. Each fit starts from the last, and without this the last digits, which
    differ between processors, would grow until a journal gave other labels on another machine."""
    fractions, exponents = np.frexp(values)
    return np.ldexp(np.round(fractions * 4096), exponents - 12)
