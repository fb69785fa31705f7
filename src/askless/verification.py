"""Check stored labels and regions against the answers on record, with no oracle."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from askless import tables
from askless.assumptions.protocol import UNKNOWN, YES
from askless.blas import one_thread
from askless.errors import InputError
from askless.journal import History, Journal, Task
from askless.minimizing.check import check_sets
from askless.minimizing.result import MinimalSets
from askless.points import Floats, blocks, locate
from askless.results import Evidence, Labels, Region, Run, load_region
from askless.results.explanation import LABELS
from askless.results.region import is_region_file
from askless.study.evidence import answers_on_record
from askless.study.minimizing import MinimizeJob
from askless.study.opening import label_job, stored_table
from askless.study.proving import conflict_in
from askless.study.regions import RegionJob
from askless.study.sampling import RowSample
from askless.tables.marks import Marks
from askless.tables.options import DETECT

_MOST_PROBLEMS = 10
_BATCH_CELLS = 1 << 20
_ROUNDING = 1e-9  # of a bound that is computed twice; it errs toward passing, by that much
_NO_RUN = Run(0, 0, "done", 0, 0, ())


@dataclass(frozen=True)
class Verification:
    """How many claims were checked and under what, how many failed, and how the first few did.

    `error_bound` is the bound that the journal bears out, if the claim is a result of its own.
    """

    assumption: str
    checked: int
    failed: int
    problems: tuple[str, ...]
    error_bound: float | None = None

    @property
    def ok(self) -> bool:
        return not self.failed

    def with_problems(self, *problems: str) -> Verification:
        listed = (*self.problems, *problems)[:_MOST_PROBLEMS]
        return replace(self, failed=self.failed + len(problems), problems=listed)


@one_thread
def verify(
    record: str | os.PathLike[str], claim: Any, *, options: tables.ReadOptions = DETECT
) -> Verification:
    """Check labels against a journal or a region's file, or a region against a journal.

    `claim` is a result or its file. Every proved yes and no needs a certificate that the
    assumption's checker accepts, and that trusts no solver. Every bound is computed anew.
    """
    claim = load_region(claim) if is_region_file(claim) else claim
    if is_region_file(record):
        if isinstance(claim, Region):
            raise InputError("a region is verified against its journal, not against another region")
        evidence = load_region(record).evidence
        return _check_marks(evidence, *_read(claim, evidence, options))
    with closing(Journal.existing(record, only_read=True)) as journal:
        results = (_check(claim, task, journal, options) for task in journal.tasks())
        # A journal may have served several tables and assumptions. One must bear the claim out.
        latest = next(results)
        return latest if latest.ok else next((other for other in results if other.ok), latest)


def _check(claim: Any, task: Task, journal: Journal, options: tables.ReadOptions) -> Verification:
    history, nothing = History(task, journal), Verification(str(task.assume), 0, 0, ())
    if history.changed and (task.assume.name != "none" or task.job == "minimize"):
        return nothing.with_problems("the journal has opposite answers about one point")
    if task.job == "minimize":
        return _check_sets(claim, MinimizeJob(history))
    if isinstance(claim, MinimalSets):
        return nothing.with_problems("the journal is not from minimize")
    job = RegionJob(history, has_budget=True) if task.job == "region" else None
    evidence = answers_on_record(history) if job is None else job.evidence()
    if (conflict_in(evidence.closure) if job is None else job.conflict()) is not None:
        return nothing.with_problems("the answers in the journal refute the assumption")
    if isinstance(claim, Labels | Region):
        if claim.evidence.columns.names != task.columns.names:
            return nothing.with_problems("the journal is for other columns")
        if (claim.run.questions or len(history.entries)) != len(history.entries):
            history = History(task, journal, until=claim.run.questions)
    if isinstance(claim, Region):
        if job is None:
            return nothing.with_problems("the journal has no region for these columns")
        return _check_region(claim, job if job.history is history else RegionJob(history, True))
    table, marks = _read(claim, evidence, options)
    if job is not None:
        return _check_marks(evidence, table, marks)
    checked = _check_labels(history, table, marks)
    if isinstance(claim, Labels) and checked.ok:
        return checked.with_problems(*_bound_problems(claim.run, checked.error_bound, task))
    return checked


def _check_sets(claim: Any, job: MinimizeJob) -> Verification:
    sets, problems = check_sets(claim, job.items, job.search.answers, job.task.keep)
    return Verification("monotone", sets, 0, ()).with_problems(*problems)


def _read(
    claim: Any, evidence: Evidence, options: tables.ReadOptions
) -> tuple[tables.Table, Marks]:
    if isinstance(claim, Labels):
        return claim.table, Marks(*claim.marks())
    table = tables.matching(claim, evidence.columns, options=options)
    return table, tables.read_labels(table)


def _check_labels(history: History, table: tables.Table, marks: Marks) -> Verification:
    task, evidence, rows = history.task, answers_on_record(history), table.values
    whole = len(task.rows) == task.row_count
    if (
        (len(rows), table.gaps) != (task.row_count, len(task.gaps))
        or not (np.array_equal(rows, task.rows) or _are_among(task.rows, rows))
        or (whole and not (np.array_equal(rows, task.rows) or _are_among(rows, task.rows)))
    ):
        count = task.row_count + len(task.gaps)
        problem = f"these {table.row_count:,} rows are not the {count:,} of the journal's table"
        return Verification(str(task.assume), 0, 1, (problem,))
    if not whole:
        history.task = task = replace(task, rows=rows)
    if evidence.is_unshaped:
        made = label_job(history, stored_table(task)).result(_NO_RUN)
        assert isinstance(made, Labels)
        return _check_estimates(made, table, marks)
    checked = _check_marks(evidence, table, marks)
    # The draws were made among all that was proved, even if the claim now says less.
    labelled = _complete(table, marks.verdicts).copy()
    labelled[labelled == UNKNOWN] = evidence.infer(rows[labelled == UNKNOWN])
    bound = RowSample(history, rows, labelled).bound()
    asked = np.count_nonzero(marks.asked & (marks.verdicts != UNKNOWN))
    return replace(checked, error_bound=0.0 if asked == checked.checked else bound)


def _check_marks(evidence: Evidence, table: tables.Table, marks: Marks) -> Verification:
    claims, asked = _complete(table, marks.verdicts), _complete(table, marks.asked)
    faults = np.zeros(len(claims), dtype=np.int8)
    for span, block in blocks(table.values, _BATCH_CELLS):
        labelled = np.flatnonzero(claims[span])
        faults[span][asked[span] & (locate(block, evidence.points[evidence.asked]) < 0)] = 2
        faults[span][labelled[~evidence.confirms(block[labelled], claims[span][labelled])]] = 1
    return _report(evidence, table, marks, faults)


def _check_estimates(made: Labels, table: tables.Table, marks: Marks) -> Verification:
    """The estimate is a function of the journal, and the bound holds for that estimate alone."""
    at = locate(table.values, made.table.values)
    verdicts, asked = (made.of_complete_rows(rows)[at] for rows in (made.verdicts, made.asked))
    claims, marked = _complete(table, marks.verdicts), _complete(table, marks.estimated)
    faults = np.select(
        [
            claims == UNKNOWN,
            claims != verdicts,
            _complete(table, marks.asked) & ~asked,
            ~asked & ~marked,
        ],
        [0, 3, 2, 4],
    )
    return replace(_report(made.evidence, table, marks, faults), error_bound=made.error_bound)


_FAULTS = {
    1: "the answers do not force that",
    2: "it was never asked",
    3: "the journal gives it another label",
    4: "it is not marked as estimated",
    5: "it has an empty cell or an unknown level",
}


def _report(evidence: Evidence, table: tables.Table, marks: Marks, faults: Any) -> Verification:
    by_row = table.spread(faults, 5)
    wrong = np.flatnonzero((by_row > 0) & ((marks.verdicts != UNKNOWN) | (by_row == 2)))
    problems = []
    for row in wrong[:_MOST_PROBLEMS]:
        at = row if table.kept is None else np.searchsorted(table.kept, row)
        where = "" if by_row[row] == 5 else f"({evidence.columns.describe(table.values[at])}) "
        label = LABELS[marks.verdicts[row]]
        problems.append(f"row {row} {where}is labelled {label}, but {_FAULTS[by_row[row]]}")
    checked = int(np.count_nonzero(marks.verdicts))
    return Verification(str(evidence.assume), checked, len(wrong), tuple(problems))


def _check_region(region: Region, job: RegionJob) -> Verification:
    claimed, recorded = region.evidence, job.evidence()
    whole = len(claimed.points) == len(recorded.points)
    bound = job.sample().bound() if whole else 1.0
    checked = Verification(str(claimed.assume), len(claimed.points), 0, (), bound)
    problems = list(_evidence_problems(claimed, recorded)) or list(_coverage_problems(region, job))
    return checked.with_problems(*problems, *_bound_problems(region.run, bound, job.task))


def _evidence_problems(claimed: Evidence, recorded: Evidence) -> Iterator[str]:
    """A region is the closure of its points, so it is sound if they are all on record."""
    if claimed.assume.to_json() != recorded.assume.to_json():
        yield f"the journal assumes {recorded.assume}, not {claimed.assume}"
    if claimed.criteria != recorded.criteria or claimed.columns.kinds != recorded.columns.kinds:
        yield "the criteria or the columns are not those of the journal"
        return
    if claimed.space.to_json() != recorded.space.to_json():
        yield "the bounds, steps or margin are not those of the journal"
    at = locate(claimed.points, recorded.points)
    wrong = at < 0
    found, mine = recorded.subset(at[~wrong]), claimed.subset(~wrong)
    signs = (np.sign(mine.headroom) != np.sign(found.headroom)) & ~np.isnan(mine.headroom)
    wrong[~wrong] = (
        (found.answers != mine.answers) | (mine.asked & ~found.asked) | signs.any(axis=1)
    )
    for point, answer in zip(claimed.points[wrong], claimed.answers[wrong], strict=True):
        said = "yes" if answer else "no"
        yield f"no example or answer says {said} at {claimed.columns.describe(point)}"
    if (found.held_out & ~mine.held_out).any():
        yield "a point that was held out is marked as learned from"


def _coverage_problems(region: Region, job: RegionJob) -> Iterator[str]:
    """Both the journal and the region's own points must show the coverage."""
    claimed, recorded, evidence = region.held_out, job.held_out, region.evidence
    if claimed.delta != recorded.delta:
        yield f"the journal has delta={recorded.delta:g}, not {claimed.delta:g}"
    if claimed.by_volume != recorded.by_volume or not np.array_equal(
        claimed.points, recorded.points
    ):
        yield "the held-out examples are not those of the journal"
    learned = evidence.subset(~evidence.held_out)
    covered = learned.confirms(recorded.points, np.full(len(recorded.points), YES, dtype=np.int8))
    shown = min(job.coverage(), recorded.bound(learned.closure, covered))
    if not 0 <= region.coverage <= shown + _ROUNDING:
        yield f"the answers do not show a coverage of {region.coverage:.4f}"


def _bound_problems(run: Run, shown: float | None, task: Task) -> Iterator[str]:
    if run.error_bound != 1 and (
        run.delta != task.delta or not run.error_bound >= (shown or 0) - _ROUNDING
    ):
        yield f"the journal shows no error bound of {run.error_bound:.4g} at delta={run.delta:g}"


def _are_among(rows: Floats, others: Floats) -> bool:
    return bool((locate(rows, np.asarray(others)) >= 0).all())


def _complete(table: tables.Table, by_row: Any) -> Any:
    return by_row if table.kept is None else by_row[table.kept]
