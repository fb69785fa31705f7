"""Which question goes out next: repeats, rechecks or the job's own, within one budget."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from askless.answers import Answer, Outcome
from askless.blas import one_thread
from askless.journal import Entry, History, Purpose
from askless.points import Floats
from askless.results import Result, Run
from askless.results.wording import counted, listed
from askless.study.distrust import Distrust
from askless.study.job import Allowance, Job

_PATIENCE = 20  # questions in a row without an answer, after which learning is given up
_AUDIT_SHARE = 5  # a budget keeps one call in this many for the audit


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
        self.workers = 1
        self._issued = 0
        self._for_audit = 0 if budget is None else budget // _AUDIT_SHARE
        self._silence = 0
        self._again: deque[int] = deque()  # ids of pending questions that are due another call
        self._automatic = False
        self.restart()

    @one_thread
    def restart(self) -> None:
        """Derive everything anew from the history."""
        self.job = self._new_job(self.history)
        self.distrust = Distrust(self.job, self._automatic)

    @one_thread
    def take_over(self, automatic: bool, version: str, vouched_for: bool) -> None:
        """Start a run: what was in flight is asked again, and an automatic oracle is rechecked.

        Unless the user vouches for it, the oracle may have changed since the task was finished or
        its code was edited. The audit then starts over, and counts no earlier answer.
        """
        history, journal = self.history, self.history.journal
        self._automatic = self.distrust.automatic = automatic
        if journal is not None:
            with history.transaction(sync=False):
                finished = journal.state() in (None, "finished")
                journal.set_state("running")
                edited = automatic and journal.swap_version(version) not in (None, version)
                suspect = automatic and not vouched_for and (finished or edited)
                if suspect and self.budget and not self.distrust.open and history.begin_audit():
                    self.restart()
                if automatic:
                    self._recheck(self.distrust.on_resuming(edited))
        self._again = deque(
            id for id, e in history.pending.items() if automatic or e.purpose is not Purpose.RECHECK
        )

    @property
    def is_spent(self) -> bool:
        return self._issued >= self.budget

    @one_thread
    def issue(self, count: int) -> list[Entry]:
        """Up to `count` questions, each of which costs one call."""
        entries: list[Entry] = []
        self.workers = max(self.workers, count)
        while len(entries) < count and not self.is_spent:
            entry = self._repeat() or self._fresh()
            if entry is None:
                break
            entries.append(entry)
            self._issued += 1
            self._for_audit -= entry.purpose.is_audit
        return entries

    def store(self, entry: Entry, outcome: Outcome) -> None:
        self.calls += 1
        self.audit_calls += entry.purpose.is_audit
        self._recheck_calls += entry.purpose is Purpose.RECHECK
        self.history.add_call(entry, outcome)

    @one_thread
    def study(self, entries: list[Entry]) -> None:
        """Draw the consequences of these questions' latest calls, once they are safely stored."""
        self._again.extend(entry.id for entry in entries if entry.answer is None)
        if self.job.criteria is not self.history.criteria:  # the first answer has named them
            self.restart()
            return
        for entry in entries:
            if entry.answer is not None:
                self._learn(entry)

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
    def result(self, lifetime: bool = False) -> Result:
        """With `lifetime`, the calls of earlier runs count as this run's."""
        self.distrust.require_none(thorough=True)
        history, task = self.history, self.history.task
        stop = self.job.stop()
        paid = history.paid()
        audits = [e for e in history.entries.values() if e.own and e.purpose.is_audit]
        failed = [e for e in history.unanswerable.values() if e.answer is Answer.FAILED]
        run = Run(
            calls=len(paid) if lifetime else self.calls,
            audit_calls=sum(e.purpose.is_audit for e in paid) if lifetime else self.audit_calls,
            stop="stuck" if self._silence >= _PATIENCE and stop != "done" else stop,
            audited=sum(entry.is_answered for entry in audits),
            audited_at_random=sum(entry.is_answered for entry in history.random_draws()),
            notes=tuple(self._notes(len(failed))),
            total_calls=len(paid),
            questions=len(history.entries),
            delta=task.delta,
            max_error=task.target,
            noise=task.noise,
            means_no=tuple(task.means_no),
            last_failure=failed[-1].calls[-1].detail if failed else "",
        )
        return self.job.result(run)

    def result_if_only_audit_remains(self) -> Result | None:
        """After an interruption, which may have left the job halfway through an answer."""
        if not self.job.only_audit_remains or self.distrust.open:
            return None
        self.history.reload()
        self.restart()
        return self.result()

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
            if pending[id].purpose is Purpose.RECHECK or not self.distrust.open:
                self._again.remove(id)
                return pending[id]
        return None

    def _fresh(self) -> Entry | None:
        while not self.distrust.open:
            job, left, may_learn = self.job, self.budget - self._issued, self._silence < _PATIENCE
            allowance = Allowance(left, self._for_audit, may_learn, self._draw_more, self.workers)
            if (found := job.next_question(allowance)) is not None:
                return self._add(*found)
            if self.job is job:
                break
        return None

    def _draw_more(self) -> bool:
        renewed = self._renew is not None and self._renew(self.history)
        if renewed:
            self.restart()
        return renewed

    def _add(self, point: Floats, purpose: Purpose) -> Entry:
        entry = self.history.add_question(point, purpose)
        self.job.note(entry)
        return entry

    def _recheck(self, points: list[Floats]) -> None:
        self._again.extend(self._add(point, Purpose.RECHECK).id for point in points)

    def _learn(self, entry: Entry) -> None:
        if entry.purpose is Purpose.LEARN:
            self._silence = 0 if entry.is_answered else self._silence + 1
            if self._silence == _PATIENCE:
                self._recheck(self.distrust.on_silence())
        elif entry.purpose is Purpose.RECHECK and not entry.is_answered:
            self.distrust.on_unanswered_recheck(entry)
        if (conflict := self.job.learn(entry)) is not None:
            points = self.distrust.on_conflict(conflict)
            self._recheck(points[: int(min(self.budget - self._issued, len(points)))])

    def _notes(self, failed: int) -> Iterator[str]:
        history = self.history
        if failed:
            yield f"{counted(failed, 'question')} failed and gave no label."
        if skipped := len(history.unanswerable) - failed:
            yield f"{counted(skipped, 'question')} skipped."
        if self.distrust.rechecks():
            yield "The budget was too small to check that the oracle has not changed."
        if self.calls == self.budget == self._recheck_calls > 0:
            yield "The whole budget went to checking that the oracle has not changed."
        declared = any(call.cause and call.answer is Answer.NO for _, call in history.calls)
        if declared and not any(e.answer is Answer.YES for e in history.answered.values()):
            yield "There is no yes, and failed calls counted as no. Check that the oracle works."
        if waiting := sum(e.purpose is not Purpose.RECHECK for e in history.pending.values()):
            yield f"{counted(waiting, 'question')} still without an answer."
        if left_out := history.task.columns.left_out:
            yield (
                f"Left out, so that the oracle never saw them: {listed(left_out)}. "
                "To show one to the oracle, name it in columns (--columns)."
            )
