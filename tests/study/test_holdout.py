import numpy as np
import pytest

import askless
from askless.study.dependence import has_copies
from askless.study.holdout import Split
from benchmarks.coverage import KINDS, copies, grid, in_order, log, normal, trial

BEYOND_REACH = "autocorrelation 0.99, shuffled"  # without its order, a log looks independent


def hull_of(examples, **options):
    options = {"assume": "convex", "bounds": (-9, 9), "budget": 0, "audit": 0} | options
    return askless.learn_region(examples, lambda x: True, **options)


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != BEYOND_REACH])
def test_coverage_holds_for_examples_of_every_kind(kind):
    bounds, truths, _ = np.transpose([trial(kind, seed, 1000, (3, 4)) for seed in range(6)])
    assert (bounds > truths).sum() <= 1
    assert "autocorrelation" in kind or bounds.mean() > truths.mean() / 4


def clusters(rng, count, width):
    return rng.normal(size=(4, width))[rng.integers(4, size=count)] + normal(rng, count, width) / 5


INDEPENDENT = {
    "normal": normal,
    "skewed": lambda *size: np.exp(3 * normal(*size)),
    "grid": grid,
    "switches": lambda rng, count, width: 1.0 * (rng.random((count, 3 * width)) < 0.1),
    "with a total": lambda *size: (lambda x: np.column_stack([x, x.sum(axis=1)]))(grid(*size)),
    "clusters": clusters,
    "sorted": in_order,
    "sorted by all columns": lambda *size: np.array(sorted(grid(*size).tolist())),
    "sorted by a score": lambda *size: np.array(sorted(normal(*size).tolist(), key=sum)),
}


@pytest.mark.parametrize("kind", INDEPENDENT)
def test_independent_examples_are_all_learned_from_or_counted(kind):
    for count, width in [(60, 2), (400, 1), (400, 6), (1500, 3)]:
        split = Split.of(INDEPENDENT[kind](np.random.default_rng(count), count, width), 0)
        assert np.array_equal(split.learned, ~split.held_out)
        assert split.held_out.mean() == pytest.approx(0.2, abs=1.5 / np.sqrt(count))


@pytest.mark.parametrize(("points", "times"), [(10, 150), (40, 30), (600, 2)])
@pytest.mark.parametrize("jitter", [0, 0.01])
def test_one_of_each_group_is_counted_and_none_of_it_is_learned(points, times, jitter):
    rng = np.random.default_rng(1)
    group = rng.permutation(np.repeat(np.arange(points), times))
    split = Split.of(normal(rng, points, 5)[group] + jitter * normal(rng, len(group), 5), 0)
    counted = group[split.held_out]
    assert points / 50 - 1 < len(set(counted)) == len(counted)
    assert not np.isin(group[split.learned], counted).any()


def test_repeating_examples_changes_no_coverage():
    rows = normal(np.random.default_rng(0), 300, 4)
    region = hull_of(np.tile(rows, (10, 1)))
    assert region.coverage == hull_of(rows).coverage
    assert "copies" in region.summary()


def test_a_log_is_held_out_in_stretches_with_gaps():
    split = Split.of(log(np.random.default_rng(0), 20_000, 3, 0.95), 0)
    learned, counted = np.flatnonzero(split.learned), np.flatnonzero(split.held_out)
    assert 0.95 ** np.abs(counted[:, None] - learned).min() < 0.15
    assert 0.95 ** np.diff(counted).min() < 0.35
    assert len(learned) > 14_000 and len(counted) > 100


def always_the_same(count):
    return normal(np.random.default_rng(0), count, 3)


def from_a_pool(rng, count):
    return always_the_same(60)[rng.integers(60, size=count)]


def innermost_first(rng, count):
    return np.array(sorted(normal(rng, count, 3).tolist(), key=np.linalg.norm))


@pytest.mark.parametrize("draw", [always_the_same, from_a_pool, innermost_first, copies])
def test_a_drawing_function_may_repeat_or_sort_its_examples(draw):
    if draw is copies:
        draw = lambda rng, count: copies(rng, count + 10, 3, jitter=0.01)  # noqa: E731
    region = hull_of(draw, epsilon=0.1)
    learned = region.evidence.subset(~region.evidence.held_out)
    truth = learned.infer(normal(np.random.default_rng(9), 1000, 3)) > 0
    assert region.coverage <= truth.mean()


@pytest.mark.parametrize("through", ["known", "journal"])
def test_near_copies_among_earlier_answers_teach_the_learner_nothing(through, tmp_path):
    rng = np.random.default_rng(0)
    rows = normal(rng, 150, 5)
    near = 1.01 * rows + 0.002 * normal(rng, 150, 5)
    earlier = {"known": (near, np.ones(150, dtype=bool))}
    if through == "journal":
        options = {"journal": tmp_path / "j", "oracle_id": "yes"}
        askless.label(near, lambda x: True, assume="convex", audit=0, **earlier, **options)
        earlier = options
    region = hull_of(rows, **earlier)
    assert region.coverage == hull_of(rows).coverage
    assert region.contains(near).all()


def test_unrelated_points_are_no_copies():
    rng = np.random.default_rng(0)
    for width in (1, 2, 6):
        assert not has_copies(normal(rng, 2000, width), normal(rng, 100, width))
