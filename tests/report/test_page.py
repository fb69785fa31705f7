"""The report, as a real browser shows it."""

import io
import re

import numpy as np
import polars as pl
import pytest
from PIL import Image

import askless
from askless.report import write_report

WASHES = {1: (0xCB, 0xE3, 0xF4), -1: (0xFB, 0xE0, 0xC8)}


def normal(count, width):
    return np.random.default_rng(0).normal(size=(count, width))


def painted(page, lower, upper):
    """Random places on the map, in the columns' units, and the verdict painted at each."""
    for name in ("#show-rows", "#show-questions"):
        if page.is_visible(name):
            page.uncheck(name)
    frame = page.locator("#map rect.frame")
    box = [float(frame.get_attribute(name)) for name in ("x", "y", "width", "height")]
    corner = page.locator("#map").bounding_box()
    pixels = np.array(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
    start = np.add(box[:2], [corner["x"], corner["y"]])
    at = (start + np.random.default_rng(0).uniform(0.02, 0.98, (3000, 2)) * box[2:]).astype(int)
    shares = (at + 0.5 - start) / box[2:]
    shares[:, 1] = 1 - shares[:, 1]
    colours = pixels[at[:, 1], at[:, 0]]
    verdicts = sum(verdict * (colours == wash).all(axis=1) for verdict, wash in WASHES.items())
    return lower + shares * np.subtract(upper, lower), verdicts


@pytest.mark.parametrize("pair", [(0, 1), (1, 0), (2, 0), (1, 2)])
def test_any_pair_is_painted_as_the_real_rule_says(show, journal, pair):
    rows, weights, through = normal(2000, 3), np.array([1, -2, 0.7]), [0.3, -0.2, 1.0]
    askless.label(rows, lambda x: x @ weights > 1, assume="halfspace", journal=journal, budget=25)
    page = show(through=through)
    page.select_option("#across", label=f"x{pair[0]}")
    page.select_option("#up", label=f"x{pair[1]}")
    places, verdicts = painted(page, rows.min(axis=0)[[*pair]], rows.max(axis=0)[[*pair]])
    points = np.tile(through, (len(places), 1))
    points[:, pair] = places
    heights = points @ weights - 1
    assert (heights * verdicts >= 0).all()
    assert min(np.mean(verdicts == verdict) for verdict in (1, 0, -1)) > 0.01
    other = 3 - sum(pair)
    assert f"slice through x{other} = {through[other]:g}." in page.inner_text("#map-note")


def test_a_region_is_painted_where_it_contains_and_excludes(show, journal):
    examples = np.random.default_rng(0).uniform(-0.6, 0.6, (60, 2))
    region = askless.learn_region(
        examples, lambda x: x @ x < 1, assume="convex", bounds=(-2, 2), budget=40, journal=journal
    )
    page = show()
    assert page.locator("#map .question").count() == region.calls
    places, verdicts = painted(page, [-2, -2], [2, 2])
    assert np.mean(region.contains(places) == (verdicts == 1)) > 0.99
    assert np.mean(region.excludes(places) == (verdicts == -1)) > 0.98
    assert ((np.square(places).sum(axis=1) - 1) * verdicts <= 0).all()


def test_the_constraints_are_those_of_the_export(show, journal):
    rule, options = lambda x: x.sum() < 2, {"assume": "halfspace", "bounds": (-5, 5), "budget": 30}
    region = askless.learn_region(normal(100, 2).clip(max=0.9), rule, journal=journal, **options)
    assert show().inner_text("#rule pre").strip() == region.constraints().to_text().strip()


def test_the_constraints_of_labels_admit_only_yeses(show, journal):
    askless.label(normal(500, 2), lambda x: x.sum() < 1, assume="halfspace", journal=journal)
    x0, x1 = normal(5000, 2).T
    lines = show().inner_text("#rule pre").replace(" x", " * x").splitlines()
    inside = np.all([eval(line, {"x0": x0, "x1": x1}) for line in lines], axis=0)
    assert (x0 + x1 < 1)[inside].all()
    assert inside.mean() > 0.7


def test_the_words_and_the_curve_match_runs_that_were_cut_short(show, journal):
    rows, rule = normal(500, 2), lambda x: x[0] + x[1] > 0.5
    options = {"assume": "halfspace", "audit": 0}
    askless.label(rows, rule, journal=journal, budget=6, **options)
    labels = askless.label(rows, rule, journal=journal, **options)
    page = show(result=labels)
    assert page.inner_text("h1") == f"All 500 rows decided with {6 + labels.calls} calls"
    assert f"{labels.yes.sum()} yes, {labels.no.sum()} no, 0 unknown" in page.inner_text("header")
    page.press("#progress", "Home")
    seen = {}
    for _ in range(6):
        page.press("#progress", "ArrowRight")
        found = re.search(r"After (\d+).*\((\d+) of 500", page.inner_text("#progress-readout"))
        seen[int(found[1])] = int(found[2])
    early = {calls: count for calls, count in seen.items() if calls <= 6}
    assert max(early.values()) > 100
    for calls, count in early.items():
        assert count == 500 - askless.label(rows, rule, budget=calls, **options).unknown.sum()


def test_coverage_starts_from_the_examples_that_were_not_held_out(show, journal):
    examples = np.random.default_rng(0).random((300, 4))
    arguments = {"assume": askless.Monotone([1] * 4), "bounds": (-1, 1), "budget": 40}
    region = askless.learn_region(examples, lambda x: x.min() >= 0, journal=journal, **arguments)
    held_out = region.held_out.points
    learned = examples[~np.isin(examples[:, 0], held_out[:, 0])]
    covered = (held_out[:, None] >= learned).all(axis=2).any(axis=1).sum()
    page = show()
    page.press("#progress", "Home")
    assert f"({covered} of {len(held_out)})" in page.inner_text("#progress-readout")
    assert covered < len(held_out)
    assert "Within -1 <= x0 <= 1" in page.inner_text("#rule pre")


def test_a_violation_shows_its_points_and_nothing_inferred(show, journal):
    with pytest.raises(askless.AssumptionViolated) as caught:
        askless.label(
            normal(2000, 2), lambda x: x[1] > x[0] ** 2, assume="halfspace", journal=journal
        )
    page = show()
    assert page.inner_text("h1") == "The answers refute the assumption"
    assert page.locator("#map .conflict").count() == len(caught.value.points)
    for point, answer in caught.value.conflict:
        row = page.locator("tr", has_text=f"{point[0]}{point[1]}").inner_text()
        assert row.startswith("yes" if answer else "no")
    assert page.locator(".area").count() == 0
    assert not any(page.get_attribute(f"#map .rows.{word}", "d") for word in ("yes", "no"))
    assert page.is_hidden("#progress-section")


def test_a_rejected_example_is_named(show, journal):
    examples = np.vstack([normal(5, 2) / 10, [[3, 3]]])
    with pytest.raises(askless.ExampleRejected):
        askless.learn_region(
            examples, lambda x: x @ x < 1, assume="convex", check_examples=True, journal=journal
        )
    page = show()
    assert page.inner_text("h1") == "The oracle rejects an example"
    assert "example in row 5" in page.locator("tbody").first.inner_text()


def test_a_changed_oracle_leaves_nothing_inferred(show, journal):
    options = {"assume": "halfspace", "journal": journal, "oracle_id": "one"}
    askless.label(normal(200, 2), lambda x: x[0] > 0, **options)
    with pytest.raises(askless.OracleFailed):
        askless.label(normal(200, 2), lambda x: x[0] < 0, **options)
    page = show()
    assert page.inner_text("h1") == "The oracle has changed"
    assert page.locator(".area").count() == 0


NAMES = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)> $data <!--",
    "温度 &amp;",
]


@pytest.mark.parametrize("holds", [True, False])
def test_column_names_stay_text(show, journal, holds):
    rows = pl.DataFrame(normal(300, 3).round(1), schema=NAMES)
    assume = askless.Monotone([1 if holds else -1, 1, 1])
    try:
        askless.label(rows, lambda p: sum(p.values()) > 0.05, assume=assume, journal=journal)
    except askless.AssumptionViolated:
        assert not holds
    page = show(columns=NAMES)
    assert page.locator("#across option").all_text_contents() == NAMES
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    page.press("#map", "ArrowRight")
    for place in ("#map-readout", "#rule pre" if holds else "thead"):
        assert all(name in page.locator(place).first.inner_text() for name in NAMES)


def test_it_fits_a_phone_and_works_by_keyboard(show, journal):
    rows = pl.DataFrame(normal(500, 3) * 1e9, schema=["long name " * 20, "b", "c"])
    askless.label(rows, lambda p: p["b"] > p["c"], assume="halfspace", journal=journal)
    page = show(width=340, columns=rows.columns)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.press("#across", "ArrowDown")  # the same column twice would be no picture, so they swap
    assert (page.input_value("#across"), page.input_value("#up")) == ("1", "0")
    for key in ("Tab", "Tab", "Tab", "Tab", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert re.match(r"Call 2: (yes|no) at b = ", page.inner_text("#map-readout"))
    page.set_viewport_size({"width": 700, "height": 800})
    page.wait_for_function("() => document.querySelector('#map').viewBox.baseVal.width > 600")


def test_one_column(show, journal):
    askless.label(
        np.arange(1024)[:, None], lambda x: x[0] >= 700, assume="halfspace", journal=journal
    )
    page = show()
    assert page.is_hidden("#across")
    places, verdicts = painted(page, [-0.5, 0], [1023.5, 1])
    clear = np.abs(places[:, 0] - 699.5) > 2
    assert (verdicts == np.sign(places[:, 0] - 699.5))[clear].all()


def test_one_of_a_table_shows_the_names_of_its_tests(show, journal):
    faults = askless.OneOf([[1, 0, 1], [0, 1, 0], [0, 0, 1]], tests=["<b>fuse", "pump", "valve"])
    askless.label([[0], [1], [2]], lambda x: x[0] != 1, assume=faults, journal=journal)
    page = show()
    assert "<b>fuse" in page.text_content("#map")
    places, verdicts = painted(page, [-0.5, 0], [2.5, 1])
    assert np.mean(verdicts == np.where(places[:, 0].round() == 1, -1, 1)) > 0.99


def test_no_answers_yet(show, journal):
    askless.label(normal(50, 3), lambda x: True, assume="halfspace", budget=0, journal=journal)
    page = show()
    assert page.inner_text("h1") == "No question has been answered yet"
    assert not any(page.get_attribute(f"#map .area.{word}", "d") for word in ("yes", "no"))


@pytest.mark.parametrize("budget", [0, 40])
def test_a_region_with_no_examples(show, journal, budget):
    options = {"bounds": {"a": (0, 1), "b": (0, 1)}, "budget": budget, "journal": journal}
    rising = askless.Monotone([1, 1])
    askless.learn_region(None, lambda p: p["a"] * p["b"] > 0.2, assume=rising, **options)
    page = show()
    assert ("of the yes-set" if budget else "No yes has been found") in page.inner_text("h1")
    places, verdicts = painted(page, [0, 0], [1, 1])
    assert ((places.prod(axis=1) - 0.2) * verdicts >= 0).all()
    assert verdicts.any() == bool(budget)


def test_a_million_rows_give_a_small_page(show, journal, tmp_path):
    labels = askless.label(
        normal(1_000_000, 3), lambda x: x.sum() > 1, assume="halfspace", journal=journal
    )
    assert "a random sample of the table's 1,000,000" in show().inner_text("header")
    assert show(result=labels).inner_text("h1").startswith("All 1,000,000 rows decided")
    assert (tmp_path / "report.html").stat().st_size < 500_000


def test_a_wide_table_offers_the_columns_that_matter_and_owns_up_to_gaps(show, journal, tmp_path):
    rows, rising = np.random.default_rng(0).random((1500, 100)), askless.Monotone([1] * 100)
    known = rows[:400], rows[:400, 50] + rows[:400, 77] > 1
    askless.label(rows, lambda x: True, assume=rising, known=known, budget=0, journal=journal)
    page = show(seconds=0)
    assert page.locator("#across option").all_text_contents()[:2] == ["x50", "x77"]
    assert "32 of the 100 columns" in page.inner_text("#map-note")
    page.select_option("#up", index=20)
    assert "Time ran out" in page.inner_text("#map-note")
    assert page.locator("#map .area").count() == 0
    assert (tmp_path / "report.html").stat().st_size < 2_500_000


def test_the_command_line_writes_the_same_page(show, cli, tmp_path):
    pl.DataFrame(normal(300, 3).round(2), schema=["a", "b", "c"]).write_csv(tmp_path / "rows.csv")
    (tmp_path / "rule.py").write_text("def holds(p): return p['a'] + p['b'] > 0.005")
    job = ("label", "rows.csv", "--assume", "halfspace", "--python", "rule.py:holds")
    cli(*job, "--journal", "run.journal", "--report", "report.html")
    assert show(written=True).inner_text("h1").startswith("All 300 rows decided")
    cli("report", "run.journal", "--columns", "c,a", "--through", "b=0.25")
    page = show(written=True)
    assert page.locator("#across option").all_text_contents() == ["c", "a"]
    assert "slice through b = 0.25." in page.inner_text("#map-note")


def test_bad_arguments_are_named(journal, tmp_path):
    askless.label(normal(50, 2), lambda x: x[0] > 0, assume="halfspace", journal=journal)
    other = askless.label(normal(50, 2) + 1, lambda x: x[0] > 0, assume="halfspace")
    for options, words in [
        ({"result": other}, "not from the latest task"),
        ({"columns": ["x0", "x11"]}, "Did you mean 'x1'"),
        ({"through": {"x0": 99}}, "x0 = 99"),
        ({"seconds": float("nan")}, "seconds"),
    ]:
        with pytest.raises(askless.InputError, match=words):
            write_report(journal, tmp_path / "report.html", **options)
    with pytest.raises(askless.InputError, match="would replace"):
        write_report(journal, journal)
    assert not (tmp_path / "report.html").exists()
