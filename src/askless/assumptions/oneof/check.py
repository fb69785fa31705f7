"""Checks verdicts against the table itself. It needs no certificate, and no closure's code."""

from __future__ import annotations

import numpy as np

from askless.assumptions.protocol import YES, Transcript, Verdicts
from askless.finite.candidates import CandidateTable
from askless.points import Bools, Floats


def survivors_agree(
    table: CandidateTable, transcript: Transcript, points: Floats, verdicts: Verdicts
) -> Bools:
    """Whether some candidate fits the answers, and all that do give each test its verdict."""
    answered, confirmed = table.is_test(transcript.points[:, 0]), table.is_test(points[:, 0])
    asked, tests = transcript.points[answered, 0].astype(int), points[confirmed, 0].astype(int)
    fitting = table.matrix[(table.matrix[:, asked] == transcript.answers[answered]).all(axis=1)]
    always, never = fitting.all(axis=0), ~fitting.any(axis=0)
    confirmed[confirmed] = np.where(verdicts[confirmed] == YES, always[tests], never[tests])
    return confirmed & bool(len(fitting))
