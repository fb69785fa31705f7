"""Testing the assumption: ask about points that are already forced, where one miss refutes it.

Aimed questions find the most flaws. Only random ones back a bound on the flaws that are left.
"""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from askless.answers import Answer
from askless.assumptions.protocol import YES, Closure, Guide
from askless.journal import Entry, History, Purpose
from askless.points import Bools, Floats, key
from askless.study import aimed
from askless.study.job import Ask
from askless.study.sampling import Sample

SHORT_AUDIT = 30  # calls in which aimed and random questions take turns; later ones are random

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
_EARLY_AT = (16, 48)  # answers per column after which a tenth of the aimed calls are spent early
_CANDIDATES = 32_768
_EARLY_CANDIDATES = 256


class Audited(ABC):
    """What an audit needs of its job."""

    history: History
    learned: list[Entry]
    questions: int

    @abstractmethod
    def audited(self) -> tuple[Closure, Guide]:
        """The closure whose claims are tested, and its guide."""

    @abstractmethod
    def audit_candidates(self, rng: np.random.Generator, count: int) -> Floats:
        """About `count` points, in random order, like those that the result will speak about."""

    @abstractmethod
    def sample(self) -> Sample:
        """The random draws for the result as it stands."""

    @abstractmethod
    def affordable_audit(self, exact: bool) -> float:
        """The most calls that the audit is worth by default. Unless `exact`, any upper bound."""

    @abstractmethod
    def examples_to_check(self) -> Floats:
        """The examples that the result leans on, the most leaned on first."""

    @abstractmethod
    def allows(self, points: Floats) -> Bools: ...

    @abstractmethod
    def has_room(self, questions: int) -> bool: ...


class Audit:
    """Spends a few calls early, so that a wrong assumption fails before the budget is gone.

    The rest test the final result. Learning more makes a new result, and those calls are due again.
    """

    def __init__(self, job: Audited) -> None:
        self._job, self._task = job, job.history.task
        turns = _TURNS[self._task.job]
        short = SHORT_AUDIT if self._task.audit is None else min(self._task.audit, SHORT_AUDIT)
        self._most_aimed = sum(turns[turn % len(turns)] is not _RANDOM for turn in range(short))
        self._early_share, self._early_given_up = short // 10, 0
        self._earlier = self._aimed = self._random = 0  # the last two: since the job last learned
        self._turns = itertools.cycle(turns)
        self._kinds: dict[Purpose, Iterator[Floats]] = {}
        self._planned_for: object = None
        self._limit = self._wanted = 0.0
        self._expected: dict[bytes, bool] = {}
        for entry in job.history.entries.values():
            if entry.id > job.history.stale_to:
                self.note(entry)

    @property
    def most_left(self) -> float:
        """A quick upper bound on the calls that are still due."""
        return max(0, self._most_calls(exact=False) - self._spent)

    def needed(self) -> float:
        """The calls that are due if learning stops now."""
        self._plan_final()
        aimed_left = max(0, self._most_aimed - self._early - self._aimed)
        return max(0, min(self._limit - self._spent, aimed_left + self._wanted))

    def note(self, entry: Entry) -> None:
        if entry.own and entry.purpose.is_audit:
            self._random += entry.purpose is _RANDOM
            self._aimed += entry.purpose is not _RANDOM
        elif entry.purpose in (Purpose.LEARN, Purpose.KNOWN):
            self._earlier += self._aimed + self._random
            self._aimed = self._random = 0

    def was_expected(self, entry: Entry) -> bool:
        """Whether this answer is known to be the label that it was drawn with."""
        return self._expected.get(key(entry.point)) == (entry.answer is Answer.YES)

    def early(self) -> Ask | None:
        job = self._job
        columns = len(self._task.space.flat.free) + 1
        stage = sum(len(job.learned) >= answers * columns for answers in _EARLY_AT)
        spent = self._earlier + self._aimed + self._random
        if stage <= self._early_given_up or spent >= stage * self._early_share:
            return None
        if len(job.history.answered) >= self._task.row_count and job.sample().is_empty:
            return None  # every label is an answer
        if self._planned_for != ("early", stage):
            self._plan(("early", stage), _EARLY_CANDIDATES)
        found = self._next(wants_random=False)
        if found is None:
            self._early_given_up = stage
        return found

    def final(self) -> Ask | None:
        if not self.most_left or self._job.sample().is_empty:
            return None
        self._plan_final()
        if self._wanted <= 0:  # a draw that got no answer leaves a shortfall
            self._wanted = self._shortfall()
        return self._next(self._wanted > 0) if self._spent < self._limit else None

    @property
    def _early(self) -> int:
        return min(self._earlier, len(_EARLY_AT) * self._early_share)

    @property
    def _spent(self) -> int:
        return self._early + self._aimed + self._random

    def _most_calls(self, exact: bool) -> float:
        if self._task.audit is not None:
            return self._task.audit
        if self._task.max_error is not None:
            return np.inf
        return max(SHORT_AUDIT, self._job.affordable_audit(exact))

    def _shortfall(self) -> float:
        """A number of calls with no `max_error` is spent in full, for the least bound."""
        if self._task.audit is not None and self._task.max_error is None:
            return np.inf
        return self._job.sample().shortfall(self._task.target)

    def _plan_final(self) -> None:
        if self._planned_for != len(self._job.learned):
            self._plan(len(self._job.learned), _CANDIDATES)
            self._kinds[_RANDOM] = self._random_points()
            self._limit, self._wanted = self._most_calls(exact=True), self._shortfall()

    def _plan(self, state: object, count: int) -> None:
        job, turns = self._job, _TURNS[self._task.job]
        closure, guide = job.audited()
        self._planned_for, self._turns, self._kinds = state, itertools.cycle(turns), {}
        if not len(closure.points):
            return
        rng = np.random.default_rng([self._task.seed, len(job.history.entries), 2])
        candidates = job.audit_candidates(rng, count)
        kinds = {
            _PROBE: aimed.probes(closure, guide, rng) if self._task.synthesize else iter(()),
            _EXAMPLE: self._examples(),
            _BOUNDARY: aimed.along_boundary(closure, guide, candidates),
            _OUTLYING: aimed.outlying(closure, guide, candidates),
        }
        self._kinds = {purpose: points for purpose, points in kinds.items() if purpose in turns}

    def _next(self, wants_random: bool) -> Ask | None:
        if not self._job.has_room(self._job.questions):
            return None
        wants_aimed = self._early + self._aimed < self._most_aimed
        due = {kind for kind in self._kinds if (wants_random if kind is _RANDOM else wants_aimed)}
        while due:
            purpose = next(turn for turn in self._turns if turn in due)
            for point in self._kinds[purpose]:
                if self._may_ask(point, purpose):
                    self._wanted -= purpose is _RANDOM
                    return point, purpose
            due.remove(purpose)
            del self._kinds[purpose]
        return None

    def _may_ask(self, point: Floats, purpose: Purpose) -> bool:
        if purpose is _RANDOM:  # passing over one, even near failures, would bias the sample
            return True
        allows = self._job.history.is_new if purpose is _EXAMPLE else self._job.allows
        return bool(allows(point[None])[0])

    def _examples(self) -> Iterator[Floats]:
        yield from self._job.examples_to_check()

    def _random_points(self) -> Iterator[Floats]:
        for point, verdict in self._job.sample().draws(self._task.target):
            self._expected[key(point)] = verdict == YES
            yield point
