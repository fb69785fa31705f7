"""Columns of dates, times and durations. A date counts days from 1970, and the rest seconds."""

from __future__ import annotations

import contextlib
import importlib.util
import math
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any, Literal
from zoneinfo import ZoneInfo

from numpy.typing import NDArray

from askless.columns.kinds import Column, Number, plain_value
from askless.points import Floats

Unit = Literal["date", "datetime", "time", "duration"]

DAY = 86_400
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Moment(Column):
    """`tick` is the step of made-up values, and `zone` the name of a time zone or its offset.

    `form` is set if the table held text, and is its strftime format, with `%.3f` or `%.6f` for a
    fraction of a second. `pandas` is set if the table held that library's own types.
    """

    unit: Unit
    tick: float = 1.0
    zone: str | None = None
    form: str | None = None
    pandas: bool = False
    kind = "moment"

    def value(self, number: float) -> Any:
        if self.form is not None:
            return self.text(number)
        moment = self._moment(number)
        if self.pandas and importlib.util.find_spec("pandas"):
            import pandas as pd

            return pd.Timedelta(moment) if self.unit == "duration" else pd.Timestamp(moment)
        return moment

    def text(self, number: float) -> str:
        if self.form is None:
            return str(self.stored(number))
        moment = self._moment(number)
        fraction = f".{getattr(moment, 'microsecond', 0):06}"
        return moment.strftime(self.form.replace("%.3f", fraction[:4]).replace("%.6f", fraction))

    def json_value(self, number: float) -> Any:
        return self.stored(number) if self.form is None else self.text(number)

    def stored(self, number: float) -> Any:
        if self.unit == "duration":
            return Number(self.name, whole=True).value(number)
        return self._moment(number).isoformat()

    def restored(self, stored: Any) -> float:
        try:
            return self.number(stored)
        except ValueError:
            return math.nan

    def number(self, value: Any) -> float:
        nanoseconds = getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0)
        if nanoseconds or re.search(r":\d\d\.\d{6}0*[1-9]", str(value)):
            raise ValueError(f"{value} is finer than a microsecond: round it")
        value = plain_value(value)
        if self.unit == "duration":
            is_span = isinstance(value, timedelta)
            return value.total_seconds() if is_span else Number(self.name).number(value)
        moment = self._parsed(value.strip()) if isinstance(value, str) else value
        if self.unit == "time" and isinstance(moment, time):
            return (datetime.combine(_EPOCH, moment, None) - _EPOCH).total_seconds()
        if self.unit != "time" and isinstance(moment, date):
            seconds = self._seconds(moment)
            if self.unit == "datetime" and math.isfinite(seconds):
                return seconds
            if seconds % DAY == 0:
                return seconds / DAY
        raise ValueError(f"{value!r} is not a {self.unit} like {self.text(0.0)}")

    def array(self, numbers: Floats) -> NDArray[Any]:
        values = super().array(numbers)
        if self.form or self.zone or self.unit in ("date", "time"):
            return values
        return values.astype("m8[us]" if self.unit == "duration" else "M8[us]")

    @property
    def step(self) -> float:
        return self.tick

    def _moment(self, number: float) -> Any:
        span = timedelta(seconds=number * (DAY if self.unit == "date" else 1))
        if self.unit == "duration":
            return span
        moment = _EPOCH + span
        if self.zone is not None:
            return moment.replace(tzinfo=UTC).astimezone(_zone(self.zone))
        return {"date": moment.date(), "time": moment.time(), "datetime": moment}[self.unit]

    def _seconds(self, moment: date) -> float:
        if not isinstance(moment, datetime):
            moment = datetime.combine(moment, time())
        if self.zone is None:
            return math.nan if moment.tzinfo else (moment - _EPOCH).total_seconds()
        moment = moment.replace(tzinfo=moment.tzinfo or _zone(self.zone))
        return (moment - _EPOCH.replace(tzinfo=UTC)).total_seconds()

    def _parsed(self, text: str) -> date | time | None:
        """In the column's own form, or else in that of ISO 8601."""
        with contextlib.suppress(ValueError):
            form = (self.form or "").replace("%.3f", ".%f").replace("%.6f", ".%f")
            moment = datetime.strptime(text, form)
            if text:
                return moment.time() if self.unit == "time" else moment
        with contextlib.suppress(ValueError):
            return (time if self.unit == "time" else datetime).fromisoformat(text)
        return None


def _zone(name: str) -> tzinfo | None:
    return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)
