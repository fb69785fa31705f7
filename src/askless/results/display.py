"""A result as a fragment of HTML, for notebooks and reports. All text is escaped here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from askless.assumptions.protocol import NO, UNKNOWN, YES
from askless.results.evidence import Evidence
from askless.results.explanation import LABELS
from askless.results.plots import INKS
from askless.results.wording import counted

_LISTED_COLUMNS = 30


def labels_html(facts: Mapping[str, Any], summary: str, evidence: Evidence) -> str:
    return _card("Labels", labels_bar(facts), summary, evidence)


def region_html(coverage: float, summary: str, evidence: Evidence) -> str:
    return _card("Region", coverage_bar(coverage), summary, evidence)


def labels_bar(facts: Mapping[str, Any]) -> str:
    words = {verdict: LABELS[verdict] for verdict in (YES, UNKNOWN, NO)}
    return _bar([(facts[word], at, f"{facts[word]:,} {word}") for at, word in words.items()])


def coverage_bar(coverage: float) -> str:
    return _bar([(coverage, YES, "covered"), (1 - coverage, UNKNOWN, "not shown to be covered")])


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f'<th scope="col">{escape(cell)}</th>' for cell in header)
    body = "".join(f"<tr>{''.join(f'<td>{escape(c)}</td>' for c in row)}</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines)


def _bar(parts: Sequence[tuple[float, int, str]]) -> str:
    """Shares side by side, with a key. Styles are inline, since a notebook has no sheet of ours."""
    whole = sum(size for size, _, _ in parts)
    spans = "".join(
        f'<span style="flex:{size / whole:.6f} 0 2px;background:{INKS[verdict]}"></span>'
        for size, verdict, _ in parts
        if size
    )
    key = " &#8194; ".join(
        f'<span style="white-space:nowrap"><span style="color:{INKS[verdict]}">■</span> '
        f"{escape(words)}</span>"
        for _, verdict, words in parts
    )
    style = "display:flex;gap:2px;height:14px;border-radius:4px;overflow:hidden;margin:.6em 0 .3em"
    return f'<div style="{style}">{spans}</div><div>{key}</div>'


def _card(title: str, bar: str, summary: str, evidence: Evidence) -> str:
    space, shown = evidence.space, evidence.columns.texts
    ends = zip(shown(space.lower).items(), shown(space.upper).values(), space.steps, strict=True)
    rows = [(name, low, high, f"{step:g}" if step else "any") for (name, low), high, step in ends]
    if len(rows) > _LISTED_COLUMNS:
        rows[_LISTED_COLUMNS:] = [("…",) * 4]
    # These classes keep Jupyter from typesetting what stands between two dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:44em">'
        f"<strong>{title}</strong>{bar}{paragraphs(summary.splitlines())}"
        f"<details><summary>{counted(space.width, 'column')}</summary>"
        f"{table(('column', 'from', 'to', 'step'), rows)}</details></div>"
    )
