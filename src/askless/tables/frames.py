"""Tables in memory as sources: pandas, polars, Arrow, lists of dicts and arrays of objects.

A pandas frame needs no pyarrow.
"""

from __future__ import annotations

import datetime
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any
from zoneinfo import available_timezones

import numpy as np
import polars as pl

from askless.columns import Levels
from askless.columns.kinds import NUMBER_TYPES, plain_value
from askless.errors import InputError
from askless.tables.source import Source
from askless.tables.table import require_distinct

_UNIFORM_TYPES = (str, bool, float, datetime.date, datetime.time, datetime.timedelta)


class FrameSource(Source):
    """`library` names the library that made `frame`, or is "python" for a dict of columns."""

    is_file = False

    def __init__(self, frame: Any, library: str, what: str) -> None:
        self.what, self.library, self.is_pandas = what, library, library == "pandas"
        self.original = frame.copy(deep=False) if self.is_pandas else frame
        self.untyped: set[str] = set()
        self.opaque: set[str] = set()
        self.declared: dict[str, Levels] = {}
        self.objects: dict[str, Sequence[Any]] = {}
        self.zones: dict[str, str] = {}
        if library in ("pandas", "python"):
            require_distinct([str(name) for name in frame], what)
            convert = self._from_pandas if self.is_pandas else self._from_python
            self.frame = pl.DataFrame(
                {str(n): convert(str(n), cells) for n, cells in frame.items()}
            )
        else:
            require_distinct(getattr(frame, "column_names", ()), what)
            self.frame = frame.collect() if isinstance(frame, pl.LazyFrame) else pl.DataFrame(frame)
            self.frame = self.frame.with_columns(
                self._from_python(cells.name, cells.to_list()).alias(cells.name)
                for cells in self.frame
                if cells.dtype == pl.Object
            )
        if library == "pyarrow":
            self._read_dictionaries(frame)
        self.names = tuple(self.frame.columns)

    @classmethod
    def of_records(cls, records: Sequence[Mapping[Any, Any]], what: str) -> FrameSource:
        """A key that a row lacks is a gap."""
        for row, record in enumerate(records):
            if not isinstance(record, Mapping):
                raise InputError(f"{what}: row 0 is a dict, and row {row} is not")
        names = dict.fromkeys(name for record in records for name in record)
        return cls({name: [row.get(name) for row in records] for name in names}, "python", what)

    @classmethod
    def of_array(cls, array: Any, names: Sequence[str], what: str) -> FrameSource:
        source = cls(dict(zip(names, array.T, strict=True)), "python", what)
        source.is_array = True
        if array.dtype.kind in "US":  # NumPy makes text of numbers that stand beside a word
            source.untyped.update(names)
        return source

    def batches(
        self, floats: Sequence[str] = (), mark: str = ".", texts: Sequence[str] = ()
    ) -> Iterator[pl.DataFrame]:
        for start in range(0, max(1, self.frame.height), self.batch_rows):
            yield self.frame.slice(start, self.batch_rows)

    def level_values(self, name: str, texts: pl.Series) -> tuple[Any, ...]:
        if name not in self.objects:
            return super().level_values(name, texts)
        by_text: dict[str, Any] = {}
        for value in self.objects[name]:
            if value is not None and (other := by_text.setdefault(str(value), value)) != value:
                raise InputError(
                    f"{self.what}, column {name!r} holds both {other!r} and {value!r}, which are "
                    "spelled alike: make them one value, or spell them apart"
                )
        return tuple(by_text[text] for text in sorted(texts))

    def _from_pandas(self, name: str, cells: Any) -> pl.Series:
        if cells.dtype.name == "category":
            values = tuple(map(plain_value, cells.cat.categories))
            self.declared[name] = Levels(name, values, bool(cells.cat.ordered))
            if not all(isinstance(value, str) for value in values):
                self.objects[name] = values
            texts = pl.Series([*map(str, values), None], dtype=pl.String)
            return texts.gather(cells.cat.codes.to_numpy())  # the code of a gap is -1
        if isinstance(cells.dtype, np.dtype) and cells.dtype.kind != "O":
            return self._from_python(name, cells.to_numpy())
        missing = cells.isna().to_numpy()
        if cells.dtype.kind in "biuf":
            kind = getattr(cells.dtype, "numpy_dtype", cells.dtype.type)
            series = pl.Series(cells.to_numpy(dtype=kind, na_value=0))
            return series.scatter(np.flatnonzero(missing), None) if missing.any() else series
        if getattr(cells.dtype, "tz", None) is not None and not missing.all():
            naive = self._from_python(name, cells.dt.tz_convert(None).to_numpy())
            return self._zoned(name, naive, cells.dropna().iloc[0])
        return self._from_python(name, np.where(missing, None, cells.to_numpy(dtype=object)))

    def _from_python(self, name: str, cells: Any) -> pl.Series:
        """Values of one plain type keep it. All others become text, and are kept in `objects`."""
        if isinstance(cells, np.ndarray) and not np.ma.is_masked(cells):
            if cells.dtype.kind in "biuf" or cells.dtype in ("M8[ns]", "m8[ns]", "M8[D]"):
                return pl.Series(cells)
            if cells.dtype.kind in "Mm":
                return pl.Series(cells.astype(f"{cells.dtype.kind}8[us]"))
        values = cells.tolist() if isinstance(cells, np.ndarray) else cells
        if not set(map(type, values)) <= {str, type(None)}:
            values = list(map(plain_value, values))
        types = set(map(type, values)) - {type(None)}
        if len(types) <= 1 and types <= set(_UNIFORM_TYPES):
            return pl.Series(values, dtype=None if types else pl.String)
        if types == {int} and all(abs(value or 0) < 2**63 for value in values):
            return pl.Series(values, dtype=pl.Int64)
        if all(issubclass(kind, datetime.datetime) for kind in types):
            filled = [value for value in values if value is not None]
            is_exact = not any(getattr(value, "nanosecond", 0) for value in filled)
            if is_exact and len({str(value.tzinfo) for value in filled}) == 1:
                utc = pl.Series(list(map(_in_utc, values)), dtype=pl.Datetime("us"))
                return self._zoned(name, utc, filled[0]) if filled[0].tzinfo else utc
        self.objects[name] = values
        if not all(issubclass(kind, Hashable) for kind in types):
            self.opaque.add(name)
        if any(issubclass(kind, NUMBER_TYPES) for kind in types):
            self.untyped.add(name)
        return pl.Series([None if v is None else str(v) for v in values], dtype=pl.String)

    def _zoned(self, name: str, utc: pl.Series, example: datetime.datetime) -> pl.Series:
        """polars knows zones by name only, so a bare offset is kept beside the frame."""
        utc, zone = utc.dt.replace_time_zone("UTC"), str(example.tzinfo)
        if zone in available_timezones():
            return utc.dt.convert_time_zone(zone)
        self.zones[name] = example.strftime("%z")
        return utc

    def _read_dictionaries(self, table: Any) -> None:
        """polars forgets that an Arrow dictionary is ordered."""
        for field, cells in zip(table.schema, table.columns, strict=True):
            if getattr(field.type, "ordered", False):
                whole = cells.combine_chunks() if hasattr(cells, "chunks") else cells
                self.declared[field.name] = Levels(field.name, whole.dictionary.to_pylist(), True)


def _in_utc(moment: datetime.datetime | None) -> datetime.datetime | None:
    if moment is None or moment.tzinfo is None:
        return moment
    return moment.astimezone(datetime.UTC).replace(tzinfo=None)
