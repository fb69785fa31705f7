"""Outputs hold the input as typed, are whole or absent, and run no formula."""

import csv
import datetime
import io
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from askless.errors import InputError
from askless.tables import (
    ReadOptions,
    as_table,
    atomic_output,
    check_output,
    delimited,
    read_cells,
    read_labels,
    read_table,
    source,
    write_labelled,
    write_rows,
)

SUFFIXES = ["csv", "tsv", "parquet", "xlsx"]
MARKS = [["yes", "asked"], ["no", "inferred"], ["unknown", ""]]
FORMULAS = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\t=1", "{=A1}", "<r></r></is><f>1</f><is><r></r>"]


def label(table, path):
    """Rows take the three MARKS in turn."""
    turn = np.arange(table.row_count) % 3
    write_labelled(table, path, np.int8([1, -1, 0])[turn], turn == 0)
    return path


def sheet_rows(path):
    return (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            'id,x\n"007",1.50\n12345678901234567891, 2e0\n=A1,-3',
            'id,x,L,S\n"007",1.50,yes,asked\n12345678901234567891, 2e0,no,inferred\n'
            "=A1,-3,unknown,\n",
        ),
        (
            "\ufeffTitle;\r\n x ;n\r\n1,5\r\n;\r\n2,5;b;;\r\n",
            "\ufeff x ;n;L;S\r\n1,5;;yes;asked\r\n2,5;b;no;inferred\r\n",
        ),
        ('S,n,L,x\nasked,"a,""b""",no,1\n', 'n,x,L,S\n"a,""b""",1,yes,asked\n'),
        ("x\n1\n", "x,L,S\n1,yes,asked\n"),
        ("x\n1,5\n", "x;L;S\n1,5;yes;asked\n"),
        ("x,y\n", "x,y,L,S\n"),
    ],
)
def test_a_csv_goes_back_as_typed(tmp_path, text, expected):
    def spelled(text):
        return text.replace("L", "askless_label").replace("S", "askless_source").encode()

    (tmp_path / "in.csv").write_bytes(spelled(text))
    written = label(read_table(tmp_path / "in.csv"), tmp_path / "out.csv")
    assert written.read_bytes() == spelled(expected)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    rows=st.lists(
        st.tuples(
            st.text('ab,;\t"\n é=x^', max_size=4),
            st.floats(allow_nan=False, allow_infinity=False),
            st.booleans(),
        ),
        min_size=1,
        max_size=12,
    ),
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    chunk_bytes=st.sampled_from([1, 40, 4000]),
)
def test_any_csv_agrees_with_the_csv_module(
    tmp_path_factory, rows, separator, ending, quoting, chunk_bytes
):
    folder = tmp_path_factory.getbasetemp()
    expected = [["note", "x", "askless_label", "askless_source"]]
    with open(folder / "in.csv", "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator=ending, quoting=quoting)
        writer.writerow(["note", "x"])
        for at, (note, value, gap) in enumerate(rows):
            writer.writerows([[note, f"{value:.17e}"]] + [["", ""]] * gap)
            expected.append([note, f"{value:.17e}", *MARKS[at % 3]])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "CHUNK_BYTES", chunk_bytes)
        table = read_table(folder / "in.csv", columns=["x"])
        label(table, folder / "out.csv")
    assert table.values.tolist() == [[value] for _, value, _ in rows]
    with open(folder / "out.csv", newline="", encoding="utf-8") as file:
        assert list(csv.reader(file, delimiter=separator)) == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_the_encoding_is_kept(tmp_path, encoding):
    (tmp_path / "in.csv").write_text("é,x\nü,1\n", encoding)
    table = read_table(tmp_path / "in.csv", options=ReadOptions(encoding=encoding))
    text = label(table, tmp_path / "out.csv").read_text(encoding)
    assert text == "é,x,askless_label,askless_source\nü,1,yes,asked\n"


@pytest.mark.parametrize("count", [0, 25])
@pytest.mark.parametrize("first", SUFFIXES)
@pytest.mark.parametrize("second", SUFFIXES)
def test_every_format_to_every_format_keeps_each_bit(tmp_path, monkeypatch, first, second, count):
    monkeypatch.setattr(source, "BATCH_CELLS", 12)
    values = np.random.default_rng(0).standard_normal((count, 2)) * [1, 1e-11]
    ids = [f"{row:03}" for row in range(count)]
    write_rows(tmp_path / f"in.{first}", {"id": ids, "-x": values[:, 0], "*": values[:, 1]})
    table = read_table(tmp_path / f"in.{first}", columns=["-x", "*"])
    cells = read_cells(label(table, tmp_path / f"out.{second}"))
    assert np.array_equal(cells.numbers(["-x", "*"]), values)
    assert cells.text("id") == ids
    marks = zip(cells.text("askless_label"), cells.text("askless_source"), strict=True)
    assert list(map(list, marks)) == [MARKS[row % 3] for row in range(count)]
    assert ("\t" in (tmp_path / f"out.{second}").read_text("latin-1")[:4]) == (second == "tsv")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_arrays_and_unusual_types_are_written(tmp_path, suffix):
    rows = np.float32([[0.1, 2]])
    for data in (rows, rows.astype(int), [[10**20, 0.5]], pd.DataFrame(rows)):
        path = label(as_table(data), tmp_path / f"out.{suffix}")
        options = ReadOptions(header_row=1)
        assert np.array_equal(read_table(path, options=options).values, as_table(data).values)
    frame = pl.DataFrame(
        {"x": [1], "list": [[1]], "raw": [b"\xff"], "wait": [datetime.timedelta(hours=1)]}
    ).with_columns(kind=pl.lit("a", pl.Categorical), at=pl.datetime(2024, 1, 2, time_zone="UTC"))
    cells = read_cells(label(as_table(frame), tmp_path / f"out.{suffix}"))
    assert cells.text("kind") == ["a"] and cells.text("at")[0].startswith("2024-01-02")


def test_a_workbook_keeps_the_types_of_its_cells(tmp_path):
    day = datetime.date(2024, 1, 2)
    with xlsxwriter.Workbook(tmp_path / "in.xlsx", {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "day", "code", "on", "sum"])
        sheet.write_row(1, 0, [1.23e-11, day, "007", True])
        sheet.write_formula(1, 4, "=1/0", None, "#DIV/0!")
    written = label(read_table(tmp_path / "in.xlsx"), tmp_path / "out.xlsx")
    assert sheet_rows(written)[1] == [1.23e-11, day, "007", True, "#DIV/0!", "yes", "asked"]


def test_text_never_becomes_a_formula(tmp_path):
    texts = [*FORMULAS, "-1.5"]
    table = as_table(pl.DataFrame({"=name": texts, "x": [-1.5] * len(texts)}))
    rows = list(csv.reader(io.StringIO(label(table, tmp_path / "out.csv").read_text())))
    guarded = ["'" + text for text in ["=name", *FORMULAS[:5]]]
    assert [row[0] for row in rows] == guarded + texts[5:]
    assert rows[1][1] == "-1.5"
    assert [row[0] for row in sheet_rows(label(table, tmp_path / "out.xlsx"))] == ["=name", *texts]
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")
    write_rows(tmp_path / "rows.csv", {"a": ["=1", None], "b": [1, -2]})
    assert (tmp_path / "rows.csv").read_text() == "a,b\n'=1,1\n,-2\n"


def test_a_cell_too_long_for_a_sheet_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match="row 2, column 1 does not fit"):
        write_rows(tmp_path / "out.xlsx", {"a": ["a" * 40_000]})
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_mark_is_read_back_beside_rows_with_gaps(tmp_path, suffix):
    (tmp_path / "in.csv").write_text("x,y\n1,2\n3,\n5,6\n7,8\n")
    asked, estimated = np.array([1, 0, 0, 0], bool), np.array([0, 0, 1, 0], bool)
    marks = np.int8([1, 0, -1, -1]), asked, estimated, ["", "", "a, b", '=c"']
    write_labelled(read_table(tmp_path / "in.csv"), tmp_path / f"out.{suffix}", *marks)
    table = read_table(tmp_path / f"out.{suffix}")
    assert list(map(list, read_labels(table))) == list(map(list, marks))
    assert table.values.tolist() == [[1, 2], [5, 6], [7, 8]]
    cells = read_cells(tmp_path / f"out.{suffix}")
    assert cells.numbers(["x"]).ravel().tolist() == [1, 3, 5, 7]
    assert cells.text("askless_source") == ["asked", "", "estimated", "inferred"]


def test_standard_output(capsysbinary):
    label(as_table([[1]]), "-")
    assert capsysbinary.readouterr().out == b"x0,askless_label,askless_source\n1,yes,asked\n"


@pytest.mark.parametrize("first", ["csv", "parquet", "xlsx"])
@pytest.mark.parametrize("second", ["csv", "parquet", "xlsx"])
def test_a_changed_input_is_refused(tmp_path, first, second):
    write_rows(tmp_path / f"in.{first}", {"x": [1, 2]})
    table = read_table(tmp_path / f"in.{first}")
    write_rows(tmp_path / f"in.{first}", {"x": [2, 1]})
    with pytest.raises(InputError, match="has changed"):
        label(table, tmp_path / f"out.{second}")
    assert os.listdir(tmp_path) == [f"in.{first}"]


def test_an_output_is_replaced_whole_or_not_at_all(tmp_path):
    path, link = tmp_path / "region.json", tmp_path / "link.json"
    path.write_text("old")
    path.chmod(0o600)
    link.symlink_to(path)
    with pytest.raises(KeyboardInterrupt), atomic_output(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    with atomic_output(link) as file:
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
    assert link.is_symlink() and len(os.listdir(tmp_path)) == 2


def test_outputs_are_checked_beforehand(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows("in.csv", {"x": [1]})
    os.symlink("in.csv", "soft.csv")
    os.link("in.csv", "hard.csv")
    for path, rows, message in [
        ("./in.csv", 1, "would replace in.csv"),
        ("soft.csv", 1, "would replace"),
        ("hard.csv", 1, "would replace"),
        ("new.journal", None, "would replace"),
        ("missing/out.csv", 1, "does not exist"),
        (".", None, "is a folder"),
        ("out.json", 1, "must end in"),
        ("out.xlsx", 2_000_000, "a sheet holds"),
    ]:
        with pytest.raises(InputError, match=message):
            check_output(path, ["in.csv", None, "new.journal"], rows=rows)
    check_output("out.json", ["in.csv"])
    check_output("-", ["-"], rows=1)
    with pytest.raises(InputError, match="would replace"):
        label(read_table("in.csv"), "soft.csv")
    monkeypatch.setitem(sys.modules, "xlsxwriter", None)
    with pytest.raises(InputError, match="'excel' extra"):
        check_output("out.xlsx", rows=1)
    assert sorted(os.listdir()) == ["hard.csv", "in.csv", "soft.csv"]


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_refused(tmp_path):
    tmp_path.chmod(0o500)
    with pytest.raises(InputError, match="Permission denied"):
        check_output(tmp_path / "out.csv")


def test_a_full_disk_is_a_clear_error_and_leaves_nothing(tmp_path):
    code = f"""
import resource, numpy as np, polars as pl
from askless.errors import InputError
from askless.tables import as_table, store, write_rows
columns = {{"x": np.random.default_rng(0).random(5000)}}
store.SPILL_BYTES = 1
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
for suffix in {SUFFIXES} + [None]:
    try:
        write_rows("out." + suffix, columns) if suffix else as_table(pl.DataFrame(columns))
    except InputError as error:
        print(error)
"""
    run = subprocess.run(
        [sys.executable, "-Bc", code], cwd=tmp_path, capture_output=True, text=True
    )
    lines = run.stdout.splitlines()
    assert len(lines) == 5 and all("File too large" in line for line in lines), run
    assert "TMPDIR" in lines[-1] and not run.stderr and not os.listdir(tmp_path)
