import datetime
import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm

import askless
from askless.results.coverage import most_missed
from askless.study.holdout import Split
from tests.rules import Recorder

BOUNDS = (-6, 6)


def in_disc(points):
    return (points**2).sum(axis=1) < 4


def draw(rng, count):
    points = rng.normal(size=(count, 2))
    return points[in_disc(points)]


EXAMPLES = draw(np.random.default_rng(0), 500)


def learn(examples=EXAMPLES, oracle=None, **options):
    options = {"assume": "convex", "bounds": BOUNDS} | options
    return askless.learn_region(examples, oracle or Recorder(in_disc), **options)


@pytest.mark.parametrize("drawn", [False, True])
def test_coverage_rarely_overstates_the_truth(drawn):
    def below_one(rng, count):
        return norm.ppf(rng.uniform(0, norm.cdf(1), (count, 1)))

    overstated, said = 0, []
    for seed in range(100):
        examples = below_one if drawn else below_one(np.random.default_rng(seed), 150)
        options = {"budget": seed % 3, "audit": 0, "epsilon": 0.2, "seed": seed}
        region = learn(examples, lambda x: x[0] < 1, bounds=(-9, 9), **options)
        learned = region.evidence.points[region.evidence.answers & ~region.evidence.held_out]
        truth = (norm.cdf(learned.max()) - norm.cdf(learned.min())) / norm.cdf(1)
        overstated += region.coverage > truth
        said.append(region.coverage)
    assert overstated <= 5
    assert np.median(said) > 0.75


def test_the_bound_holds_for_every_size_of_a_growing_region_at_once():
    count, delta = 60, 0.05
    bounds = np.array([most_missed(misses, count, delta) for misses in range(count)])
    assert binom.cdf(np.arange(count), count, bounds).sum() <= delta
    # Each held-out point is first covered at a uniformly distributed true miss rate.
    covered_at = np.sort(np.random.default_rng(0).random((20_000, count)), axis=1)
    assert 0.005 < (covered_at > bounds).any(axis=1).mean() <= delta


def test_held_out_examples_steer_nothing_and_join_afterwards():
    rim = 1.999 * EXAMPLES / np.linalg.norm(EXAMPLES, axis=1, keepdims=True)
    moved = np.vstack([EXAMPLES[Split.of(EXAMPLES, 0).learned], rim[Split.of(rim, 0).held_out]])
    first, second = Recorder(in_disc), Recorder(in_disc)
    learn(EXAMPLES, first, bounds=None, budget=30, audit=0)
    region = learn(moved, second, bounds=None, budget=30, audit=0)
    assert first.asked == second.asked
    assert region.contains(moved).all()
    assert region.coverage < 0.5


@pytest.mark.parametrize("through", ["journal", "known"])
def test_yeses_that_were_aimed_at_the_examples_do_not_count_toward_coverage(through, tmp_path):
    rng, assume = np.random.default_rng(0), askless.Monotone(1)
    rows, fresh = rng.normal(size=(300, 10)), rng.normal(size=(4000, 10))
    options = {"assume": assume, "bounds": BOUNDS, "audit": 0, "oracle_id": "sum"}
    labels = askless.label(rows, lambda x: x.sum() > 0, journal=tmp_path / "j", **options)
    known = (labels.evidence.points, labels.evidence.answers)
    options[through] = tmp_path / "j" if through == "journal" else known
    region = learn(rows[labels.yes], budget=0, **options)
    assert region.coverage <= region.contains(fresh[fresh.sum(axis=1) > 0]).mean()
    assert region.contains(labels.evidence.points[labels.evidence.answers]).all()


def test_columns_are_matched_by_name_even_when_named_like_an_array():
    examples = pd.DataFrame({"x0": [0, 9, 0, 9], "x1": [0, 0, 1, 1]})
    for given in (examples, examples.to_numpy()):
        region = learn(given, bounds=(0, 9), budget=0)
        assert region.contains(pd.DataFrame({"x1": [5, 0.5], "x0": [0.5, 5]})).tolist() == [0, 1]


def test_a_drawing_function_goes_on_until_the_bound_is_reached():
    region = learn(draw, epsilon=0.02)
    fresh = draw(np.random.default_rng(5), 5000)
    assert region.stop == "done"
    assert 0.98 <= region.coverage <= region.contains(fresh).mean()


def test_a_drawing_function_may_take_a_count_alone_and_return_frames():
    rng = np.random.default_rng(0)
    region = learn(lambda n: pd.DataFrame(draw(rng, n), columns=["a", "b"]), epsilon=0.1)
    assert region.coverage >= 0.9
    assert region.contains(pd.DataFrame({"note": "x", "b": [0, 3], "a": 0})).tolist() == [
        True,
        False,
    ]
    assert region.contains({"a": 0, "b": 1})[0]


def test_bounds_that_cap_the_coverage_are_named():
    region = learn(draw, bounds=(-1, 1), epsilon=0.1)
    assert region.stop != "budget"
    assert region.coverage < 0.6
    assert "bounds cap the coverage" in region.summary()


def test_without_a_budget_it_stops_on_a_plateau_and_says_what_more_would_take():
    region = learn()
    assert region.stop == "plateau"
    assert region.calls < 400
    assert "too few examples" in region.summary()
    assert "likely add less" in region.summary()


def test_a_bad_example_is_reported_by_its_row():
    examples = np.insert(EXAMPLES, 123, [3, 0], axis=0)
    with pytest.raises(askless.ExampleRejected, match="row 123") as caught:
        learn(examples, budget=100)
    assert caught.value.row == 123


def test_trusted_examples_are_named_until_they_are_checked():
    trusting = learn(budget=0)
    assert trusting.why([0.1, 0.1]).trusted.all()
    assert f"{len(EXAMPLES)} examples are taken on trust" in trusting.summary()
    why = trusting.why([0.1, 0.1])
    assert (EXAMPLES[why.rows] == why.points).all()
    checked = learn(EXAMPLES[:40], bounds=None, check_examples=True)
    points = draw(np.random.default_rng(1), 40)
    assert "trust" not in checked.summary()
    assert not any(checked.why(point).trusted.any() for point in points)


def test_safe_ranges_hold_at_every_corner_and_cannot_be_widened():
    region = learn(budget=100)
    (left, right), (bottom, top) = region.safe_ranges([0.5, 0]).values()
    corners = np.array([[left, bottom], [left, top], [right, bottom], [right, top]])
    assert region.contains(corners).all()
    assert in_disc(corners).all()
    assert (right - left) * (top - bottom) > 5.5
    assert not region.contains(corners[2:] + np.array([0.01, 0])).all()
    assert region.safe_ranges([0, 0], together=False)["x0"] == pytest.approx((-2, 2), abs=0.1)
    with pytest.raises(askless.InputError, match="not proved to be a yes"):
        region.safe_ranges([3, 0])


def test_inequalities_come_with_their_own_coverage():
    region = learn(budget=100)
    constraints, fresh = region.constraints(max_rows=8), draw(np.random.default_rng(2), 4000)
    inside = (fresh @ constraints.A.T <= constraints.b).all(axis=1)
    assert len(constraints.b) <= 8
    assert 0.6 < constraints.coverage <= inside.mean()
    assert region.contains(fresh[inside]).all()


def test_a_region_is_verified_against_its_journal(tmp_path):
    journal, path = tmp_path / "j", tmp_path / "region.json"
    learn(budget=40, journal=journal).save(path)
    assert askless.verify(journal, path).ok
    honest = path.read_text()
    for part, value in (("points", [3.0, 0.0]), ("answers", False), ("coverage", 0.999)):
        stored = json.loads(honest)
        if part == "coverage":
            stored[part] = value
        else:
            stored["evidence"][part][0] = value
        path.write_text(json.dumps(stored))
        assert askless.verify(journal, path).failed == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b", "not a readable"),
        ("[]", "not a readable"),
        ('{"format": "askless-region", "version": 1}', "no 'evidence'"),
        ('{"format": "askless-region", "version": 99}', "newer askless"),
        pytest.param('{"a":' * 100_000, "nested too deeply", id="nested"),
    ],
)
def test_a_file_that_is_no_region_is_named(tmp_path, text, message):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(askless.InputError, match=message):
        askless.load_region(tmp_path / "r.json")


def test_a_search_that_finds_no_yes_says_so():
    region = learn(None, lambda x: False, bounds=([0, 0], [1, 1]), budget=30)
    assert region.coverage == 0
    assert "No yes was found" in region.summary()
    with pytest.raises(askless.InputError, match="bounds must say where"):
        learn(None, bounds=None)


def test_a_region_with_a_bad_span_is_named(tmp_path):
    learn(draw(np.random.default_rng(0), 20), budget=0).save(tmp_path / "r.json")
    stored = json.loads((tmp_path / "r.json").read_text())
    stored["evidence"]["space"]["flat"]["free"] = [0, 7]
    (tmp_path / "r.json").write_text(json.dumps(stored))
    with pytest.raises(askless.InputError, match=r"flat\.free"):
        askless.load_region(tmp_path / "r.json")


def test_error_output_stays_out_of_a_region_and_secrets_out_of_its_journal(tmp_path, monkeypatch):
    def oracle(x):
        if x[0] > 3:
            raise OSError("refused /x?api_key=Zk81hq for hunter22")
        return x @ x < 4

    monkeypatch.setenv("SOLVER_TOKEN", "hunter22")
    region = learn(draw(np.random.default_rng(0), 20), oracle, budget=15, journal=tmp_path / "j")
    region.save(tmp_path / "r.json")
    assert "refused" not in (tmp_path / "r.json").read_text()
    kept = (tmp_path / "j").read_bytes()
    assert b"refused" in kept and b"Zk81hq" not in kept and b"hunter22" not in kept


def test_one_point_may_hold_a_date():
    days = [datetime.date(2024, 1, day) for day in (1, 9, 5, 20)]
    region = learn(pd.DataFrame({"day": days[:2]}), lambda p: True, bounds=None, budget=0)
    assert [region.contains({"day": day})[0] for day in days[2:]] == [True, False]


def test_switches_that_are_all_on_may_be_off_and_other_single_values_are_named():
    options = {"assume": "monotone(all up)", "audit": 0}
    region = askless.learn_region([[1, 1, 5]], lambda x: bool(x[0]), **options)
    assert region.contains([[1, 0, 5], [0, 1, 5]]).tolist() == [True, False]
    assert "a single value in 'x2'" in region.summary()
