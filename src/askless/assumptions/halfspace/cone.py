"""The search for weights that prove targets from facets. `checker.py` has the last word."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from scipy.optimize import nnls

from askless.assumptions.halfspace import checker
from askless.assumptions.halfspace.ellipsoid import Centre, find_centre, squares
from askless.points import Bools, Floats, Indices, blocks

MANY = 24  # targets: from here on, finding the centre costs less than it saves
_ROUNDS, _STEPS_PER_ROUND = 10, 4


def nearest_sum(facets: Floats, target: Floats) -> Floats:
    """Non-negative weights whose sum of facets is nearest the target."""
    try:
        return nnls(facets.T, target, maxiter=30 * len(target) + 3 * len(facets))[0]
    except RuntimeError:
        return np.zeros(len(facets))


class Cone:
    """The rules w with `facets @ w >= 0`. `hint` may be one of them, and only saves time."""

    def __init__(self, facets: Floats, hint: Floats | None = None) -> None:
        self.facets = facets
        self._hint = hint

    @cached_property
    def rule(self) -> Floats | None:
        """A rule strictly inside, if one can be found."""
        if self._hint is not None and (self.facets @ self._hint > 0).all():
            return self._hint
        rule = self._most_balanced @ self.facets
        if not (self.facets @ rule > 0).all():  # that sum cancels to noise in a thin cone
            rule = self.centre.ellipsoid.mean
        return rule if (self.facets @ rule > 0).all() else None

    def contradiction(self) -> Floats | None:
        """Weights under which the facets cancel, so that no rule is strictly inside."""
        if self._hint is not None and (self.facets @ self._hint > 0).all():
            return None
        weights = self._most_balanced
        zero = np.zeros((1, self.facets.shape[1]))
        return weights if checker.sums_to(self.facets, weights[None], zero)[0] else None

    @cached_property
    def centre(self) -> Centre:
        return find_centre(self.facets)

    @cached_property
    def mix(self) -> Floats:
        """For `checker.Screen`: the centre's weights, then the ellipsoid's axes across it."""
        centre = self.centre
        across = np.linalg.qr(centre.ellipsoid.offset[:, None], mode="complete")[0][:, 1:]
        rest = (self.facets @ centre.ellipsoid.axes @ across).T * centre.precisions
        excess = (np.linalg.norm(rest, axis=0) / centre.weights).max()
        return np.vstack([excess * centre.weights if len(rest) else centre.weights, rest])

    def proves(self, targets: Floats) -> Bools:
        """Whether each target is a checked sum of facets."""
        if len(targets) < MANY:
            return self._prove_each(self.facets, targets)
        proved = np.zeros(len(targets), dtype=bool)
        facets = self.facets[self._essential]
        for span, block in blocks(targets, cells=targets.shape[1] * (16 + 2**15 // len(facets))):
            proved[span], undecided = self._projector.decide(block)
            proved[span.start + undecided] = self._prove_each(facets, block[undecided])
        return proved

    def needed(self, among: Bools) -> Indices:
        """The facets `among` these that the others do not imply, by falling leverage."""
        kept = self._essential
        for facet in kept[among[kept]][::-1]:
            others = kept[kept != facet]
            if len(others) and self._prove_each(self.facets[others], self.facets[[facet]])[0]:
                kept = others
        return kept[among[kept]]

    @staticmethod
    def _prove_each(facets: Floats, targets: Floats) -> Bools:
        weights = np.array([nearest_sum(facets, target) for target in targets])
        return checker.sums_to(facets, weights.reshape(len(targets), len(facets)), targets)

    @cached_property
    def _most_balanced(self) -> Floats:
        size = self.facets.shape[1]
        padded = np.column_stack([self.facets, np.abs(self.facets).max(axis=1)])
        return nearest_sum(padded, np.eye(size + 1)[-1])

    @cached_property
    def _essential(self) -> Indices:
        """The facets by falling leverage, without most of those that the others imply."""
        facets, centre = self.facets, self.centre
        order = np.argsort(-centre.precisions * squares(facets @ centre.ellipsoid.axes))
        core, rest = np.split(order, [6 * facets.shape[1]])
        if len(rest) <= len(core) // 2:
            return order
        implied, _ = _Projector(facets, centre, core).decide(facets[rest])
        return np.concatenate([core, rest[~implied]])

    @cached_property
    def _projector(self) -> _Projector:
        return _Projector(self.facets, self.centre, self._essential)


class _Projector:
    """Decides many targets at once by Douglas-Rachford steps, which are all matrix products.

    They reflect between the weights that sum to the target and the weights that are positive.
    If those sets meet, a step lands in both. If not, the gap between them is a rule that fits the
    facets and rejects the target.
    """

    def __init__(self, facets: Floats, centre: Centre, kept: Indices) -> None:
        self._facets = facets[kept]
        self._scales = np.sqrt(centre.precisions[kept])
        scaled = self._facets * self._scales[:, None]
        self._frame, triangle = np.linalg.qr(scaled)
        self._whiten = np.linalg.pinv(triangle, rcond=0)
        self._rule = triangle @ centre.ellipsoid.mean
        self._heights = np.maximum(self._frame @ self._rule, checker.NOISE)

    def decide(self, targets: Floats) -> tuple[Bools, Indices]:
        """Which targets are proved, and the positions of those neither proved nor ruled out."""
        proved = np.zeros(len(targets), dtype=bool)
        left = np.arange(len(targets))
        frame, goals = self._frame, targets @ self._whiten
        # Aim a little inside the positive weights, so as to arrive in a few steps.
        floor = np.outer(0.1 * np.abs(goals @ self._rule) / len(frame), 1 / self._heights)
        state = goals @ frame.T
        for _ in range(_ROUNDS):
            for _ in range(_STEPS_PER_ROUND):
                positive = np.maximum(state, floor)
                state -= positive
                gap = goals - (positive - state) @ frame
                state = positive + gap @ frame.T
            gap = goals - positive @ frame
            shift = gap @ frame.T
            weights = positive + shift
            found = weights.min(axis=1) >= 0
            proved[left[found]] = self._confirm(weights[found], targets[left[found]])
            rejected = (shift / self._heights).max(axis=1) * (goals @ self._rule) < np.einsum(
                "ij,ij->i", gap, goals
            )
            keep = ~(proved[left] | rejected)
            left, goals, floor, state = left[keep], goals[keep], floor[keep] / 2, state[keep]
            if not len(left):
                break
        return proved, left

    def _confirm(self, weights: Floats, targets: Floats) -> Bools:
        missed = targets - (weights * self._scales) @ self._facets
        refined = (weights + missed @ self._whiten @ self._frame.T) * self._scales
        return checker.sums_to(self._facets, refined, targets)
