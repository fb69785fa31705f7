"""How many items to leave out at once, so that the answer is as likely yes as no.

This is adaptive group testing by generalised binary splitting (Hwang, "A method for detecting all
defective members in a population by group testing"). That method must be told how many items are
needed. Here a Bayesian model of the gaps between needed items learns it on the way, and also
whether they come in clusters. A poor model costs calls and nothing else.
"""

from __future__ import annotations

import bisect
from collections.abc import Callable, Sequence

import numpy as np

from askless.points import Floats

_CLUSTERED = (0.0, 0.3, 0.6, 0.9)  # the chance that the next needed item is in the same cluster
_CLUSTERED_PRIOR = (0.4, 0.1, 0.3, 0.2)
_IN_CLUSTER = (0.99, 0.9, 0.3)  # the share of a cluster's items that are needed
_DENSEST = 0.9
_FAVOUR_FEW = 0.45  # twice as many needed items are 2 ** this times less likely at the start
_FEWEST = 0.3  # needed items that the sparsest hypothesis expects in the whole list
_DIFFER = 0.1  # the chance that a minimal set is unlike those before it
_SHORT = 8  # in a list of this length, about half of the items are as likely needed as a few
_FORGET = 1e-3  # lets the model follow a list whose parts differ


class GapModel:
    """A posterior over the density of needed items, and over how they cluster."""

    def __init__(self, count: int, earlier: Sequence[Sequence[int]] = ()) -> None:
        """`earlier` has the gaps of other minimal sets, with the gap after their last items."""
        densities = np.geomspace(_FEWEST / max(count, 1), _DENSEST, 2 * count.bit_length() + 2)
        density, clustered, in_cluster = np.meshgrid(densities, _CLUSTERED, _IN_CLUSTER)
        few = density**-_FAVOUR_FEW * np.reshape(_CLUSTERED_PRIOR, (-1, 1, 1))
        many = (density * (1 - density)) ** 3 * (clustered == 0)
        prior = count * few / few.sum() + _SHORT * many / many.sum()
        self._prior = vague = prior.ravel() / prior.sum()
        # Row 0 is for a gap to another cluster, and row 1 for a gap within one.
        self._rates = np.array([density.ravel(), np.maximum(in_cluster, density).ravel()])
        self._log_spare = np.log1p(-self._rates)
        self._kinds = np.array([1 - clustered.ravel(), clustered.ravel()])
        self._first_kinds = np.array([[1.0], [0.0]])
        self._posterior, self._gaps = self._prior, list[int]()
        any_needed = 1 - np.exp(count * self._log_spare[0])
        for *gaps, last in earlier:
            self.learn(gaps)
            likely = self._after(last).sum(axis=0) / any_needed
            self._prior = (1 - _DIFFER) * likely / likely.sum() + _DIFFER * vague
            self._posterior, self._gaps = self._prior, []

    def learn(self, gaps: list[int]) -> None:
        """`gaps` has the number of spare items before each needed one that was found so far."""
        if gaps[: len(self._gaps)] != self._gaps:
            self._posterior, self._gaps = self._prior, []
        for gap in gaps[len(self._gaps) :]:
            likely = (self._after(gap) * self._rates).sum(axis=0)
            self._posterior = (1 - _FORGET) * likely / likely.sum() + _FORGET * self._prior
            self._gaps.append(gap)

    def spare_chance(self, since: int, available: int, certain: bool) -> Callable[[int], float]:
        """The chance that the next so many items are all spare, `since` items after a needed one.

        With `certain`, one of the `available` items is known to be needed.
        """
        weights = self._after(since).ravel()
        log_spare = self._log_spare.ravel()
        none = float(weights @ np.exp(available * log_spare))
        # Before the first needed item is found, it is all but certain that there is one.
        excluded = none * (1.0 if certain else 0.0 if self._gaps else 0.9)
        total = float(weights.sum()) - excluded
        return lambda size: (float(weights @ np.exp(size * log_spare)) - excluded) / total

    def _after(self, spare: int) -> Floats:
        """The weight of each hypothesis and kind of gap, once so many spare items have gone by."""
        kinds = self._kinds if self._gaps else self._first_kinds
        weights: Floats = self._posterior * kinds * np.exp(spare * self._log_spare)
        return weights


def best_size(
    chance: Callable[[int], float], largest: int, taken: Sequence[int] = ()
) -> int | None:
    """The size from 1 to `largest` that halves the likeliest range between those `taken`."""
    edges = [0, *sorted({size for size in taken if 0 < size <= largest}), largest + 1]
    chances = [*map(chance, edges[:-1]), 0.0]
    ranges = [at for at in range(len(edges) - 1) if edges[at + 1] - edges[at] > 1]
    if not ranges:
        return None
    at = max(ranges, key=lambda at: chances[at] - chances[at + 1])
    sizes, half = range(edges[at] + 1, edges[at + 1]), (chances[at] + chances[at + 1]) / 2
    beyond = bisect.bisect_left(sizes, -half, key=lambda size: -chance(size))
    return min(sizes[max(beyond - 1, 0) : beyond + 1], key=lambda size: abs(chance(size) - half))
