"""What each column is taken for, and what the oracle then sees of it."""

import enum
import json
import pickle
from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from askless.columns import Columns, LeftOutColumn, Levels, Moment, Number
from askless.errors import InputError
from askless.tables import ReadOptions, as_table, delimited, matching, read_table, write_rows

BERLIN = ZoneInfo("Europe/Berlin")
Mode = enum.Enum("Mode", ["FAST", "SAFE"])


@pytest.fixture
def column(tmp_path):
    """Read a CSV file that has these cells beside a column of numbers."""

    def column(cells, name="c", **options):
        lines = [f"{name},x", *(f"{cell},{row}" for row, cell in enumerate(cells))]
        (tmp_path / "rows.csv").write_text("\n".join(lines))
        return read_table(tmp_path / "rows.csv", **options)

    return column


def seen(table, name="c"):
    return [table.description.one(point)[name] for point in table.values]


def assert_round_trips(table):
    columns = table.description
    stored = Columns.from_json(json.loads(json.dumps(columns.to_json())))
    assert pickle.loads(pickle.dumps(columns)) == columns
    for point in table.values:
        assert columns.point(columns.one(point)).tolist() == point.tolist()
        assert columns.point(columns.texts(point)).tolist() == point.tolist()
        assert columns.point(json.loads(columns.json_line(point))).tolist() == point.tolist()
        restored = stored.restored(json.loads(json.dumps(columns.stored(point))))
        assert restored.tolist() == point.tolist()


@pytest.mark.parametrize(
    "rising",
    [
        ["3.9", "3.10", "3.10.2", "10.0"],
        ["v1.2", "v1.10", "v2"],
        ["off", "on"],
        ["No", "Yes"],
        ["2023-12-31", "2024-01-02"],
        ["31.12.2023", "02.01.2024"],
        ["01/02/2024", "01/13/2024", "02/01/2024"],
        ["28 Feb 2024", "10 Apr 2024"],
        ["09:30", "17:05"],
        ["2024-01-02 03:04:05.120", "2024-01-02 03:04:05.125"],
        ["2024-01-02T03:04:05Z", "2024-01-03T00:00:00Z"],
        ["2024-01-02T23:00+02:00", "2024-01-03T01:00+02:00"],
    ],
    ids=lambda cells: cells[0],
)
def test_ordered_text_rises_and_reaches_the_oracle_as_typed(column, rising):
    for table in (column(rising[::-1]), as_table(pl.DataFrame({"c": rising[::-1]}))):
        assert seen(table) == rising[::-1] and not table.description.categorical.any()
        assert (np.diff(table.values[:, 0]) < 0).all()
        assert_round_trips(table)


@pytest.mark.parametrize(
    "cells",
    [
        ["fp16", "FP16", "None", "NA", "fp16"],
        ["yes", "Yes", "no"],
        ["007", "07", "007"],
        ["01/02/2024", "02/01/2024"],
        ["2024-01-02T01:00+01:00", "2024-01-02T02:00+02:00"],
        ["10.0.0.1", "10.0.0.2"],
        ["auto", "max", "1"],
    ],
    ids=lambda cells: cells[0],
)
def test_doubtful_text_is_a_category_that_merges_nothing(column, cells):
    table = column(cells)
    assert seen(table) == cells and table.description.categorical[0]
    assert_round_trips(table)


@pytest.mark.parametrize(
    "rising",
    [
        [date(1969, 12, 31), date(9999, 12, 31)],
        [datetime(2024, 1, 2), datetime(2024, 1, 2, 0, 0, 0, 1)],
        [datetime(2024, 10, 27, 1, tzinfo=BERLIN), datetime(2024, 10, 27, 4, tzinfo=BERLIN)],
        [datetime(2024, 1, day, tzinfo=UTC) for day in (1, 2)],
        [time(9, 30), time(9, 30, 1)],
        [timedelta(seconds=0.5), timedelta(days=2)],
    ],
    ids=repr,
)
@pytest.mark.parametrize("library", [pl.DataFrame, pd.DataFrame, pa.table, None])
def test_dates_and_times_keep_their_type_and_zone(library, rising):
    table = as_table(library({"c": rising}) if library else [{"c": cell} for cell in rising])
    assert seen(table) == rising and table.values[0, 0] < table.values[1, 0]
    assert all(isinstance(value, type(rising[0])) for value in seen(table))
    assert [getattr(v, "hour", 0) for v in seen(table)] == [getattr(v, "hour", 0) for v in rising]
    assert_round_trips(table)


def test_made_up_times_are_as_round_as_the_real_ones():
    east = timezone(timedelta(hours=5, minutes=30))
    frame = pd.DataFrame(
        {
            "day": pd.date_range("2024", periods=3),
            "at": pd.date_range("2024", periods=3, freq="min", tz=east),
        }
    )
    table = as_table(frame)
    assert table.description.steps.tolist() == [86400, 60]
    assert table.description.one(table.values[1])["at"].isoformat() == "2024-01-01T00:01:00+05:30"
    with pytest.raises(InputError, match=r"row 1 .*finer than a microsecond"):
        as_table(pd.DataFrame({"at": pd.to_datetime([0, 1])}))


def test_a_word_among_dates_is_named_and_a_gap_is_not(column):
    assert column(["2024-01-02", "n/a", "", "2024-01-03"]).kept.tolist() == [0, 3]
    with pytest.raises(InputError, match=r"line 3, column 'c': 'soon' is not a date"):
        column(["2024-01-02", "soon", "2024-01-03"])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("c", ["3.9", "3.10", "3.11"]),
        ("c", ["3.8", "3.9", "3.11"]),
        ("c", ["3.1", "3.10"]),
        ("c", ["3.10", "3.11", "3.12"]),
        ("api_version", ["1.5", "1.25"]),
    ],
)
def test_versions_that_could_be_decimals_are_refused_until_settled(column, name, cells):
    with pytest.raises(InputError, match=f"versions or decimals.*--levels '{name}={cells[0]},"):
        column(cells, name)
    assert seen(column(cells, name, levels={name: cells}), name) == cells
    decimals = column(cells, name, options=ReadOptions(decimal="."))
    assert seen(decimals, name) == list(map(float, cells))


def test_a_version_far_down_a_file_is_found(column, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 100)
    with pytest.raises(InputError, match="versions or decimals"):
        column(["3.9"] * 100 + ["3.10"])


def test_versions_need_no_settling_when_named_so_or_stored_as_text(column, tmp_path):
    assert seen(column(["3.10", "3.12"], "python"), "python") == ["3.10", "3.12"]
    write_rows(tmp_path / "rows.xlsx", {"c": ["3.10", "3.9"], "x": [1, 2]})
    for data in (tmp_path / "rows.xlsx", pd.DataFrame({"c": ["3.10", "3.9"]})):
        for columns in (None, ["c"]):
            assert as_table(data, columns=columns).description.kinds[0].values == ("3.9", "3.10")


def test_ordinary_decimals_stay_numbers(column):
    rng = np.random.default_rng(0)
    random = [rng.uniform(0, top, 12).round(2).tolist() for top in (1, 4, 20) for _ in range(5)]
    grids = [[0.1, 0.15, 0.2], [0.5, 0.25, 1], ["0.10", "0.11"], ["1.50", "2.25"], ["9.50", "10.5"]]
    for cells in (*random, *grids):
        assert seen(column(cells)) == list(map(float, cells))


def test_levels_come_from_the_option_or_the_type(column):
    cells, order = ["L", "S", "L"], ["S", "M", "L"]
    ordered = pd.DataFrame({"c": pd.Categorical(cells, order, ordered=True)})
    enum = pl.DataFrame({"c": pl.Series(cells, dtype=pl.Enum(order))})
    for table in (
        column(cells, levels={"C": order}),
        *map(as_table, (ordered, enum, pa.table(ordered))),
    ):
        assert table.description.kinds[0] == Levels("c", tuple(order), ordered=True)
        assert table.values[:, 0].tolist() == [2, 0, 2]
    assert seen(column(["8.0", "1", "n/a"], levels={"c": [1, 2, 8]})) == [8, 1]
    array = as_table([[8, 0.5], [1, 0.25]], levels={"x0": [1, 2, 8]})
    assert array.description.one(np.array([1, 0.5])).tolist() == [2, 0.5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": {"c": ["S", "M"]}}, "line 3, column 'c': 'L' is not one of its levels"),
        ({"levels": {"c": [3.1, 3.10]}}, "twice"),
        ({"levels": {"c": {"S", "L"}}}, "rising order"),
        ({"levels": {"cc": ["S"]}}, "Did you mean 'c'"),
        ({"levels": ["S"]}, "levels must be like"),
        ({"log": ["c"]}, "does not hold numbers"),
        ({"log": "x"}, "line 2, column 'x': 0 has no logarithm"),
    ],
)
def test_options_that_do_not_fit_are_named(column, options, message):
    with pytest.raises(InputError, match=message):
        column(["S", "L"], **options)


@pytest.mark.parametrize(
    "cells",
    [[1, "auto", "max"], [(1, 2), (3,), (1, 2)], list(Mode), pd.Categorical([30, 4, 30])],
    ids=repr,
)
def test_a_category_of_other_values_gives_those_values(cells):
    table = as_table(pd.DataFrame({"c": cells}))
    assert seen(table) == list(cells) and table.description.categorical.all()
    assert_round_trips(table)


def test_values_that_are_spelled_alike_are_never_merged():
    with pytest.raises(InputError, match="both 1 and '1'"):
        as_table(pd.DataFrame({"c": [1, "1", "a", "b", "c"]}))


@pytest.mark.parametrize("dtype", [object, str])
def test_an_array_with_text_keeps_every_column_in_place(dtype):
    rows = [[f"run {row}", "ab"[row % 2], row / 4] for row in range(30)]
    table = as_table(np.array(rows, dtype=dtype))
    assert table.description.many(table.values).tolist() == rows
    assert_round_trips(table)


def test_identifiers_and_notes_are_left_out_and_cannot_be_read():
    frame = pl.DataFrame(
        {
            "run": [f"secret {row}" for row in range(40)],
            "remark": ["secret"] + [None] * 39,
            "Notes": ["secret", None] * 20,
            "pair": [f"p{row // 2}" for row in range(40)],
        }
    )
    columns = as_table(frame).description
    assert (columns.names, columns.left_out) == (("pair",), ("run", "remark", "Notes"))
    assert b"secret" not in pickle.dumps(columns)
    row = pickle.loads(pickle.dumps(columns.one(np.zeros(1))))
    for read in (row.__getitem__, row.get, row.__contains__, columns.many(np.zeros((1, 1))).get):
        with pytest.raises(LeftOutColumn, match=r"'run', which was left out.*\['pair', 'run'\]"):
            read("run")
    assert row == {"pair": "p0"} and row.get("other") is None
    assert as_table(frame, columns=["run"]).description.categorical.all()
    assert not as_table(frame.select("run").head(5)).description.left_out


def test_a_category_is_judged_by_the_whole_table_not_its_first_rows(column, monkeypatch):
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 400)
    assert column([f"part {row % 100}" for row in range(300)]).description.categorical[0]


def test_new_rows_are_read_under_the_old_description():
    old = as_table(pl.DataFrame({"c": ["b", "d"], "x": [1, 2]}), log=["x"]).description
    new = pl.DataFrame({"x": [5, 6, -1, None, 7], "c": ["d", "a", "b", "b", "b"], "y": range(5)})
    for data in (new, new.to_dicts(), new.select("c", "x").rows(), as_table(new)):
        table = matching(data, old)
        assert (table.values.tolist(), table.kept.tolist()) == ([[1, 5], [0, 7]], [0, 4])


def test_a_stored_value_is_never_taken_for_another():
    columns = Columns((Levels("v", ("3.9", "3.10")), Number("x"), Moment("t", "date")))
    assert columns.restored(["3.10", 2, "1970-01-03"]).tolist() == [1, 2, 2]
    assert np.isnan(columns.restored([3.1, "2", 2])).all()


@pytest.mark.parametrize(
    ("point", "message"),
    [
        ([2**53 + 1, "a"], "more digits"),
        ({"x": np.int64(2**53 + 1), "c": "a"}, "more digits"),
        (["9007199254740993", "a"], "more digits"),
        ([10**400, "a"], "more digits"),
        ([np.nan, "a"], "not a finite number"),
        ([1, "b"], "not one of its levels"),
        ({"x": 1}, "no value for 'c'"),
        ([1], "1 values for 2 columns"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_point_that_does_not_fit_is_named(point, message):
    with pytest.raises(InputError, match=message):
        Columns((Number("x"), Levels("c", ("a",)))).point(point)
