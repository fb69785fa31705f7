"""Arrays and frames in, frames out."""

import datetime
import mmap
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from askless.errors import InputError
from askless.tables import MAX_COLUMNS, as_table, attach, store

VERDICTS = np.int8([1, -1, 0])
ASKED = np.array([True, False, True])
COLUMNS = {
    "load": [1, 2, 3],
    "name": ["a", None, "b"],
    "on": [True, False, True],
    "day": [datetime.date(2024, 1, day) for day in (1, 2, 3)],
    "Wind speed": [0.5, -1.0, 1.23e-11],
}
FRAMES = {
    "pandas": pd.DataFrame,
    "nullable": lambda columns: pd.DataFrame({k: pd.array(v) for k, v in columns.items()}),
    "objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "arrow-backed": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": pa.table,
}
frames = pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)


def run_python(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def test_a_float_array_is_not_copied():
    rows = np.random.default_rng(0).random((5, 2))
    table = as_table(rows)
    assert np.shares_memory(table.values, rows)
    assert (table.columns, table.named) == (("x0", "x1"), False)
    assert as_table(table) is table


@pytest.mark.parametrize(
    ("rows", "integer"),
    [
        ([[1, 0], [0, 1]], True),
        (np.eye(2, dtype=bool), True),
        (np.asfortranarray(np.eye(2, dtype=np.float32)), False),
        ([(Decimal(1), 0), (0, 1.0)], False),
    ],
)
def test_other_arrays_become_contiguous_floats(rows, integer):
    table = as_table(rows)
    assert table.values.tolist() == [[1, 0], [0, 1]]
    assert table.values.dtype == float and table.values.flags.c_contiguous
    assert table.description.integer is integer


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([1, 2, 3], r"2-D.*\(3,\)"),
        ([[1, 2], [3]], "row 1 has 1"),
        ({"a": [1]}, "not dict"),
        ([[1, 2], [-np.inf, 3]], "row 1 .* x0: -inf"),
        ([[1, 2], [3, "oops"]], "row 1 .*'x1': 'oops'"),
        (np.array([[1j]]), "complex numbers"),
        ([{"a": 1}, [2]], "row 1 is not"),
        ([{"a": 2**53 + 1}], "9007199254740993 has more digits"),
        ([[Decimal(2**53 + 1)]], "9007199254740993 has more digits"),
        (np.array([[2**53 + 1]]), "9007199254740993 has more digits"),
        ([[0.5, 2**53 + 1]], "9007199254740993 has more digits"),
        ([[10**400]], "beyond 1e308"),
        (np.zeros((2, 0)), "no column"),
        (np.zeros((1, MAX_COLUMNS + 1)), "limit is 1,000"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "'a' 2 times"),
        (pa.table([[1], [2]], names=["a", "a"]), "'a' 2 times"),
        (pd.DataFrame({"a": [1, 2, "oops"]}), "row 2 .* 'a': 'oops'"),
    ],
)
def test_bad_input_is_named(rows, message):
    with pytest.raises(InputError, match=f"^examples.*{message}"):
        as_table(rows, what="examples")


@frames
def test_frames_give_their_values_back_with_their_types(frame):
    table = as_table(frame(COLUMNS))
    assert table.columns == tuple(COLUMNS) and table.named
    assert (table.kept.tolist(), table.row_count) == ([0, 2], 3) and "'name'" in table.notes[0]
    for point, row in zip(table.values, table.kept, strict=True):
        given = table.description.one(point)
        assert given == {name: cells[row] for name, cells in COLUMNS.items()}
        assert list(map(type, given.values())) == [int, str, bool, datetime.date, float]


@pytest.mark.parametrize(
    "rows",
    [
        [[1, 2], [3, np.nan], [5, 6]],
        [[1, 2], [None, 4], [5, 6]],
        [[1, 2], [3, "n/a"], [5, 6]],
        np.ma.masked_equal([[1, 2], [3, 4], [5, 6]], 4),
        [{"a": 1, "b": 2}, {"a": 3}, {"b": 6, "a": 5}],
        pd.DataFrame({"a": [1, pd.NA, 5], "b": [2, 4, 6]}),
    ],
)
def test_a_row_with_a_gap_is_passed_over_and_written_back(rows):
    table = as_table(rows)
    assert (table.values.tolist(), table.kept.tolist()) == ([[1, 2], [5, 6]], [0, 2])
    labelled = attach(table, table.spread(np.int8([1, -1])), np.zeros(3, dtype=bool))
    assert labelled["askless_label"].tolist() == ["yes", "unknown", "no"]


@frames
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([1.0, 2.0, np.inf], "row 2 .*'x': 'inf'"),
        (["1.5", "oops", "2"], "row 1 .*'x': 'oops'"),
        ([1, 2**53 + 1, 2], "row 1 .*more digits"),
    ],
)
def test_a_bad_cell_in_a_frame_is_named(frame, cells, message):
    with pytest.raises(InputError, match=message):
        as_table(frame({"x": cells}))


def test_digits_stored_as_text_are_a_category_unless_named():
    frame = pl.DataFrame({"zip": ["10115", "80331"], "x": [1, 2]})
    assert as_table(frame).description.categorical.tolist() == [True, False]
    assert as_table(frame, columns=["zip"]).values.tolist() == [[10115], [80331]]


def test_columns_pick_and_order_by_name():
    frame = pl.DataFrame(COLUMNS)
    for data in (frame, as_table(frame)):
        table = as_table(data, columns=["windspeed", "LOAD"])
        assert table.columns == ("Wind speed", "load")
        assert table.values[1].tolist() == [-1, 2]
        with pytest.raises(InputError, match="Did you mean 'load'"):
            as_table(data, columns=["laod"])
        with pytest.raises(InputError, match="2 times"):
            as_table(data, columns=["load", "Load"])
    with pytest.raises(InputError, match="holds lists"):
        as_table(pl.DataFrame({"a": [[1]]}), columns=["a"])
    assert as_table([[1, np.nan, 3]], columns=["x2", "x0"]).values.tolist() == [[3, 1]]


def test_an_exact_name_wins_and_a_doubtful_one_is_refused():
    frame = pl.DataFrame({"ab": [1], "AB": [2], "^a.*$": [3], "*": [4]})
    assert as_table(frame, columns=["AB", "*", "^a.*$"]).values.tolist() == [[2, 4, 3]]
    with pytest.raises(InputError, match="could be any of"):
        as_table(frame, columns=["Ab"])


def test_no_rows_is_allowed():
    assert as_table(np.empty((0, 3))).values.shape == (0, 3)
    assert as_table(pl.DataFrame(COLUMNS).clear()).values.shape == (0, 5)


@frames
def test_attach_keeps_the_kind_of_frame_and_replaces_old_labels(frame):
    given = frame({"askless_label": [1, 0, 1], **COLUMNS})
    table = as_table(given)
    assert "askless_label" not in table.columns
    labelled = attach(table, VERDICTS, ASKED)
    assert type(labelled) is (pl.DataFrame if frame is pl.LazyFrame else type(given))
    result = pa.table(labelled).to_pydict()
    assert list(result) == [*COLUMNS, "askless_label", "askless_source"]
    assert result["askless_label"] == ["yes", "no", "unknown"]
    assert result["askless_source"] == ["asked", "inferred", ""]
    assert result["name"] == COLUMNS["name"]


def test_attach_keeps_a_pandas_index_and_leaves_the_input_alone():
    frame = pd.DataFrame([[1, 2], [3, 4], [5, 6]], index=[7, 7, 3])
    labelled = attach(as_table(frame), VERDICTS, ASKED)
    assert labelled.index.tolist() == [7, 7, 3]
    assert labelled.columns.tolist() == [0, 1, "askless_label", "askless_source"]
    assert frame.shape == (3, 2)


def test_a_large_table_is_mapped_from_disk(monkeypatch):
    monkeypatch.setattr(store, "SPILL_BYTES", 1000)
    rows = np.random.default_rng(0).random((400_000, 3))
    table = as_table(pl.DataFrame(rows))
    assert isinstance(table.values.base, mmap.mmap)
    assert np.array_equal(table.values, rows)
    narrow = as_table(table, columns=["column_2"])
    assert isinstance(narrow.values.base, mmap.mmap)
    assert np.array_equal(narrow.values, rows[:, 2:])


def test_arrays_load_no_table_library_and_need_no_pandas():
    code = """
import sys, numpy as np
from askless.tables import as_table, attach
table = as_table([[1, 2]])
assert not {"polars", "pandas", "pyarrow"} & set(sys.modules)
sys.modules["pandas"] = None
print(attach(table, np.int8([1]), np.array([True])).rows())
"""
    assert run_python(code) == "[(1, 2, 'yes', 'asked')]"


def test_pandas_works_without_pyarrow():
    code = """
import sys
sys.modules["pyarrow"] = None
import numpy as np, pandas as pd
from askless.tables import as_table, attach
frame = pd.DataFrame({"a": pd.array([1], "Int64"), "b": ["x"], "c": pd.to_datetime(["2024"])})
print(attach(as_table(frame), np.int8([-1]), np.array([False])).askless_label.tolist())
"""
    assert run_python(code) == "['no']"
