"""Which points some answers force beyond the margin, and the search for an envelope to show it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from askless.assumptions.halfspace import check
from askless.assumptions.halfspace.coordinates import NOISE, Coordinates
from askless.assumptions.halfspace.prove.cone import MANY, Cone
from askless.assumptions.halfspace.prove.ellipsoid import find_centre
from askless.assumptions.protocol import UNKNOWN, YES, Verdicts
from askless.points import Bools, Floats, Indices, blocks

# A loose envelope only widens the margin, so these limits on the search cost calls at worst.
_REWEIGHTINGS, _TIGHTENINGS = 12, 6
_SLIGHT_TILT = 0.2  # of a cut's height above the centre: less does not move the centre
_SLIGHT_FEEDBACK = 0.05  # see `check.first_envelope`: this little loosens it by a tenth


@dataclass(frozen=True, eq=False)
class Forcing:
    """A cone around all rules that fit within the margin, and the envelope that gives its cuts."""

    coords: Coordinates
    cone: Cone
    envelope: Floats
    derivation: check.Derivation

    def infer(self, points: Floats, only: int | None, log: list[check.Argument] | None) -> Verdicts:
        """Screen a long table with one matrix product, then seek weights for what is left."""
        coords, verdicts = self.coords, np.zeros(len(points), dtype=np.int8)
        if (rule := self.cone.rule) is None:
            return verdicts
        argument = check.Argument(coords.fixed, points, verdicts, self.derivation)
        if len(points) >= MANY:
            argument.screen = self.cone.mix
            for span, block in blocks(points):
                verdicts[span] = self._screen.sides(block)
        left = np.flatnonzero(verdicts == UNKNOWN)
        verdicts[left] = np.where(coords.vectors(points[left]) @ rule >= 0, 1, -1)
        wanted = left if only is None else left[verdicts[left] == only]
        verdicts[left] *= self.prove(argument, wanted, keep=log is not None)[left]
        if log is not None:
            log.append(argument)
        return verdicts

    def prove(self, argument: check.Argument, rows: Indices, keep: bool) -> Bools:
        """Which claims have weights, seeking them for these rows. `keep` adds them to it."""
        proved = np.zeros(len(argument.points), dtype=bool)
        for span, block in blocks(argument.points[rows]):
            yes = argument.verdicts[rows[span]] == YES
            for sums in self.cone.sums(self.coords.targets(block, yes, self.envelope)):
                proved[rows[span][sums.rows]] = True
                if keep:
                    argument.sums.append(sums._replace(rows=rows[span][sums.rows]))
        return proved

    @cached_property
    def _screen(self) -> check.Screen:
        return check.Screen(self.coords, self.cone.cuts, self.envelope, self.cone.mix)


def find_envelope(vectors: Floats, margins: Floats) -> tuple[Floats, check.Derivation] | None:
    """None if the answers do not span the space by more than their margins."""
    mix = _first_mix(vectors, margins)
    if mix is None or (envelope := check.first_envelope(vectors, margins, mix)) is None:
        return None
    derivation = [(mix, np.ones(len(mix), dtype=bool))]
    cuts = vectors + margins @ envelope
    for _ in range(_TIGHTENINGS):
        centre = find_centre(cuts)
        rule, mix = centre.ellipsoid.mean, (cuts @ centre.ellipsoid.axes).T * centre.precisions
        heights = cuts @ rule
        if heights.min() <= 0:
            break
        for _ in range(2):  # the second pass gains from the first, and needs no new centre
            other = check.next_envelope(cuts, envelope, mix)
            derivation.append((mix, tighter := other @ rule < envelope @ rule))
            envelope = np.where(tighter[:, None], other, envelope)
            cuts = vectors + margins @ envelope
        if (cuts @ rule > (1 - _SLIGHT_TILT) * heights).all():
            break
    return envelope, derivation


def _first_mix(vectors: Floats, margins: Floats) -> Floats | None:
    """Reweighted least squares moves the mix onto far-apart answers, where margins matter least."""
    if len(vectors) < vectors.shape[1]:
        return None
    costs = margins.sum(axis=1)
    emphasis = 1 / np.linalg.norm(vectors, axis=1)
    for _ in range(_REWEIGHTINGS):
        left, spreads, right = np.linalg.svd(vectors * emphasis[:, None], full_matrices=False)
        if spreads[-1] <= NOISE * spreads[0]:
            return None
        inverse: Floats = (right.T / spreads) @ left.T * emphasis
        use = margins.mean(axis=0) @ np.abs(inverse)
        if use @ costs < _SLIGHT_FEEDBACK * costs.mean():
            break
        # A power of 1/2 would aim at the least sum of sizes. A higher one gets there sooner, and
        # the floor lets an answer come back.
        emphasis = (use / use.max() + 1e-4) ** 0.75
    return inverse
