"""Searches for non-negative weights that add facets up to a target. Nothing here is trusted."""

from __future__ import annotations

import numpy as np
from scipy.optimize import nnls

from askless.assumptions.halfspace import checker
from askless.assumptions.halfspace.ellipsoid import Centre, Ellipsoid, squares
from askless.points import Bools, Floats, Indices

# A miss counts as near within this share of a target's length: rounding times the condition of
# the axes, within limits. Errs toward a second, slower try.
_ROUNDING, _NEAR = 1e-15, (1e-9, 1e-3)
_ROUNDS, _STEPS_PER_ROUND = 10, 4


def nearest_sum(facets: Floats, target: Floats) -> Floats:
    """Non-negative weights whose sum of facets is nearest the target."""
    if not len(facets):
        return np.zeros(0)
    try:
        return nnls(facets.T, target, maxiter=30 * len(target) + 3 * len(facets))[0]
    except RuntimeError:
        return np.zeros(len(facets))


class ActiveSet:
    """Decides one target at a time by non-negative least squares.

    It works in the axes of an ellipsoid like the cone, and starts from the facets nearest to its
    centre. Together these save nine tenths of the time.
    """

    def __init__(self, facets: Floats, ellipsoid: Ellipsoid) -> None:
        self._facets, self._axes = facets, ellipsoid.axes
        whitened = facets @ ellipsoid.axes
        self._lengths = np.sqrt(squares(whitened))
        self._units = whitened / self._lengths[:, None]
        self._near = np.clip(_ROUNDING * np.linalg.cond(ellipsoid.axes, 1), *_NEAR)
        self._order = np.argsort(self._units @ ellipsoid.offset)

    def proves(self, target: Floats, usable: Bools | None = None) -> bool:
        size, goal = len(target), target @ self._axes
        order = self._order if usable is None else self._order[usable[self._order]]
        active, waiting = order[: 4 * size], order[4 * size :]
        while len(active):
            weights = nearest_sum(self._units[active], goal)
            missed = goal - weights @ self._units[active]
            if missed @ missed <= self._near**2 * (goal @ goal):
                if self._confirms(active, weights / self._lengths[active], target):
                    return True
                # The axes of a thin cone cost digits, so a near miss is settled without them.
                return any(
                    self._confirms(used, nearest_sum(self._facets[used], target), target)
                    for used in (active[weights > 0], order)
                )
            # Each pass moves at least one facet out of waiting, so the loop ends.
            helps = self._units[waiting] @ missed
            joining = np.argsort(-helps)[: min(2 * size, np.count_nonzero(helps > 0))]
            if not len(joining):
                break
            active, waiting = np.append(active, waiting[joining]), np.delete(waiting, joining)
        return False

    def _confirms(self, used: Indices, weights: Floats, target: Floats) -> bool:
        return bool(checker.sums_to(self._facets[used], weights[None], target[None])[0])


class Projector:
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
