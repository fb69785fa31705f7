"""The one gate for paid calls: keep the workers busy, and record each answer as it returns."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

import numpy as np

from askless.answers import Answer, Outcome
from askless.errors import InputError, OracleFailed
from askless.journal import Entry
from askless.journal.store import State
from askless.oracles import Undo, Workers
from askless.oracles.error_exits import require_real_noes
from askless.study.session import Session

RECOVERY_SECONDS = 10.0  # once calls have cost this much, their answers are worth a file
_FAILURES_AT_START = 5
_POLL_SECONDS = 0.1  # once polars is imported, Ctrl-C no longer ends a wait that has no time-out

# Every answer is written before the next question. Waiting for the disk takes milliseconds, so
# answers that took less than this in all are synced with the next: a power cut loses no more.
_SYNC_SECONDS = 0.001


class Progress(NamedTuple):
    """The calls of this run so far, and a way to have the job say how far it is."""

    calls: int
    describe: Callable[[], str]


class Runner:
    """With `recovery_id`, answers that have no journal, or a failing one, get a private one."""

    def __init__(
        self,
        session: Session,
        workers: Workers,
        recovery_id: str | None,
        watch: Callable[[Progress], None] | None = None,
        noes_may_be_errors: bool = False,
    ) -> None:
        self._session, self._history = session, session.history
        self._workers, self._recovery_id, self._watch = workers, recovery_id, watch
        session.workers = workers.capacity * workers.batch
        self._in_flight: dict[Future[list[Outcome]], list[Entry]] = {}
        self._seconds = self._synced = 0.0
        self._has_worked, self._noes_may_be_errors = False, noes_may_be_errors
        self._failed: dict[int, Outcome] = {}  # by question, until a call has worked

    def run(self) -> None:
        try:
            while self._step():
                pass
            if self._failed:
                raise self._never_worked()
            if self._noes_may_be_errors:
                require_real_noes(self._history, at_end=True)
        except BaseException as error:
            self._salvage()
            self._end("interrupted" if isinstance(error, KeyboardInterrupt) else "failed")
            raise
        silent = self._session.distrust.has_fallen_silent
        self._end("failed" if silent else "cut short" if self._session.is_spent else "finished")

    def _end(self, state: State) -> None:
        if self._history.journal is not None:
            with contextlib.suppress(InputError):  # it then reads as a run that was killed
                self._history.journal.set_state(state)

    def _step(self) -> bool:
        """Record what has returned before anything else, so it is on disk and informs the next."""
        finished = next((future for future in self._in_flight if future.done()), None)
        if finished is not None:
            self._collect(finished)
            return True
        if len(self._in_flight) < self._workers.capacity and (
            entries := self._session.issue(self._workers.batch)
        ):
            try:
                points = np.array([entry.point for entry in entries])
                self._in_flight[self._workers.submit(points)] = entries
            except Undo:
                self._session.undo(entries[0])
            return True
        while self._in_flight and not wait(self._in_flight, _POLL_SECONDS, FIRST_COMPLETED).done:
            pass
        return bool(self._in_flight)

    def _collect(self, future: Future[list[Outcome]]) -> None:
        entries, outcomes = self._in_flight[future], future.result()
        # In place, since `_salvage` tells stored outcomes by their identity.
        outcomes[:] = map(self._history.task.judge, outcomes)
        self._has_worked |= any(outcome.cause is None for outcome in outcomes)
        before, self._seconds = self._seconds, self._seconds + sum(o.seconds for o in outcomes)
        sync = self._seconds - self._synced >= _SYNC_SECONDS
        self._synced = self._seconds if sync else self._synced
        with self._history.transaction(sync):  # a whole batch is stored before any of it is studied
            for entry, outcome in zip(entries, outcomes, strict=True):
                self._session.store(entry, outcome)
        del self._in_flight[future]
        for entry, outcome in zip(entries, outcomes, strict=True):
            self._require_limits_for(outcome)
            if outcome.answer is Answer.FAILED:
                self._failed[entry.id] = outcome
        self._session.study(entries)
        if self._has_worked:
            self._failed.clear()
        elif len(self._failed) >= _FAILURES_AT_START:
            raise self._never_worked()
        if self._noes_may_be_errors:
            require_real_noes(self._history, at_end=False)
        if before < RECOVERY_SECONDS <= self._seconds and self._history.journal is None:
            self._rescue()
        if self._watch is not None:
            self._watch(Progress(self._session.calls, self._session.job.progress))

    def _require_limits_for(self, outcome: Outcome) -> None:
        """Stop at a number that nothing judges, or that oracle's 0s and 1s would become labels.

        An oracle that gives plain answers, or whole numbers, may use another for a failure.
        """
        if outcome.answer is not Answer.FAILED or self._history.criteria.names:
            return
        values = (outcome.measurements or {}).values()
        numbers = [v for v in values if not isinstance(v, bool) and np.isfinite(v)]
        plain = any(entry.measurements is None for entry in self._history.answered.values())
        if not plain and any(number % 1 or not self._has_worked for number in numbers):
            raise OracleFailed(outcome.detail)

    def _salvage(self) -> None:
        """Keep the answers that had returned when the run was cut off."""
        stored = {id(outcome) for _, outcome in self._history.calls}
        for future, entries in self._in_flight.items():
            if future.done() and not future.cancelled() and future.exception() is None:
                for entry, outcome in zip(entries, future.result(), strict=True):
                    if id(outcome) not in stored:
                        with contextlib.suppress(InputError):  # it is in memory, and rescued below
                            self._session.store(entry, outcome)
        journal = self._history.journal
        if journal is not None and journal.has_failed and self._session.calls:
            self._rescue()

    def _rescue(self) -> None:
        if self._recovery_id is not None:
            self._history.rescue(self._recovery_id)

    def _never_worked(self) -> OracleFailed:
        detail = next(iter(self._failed.values())).detail
        return OracleFailed(
            f"the oracle failed on every question ({len(self._failed)} so far), and none of them "
            f"was recorded as an answer. It said:\n{detail}"
        )
