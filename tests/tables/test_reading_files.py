"""Files as people save them."""

import io
import json
import os
import pickle
import sys
import threading
from dataclasses import asdict

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from askless.errors import InputError
from askless.tables import ReadOptions, as_table, delimited, read_cells, read_table

VALUES = [[1.5, 1200], [-2.25, 3]]


@pytest.fixture
def save(tmp_path):
    def save(text, name="rows.csv"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,1200\n-2.25,3",
        "\ufeffx,y\r\n1.5,1200\r\n-2.25,3\r\n",
        "x,y\r1.5,1200\r-2.25,3\r",
        "x,y\r\r\n1.5,1200\r\r\n-2.25,3\r\r\n",
        "x;y\n1,5;1200\n-2,25;3\n",
        "x\ty\n1,5\t1 200\n−2,25\t3\n",
        "x|y\n1.5|1.2E+03\n-2.25|+3\n",
        'x,y\n"1,5",1200\n"-2,25",3\n',
        'x,y\n1.5,"1,200.0"\n-2.25,3\n',
        "x;y\n1,5;1.200,00\n-2,25;3\n",
        '"x","y"\n"1.5","1200"\n"-2.25","3"\n',
        ' x , y \n 1.5 , 1200 \n-2.25, "3"\n',
        "x,y,\n1.5,1200,\n-2.25,3,\n",
        "x,y\n1.5,1200,,\n-2.25,3\n",
        "\n\nx,y\n\n1.5,1200\n,\n \n-2.25,3\n,\n",
        "Run 5,\n,\nx,y\n1.5,1200\n-2.25,3\n",
        "Run 5; March\nx,y\n1.5,1200\n-2.25,3\n",
        "sep=;\nx;y\n1,5;1200\n-2,25;3\n",
        "Operator,Kim\nSite,North\n\nx,y\n1.5,1200\n-2.25,3\n",
        "# made today, by hand\nx,y\n1.5,1200\n-2.25,3\n",
        ",x,y\n0,1.5,1200\n1,-2.25,3\n",
        'x,y,note\n1.5,1200,"two\nlines"\n-2.25,3,5" pipe\n',
        "x,y,note\n1.5,1200\n-2.25,3,a;b;c\n",
        "id,x,y\nx^1,1.5,1200\nb,-2.25,3\n",
        "id,x,y\n007,1.5,1200\n120,-2.25,3\n",
        "id,x,y\n12345678901234567891,1.5,1200\n5,-2.25,3\n",
        "x y\n1.5 1200\n-2.25 3\n",
        "      x     y\r\n    1.5  1200 \r\n\r\n  -2.25 \t   3\r\n",
        "# x y\n1.5e0 1.2e3\n-2.25 3\n",
        "Trial\nx y\n1,5 1200\n-2,25 3\n",
        '"x" "y"\n"Mazda RX4" 1.5 1200\n"Fiat" -2.25 3\n',
        "x,y\na,1.5,1200\nb,-2.25,3\n",
        "x,y\n1.5,1200,\n-2.25,3,\n",
        "x,y,askless_label,askless_source\n1.5,1200,1,\n-2.25,3,0,\n",
    ],
)
def test_every_spelling_gives_the_same_table(save, text):
    table = as_table(save(text))
    assert (table.columns, table.values.tolist()) == (("x", "y"), VALUES)


@pytest.mark.parametrize(
    ("text", "columns", "values"),
    [
        ("temp, C;press, bar\n1,5;2,5\n", ("temp, C", "press, bar"), [[1.5, 2.5]]),
        ("name;city;temp, C\na;b;1,5\n", ("name", "city", "temp, C"), [[0, 0, 1.5]]),
        ("cores mem\n64 128\n32 256\n", ("cores", "mem"), [[64, 128], [32, 256]]),
        ("cost\n64 128\n500\n", ("cost",), [[64128], [500]]),
        ("total cost\n64 128\n500\n20\n30\n", ("total cost",), [[64128], [500], [20], [30]]),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n"3" 9 1\n', ("a", "b"), [[5, 6], [7, 8], [9, 1]]),
        ("nm,400\n" + "0.5,0.25\n" * 5, ("nm", "400"), [[0.5, 0.25]] * 5),
        ("x,y\n1,\n3,n/a\n5\n7,8\n9,NaN\n", ("x", "y"), [[7, 8]]),
        ("x\n1,5\n2\n", ("x",), [[1.5], [2]]),
        ("x,y\n1,5\n", ("x", "y"), [[1, 5]]),
        ("x,y\n1.234,2\n", ("x", "y"), [[1.234, 2]]),
        ("x;y\n1,234;0,5\n", ("x", "y"), [[1.234, 0.5]]),
        ("Na,K\n1,2\n", ("Na", "K"), [[1, 2]]),
        ("x,on\n1,TRUE\n2,false\n", ("x", "on"), [[1, 1], [2, 0]]),
        ("x\n1e20\n100000000000000000000\n", ("x",), [[1e20], [1e20]]),
        (",0,1\n0,5,6\n", ("0", "1"), [[5, 6]]),
        ("0,1\n" + "0.5,1.5\n" * 10, ("0", "1"), [[0.5, 1.5]] * 10),
        ("x,y\n", ("x", "y"), []),
    ],
)
def test_tables_that_need_care(save, text, columns, values):
    table = read_table(save(text))
    assert (table.columns, table.values.tolist()) == (columns, values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n3,4\n5,6,7\n", "line 4 has 3 cells"),
        ("x,y\n1,2,3\n4\n5,6\n7,8\n", "line 2 has 3 cells"),
        ("x,y\n1,2\n\n3,ND\n", "line 4, column 'y': 'ND'"),
        ("x,y\nn/a,oops\n3,4\n5,6\n", "line 2, column 'y'"),
        ("x,y\n\noops,2\n\n3,4\n\n5,6\n", "line 3, column 'x'"),
        ("cores mem\n64 128\n32\n16 256\n8 512\n", "line 3 has 1 cells between its spaces"),
        ('"a" "b" "c"\n"1" 5 6 \n"2" 7 8 \n', "row names, as from R"),
        ("a\tb\tc\n7\t5\t6\t\n2\t7\t8\t\n", "row names, as from R"),
        ("1.5,ND,3\n2.5,4,5\n3.5,6,7\n", "may be data.*header_row"),
        ("ND,64\n" + "1,128\n" * 6, "may be data"),
        ("fp16,ND\nfp16,1\nfp32,2\nfp16,3\n", "may be data"),
        ('x\n"9,007,199,254,740,993"\n1.5\n', "more digits"),
        ("n,x\na,1\nb,\nc,2\nTotal,3\n", "line 5 says 'Total'"),
        ('n,x\n"a\nb",1\nc,inf\n', "line 4, column 'x': 'inf'"),
        ("x,y\n°C,bar\n1,2\n3,4\n", "line 2.*row of units.*--units-row"),
        ("x,y\n1,12%\n2,15%\n", "'12%' is not"),
        ('x,y\n"1,234",2.5\n', "'1,234' could mean.*decimal option"),
        ("x;y\n1,234;2\n", "'1,234' could mean"),
        ("x;y\n1.234;2\n", "'1.234' could mean"),
        ("x\ty\n1.500\t2\n12\t3\n", "'1.500' could mean"),
        ("x;y\n1,5;2,5\n1.5;3,5\n", "line 3.*decimal mark ','"),
        ("1,2,3\n4,5,6\n", "no row of column names.*header_row"),
        ("0,1\n1,1\n", "no row of column names"),
        ('x,n\n1,a\n2,"open\n3,b\n', "line 3.*quotes"),
        ("x,x\n1,2\n", "'x' 2 times"),
        ("n,x\na,1\nb,2\nTotal,3\n", "line 4 says 'Total'"),
        ("id\nc\nd\n", "only identifiers"),
        ("", "is empty"),
        ("x,é\n1,2\n".encode("cp1252"), "encoding option"),
        ("x,y\n1,2\n".encode("utf-16"), "encoding option"),
        ("x,y\n1,2\n".encode("utf-16-le"), "encoding option"),
        (b"x,n\n" + b"1,a\n" * 500 + b"1,\xe9\n", "line 502.*encoding option"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_what_cannot_be_read_is_named(save, text, message):
    with pytest.raises(InputError, match=f"rows.csv.*{message}"):
        read_table(save(text))


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("x;y\n1,234;2\n", {"decimal": ","}, [[1.234, 2]]),
        ("x;y\n1,234;2\n", {"decimal": "."}, [[1234, 2]]),
        ("x;y\n1.234;2\n", {"decimal": ","}, [[1234, 2]]),
        ("x,y\n1.234,2\n", {"decimal": ","}, [[1234, 2]]),
        ("1,2\n3,4\n", {"header_row": 0}, [[1, 2], [3, 4]]),
        ("1,2\n3,4\n", {"header_row": 1}, [[3, 4]]),
        ("a,b\n" * 300 + "x;y\n3;4\n", {"header_row": 301}, [[3, 4]]),
        ("x,y\n°C,bar\n\n1,2\n3,4\n", {"units_row": True}, [[1, 2], [3, 4]]),
        ("x y\n(deg C) bar\n1 2\n3 4\n", {"units_row": True}, [[1, 2], [3, 4]]),
        ("64 128\n32 256\n", {"header_row": 0}, [[64, 128], [32, 256]]),
        ("x y\n64 128\n", {"separator": "space"}, [[64, 128]]),
        ("x y\n64 128\n", {"separator": ","}, [[64128]]),
        ("x:y\n1:2\n", {"separator": ":"}, [[1, 2]]),
        ("x,y\n1,2\n", {"separator": "tab"}, [[1.2]]),
        ("x,é\n1,2\n".encode("cp1252"), {"encoding": "cp1252"}, [[1, 2]]),
        ("x\té\r\n1\t2\r\n".encode("utf-16"), {"encoding": "utf-16"}, [[1, 2]]),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_options_override_detection(save, text, options, values):
    stored = json.dumps(asdict(ReadOptions(**options)))
    table = read_table(save(text), options=ReadOptions(**json.loads(stored)))
    assert table.values.tolist() == values


@pytest.mark.parametrize(
    "option", [{"separator": ";;"}, {"decimal": ";"}, {"header_row": -1}, {"encoding": "nope"}]
)
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        ReadOptions(**option)


def test_notes_say_what_was_detected(save):
    notes = " ".join(read_table(save("Trial;;\nid;x;y\na;1,5;2\n")).notes)
    for part in ("semicolon", "1 title row", "decimal commas"):
        assert part in notes


def test_codes_are_numbers_when_named_and_only_if_they_fit(save):
    path = save("code,id\n007,12345678901234567891\n")
    assert read_table(path, columns=["code"]).values.tolist() == [[7]]
    with pytest.raises(InputError, match=r"line 2.*more digits"):
        read_table(path, columns=["id"])


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [
        ("1.5;2", "3;oops", "'oops'"),
        ("1.5;2", "3;9007199254740993", "more digits"),
        ("1.5;2", "3;4;5", "3 cells"),
        ("1,5;2", "3;1.234", "could mean"),
        ("1;2", "3;1.234", "could mean"),
    ],
)
def test_a_fault_far_down_is_found(save, monkeypatch, first, last, message):
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 2000)
    with pytest.raises(InputError, match=f"line 1002.*{message}"):
        read_table(save("x;y\n" + f"{first}\n" * 1000 + last))


@pytest.mark.parametrize("name", ["rows.parquet", "rows.xlsx"])
def test_a_damaged_or_missing_file_is_named(save, tmp_path, name):
    with pytest.raises(InputError, match=f"{name}: No such file"):
        read_table(tmp_path / name)
    with pytest.raises(InputError, match=f"cannot read .*{name}"):
        read_table(save("x,y\n1,2\n" * 10, name))


def test_standard_input_and_pipes(monkeypatch, tmp_path):
    text = b"x,y\n1.5,1200\n-2.25,3\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text)))
    assert read_table("-").values.tolist() == VALUES
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[text]).start()
    assert read_table(tmp_path / "pipe").values.tolist() == VALUES


def test_parquet_leaves_out_ids_and_a_pandas_index(tmp_path):
    frame = pd.DataFrame(VALUES, columns=["x", "y"], index=[7, 7])
    frame["id"] = [2**60 + 1, 2**60 + 3]
    frame.to_parquet(tmp_path / "rows[1].parquet")
    table = read_table(tmp_path / "rows[1].parquet")
    assert (table.columns, table.values.tolist()) == (("x", "y"), VALUES)


def test_a_workbook_with_a_cover_sheet_a_title_and_a_tiny_value(tmp_path):
    data = [[], ["", "Trial"], [], ["", "id", "x", "y"], ["", "007", 1.23e-11, "2.5"]]
    path = workbook(tmp_path / "rows.xlsx", cover=[["Read me"]], data=data, more=[["z"], [9]])
    table = read_table(path)
    assert (table.columns, table.values.tolist()) == (("x", "y"), [[1.23e-11, 2.5]])
    assert "'data'" in table.notes[0] and "row 4" in table.notes[1]
    for sheet in ("More", "3"):
        assert read_table(path, options=ReadOptions(sheet=sheet)).values.tolist() == [[9]]
    with pytest.raises(InputError, match=r"no sheet 'nope'.*'cover'"):
        read_table(path, options=ReadOptions(sheet="nope"))


def test_a_row_of_numbers_is_never_skipped_as_units(save, tmp_path):
    units = ReadOptions(units_row=True)
    with pytest.raises(InputError, match="leave out the units_row"):
        read_table(save("x,y\n1,2\n3,4\n"), options=units)
    path = workbook(tmp_path / "rows.xlsx", data=[["x"], ["mm"], [1], [2]])
    assert read_table(path, options=units).values.tolist() == [[1], [2]]


@pytest.mark.parametrize("results", [(0, 0), ("", ""), (0, 12)])
def test_formulas_are_read_only_if_they_were_calculated(tmp_path, results):
    with xlsxwriter.Workbook(tmp_path / "rows.xlsx") as book:
        book.add_worksheet("cover")
        sheet = book.add_worksheet()
        for row, cells in enumerate([["a", "b", "area"], [0, 2], [3, 4]]):
            sheet.write_row(row, 1, cells)
        for row, result in enumerate(results, 2):
            sheet.write_formula(f"D{row}", f"=B{row}*C{row}", None, result)
    if any(results):
        assert read_table(tmp_path / "rows.xlsx").values[:, 2].tolist() == [0, 12]
        return
    for read in (read_table, lambda path: read_cells(path).text("area")):
        with pytest.raises(InputError, match=r"D2 in column 'area'.*never calculated"):
            read(tmp_path / "rows.xlsx")
    assert read_table(tmp_path / "rows.xlsx", columns=["a", "b"]).row_count == 2


@pytest.mark.parametrize("chunk_bytes", [1, 4000])
def test_a_command_gets_a_row_as_typed_and_other_points_in_plain_decimals(
    save, monkeypatch, chunk_bytes
):
    monkeypatch.setattr(delimited, "CHUNK_BYTES", chunk_bytes)
    table = read_table(save('a,b\n-0.000050,1.50\n,2\n\n"1 234.5", 2e3\n7.0,1\n'))
    typed = [("-0.000050", "1.50"), ("1234.5", "2e3"), ("7.0", "1")]
    for columns in (table.description, pickle.loads(pickle.dumps(table.description))):
        assert [tuple(columns.texts(point).values()) for point in table.values] == typed
        assert columns.texts(np.array([-5e-05, 1e22])) == {"a": "-0.00005", "b": f"1{'0' * 22}.0"}


def test_a_true_number_in_a_sheet_is_never_read_as_thousands(tmp_path):
    path = workbook(tmp_path / "rows.xlsx", data=[["x"], ["1.500,5"], ["2,5"], [1.234]])
    with pytest.raises(InputError, match="decimal option"):
        read_table(path)
    table = read_table(path, options=ReadOptions(decimal=","))
    assert table.values.tolist() == [[1500.5], [2.5], [1.234]]


def test_cells_of_a_sheet_that_a_person_filled_in(save):
    cells = read_cells(save("Week 2;;\nID;Temp ;answer\n007;1,5; Yes\n\n8;?;\n9;2,5;no\n"))
    assert (cells.names, len(cells)) == (("ID", "Temp", "answer"), 3)
    assert (cells.find("id"), cells.find("note")) == ("ID", None)
    assert cells.text("id") == ["007", "8", "9"]
    assert cells.text("answer") == ["Yes", "", "no"]
    assert cells.numbers(["temp", "id"], rows=[0, 2]).tolist() == [[1.5, 7], [2.5, 9]]
    assert cells.numbers(["temp"], rows=[]).shape == (0, 1)
    assert cells.place(2).endswith("rows.csv, line 6")
    with pytest.raises(InputError, match="line 5, column 'Temp'"):
        cells.numbers(["temp"], rows=[2, 1])


def test_cells_need_no_numbers_and_come_from_any_format(save, tmp_path):
    assert read_cells(save("fault;t1\nleak;yes\nclog;no\n")).text("t1") == ["yes", "no"]
    pl.DataFrame({"x": [0.1, 2.0], "ok": [True, None]}).write_parquet(tmp_path / "rows.parquet")
    cells = read_cells(tmp_path / "rows.parquet")
    assert (cells.text("ok"), cells.numbers(["x"]).tolist()) == (["true", ""], [[0.1], [2]])
