"""The job of labelling a table."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from askless.assumptions.protocol import UNKNOWN, Chooser, Pool, Verdicts
from askless.journal import Entry, History, Task
from askless.points import Floats, Indices, distinct, locate, sample_positions, take
from askless.results import Evidence, Labels, Run, Stop
from askless.results.wording import counted
from askless.study.evidence import answers_on_record
from askless.study.proving import ProofJob, conflict_in
from askless.study.rechecks import beyond_margin
from askless.study.sampling import RowSample
from askless.tables import Table

_SMALL_TABLE = 50  # up to this many distinct rows, a run never costs more than asking them all
_SPARE_SHARE = 0.25  # on a larger table, it never costs more than this share on top
_SHORTLIST = 1024


class LabelJob(ProofJob):
    def __init__(self, history: History, table: Table) -> None:
        super().__init__(history)
        self.table = table
        self._rows = table.values
        self._proved = np.zeros(len(self._rows), dtype=np.int8)
        self._pool = Pool(self._rows, self.closure.view(), self._proved)
        self._scan = _distinct_rows(self._rows)
        self._distinct: Indices = np.empty(0, dtype=np.intp)
        self._room_until = 0
        self._recount_at = 0
        self._sample: tuple[object, RowSample] | None = None
        for entry in self._unforced(history.audits()):
            self._take_in(entry)

    def _on_first_answer(self, entry: Entry) -> Floats | None:
        if entry.own and entry.purpose.is_audit and self._unforced([entry]):
            self._take_in(entry)
            return conflict_in(self.closure)
        return super()._on_first_answer(entry)

    def _unforced(self, audits: list[Entry]) -> list[Entry]:
        """After a correction, an audit's answer may no longer follow from the others."""
        audits = [entry for entry in audits if not self.audit.was_expected(entry)]
        return list(compress(audits, self.closure.infer(self.points(audits)) == UNKNOWN))

    def has_room(self, questions: int) -> bool:
        """Whether one more optional question leaves enough calls to ask every undecided row.

        That limit only rises, so it is cached.
        """
        while questions >= self._room_until and (more := next(self._scan, None)) is not None:
            self._distinct = more
            self._room_until = self._spare()
        if questions >= max(self._room_until, self._recount_at):
            open_rows = self._distinct[self._pool.settle(self._distinct) == UNKNOWN]
            self._room_until = self._spare() + len(self._distinct) - len(open_rows)
            self._recount_at = questions + len(open_rows) // 256  # recounting is not free
        return questions < self._room_until

    def ceiling(self) -> float:
        self.has_room(self.questions + 2 * self.space.width + _SMALL_TABLE)  # scans far enough
        return self._spare() + len(self._distinct)

    def evidence(self) -> Evidence:
        return answers_on_record(self.history)

    def audit_candidates(self, rng: np.random.Generator, count: int) -> Floats:
        size = min(count, len(self._rows))
        return take(self._rows, rng.choice(len(self._rows), size, replace=False))

    def sample(self) -> RowSample:
        state = len(self.learned), self.history.lessons
        if self._sample is None or self._sample[0] != state:
            self._sample = state, RowSample(self.history, self._rows, self._pool.settle_all())
        return self._sample[1]

    def affordable_audit(self, exact: bool) -> float:
        """A tenth of the calls saved, once the audit's own are taken off those."""
        labelled = np.count_nonzero(self._pool.settle_all()) if exact else len(self._rows)
        return (int(labelled) - len(self.learned)) // 11

    def progress(self) -> str:
        if self.only_audit_remains:
            return "the labels are proved and only the audit remains: Ctrl-C keeps them"
        sample = take(self._rows, sample_positions(len(self._rows), 200))
        return f"about {np.mean(self.closure.infer(sample) != UNKNOWN):.0%} of rows decided"

    def stop(self) -> Stop:
        if self._pool.settle_all().all():
            return "done"
        return "stuck" if self._exhausted and not self.history.learning() else "budget"

    def result(self, run: Run) -> Labels:
        verdicts = self._pool.settle_all()
        notes = (*self._notes(verdicts), *run.notes)
        run = replace(run, notes=notes, error_bound=self.sample().bound())
        return Labels.of(self.table, verdicts, self.evidence(), run)

    def _new_chooser(self, rng: np.random.Generator, replaying: bool) -> Chooser:
        if replaying:  # the chooser must not see what later answers proved
            self._proved, self._room_until = np.zeros_like(self._proved), self._spare()
            self._recount_at = 0
        self._pool = Pool(self._rows, self.closure.view(), self._proved)
        return self.guide.label_chooser(self._pool, rng)

    def _last_resort(self) -> Floats | None:
        """An open row: the one furthest from failures, or else nearest the boundary."""
        open_rows = np.flatnonzero(self._pool.settle_all() == UNKNOWN)
        for size in (_SHORTLIST, len(open_rows)):
            rows = take(self._rows, open_rows[sample_positions(len(open_rows), size)])
            rows = rows[self.history.is_new(rows)][:_SHORTLIST]
            if len(rows) and self.history.unanswerable:
                return rows[np.argmax(self._safety(rows, 1))]
            if len(rows):
                return rows[np.argmin(np.abs(self.guide.estimate(rows))) if self.learned else 0]
        return None

    def _spare(self) -> int:
        count = len(self._distinct)
        return int(_SPARE_SHARE * count) if count > _SMALL_TABLE else 0

    def _notes(self, verdicts: Verdicts) -> Iterator[str]:
        if crowded := levels_note(self.task):
            yield crowded
        if len(self.learned) < 20:
            return
        recent = self.closure.points[-2048:]
        near = np.count_nonzero(~beyond_margin(self.closure, self.guide, recent))
        if near >= max(10, min(len(self.learned), 2048) / 4):
            yield (
                f"About {counted(int(near), 'answer')} lay within the rounding margin of the "
                "boundary, where rows are asked one by one. If the oracle computes exactly, a "
                "smaller margin saves those calls."
            )
        if verdicts.min() == verdicts.max() != UNKNOWN and len(self.learned) > 5 * self.space.width:
            yield (
                "Every row has the same label, which is the hardest case to prove inside tight "
                "bounds. If the oracle accepts wider bounds, they can save most of these calls."
            )


def levels_note(task: Task) -> str | None:
    """A warning, if the categories leave almost nothing to infer."""
    if not task.space.categorical.any() or task.assume.name == "none":
        return None
    from askless.assumptions.categories.advice import too_many_levels  # plain tables skip this

    return too_many_levels(task.assume, task.space, task.rows)


def _distinct_rows(rows: Floats) -> Iterator[Indices]:
    """The first copies of the rows in ever longer stretches of the table."""
    found: Indices = np.empty(0, dtype=np.intp)
    start, size = 0, _SHORTLIST
    while start < len(rows):
        stretch = np.arange(start, min(start + size, len(rows)))
        stretch = stretch[locate(take(rows, stretch), take(rows, found)) < 0]
        found = np.concatenate([found, stretch[distinct(take(rows, stretch))]])
        yield found
        start, size = start + size, min(2 * size, 1 << 17)
