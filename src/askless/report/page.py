"""Fill in the page and write it."""

from __future__ import annotations

import base64
import hashlib
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import Any

from askless import __version__, tables
from askless.blas import one_thread
from askless.errors import InputError
from askless.report import lookup, sections
from askless.report.findings import Findings
from askless.report.overview import overview
from askless.report.picture import MOST_COLUMNS, picture
from askless.report.progress import progress
from askless.results import Labels, Region, Result, display

_SCRIPTS = ("chart.js", "values.js", "proofs.js", "lookup.js", "map.js", "progress.js", "rule.js")
_SECONDS, _LEAST_SECONDS = 1.2, 0.25  # by default, areas get what the rest leaves of the first


@one_thread
def write_report(
    journal: str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    result: Result | None = None,
    columns: Sequence[str | int] | None = None,
    through: Any = None,
    seconds: float | None = None,
) -> None:
    """Draw the latest task of a journal as one HTML page that works offline. No call is made.

    Args:
        result: What that task returned. The journal of a very large table holds only a sample of
            its rows, and this gives the exact counts.
        columns: Those on offer in the map, at most 32. Default: those that matter most.
        through: The point that slices pass through, or {column: value} for some of its columns.
            Default: a typical point that is proved yes.
        seconds: The most processor time for areas. With many columns, more gives finer ones.
    """
    if seconds is not None and not (isinstance(seconds, int | float) and seconds >= 0):
        raise InputError(f"seconds must be a number from 0 up, not {seconds!r}")
    tables.check_output(path, [journal])
    start, findings = time.thread_time(), Findings.of(journal, result)
    tables.check_output(path, findings.inputs)
    outcome, evidence, data = findings.outcome, findings.evidence, dict[str, Any]()
    # Fitting inequalities takes as long as all the rest, so it runs beside it.
    beside = ThreadPoolExecutor(1)
    rule = beside.submit(sections.rule, outcome)
    beside.shutdown(wait=False)
    if evidence is not None:
        scene, is_proved = findings.scene, not evidence.is_unshaped
        shown, point = scene.columns(columns, MOST_COLUMNS), scene.through(through)
        if isinstance(outcome, Labels | Region) and is_proved:
            data["progress"] = progress(findings, outcome)
        if seconds is None:
            seconds = max(_LEAST_SECONDS, _SECONDS - (time.thread_time() - start))
        data |= {
            "journal": findings.journal,
            "refuted": not isinstance(outcome, Result),
            "estimated": not is_proved,
            "columns": lookup.columns(evidence),
            "answers": lookup.answers(findings),
            "rows": lookup.rows(findings),
            "map": picture(scene, shown, point, seconds),
            "audits": [at for at, entry in enumerate(findings.calls, 1) if entry.purpose.is_audit],
            "files": (rule.result() or {}).get("files", {}),
        }
    script = "".join(map(_asset, _SCRIPTS)) if data else ""
    page = display.render(
        "report/page.html",
        **overview(findings),
        conflict=sections.conflict(findings),
        going_on=sections.going_on(findings, data.get("progress")),
        audit=sections.audit(findings),
        sets=sections.sets(findings),
        rule=rule.result(),
        data=data,
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    with tables.atomic_output(path) as file:
        file.write(page.encode(errors="xmlcharrefreplace"))


def _asset(name: str) -> str:
    return files("askless.report").joinpath(name).read_text(encoding="utf-8")
