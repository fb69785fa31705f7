"""The check of a verdict under `a | b`: each side must force it, or be shown to be refuted."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askless.assumptions.protocol import NO, YES, Assumption, Certificate, Transcript, Verdicts
from askless.points import Bools, Floats, Indices


@dataclass(frozen=True, eq=False)
class Refutation:
    """The answers at `premises` force the opposite of an answer at `others`, by `certificate`."""

    premises: Indices
    others: Indices
    certificate: Certificate


def opposites(answers: Bools) -> Verdicts:
    return np.where(answers, NO, YES).astype(np.int8)


def refutes(side: Assumption, transcript: Transcript, refutation: Refutation) -> bool:
    points, answers = transcript.points, transcript.answers
    at, others = refutation.premises, refutation.others
    premises = Transcript(transcript.space, points[at], answers[at], transcript.headroom[at])
    claims = points[others], opposites(answers[others])
    return bool(side.confirms(premises, *claims, refutation.certificate).any())


def every_side_forces(
    sides: Sequence[Assumption],
    transcript: Transcript,
    points: Floats,
    verdicts: Verdicts,
    certificates: Sequence[Certificate],
) -> Bools:
    """`certificates` holds, for each side, a `Refutation` or the side's own certificate."""
    dropped = [isinstance(certificate, Refutation) for certificate in certificates]
    confirmed = np.full(len(points), len(certificates) == len(sides) and not all(dropped))
    for side, certificate in zip(sides, certificates, strict=False):
        if isinstance(certificate, Refutation):
            confirmed &= refutes(side, transcript, certificate)
        else:
            confirmed &= side.confirms(transcript, points, verdicts, certificate)
    return confirmed
