"""The judge of convex certificates: it takes weights from a solver and trusts none of them.

A *generator* is a row (yes, 1) or (good direction, 0). Weights that are not negative, scaled so
that the last entry of their mixture is 1, give a point of the hull. The *room* of a point is the
radius of a ball around it that lies in the hull, in the 1-norm of columns divided by their scale.
A yes is forced if it has the room that its margins need. A no is forced if some answered no would
have that room once the point, called the *apex*, joined the yeses.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import numpy as np

from askless.assumptions.convex.subspace import Subspace
from askless.assumptions.protocol import NO, YES, Certificate, Transcript, Verdicts
from askless.points import Bools, Floats, Indices


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Weights that reach each of n points (m = 1), or each corner of a ball around it (m = 2d).

    `bases` are positions among the generators, where one past the last means the point's apex.
    """

    bases: Indices  # (n, m, k)
    weights: Floats  # (n, m, k)
    anchor_shares: Floats  # (n, m)
    radii: Floats | None = None  # (n,), of the balls

    def __getitem__(self, chosen: Bools) -> Mixtures:
        radii = None if self.radii is None else self.radii[chosen]
        return Mixtures(self.bases[chosen], self.weights[chosen], self.anchor_shares[chosen], radii)


@dataclass(frozen=True, eq=False)
class HullProofs:
    """Proofs that share a hull. A convex certificate is a list of these."""

    claims: Indices  # positions among the points
    noes: Indices | None  # for claims of no: the position of the answer that forces each
    mixtures: Mixtures
    pins: tuple[int, ...]
    answers: Indices  # the positions of the answers that generate the hull
    anchor: Floats
    anchor_mixtures: Mixtures


class AnchoredHull:
    """A hull with an *anchor*: an inner point whose room is proved once, and lent to the others."""

    def __init__(self, generators: Floats, scale: Floats, anchor: Floats, ball: Mixtures) -> None:
        self.generators, self.scale, self.anchor_mixtures = generators, scale, ball
        self.anchor, self.anchor_room = generators[0, :-1], 0.0  # true of any yes
        self.anchor, self.anchor_room = anchor, self.room(anchor[None], ball)[0]

    def room(self, points: Floats, mixtures: Mixtures, apexes: Floats | None = None) -> Floats:
        """A lower bound for each point, which bad weights only make negative.

        A mixture that is part anchor has that part of the anchor's room. A target has that room
        less its distance from its mixture, and the centre of a ball has its radius more than the
        worst of its corners.
        """
        generators, bases, radii = self.generators, mixtures.bases, mixtures.radii
        if apexes is not None:
            own = np.arange(len(points))[:, None, None]
            bases = np.where(bases == len(generators), bases + own, bases % len(generators))
            generators = np.vstack([generators, homogeneous(apexes)])
        weights, shares = np.maximum(mixtures.weights, 0.0), np.maximum(mixtures.anchor_shares, 0.0)
        mixed = np.einsum("nmk,nmkd->nmd", weights, generators.take(bases, axis=0))
        mixed += shares[..., None] * np.append(self.anchor, 1.0)
        totals = np.where(mixed[..., -1] > 0.5, mixed[..., -1], np.nan)  # tiny ones round badly
        targets = points[:, None] if radii is None else corners(points, radii, self.scale)
        misses = np.abs(mixed[..., :-1] / totals[..., None] - targets) @ (1 / self.scale)
        rooms = (shares / totals * self.anchor_room - misses).min(axis=1)
        return rooms if radii is None else radii + rooms


def check(
    whole: Subspace,
    transcript: Transcript,
    points: Floats,
    verdicts: Verdicts,
    certificate: Certificate,
) -> Bools:
    """Whether some proof in the certificate forces each verdict."""
    confirmed = np.zeros(len(points), dtype=bool)
    for proofs in certificate if isinstance(certificate, list) else ():
        # A malformed proof confirms nothing.
        with suppress(AttributeError, IndexError, TypeError, ValueError), np.errstate(all="ignore"):
            claimed = verdicts[proofs.claims] == (YES if proofs.noes is None else NO)
            sound = _are_sound(whole, transcript, points[proofs.claims], proofs)
            confirmed[proofs.claims[claimed & sound]] = True
    return confirmed


def _are_sound(
    whole: Subspace, transcript: Transcript, points: Floats, proofs: HullProofs
) -> Bools:
    cited = transcript.points[proofs.answers]
    targets = points if proofs.noes is None else transcript.points[proofs.noes]
    cited_noes = proofs.answers[~transcript.answers[proofs.answers]]
    if proofs.noes is None:
        sound = np.full(len(points), not len(cited_noes))
    else:
        # A no may generate its own hull, since a point with room around it adds nothing to one.
        sound = ~transcript.answers[proofs.noes] & (proofs.noes[:, None] == cited_noes).all(axis=1)
    everything, pins = np.vstack([cited, points, targets]), list(proofs.pins)
    agree = (everything[:, pins] == cited[0, pins]).all()
    sound &= agree and len(whole.usable(everything)) == len(everything)
    subspace = reduce(Subspace.pin, pins, whole)
    axes, generators = subspace.axes, subspace.generators(cited)
    hull = AnchoredHull(generators, subspace.scale, proofs.anchor, proofs.anchor_mixtures)
    apexes = None if proofs.noes is None else points[:, axes]
    rooms = hull.room(targets[:, axes], proofs.mixtures, apexes)
    return sound & (rooms > subspace.room_needed(targets))


def corners(points: Floats, radii: Floats, scale: Floats) -> Floats:
    """The 2d corners of each point's ball, with shape (n, 2d, d)."""
    return points[:, None] + radii[:, None, None] * np.vstack([np.diag(scale), -np.diag(scale)])


def homogeneous(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points))])
