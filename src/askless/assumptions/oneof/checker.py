"""Checks verdicts against the table itself, sharing no code with the closure."""

from __future__ import annotations

import numpy as np

from askless.assumptions.protocol import NO, YES, Verdicts
from askless.points import Bools, Indices


def confirm(
    matrix: Bools, asked: Indices, answers: Bools, tests: Indices, verdicts: Verdicts
) -> Bools:
    """Whether some candidate fits the answers, and all that do give each test its verdict."""
    fitting = matrix[(matrix[:, asked] == answers).all(axis=1)]
    if not len(fitting):
        return np.zeros(len(tests), dtype=bool)
    always, never = fitting.all(axis=0), ~fitting.any(axis=0)
    return always[tests] & (verdicts == YES) | never[tests] & (verdicts == NO)
