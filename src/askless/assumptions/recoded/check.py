"""A claim about a point is one about its code, from the codes of the answers."""

from __future__ import annotations

import numpy as np

from askless.assumptions.protocol import Assumption, Certificate, Transcript, Verdicts
from askless.assumptions.recoded.coding import Coding
from askless.points import Bools, Floats


def check(
    inner: Assumption,
    coding: Coding,
    transcript: Transcript,
    points: Floats,
    verdicts: Verdicts,
    certificate: Certificate,
) -> Bools:
    """`coding` has met no point yet. The certificate is the inner one, for the points inside."""
    told, inside = coding.meet(transcript.points), transcript.space.inside(points)
    coded = Transcript(
        coding.inner,
        coding.encode(transcript.points[told]),
        transcript.answers[told],
        transcript.headroom[told],
    )
    confirmed = np.zeros(len(points), dtype=bool)
    claims = coding.encode(points[inside])
    confirmed[inside] = inner.confirms(coded, claims, verdicts[inside], certificate)
    return confirmed
