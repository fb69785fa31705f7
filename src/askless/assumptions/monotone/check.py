"""The check behind `askless verify`: it trusts no index and reads the original numbers."""

from __future__ import annotations

import numpy as np

from askless.assumptions.protocol import YES, Transcript, Verdicts
from askless.points import Bools, Floats, Indices


def dominates(
    transcript: Transcript,
    directions: Floats,
    points: Floats,
    verdicts: Verdicts,
    witnesses: Indices,
) -> Bools:
    """Whether each point's witness, the position of an answer, forces the point's verdict.

    A position that is out of range stands for the nearest answer, which is judged like any other.
    """
    said_yes, answered = verdicts == YES, transcript.points.take(witnesses, axis=0, mode="clip")
    better = np.where(said_yes[:, None], directions, -directions)
    holds = np.where(better > 0, points >= answered, points <= answered)
    holds &= (directions != 0) | (points == answered)
    return holds.all(axis=1) & (transcript.answers.take(witnesses, mode="clip") == said_yes)
