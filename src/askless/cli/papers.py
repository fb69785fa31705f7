"""`askless reproduce`."""

from __future__ import annotations

import importlib.util
import textwrap
from collections import Counter
from itertools import zip_longest

import click

from askless.cli import console
from askless.theory import reproduce as checks

_WIDTHS = {"claim": 36, "source": 16, "expected": 34, "measured": 14, "verdict": 11}
_SHOWN = {"pass": "checked", "illustrated": "illustrated only", "fail": "FAILED", "open": "open"}
_FIGURES = "askless-figures"


def reproduce(name: str | None, figures: str | None, as_json: bool) -> int:
    records, running = [], checks.run(name)
    shown = not as_json and not console.is_quiet()
    if shown:
        click.echo(_row({column: column.upper() for column in _WIDTHS}))
    for record in running:
        records.append(vars(record))
        if shown or (record.verdict == "fail" and not as_json):
            shown_as = {
                "claim": f"[{record.name}] {record.claim}",
                "verdict": _SHOWN[record.verdict],
            }
            click.echo(_row(vars(record) | shown_as))
    if figures is None and name is None:
        if importlib.util.find_spec("matplotlib"):
            figures = _FIGURES
        else:
            console.note('The figures need matplotlib: pip install ".[plot]" in your clone.')
    for path in checks.draw_figures(figures) if figures else ():
        console.note(f"Drew {path}.")
    counts = Counter(record["verdict"] for record in records)
    text = (
        f"{counts['pass']} checked, {counts['illustrated']} only illustrated, "
        f"{counts['fail']} failed, {counts['open']} open."
    )
    if loose := [record["name"] for record in records if record["verdict"] == "illustrated"]:
        text += f"\nOnly illustrated, as the bounds are too loose to test: {', '.join(loose)}."
    console.summarise(text, {"checks": records}, as_json)
    return 1 if counts["fail"] else 0


def _row(cells: dict[str, str]) -> str:
    wrapped = [textwrap.wrap(cells[column], width) for column, width in _WIDTHS.items()]
    lines = [
        "  ".join(map(str.ljust, parts, _WIDTHS.values())).rstrip()
        for parts in zip_longest(*wrapped, fillvalue="")
    ]
    return "\n".join([*lines, "  ".join("-" * width for width in _WIDTHS.values())])
