"""Which question goes out next: repeats, rechecks, the audit and learning, within one budget."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from askless.answers import Answer, Outcome
from askless.arguments import Arguments
from askless.blas import one_thread
from askless.journal import Entry, History, Purpose
from askless.points import Floats, key
from askless.results import Labels, Region, Run
from askless.results.run import counted
from askless.study.audit import Audit
from askless.study.doubts import Doubts
from askless.study.job import Job

_PATIENCE = 20  # questions in a row without an answer, after which learning is given up


class Session:
    """One process's work on a task. The budget and the counts of calls are its own.

    `new_job` builds the job from the history. `renew` may give an exhausted task more to learn
    from, and says whether it did.
    """

    def __init__(
        self,
        history: History,
        new_job: Callable[[History], Job],
        budget: int | None = None,
        renew: Callable[[History], bool] | None = None,
    ) -> None:
        self.history = history
        self.budget = np.inf if budget is None else budget
        self.calls = self.audit_calls = self._recheck_calls = 0
        self._new_job, self._renew = new_job, renew
        self._issued = self._audit_issued = 0
        self._reserve = 0 if budget is None else budget // 5
        self._silence = 0
        self._again: deque[int] = deque()  # ids of pending questions that are due another call
        self._automatic = False
        self.restart()

    @one_thread
    def restart(self) -> None:
        """Derive everything anew from the history."""
        self.job = self._new_job(self.history)
        self._audit = Audit(self.job)
        self.doubts = Doubts(self.job, self._automatic)
        self._exhausted = False
        self._unchecked: deque[Floats] | None = None

    @cached_property
    def arguments(self) -> Arguments:
        task = self.history.task
        whole = (task.space.steps > 0) & (task.space.steps % 1 == 0)
        return Arguments(task.space.columns, task.named, whole, task.integer, task.space.single)

    @one_thread
    def take_over(self, automatic: bool, version: str) -> None:
        """Start a run: what was in flight is asked again, and an automatic oracle is rechecked."""
        history = self.history
        self._automatic = self.doubts.automatic = automatic
        if automatic and history.journal is not None:
            with history.transaction(sync=False):
                edited = history.journal.swap_version(version) not in (None, version)
                self._recheck(self.doubts.on_resuming(edited))
        self._again = deque(
            id for id, e in history.pending.items() if automatic or e.purpose is not Purpose.RECHECK
        )

    @one_thread
    def issue(self, count: int) -> list[Entry]:
        """Up to `count` questions, each of which costs one call."""
        entries: list[Entry] = []
        while len(entries) < count and self._issued < self.budget:
            entry = self._repeat() or self._fresh()
            if entry is None:
                break
            entries.append(entry)
            self._issued += 1
            self._audit_issued += entry.purpose.is_audit
        return entries

    def store(self, entry: Entry, outcome: Outcome) -> None:
        self.calls += 1
        self.audit_calls += entry.purpose.is_audit
        self._recheck_calls += entry.purpose is Purpose.RECHECK
        self.history.add_call(entry, outcome)

    @one_thread
    def study(self, entry: Entry) -> None:
        """Draw the consequences of a question's latest call, once that is safely stored."""
        if entry.answer is None:
            self._again.append(entry.id)
        elif entry.is_answered:
            self._learn(entry)
        elif entry.purpose is Purpose.RECHECK:
            self.doubts.on_unanswered_recheck(entry)
        elif entry.purpose is Purpose.LEARN:
            self._exhausted = False
            self._silence += 1
            if self._silence == _PATIENCE:
                self._recheck(self.doubts.on_silence())

    def undo(self, shown: Entry) -> None:
        """Take back this run's latest answer: ask it again, and then the question now shown."""
        self._issued -= 1
        self._again.appendleft(shown.id)
        if self.calls:
            latest = next(entry for entry, _ in reversed(self.history.calls) if not entry.withdrawn)
            self.history.withdraw(latest.point)
            self.restart()
            self._again.appendleft(self._add(latest.point, latest.purpose).id)
            self.calls, self._issued = self.calls - 1, self._issued - 1
            self.audit_calls -= latest.purpose.is_audit and self.audit_calls > 0

    @one_thread
    def result(self, lifetime: bool = False) -> Labels | Region:
        """With `lifetime`, the calls of earlier runs are counted too."""
        self.doubts.require_none(thorough=True)
        waiting = bool(self.history.learning())
        stop = self.job.stop(self._exhausted and not waiting)
        if self._silence >= _PATIENCE and stop != "done":
            stop = "stuck"
        if self.history.task.check_examples and len(self.job.examples_to_check()):
            stop = "budget"
        audits = self.history.audits()
        latest = max((entry.id for entry in self.job.feed[-1:]), default=0)
        random = sum(entry.purpose is Purpose.RANDOM and entry.id > latest for entry in audits)
        calls, audit_calls = self.calls, self.audit_calls
        if lifetime:
            paid = [
                e.purpose
                for e, _ in self.history.calls
                if e.replaces or e.purpose is not Purpose.KNOWN
            ]
            calls, audit_calls = len(paid), sum(purpose.is_audit for purpose in paid)
        run = Run(calls, audit_calls, stop, len(audits), random, tuple(self._notes()))
        return self.job.result(run)

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Whatever goes wrong, Ctrl-C included, carries the answers so far."""
        try:
            yield
        except BaseException as error:
            error.answers = self.history.answers()  # type: ignore[attr-defined]
            raise

    def close(self) -> None:
        if self.history.journal is not None:
            self.history.journal.close()

    def _repeat(self) -> Entry | None:
        pending = self.history.pending
        self._again = deque(id for id in self._again if id in pending)
        for id in self._again:
            if pending[id].purpose is Purpose.RECHECK or not self.doubts.open:
                self._again.remove(id)
                return pending[id]
        return None

    def _fresh(self) -> Entry | None:
        if self.doubts.open:
            return None
        kept = min(self._audit.left, self._reserve - self._audit_issued)
        if self.budget - self._issued <= kept:
            if self.history.learning():
                return None
            if found := self._audit.final():
                return self._add(*found)
            self._reserve = self._audit_issued + kept // 2  # nothing is forced yet: learn on
        if (self.budget == np.inf or kept > 1) and (found := self._audit.early()):
            return self._add(*found)
        point = self._propose()
        if point is not None:
            return self._add(point, Purpose.LEARN)
        if self.history.learning():
            return None
        found = self._audit.final() or self._example_to_check()
        return None if found is None else self._add(*found)

    def _propose(self) -> Floats | None:
        while not self._exhausted and self._silence < _PATIENCE:
            point = self.job.propose()
            if point is not None or self.history.learning():
                return point
            if self._renew and self.job.stop(True) == "plateau" and self._renew(self.history):
                self.restart()
            else:
                self._exhausted = True
        return None

    def _example_to_check(self) -> tuple[Floats, Purpose] | None:
        if not self.history.task.check_examples:
            return None
        if self._unchecked is None:
            self._unchecked = deque(self.job.examples_to_check())
        while self._unchecked:
            if self.history.is_new((point := self._unchecked.popleft())[None])[0]:
                return point, Purpose.EXAMPLE
        return None

    def _add(self, point: Floats, purpose: Purpose) -> Entry:
        entry = self.history.add_question(point, purpose)
        self._audit.note(entry)
        self.job.questions += purpose is not Purpose.RECHECK
        return entry

    def _recheck(self, points: list[Floats]) -> None:
        self._again.extend(self._add(point, Purpose.RECHECK).id for point in points)

    def _learn(self, entry: Entry) -> None:
        if self.history.answered[key(entry.point)] is not entry:
            return
        learned = len(self.job.feed)
        conflict = self.job.learn(entry)
        if len(self.job.feed) > learned:
            self._exhausted, self._silence, self._unchecked = False, 0, None
        if conflict is not None:
            points = self.doubts.on_conflict(conflict)
            self._recheck(points[: int(min(self.budget - self._issued, len(points)))])

    def _notes(self) -> Iterator[str]:
        entries = self.history.unanswerable.values()
        failed = [entry for entry in entries if entry.answer is Answer.FAILED]
        if failed:
            last = (failed[-1].calls[-1].detail.strip().splitlines() or ["no reason given"])[-1]
            yield f"{counted(len(failed), 'question')} failed and gave no label. The last: {last}"
        if len(entries) > len(failed):
            yield f"{counted(len(entries) - len(failed), 'question')} skipped."
        yield from self.doubts.notes()
        if self.calls == self.budget == self._recheck_calls > 0:
            yield "The whole budget went to checking that the oracle has not changed."
        declared = any(call.cause and call.answer is Answer.NO for _, call in self.history.calls)
        if declared and not any(answer for _, answer in self.history.answers()):
            yield "There is no yes, and failed calls counted as no. Check that the oracle works."
        if waiting := sum(e.purpose is not Purpose.RECHECK for e in self.history.pending.values()):
            yield f"{counted(waiting, 'question')} still without an answer."
