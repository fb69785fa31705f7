"""Whole runs on tables that mix every kind of column, against a truth known row by row."""

import datetime
import math

import numpy as np
import pandas as pd
import polars as pl
import pytest

import askless
from askless.errors import InputError
from askless.tables import write_rows

SIZES, VERSIONS, SWITCH = ["S", "M", "L"], ["3.9", "3.10", "3.11.2"], ["off", "on"]
FIRST_DAY = datetime.date(2024, 2, 20)
LIMITS = {"fp16": 4.03, "fp32": 2.53}
ORDERED = ["load", "size", "python", "cache", "day"]
GAP = 7
ASSUMPTIONS = ["halfspace", "convex", "monotone", "convex & monotone", "halfspace | convex"]
SOURCES = ["array", "dicts", "pandas", "polars", "csv", "parquet", "xlsx"]


def mixed_rows(count=60):
    rng = np.random.default_rng(0)
    rows = [
        {
            "load": round(10 ** rng.uniform(-1, 1), 2),
            "size": SIZES[rng.integers(3)],
            "python": VERSIONS[rng.integers(3)],
            "cache": SWITCH[rng.integers(2)],
            "day": FIRST_DAY + datetime.timedelta(int(rng.integers(20))),
            "dtype": list(LIMITS)[rng.integers(2)],
            "run": f"private-{row}",
        }
        for row in range(count)
    ]
    rows[GAP]["load"] = None
    return rows


def fits(row):
    """Linear in the logarithm of the load and in each rank. It raises on any unreal value."""
    load, size, python, cache, day, dtype = row.values() if isinstance(row, dict) else row
    days = (datetime.date.fromisoformat(str(day)[:10]) - FIRST_DAY).days
    assert load > 0 and 0 <= days < 20
    ranks = SIZES.index(size) + VERSIONS.index(python) + SWITCH.index(cache)
    return math.log(load) + ranks + days / 10 < LIMITS[dtype]


def truth_of(rows):
    return [0 if row["load"] is None else 1 if fits([*row.values()][:6]) else -1 for row in rows]


def given_as(source, rows, folder):
    """The table in this form, and the names that its ordered columns have there."""
    if source == "array":
        cells = np.array([[*row.values()][:6] for row in rows], dtype=object)
        return cells, [f"x{at}" for at in range(5)]
    if source in ("dicts", "pandas", "polars"):
        return {"dicts": list, "pandas": pd.DataFrame, "polars": pl.DataFrame}[source](
            rows
        ), ORDERED
    write_rows(folder / f"rows.{source}", pl.DataFrame(rows).to_dict(as_series=False))
    return folder / f"rows.{source}", ORDERED


def options_for(assume, names):
    directions = ", ".join(f"{name} down" for name in names)
    assume = assume.replace("monotone", f"monotone({directions})")
    return {"assume": assume, "levels": {names[1]: SIZES}, "log": [names[0]], "audit": 0}


@pytest.mark.parametrize(
    ("assume", "source"),
    [*zip(ASSUMPTIONS + ["monotone"] * 2, SOURCES, strict=True), ("monotone", "csv")],
)
def test_every_complete_row_is_labelled_rightly(assume, source, tmp_path):
    rows, calls = mixed_rows(), []
    data, names = given_as(source, rows, tmp_path)
    options = options_for(assume, names) | {"journal": tmp_path / "j", "oracle_id": "fits"}

    def oracle(row):
        calls.append([*map(str, row.values() if isinstance(row, dict) else row)])
        return fits(row)

    labels = askless.label(data, oracle, **options)
    assert labels.verdicts.tolist() == truth_of(rows)
    for row in np.flatnonzero(labels.asked):
        assert [*map(str, rows[row].values())][:6] in calls
    assert not any(b"private" in path.read_bytes() for path in tmp_path.glob("j*"))
    assert askless.verify(tmp_path / "j", labels.to_frame()).ok

    paid = len(calls)
    again = askless.label(data, oracle, **options)
    assert again.verdicts.tolist() == truth_of(rows) and len(calls) <= paid + 2  # rechecks


@pytest.mark.parametrize("assume", ASSUMPTIONS[:3])
def test_a_region_holds_no_bad_row_and_no_unseen_level(assume, tmp_path):
    rows = mixed_rows(200)
    truth = np.array(truth_of(rows))
    examples = [row for row, verdict in zip(rows[:80], truth, strict=False) if verdict >= 0]
    askless.learn_region(examples, fits, budget=25, **options_for(assume, ORDERED)).save(
        tmp_path / "region.json"
    )
    region = askless.load_region(tmp_path / "region.json")
    inside = region.contains(rows)
    assert (truth[inside] == 1).all() and inside[:80].sum() == len(examples) - 1
    assert not region.contains([row | {"dtype": "int8"} for row in rows]).any()


def test_drawn_examples_share_their_levels():
    rng = np.random.default_rng(0)

    def draw():
        mode = rng.choice(["b", "a", None], p=[0.8, 0.15, 0.05])
        return {"mode": mode, "x": rng.uniform(0, 1) + 5 * (mode == "a")}

    def is_good(row):
        return 0 <= row["x"] - 5 * (row["mode"] == "a") <= 1

    region = askless.learn_region(draw, is_good, assume="convex", epsilon=0.1, budget=4, audit=0)
    points = [{"mode": mode, "x": x} for mode in "ab" for x in (0.5, 5.5)]
    assert region.contains(points).tolist() == [False, True, True, False]


def test_a_large_integer_is_never_rounded_onto_another_row():
    rows = [[2**53, 1], [0, 0]]
    with pytest.raises(InputError, match="more digits"):
        askless.Study.for_labels(rows, assume="convex", known=[([2**53 + 1, 1], False)])
    study = askless.Study.for_labels(rows, assume="convex")
    with pytest.raises(InputError, match="more digits"):
        study.tell(study.ask()[0].id, False, point=[2**53 + 1, 1])
