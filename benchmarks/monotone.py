"""Monotone rules: calls against random order, coverage of regions, the audit, and compute."""

import time
from contextlib import suppress

import numpy as np

import askless
from askless import Monotone
from benchmarks.measure import geometric_mean, print_table
from benchmarks.workloads.cases import wine_confident
from benchmarks.workloads.monotone import MONOTONE_CASES, random_order_calls

SEEDS = 5
AUDIT_RUNS = 10


def answers(case, points):
    return np.array([case.oracle(point) for point in points])


def label(case, rows, **options):
    """The labels, how many are wrong, and the seconds of compute, the oracle's included."""
    start = time.process_time()
    labels = askless.label(
        rows, case.oracle, assume=Monotone(case.directions), audit=0, journal=False, **options
    )
    seconds, truth = time.process_time() - start, answers(case, rows)
    return labels, int((labels.yes & ~truth).sum() + (labels.no & truth).sum()), seconds


def labelling():
    gains = []
    for name, build in MONOTONE_CASES.items():
        case, runs = build(), []
        for seed in range(SEEDS):
            rows = case.draw(np.random.default_rng(seed), 2000)
            labels, wrong, _ = label(case, rows, seed=seed)
            baseline = random_order_calls(rows * case.directions, answers(case, rows))
            runs.append((labels.calls, baseline, wrong))
        calls, baseline, _ = np.median(runs, axis=0).astype(int).tolist()
        gains.append(baseline / calls)
        yield name, len(case.columns), calls, baseline, gains[-1], sum(run[2] for run in runs)
    yield "geometric mean", "", "", "", geometric_mean(gains), ""


def regions():
    for name in ("schedulability", "dc_dispatch", "thresholds", "staircase", "recipes"):
        case = MONOTONE_CASES[name]()
        points = case.draw(np.random.default_rng(0), 20_000)
        truth = answers(case, points)
        examples, fresh = np.split(points[truth], [1000])
        options = {"assume": Monotone(case.directions), "bounds": (case.lower, case.upper)}
        alone, learned = (
            askless.learn_region(examples, case.oracle, budget=budget, journal=False, **options)
            for budget in (0, 500)
        )
        shares = [f"{region.contains(fresh).mean():.1%}" for region in (alone, learned)]
        yield name, *shares, learned.calls, int(learned.contains(points[~truth]).sum())


def conjunctions():
    rng = np.random.default_rng(0)
    for needed, ones in ((5, 0.5), (5, 1.0), (50, 0.5), (50, 1.0), (200, 1.0)):
        example = (rng.random(200) < ones).astype(float)
        example[:needed] = 1
        region = askless.learn_region(
            example[None],
            lambda point, needed=needed: point[:needed].all(),
            assume=Monotone(1),
            bounds=(0, 1),
            audit=0,
            journal=False,
        )
        points = (rng.random((10_000, 200)) > 1 / needed).astype(float)
        truth = points[:, :needed].all(axis=1)
        exact = (region.contains(points) == truth) & (region.excludes(points) != truth)
        yield needed, int(example.sum()), region.calls, f"{exact.mean():.1%}"


def is_refuted(job, case, directions, seed):
    rows = case.draw(np.random.default_rng(seed), 500)
    if job is askless.learn_region:
        rows = rows[answers(case, rows)]
    with suppress(askless.AssumptionViolated):
        job(rows, case.oracle, assume=Monotone(directions), budget=200, seed=seed, journal=False)
        return False
    return True


def audits():
    for name in ("schedulability", "link_budget", "project", "wine_confident"):
        case = MONOTONE_CASES.get(name, wine_confident)()
        claims = np.tile(case.directions or (1, 1, 1), (AUDIT_RUNS, 1))
        claims[range(AUDIT_RUNS), np.arange(AUDIT_RUNS) % len(case.columns)] *= -1
        counts = [
            sum(is_refuted(job, case, claim, seed) for seed, claim in enumerate(claims))
            for job in (askless.label, askless.learn_region)
        ]
        yield name, *counts


def compute():
    case = MONOTONE_CASES["link_budget"]()
    for count, budget in ((10_000, 1000), (100_000, 1000), (1_000_000, 1000), (100_000, None)):
        labels, wrong, seconds = label(
            case, case.draw(np.random.default_rng(0), count), budget=budget
        )
        forced = f"{(labels.yes | labels.no).mean():.1%}"
        yield count, labels.calls, forced, wrong, 1000 * seconds / labels.calls


def main() -> None:
    print_table(
        f"Labelling 2,000 rows, median of {SEEDS} seeds",
        ("oracle", "columns", "calls", "random order", "times fewer", "wrong labels"),
        labelling(),
    )
    print_table(
        "Fresh good points covered, from 1,000 examples",
        ("oracle", "examples alone", "learned", "calls", "false positives"),
        regions(),
    )
    print_table(
        "A conjunction on 200 columns of 0/1, from one example",
        ("columns needed", "ones in the example", "calls", "points decided rightly"),
        conjunctions(),
    )
    print_table(
        f"Runs of {AUDIT_RUNS} that refute one wrong direction, with a budget of 200",
        ("oracle", "labelling", "region"),
        audits(),
    )
    print_table(
        "Compute on link_budget",
        ("rows", "calls", "rows forced", "wrong labels", "ms a call"),
        compute(),
    )


if __name__ == "__main__":
    main()
