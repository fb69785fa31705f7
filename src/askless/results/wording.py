"""A result's facts as plain sentences, for the summary, the notebook view and the report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import ROUND_CEILING, Context
from typing import Any

import numpy as np

Facts = Mapping[str, Any]

_LISTED_NAMES = 8
_LONGEST_ASSUMPTION = 160
_STOPS = {
    "done": "",
    "budget": " It is cut short: more calls would decide more.",
    "plateau": " It stopped because more calls would buy little.",
    "stuck": " It stopped because what is left cannot be asked.",
}


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str]) -> str:
    more = len(names) - _LISTED_NAMES
    return ", ".join(names[:_LISTED_NAMES]) + f" and {more:,} more" * (more > 0)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.rjust, row, widths)) + "\n" for row in rows)


def percent(bound: float) -> str:
    """A lower bound, so rounded down."""
    return f"{np.floor(1000 * bound) / 10:g}%"


def percent_up(bound: float) -> str:
    """An upper bound, so rounded up to two digits."""
    return f"{float(Context(2, ROUND_CEILING).create_decimal(f'{100 * bound:.9g}')):g}%"


def assumption(facts: Facts) -> str:
    """Cut short where it would list a great many columns."""
    text = facts["assume"]
    if len(text) <= _LONGEST_ASSUMPTION:
        return text
    return text[:_LONGEST_ASSUMPTION].rpartition(",")[0] + ", ...)"


def labels_found(facts: Facts) -> str:
    rest = (
        "{estimated:,} estimated" if facts["assume"] == "none" else "{inferred:,} inferred under {}"
    )
    text = "{rows:,} rows: {yes:,} yes, {no:,} no, {unknown:,} unknown ({asked:,} asked, " + rest
    text = text.format(assumption(facts), **facts) + ")."
    if facts["gaps"]:
        text += f" Of the unknown, {facts['gaps']:,} had an empty cell."
    if fails := [f"{name} ({count:,})" for name, count in facts["fails"].items() if count]:
        text += f" The criterion that each no is known to fail: {listed(fails)}."
    return text


def labels_trust(facts: Facts) -> str:
    labelled, wrong = facts["yes"] + facts["no"], round(facts["error_bound"] * facts["rows"])
    if labelled == facts["asked"]:
        return "Every label is the oracle's own answer." if labelled else "No row has a label yet."
    opening = (
        f"If the assumption holds{_if_true(facts)}, every label is right. If it is false, up to"
    )
    if facts["assume"] == "none":
        opening = "The estimated labels are not proved: up to"
    share, rarer = percent_up(facts["error_bound"]), min(("yes", "no"), key=facts.__getitem__)
    text = f"{opening} {share} of the rows ({wrong:,}) could be wrong ({_confidence(facts)})."
    if wrong > facts[rarer]:
        text += (
            f" That is more than the rarer class, the {counted(facts[rarer], 'row')} labelled "
            f"{rarer}, so it could be mostly missed."
        )
    return text + _tighter(facts)


def region_found(facts: Facts) -> str:
    whole = (
        "the yes-set's volume" if facts["coverage_of"] == "volume" else "the good points to come"
    )
    return (
        f"A region under {assumption(facts)}: it covers at least {percent(facts['coverage'])} of "
        f"{whole} ({_confidence(facts)})."
    )


def region_trust(facts: Facts) -> str:
    by_volume = facts["coverage_of"] == "volume"
    among = "its volume" if by_volume else "the points like the examples that it accepts"
    text = (
        f"If the assumption holds{'' if by_volume else ' and the examples are good'}"
        f"{_if_true(facts)}, it accepts no bad point. Otherwise up to "
        f"{percent_up(facts['error_bound'])} of {among} could be bad ({_confidence(facts)})."
    )
    return text + _tighter(facts)


def region_examples(facts: Facts) -> list[str]:
    trusted, examples = facts["trusted_examples"], counted(facts["examples"], "example")
    text = f"{trusted:,} of the {examples} are taken on trust; why names those behind any point."
    return [text] if trusted else []


def spent(facts: Facts) -> str:
    audit = f", {facts['audit_calls']:,} of them for the audit" if facts["audit_calls"] else ""
    text = f"It took {counted(facts['calls'], 'call')}{audit}"
    if facts["total_calls"] > facts["calls"]:
        text += f"; {facts['total_calls']:,} with those of earlier runs"
    saved = f" That saved {counted(facts['saved'], 'call')}." if facts.get("saved") else ""
    return f"{text}.{_STOPS[facts['stop']]}{saved}"


def caveats(facts: Facts) -> list[str]:
    """What the options of the run do to the promise."""
    lines = []
    if facts["noise"]:
        lines.append(
            f"The oracle was taken to flip up to {100 * facts['noise']:g}% of its answers at "
            "random, so each is a vote of several calls. The chance that any vote is wrong, and "
            f"labels with it, is up to {100 * facts['delta']:g}%."
        )
    if facts["means_no"]:
        causes = " or a ".join(cause.replace("timeout", "time-out") for cause in facts["means_no"])
        lines.append(f"A {causes} counted as a no, so a no may only mean that a call failed.")
    return lines


def _if_true(facts: Facts) -> str:
    return " and no answer is mistaken" * bool(facts["noise"] or facts["means_no"])


def _confidence(facts: Facts) -> str:
    return f"{100 * (1 - facts['delta']):.6g}% confidence"


def _tighter(facts: Facts) -> str:
    if not facts["audited"]:
        return " No audit has put it to the test."
    if facts["error_bound"] <= facts["max_error"] or facts["stop"] == "budget":
        return ""
    return " To lower that, give max_error (--max-error), and no budget or audit."
