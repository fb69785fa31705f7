"""A cone of rules, and what its cuts prove. `check.py` has the last word."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from askless.assumptions.halfspace import check
from askless.assumptions.halfspace.prove.ellipsoid import Centre, Ellipsoid, find_centre, squares
from askless.assumptions.halfspace.prove.solvers import ActiveSet, Projector, nearest_sum
from askless.points import Bools, Floats, Indices, blocks

_CORE = 6  # cuts for each weight: those with most leverage, which imply most of the others
_BLOCK_CELLS = 1 << 15  # weights in one block of targets, which then stays in the cache
_RELAXATIONS, _OVERSHOOT = 12, 0.3  # steps, and deviations past a cut: the hint is one answer old
_WORST_CONDITION = 1e13  # of a hint; a worse one leaves a solver no digits to work with
WIDE = 128  # weights: with more, a solver costs more than finding the centre does
_PAST = 1.01  # times the step at which a rule just rejects a target
_NUDGE = 1e-7  # of a target's length; errs toward trying a proof that then fails
MANY = 48  # targets: from here on, finding the centre costs less than it saves


class Cone:
    """The rules w with `cuts @ w >= 0`. `hint` may have its shape, and only saves time."""

    def __init__(self, cuts: Floats, hint: Ellipsoid | None = None) -> None:
        self.cuts = cuts
        self._hint = hint

    @cached_property
    def rule(self) -> Floats | None:
        """A rule strictly inside, if one can be found."""
        if self._near_hint is not None:
            return self._near_hint
        rule = self._most_balanced @ self.cuts
        if not self._holds(rule):  # that sum cancels to noise in a thin cone
            rule = self.centre.ellipsoid.mean
        return rule if self._holds(rule) else None

    def contradiction(self) -> Floats | None:
        """Weights under which the cuts cancel, so that no rule is strictly inside."""
        if self._near_hint is not None:
            return None
        weights, zero = self._most_balanced, np.zeros((1, self.cuts.shape[1]))
        return weights if check.sums_to(self.cuts, weights[None], zero)[0] else None

    @cached_property
    def centre(self) -> Centre:
        return find_centre(self.cuts)

    @cached_property
    def mix(self) -> Floats:
        """For `check.Screen`: the centre's weights, then the ellipsoid's axes across it."""
        centre = self.centre
        across = np.linalg.qr(centre.ellipsoid.offset[:, None], mode="complete")[0][:, 1:]
        rest = (self.cuts @ centre.ellipsoid.axes @ across).T * centre.precisions
        excess = (np.linalg.norm(rest, axis=0) / centre.weights).max()
        return np.vstack([excess * centre.weights if len(rest) else centre.weights, rest])

    def sums(self, targets: Floats) -> Iterator[check.Sums]:
        """Checked sums of cuts, for those of the targets that are such sums."""
        is_wide, rows = targets.shape[1] > WIDE, np.arange(len(targets))
        for span, block in blocks(targets) if is_wide else ():
            rows[span][self._rejecting(block).min(axis=1) > 0] = -1
        rows = rows[rows >= 0]
        in_bulk = len(rows) >= (1 if is_wide else MANY)
        size = 32 + _BLOCK_CELLS // len(self._essential) if in_bulk else MANY
        for start in range(0, len(rows), size):
            left = rows[start : start + size]
            if in_bulk:
                found, undecided = self._projector.decide(targets[left])
                yield from (sums._replace(rows=left[sums.rows]) for sums in found)
                left = left[undecided]
            for row in left:
                if (one := self._solver.solve(targets[row])) is not None:
                    yield check.Sums(np.array([row]), *one)

    def proves(self, targets: Floats) -> Bools:
        proved = np.zeros(len(targets), dtype=bool)
        for sums in self.sums(targets):
            proved[sums.rows] = True
        return proved

    def nearly_proves(self, targets: Floats) -> Bools:
        """No proof: false only for targets that are clearly no sum of cuts."""
        inward = (self.cuts / np.sqrt(squares(self.cuts))[:, None]).mean(axis=0)
        return self.proves(targets + _NUDGE * np.outer(np.sqrt(squares(targets)), inward))

    def needed(self, among: Bools) -> Indices:
        """The cuts `among` these that the others do not imply, by falling leverage."""
        order = self._essential
        kept = np.isin(np.arange(len(among)), order)
        doubtful = order[among[order]][::-1]
        for span, block in blocks(self.cuts[doubtful]):
            others = self._rejecting(block)
            others[np.arange(len(block)), doubtful[span]] = np.inf
            doubtful[span][others.min(axis=1) > 0] = -1
        for cut in doubtful[doubtful >= 0]:
            kept[cut] = False
            kept[cut] = self._solver.solve(self.cuts[cut], kept) is None
        return order[(kept & among)[order]]

    def _rejecting(self, targets: Floats) -> Floats:
        """For each target, the heights of the cuts under a rule near the centre that rejects it.

        If all are positive, the target is no sum of them. With many weights, that is the usual
        fate of a target that is not, and it costs far less than a solver would.
        """
        hint = self._hint
        ellipsoid = hint if hint and self._holds(hint.mean) else self.centre.ellipsoid
        rule, offset = ellipsoid.mean, ellipsoid.offset
        whitened = targets @ ellipsoid.axes
        across = whitened - np.outer(whitened @ offset, offset / (offset @ offset))
        steps = _PAST * np.maximum(targets @ rule, 0) / np.maximum(squares(across), 1e-200)
        rules = rule - steps[:, None] * across @ ellipsoid.axes.T
        return rules @ self.cuts.T * (np.einsum("ij,ij->i", rules, targets) < 0)[:, None]

    def _holds(self, rule: Floats) -> bool:
        return bool((self.cuts @ rule > 0).all())

    @cached_property
    def _near_hint(self) -> Floats | None:
        """A rule inside, if a few steps of the relaxation method reach one from the hint."""
        hint = self._hint or (self.centre.ellipsoid if self.cuts.shape[1] > WIDE else None)
        if hint is None:
            return None
        rule = hint.mean
        with np.errstate(all="ignore"):
            for _ in range(_RELAXATIONS):
                if (heights := self.cuts @ rule).min(initial=1.0) > 0:
                    return rule
                across = self.cuts[heights.argmin()] @ hint.axes
                spread = np.sqrt(across @ across)
                rule = rule + hint.axes @ across * (_OVERSHOOT - heights.min() / spread) / spread
        return None

    @cached_property
    def _solver(self) -> ActiveSet:
        count, size = self.cuts.shape
        if self._hint is not None and self._hint.condition < _WORST_CONDITION:
            return ActiveSet(self.cuts, self._hint)
        is_small = count <= 4 * size  # too few cuts for a centre to pay
        return ActiveSet(self.cuts, Ellipsoid.unit(size) if is_small else self.centre.ellipsoid)

    @cached_property
    def _most_balanced(self) -> Floats:
        size = self.cuts.shape[1]
        padded = np.column_stack([self.cuts, np.abs(self.cuts).max(axis=1)])
        return nearest_sum(padded, np.eye(size + 1)[-1])

    @cached_property
    def _essential(self) -> Indices:
        """The cuts by falling leverage, without most of those that the others imply."""
        cuts, centre = self.cuts, self.centre
        order = np.argsort(-centre.precisions * squares(cuts @ centre.ellipsoid.axes))
        core, rest = np.split(order, [_CORE * cuts.shape[1]])
        if len(rest) <= len(core) // 2:
            return order
        sums = Projector(cuts, centre, core).decide(cuts[rest])[0]
        return np.concatenate([core, np.delete(rest, np.concatenate([s.rows for s in sums]))])

    @cached_property
    def _projector(self) -> Projector:
        return Projector(self.cuts, self.centre, self._essential)
