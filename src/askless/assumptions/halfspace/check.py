"""Judges certificates against the original answers. A bad certificate can only fail.

An answer is a signed vector v with margins m, and says `v @ w >= -m @ |w|` of the true rule w.
That is not linear in w. An *envelope* E makes it so: if `|w| <= E @ w` for every rule that fits,
the *cut* `v + m @ E` has `cut @ w >= 0`. A point with signed vector z and margins m is then forced
when its *target* `z - m @ E` is a sum of cuts with non-negative weights (Farkas's lemma).

A certificate holds such weights, and *mixes*: matrices that combine the cuts into a basis. It may
also argue by cases: where a weight's sign is assumed, the envelope of that weight is exact.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from askless.assumptions.halfspace.coordinates import NOISE, Coordinates
from askless.assumptions.protocol import NO, YES, Transcript, Verdicts
from askless.points import Bools, Floats, Indices, locate

_ROUNDING = 2.0**-50  # of one product of matrices, relative to the sizes of its terms
_MOST_ERROR = 1e-3  # of an inverse, so that its square is negligible; errs toward no screen
_MOST_FEEDBACK = 0.99  # 1 is the limit of the argument; errs toward having no envelope

# How to derive an envelope: mixes of the first so many answers. Each but the first tightens the
# rows that are marked beside it.
Derivation = list[tuple[Floats, Bools]]


class Sums(NamedTuple):
    """The targets at `rows` are `weights @ cuts[used]`."""

    rows: Indices
    used: Indices
    weights: Floats


@dataclass(eq=False)
class Argument:
    """Why some points have their verdicts, by the answers that agree with them in `fixed`."""

    fixed: Indices
    points: Floats
    verdicts: Verdicts
    derivation: Derivation = field(default_factory=list)
    screen: Floats | None = None  # a mix, for the points that have no weights of their own
    sums: list[Sums] = field(default_factory=list)
    contradiction: Floats | None = None  # weights under which the cuts cancel: the case is empty
    split: int = 0  # a weight: positive in the first of two cases, and negative in the other
    cases: list[Argument] = field(default_factory=list)


def check(
    transcript: Transcript,
    directions: Floats | None,
    points: Floats,
    verdicts: Verdicts,
    certificate: Any,
) -> Bools:
    """Which of the verdicts some argument in the certificate proves."""
    whole = Coordinates.of(transcript.space, directions)
    proved = [np.empty((0, 1 + points.shape[1]))]
    with np.errstate(all="ignore"), suppress(AttributeError, IndexError, TypeError, ValueError):
        for argument in certificate:  # one that is malformed ends the reading
            proved.append(_judge_slice(transcript, whole, argument))
    return locate(np.column_stack([verdicts, points]), np.vstack(proved)) >= 0


def _judge_slice(transcript: Transcript, whole: Coordinates, argument: Argument) -> Floats:
    """The claims that hold, each as a verdict followed by its point."""
    fixed, space, coords = argument.fixed, transcript.space, whole.fixing(argument.fixed)

    def in_slice(points: Floats) -> Bools:
        agrees = (points[:, fixed] == argument.points[:1, fixed]).all(axis=1)
        return agrees & space.flat.holds(points) & space.inside(points)

    cited = in_slice(transcript.points)
    system = coords.system(transcript.points[cited], transcript.answers[cited])
    claims = _judge_case(coords, system, np.zeros(coords.size), argument)
    return claims[np.isin(claims[:, 0], (YES, NO)) & in_slice(claims[:, 1:])]


def _judge_case(
    coords: Coordinates, system: tuple[Floats, Floats], signs: Floats, argument: Argument
) -> Floats:
    """The claims that hold for every rule whose weights have these signs; 0 stands for either."""
    points, verdicts = argument.points, argument.verdicts
    claims, holds = np.column_stack([verdicts, points]), np.zeros(len(points), dtype=bool)
    if argument.cases:
        positive, negative = (
            _judge_case(coords, system, assuming(signs, argument.split, sign), case)
            for sign, case in zip((1, -1), argument.cases, strict=True)
        )
        holds = (locate(claims, positive) >= 0) & (locate(claims, negative) >= 0)
    if (envelope := _derive(*with_signs(*system, signs), argument.derivation)) is None:
        return claims[holds]
    cuts, envelope = cuts_of(*system, signs, envelope)
    if (weights := argument.contradiction) is not None and signs.any():
        holds |= sums_to(cuts, weights[None], np.zeros((1, coords.size)))
    if argument.screen is not None:
        holds |= Screen(coords, cuts, envelope, argument.screen).sides(points) == verdicts
    for rows, used, weights in argument.sums:
        targets = coords.targets(points[rows], verdicts[rows] == YES, envelope)
        holds[rows] |= sums_to(cuts[used], weights, targets)
    return claims[holds]


def assuming(signs: Floats, weight: int, sign: int) -> Floats:
    return np.where(np.arange(len(signs)) == weight, sign, signs)


def with_signs(vectors: Floats, margins: Floats, signs: Floats) -> tuple[Floats, Floats]:
    """The same answers, with the margins that these signs make linear moved into the vectors."""
    return vectors + margins * signs, margins * (signs == 0)


def cuts_of(
    vectors: Floats, margins: Floats, signs: Floats, envelope: Floats
) -> tuple[Floats, Floats]:
    """The cuts of the answers and then of the signs, and the envelope made exact by the signs."""
    envelope = np.where(signs[:, None], np.diag(signs), envelope)
    of_signs = envelope[signs != 0] + NOISE * envelope.sum(axis=0)
    return np.vstack([vectors + margins @ envelope, of_signs]), envelope


def sums_to(cuts: Floats, weights: Floats, targets: Floats) -> Bools:
    """Whether each row of weights is non-negative and adds the cuts up to its target."""
    missed = np.abs(weights @ cuts - targets).max(axis=1)
    size = weights @ np.abs(cuts).max(axis=1) + np.abs(targets).max(axis=1)
    return (weights.min(axis=1) >= 0) & (missed <= NOISE / 4 * size) & (size > 0) & (size < np.inf)


def _derive(vectors: Floats, margins: Floats, derivation: Derivation) -> Floats | None:
    """The envelope that these mixes give, if they give one."""
    if not derivation:
        return None
    count = derivation[0][0].shape[1]
    vectors, margins = vectors[:count], margins[:count]
    envelope = first_envelope(vectors, margins, derivation[0][0])
    if envelope is None:
        return None
    for mix, rows in derivation[1:]:
        tighter = next_envelope(vectors + margins @ envelope, envelope, mix)
        envelope = np.where(rows[:, None], tighter, envelope)
    return envelope


def first_envelope(vectors: Floats, margins: Floats, mix: Floats) -> Floats | None:
    """An envelope from nothing but the answers, if they span the space by more than the margin.

    With `w = R @ V @ w` and `|V @ w| <= V @ w + 2 M @ |w|`, |w| is bounded by a linear term plus a
    multiple of itself, which can be solved for when that multiple is a contraction.
    """
    inverse, error = _left_inverse(vectors, mix)
    feedback = 2 * np.abs(inverse) @ margins + error
    if not np.isfinite(feedback).all():
        return None
    gain = _invert(np.eye(len(feedback)) - feedback)
    scale = gain.sum(axis=1)
    if not ((scale > 0).all() and (feedback @ scale <= _MOST_FEEDBACK * scale).all()):
        return None
    return gain @ np.abs(inverse) @ vectors


def next_envelope(cuts: Floats, envelope: Floats, mix: Floats) -> Floats:
    """Another envelope, from cuts made with this one. NaN if the mix is no basis."""
    inverse, error = _left_inverse(cuts, mix)
    return np.abs(inverse) @ cuts + error @ envelope


class Screen:
    """Decides points of the bounds far from the boundary in bulk, by one matrix product.

    A point's weights are its coordinates in the basis `mix @ cuts`, times the mix. Each column of
    the mix has a first entry no less than the length of the rest, so when the coordinates do too,
    no weight is negative: the second-order cone is its own dual.
    """

    def __init__(self, coords: Coordinates, cuts: Floats, envelope: Floats, mix: Floats):
        mix = np.vstack([np.maximum(mix[0], np.linalg.norm(mix[1:], axis=0)), mix[1:]])
        basis = mix @ cuts
        axes = _invert(basis)
        error = np.abs(axes @ basis - np.eye(len(basis))) + _ROUNDING * np.abs(axes) @ np.abs(basis)
        reach = np.abs(coords.box).max(axis=0)
        tilt = (coords.widest_margins + 2 * reach @ error) @ envelope @ axes
        is_accurate = error.sum(axis=1).max() < _MOST_ERROR
        self._slack = tilt[0] + np.linalg.norm(tilt[1:]) if is_accurate else np.inf
        self._place = coords.placer(axes)

    def sides(self, points: Floats) -> Floats:
        """+1, -1 or 0 for each point."""
        placed = self._place(points)
        across = np.sqrt(np.einsum("ij,ij->j", placed[1:], placed[1:])) + self._slack
        return np.where(np.abs(placed[0]) > across, np.sign(placed[0]), 0.0)


def _left_inverse(vectors: Floats, mix: Floats) -> tuple[Floats, Floats]:
    """R, and a bound on how far `R @ vectors` is from the identity."""
    inverse = _invert(mix @ vectors) @ mix
    error = np.abs(inverse @ vectors - np.eye(len(mix)))
    return inverse, error + _ROUNDING * np.abs(inverse) @ np.abs(vectors)


def _invert(matrix: Floats) -> Floats:
    """The inverse; or NaN, which fails every test."""
    try:
        inverse: Floats = np.linalg.inv(matrix).astype(float)
    except np.linalg.LinAlgError:
        return np.full_like(matrix, np.nan)
    return inverse if np.abs(inverse).max() < 1 / _ROUNDING**2 else np.full_like(matrix, np.nan)
