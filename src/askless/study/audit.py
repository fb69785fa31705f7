"""Testing the assumption: ask about points that are already forced, where one miss refutes it."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np

from askless.assumptions.protocol import NO, UNKNOWN, YES, Closure
from askless.journal import Entry, Purpose
from askless.points import Floats, Indices
from askless.study.job import Job

_PROBE, _EXAMPLE, _RANDOM = Purpose.PROBE, Purpose.EXAMPLE, Purpose.RANDOM
_BOUNDARY, _OUTLYING = Purpose.BOUNDARY, Purpose.OUTLYING

# The kinds take turns in these orders. One that runs dry leaves its turns to the others.
_TURNS = {
    "labels": (_PROBE, _OUTLYING, _RANDOM, _BOUNDARY, _OUTLYING, _RANDOM, _PROBE, _BOUNDARY),
    "region": (
        *(_PROBE, _EXAMPLE, _PROBE, _RANDOM, _PROBE),
        *(_EXAMPLE, _PROBE, _BOUNDARY, _PROBE, _OUTLYING),
    ),
}
_EARLY_AT = (16, 48)  # answers per column after which a tenth of the audit is spent early
_CANDIDATES = 32_768
_EARLY_CANDIDATES = 256
_CHUNK = 16
_MOST_TRIED = 512  # forced points can be scarce, and each try costs a proof

Plan = Iterator[tuple[Floats, Purpose]]


class Audit:
    """Spends a few calls early, so that a wrong assumption fails before the budget is gone.

    The rest test the final result. Learning more makes a new result, and those calls are due again.
    """

    def __init__(self, job: Job) -> None:
        self._job = job
        self._quota = job.task.audit
        self._earlier = 0
        self.recent: Counter[Purpose] = Counter()  # since the last question that was for learning
        self._early_given_up = 0
        self._plan: Plan | None = None
        self._planned_for: object = None
        for entry in job.history.entries.values():
            self.note(entry)

    @property
    def left(self) -> int:
        early = min(self._earlier, len(_EARLY_AT) * (self._quota // 10))
        return max(0, self._quota - early - self.recent.total())

    def note(self, entry: Entry) -> None:
        if entry.own and entry.purpose.is_audit:
            self.recent[entry.purpose] += 1
        elif entry.purpose in (Purpose.LEARN, Purpose.KNOWN):
            self._earlier += self.recent.total()
            self.recent.clear()

    def early(self) -> tuple[Floats, Purpose] | None:
        columns = len(self._job.space.flat.free) + 1
        stage = sum(len(self._job.feed) >= answers * columns for answers in _EARLY_AT)
        spent = self._earlier + self.recent.total()
        if stage <= self._early_given_up or spent >= stage * (self._quota // 10):
            return None
        found = self._next(("early", stage), _EARLY_CANDIDATES)
        if found is None:
            self._early_given_up = stage
        return found

    def final(self) -> tuple[Floats, Purpose] | None:
        return self._next(len(self._job.feed), _CANDIDATES) if self.left else None

    def _next(self, state: object, candidates: int) -> tuple[Floats, Purpose] | None:
        if not self._job.has_room(self._job.questions):
            return None
        if self._plan is None or self._planned_for != state:
            self._plan, self._planned_for = self._take_turns(candidates), state
        return next(self._plan, None)

    def _take_turns(self, count: int) -> Plan:
        job, judge = self._job, self._job.judge()
        if not len(judge.points):
            return
        rng = np.random.default_rng([job.task.seed, len(job.history.entries), 2])
        self._guide = job.guide if judge is job.closure else job.guide_to(judge)
        candidates = job.audit_candidates(rng, count)
        kinds = {
            _PROBE: self._probes(judge, rng),
            _EXAMPLE: self._examples(),
            _RANDOM: self._forced(judge, candidates),
            _BOUNDARY: self._along_boundary(judge, candidates),
            _OUTLYING: self._outlying(judge, candidates),
        }
        turns = _TURNS[job.task.job]
        kinds = {purpose: points for purpose, points in kinds.items() if purpose in turns}
        for purpose in itertools.cycle(turns):
            usable = (point for point in kinds.get(purpose, ()) if self._may_ask(point, purpose))
            if (point := next(usable, None)) is not None:
                yield point, purpose
            elif kinds.pop(purpose, None) is not None and not kinds:
                return

    def _may_ask(self, point: Floats, purpose: Purpose) -> bool:
        allows = self._job.history.is_new if purpose is _EXAMPLE else self._job.allows
        return bool(allows(point[None])[0])

    def _probes(self, judge: Closure, rng: np.random.Generator) -> Iterator[Floats]:
        if self._job.task.synthesize:
            yield from self._forced(judge, self._guide.probes(rng))

    def _examples(self) -> Iterator[Floats]:
        yield from self._job.examples_to_check()

    def _forced(
        self, judge: Closure, points: Floats, verdict: int | None = None
    ) -> Iterator[Floats]:
        for start in range(0, min(len(points), _MOST_TRIED), _CHUNK):
            chunk = points[start : start + _CHUNK]
            verdicts = judge.infer(chunk, verdict)
            yield from chunk[verdicts != UNKNOWN if verdict is None else verdicts == verdict]

    def _along_boundary(self, judge: Closure, points: Floats) -> Iterator[Floats]:
        """Forced points nearest the boundary, each far from those before it."""
        order = np.argsort(np.abs(self._guide.estimate(points)))
        for stride in (1, 8, 64):  # in a run that was cut short, the very nearest are not forced
            near = points[order[::stride][: 4 * _CHUNK]]
            near = near[judge.infer(near) != UNKNOWN]
            if len(near) >= _CHUNK:
                break
        else:
            nearest = points[order[:_MOST_TRIED]]
            near = np.vstack([near, *itertools.islice(self._forced(judge, nearest), _CHUNK)])
        yield from near[_spread(judge.space.standardize(near))]

    def _outlying(self, judge: Closure, points: Floats) -> Iterator[Floats]:
        """The far ends of each side in turn: the furthest from the boundary, then all round."""
        lean, scaled = self._guide.estimate(points), judge.space.standardize(points)
        reach = np.einsum("ij,ij->i", scaled, scaled)
        sides = []
        for verdict in (YES, NO):
            side = np.flatnonzero(verdict * lean > 0)
            if len(side):
                far = side[np.argsort(-reach[side])[: 16 * _CHUNK]]
                far = np.concatenate([[side[np.argmax(verdict * lean[side])]], far])
                order = _spread(scaled[far], first=0)
                sides.append(self._forced(judge, points[far[order]], verdict))
        for pair in itertools.zip_longest(*sides):
            yield from (point for point in pair if point is not None)


def _spread(points: Floats, first: int | None = None, most: int = 2 * _CHUNK) -> Indices:
    """An order in which each point is the furthest from the centre and from those before it."""
    gaps, order = np.einsum("ij,ij->i", points, points), list[int]()
    for _ in range(min(most, len(points))):
        order.append(int(np.argmax(gaps)) if first is None or order else first)
        offsets = points - points[order[-1]]
        gaps = np.minimum(gaps, np.einsum("ij,ij->i", offsets, offsets))
        gaps[order[-1]] = -1
    return np.array(order, dtype=np.intp)
