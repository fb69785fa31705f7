"""The check behind `askless verify`: it trusts no index and reads the original numbers."""

from __future__ import annotations

import numpy as np

from askless.points import Bools, Floats


def confirms(
    points: Floats, said_yes: Bools, witnesses: Floats, answers: Bools, directions: Floats
) -> Bools:
    """Whether each point's witness, an answered point, forces what is said of it."""
    better = np.where(said_yes[:, None], directions, -directions)
    holds = np.where(better > 0, points >= witnesses, points <= witnesses)
    holds &= (directions != 0) | (points == witnesses)
    return holds.all(axis=1) & (answers == said_yes)
