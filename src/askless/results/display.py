"""Results as HTML, for notebooks and reports. Templates escape all text."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any

from askless.assumptions.protocol import NO, UNKNOWN, YES
from askless.results.evidence import Evidence
from askless.results.explanation import LABELS
from askless.results.plots import INKS
from askless.results.wording import counted

Share = tuple[float, str, str]  # its size, its colour and its words

_LISTED_COLUMNS = 30


def render(template: str, **values: Any) -> str:
    """A template of the package, by its path within it."""
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> Any:
    import jinja2  # slow to import, and most runs draw nothing

    return jinja2.Environment(
        loader=jinja2.PackageLoader("askless", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def shares(facts: Mapping[str, Any]) -> list[Share]:
    """The parts of a result's bar."""
    if "coverage" in facts:
        missed = 1 - facts["coverage"], INKS[UNKNOWN], "not shown to be covered"
        return [(facts["coverage"], INKS[YES], "covered"), missed]
    words = {verdict: LABELS[verdict] for verdict in (YES, UNKNOWN, NO)}
    return [(facts[word], INKS[at], f"{facts[word]:,} {word}") for at, word in words.items()]


def card(title: str, facts: Mapping[str, Any], summary: str, evidence: Evidence) -> str:
    space, shown = evidence.space, evidence.columns.texts
    ends = zip(shown(space.lower).items(), shown(space.upper).values(), space.steps, strict=True)
    rows = [(name, low, high, f"{step:g}" if step else "any") for (name, low), high, step in ends]
    if len(rows) > _LISTED_COLUMNS:
        rows[_LISTED_COLUMNS:] = [("…",) * 4]
    return render(
        "results/card.html",
        title=title,
        shares=shares(facts),
        lines=summary.splitlines(),
        width=counted(space.width, "column"),
        rows=rows,
    )
