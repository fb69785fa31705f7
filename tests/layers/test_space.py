"""The space: options in the user's own values, switches, levels, and its stored form."""

import copy
import json
from datetime import date, timedelta

import numpy as np
import pytest

import askless
from askless.columns import Columns, Levels, Moment, Number
from askless.space import Space, collapsed_note, space_of
from tests.layers.driving import columns_of

MIXED = Columns(
    (Number("x"), Moment("day", "date"), Levels("size", "SML", ordered=True), Levels("site", "pq"))
)
MIXED_ROWS = np.array([[0.5, 19_000, 1, 0], [1.5, 19_010, 1, 1]], dtype=float)


def test_options_are_read_in_the_users_own_values():
    bounds = {"day": (date(2022, 1, 1), "2022-02-01"), "size": ("S", "M")}
    space = space_of(MIXED_ROWS, MIXED, bounds=bounds, steps={"day": timedelta(weeks=1)})
    assert space.lower[1:3].tolist() == [18_993, 0]
    assert space.upper[1:3].tolist() == [19_024, 1]
    assert space.steps.tolist() == [0.1, 7, 1, 1]
    assert space_of(MIXED_ROWS, MIXED, steps=0.25).steps.tolist() == [0.25, 1, 1, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bounds": {"site": ("p", "q")}}, "a category.*levels="),
        ({"bounds": {"size": ("S", "XL")}}, "not one of its levels"),
        ({"bounds": {"size": ("L", "L")}}, "size = M, outside the bounds L to L"),
        ({"bounds": {"size": ("L", "S")}}, "backwards, from L to S"),
        ({"steps": {"size": 0.5}}, "whole number of levels"),
        ({"steps": {"day": timedelta(hours=1)}}, "whole number of levels or days"),
        ({"margin": [1, 2]}, "2 values for 4 columns"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(askless.InputError, match=message):
        space_of(MIXED_ROWS, MIXED, **options)


@pytest.mark.parametrize("options", [{"bounds": (0, 9)}, {"margin": 1}])
def test_a_log_column_cannot_reach_zero(options):
    with pytest.raises(askless.InputError, match="'a'"):
        space_of(np.array([[1.0], [2.0]]), columns_of("a", log="a"), **options)


def test_one_example_with_every_switch_on_finds_the_switches_that_matter():
    example = [{"a": 1, "b": 1, "c": 1, "d": 1, "heat": 350}]
    region = askless.learn_region(
        example, lambda x: bool(x["a"] and x["c"]), assume=askless.Monotone(1), audit=0
    )
    assert region.contains({"a": 1, "b": 0, "c": 1, "d": 0, "heat": 350})[0]
    assert not region.contains({"a": 0, "b": 1, "c": 1, "d": 1, "heat": 350})[0]
    assert "single value in 'heat'," in collapsed_note(region.evidence.space)


def test_a_switch_that_many_examples_leave_on_varies_for_a_region_only():
    rows = np.c_[np.random.default_rng(0).normal(size=(40, 2)), np.ones(40)]
    assert space_of(rows, "abc", for_region=True).flat.is_full
    assert space_of(rows, "abc").lower[2] == 1


def stored_space():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 2, (40, 2))
    rows = np.c_[x, x.sum(axis=1), rng.integers(2, size=40)]
    return json.loads(json.dumps(space_of(rows, columns_of(*"abc", log="a", k=2)).to_json()))


def test_a_stored_space_reads_back_the_same():
    stored = stored_space()
    assert Space.from_json(stored).to_json() == stored


@pytest.mark.parametrize(
    ("path", "value"),
    [
        *(
            (("parts", 0, "flat", "free"), v)
            for v in ([0, 7], [1, 0], [0, 0], [-1, 0], [0.5, 1], 3)
        ),
        (("parts", 0, "flat", "slopes"), [[1, 0, 1]]),
        (("parts", 0, "flat", "tolerance"), [0, 0, -1]),
        (("parts", 0, "logs"), None),
        (("parts", 0, "columns"), ["a", "b"]),
        (("parts",), []),
        (("lower", 0), float("nan")),
        (("lower", 0), -1),
        (("lower", 1), 99),
        (("upper",), [1, 2]),
        (("upper", 0), 10**400),
        (("steps", 0), "1"),
        (("scale", 0), 0),
        (("least_margin", 1), -1),
        (("relative_margin",), [0]),
        (("given", 0), 2),
        (("columns", 0), "b"),
        (("combinations",), [[0], [0]]),
        (("combinations",), []),
        (("flat",), "full"),
    ],
)
def test_a_malformed_space_is_refused(path, value):
    stored = place = copy.deepcopy(stored_space())
    for step in path[:-1]:
        place = place[step]
    place[path[-1]] = value
    with pytest.raises(ValueError, match="its space"):
        Space.from_json(stored)
