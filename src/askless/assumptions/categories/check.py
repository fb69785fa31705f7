"""A claim about a point may rest only on answers with the same combination of levels."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from askless.assumptions.protocol import Assumption, Certificate, Transcript, Verdicts
from askless.points import Bools, Floats, Indices
from askless.space import Space


def inner_space(space: Space, combination: int) -> Space:
    return replace(space.part(combination), table_columns=space.columns)


def by_combination(space: Space, points: Floats) -> Iterator[tuple[int, Indices, Floats]]:
    """Each combination, the positions of its points within its own bounds, and their values."""
    assert space.combinations is not None
    for combination, positions in space.combinations.split(points) if space.parts else ():
        values = points[positions][:, ~space.categorical]
        inside = space.part(combination).inside(values)
        if inside.any():
            yield combination, positions[inside], np.ascontiguousarray(values[inside])


def check(
    inner: Assumption,
    transcript: Transcript,
    points: Floats,
    verdicts: Verdicts,
    certificate: Certificate,
) -> Bools:
    """The certificate maps each combination to the inner one for its claims."""
    space, confirmed = transcript.space, np.zeros(len(points), dtype=bool)
    if not isinstance(certificate, Mapping):
        return confirmed
    told = {found[0]: found[1:] for found in by_combination(space, transcript.points)}
    for combination, claims, values in by_combination(space, points):
        if combination in told and combination in certificate:
            at, answered = told[combination]
            own = Transcript(
                inner_space(space, combination),
                answered,
                transcript.answers[at],
                transcript.headroom[at],
            )
            support = certificate[combination]
            confirmed[claims] = inner.confirms(own, values, verdicts[claims], support)
    return confirmed
