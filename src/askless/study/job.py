"""What the two jobs share: a closure and a chooser that are kept in step with the answers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import partial

import numpy as np

from askless.answers import Answer
from askless.assumptions.choosing.default import guide_of
from askless.assumptions.protocol import NO, YES, Chooser, Closure, Guide, Turn
from askless.journal import Entry, History, Purpose
from askless.journal.history import answers_of, points_of
from askless.points import Bools, Floats, key
from askless.results import Evidence, Labels, Region, Run, Stop

# The chooser starts afresh after this many answers, so a resumed run replays no more than these
# and still asks what a straight run would.
EPOCH = 128

_FAILED_NEIGHBOURS = 3  # a point is avoided when this many failures are nearer than any answer


class Job(ABC):
    """Chooses questions. `feed` holds the answers that it has learned from, in order.

    An audit's answer does not feed it while that is forced: it would only disturb a replay.
    """

    def __init__(self, history: History) -> None:
        self.history = history
        self.task = history.task
        self.space = history.task.space
        self.feed = [entry for entry in history.answered.values() if self._learns_from(entry)]
        self.closure = self._closure_at(len(self.feed))
        self.guide = self.guide_to(self.closure)
        self._chooser: Chooser | None = None
        self._replay_due = True
        self.questions = len(self._question_ids())

    def propose(self) -> Floats | None:
        """The next question, or None if there is none until a pending one is answered."""
        if self._chooser is None:
            self._chooser = self._restart()
        pending = self.history.learning()
        turn = Turn(self.points(pending), self.allows, self.may_synthesize(self.questions))
        point = self._chooser.propose(turn)
        if point is not None and (self.space.inside(point[None]) & self.allows(point[None]))[0]:
            return point
        return None if pending else self._last_resort()

    def learn(self, entry: Entry) -> Floats | None:
        """Take in the first answer about a point. Returns the points of a conflict, if any."""
        if not self._learns_from(entry):
            return self._contradiction([entry]) if entry.purpose.is_audit else None
        self._take_in(entry)
        return conflict_in(self.closure)

    def conflict(self) -> Floats | None:
        """The points of a conflict among all the answers, if there is one."""
        found = conflict_in(self.closure)
        return self._contradiction(self.history.audits()) if found is None else found

    def allows(self, points: Floats, before: int | None = None) -> Bools:
        allowed = self.history.is_new(points, before) & self.space.flat.holds(points)
        allowed &= np.all(self.space.representable(points) == points, axis=1)
        if before is None and len(self.history.unanswerable) >= _FAILED_NEIGHBOURS:
            allowed[allowed] = self._safety(points[allowed], _FAILED_NEIGHBOURS) >= 1
        return allowed

    def guide_to(self, closure: Closure) -> Guide:
        return guide_of(self.task.assumption, closure.view())

    def points(self, entries: list[Entry]) -> Floats:
        return points_of(entries, self.space.width)

    def may_synthesize(self, questions: int) -> bool:
        return self.task.synthesize and self.has_room(questions)

    def has_room(self, questions: int) -> bool:
        """Whether, after this many questions, one more may go to something not strictly needed."""
        return True

    def judge(self) -> Closure:
        """The closure whose claims the audit tests."""
        return self.closure

    def examples_to_check(self) -> Floats:
        """The examples that the result leans on, the most leaned on first."""
        return self.points([])

    def ceiling(self) -> float:
        """The most questions that one run may ask."""
        return np.inf

    @abstractmethod
    def evidence(self) -> Evidence: ...

    @abstractmethod
    def audit_candidates(self, rng: np.random.Generator, count: int) -> Floats:
        """About `count` points, in random order, like those that the result will speak about."""

    @abstractmethod
    def progress(self) -> str:
        """A rough word on how far the job is, from a small sample."""

    @abstractmethod
    def stop(self, exhausted: bool) -> Stop:
        """Why learning ended. `exhausted`: nothing was left to propose."""

    @abstractmethod
    def result(self, run: Run) -> Labels | Region: ...

    @abstractmethod
    def _new_chooser(self, rng: np.random.Generator, replaying: bool) -> Chooser: ...

    def _take_in(self, entry: Entry) -> None:
        self.feed.append(entry)
        self.closure.record(entry.point[None], answers_of([entry]))
        if self._starts_epoch(len(self.feed)):
            self._chooser = None

    def _last_resort(self) -> Floats | None:
        return None

    def _given(self) -> Floats:
        """Points that count as yes without a call."""
        return self.points([])

    def _learns_from(self, entry: Entry) -> bool:
        if entry.own:  # a task's own questions are always within its bounds
            return not entry.purpose.is_audit
        return bool(self.space.inside(entry.point[None])[0])

    def _starts_epoch(self, count: int) -> bool:
        return count % EPOCH == 0

    def _closure_at(self, count: int) -> Closure:
        closure, given, fed = self.task.assumption.closure(self.space), self._given(), self.feed
        closure.record(
            np.vstack([given, self.points(fed[:count])]),
            np.concatenate([np.ones(len(given), dtype=bool), answers_of(fed[:count])]),
        )
        return closure

    def _restart(self) -> Chooser:
        start = len(self.feed)
        while self._replay_due and not self._starts_epoch(start) and self._was_alone(start - 1):
            start -= 1
        self._replay_due = False
        self.closure = self._closure_at(start)
        self.guide = self.guide_to(self.closure)
        rng = np.random.default_rng([self.task.seed, start])
        chooser = self._new_chooser(rng, replaying=start < len(self.feed))
        asked = self._question_ids()
        for entry in self.feed[start:]:
            may_synthesize = self.may_synthesize(int(np.searchsorted(asked, entry.id)))
            allows = partial(self.allows, before=entry.id)
            chooser.propose(Turn(self.points([]), allows, may_synthesize))
            self.closure.record(entry.point[None], answers_of([entry]))
        return chooser

    def _question_ids(self) -> list[int]:
        """The questions that count toward the ceiling: this task's own, rechecks aside."""
        entries = self.history.entries.values()
        return [entry.id for entry in entries if entry.own and entry.purpose is not Purpose.RECHECK]

    def _was_alone(self, position: int) -> bool:
        """Whether this answer came from one question at a time, which a replay can repeat."""
        entry = self.feed[position]
        return entry.own and entry.alone and entry.purpose is Purpose.LEARN

    def _contradiction(self, audits: list[Entry]) -> Floats | None:
        """An audit answer that differs from what was forced, with the answers that forced it."""
        if not audits:
            return None
        judge = self.judge()
        for entry, verdict in zip(audits, judge.infer(self.points(audits)), strict=True):
            if verdict == (NO if entry.answer is Answer.YES else YES):
                cited = judge.points[judge.explain(entry.point, int(verdict)).positions]
                return np.vstack([*(p for p in cited if key(p) != key(entry.point)), entry.point])
        return None

    def _safety(self, points: Floats, neighbours: int) -> Floats:
        """The distance to the few nearest failures, over the distance to the nearest answer."""
        from scipy.spatial.distance import cdist  # slow to import, and seldom needed

        scaled = self.space.standardize
        failures = scaled(self.points(list(self.history.unanswerable.values())))
        to_failures = np.sort(cdist(scaled(points), failures), axis=1)[:, neighbours - 1]
        if not len(self.closure.points):
            return to_failures / np.sqrt(self.space.width)  # keep about one deviation away
        to_answers = cdist(scaled(points), scaled(self.closure.points[-4096:])).min(axis=1)
        return to_failures / np.maximum(to_answers, 1e-300 + 1e-9 * to_failures)


def conflict_in(closure: Closure) -> Floats | None:
    proof = closure.conflict() if len(closure.points) else None
    return None if proof is None else closure.points[proof.positions]
