"""Choosing: heuristics that may be wrong, since a bad choice only costs calls."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from askless.assumptions.pool import Pool
from askless.points import Bools, Floats


@dataclass(frozen=True, eq=False)
class Turn:
    """The state of play when a chooser is asked for one more question.

    `pending` holds the questions in flight: the next one should be useful whatever they return.
    `allows(points)` is false for points that were asked before, are pending, are off the flat,
    or lie among failures. Without `may_synthesize`, only rows may be proposed.
    """

    pending: Floats
    allows: Callable[[Floats], Bools]
    may_synthesize: bool = True


class Chooser(Protocol):
    """Picks questions. It sees each new answer in its view of the closure, between turns.

    It starts from whatever the closure already holds, and is a deterministic function of that,
    its generator and the turns since. A study replaces it every `EPOCH` answers, so that resuming
    never replays more than those.
    """

    def propose(self, turn: Turn) -> Floats | None:
        """A row or a snapped point that `turn` allows, or None if nothing is worth a call now."""


class Guide(ABC):
    """Everything unproved about one closure, of which it has only a `ClosureView`."""

    @abstractmethod
    def estimate(self, points: Floats) -> Floats:
        """A cheap score: positive for a likely yes, and near 0 near the boundary."""

    @abstractmethod
    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        """Aims to force every row of the pool."""

    @abstractmethod
    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        """Aims to force yes on good points to come, which resemble the one or more `targets`."""

    @abstractmethod
    def probes(self, rng: np.random.Generator) -> Floats:
        """For the audit: snapped points that are likely forced, and wrong if the assumption is.

        The most telling come first. The audit drops those that are not forced.
        """
