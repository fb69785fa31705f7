"""Boxes, limits and inequalities hold only good points, by the real rule and by real solvers."""

import json
import re
import subprocess

import highspy
import numpy as np
import polars as pl
import pytest
from scipy.optimize import linprog

import askless
from benchmarks.workloads import loan

QUIET = {"audit": 0, "journal": False}
LOAN = "monotone(age up, score up, income up, amount down)"


def test_the_few_best_boxes_state_their_own_coverage():
    rows = loan.rows(1500)
    good = rows[[loan.plain(row) for row in rows.to_dict("records")]]
    region = askless.learn_region(good[:500], loan.plain, assume=LOAN, budget=100, **QUIET)
    whole, few = region.boxes(), region.boxes(max_rows=5)
    assert len(few.lower) == 5 < len(whole.lower) and len(few.to_text().splitlines()) == 6
    worst = np.c_[few.lower[:, :3], few.upper[:, 3]]
    assert all(loan.plain(dict(zip(rows.columns, corner, strict=True))) for corner in worst)
    assert 0.3 < few.coverage <= few.holds(good[500:].to_numpy(float)).mean()
    assert few.coverage < whole.coverage


def test_a_labelling_journal_gives_the_largest_batch_for_each_length(cli, tmp_path):
    sizes = {"fp16": 2, "fp32": 4}
    grid = [(b, n, d) for b in range(1, 33) for n in (128, 512, 2048) for d in sizes]
    pl.DataFrame(grid, ["batch", "length", "dtype"], orient="row").write_csv(tmp_path / "rows.csv")
    (tmp_path / "gpu.py").write_text(
        f"def fits(p): return p['batch'] * p['length'] * {sizes}[p['dtype']] <= 20_000"
    )
    job = ("--assume", "monotone", "--down", "batch,length", "--python", "gpu.py:fits")
    cli("label", "rows.csv", *job, "--journal", "j")
    cli("export", "j", "--limits", "batch", "-o", "limits.csv")
    limits = pl.read_csv(tmp_path / "limits.csv").rows()
    assert len(limits) == 6
    for length, dtype, largest, too_large in limits:
        assert largest == min(32, 20_000 // (length * sizes[dtype]))
        assert too_large == (largest + 1 if largest < 32 else None)
    assert "fp32" not in cli("export", "j", "--limits", "batch", "--where", "dtype=fp16").stdout
    done = cli("export", "j", "--max-rows", 2)
    assert done.stdout.count("dtype = fp") == 2 and "of the rows labelled yes" in done.stderr
    assert "needs a direction" in cli("export", "j", "--limits", "dtype", code=2).stderr
    assert "would replace" in cli("export", "j", "-o", "rows.csv", code=2).stderr


def test_wide_boxes_do_not_list_every_column():
    options = {"assume": "monotone(all up)", **QUIET}
    text = askless.learn_region(np.ones((1, 40)), lambda x: x[7] > 0, **options).boxes().to_text()
    assert text == "Within 0 <= every column <= 1, it is yes where:\n  x7 = 1\n"


def test_inequalities_name_their_levels_and_logarithms():
    rng = np.random.default_rng(0)
    rows = pl.DataFrame({"p": rng.uniform(1, 9, 400), "v": rng.uniform(1, 9, 400)})
    rows, limit = rows.with_columns(gas=rng.choice(["air", "neon"], 400)), {"air": 9, "neon": 30}
    options = {"assume": "halfspace", "log": ["p", "v"], **QUIET}
    labels = askless.label(rows, lambda r: r["p"] * r["v"] < limit[r["gas"]], **options)
    found = labels.constraints()
    stored = json.loads(json.dumps(found.to_json()))
    assert stored["log"] == ["p", "v"] and "A" not in stored and found.coverage > 0.9
    assert "log(p)" in found.to_text() and "Where gas = neon:" in found.to_text()
    for part in stored["parts"]:
        most = -linprog([-1, -1, 0], part["A"], part["b"], bounds=(None, None)).fun
        assert 0.8 < np.exp(most) / limit[part["where"]["gas"]] < 1
    with pytest.raises(askless.InputError, match="--where gas="):
        found.to_lp()
    assert " log_p free" in labels.constraints(where={"gas": "air"}).to_lp()


@pytest.mark.parametrize("assume", ["halfspace", "convex"])
@pytest.mark.parametrize("units", [(1e10, 1e10), (1e11, 1), (1e-3, 1e9), (1e-9, 1)])
def test_solvers_find_a_safe_optimum_or_the_file_is_refused(assume, units, tmp_path):
    def is_good(x):
        return (x / units) @ [1, 2] < 1.5

    examples = np.random.default_rng(0).random((200, 2)) * units
    options = {"assume": assume, "bounds": ([0, 0], units), "budget": 30, **QUIET}
    found = askless.learn_region(examples[is_good(examples)], is_good, **options).constraints()
    if min(units) < 1e-6:
        with pytest.raises(askless.InputError, match="'x0'"):
            found.to_lp()
        return
    weights = np.array([1, 2]) / units * max(units)
    goal = "objective: - {!r} x0 - {!r} x1".format(*weights.tolist())
    (tmp_path / "safe.lp").write_text(re.sub("objective: .*", goal, found.to_lp()))
    solver = highspy.Highs()
    solver.silent()
    solver.readModel(str(tmp_path / "safe.lp"))
    solver.run()
    subprocess.run(["glpsol", "--lp", "safe.lp", "-w", "out"], cwd=tmp_path, capture_output=True)
    by_glpk = re.findall(r"^j \d+ \w+ (\S+)", (tmp_path / "out").read_text(), re.M)
    for optimum in np.array([solver.getSolution().col_value, by_glpk], dtype=float):
        assert 1.4 < (optimum / units) @ [1, 2] < 1.5


@pytest.mark.parametrize("weights", [np.arange(1, 8), np.array([3, -1, 2, -2, 1, 1, -4])])
def test_inequalities_on_switches_hold_most_examples(weights):
    rows = np.random.default_rng(0).integers(0, 2, (300, 7))
    limit = np.quantile(rows @ weights, 0.3) + 0.5
    good = rows[rows @ weights > limit]
    region = askless.learn_region(good, lambda x: x @ weights > limit, assume="halfspace", **QUIET)
    A, b = region.inequalities()
    assert (good @ A.T <= b).all(axis=1).mean() > 0.6
    assert linprog(weights, A, b, bounds=(None, None)).fun > limit
