"""The commands that put a result to use: check and export."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from askless import tables
from askless.cli import console, parsing, records, table_flags
from askless.errors import InputError
from askless.points import locate
from askless.results import Boxes, Constraints, Labels, Limits, Region, load_region
from askless.results.wording import counted, percent

_FORMATS = {".json": "json", ".lp": "lp", ".csv": "table", ".xlsx": "table"}


def check(region: str, points: str, output: str, as_json: bool, **reading: Any) -> None:
    if output == "-" and as_json:
        raise InputError("only one of the output and the --json summary can go to standard output")
    loaded, options = load_region(region), table_flags.take_read_options(reading)
    table = tables.matching(points, loaded.evidence.columns, options=options)
    for note in table.notes:
        console.note(note)
    tables.check_output(output, [region, points], rows=table.row_count)
    evidence = loaded.evidence
    verdicts = table.spread(evidence.infer(table.values))
    asked = table.spread(locate(table.values, evidence.points[evidence.asked]) >= 0)
    tables.write_labelled(table, output, verdicts, asked)
    yes, no = int(np.count_nonzero(verdicts > 0)), int(np.count_nonzero(verdicts < 0))
    facts = {"rows": len(verdicts), "yes": yes, "no": no, "unknown": len(verdicts) - yes - no}
    text = "{rows:,} rows: {yes:,} yes, {no:,} no, {unknown:,} unknown.".format(**facts)
    console.summarise(text, facts | {"calls": 0, "audit_calls": 0, "stop": "done"}, as_json, output)


def export(
    record: str,
    output: str,
    format: str | None,
    max_rows: int | None,
    around: tuple[str, ...],
    limits: str | None,
    where: tuple[str, ...],
) -> None:
    result = records.result_of(record, output=output)
    if not isinstance(result, Labels | Region):
        raise InputError("minimal sets are already a rule: askless status shows them")
    if around and (limits or where):
        raise InputError("--around gives safe ranges, so it goes with neither --limits nor --where")
    format = format or _FORMATS.get(Path(output).suffix.lower(), "text")
    options: dict[str, Any] = {} if max_rows is None else {"max_rows": max_rows}
    fixed = parsing.by_column(where, "--where", (), str)
    exported: Boxes | Constraints | Limits
    if around:
        nominal = parsing.by_column(around, "--around", result.columns, str)
        exported = result.box_around(result.evidence.columns.point(nominal))
    elif limits:
        exported = result.limits(limits, where=fixed, **options)
    elif "boxes" in result.exports and format != "lp":
        if fixed:
            raise InputError("boxes name their own levels: --where goes with --limits here")
        exported = result.boxes(**options)
        _note_coverage(result, counted(len(exported.lower), "box", "boxes"), exported.coverage or 0)
    else:
        exported = result.constraints(where=fixed, **options)
        count = sum(len(part.b) for part in exported.parts)
        _note_coverage(result, counted(count, "inequality", "inequalities"), exported.coverage)
    _write(exported, format, output)


def _note_coverage(result: Labels | Region, parts: str, coverage: float) -> None:
    if isinstance(result, Labels):
        console.note(f"{parts}, holding {percent(coverage)} of the rows labelled yes.")
    else:
        console.note(
            f"{parts}, covering at least {percent(coverage)}. The whole region covers at least "
            f"{percent(result.coverage)}."
        )


def _write(exported: Boxes | Constraints | Limits, format: str, output: str) -> None:
    if format == "table" and isinstance(exported, Limits):
        tables.write_rows(output, exported.to_columns())
        return
    if format == "lp" and not isinstance(exported, Constraints):
        raise InputError("only inequalities have an LP file: export this as text or JSON")
    if format == "json":
        text = json.dumps(exported.to_json()) + "\n"
    else:
        text = exported.to_lp() if format == "lp" else exported.to_text()  # type: ignore[union-attr]
    with tables.atomic_output(output) as file:
        file.write(text.encode())
