"""From the user's data and options, or from a journal alone, to a session that is ready to ask."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from askless import tables
from askless.assumptions.layers import layered
from askless.errors import InputError
from askless.journal import History, Journal, Task
from askless.minimizing.items import Items
from askless.results.wording import listed
from askless.study.estimating import EstimateJob
from askless.study.examples import Drawer, region_task
from askless.study.holdout import Split
from askless.study.job import Job
from askless.study.known import add_known, read_known
from askless.study.labelling import LabelJob, levels_note
from askless.study.minimizing import MinimizeJob, known_sets, minimize_task
from askless.study.options import Options
from askless.study.regions import RegionJob
from askless.study.session import Session

logger = logging.getLogger("askless")

_RENEWALS = 3  # how often a drawing function doubles the examples when calls stop paying


def for_labels(rows: Any, options: Options, *, exclusive: bool = False) -> Session:
    if options.check_examples:
        raise InputError("check_examples is for regions: a table to label has no examples")
    table = options.table(rows, "rows")
    if not len(table.values):
        raise InputError(
            "the table has no rows to label" + ": each has an empty cell" * bool(table.gaps)
        )
    task = options.task("labels", table, options.space(table.values, table, for_region=False))
    _require_fitting(task)
    return start(task, partial(label_job, table=table), options, exclusive)


def for_region(examples: Any, options: Options, *, exclusive: bool = False) -> Session:
    if not options.synthesize:
        raise InputError("a region grows by made-up points, so synthesize must be True")
    if options.assumption.name == "none":
        raise InputError(
            'a region needs an assumption: with "none", no false positives cannot be promised. '
            "To estimate a table of points with a bound on the errors, label it"
        )
    task, drawer = region_task(examples, options)
    _require_fitting(task)
    new_job = partial(RegionJob, has_budget=options.budget is not None)
    renew = None if drawer is None else partial(_draw_more, drawer, len(task.rows))
    return start(task, new_job, options, exclusive, renew)


def for_minimize(
    items: Any, options: Options, *, all_sets: bool, keep: str | bool, exclusive: bool = False
) -> Session:
    task = minimize_task(Items.of(items), options, all_sets, keep)
    known = None if options.known is None else known_sets(options.known)
    return start(task, MinimizeJob, replace(options, known=known), exclusive)


def label_job(history: History, table: tables.Table) -> Job:
    return (EstimateJob if history.task.assume.name == "none" else LabelJob)(history, table)


def from_journal(path: str | os.PathLike[str], *, only_read: bool, whole: bool) -> Session:
    """The latest task. To be only read, a sample of a large table's rows will do."""
    journal = Journal.existing(path, only_read=only_read)
    try:
        task = next(journal.tasks())
        if task.job == "minimize":
            return Session(History(task, journal), MinimizeJob)
        if task.job == "region":
            return Session(History(task, journal), partial(RegionJob, has_budget=False))
        table = stored_table(task)
        if len(task.rows) < task.row_count and (whole or not only_read):
            table = _read_again(task, journal)
            task = replace(task, rows=table.values)
        return Session(History(task, journal), partial(label_job, table=table))
    except BaseException:
        journal.close()
        raise


def stored_table(task: Task) -> tables.Table:
    """The rows that the journal holds, with their gaps unless they are only a sample."""
    table = tables.Table.of(task.rows, task.columns)
    if not task.gaps or len(task.rows) < task.row_count:
        return table
    return replace(table, kept=task.positions(), gaps=len(task.gaps))


def start(
    task: Task,
    new_job: Callable[[History], Job],
    options: Options,
    exclusive: bool,
    renew: Callable[[History], bool] | None = None,
) -> Session:
    known = [] if options.known is None else read_known(options.known, task)
    journal = Journal(options.journal, exclusive=exclusive) if options.journal else None
    try:
        if journal is not None:
            journal.begin(task, options.oracle_id)
        history = History(task, journal)
        add_known(history, known)
        return Session(history, new_job, options.budget, renew)
    except BaseException:
        if journal is not None:
            journal.close()
        raise


def _require_fitting(task: Task) -> None:
    """Say what is wrong or wasteful before a journal is made or a call is paid for."""
    if task.columns.left_out:
        logger.warning("Left out, as identifiers or notes: %s.", listed(task.columns.left_out))
    assumption = layered(task.assume, task.space, task.stated_criteria.names)
    assumption.closure(task.space)
    assumption.require_useful(task.space, task.rows)
    if task.job == "labels" and (crowded := levels_note(task)):
        logger.warning("%s", crowded)
    if task.job == "region" and (outlook := assumption.outlook(task.space)):
        logger.warning("%s", outlook)


def _read_again(task: Task, journal: Journal) -> tables.Table:
    if task.source is None:
        raise InputError(
            f"the table of {task.row_count:,} rows is too large to be stored in {journal.path}: "
            "go on with Study.for_labels(rows, journal=...)"
        )
    options = tables.ReadOptions(**task.source["options"])
    table = tables.matching(task.source["path"], task.columns, options=options)
    if not journal.has_task(replace(task, rows=table.values)):
        raise InputError(f"{task.source['path']} has changed: run askless label on it again")
    return table


def _draw_more(drawer: Drawer, first_count: int, history: History) -> bool:
    """Double the examples to learn from. Those held out stay, so the bound stays valid."""
    task = history.task
    split = Split.of(task.rows, task.drawn)
    learned = int(split.learned.sum())
    # Dependent draws are split like a table, so more of them would change which are held out.
    if split.dependence or learned >= 2**_RENEWALS * (learned - len(task.rows) + first_count):
        return False
    rows = np.vstack([task.rows, drawer.more(learned)])
    history.begin(replace(task, rows=rows, row_count=len(rows)))
    return True
