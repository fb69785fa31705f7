"""A study through a spreadsheet."""

import json

import numpy as np
import polars as pl
import pytest

import askless

START = ("label", "rows.csv", "--assume", "halfspace", "--by-hand", "--journal", "j", "--audit", 0)


@pytest.fixture(autouse=True)
def started(cli, tmp_path):
    rows = np.random.default_rng(0).uniform(0, 10, (80, 2))
    pl.DataFrame(rows, ["salt", "sugar"]).write_csv(tmp_path / "rows.csv")
    assert "askless ask j" in cli(*START).stdout
    cli("ask", "j", "-n", 8, "-o", "q.csv")


def filled(path):
    truth = (
        pl.when(pl.col("salt") + pl.col("sugar") > 9).then(pl.lit("Yes")).otherwise(pl.lit("NO "))
    )
    return pl.read_csv(path).with_columns(answer=truth)


def test_a_study_survives_a_european_spreadsheet(cli, tmp_path):
    while len(sheet := filled(tmp_path / "q.csv")):
        sheet.reverse().write_csv(tmp_path / "q.csv", separator=";", decimal_comma=True)
        told = json.loads(cli("tell", "j", "q.csv", "--json").stdout)
        assert told == {"recorded": len(sheet), "repeated": 0, "changed": 0, "pending": 0}
        if "Nothing is left" in cli("ask", "j", "-n", 8, "-o", "q.csv").stderr:
            break
    cli(*START, "-o", "labels.csv")
    labels = filled(tmp_path / "labels.csv")
    assert (labels["askless_label"] == labels["answer"].str.strip_chars().str.to_lowercase()).all()


def test_partial_repeated_changed_and_corrected_answers(cli, tmp_path):
    sheet = filled(tmp_path / "q.csv")
    sheet[0, "salt"] = 1.5
    sheet[1, "answer"] = "skip"
    sheet[2, "answer"] = None
    sheet.write_csv(tmp_path / "q.csv")
    assert "run askless tell" in cli("ask", "j", "-o", "q.csv", code=2).stderr
    sheet.head(3).write_csv(tmp_path / "part.csv")
    assert "came back changed" in cli("tell", "j", "part.csv").stderr
    assert json.loads(cli("tell", "j", "part.csv", "--json").stdout)["repeated"] == 2
    assert pl.read_csv(cli("answers", "j").stdout.encode())["salt"][0] == 1.5
    pending = pl.read_csv(cli("ask", "j", "--pending").stdout.encode())
    assert pending["id"].to_list() == sheet["id"].to_list()[2:]

    was_yes = sheet[0, "answer"] == "Yes"
    sheet[0, "answer"] = "no" if was_yes else "yes"
    sheet.head(1).write_csv(tmp_path / "part.csv")
    assert "--correct" in cli("tell", "j", "part.csv", code=2).stderr
    cli("tell", "j", "part.csv", "--correct")
    with askless.Study.open(tmp_path / "j") as study:
        assert [answer for _, answer in study.answers] == [not was_yes]


@pytest.mark.parametrize(("column", "value"), [("answer", "maybe"), ("id", 999)])
def test_a_bad_cell_is_named_and_nothing_is_recorded(cli, tmp_path, column, value):
    sheet = filled(tmp_path / "q.csv")
    sheet[3, column] = value
    sheet.write_csv(tmp_path / "q.csv")
    assert "line 5" in cli("tell", "j", "q.csv", code=2).stderr
    assert json.loads(cli("status", "j", "--json").stdout)["answers"] == 0


def test_a_sheet_that_cannot_be_read_is_not_replaced(cli, tmp_path):
    sheet = (tmp_path / "q.csv").read_bytes().replace(b",\n", ",sí\n".encode("cp1252"))
    (tmp_path / "q.csv").write_bytes(sheet)
    assert "not replaced" in cli("ask", "j", "-o", "q.csv", code=2).stderr
    assert (tmp_path / "q.csv").read_bytes() == sheet
