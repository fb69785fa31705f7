"""Judges certificates against the original answers. A bad certificate can only fail.

An answer is a signed vector v with margins m, and says `v @ w >= -m @ |w|` of the true rule w.
That is not linear in w. An *envelope* E makes it so: if `|w| <= E @ w` for every rule that fits,
the *cut* `v + m @ E` has `cut @ w >= 0`. A point with signed vector z and margins m is then forced
when its *target* `z - m @ E` is a sum of cuts with non-negative weights (Farkas's lemma).

A certificate holds such weights, and *mixes*: matrices that combine the cuts into a basis.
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
    derivation: Derivation
    screen: Floats | None = None  # a mix, for the points that have no weights of their own
    sums: list[Sums] = field(default_factory=list)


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
            holds = _judge(transcript, whole, argument)
            proved.append(np.column_stack([argument.verdicts, argument.points])[holds])
    return locate(np.column_stack([verdicts, points]), np.vstack(proved)) >= 0


def _judge(transcript: Transcript, whole: Coordinates, argument: Argument) -> Bools:
    points, fixed, space = argument.points, argument.fixed, transcript.space
    coords, verdicts = whole.fixing(fixed), argument.verdicts

    def in_slice(some: Floats) -> Bools:
        return (some[:, fixed] == points[0, fixed]).all(axis=1) & space.flat.holds(some)

    cited = in_slice(transcript.points)
    vectors, margins = coords.system(transcript.points[cited], transcript.answers[cited])
    holds = np.zeros(len(points), dtype=bool)
    if (envelope := derive(vectors, margins, argument.derivation)) is None:
        return holds
    cuts = vectors + margins @ envelope
    if argument.screen is not None:
        holds = Screen(coords, cuts, envelope, argument.screen).sides(points) == verdicts
    for rows, used, weights in argument.sums:
        targets = coords.targets(points[rows], verdicts[rows] == YES, envelope)
        holds[rows] |= sums_to(cuts[used], weights, targets)
    return holds & np.isin(verdicts, (YES, NO)) & in_slice(points) & space.inside(points)


def sums_to(cuts: Floats, weights: Floats, targets: Floats) -> Bools:
    """Whether each row of weights is non-negative and adds the cuts up to its target."""
    missed = np.abs(weights @ cuts - targets).max(axis=1)
    size = weights @ np.abs(cuts).max(axis=1) + np.abs(targets).max(axis=1)
    return (weights.min(axis=1) >= 0) & (missed <= NOISE / 4 * size) & (size > 0) & (size < np.inf)


def derive(vectors: Floats, margins: Floats, derivation: Derivation) -> Floats | None:
    """The envelope that these mixes give, if they give one."""
    count = derivation[0][0].shape[1]
    vectors, margins = vectors[:count], margins[:count]
    envelope = first_envelope(vectors, margins, derivation[0][0])
    for mix, rows in () if envelope is None else derivation[1:]:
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
