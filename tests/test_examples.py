"""The worked examples run, and what they write and print agrees with the truth."""

import contextlib
import io
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from PIL import Image
from scipy.optimize import linprog

import askless
from benchmarks.workloads.cases import dc_dispatch
from examples import __main__ as manual
from examples import deadlines, deployed_model, lab_study, power_grid


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run an example in a scratch folder, check its picture, and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(example):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            example.main()
        picture = Path(f"{example.__name__.removeprefix('examples.')}.png")
        assert picture.stat().st_size < 150_000
        with Image.open(picture) as image:
            assert len(image.getcolors(2**24)) > 50
        return output.getvalue()

    return run


def number(pattern, text):
    return float(re.search(pattern, text)[1].replace(",", ""))


def words(truth):
    return ["yes" if good else "no" for good in truth]


def test_the_grid_is_safe_at_the_optimum_and_throughout_the_region(run):
    output, grid = run(power_grid), dc_dispatch()
    best = power_grid.most_load("safe.lp")
    optimum = np.array([best[name] for name in grid.columns])
    assert grid.oracle(optimum) and "The oracle says: yes" in output
    assert optimum[:3].tolist() == [500, 233.8, 522]
    # Worth having: no split of 15% more load can be served.
    more = 1.15 * optimum[3:].sum()
    splits = np.linspace(0, grid.upper[4], 100)
    assert not any(grid.oracle([*optimum[:3], more - last, last]) for last in splits)

    rng = np.random.default_rng(1)
    region, fresh = askless.load_region("region.json"), grid.draw(rng, 3000)
    good, inside = np.array([grid.oracle(x) for x in fresh]), region.contains(fresh)
    assert good[inside].all()
    assert inside[good].mean() >= region.coverage > 0.9

    A, b = region.inequalities()
    for direction in rng.normal(size=(30, 5)):
        assert grid.oracle(linprog(direction, A, b, bounds=(None, None)).x)


def fits(times):
    """Lehoczky, Sha and Ding's exact test: each task's demand is met at some release time."""
    periods = (25, 40, 59, 80, 100)
    tasks = [(Fraction(str(time)), period) for time, period in zip(times, periods, strict=True)]
    return all(
        any(
            sum(cost * -(-now // period) for cost, period in tasks[: rank + 1]) <= now
            for step in periods[: rank + 1]
            for now in range(step, deadline + 1, step)
        )
        for rank, deadline in enumerate(periods)
    )


def test_every_task_set_gets_the_label_of_an_exact_analysis(run):
    output, table = run(deadlines), pl.read_csv("task_sets.labels.csv")
    truth = [fits(row[:5]) for row in table.iter_rows()]
    assert table["askless_label"].to_list() == words(truth)
    assert 0 < number(r"accepts only ([\d,]+)", output) < sum(truth) < len(table) == 2000
    assert number(r"It took ([\d,]+) calls", output) < len(table) / 2


def test_the_audit_counts_the_changed_referrals_and_catches_the_override(run):
    output, table = run(deployed_model), pl.read_csv("referrals.csv")
    patients, first_release, second_release = deployed_model.build_service()
    assert table["askless_label"].to_list() == words(map(first_release, table.to_dicts()))
    assert number(r"It took ([\d,]+) calls", output) < len(table) / 7
    changed = sum(
        first_release(patient | {"sex": 1}) != first_release(patient | {"sex": 2})
        for patient in patients.to_dicts()
    )
    assert number(r"decision for (\d+) of 442", output) == changed > 0

    # The printed conflict is the service's own, and no plane separates it.
    signed = []
    for answer, cells in re.findall(r"^ +(yes|no) +at (.*)", output, re.M):
        point = {name: float(value) for name, value in re.findall(r"(\w+)=([\d.]+)", cells)}
        assert second_release(point) == (answer == "yes")
        signed.append((1 if answer == "yes" else -1) * np.array([*point.values(), 1]))
    plane = linprog(np.zeros(5), -np.array(signed), -np.ones(len(signed)), bounds=(None, None))
    assert plane.status == 2  # infeasible


def test_the_lab_study_decides_the_plan_from_a_few_racks(run):
    output, table = run(lab_study), pl.read_csv("plan.labels.csv")
    temperature, seconds = table["temp_c"].to_numpy(), table["hold_s"].to_numpy()
    truth = temperature >= 65 + 6 * np.log10(55 / seconds)
    assert table["askless_label"].to_list() == words(truth)
    assert "Verified 600 claims" in output
    assert number(r"for (\d+) racks", output) <= 12
    with askless.Study.open("lab.journal") as study:
        tubes = study.result().evidence.points
    assert (tubes % [0.5, 5] == 0).all()


def test_the_manual_has_the_output_and_the_picture_of_every_example():
    sections = list(manual.SECTION.finditer((manual.DOCS / "examples.md").read_text("utf-8")))
    scripts = {path.stem for path in Path(manual.__file__).parent.glob("[a-z]*.py")} - {"idea"}
    assert {section[2] for section in sections} == scripts
    for section in sections:
        assert "calls" in section[0]
        assert (manual.DOCS / f"images/example-{section[2]}.png").stat().st_size < 150_000
