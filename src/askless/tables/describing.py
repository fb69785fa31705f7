"""Decide what each column of a source is: numbers, dates, levels, or nothing for the oracle.

Taking a column for a category when it is not one costs calls, and leaving out one that matters
costs labels. So when in doubt, a column is a category.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from askless.columns import Column, Levels, Number
from askless.columns.names import listed
from askless.errors import InputError
from askless.tables import dates, numeric, spelling, versions
from askless.tables.source import Source, column
from askless.tables.table import MAX_COLUMNS, is_added, require_width

_SWITCHES = (("off", "on"), ("no", "yes"), ("false", "true"))
_NEARLY_ALL = 0.9
_FEWEST_IDENTIFIERS = 20  # fewer rows often differ by chance, and cost little to ask
_MOST_LEVELS = 100_000  # once so many rows have nearly all differed, the rest are not read
_IDENTIFIER_NAME = re.compile(r"(.*[\W_])?(id|uuid|notes?|comments?|remarks?)", re.IGNORECASE)
_NOTE_NAME = re.compile(r"notes?|comments?|remarks?", re.IGNORECASE)


@dataclass(frozen=True)
class Survey:
    """The distinct cells of one column, and the rows that were read to find them."""

    cells: pl.Series
    filled: int = 0
    rows: int = 0

    def including(self, cells: pl.Series) -> Survey:
        filled = cells.filter(cells != "")
        distinct = pl.concat([self.cells, filled.unique()]).unique()
        return Survey(distinct, self.filled + len(filled), self.rows + len(cells))

    @property
    def nearly_all_differ(self) -> bool:
        return len(self.cells) >= _NEARLY_ALL * self.filled

    @property
    def is_settled(self) -> bool:
        return len(self.cells) > _MOST_LEVELS and self.nearly_all_differ


def describe(
    source: Source, chosen: Sequence[str] | None, settled: Mapping[str, Column]
) -> tuple[list[Column], list[str]]:
    """The columns that the oracle sees, and the names of those that are left out.

    A column is never left out if it is `chosen`, or if its description is already `settled`.
    """
    names = [name for name in source.names if not is_added(name)] if chosen is None else chosen
    source.require_usable(names)
    kinds: dict[str, Column | None] = {}
    unsettled = []
    for name in names:
        kinds[name] = settled.get(name) or _from_sample(source, name, chosen is not None)
        if kinds[name] is None and _is_shown(source, name, chosen is not None):
            unsettled.append(name)
        if len(kinds) > MAX_COLUMNS and sum(map(bool, kinds.values())) > MAX_COLUMNS:
            require_width(len(kinds), source.what)
    for name, survey in _surveys(source, unsettled, whole=chosen is not None).items():
        kinds[name] = _from_survey(source, name, survey, chosen is not None)
    used = [kind for kind in kinds.values() if kind is not None]
    left_out = [name for name, kind in kinds.items() if kind is None]
    if left_out and not used:
        raise InputError(
            f"{source.what} has only identifiers and notes: {listed(left_out)}. To use some, name "
            "them with the columns option. " + " ".join(source.notes)
        )
    require_width(len(used), source.what)
    return used, left_out


def given_levels(source: Source, levels: Levels) -> Levels:
    """The levels option, as text if the table stores its digits as text."""
    cells = column(source.sample, levels.name)
    if cells.dtype == pl.String and levels.name not in source.untyped and levels.are_numbers:
        return replace(levels, values=tuple(map(str, levels.values)))
    return levels


def _is_shown(source: Source, name: str, chosen: bool) -> bool:
    kind = source.sample.schema[name]
    if name in source.opaque or kind.is_nested() or kind in (pl.Binary, pl.Object):
        if chosen:
            raise InputError(
                f"{source.what}, column {name!r} holds lists or other objects: convert it to "
                "numbers or text, or leave it out of the columns option"
            )
        return False
    return chosen or name not in source.nameless


def _from_sample(source: Source, name: str, chosen: bool) -> Column | None:
    """The column, if its type or its first cells settle it."""
    if not _is_shown(source, name, chosen):
        return None
    cells = column(source.sample, name)
    if name in source.declared:
        return source.declared[name] if source.declared[name].ordered else None
    if isinstance(cells.dtype, pl.Enum):
        return Levels(name, tuple(cells.dtype.categories), ordered=True)
    if cells.dtype.is_temporal():
        return dates.typed_moment(name, cells.dtype, source.zones.get(name), source.is_pandas)
    if cells.dtype == pl.String and cells.is_empty() and (chosen or name in source.untyped):
        return Number(name)
    if not numeric.holds_numbers(cells, name, source, chosen=chosen):
        return None
    if cells.dtype != pl.String:
        return Number(name, single=cells.dtype == pl.Float32, boolean=cells.dtype == pl.Boolean)
    filled = spelling.filled(cells)
    if name not in source.objects and not source.decimal and versions.may_be_versions(name, filled):
        return None
    return Number(name, boolean=spelling.are_truths(filled))


def _surveys(source: Source, names: Sequence[str], *, whole: bool) -> dict[str, Survey]:
    """One pass over these columns. Unless it must be `whole`, it ends early for identifiers."""
    surveys = dict.fromkeys(names, Survey(pl.Series("cell", [], pl.String)))
    for batch in source.batches(texts=names) if names else ():
        unsettled = [n for n in names if whole or source.is_array or not surveys[n].is_settled]
        if not unsettled:
            break
        for name in unsettled:
            surveys[name] = surveys[name].including(source.level_texts(column(batch, name)))
    return surveys


def _from_survey(source: Source, name: str, survey: Survey, chosen: bool) -> Column | None:
    is_text = source.sample.schema[name] in (pl.String, pl.Categorical)
    if is_text and name not in source.objects and (ordered := _ordered(source, name, survey)):
        return ordered
    sample = column(source.sample, name)
    if name not in source.declared and sample.dtype == pl.String:
        cells = survey.cells if spelling.is_gap(sample).all() else sample
        if numeric.holds_numbers(cells, name, source, chosen=chosen):
            return Number(name, boolean=spelling.are_truths(spelling.filled(cells)))
    # Leaving a column out of an array would move the others.
    if not chosen and not source.is_array and _is_identifier(name, survey):
        return None
    return Levels(name, source.level_values(name, survey.cells))


def _ordered(source: Source, name: str, survey: Survey) -> Column | None:
    """Dates, versions or a switch, if that is what the text spells."""
    filled = survey.cells.filter(~spelling.is_gap(survey.cells))
    if filled.is_empty():
        return None
    if moment := dates.written_moment(name, filled.str.strip_chars()):
        return moment
    are_numbers = filled.str.contains(spelling.NUMBER).all()
    if not survey.is_settled and not (source.decimal and are_numbers):
        is_text = source.stores_as_text(name)
        if rising := versions.in_order(name, filled, source.what, is_text=is_text):
            return Levels(name, tuple(rising), ordered=True)
    by_word = {text.lower(): text for text in filled.head(3)}
    for words in _SWITCHES:
        if len(by_word) == len(filled) and by_word.keys() <= set(words):
            return Levels(name, tuple(by_word[w] for w in words if w in by_word), ordered=True)
    return None


def _is_identifier(name: str, survey: Survey) -> bool:
    """Whether nearly every row differs. Notes are often missing, and must then make no gaps."""
    is_blank = spelling.filled(survey.cells).is_empty()
    if survey.filled < survey.rows and (is_blank or _NOTE_NAME.fullmatch(name)):
        return True
    return bool(survey.rows and survey.nearly_all_differ) and (
        survey.filled >= _FEWEST_IDENTIFIERS
        or 2 * survey.filled < survey.rows
        or bool(_IDENTIFIER_NAME.fullmatch(name))
    )
