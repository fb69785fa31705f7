"""The job of finding minimal sets of items."""

from __future__ import annotations

import json
import os
import random
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from askless import tables
from askless.answers import Answer
from askless.errors import InputError
from askless.journal import Entry, History, Purpose, Task
from askless.minimizing.items import Items
from askless.minimizing.result import MinimalSets
from askless.minimizing.search import Search
from askless.points import Floats, key
from askless.results import Evidence, Run, Stop
from askless.results.wording import counted
from askless.study.job import Allowance, Ask, Job
from askless.study.options import Options

DEFAULT_AUDIT = 4  # each set was itself asked, so the audit only looks for spare items
_FOR_TABLES = {
    *("assume", "columns", "levels", "log", "bounds", "steps", "margin"),
    *("max_error", "epsilon", "check_examples", "synthesize"),
}


class MinimizeJob(Job):
    """A set passes if the oracle gives it the answer to `keep`. The journal holds what it said.

    Answers that no monotone test could give are no conflict here: the search goes on without that
    assumption. Many skips in a row are no reason to give up either.
    """

    def __init__(self, history: History) -> None:
        super().__init__(history)
        assert isinstance(self.task.columns, Items)
        self.items = self.task.columns
        self.search = Search(len(self.items.items), self.task.all_sets)
        for entry in [*history.answered.values(), *history.unanswerable.values()]:
            self.learn(entry)
        recent = [e for e in history.entries.values() if e.own and e.id > history.stale_to]
        self._audited = sum(entry.purpose.is_audit for entry in recent)

    def next_question(self, allowance: Allowance) -> Ask | None:
        if (point := self._outdated_contradiction()) is not None:
            return point, Purpose.RECHECK
        pending = [self.items.unpack(entry.point) for entry in self.history.pending.values()]
        chosen = self.search.question(pending, max(allowance.workers, len(pending) + 1))
        if chosen is not None:
            return self.items.pack(chosen), Purpose.LEARN
        wanted = DEFAULT_AUDIT if self.task.audit is None else self.task.audit
        if self._audited >= wanted or self.history.learning():
            return None
        rng = random.Random(f"{self.task.seed} {self.history.stale_to}")
        points = map(self.items.pack, self.search.audit_questions(rng))
        point = next(filter(self.history.is_unchecked, points), None)
        return None if point is None else (point, Purpose.PROBE)

    def note(self, entry: Entry) -> None:
        super().note(entry)
        self._audited += entry.purpose.is_audit

    def learn(self, entry: Entry) -> None:
        chosen, answers = self.items.unpack(entry.point), self.search.answers
        if entry.answer is not None and (chosen not in answers or answers.is_skipped(chosen)):
            passes = entry.answer.value == self.task.keep if entry.is_answered else None
            self.search.tell(chosen, passes)

    def rechecks(self, each: int) -> list[Floats]:
        """The sets to report, since they must pass now, and the failures that are most like one."""
        answers, passed = self.search.answers, self._sets()
        nearest = passed[0] if passed else answers.everything
        failed = sorted(answers.failed, key=lambda other: (other ^ nearest).bit_count())
        return [self.items.pack(chosen) for chosen in (*passed, *failed[:each])]

    @property
    def only_audit_remains(self) -> bool:
        """Any set that passed is a result, so an interrupted run can report the smallest."""
        return bool(self.search.answers.passed)

    def evidence(self) -> Evidence:
        raise InputError("this journal is from minimize: askless status shows its sets")

    def progress(self) -> str:
        if self.task.all_sets:
            return f"{counted(len(self.search.found), 'set')} found"
        left = min(map(int.bit_count, self.search.answers.passed), default=len(self.items.items))
        return f"{counted(left, 'item')} left"

    def stop(self) -> Stop:
        search = self.search
        if search.question() is not None:
            return "budget"
        if self.task.all_sets and search.answers.contradiction is None:
            return "done" if search.is_complete() else "stuck"
        return "done" if search.found or search.answers.failed else "stuck"

    def result(self, run: Run) -> MinimalSets:
        run = replace(run, error_bound=0.0, notes=(*self._notes(), *run.notes))
        masks, answers = tuple(self._sets()), self.search.answers.copy()
        if masks in ((), (0,)):  # often a test that always fails, whose error output says why
            noes = (call.detail for _, call in self.history.calls if call.answer is Answer.NO)
            run = replace(run, last_failure=run.last_failure or next(noes, ""))
        task, complete = self.task, self.search.is_complete()
        return MinimalSets(self.items, answers, masks, complete, task.all_sets, task.keep, run)

    def _sets(self) -> list[int]:
        self.search.question()  # lets it finish the sets that need no more answers
        found = sorted(self.search.found, key=lambda chosen: (chosen.bit_count(), chosen))
        return found or sorted(self.search.answers.passed, key=int.bit_count)[:1]

    def _outdated_contradiction(self) -> Floats | None:
        """A test that seems not to be monotone may instead have changed since an earlier run."""
        for chosen in self.search.answers.contradiction or ():
            point = self.items.pack(chosen)
            if key(point) in self.history.answered and self.history.is_unchecked(point):
                return point
        return None

    def _notes(self) -> Iterator[str]:
        label, count = Counter(self.items.labels).most_common(1)[0]
        if count > 1:
            yield f"Items that repeat, such as {label!r}, count once for each copy."


def without_shape(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of a study of items, which has no table and no assumption to choose."""
    for name in options.keys() & _FOR_TABLES:
        raise InputError(f"{name} is for tables, and means nothing to minimize")
    return {**options, "assume": "none"}


def minimize_task(items: Items, options: Options, all_sets: bool, keep: str | bool) -> Task:
    """It has no rows and no shape: its one column stands for the chosen items."""
    if not isinstance(all_sets, bool | np.bool_):
        raise InputError(f"all_sets must be True or False, not {all_sets!r}")
    kept = Answer.of_text(str(keep))
    if kept not in (Answer.YES, Answer.NO):
        raise InputError(f"keep must be 'yes' or 'no', not {keep!r}")
    table = tables.Table.of(np.empty((0, 1)), items)
    space = replace(options, bounds=(0, 1)).space(table.values, table, for_region=False)
    task = options.task("minimize", table, space)
    return replace(task, columns=items, all_sets=bool(all_sets), keep=kept.value)


def known_sets(known: Any) -> list[tuple[Mapping[str, Any], Any]]:
    """From (items, answer) pairs, or from a table such as `askless answers` writes."""
    if isinstance(known, str | os.PathLike):
        return list(_known_in_table(known))
    pairs = list(known) if np.iterable(known) else [known]
    for pair in pairs:
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise InputError(f"known must hold (items, answer) pairs, not {pair!r}")
    return [({"items": pair[0]}, getattr(pair, "measurements", None) or pair[1]) for pair in pairs]


def _known_in_table(path: str | os.PathLike[str]) -> Iterator[tuple[Mapping[str, Any], bool]]:
    cells = tables.read_cells(path)
    for row, (text, word) in enumerate(zip(cells.text("items"), cells.text("answer"), strict=True)):
        answer = Answer.of_text(word)
        if word and answer is Answer.FAILED:
            raise InputError(f"{cells.place(row)}: {word!r} is not yes, no or skip")
        if answer in (Answer.YES, Answer.NO):
            try:
                yield {"items": json.loads(text)}, answer is Answer.YES
            except ValueError:
                raise InputError(f"{cells.place(row)}: {text!r} is not a JSON list") from None
