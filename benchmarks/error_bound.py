"""Whether `error_bound` holds when the assumption is false, or there is none."""

import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

import askless
from benchmarks.measure import run_parts
from benchmarks.workloads import loan
from benchmarks.workloads.nearly import NEARLY

RUNS, ROWS = 200, 1500
LOAN = "monotone(age up, score up, income up, amount down)"


def nearly(name):
    draw, rule, assume = NEARLY[name]

    def table(seed):
        rows = draw(np.random.default_rng(seed), ROWS)
        return rows, lambda x: bool(rule(x[None])[0]), rule(rows)

    return name, table, assume


def loans(seed):
    rows = loan.rows(ROWS, seed)
    return rows, loan.approve, np.array([loan.approve(row) for row in rows.to_dict("records")])


def by_row(truth_of):
    def table(seed):
        rng = np.random.default_rng(seed)
        rows = rng.random((ROWS if truth_of is island else 200, 2))
        truth = truth_of(rows, rng)
        answers = dict(zip(map(tuple, rows), truth, strict=True))
        return rows, lambda x: answers[tuple(x)], truth

    return table


def island(rows, rng):
    """Scattered over 1.5% of the rows, so that no learner can find it all."""
    return (rows.sum(axis=1) > 1) ^ (rng.random(len(rows)) < 0.015)


def wrong_labels(table, assume, seed):
    rows, oracle, truth = table(seed)
    labels = askless.label(rows, oracle, assume=assume, seed=seed, journal=False)
    return np.mean(np.where(truth, labels.no, labels.yes)), labels.error_bound


def bad_points(seed):
    rows, oracle, truth = loans(seed)
    options = {"assume": LOAN, "budget": 300, "seed": seed, "journal": False}
    region = askless.learn_region(rows[truth], oracle, **options)
    # Points like the examples, smoothed: each column is moved by a third of its spread.
    like = rows[truth].sample(4000, replace=True, random_state=seed)
    noise = np.random.default_rng(seed).normal(size=like.shape) * like.std().to_numpy() / 3
    like = (like + noise).round()
    accepted = like[region.contains(like)].to_dict("records")
    return np.mean([not loan.approve(row) for row in accepted]), region.error_bound


def tally(outcome):
    results = []
    for seed in range(RUNS):
        with suppress(askless.AssumptionViolated):
            results.append(outcome(seed))
    return RUNS - len(results), sum(int(wrong > bound) for wrong, bound in results)


def validity():
    """Runs of 200 on rules that break their assumption"""
    yield "Rule", "Assumption", "Refuted", "Wrong share above the bound"
    for name, table, assume in [*map(nearly, NEARLY), ("loan", loans, LOAN)]:
        for stated in (assume, "none"):
            outcome = tally(lambda seed, t=table, a=stated: wrong_labels(t, a, seed))
            yield name, stated.partition("(")[0], *outcome
    yield "loan, as a region", "monotone", *tally(bad_points)
    flips = by_row(lambda rows, rng: rng.random(len(rows)) < 0.5)
    for name, table in (("unseen islands", by_row(island)), ("coin flips", flips)):
        yield name, "none", *tally(lambda seed, t=table: wrong_labels(t, "none", seed))


def changed_oracles():
    """Oracles that change between two runs on one journal, so that 5% of 2,000 rows flip"""
    yield "Assumption", "Caught, of 20"
    for assume in ("halfspace", "monotone(all down)"):
        caught = 0
        for seed in range(20):
            rows = np.random.default_rng(seed).random((2000, 3))
            limits = list(np.quantile(rows.sum(axis=1), [0.5, 0.45 if seed % 2 else 0.55]))

            def oracle(x, limits=limits):
                return x.sum() < limits[0]

            with tempfile.TemporaryDirectory() as folder:
                options = {"assume": assume, "journal": Path(folder, "j"), "seed": seed}
                askless.label(rows, oracle, **options)
                limits.reverse()
                try:
                    askless.label(rows, oracle, **options)
                except (askless.OracleFailed, askless.AssumptionViolated):
                    caught += 1
        yield assume, caught


if __name__ == "__main__":
    run_parts(validity, changed_oracles)
