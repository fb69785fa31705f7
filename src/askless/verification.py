"""Check stored labels and regions against the answers on record, with no oracle."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from askless import tables
from askless.assumptions.protocol import UNKNOWN, YES, Transcript, Verdicts
from askless.blas import one_thread
from askless.errors import InputError
from askless.journal import History, Journal
from askless.points import Bools, Floats, blocks, locate
from askless.results import Evidence, Labels, Region, load_region
from askless.results.evidence import LABELS, describe
from askless.study.job import conflict_in
from askless.study.labelling import answers_on_record
from askless.study.regions import RegionJob
from askless.tables.options import DETECT

_MOST_PROBLEMS = 10
_BATCH_CELLS = 1 << 20


@dataclass(frozen=True)
class Verification:
    """How many claims were checked and under what, how many failed, and how the first few did."""

    assumption: str
    checked: int
    failed: int
    problems: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.failed


@one_thread
def verify(
    record: str | os.PathLike[str], claim: Any, *, options: tables.ReadOptions = DETECT
) -> Verification:
    """Check labels against a journal or a region's file, or a region against a journal.

    `claim` is a result or its file. Every yes and no must pass the assumption's small checker,
    which trusts no solver and no chooser.
    """
    if _names_region(record):
        region = load_region(record)
        return _check_labels(
            region.evidence, *_labels(claim, region.columns, region.named, options)
        )
    claim = load_region(claim) if _names_region(claim) else claim
    with closing(Journal.existing(record, only_read=True)) as journal:
        histories = (History(task, journal) for task in journal.tasks())
        if isinstance(claim, Region):
            results = (_check_region(claim, history) for history in histories)
        else:
            task = next(journal.tasks())
            labels = _labels(claim, task.space.columns, task.named, options)
            results = (_check_journal(history, *labels) for history in histories)
        # A journal may have served several tables and assumptions. One must bear the claim out.
        latest = next(results)
        return latest if latest.ok else next((other for other in results if other.ok), latest)


def _names_region(path: Any) -> bool:
    if not isinstance(path, str | os.PathLike) or not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return file.read(1) == b"{"


def _labels(
    claim: Any, columns: tuple[str, ...], named: bool, options: tables.ReadOptions
) -> tuple[Floats, Verdicts, Bools]:
    if isinstance(claim, Labels):
        return claim.table.values, claim.verdicts, claim.asked
    if isinstance(claim, Region):
        raise InputError("a region is verified against its journal, not against another region")
    table = tables.matching(claim, columns, named, options)
    return table.values, *tables.read_marks(table)


def _check_journal(history: History, *labels: Any) -> Verification:
    if history.changed:
        return _failure(history, "the journal has opposite answers about one point")
    if history.task.job == "region":
        return _check_labels(RegionJob(history, has_budget=True).evidence(), *labels)
    return _check_labels(answers_on_record(history), *labels)


def _check_labels(evidence: Evidence, rows: Floats, claims: Verdicts, asked: Bools) -> Verification:
    name, checked = str(evidence.assumption), int(np.count_nonzero(claims))
    if conflict_in(evidence.closure) is not None:
        return Verification(name, checked, max(checked, 1), ("the answers refute the assumption",))
    failed, problems = 0, list[str]()
    for span, block in blocks(rows, _BATCH_CELLS):
        unforced = ~_confirmed(evidence, block, claims[span])
        unasked = asked[span] & (locate(block, evidence.points[evidence.asked]) < 0)
        wrong = np.flatnonzero(unforced | unasked)
        failed += len(wrong)
        for at in wrong[: _MOST_PROBLEMS - len(problems)]:
            problem = "the answers do not force that" if unforced[at] else "it was never asked"
            problems.append(
                f"row {span.start + at} ({describe(block[at], evidence.space.columns)}) is "
                f"labelled {LABELS[claims[span][at]]}, but {problem}"
            )
    return Verification(name, checked, failed, tuple(problems))


def _confirmed(evidence: Evidence, rows: Floats, claims: Verdicts) -> Bools:
    confirmed = claims == UNKNOWN
    at = np.flatnonzero(~confirmed & evidence.space.inside(rows))
    closure, rows, claims = evidence.closure, rows[at], claims[at]
    transcript = Transcript(evidence.space, evidence.points, evidence.answers, closure.headroom)
    certificate = closure.certify(rows, claims)
    confirmed[at] = evidence.assumption.confirms(transcript, rows, claims, certificate)
    return confirmed


def _check_region(region: Region, history: History) -> Verification:
    if history.task.job != "region" or history.task.space.columns != region.columns:
        return _failure(history, "the journal has no region for these columns")
    job = RegionJob(history, has_budget=True)
    if history.changed or job.conflict() is not None:
        return _failure(history, "the answers in the journal refute the region")
    problems = list(_region_problems(region, job))
    claims = len(region.evidence.points)
    name = str(region.evidence.assumption)
    return Verification(name, claims, len(problems), tuple(problems[:_MOST_PROBLEMS]))


def _region_problems(region: Region, job: RegionJob) -> Iterator[str]:
    """A region is the closure of its points, so it is sound if they are all on record."""
    claimed, recorded = region.evidence, job.evidence()
    if claimed.assumption.to_json() != recorded.assumption.to_json():
        yield f"the journal assumes {recorded.assumption}, not {claimed.assumption}"
    if claimed.space.to_json() != recorded.space.to_json():
        yield "the bounds, steps or margin are not those of the journal"
    if region.coverage > job.coverage() + 1e-9:
        yield f"the journal does not show a coverage of {region.coverage:.4f}"
    at = locate(claimed.points, recorded.points)
    wrong = at < 0
    found = at[~wrong]
    wrong[~wrong] = (recorded.answers[found] != claimed.answers[~wrong]) | (
        claimed.asked[~wrong] & ~recorded.asked[found]
    )
    for point, answer in zip(claimed.points[wrong], claimed.answers[wrong], strict=True):
        said = LABELS[YES if answer else -YES]
        yield f"no example or answer says {said} at {describe(point, region.columns)}"


def _failure(history: History, problem: str) -> Verification:
    return Verification(str(history.task.assumption), 0, 1, (problem,))
