"""What labelling and regions share: a closure, its guide and an audit, in step with the answers."""

from __future__ import annotations

import math
from abc import abstractmethod
from functools import partial

import numpy as np

from askless.answers import Answer
from askless.assumptions.choosing.default import guide_of
from askless.assumptions.closure import unmeasured
from askless.assumptions.protocol import NO, YES, Chooser, Closure, Guide, Turn
from askless.journal import Entry, History, Purpose
from askless.journal.history import answers_of
from askless.points import Bools, Floats, key
from askless.study.audit import Audit, Audited
from askless.study.job import Allowance, Ask, Job
from askless.study.rechecks import nearest_boundary

# The chooser starts afresh after this many answers, so a resumed run replays no more than these
# and still asks what a straight run would.
EPOCH = 128

_FAILED_NEIGHBOURS = 3  # a point is avoided when this many failures are nearer than any answer
_AUDIT_SLACK = 1.15  # learning on proves more rows, and those then need a few more audit calls


class ProofJob(Job, Audited):
    """Learns, then audits. `learned` holds the answers that it has learned from, in order.

    An audit's answer is not learned from while it is forced: that would only disturb a replay.
    """

    def __init__(self, history: History) -> None:
        super().__init__(history)
        self.assumption = history.assumption
        self.learned = [entry for entry in history.answered.values() if self._learns_from(entry)]
        self.closure = self._closure_at(len(self.learned))
        self.guide = self.guide_to(self.closure)
        self._chooser: Chooser | None = None
        self._replay_due = True
        self._exhausted = False  # nothing is left to propose
        self._most_kept = math.inf  # for the audit, out of a budget
        self._budget_is_the_audits = False
        self.audit = Audit(self)

    def next_question(self, allowance: Allowance) -> Ask | None:
        if self._budget_is_the_audits:
            return self.audit.final()
        kept = min(self.audit.most_left, allowance.for_audit, self._most_kept)
        if allowance.calls <= kept:
            if self.history.learning():
                return None
            self._most_kept = math.ceil(_AUDIT_SLACK * self.audit.needed())
            if allowance.calls <= self._most_kept:
                if found := self.audit.final():
                    self._budget_is_the_audits = True  # learning on would void what it shows
                    return found
                self._most_kept = kept // 2  # nothing is forced yet
        if (allowance.calls == np.inf or kept > 1) and (found := self.audit.early()):
            return found
        if allowance.may_learn and not self._exhausted:
            if (point := self.propose()) is not None:
                return point, Purpose.LEARN
            self._exhausted = not self.history.learning()
            if self._exhausted and self._has_stalled() and allowance.renew():
                return None
        return None if self.history.learning() else self._closing_question()

    def propose(self) -> Floats | None:
        """The next point to learn from. None if there is none, or none until more are answered."""
        if self._chooser is None:
            self._chooser = self._restart()
        pending = self.history.learning()
        turn = Turn(self.points(pending), self.allows, self.may_synthesize(self.questions))
        point = self._chooser.propose(turn)
        if point is not None and (self.space.inside(point[None]) & self.allows(point[None]))[0]:
            return point
        return None if pending else self._last_resort()

    def note(self, entry: Entry) -> None:
        self.audit.note(entry)
        super().note(entry)

    def learn(self, entry: Entry) -> Floats | None:
        if not entry.is_answered:
            self._exhausted &= entry.purpose is not Purpose.LEARN
        elif self.history.answered[key(entry.point)] is entry:
            return self._on_first_answer(entry)
        return None

    def conflict(self) -> Floats | None:
        found = conflict_in(self.closure)
        if found is None:
            found = self._contradiction(self.history.audits())
        if found is None and len(self.criteria.names) > 1:
            # An audit's answer can agree with the label and still refute one criterion.
            found = conflict_in(self.evidence().closure)
        return found

    def rechecks(self, each: int) -> list[Floats]:
        return nearest_boundary(self.closure, self.guide, self.learned, each)

    @property
    def only_audit_remains(self) -> bool:
        return self._exhausted or self._budget_is_the_audits

    def allows(self, points: Floats, before: int | None = None) -> Bools:
        allowed = self.history.is_new(points, before) & self.space.flat.holds(points)
        allowed &= np.all(self.space.representable(points) == points, axis=1)
        if before is None and len(self.history.unanswerable) >= _FAILED_NEIGHBOURS:
            allowed[allowed] = self._safety(points[allowed], _FAILED_NEIGHBOURS) >= 1
        return allowed

    def guide_to(self, closure: Closure) -> Guide:
        return guide_of(self.assumption, closure.view())

    def may_synthesize(self, questions: int) -> bool:
        return self.task.synthesize and self.has_room(questions)

    def audited(self) -> tuple[Closure, Guide]:
        return self.closure, self.guide

    def examples_to_check(self) -> Floats:
        return self.points([])

    @abstractmethod
    def _new_chooser(self, rng: np.random.Generator, replaying: bool) -> Chooser: ...

    def _on_first_answer(self, entry: Entry) -> Floats | None:
        if not self._learns_from(entry):
            return self._contradiction([entry]) if entry.purpose.is_audit else None
        self._take_in(entry)
        return conflict_in(self.closure)

    def _take_in(self, entry: Entry) -> None:
        self.learned.append(entry)
        self._record(self.closure, [entry])
        self._exhausted = False
        if self._starts_epoch(len(self.learned)):
            self._chooser = None

    def _closing_question(self) -> Ask | None:
        return self.audit.final()

    def _has_stalled(self) -> bool:
        """Whether more examples would let learning go on."""
        return False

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

    def _record(self, closure: Closure, entries: list[Entry]) -> None:
        closure.record(self.points(entries), answers_of(entries), self.history.headroom(entries))

    def _closure_at(self, count: int) -> Closure:
        closure, given = self.assumption.closure(self.space), self._given()
        entries, yeses = self.learned[:count], np.ones(len(given), dtype=bool)
        headroom = self.history.headroom(entries)
        closure.record(
            np.vstack([given, self.points(entries)]),
            np.concatenate([yeses, answers_of(entries)]),
            np.vstack([unmeasured(yeses, headroom.shape[1]), headroom]),
        )
        return closure

    def _restart(self) -> Chooser:
        start = len(self.learned)
        while self._replay_due and not self._starts_epoch(start) and self._was_alone(start - 1):
            start -= 1
        self._replay_due = False
        if start < len(self.learned):
            self.closure = self._closure_at(start)
        self.guide = self.guide_to(self.closure)
        rng = np.random.default_rng([self.task.seed, start])
        chooser = self._new_chooser(rng, replaying=start < len(self.learned))
        asked = self._question_ids()
        for entry in self.learned[start:]:
            may_synthesize = self.may_synthesize(int(np.searchsorted(asked, entry.id)))
            allows = partial(self.allows, before=entry.id)
            chooser.propose(Turn(self.points([]), allows, may_synthesize))
            self._record(self.closure, [entry])
        return chooser

    def _was_alone(self, position: int) -> bool:
        """Whether this answer came from one question at a time, which a replay can repeat."""
        entry = self.learned[position]
        return entry.own and entry.alone and entry.purpose is Purpose.LEARN

    def _contradiction(self, audits: list[Entry]) -> Floats | None:
        """An audit answer that differs from what was forced, with the answers that forced it."""
        audits = [entry for entry in audits if not self.audit.was_expected(entry)]
        if not audits:
            return None
        closure = self.audited()[0]
        for entry, verdict in zip(audits, closure.infer(self.points(audits)), strict=True):
            if verdict == (NO if entry.answer is Answer.YES else YES):
                cited = closure.points[closure.explain(entry.point, int(verdict)).positions]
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
