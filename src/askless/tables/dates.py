"""Recognise columns of dates and times, and convert their cells."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import polars as pl

from askless.columns import Moment
from askless.columns.moments import DAY, Unit
from askless.points import Floats

_DATES = {
    r"\d{4}-\d\d-\d\d": ("%Y-%m-%d",),
    r"\d{4}/\d\d?/\d\d?": ("%Y/%m/%d",),
    r"\d\d?\.\d\d?\.\d{4}": ("%d.%m.%Y",),
    r"\d\d?/\d\d?/\d{4}": ("%d/%m/%Y", "%m/%d/%Y"),
    r"\d\d?-\d\d?-\d{4}": ("%d-%m-%Y", "%m-%d-%Y"),
    r"\d\d? [A-Z][a-z]{2} \d{4}": ("%d %b %Y",),
    r"\d\d?-[A-Z][a-z]{2}-\d{4}": ("%d-%b-%Y",),
}
_TIME = r"(?P<time>\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d{1,6})?)?)"
_OFFSET = r"(?P<offset>Z|[-+]\d\d:?\d\d)"
_MOMENT = f"^(?P<date>{'|'.join(_DATES)})?(?:(?P<join>[ T])?{_TIME}{_OFFSET}?)?$"
_UNITS: dict[object, Unit] = {
    pl.Date: "date",
    pl.Datetime: "datetime",
    pl.Time: "time",
    pl.Duration: "duration",
}
_TICKS = (DAY, 3600, 60, 1, 1e-3, 1e-6)


def typed_moment(name: str, kind: pl.DataType, zone: str | None, pandas: bool) -> Moment:
    unit = _UNITS[kind.base_type()]
    zone = zone or getattr(kind, "time_zone", None)
    return Moment(name, unit, zone=zone, pandas=pandas and unit in ("datetime", "duration"))


def written_moment(name: str, cells: pl.Series) -> Moment | None:
    """For distinct filled cells of which most are dates or times, in a form with one reading.

    None for 01/02/2024 while no cell shows which is the month, and for offsets that differ.
    """
    matching = cells.filter(cells.str.contains(_MOMENT))
    if matching.is_empty() or 2 * len(matching) <= len(cells):
        return None
    if matching.str.extract(f":\\d\\d(?:\\.\\d+)?{_OFFSET}$", 1).n_unique() > 1:
        return None
    fullest = re.match(_MOMENT, matching[matching.str.len_bytes().arg_max() or 0])
    assert fullest is not None
    readings = _readings(name, fullest)
    counts = [np.isfinite(to_numbers(matching, moment)).sum() for moment in readings]
    best = max(counts, default=0)
    if counts.count(best) != 1 or (2 * best <= len(cells) and not _is_iso(fullest, best)):
        return None
    return readings[counts.index(best)]


def to_numbers(cells: pl.Series, moment: Moment) -> Floats:
    """NaN for each cell that needs a closer look: a gap, another form, or nanoseconds."""
    shift = 0.0
    if cells.dtype == pl.String and moment.form is not None:
        kind = {"date": pl.Date, "time": pl.Time}.get(moment.unit, pl.Datetime("us"))
        cells = cells.str.strip_chars().str.strptime(kind, moment.form, strict=False)
        shift = moment.number("1970-01-01") if moment.zone else 0.0
    elif _UNITS.get(cells.dtype.base_type()) != moment.unit or (
        bool(getattr(cells.dtype, "time_zone", None)) != bool(moment.zone)
    ):
        return np.full(len(cells), np.nan)
    ticks = cells.to_physical().fill_null(0).to_numpy()
    unusable = cells.is_null().to_numpy()
    unit = getattr(cells.dtype, "time_unit", "ns" if moment.unit == "time" else "day")
    if unit == "ns":
        unusable, ticks = unusable | (ticks % 1000 != 0), ticks // 1000
    size = {"day": 1, "ms": 1000}.get(unit, 1_000_000)
    return np.where(unusable, np.nan, (ticks + int(shift) * size) / size)


def with_tick(moment: Moment, numbers: Floats) -> Moment:
    """Made-up times are as round as these real ones."""
    if moment.unit == "date":
        return moment
    micros = np.rint(numbers * 1e6)
    fitting = (tick for tick in _TICKS if not (micros % round(tick * 1e6)).any())
    return replace(moment, tick=float(next(fitting)))


def _is_iso(cell: re.Match[str], readable: int) -> bool:
    """ISO 8601 may leave out the time or the fraction in some cells, and they are still read."""
    return readable > 0 and (cell["date"] or "").find("-") == 4


def _readings(name: str, cell: re.Match[str]) -> list[Moment]:
    """Each description of a column that this cell fits."""
    time = "%H:%M" + ":%S" * bool(cell["seconds"]) if cell["time"] else ""
    if cell["fraction"]:
        time += "%.3f" if len(cell["fraction"]) <= 4 else "%.6f"
    offset = cell["offset"] or ""
    if not cell["date"]:
        return [] if offset or cell["join"] else [Moment(name, "time", form=time)]
    zone = offset.replace("Z", "+0000").replace(":", "") or None
    days = next(forms for pattern, forms in _DATES.items() if re.fullmatch(pattern, cell["date"]))
    forms = [day + (cell["join"] or "") + time + offset for day in days]
    return [Moment(name, "datetime" if time else "date", zone=zone, form=form) for form in forms]
