"""What has been asked, what is pending and what is known, written through to a journal."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext

import numpy as np

from askless.answers import Answer, Answered, Outcome
from askless.errors import InputError
from askless.journal.records import Entry, Purpose, Task
from askless.journal.store import Journal
from askless.points import Bools, Floats, key

logger = logging.getLogger("askless")


class History:
    """Questions and calls. Memory changes first, so a failed write loses nothing.

    `answered` holds the first answer about each point, in order of arrival. `changed` holds the
    points whose latest answer differs from that one. `unanswerable` holds skips, and the failures
    of this run: a failure from an earlier run is tried again.
    """

    def __init__(self, task: Task, journal: Journal | None) -> None:
        self.task = task
        self.journal = journal
        self.entries: dict[int, Entry] = {}
        self.calls: list[tuple[Entry, Outcome]] = []
        self.reload()
        self.inherited = len(self.entries)  # the questions up to this id are from earlier runs

    def reload(self) -> None:
        """Start again from the journal, or without one from the calls in memory."""
        if self.journal is not None:
            self._revision = self.journal.revision()
            self.entries, self.calls = self.journal.read()
        self.answered: dict[bytes, Entry] = {}
        self.changed: dict[bytes, Entry] = {}
        self.pending: dict[int, Entry] = {}
        self.unanswerable: dict[int, Entry] = {}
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

    def add_question(self, point: Floats, purpose: Purpose, replaces: int | None = None) -> Entry:
        id = len(self.entries) + 1
        known = purpose is Purpose.KNOWN
        lead = 1 if known else self.task.lead_needed(id)
        alone = not self.learning()
        entry = self.entries[id] = Entry(id, np.array(point), purpose, not known, lead, alone)
        entry.replaces = replaces
        self.pending[id] = entry
        self._taken_by.setdefault(key(point), id)
        if self.journal is not None:
            self.journal.write_question(entry)
        return entry

    def add_call(self, entry: Entry, outcome: Outcome) -> None:
        self.calls.append((entry, outcome))
        self._count(entry, outcome)
        if self.journal is not None:
            self.journal.write_call(entry, outcome)

    def withdraw(self, point: Floats) -> None:
        """Set aside every question about this point. Their calls stay on record."""
        for entry in self.entries.values():
            if key(entry.point) == key(point):
                entry.withdrawn = True
                if self.journal is not None:
                    self.journal.write_question(entry)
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
        return [Answered(e.point, e.answer is Answer.YES) for e in self.answered.values()]

    def rescue(self, oracle_id: str | None) -> bool:
        """Copy everything to a new private journal and go on there. False if that fails."""
        try:
            journal = Journal.private()
            journal.begin(self.task, oracle_id)
            with journal.transaction():
                for entry in self.entries.values():
                    journal.write_question(entry)
                for entry, outcome in self.calls:
                    journal.write_call(entry, outcome)
        except (OSError, InputError) as error:
            logger.warning("No recovery journal could be started: %s", error)
            return False
        if self.journal is not None:
            self.journal.close()
        self.journal, self._revision = journal, journal.revision()
        logger.warning("Answers are kept in %s. Pass it as the journal to resume.", journal.path)
        return True

    def _count(self, entry: Entry, outcome: Outcome) -> None:
        entry.calls.append(outcome)
        if entry.withdrawn or entry.is_answered:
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
        if self.answered.setdefault(point, entry).answer is entry.answer:
            self.changed.pop(point, None)
        else:
            self.changed[point] = entry

    def _decide(self, entry: Entry) -> Answer | None:
        said = [
            self.task.as_declared(call).answer if call.answer is Answer.NO else call.answer
            for call in entry.calls
        ]
        lead = said.count(Answer.YES) - said.count(Answer.NO)
        if abs(lead) >= entry.lead:
            return Answer.YES if lead > 0 else Answer.NO
        if said[-1] is Answer.SKIP:
            return Answer.SKIP
        # A failed recheck ends the run, so it gets more tries.
        tries = self.task.retries + (3 if entry.purpose is Purpose.RECHECK else 1)
        return Answer.FAILED if said[-tries:].count(Answer.FAILED) == tries else None


def points_of(entries: Iterable[Entry], width: int) -> Floats:
    return np.array([entry.point for entry in entries]).reshape(-1, width)


def answers_of(entries: Iterable[Entry]) -> Bools:
    return np.array([entry.answer is Answer.YES for entry in entries], dtype=bool)
