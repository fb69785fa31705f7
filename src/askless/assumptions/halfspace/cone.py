"""A cone of rules, and what its facets prove. `checker.py` has the last word."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from askless.assumptions.halfspace import checker
from askless.assumptions.halfspace.ellipsoid import Centre, Ellipsoid, find_centre, squares
from askless.assumptions.halfspace.solvers import ActiveSet, Projector, nearest_sum
from askless.points import Bools, Floats, Indices, blocks

_NUDGE = 1e-7  # of a target's length; errs toward trying a proof that then fails
MANY = 48  # targets: from here on, finding the centre costs less than it saves


class Cone:
    """The rules w with `facets @ w >= 0`. `hint` may have its shape, and only saves time."""

    def __init__(self, facets: Floats, hint: Ellipsoid | None = None) -> None:
        self.facets = facets
        self._hint = hint

    @cached_property
    def rule(self) -> Floats | None:
        """A rule strictly inside, if one can be found."""
        if self._hint is not None and self._holds(self._hint.mean):
            return self._hint.mean
        rule = self._most_balanced @ self.facets
        if not self._holds(rule):  # that sum cancels to noise in a thin cone
            rule = self.centre.ellipsoid.mean
        return rule if self._holds(rule) else None

    def contradiction(self) -> Floats | None:
        """Weights under which the facets cancel, so that no rule is strictly inside."""
        weights, zero = self._most_balanced, np.zeros((1, self.facets.shape[1]))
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
            return np.array([self._solver.proves(target) for target in targets], dtype=bool)
        proved = np.zeros(len(targets), dtype=bool)
        size = 32 + 2**15 // len(self._essential)
        for span, block in blocks(targets, cells=size * targets.shape[1]):
            proved[span], undecided = self._projector.decide(block)
            proved[span.start + undecided] = [self._solver.proves(t) for t in block[undecided]]
        return proved

    def nearly_proves(self, targets: Floats) -> Bools:
        """No proof: false only for targets that are clearly no sum of facets."""
        inward = (self.facets / np.sqrt(squares(self.facets))[:, None]).mean(axis=0)
        return self.proves(targets + _NUDGE * np.outer(np.sqrt(squares(targets)), inward))

    def needed(self, among: Bools) -> Indices:
        """The facets `among` these that the others do not imply, by falling leverage."""
        order = self._essential
        kept = np.isin(np.arange(len(among)), order)
        for facet in order[among[order]][::-1]:
            kept[facet] = False
            kept[facet] = not self._solver.proves(self.facets[facet], kept)
        return order[(kept & among)[order]]

    def _holds(self, rule: Floats) -> bool:
        return bool((self.facets @ rule > 0).all())

    @cached_property
    def _solver(self) -> ActiveSet:
        count, size = self.facets.shape
        if self._hint is None and count <= 4 * size:
            return ActiveSet(self.facets, Ellipsoid.unit(size))
        return ActiveSet(self.facets, self._hint or self.centre.ellipsoid)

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
        implied, _ = Projector(facets, centre, core).decide(facets[rest])
        return np.concatenate([core, rest[~implied]])

    @cached_property
    def _projector(self) -> Projector:
        return Projector(self.facets, self.centre, self._essential)
