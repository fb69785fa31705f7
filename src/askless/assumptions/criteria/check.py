"""A yes must be shown for every criterion, and a no for one."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from askless.assumptions.protocol import NO, YES, Assumption, Certificate, Transcript, Verdicts
from askless.points import Bools, Floats, Indices


def told_about(criterion: int, answers: Bools, headroom: Floats) -> tuple[Indices, Floats]:
    """Which answers say whether this criterion passes, and their headroom in it, as one column."""
    own = np.where(answers & np.isnan(headroom[:, criterion]), np.inf, headroom[:, criterion])
    told = np.flatnonzero(~np.isnan(own))
    return told, own[told, None]


def check(
    inners: Sequence[Assumption],
    transcript: Transcript,
    points: Floats,
    verdicts: Verdicts,
    certificate: Certificate,
) -> Bools:
    """For each criterion, the certificate marks the claims that it speaks of and backs them."""
    shown = np.zeros((len(inners), len(points)), dtype=bool)
    if not isinstance(certificate, list) or len(certificate) != len(inners):
        return shown[0]
    for criterion, (inner, entry) in enumerate(zip(inners, certificate, strict=True)):
        if not isinstance(entry, tuple) or len(entry) != 2 or np.shape(entry[0]) != verdicts.shape:
            continue
        claims = np.flatnonzero(entry[0])
        told, headroom = told_about(criterion, transcript.answers, transcript.headroom)
        own = Transcript(transcript.space, transcript.points[told], headroom[:, 0] > 0, headroom)
        shown[criterion, claims] = inner.confirms(own, points[claims], verdicts[claims], entry[1])
    return ((verdicts == YES) & shown.all(axis=0)) | ((verdicts == NO) & shown.any(axis=0))
