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
from askless.errors import InputError
from askless.journal import History, Journal, Task
from askless.study.examples import Drawer, Split, region_task
from askless.study.job import Job
from askless.study.known import add_known, read_known
from askless.study.labelling import LabelJob
from askless.study.options import Options
from askless.study.regions import RegionJob
from askless.study.session import Session

logger = logging.getLogger("askless")

_RENEWALS = 3  # how often a drawing function doubles the examples when calls stop paying


def for_labels(rows: Any, options: Options, *, exclusive: bool = False) -> Session:
    if options.check_examples:
        raise InputError("check_examples is for regions: a table to label has no examples")
    table = tables.as_table(rows, columns=options.columns)
    if not len(table.values):
        raise InputError("the table has no rows to label")
    task = options.task("labels", table, options.space(table.values, table))
    return _session(task, partial(LabelJob, table=table), options, exclusive)


def for_region(examples: Any, options: Options, *, exclusive: bool = False) -> Session:
    if not options.synthesize:
        raise InputError("a region grows by made-up points, so synthesize must be True")
    task, drawer = region_task(examples, options)
    new_job = partial(RegionJob, has_budget=options.budget is not None)
    renew = None if drawer is None else partial(_draw_more, drawer, len(task.rows))
    session = _session(task, new_job, options, exclusive, renew)
    if outlook := task.assumption.outlook(task.space):
        logger.warning("%s", outlook)
    return session


def from_journal(path: str | os.PathLike[str], *, only_read: bool = False) -> Session:
    """The latest task. To be only read, a sample of a large table's rows will do."""
    journal = Journal.existing(path, only_read=only_read)
    task = next(journal.tasks())
    if task.job == "region":
        return Session(History(task, journal), partial(RegionJob, has_budget=False))
    table = replace(
        tables.as_table(task.rows),
        columns=task.space.columns,
        named=task.named,
        integer=task.integer,
    )
    if len(task.rows) < task.row_count and not only_read:
        table = _read_again(task, journal)
        task = replace(task, rows=table.values)
    return Session(History(task, journal), partial(LabelJob, table=table))


def _read_again(task: Task, journal: Journal) -> tables.Table:
    if task.source is None:
        raise InputError(
            f"the table of {task.row_count:,} rows is too large to be stored in {journal.path}: "
            "go on with Study.for_labels(rows, journal=...)"
        )
    options = tables.ReadOptions(**task.source["options"])
    table = tables.read_table(task.source["path"], columns=task.space.columns, options=options)
    if not journal.has_task(replace(task, rows=table.values)):
        raise InputError(f"{task.source['path']} has changed: run askless label on it again")
    return table


def _session(
    task: Task,
    new_job: Callable[[History], Job],
    options: Options,
    exclusive: bool,
    renew: Callable[[History], bool] | None = None,
) -> Session:
    task.assumption.closure(task.space)  # checks that they fit, before a journal is made
    known = [] if options.known is None else read_known(options.known, task.space.columns)
    journal = Journal(options.journal, exclusive=exclusive) if options.journal else None
    try:
        if journal is not None:
            journal.begin(task, options.oracle_id)
        session = Session(History(task, journal), new_job, options.budget, renew)
        add_known(session, known)
    except BaseException:
        if journal is not None:
            journal.close()
        raise
    return session


def _draw_more(drawer: Drawer, first_count: int, history: History) -> bool:
    """Double the examples to learn from. Those held out stay, so the bound stays valid."""
    task = history.task
    learned = int(Split.of(task.rows, task.drawn).learned.sum())
    if learned >= 2**_RENEWALS * (learned - len(task.rows) + first_count):
        return False
    rows = np.vstack([task.rows, drawer.more(learned)])
    history.begin(replace(task, rows=rows, row_count=len(rows)))
    return True
