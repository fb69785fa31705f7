"""Searches for non-negative weights that add cuts up to a target. Nothing here is trusted."""

from __future__ import annotations

import numpy as np
from scipy.optimize import nnls

from askless.assumptions.halfspace.check import Sums, sums_to
from askless.assumptions.halfspace.coordinates import NOISE
from askless.assumptions.halfspace.prove.ellipsoid import Centre, Ellipsoid, squares
from askless.points import Bools, Floats, Indices

# A miss counts as near within this share of a target's length: rounding times the condition of
# the axes, within limits. Errs toward a second, slower try.
_ROUNDING, _NEAR = 1e-15, (1e-9, 1e-3)
_ROUNDS, _STEPS_PER_ROUND = 10, 4  # these settle nearly all; the rest go one at a time
_FIRST_CUTS, _JOINING = 4, 2  # for each weight: a proof uses one, and most lie among these


def nearest_sum(cuts: Floats, target: Floats) -> Floats:
    """Non-negative weights whose sum of cuts is nearest the target."""
    if not len(cuts):
        return np.zeros(0)
    try:
        return nnls(cuts.T, target, maxiter=30 * len(target) + 3 * len(cuts))[0]
    except RuntimeError:
        return np.zeros(len(cuts))


class ActiveSet:
    """Decides one target at a time by non-negative least squares.

    It works in the axes of an ellipsoid like the cone, and starts from the cuts nearest to its
    centre. Together these save nine tenths of the time.
    """

    def __init__(self, cuts: Floats, ellipsoid: Ellipsoid) -> None:
        self._cuts, self._axes = cuts, ellipsoid.axes
        whitened = cuts @ ellipsoid.axes
        self._lengths = np.sqrt(squares(whitened))
        self._units = whitened / self._lengths[:, None]
        self._near = np.clip(_ROUNDING * ellipsoid.condition, *_NEAR)
        self._order = np.argsort(self._units @ ellipsoid.offset)

    def solve(self, target: Floats, usable: Bools | None = None) -> tuple[Indices, Floats] | None:
        """The cuts that sum to the target, and their checked weights as one row."""
        size, goal = len(target), target @ self._axes
        order = self._order if usable is None else self._order[usable[self._order]]
        active, waiting = order[: _FIRST_CUTS * size], order[_FIRST_CUTS * size :]
        while len(active):
            weights = nearest_sum(self._units[active], goal)
            missed = goal - weights @ self._units[active]
            if missed @ missed <= self._near**2 * (goal @ goal):
                return self._confirm(active, weights / self._lengths[active], order, target)
            # Each pass moves at least one cut out of waiting, so the loop ends.
            helps = self._units[waiting] @ missed
            joining = np.argsort(-helps)[: min(_JOINING * size, np.count_nonzero(helps > 0))]
            if not len(joining):
                break
            active, waiting = np.append(active, waiting[joining]), np.delete(waiting, joining)
        return None

    def _confirm(
        self, active: Indices, weights: Floats, usable: Indices, target: Floats
    ) -> tuple[Indices, Floats] | None:
        """The axes of a thin cone cost digits, so a near miss is settled without them."""
        for used in (active, active[weights > 0], usable):
            found = (weights if used is active else nearest_sum(self._cuts[used], target))[None]
            if len(used) and sums_to(self._cuts[used], found, target[None])[0]:
                return used, found
        return None


class Projector:
    """Decides many targets at once by Douglas-Rachford steps, which are all matrix products.

    They reflect between the weights that sum to the target and the weights that are positive.
    If those sets meet, a step lands in both. If not, the gap between them is a rule that fits the
    cuts and rejects the target.
    """

    def __init__(self, cuts: Floats, centre: Centre, kept: Indices) -> None:
        self._cuts, self._kept = cuts[kept], kept
        self._scales = np.sqrt(centre.precisions[kept])
        scaled = self._cuts * self._scales[:, None]
        self._frame, triangle = np.linalg.qr(scaled)
        self._whiten = np.linalg.pinv(triangle, rcond=0)
        self._rule = triangle @ centre.ellipsoid.mean
        self._heights = np.maximum(self._frame @ self._rule, NOISE)

    def decide(self, targets: Floats) -> tuple[list[Sums], Indices]:
        """Checked sums, and the positions of the targets that are neither proved nor ruled out."""
        proved, sums = np.zeros(len(targets), dtype=bool), []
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
            sums.append(self._confirm(weights[found], left[found], targets[left[found]]))
            proved[sums[-1].rows] = True
            rejected = (shift / self._heights).max(axis=1) * (goals @ self._rule) < np.einsum(
                "ij,ij->i", gap, goals
            )
            keep = ~(proved[left] | rejected)
            left, goals, floor, state = left[keep], goals[keep], floor[keep] / 2, state[keep]
            if not len(left):
                break
        return sums, left

    def _confirm(self, weights: Floats, rows: Indices, targets: Floats) -> Sums:
        missed = targets - (weights * self._scales) @ self._cuts
        refined = (weights + missed @ self._whiten @ self._frame.T) * self._scales
        holds = sums_to(self._cuts, refined, targets)
        return Sums(rows[holds], self._kept, refined[holds])
