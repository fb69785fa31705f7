"""Questions for several criteria, from the inner guide of each.

A yes needs a proof for every criterion, but a no needs just one. So a row that is likely to fail is
left to the criterion that it fails most clearly, and the others spend no call on it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from askless.assumptions.choosing.default import guide_of
from askless.assumptions.choosing.jitter import jittered
from askless.assumptions.choosing.rota import Rota
from askless.assumptions.criteria.prove import CriteriaView
from askless.assumptions.protocol import (
    NO,
    UNKNOWN,
    YES,
    Assumption,
    Chooser,
    Guide,
    Pool,
    Turn,
)
from askless.assumptions.wrapping import InnerPool
from askless.points import Bools, Floats, Indices, blocks, in_turns, locate, sample_positions, take

_SAMPLE = 64  # points on which a criterion's progress is judged
_STINT = 8  # questions between those judgements
_GROWTH = 1.5  # rows are shared out again each time the answers have grown by this factor
_ALL = -1  # the owner of a row that is likely to pass


class CriteriaGuide(Guide):
    def __init__(self, view: CriteriaView, inners: Sequence[Assumption]) -> None:
        self.view = view
        self.guides = [guide_of(*pair) for pair in zip(inners, view.criteria, strict=True)]
        self._units: tuple[int, list[float]] = -1, []

    def estimate(self, points: Floats) -> Floats:
        return self.scores(points).min(axis=0)

    def scores(self, points: Floats) -> Floats:
        """A row for each criterion, in units of its own estimate's spread over the space."""
        if self._units[0] != len(self.view.points):
            typical = self.view.space.uniform(np.random.default_rng(0), _SAMPLE)
            typical = np.vstack([typical, self.view.points[-_SAMPLE:]])
            spreads = [float(scores.std()) or 1.0 for scores in self._estimates(typical)]
            self._units = len(self.view.points), spreads
        return self._estimates(points) / np.array(self._units[1])[:, None]

    def label_chooser(self, pool: Pool, rng: np.random.Generator) -> Chooser:
        return _LabelChooser(self, pool, rng)

    def region_chooser(self, targets: Floats, rng: np.random.Generator) -> Chooser:
        return _RegionChooser(self, targets, rng)

    def probes(self, rng: np.random.Generator) -> Floats:
        probes = [
            guide.probes(rng)
            for guide, view in zip(self.guides, self.view.criteria, strict=True)
            if len(view.points)
        ]
        return in_turns(self.view.points[:0], *probes)

    def _estimates(self, points: Floats) -> Floats:
        found = np.zeros((len(self.guides), len(points)))
        for criterion, view in enumerate(self.view.criteria):
            if len(view.points) and len(points):
                found[criterion] = self.guides[criterion].estimate(points)
        return np.nan_to_num(found)


class _LabelChooser:
    def __init__(self, guide: CriteriaGuide, pool: Pool, rng: np.random.Generator) -> None:
        self._guide, self._pool, self._rng = guide, pool, rng
        self._proved = np.zeros((len(guide.guides), len(pool.rows)), dtype=np.int8)
        self._pools = [
            Pool(pool.rows, view, proved)
            for view, proved in zip(guide.view.criteria, self._proved, strict=True)
        ]
        self._due = 0
        self._shares: list[Indices] = []
        self._choosers: dict[int, Chooser] = {}

    def propose(self, turn: Turn) -> Floats | None:
        view = self._guide.view
        if len(view.points) >= self._due:
            self._share_out(np.flatnonzero(~self._is_known()))
        if np.isnan(view.headroom[-1:]).any():
            # A chooser that never hears the result would make up the same kind of point for ever.
            turn = replace(turn, may_synthesize=False)
        if (question := self._rota.propose(turn)) is not None or len(turn.pending):
            return question
        # What is left was misjudged, and may need any criterion that has not passed it.
        self._share_out(np.flatnonzero(self._pool.settle_all() == UNKNOWN), exactly=True)
        return self._rota.propose(turn)

    def _is_known(self) -> Bools:
        return (self._proved == NO).any(axis=0) | (self._proved == YES).all(axis=0)

    def _share_out(self, positions: Indices, exactly: bool = False) -> None:
        if exactly:
            for pool in self._pools:
                pool.settle(positions)
        owners = np.empty(len(positions), dtype=np.intp)
        for span, block in blocks(take(self._pool.rows, positions), 1 << 20):
            scores = self._guide.scores(block)
            scores[self._proved[:, positions[span]] == YES] = np.inf
            owners[span] = np.where(scores.min(axis=0) < 0, scores.argmin(axis=0), _ALL)
        self._shares = [
            positions[((owners == criterion) | (owners == _ALL)) & (proved[positions] == UNKNOWN)]
            for criterion, proved in enumerate(self._proved)
        ]
        self._choosers = {}
        self._due = int(_GROWTH * len(self._guide.view.points)) + _STINT
        ceilings = np.array([len(share) for share in self._shares], dtype=float)
        self._rota = Rota(ceilings, self._promise, self._propose_for, lambda _: _STINT)

    def _promise(self, criterion: int) -> float:
        """How many rows still wait for this criterion."""
        share, pool = self._shares[criterion], self._pools[criterion]
        sample = share[sample_positions(len(share), _SAMPLE)]
        return (np.count_nonzero(pool.settle(sample) == UNKNOWN) or 0.5) / len(sample) * len(share)

    def _propose_for(self, criterion: int, turn: Turn) -> Floats | None:
        while len(share := self._shares[criterion]):
            if criterion not in self._choosers:
                self._choosers[criterion] = self._new_chooser(criterion, share)
            question = self._choosers[criterion].propose(turn)
            if question is None or turn.may_synthesize:
                return question
            if self._guide.view.infer(question[None], NO)[0] != NO:
                return question
            # With no call to spare, none may go to a row that another criterion has failed.
            others = locate(take(self._pool.rows, share), question[None]) < 0
            self._shares[criterion] = share[others & (self._pool.settle(share) == UNKNOWN)]
            del self._choosers[criterion]
            if len(self._shares[criterion]) == len(share):
                break
        return None

    def _new_chooser(self, criterion: int, share: Indices) -> Chooser:
        whole = self._pools[criterion]
        pool = InnerPool(take(whole.rows, share), whole.closure, lambda at: whole.settle(share[at]))
        return self._guide.guides[criterion].label_chooser(pool, self._rng)


class _RegionChooser:
    """Serves the criterion that keeps the most likely yeses out of the region, for its calls."""

    def __init__(self, guide: CriteriaGuide, targets: Floats, rng: np.random.Generator) -> None:
        self._guide, space = guide, guide.view.space
        like = space.snap(jittered(space, targets, 4 * _SAMPLE, rng))
        like = like[space.inside(like)]
        self._like = like[np.argsort(guide.estimate(like) < 0, kind="stable")[: 2 * _SAMPLE]]
        self._chooser_of = cache(lambda at: guide.guides[at].region_chooser(targets, rng))
        self._calls = np.zeros(len(guide.guides))
        ceilings = np.full(len(guide.guides), np.inf)
        self._rota = Rota(ceilings, self._promise, self._propose_for, lambda _: _STINT)

    def propose(self, turn: Turn) -> Floats | None:
        return self._rota.propose(turn)

    def _promise(self, criterion: int) -> float:
        is_open = self._guide.view.criteria[criterion].infer(self._like) == UNKNOWN
        return float((np.count_nonzero(is_open) + 0.5) / (self._calls[criterion] + 2 * _STINT))

    def _propose_for(self, criterion: int, turn: Turn) -> Floats | None:
        self._calls[criterion] += 1
        return self._chooser_of(criterion).propose(turn)
