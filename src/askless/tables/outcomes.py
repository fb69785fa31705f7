"""Results that a person wrote beside the rows: answers, and a column for each measurement."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from askless.answers import Answer, Failure, Measurements, Outcome, outcome_of
from askless.columns import find_column
from askless.criteria import Criteria
from askless.errors import InputError
from askless.tables import numeric
from askless.tables.source import Source, as_text, column
from askless.tables.spelling import NUMBER, Spelling
from askless.tables.table import measurement_name, own_name

_FAILED = Outcome(Answer.FAILED, detail="the table says that it failed", cause=Failure.OTHER)


def outcomes_in(source: Source, columns: Sequence[str], criteria: Criteria) -> list[Outcome | None]:
    """One for each row, or None where nothing is filled in. `columns` are those of the points.

    Measurements count before a yes or no beside them, which may be from other limits.
    """
    answer = find_column(own_name("answer", columns), source.names)
    wanted = {name: measurement_name(name, columns) for name in criteria.names}
    found = {name: find_column(spelled, source.names) for name, spelled in wanted.items()}
    present = {name: spelled for name, spelled in found.items() if spelled}
    if len(present) < len(wanted) and (present or answer is None):
        missing = next(wanted[name] for name in wanted if name not in present)
        raise InputError(f"{source.what} needs a column named {missing}, and has {source.names}")
    if answer is None and not present:
        name = own_name("answer", columns)
        raise InputError(f"{source.what} needs a column named {name}, and has {source.names}")
    source.require_usable([*present.values(), *filter(None, [answer])])
    frame = pl.concat(source.batches())
    words = _words(frame, answer) if answer else [""] * frame.height
    if answer and not present and _are_measurements(words, criteria, source):
        present, words = {criteria.names[0]: answer}, [""] * frame.height
    styles = numeric.spellings(frame, source.names, source)
    measured = {
        name: _measured(source, frame, spelled, styles[spelled], _is_boolean(criteria, name))
        for name, spelled in present.items()
    }
    return [
        _outcome(source, row, word, {name: v[row] for name, v in measured.items()}, criteria)
        for row, word in enumerate(words)
    ]


def _outcome(
    source: Source, row: int, word: str, measured: Measurements, criteria: Criteria
) -> Outcome | None:
    answer = Answer.of_text(word.removesuffix(".0"))
    if answer is Answer.FAILED and word not in ("", "unknown", "failed"):
        raise InputError(f"{source.what}, {source.place(row)}: {word!r} is not yes, no or skip")
    filled = [not math.isnan(value) for value in measured.values()]
    if answer is not Answer.SKIP and any(filled) and (all(filled) or answer is Answer.FAILED):
        return criteria.judge(outcome_of(measured))
    if answer is Answer.FAILED:
        return _FAILED if word == "failed" else None
    return Outcome(answer)


def _words(frame: pl.DataFrame, name: str) -> list[str]:
    cells = column(frame, name)
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    return as_text(cells).fill_null("").str.strip_chars().str.to_lowercase().to_list()


def _is_boolean(criteria: Criteria, name: str) -> bool:
    return isinstance(criteria.limits[criteria.names.index(name)][0].bound, bool)


def _are_measurements(words: Sequence[str], criteria: Criteria, source: Source) -> bool:
    """Whether the column of answers holds the numbers of the only criterion."""
    if len(criteria.names) != 1 or _is_boolean(criteria, criteria.names[0]):
        return False
    numbers = {word.removesuffix(".0") for word in words if re.match(NUMBER, word)}
    if numbers and numbers <= {"0", "1"}:
        raise InputError(
            f"{source.what} has 0 or 1 under answer, which could be measurements too: write yes "
            f"and no, or put measurements in a column named {criteria.names[0]}"
        )
    return bool(numbers)


def _measured(
    source: Source, frame: pl.DataFrame, name: str, style: Spelling, is_boolean: bool
) -> list[float | bool]:
    """NaN for an empty cell, and for a word such as skip, which says that there is no number."""
    words = _words(frame, name)
    answers = [Answer.of_text(word.removesuffix(".0")) for word in words]
    values: list[float | bool]
    if is_boolean:
        values = [a is Answer.YES if a in (Answer.YES, Answer.NO) else math.nan for a in answers]
        faulty = np.isnan(values) & ~np.isin(words, ("", "nan"))
    else:
        cells = column(frame, name)
        cells = cells if numeric.is_numeric(cells) else as_text(cells)
        numbers, faulty = numeric.to_numbers(cells, style._replace(truths=False))
        values, faulty = numbers.tolist(), faulty & np.isnan(numbers)
    for row in np.flatnonzero(faulty & ~np.isin(words, ("skip", "failed")))[:1].tolist():
        problem = f"{words[row]!r} is not {'true or false' if is_boolean else 'a number'}"
        if re.match(NUMBER, words[row]) and not is_boolean:
            problem = numeric.why_no_number(words[row], math.nan, style)
        raise InputError(f"{source.what}, {source.place(row)}, column {name!r}: {problem}")
    return values
