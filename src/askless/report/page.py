"""Fill in the page and write it."""

from __future__ import annotations

import base64
import hashlib
import json
import os
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from askless import __version__, tables
from askless.blas import one_thread
from askless.errors import InputError
from askless.report import sections
from askless.report.findings import Findings
from askless.report.picture import MOST_COLUMNS, picture
from askless.report.progress import progress
from askless.results import Labels, Region

_SCRIPTS = ("chart.js", "progress.js", "map.js")


@one_thread
def write_report(
    journal: str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    result: Labels | Region | None = None,
    columns: Sequence[str | int] | None = None,
    through: Any = None,
    seconds: float = 4.0,
) -> None:
    """Draw the latest task of a journal as one HTML page that works offline. No call is made.

    Args:
        result: What that task returned. The journal of a very large table holds only a sample of
            its rows, and this gives the exact counts.
        columns: Those that the reader may choose from, at most 32. Default: those that matter most.
        through: The point that slices pass through, or {column: value} for some of its columns.
            Default: a typical point that is proved yes.
        seconds: The most processor time for areas. With many columns, more gives finer ones.
    """
    if not isinstance(seconds, int | float) or not seconds >= 0:
        raise InputError(f"seconds must be a number from 0 up, not {seconds!r}")
    tables.check_output(path, [journal])
    findings = Findings.of(journal, result)
    shown, point = findings.scene.columns(columns, MOST_COLUMNS), findings.scene.through(through)
    outcome = findings.outcome
    data = {
        "map": picture(findings, shown, point, seconds),
        "progress": None if isinstance(outcome, Exception) else progress(findings, outcome),
        "audits": [at for at, entry in enumerate(findings.calls, 1) if entry.purpose.is_audit],
    }
    script = "".join(map(_asset, _SCRIPTS))
    page = Template(_asset("page.html")).substitute(
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no "<" left in it, nothing in the data can end its element.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        headline=escape(sections.headline(findings)),
        verdict=sections.verdict(findings),
        conflict=sections.conflict(findings, shown),
        audit=sections.audit(findings),
        constraints=sections.constraints(findings),
        version=__version__,
    )
    with tables.atomic_output(path) as file:
        file.write(page.encode(errors="xmlcharrefreplace"))


def _asset(name: str) -> str:
    return files("askless.report").joinpath(name).read_text(encoding="utf-8")
