"""Slices, matplotlib plots and notebook displays."""

import runpy
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import askless


def axes():
    return Figure().subplots()


def painted(ax):
    """Random places within the picture, and the verdict of the cell at each."""
    image = ax.images[0]
    cells, (left, right, bottom, top) = np.asarray(image.get_array()), image.get_extent()
    shares = np.random.default_rng(0).random((20_000, 2))
    at = (shares * cells.shape[::-1]).astype(int)
    return [left, bottom] + shares * [right - left, top - bottom], cells[at[:, 1], at[:, 0]]


@pytest.mark.parametrize(
    "assume",
    ["halfspace", "convex", askless.Monotone([1, 1, 1]), askless.Monotone([1, 1, 1]) & "convex"],
    ids=str,
)
def test_areas_hold_only_points_that_the_closure_proves(assume):
    rows = np.random.default_rng(0).random((400, 3))
    labels = askless.label(rows, lambda x: x @ [1, 2, 1] > 2, assume=assume, budget=60, audit=0)
    places, verdicts = painted(labels.plot(ax=axes(), columns=["x2", 0], through={"x1": 0.5}))
    points = np.column_stack([places[:, 1], np.full(len(places), 0.5), places[:, 0]])
    proved = labels.evidence.infer(points)
    assert ((points @ [1, 2, 1] - 2) * verdicts >= 0).all()
    assert (proved[verdicts == 1] == 1).all()
    slivers = np.mean(proved[verdicts == -1] != -1)
    assert slivers <= (1e-3 if "convex" in str(assume) else 0)
    assert np.mean(verdicts != 0) > 0.8 * np.mean(proved != 0) > 0.1


def test_a_column_with_no_direction_is_not_painted_between_its_answers():
    rows = np.array([[a, b] for a in (0, 1) for b in range(0, 513, 2)] + [[0, 1]])
    known = rows[:-1], np.ones(len(rows) - 1, dtype=bool)
    labels = askless.label(
        rows, lambda x: x[1] % 2 == 0, assume=askless.Monotone([1, 0]), known=known
    )
    assert not painted(labels.plot(ax=axes()))[1].any()


def test_few_values_each_get_their_own_cell():
    rows = np.array([[a, b / 10] for a in range(4) for b in range(6)])
    rising, bounds = askless.Monotone([1, 1]), ([-0.5, 0], [3.5, 0.5])
    labels = askless.label(rows, lambda x: x[0] * x[1] > 0.55, assume=rising, bounds=bounds)
    cells = labels.plot(ax=axes()).images[0].get_array()
    assert (cells.T.ravel() == labels.verdicts).all()


def test_a_slice_of_flat_data_stays_in_its_span():
    rows = np.random.default_rng(0).dirichlet([1, 1, 1], 1000)
    rows = np.column_stack([np.full(len(rows), 7.0), rows])
    labels = askless.label(rows, lambda x: x[1] > 2 * x[3], assume="halfspace")
    assert "x0" not in (labels.plot(ax=(ax := axes())).get_xlabel(), ax.get_ylabel())
    for columns in ([1, 2], [1, 3]):
        places, verdicts = painted(labels.plot(ax=axes(), columns=columns))
        last = places[:, 1] if columns[1] == 3 else 1 - places.sum(axis=1)
        assert ((places[:, 0] - 2 * last) * verdicts >= 0).all()
        assert 0.4 < np.mean(verdicts != 0) < 0.6  # the triangle of shares is about half of the box
    places, verdicts = painted(labels.plot(ax=axes(), columns=[0], through={"x1": 0.55}))
    assert (verdicts == 1).all()  # the other shares made room for it


def test_a_loaded_region_draws_its_examples_and_questions(tmp_path):
    examples = np.random.default_rng(0).uniform(-0.5, 0.5, (40, 2))
    learned = askless.learn_region(
        examples, lambda x: x @ x < 1, assume="convex", bounds=(-1e6, 1e6), budget=30
    )
    learned.save(tmp_path / "region.json")
    ax = askless.load_region(tmp_path / "region.json").plot(ax=axes())
    drawn = {dots.get_label(): dots.get_offsets() for dots in ax.collections}
    assert (drawn.pop("examples") == examples).all()
    assert sum(map(len, drawn.values())) == learned.calls
    assert ax.get_xlim()[1] < 5  # the vast bounds do not shrink the examples to a dot


def test_one_column_of_many():
    rows = np.random.default_rng(0).random((200, 2))
    labels = askless.label(rows, lambda x: x.sum() > 1, assume="halfspace")
    places, verdicts = painted(labels.plot(ax=axes(), columns=["x1"], through=[0.25, 0.5]))
    assert ((places[:, 0] - 0.75) * verdicts >= 0).all()
    assert np.mean(verdicts != 0) > 0.9


def test_names_stay_text():
    names = [r"$\broken{$", "<script>alert(1)</script>", r"$\also{$"]
    rows = pd.DataFrame(np.random.default_rng(0).random((50, 3)), columns=names)
    rising = askless.Monotone({names[1]: 1, names[0]: 1, names[2]: -1})
    results = [
        askless.label(rows, lambda p: p[names[1]] > 0.5, assume=rising),
        askless.learn_region(rows, lambda p: True, assume=rising, budget=5),
    ]
    for result in results:
        ax = result.plot(ax=axes(), columns=names[:2], through=rows.iloc[3, ::-1])
        ax.figure.draw_without_rendering()
        assert [ax.get_xlabel(), ax.get_ylabel()] == names[:2]
        assert f"{rows.iloc[3, 2]:.6g}" in ax.get_title()
        card = ElementTree.fromstring(result._repr_html_())
        assert [row[0].text for row in card.find(".//tbody")] == names
        assert [line.text for line in card.iter("p")] == result.summary().splitlines()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"columns": ["x0", "x1", "x2"]}, "1 to 2 different"),
        ({"columns": ["x0", 0]}, "1 to 2 different"),
        ({"columns": [5]}, "column 5"),
        ({"through": [0.5, 0.5]}, "2 values for 3 columns"),
        ({"through": {"x2": -4}}, "within the bounds"),
    ],
)
def test_bad_arguments_are_named(options, words):
    rows = np.random.default_rng(0).random((20, 3))
    labels = askless.label(rows, lambda x: True, assume="halfspace", budget=0)
    with pytest.raises(askless.InputError, match=words):
        labels.plot(ax=axes(), **options)


def test_without_extras_a_report_works_and_the_rest_names_its_extra(tmp_path):
    script = """
import sys
sys.modules.update(matplotlib=None, sklearn=None)
import askless, pytest
from askless import *
from askless.report import write_report
labels = label([[0], [1], [2]], lambda x: x[0] > 0, assume="halfspace", journal="run.journal")
write_report("run.journal", "report.html")
assert "2 yes" in labels._repr_html_()
pytest.raises(InputError, labels.plot).match("'plot' extra")
pytest.raises(InputError, getattr, askless, "SafeRegion").match("'sklearn' extra")
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_the_readme_s_picture_can_be_drawn_again(tmp_path, request):
    script = runpy.run_path(request.config.rootpath / "examples" / "idea.py")
    script["main"](tmp_path / "idea.png")
    assert 20_000 < (tmp_path / "idea.png").stat().st_size < 200_000
