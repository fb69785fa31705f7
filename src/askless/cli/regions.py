"""The commands that use a saved region: check and export."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from askless import tables
from askless.cli import console, parsing, table_flags
from askless.errors import InputError
from askless.points import locate
from askless.results import Boxes, Constraints, Region, load_region
from askless.results.wording import percent

_FORMATS = {".json": "json", ".lp": "lp"}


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
    region: str, output: str, format: str | None, max_rows: int, around: tuple[str, ...]
) -> None:
    loaded = load_region(region)
    format = format or _FORMATS.get(Path(output).suffix.lower(), "text")
    tables.check_output(output, [region])
    exported = _ranges(loaded, around) if around else _whole(loaded, max_rows)
    if format == "json":
        text = json.dumps(exported.to_json()) + "\n"
    else:
        text = exported.to_lp() if format == "lp" else exported.to_text()
    with tables.atomic_output(output) as file:
        file.write(text.encode())


def _ranges(region: Region, around: tuple[str, ...]) -> Boxes:
    nominal = parsing.by_column(around, "--around", region.columns, float)
    point = region.evidence.columns.point(nominal)
    lower, upper = np.array(list(region.safe_ranges(point).values())).T
    return Boxes(region.evidence.space, lower[None], upper[None])


def _whole(region: Region, max_rows: int) -> Boxes | Constraints:
    with contextlib.suppress(InputError, AttributeError, NotImplementedError):
        return region.boxes()
    constraints = region.constraints(max_rows=max_rows)
    console.note(
        f"These {len(constraints.b)} inequalities cover at least {percent(constraints.coverage)}; "
        f"the whole region covers at least {percent(region.coverage)}."
    )
    return constraints
