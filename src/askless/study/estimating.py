"""The job of labelling a table with no assumption: it joins the history to `estimating`."""

from __future__ import annotations

from collections import deque
from dataclasses import replace

import numpy as np

from askless.answers import Answer
from askless.assumptions.protocol import NO, UNKNOWN, YES
from askless.estimating.features import Encoding
from askless.estimating.learner import Reply
from askless.estimating.planner import Limits, Planner
from askless.estimating.rows import DistinctRows
from askless.journal import Entry, History, Purpose
from askless.journal.history import answers_of
from askless.points import Floats, key, sample_positions
from askless.results import Evidence, Labels, Run, Stop
from askless.study.evidence import evidence_of
from askless.study.job import Allowance, Ask, Job
from askless.tables import Table

_ENCODING_SAMPLE = 10_000  # rows
_PATIENCE = 40  # questions in a row without an answer, after which the job is given up
_NO_LIMITS = Allowance(np.inf, 0, True, lambda: False)


class EstimateJob(Job):
    """A point's first answer stands, however flaky the oracle is.

    When a finished task is run again, the bound rests on new answers alone. If one of them differs
    from the old answer, the oracle may have changed, and all old answers are set aside.
    """

    tolerates_flakiness = True

    def __init__(self, history: History, table: Table) -> None:
        super().__init__(history)
        self.table = table
        self._rows = DistinctRows(table.values)
        self._row_count = self.task.row_count + len(self.task.gaps)
        # Draws that were made from the whole table say nothing about a sample of it.
        self._is_whole = len(table.values) == self.task.row_count
        self._silence = 0
        self._replay()

    def next_question(self, allowance: Allowance) -> Ask | None:
        if self._silence >= _PATIENCE:
            return None
        while self._failed_before:
            entry = self._failed_before.popleft()
            if self.history.is_new(entry.point[None])[0]:
                return entry.point, entry.purpose
        found = self._planner.propose(self._limits(allowance))
        if found is None:
            return None
        return self._rows.point(found[0]), Purpose.RANDOM if found[1] else Purpose.LEARN

    def note(self, entry: Entry) -> None:
        super().note(entry)
        self._note(entry)

    def learn(self, entry: Entry) -> None:
        self._silence = 0 if entry.is_answered else self._silence + 1
        if self._shows_change(entry, self._answers):
            self._replay()
        else:
            self._take_in(entry)

    def rechecks(self, each: int) -> list[Floats]:
        """The last old answers that were asked to learn from, which lie nearest the boundary."""
        old = [e for e in self._answers.values() if self.history.is_unchecked(e.point)]
        old.sort(key=lambda entry: entry.purpose is Purpose.LEARN)
        sides = ([e.point for e in old if e.answer is side] for side in (Answer.YES, Answer.NO))
        return [point for points in sides for point in points[-each:]]

    @property
    def only_audit_remains(self) -> bool:
        """Every row has a label from the first answer on, so an interruption keeps the result."""
        return bool(self._answers)

    def evidence(self) -> Evidence:
        entries = list(self._answers.values())
        evidence = evidence_of(self.history, self.points(entries))
        return replace(
            evidence, answers=answers_of(entries), headroom=self.history.headroom(entries)
        )

    def progress(self) -> str:
        if not self._planner.is_testing:
            return "learning"
        return (
            f"testing: at most {self._planner.tested_bound() / self._row_count:.1%} of rows wrong"
        )

    def stop(self) -> Stop:
        if self._planner.is_met():
            return "done"
        if self._silence >= _PATIENCE or self._planner.is_finished():
            return "stuck"
        limits = self._limits(_NO_LIMITS)
        capped = limits.draws <= 0 and not self.history.pending
        return "done" if capped and self._planner.propose(limits) is None else "budget"

    def result(self, run: Run) -> Labels:
        labels, wrong_rows = self._planner.labels()
        verdicts = np.where(labels, YES, NO).astype(np.int8) * bool(self._answers)
        verdicts[self._planner.unanswerable()] = UNKNOWN
        run = replace(
            run,
            error_bound=wrong_rows / self._row_count if self._is_whole else 1.0,
            audited_at_random=self._drawn_answers,
            notes=(*self._notes(wrong_rows), *run.notes),
        )
        return Labels.of(self.table, verdicts[self._rows.numbers], self.evidence(), run)

    def _limits(self, allowance: Allowance) -> Limits:
        draws = np.inf if self.task.audit is None else self.task.audit - self._drawn
        return Limits(allowance.calls, draws, min(allowance.for_audit, draws), allowance.may_learn)

    def _replay(self) -> None:
        task, history, rows = self.task, self.history, self._rows
        sample = rows.points(sample_positions(len(rows), _ENCODING_SAMPLE))
        encode = Encoding(sample, self.space.categorical, self.space.log)
        allowed = int(task.target * self._row_count)
        self._planner = Planner(rows, encode, task.seed + history.stale_to, allowed, task.delta)
        self._answers: dict[bytes, Entry] = {}
        self._drawn = self._drawn_answers = 0
        decided = self._in_order_of_arrival()
        self._set_aside_to = self._last_change(decided)
        entries = [entry for entry in history.entries.values() if not entry.withdrawn]
        rows.find(self.points(entries))  # one pass over the table, for all of them
        for entry in entries:
            self._note(entry)
        for entry in decided:
            self._take_in(entry)
        failed = (e for e in decided if e.answer is Answer.FAILED and self._is_planned(e))
        self._failed_before = deque(e for e in failed if history.is_new(e.point[None])[0])

    def _in_order_of_arrival(self) -> list[Entry]:
        latest = {entry.id: entry for entry, _ in reversed(self.history.calls)}
        return [e for e in reversed(latest.values()) if e.answer is not None and not e.withdrawn]

    def _last_change(self, decided: list[Entry]) -> int:
        """The id up to which answers may be from another oracle than the present one."""
        last, answers = 0, dict[bytes, Entry]()
        for entry in decided:
            if self._shows_change(entry, answers):
                last = entry.stale_to
                answers = {point: e for point, e in answers.items() if e.id > last}
            if entry.is_answered:
                answers.setdefault(key(entry.point), entry)
        return last

    def _shows_change(self, entry: Entry, answers: dict[bytes, Entry]) -> bool:
        old = answers.get(key(entry.point), entry)
        differs = entry.is_answered and old.answer is not entry.answer
        return differs and entry.own and old.id <= entry.stale_to

    def _is_planned(self, entry: Entry) -> bool:
        ours = entry.own and entry.purpose in (Purpose.LEARN, Purpose.RANDOM)
        return ours and entry.id > self.history.stale_to and self._is_whole

    def _row(self, entry: Entry) -> int:
        return int(self._rows.find(entry.point[None])[0])

    def _note(self, entry: Entry) -> None:
        if self._is_planned(entry):
            self._drawn += entry.purpose is Purpose.RANDOM
            self._planner.note(entry.id, self._row(entry), entry.purpose is Purpose.RANDOM)

    def _take_in(self, entry: Entry) -> None:
        if entry.id <= self._set_aside_to or not self.space.inside(entry.point[None])[0]:
            return
        row = self._row(entry)
        if entry.is_answered and key(entry.point) not in self._answers:
            self._answers[key(entry.point)] = entry
            chosen = entry.own and entry.purpose is Purpose.LEARN
            self._planner.teach(Reply(entry.id, entry.point, row, self._headroom(entry), chosen))
        if entry.is_answered and entry.id > self.history.stale_to:
            self._drawn_answers += entry.own and entry.purpose is Purpose.RANDOM
            self._planner.settle(entry.id, row, float(entry.answer is Answer.YES))
        elif self._is_planned(entry) or (entry.answer is Answer.SKIP and entry.own):
            self._planner.settle(entry.id, row, np.nan)

    def _headroom(self, entry: Entry) -> Floats:
        """With one more criterion, which takes the blame for a no that names no other."""
        headroom = self.history.headroom([entry])[0]
        blamed = entry.answer is Answer.NO and not (headroom < 0).any()
        return np.append(headroom, -np.inf if blamed else np.inf)

    def _notes(self, wrong_rows: int) -> list[str]:
        notes = []
        if self._set_aside_to:
            notes.append(
                "The oracle now answers a row differently, so the answers of earlier runs were "
                "set aside. If it is only flaky, give an oracle_id (--oracle-id) to keep them."
            )
        if wrong_rows > self.task.target * self._row_count and self._planner.unanswerable():
            notes.append("The error bound counts each draw that gave no answer as a wrong label.")
        return notes
