"""What has been asked, what is pending and what is known, written through to a journal."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from askless.answers import VALUE, Answer, Answered, Failure, Outcome
from askless.assumptions.layers import layered
from askless.assumptions.protocol import Assumption
from askless.columns import Number
from askless.criteria import Criteria
from askless.errors import InputError
from askless.journal.records import Entry, Measured, Purpose, Task
from askless.journal.store import Journal
from askless.points import Bools, Floats, key

logger = logging.getLogger("askless")

_TRANSIENT_TRIES = 4  # after trouble that tends to pass, such as an HTTP 502. Each is a call


class History:
    """Questions and calls. Memory changes first, so a failed write loses nothing.

    `answered` holds the first answer about each point, in order of arrival. `changed` holds the
    points whose latest answer differs from that one. `unanswerable` holds skips, and the failures
    of this run: a failure from an earlier run is tried again. `lessons` counts the answered points
    that are not from this task's audit. The audit relies on no question up to the id `stale_to`.

    With `until`, it is the history as it stood when the journal held that many questions.
    """

    def __init__(self, task: Task, journal: Journal | None, until: int | None = None) -> None:
        self.task = task
        self.journal = journal
        self.entries: dict[int, Entry] = {}
        self.calls: list[tuple[Entry, Outcome]] = []
        self._until = until
        self.reload()
        self.inherited = len(self.entries)  # the questions up to this id are from earlier runs

    def reload(self) -> None:
        """Start again from the journal, or without one from the calls in memory."""
        if self.journal is not None:
            self._revision = self.journal.revision()
            self.entries, self.calls = self.journal.read(self.task, self._until)
        self.criteria = self.task.stated_criteria
        self.answered: dict[bytes, Entry] = {}
        self.changed: dict[bytes, Entry] = {}
        self.pending: dict[int, Entry] = {}
        self.unanswerable: dict[int, Entry] = {}
        self.lessons = 0
        for entry in self.entries.values():
            entry.calls, entry.answer = [], None
            if entry.purpose is not Purpose.KNOWN:
                entry.lead = max(entry.lead, self.task.lead_needed(entry.id))
            if entry.own and not entry.withdrawn:
                self.pending[entry.id] = entry
        for entry, outcome in self.calls:
            self._count(entry, outcome)
        self.unanswerable = {
            id: entry for id, entry in self.unanswerable.items() if entry.answer is Answer.SKIP
        }
        taken = [*self.pending.values(), *self.unanswerable.values(), *self.answered.values()]
        self._taken_by = {key(entry.point): entry.id for entry in taken}
        self._mark_stale(max((e.stale_to for e in self.entries.values() if e.own), default=0))

    @property
    def assumption(self) -> Assumption:
        """The user's assumption, for each criterion, level by level and in logs where asked."""
        assume, space = self.task.assume, self.task.space
        return layered(assume, space, self.criteria.names)

    def is_behind(self) -> bool:
        """Whether another process has written to the journal."""
        return self.journal is not None and self.journal.revision() != self._revision

    @contextmanager
    def transaction(self, sync: bool = True) -> Iterator[None]:
        try:
            with nullcontext() if self.journal is None else self.journal.transaction(sync):
                yield
        except InputError:
            self._revision = -1  # memory may now hold what the file does not
            raise

    def begin(self, task: Task) -> None:
        """Go on with another task, to which the answers so far are earlier results."""
        self.task = task
        for entry in self.entries.values():
            entry.own = False
        if self.journal is not None:
            self.journal.begin(task, None)
        self.reload()

    def learning(self) -> list[Entry]:
        """The pending questions that a chooser picked."""
        return [entry for entry in self.pending.values() if entry.purpose is Purpose.LEARN]

    def audits(self) -> list[Entry]:
        """The answers to the current task's own audit."""
        return [entry for entry in self.answered.values() if entry.own and entry.purpose.is_audit]

    def paid(self) -> list[Entry]:
        """The question of each call that was paid for, over all runs."""
        return [e for e, _ in self.calls if e.replaces or e.purpose is not Purpose.KNOWN]

    def begin_audit(self) -> bool:
        """Have the audit rely on no answer so far. False if this task has asked nothing yet."""
        if not any(entry.own and entry.is_answered for entry in self.entries.values()):
            return False
        self._mark_stale(len(self.entries))
        return True

    def audit_start(self) -> int:
        """The id after which questions can test the result as it now stands."""
        lessons = (e.id for e in self.answered.values() if not (e.own and e.purpose.is_audit))
        return max(self.stale_to, max(lessons, default=0))

    def random_draws(self) -> list[Entry]:
        """The random audit questions that were drawn for the result as it now stands, in order."""
        start = self.audit_start()
        return [
            entry
            for entry in self.entries.values()
            if entry.purpose is Purpose.RANDOM and entry.own and not entry.withdrawn
            if entry.id > start and entry.lessons == self.lessons
        ]

    def is_unchecked(self, point: Floats) -> bool:
        """Whether a point is new, or has only an answer that the audit does not rely on."""
        return key(point) not in self._taken_by or key(point) in self._stale

    def checked_points(self) -> Floats:
        entries = (e for e in self.entries.values() if not self.is_unchecked(e.point))
        return points_of(entries, self.task.space.width)

    def headroom(self, entries: Iterable[Entry]) -> Floats:
        """For each answer, how far each measurement is inside its limit: see `Transcript`."""
        rows = [self._headroom(entry) for entry in entries]
        return np.array(rows).reshape(-1, max(1, len(self.criteria.names)))

    def add_question(self, point: Floats, purpose: Purpose, replaces: int | None = None) -> Entry:
        id = len(self.entries) + 1
        known = purpose is Purpose.KNOWN
        lead = 1 if known else self.task.lead_needed(id)
        alone = not self.learning()
        entry = self.entries[id] = Entry(id, np.array(point), purpose, not known, lead, alone)
        entry.replaces, entry.lessons, entry.stale_to = replaces, self.lessons, self.stale_to
        self._stale.discard(key(point))
        self.pending[id] = entry
        self._taken_by.setdefault(key(point), id)
        if self.journal is not None:
            self.journal.write_question(entry, self.task)
        return entry

    def add_call(self, entry: Entry, outcome: Outcome) -> None:
        self.calls.append((entry, outcome))
        self._count(entry, outcome)
        if self.journal is not None:
            self.journal.write_call(entry, outcome, self.task)

    def withdraw(self, point: Floats) -> None:
        """Set aside every question about this point. Their calls stay on record."""
        for entry in self.entries.values():
            if key(entry.point) == key(point):
                entry.withdrawn = True
                if self.journal is not None:
                    self.journal.write_question(entry, self.task)
        self.reload()

    def is_new(self, points: Floats, before: int | None = None) -> Bools:
        """False for points that are answered, pending or unanswerable, as of question `before`."""
        before = before or len(self.entries) + 1
        ids = [self._taken_by.get(point.tobytes(), before) for point in points + 0.0]
        return np.array(ids, dtype=np.intp) >= before

    def other_tasks(self) -> Iterator[Task]:
        if self.journal is not None:
            yield from self.journal.other_tasks()

    def answers(self) -> list[Answered]:
        """Pairs that `known` takes. Unless all columns hold numbers, points are as the oracle's."""
        return [self.as_pair(e.point, e.answer is Answer.YES) for e in self.answered.values()]

    def as_pair(self, point: Floats, answer: bool) -> Answered:
        columns, entry = self.task.columns, self.answered.get(key(point))
        numeric = all(isinstance(kind, Number) for kind in columns.kinds)
        shown: Any = point if numeric else columns.values(point)
        shown = columns.one(point) if self.task.job == "minimize" else shown
        pair = Measured(shown, answer)
        pair.measurements = entry.measurements if entry and self.criteria.names else None
        return pair

    def rescue(self, oracle_id: str | None) -> bool:
        """Copy everything to a new private journal and go on there. False if that fails."""
        try:
            journal = Journal.private()
            journal.begin(self.task, oracle_id)
            with journal.transaction():
                for entry in self.entries.values():
                    journal.write_question(entry, self.task)
                for entry, outcome in self.calls:
                    journal.write_call(entry, outcome, self.task)
        except (OSError, InputError) as error:
            logger.warning("No recovery journal could be started: %s", error)
            return False
        if self.journal is not None:
            self.journal.close()
        self.journal, self._revision = journal, journal.revision()
        logger.warning("Answers are kept in %s. Pass it as the journal to resume.", journal.path)
        return True

    def _mark_stale(self, last: int) -> None:
        self.stale_to = last
        lately = {key(entry.point) for entry in self.entries.values() if entry.id > last}
        self._stale = self.answered.keys() - lately

    def _headroom(self, entry: Entry) -> Floats:
        """Of a noisy oracle, only the signs that all calls with the accepted answer share."""
        sizes = [self.criteria.headroom(c) for c in entry.calls if c.answer is entry.answer]
        if len(sizes) == 1:
            return sizes[0]
        return np.where((np.sign(sizes) == np.sign(sizes[0])).all(axis=0), sizes[-1], np.nan)

    def _judged(self, outcome: Outcome) -> Outcome:
        """A failure is a no only if that was declared when the call was made, and still is."""
        named = outcome.measurements
        if named is not None or outcome.answer is not Answer.FAILED:
            outcome = self.task.judge(outcome)
        if self.task.criteria.names or named is None or named.keys() == {VALUE}:
            return outcome
        # With no limits, the first dict of booleans names the criteria.
        if outcome.answer is not Answer.FAILED and not self.criteria.names:
            self.criteria = Criteria.of_booleans(named)
        if outcome.answer is Answer.FAILED or named.keys() == set(self.criteria.names):
            return outcome
        detail = f"the oracle gave {list(named)}, and not {list(self.criteria.names)}"
        return replace(outcome, answer=Answer.FAILED, detail=detail, cause=Failure.OTHER)

    def _count(self, entry: Entry, outcome: Outcome) -> None:
        entry.calls.append(self._judged(outcome))
        if entry.withdrawn or entry.is_answered or np.isnan(entry.point).any():
            return
        entry.answer = self._decide(entry)
        if entry.answer is None:
            return
        self.pending.pop(entry.id, None)
        if not entry.is_answered:
            self.unanswerable[entry.id] = entry
            return
        self.unanswerable.pop(entry.id, None)
        point = key(entry.point)
        self.lessons += point not in self.answered and not (entry.own and entry.purpose.is_audit)
        if self.answered.setdefault(point, entry).answer is entry.answer:
            self.changed.pop(point, None)
        else:
            self.changed[point] = entry

    def _decide(self, entry: Entry) -> Answer | None:
        said = [call.answer for call in entry.calls]
        lead = said.count(Answer.YES) - said.count(Answer.NO)
        if abs(lead) >= entry.lead:
            return Answer.YES if lead > 0 else Answer.NO
        if said[-1] is Answer.SKIP:
            return Answer.SKIP
        # A failed recheck ends the run, so it gets more tries.
        tries = self.task.retries + (3 if entry.purpose is Purpose.RECHECK else 1)
        if entry.calls[-1].cause is Failure.TRANSIENT:
            tries = max(tries, _TRANSIENT_TRIES)
        return Answer.FAILED if said[-tries:].count(Answer.FAILED) == tries else None


def points_of(entries: Iterable[Entry], width: int) -> Floats:
    return np.array([entry.point for entry in entries]).reshape(-1, width)


def answers_of(entries: Iterable[Entry]) -> Bools:
    return np.array([entry.answer is Answer.YES for entry in entries], dtype=bool)
