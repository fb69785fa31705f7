"""The audit, and the bound on wrong labels that it earns whatever the oracle's shape."""

import contextlib
import json
import math
from dataclasses import replace

import numpy as np
import pytest

import askless
from askless import Study
from askless.study import sampling
from tests.rules import Recorder, assert_all_right

LINE = np.arange(4000.0)[:, None]
ROWS = np.random.default_rng(0).normal(size=(10_000, 3))
UP = "monotone(all up)"


def above_one(points):
    return points.sum(axis=1) > 1


def scattered_flaws(seed, share):
    """A threshold, but for rows that no aimed question could find."""
    flawed = np.random.default_rng(seed).random(len(LINE)) < share
    return (LINE[:, 0] >= 1500) ^ flawed


@pytest.mark.parametrize("share", [0.03, 0.05])
def test_the_wrong_share_rarely_exceeds_the_bound(share):
    """The flaw is just over the bound that 100 calls earn, which is the hardest case."""
    exceeded = passed = 0
    for seed in range(60):
        truth = scattered_flaws(seed, share)
        with contextlib.suppress(askless.AssumptionViolated):
            labels = askless.label(
                LINE, lambda x, t=truth: t[int(x[0])], assume=UP, seed=seed, max_error=0.03
            )
            passed += 1
            exceeded += np.mean(labels.yes != truth) > labels.error_bound
    assert exceeded <= 6
    assert passed < 60


@pytest.mark.parametrize(("count", "cells"), [(10, 3), (7, 7), (23, 5)])
def test_every_row_is_as_likely_to_be_drawn(count, cells):
    rng = np.random.default_rng(count)
    rows = rng.integers(0, 3, (count, 2)).astype(float)
    firsts = [sampling._one_from_each_cell(rows, cells, rng)[0] for _ in range(2000)]
    spread = math.sqrt(2000 / count)
    assert np.abs(np.bincount(firsts, minlength=count) - 2000 / count).max() < 4 * spread


def test_spread_draws_meet_a_band_more_often_than_uniform_ones():
    rng = np.random.default_rng(1)
    rows = rng.random((2000, 2))
    band = np.abs(rows[:, 0] - 0.4) < 0.01
    met = [band[sampling._one_from_each_cell(rows, 100, rng)].any() for _ in range(200)]
    assert np.mean(met) > 1 - (1 - band.mean()) ** 100


@pytest.mark.parametrize("count", [10_000, 40_000])
def test_one_percent_takes_at_most_330_calls_and_no_fewer_than_chance_needs(count, tmp_path):
    rows = np.random.default_rng(2).normal(size=(count, 3))
    labels = askless.label(rows, Recorder(above_one), assume="halfspace", journal=tmp_path / "j")
    assert_all_right(labels, above_one(rows))
    assert labels.error_bound <= 0.01
    assert labels.audit_calls <= 330
    assert (1 - labels.error_bound - 1 / count) ** labels.run.audited_at_random < 0.051
    assert askless.verify(tmp_path / "j", labels).error_bound == labels.error_bound
    assert f"({round(labels.error_bound * count):,})" in labels.summary()


def test_by_default_the_audit_takes_a_tenth_of_the_calls_saved_and_max_error_lifts_that():
    rows, oracle = ROWS[:1000], Recorder(above_one)
    frugal = askless.label(rows, oracle, assume="halfspace")
    assert 30 < frugal.audit_calls <= (len(rows) - frugal.calls) / 10
    assert frugal.error_bound > 0.01
    assert askless.label(rows, oracle, assume="halfspace", max_error=0.01).error_bound <= 0.01
    assert askless.label(rows[:200], oracle, assume="halfspace").audit_calls == 30
    assert askless.label(ROWS, oracle, assume="halfspace", audit=30).audit_calls == 30


def test_without_an_audit_every_inferred_row_could_be_wrong():
    labels = askless.label(ROWS[:500], Recorder(above_one), assume="halfspace", audit=0)
    assert labels.error_bound == labels.facts()["inferred"] / 500
    assert "rarer class" in labels.summary()


def test_the_bound_is_zero_when_every_labelled_row_was_asked():
    rows = np.repeat([[0.0, 1.0], [1.0, 0.0]], 20_000, axis=0)
    labels = askless.label(rows, lambda x: x[0] > 0, assume=UP)
    assert (labels.calls, labels.error_bound) == (2, 0)


def test_a_resumed_audit_adds_to_the_bound_and_earlier_results_still_verify(tmp_path):
    options = {"assume": "halfspace", "journal": tmp_path / "j"}
    runs = [askless.label(ROWS, Recorder(above_one), budget=b, **options) for b in (20, 200, 400)]
    assert runs[1].error_bound > 0.01 >= runs[2].error_bound
    assert runs[2].facts()["total_calls"] == sum(run.calls for run in runs) < 420
    assert all(askless.verify(tmp_path / "j", run).ok for run in runs)


def test_a_draw_that_is_still_out_holds_back_those_after_it():
    study = Study.for_labels(LINE, assume=UP, max_error=0.01)
    while not (draws := study.history.random_draws()):
        for question in study.ask():
            if not study.history.random_draws():
                study.tell(question.id, question.point[0] >= 1500)
    for question in study.ask(1000):
        study.tell(question.id, question.point[0] >= 1500)
    assert study.result().error_bound > 0.9
    study.tell(draws[0].id, draws[0].point[0] >= 1500)
    assert study.result().error_bound <= 0.01


def test_draws_that_fail_are_made_up_for():
    def oracle(x):
        return askless.SKIP if x[0] % 5 == 1 else x[0] >= 1500

    labels = askless.label(LINE, oracle, assume=UP, max_error=0.02)
    assert labels.error_bound <= 0.02
    assert 0.98**labels.run.audited_at_random < 0.055


def test_an_oracle_that_changed_between_two_runs_is_caught(tmp_path):
    rows, caught = LINE[::2], 0
    for seed in range(10):
        truth = LINE[:, 0] >= 1500
        options = {"assume": UP, "journal": tmp_path / str(seed), "seed": seed}

        def oracle(x, truth=truth):
            return truth[int(x[0])]

        askless.label(rows, oracle, **options)
        truth[:] = scattered_flaws(seed, 0.05)
        try:
            askless.label(rows, oracle, **options)
        except (askless.OracleFailed, askless.AssumptionViolated):
            caught += 1
    assert caught == 10


def test_ctrl_c_during_the_audit_keeps_the_labels():
    recorder = Recorder(above_one)

    def oracle(point):
        if len(recorder.asked) == 150:
            raise KeyboardInterrupt
        return recorder(point)

    with pytest.raises(KeyboardInterrupt) as caught:
        askless.label(ROWS, oracle, assume="halfspace")
    assert_all_right(caught.value.result, above_one(ROWS))
    assert 0.01 < caught.value.result.error_bound < 0.05


def test_a_region_with_a_band_that_holds_no_example_is_refuted_or_bounded():
    def rule(points):
        return (points.sum(axis=1) > 0) & (np.abs(points[:, 0] - 0.5) > 0.05)

    examples = ROWS[:600, :2][rule(ROWS[:600, :2])]
    for seed in range(3):
        with pytest.raises(askless.AssumptionViolated):
            askless.learn_region(examples, Recorder(rule), assume=UP, seed=seed, epsilon=0.2)


def test_a_region_on_a_small_grid_needs_no_more_draws_than_it_has_points():
    grid = np.random.default_rng(3).integers(0, 5, (200, 2))
    region = askless.learn_region(grid[grid.sum(axis=1) > 3], lambda x: x.sum() > 3, assume=UP)
    assert region.calls <= 25
    assert region.error_bound <= 0.01


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder, examples = tmp_path_factory.mktemp("region"), ROWS[:900][above_one(ROWS[:900])]
    options = {"assume": "halfspace", "journal": folder / "j", "budget": 150}
    askless.learn_region(examples, Recorder(above_one), **options).save(folder / "r.json")
    assert askless.verify(folder / "j", folder / "r.json").ok
    return folder


def cut_to_three_points(stored):
    for name in ("points", "answers", "asked", "held_out", "rows"):
        del stored["evidence"][name][3:]


@pytest.mark.parametrize(
    "forge",
    [
        cut_to_three_points,
        lambda stored: stored.update(held_out=stored["held_out"][:1] * 1000),
        lambda stored: stored.update(coverage=math.nan),
        lambda stored: stored.update(coverage=0.999),
        lambda stored: stored.update(delta=1e-6),
        lambda stored: stored["run"].update(error_bound=0.01),
        lambda stored: stored["run"].update(error_bound=math.nan),
        lambda stored: stored["run"].update(delta=1e-6),
        lambda stored: stored["evidence"].update(
            held_out=[False] * len(stored["evidence"]["rows"])
        ),
    ],
)
def test_verify_fails_on_a_forged_region(saved, forge, tmp_path):
    stored = json.loads((saved / "r.json").read_text())
    forge(stored)
    (tmp_path / "r.json").write_text(json.dumps(stored))
    assert not askless.verify(saved / "j", tmp_path / "r.json").ok


def test_verify_fails_on_a_cut_table_and_on_a_bound_that_was_not_earned(tmp_path):
    labels = askless.label(
        ROWS[:300], Recorder(above_one), assume="halfspace", journal=tmp_path / "j"
    )
    frame = labels.to_frame()
    for name, rows, ok in (("sorted", frame.sort_values("x1"), True), ("cut", frame[:5], False)):
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
        assert askless.verify(tmp_path / "j", tmp_path / f"{name}.csv").ok == ok
    boast = replace(labels, run=replace(labels.run, error_bound=labels.error_bound / 2))
    assert not askless.verify(tmp_path / "j", boast).ok
