"""What someone who did not run the study needs from its report, on a desktop and on a phone."""

import datetime
import re
import shlex
import subprocess

import numpy as np
import polars as pl
import pytest

import askless

each_screen = pytest.mark.parametrize("screen", [(1280, 800), (390, 844)], ids=["desk", "phone"])
ROWS = pl.DataFrame(np.random.default_rng(0).normal(size=(600, 3)).round(2), schema=list("abc"))


def line(p):
    return p["a"] + p["b"] - p["c"] < 0.505


def check(page, values):
    for field, value in zip(page.locator("#fields :is(input, select)").all(), values, strict=True):
        is_list = field.evaluate("field => field.tagName") == "SELECT"
        (field.select_option if is_list else field.fill)(str(value))
    page.click("#point button")
    return page.inner_text("#verdict")


def find(page, query):
    page.fill("#query", str(query))
    page.click("#search button")
    return page.inner_text("#verdict")


def test_print_holds_every_inequality_and_the_bar(show, journal, tmp_path):
    examples = np.random.default_rng(0).uniform(-0.4, 0.4, (300, 4))
    options = {"assume": "convex", "bounds": (-1, 1), "budget": 40, "journal": journal}
    text = askless.learn_region(examples, lambda x: x @ x < 1, **options).constraints().to_text()
    page = show()
    page.pdf(path=tmp_path / "page.pdf", format="A4")
    printed = subprocess.check_output(
        ["pdftotext", "-layout", tmp_path / "page.pdf", "-"], text=True
    )
    assert len(text.splitlines()) > 40
    assert "".join(text.split()) in "".join(printed.split())
    subprocess.run(["pdftoppm", "-r", "40", "-singlefile", "page.pdf", "first"], cwd=tmp_path)
    assert (tmp_path / "first.ppm").read_bytes().count(bytes.fromhex("0072b2")) > 200
    with page.expect_download() as download:
        page.click("text=Download .txt")
    assert download.value.path().read_text() == text
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("text=Copy")
    assert page.evaluate("navigator.clipboard.readText()") == text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"noise": 0.01, "audit": 3}, "flip up to 1%"),
        ({"crash_means_no": True}, "counted as a no"),
        ({"audit": 0}, "No audit"),
    ],
)
def test_options_that_weaken_the_promise_are_on_the_first_screen(show, journal, options, words):
    askless.label(ROWS, line, assume="halfspace", journal=journal, **options)
    page = show(1280, 800)
    assert page.locator("header").get_by_text(words).bounding_box()["y"] < 700


def test_an_oracle_that_died_is_named_and_its_output_is_not(show, journal, tmp_path):
    calls = iter(range(12))

    def dying(point):
        if next(calls, None) is None:
            raise RuntimeError("licence hunter2 expired")
        return line(point)

    with pytest.raises(askless.OracleFailed):
        askless.label(ROWS, dying, assume="halfspace", journal=journal)
    page = show()
    assert page.inner_text("h1").startswith("The oracle failed")
    assert "cut short" not in page.inner_text("main")
    assert "hunter2" not in (tmp_path / "report.html").read_text()


@each_screen
def test_the_first_screen_says_what_was_studied_and_its_calls_add_up(show, cli, tmp_path, screen):
    ROWS.write_csv(tmp_path / "plant.csv")
    (tmp_path / "rule.py").write_text("def holds(p): return p['a'] + p['b'] - p['c'] < 0.505")
    job = ("label", "plant.csv", "--assume", "halfspace", "--python", "rule.py:holds")
    cli(*job, "--journal", "run.journal", "--budget", 12, "--report", "report.html")
    page = show(*screen, written=True)
    box, text = page.locator("header").bounding_box(), page.inner_text("header")
    assert box["y"] + box["height"] <= screen[1]
    assert page.evaluate("document.documentElement.scrollWidth") <= screen[0]
    today = f"{datetime.datetime.now(datetime.UTC):%Y-%m}"
    for words in ("plant.csv", "rule.py:holds", today, "weighted sum", "could be wrong"):
        assert words in text
    for parts in re.search(r"12 in all: (.*?)\. That is (.*?)\.", text).groups():
        assert sum(map(int, re.findall(r"\d+", parts))) == 12

    assert re.search(r"The last \d+ calls decided about", page.inner_text("#going-on"))
    cli(*shlex.split(page.inner_text("#going-on pre"))[1:])
    assert show(*screen, written=True).inner_text("h1").startswith("All 600 rows decided")


def mixed(count, seed):
    rng = np.random.default_rng(seed)
    values = {name: rng.uniform(1, 9, count).round(3) for name in "ab"}
    return pl.DataFrame(values | {"mode": rng.choice(["slow", "fast"], count)})


def limits(p):
    return {"load": p["a"] * p["b"] / (20 if p["mode"] == "slow" else 30), "heat": p["a"] / 8}


def plain_rule(p):
    return p["a"] + 2 * p["b"] < (14.0005 if p["mode"] == "slow" else 18.0005)


@pytest.mark.parametrize(
    ("oracle", "options"),
    [
        (plain_rule, {"assume": "halfspace"}),
        (plain_rule, {"assume": "halfspace(one_hot)"}),
        (plain_rule, {"assume": "convex"}),
        (plain_rule, {"assume": "monotone(a down, b down)"}),
        (plain_rule, {"assume": "convex & monotone(a down) | halfspace"}),
        (limits, {"assume": "halfspace", "log": ["a", "b"], "passes": "load<=1,heat<=1"}),
    ],
)
def test_a_point_gets_the_librarys_verdict_or_unknown_here(show, journal, oracle, options):
    labels = askless.label(mixed(400, 0), oracle, journal=journal, budget=30, audit=0, **options)
    points = np.array([labels.evidence.columns.point(row) for row in mixed(300, 1).to_dicts()])
    script = "points => points.map(p => (judge(p), byId('verdict').className))"
    said = np.array(show().evaluate(script, points.tolist()))
    truth = np.array([labels.why_at(point).label for point in points])
    assert ((said == truth) | (said == "unknown")).all()
    for label in ("yes", "no"):
        assert (said[truth == label] == label).mean() > 0.9


@each_screen
def test_a_point_is_entered_and_a_row_is_found(show, cli, journal, screen):
    rows = mixed(400, 0)
    options = {"assume": "halfspace", "log": ["a", "b"], "passes": "load<=1,heat<=1"}
    labels = askless.label(rows, limits, journal=journal, **options)
    page = show(*screen)
    assert check(page, [2, 2, "fast"]).startswith("This point is a yes")
    assert "is a no (it fails load)" in check(page, [7, 7, "slow"])
    assert "nothing is claimed unless a is from" in check(page, [70, 7, "slow"])
    assert "needs a value" in check(page, ["7,5", 7, "slow"])
    assert "unknown here" in check(page, [4, 5, "slow"])
    assert "mode=slow" in cli(*shlex.split(page.inner_text("#verdict pre"))[1:]).stdout
    for row in np.flatnonzero(~labels.asked)[:5]:
        assert find(page, row).startswith(f"Row {row} is a {labels.why(row).label}")
        cited = re.findall(r"a = (\S+), b = (\S+), mode = (\w+)", page.inner_text("#verdict ul"))
        points = [{"a": float(a), "b": float(b), "mode": mode} for a, b, mode in cited]
        known = [(point, limits(point)) for point in points]
        alone = askless.label(rows, limits, known=known, budget=0, margin=0, **options)
        assert alone.verdicts[row] == labels.verdicts[row]
    assert find(page, f"a={rows['a'][7]}, b={rows['b'][7]}").startswith("Row 7 is a")


def test_estimated_labels_are_shown_as_such(show, journal):
    labels = askless.label(ROWS, line, assume="none", journal=journal, budget=60)
    page = show()
    assert "estimated" in page.inner_text("h1") and "not proved" in page.inner_text("header")
    assert "estimated and not proved" in find(page, labels.estimated.argmax())
    assert "proved" not in page.inner_text("#legend") and not page.locator("#map .area").count()


@each_screen
def test_a_refuted_run_says_why_with_every_column_and_a_command(show, cli, tmp_path, screen):
    ROWS.write_csv(tmp_path / "rows.csv")
    (tmp_path / "rule.py").write_text("def holds(p): return sum(x * x for x in p.values()) > 2")
    job = ("label", "rows.csv", "--assume", "convex", "--python", "rule.py:holds")
    cli(*job, "--journal", "run.journal", code=3)
    page = show(*screen, columns=["a"])
    assert "lies between them" in page.inner_text("#conflict")
    assert page.locator("#conflict th").all_inner_texts()[2:] == ["a", "b", "c"]
    assert page.locator("#going-on pre").first.inner_text().endswith("--assume none")
    assert "nothing can be inferred" in check(page, [0.123, 0, 0])


def test_the_readout_is_on_screen_whole_and_only_for_what_is_near(show, journal):
    rows = np.random.default_rng(0).random((300, 10))
    rows[:, :2], rows[:, 9] = rows[:, :2].round(), 1700001470
    askless.label(
        rows, lambda x: x[:9].sum() > 4, assume="halfspace", journal=journal, synthesize=False
    )
    page = show(1280, 800, columns=[0, 1, 2])
    page.locator("#map-title").evaluate("title => title.scrollIntoView()")
    seen = set()
    for _ in range(3):
        page.locator("#map .question").first.click(force=True)
        seen.add(re.match(r"Call \d+", page.inner_text("#map-readout"))[0])
    box = page.locator("#map-readout").bounding_box()
    assert len(seen) == 3 and box["y"] + box["height"] <= 800
    assert all("x9 = 1700001470" in page.text_content(at) for at in ("#map-readout", "#through"))
    page.click("#map")
    assert page.inner_text("#map-readout").startswith("Point at")
    assert "audit: no" in page.inner_text("#legend")

    page.select_option("#up", label="x2")
    page.goto("about:blank")
    page.go_back()
    page.wait_for_function(
        "() => byId('map').textContent.includes('↑ ' + byId('up').selectedOptions[0].text)"
    )


def test_minimal_sets_have_a_page(show, journal):
    askless.minimize(["<b>", "x", "y"], lambda chosen: "<b>" in chosen, journal=journal)
    page = show()
    assert page.inner_text("h1").startswith("1 minimal set") and page.inner_text("pre") == "<b>"
