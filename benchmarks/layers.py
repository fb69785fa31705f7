"""Categories, logs and criteria: `python -m benchmarks.layers [part ...]`."""

import time
import tracemalloc

import numpy as np
import pandas as pd

import askless
from benchmarks.measure import QUIET, geometric_mean, run_parts
from benchmarks.workloads.simulators import feeder
from benchmarks.workloads.tables import load

RUN = ("Table", "Calls", "Wrong", "Unknown", "ms a call")


def labelled(rows, oracle, truth, **options):
    """The calls, wrong rows, unknown rows and milliseconds of compute a call."""
    start = time.process_time()
    labels = askless.label(rows, oracle, **QUIET, **options)
    spent = 1000 * (time.process_time() - start) / labels.calls
    wrong = np.count_nonzero(labels.yes & ~truth | labels.no & truth)
    return labels.calls, int(wrong), int(labels.unknown.sum()), spent


def real_columns():
    """Yes or no alone, on tables with text columns or a law of products"""
    yield RUN
    for name, options in (
        ("logistic", {"assume": askless.Halfspace(one_hot=True)}),
        ("logistic", {"assume": "halfspace"}),
        ("gbm_mono", {"assume": load("gbm_mono").assume}),
        ("beam", {"assume": "halfspace", "log": list("EFLI")}),
    ):
        work = load(name)
        how = str(options["assume"])[:24] + " in logs" * ("log" in options)
        yield f"{name}, {how}", *labelled(work.rows, work.oracle, work.truth, **options)


def topologies(seeds=range(2)):
    """The feeder's three topologies as one column, against a run for each"""
    yield "Topologies", "Calls apart", "Calls together", "Ratio"

    def oracle(row):
        measured = feeder.measure(row)
        voltages = measured["lowest_voltage"] >= 0.95 and measured["highest_voltage"] <= 1.05
        return voltages and measured["current_ka"] <= 0.14

    def calls(table, **level):
        return askless.label(table, lambda row: oracle(row | level), assume="convex", **QUIET).calls

    names, ratios = list(feeder.SWITCHED_LINES), []
    for seed in seeds:
        year = feeder.rows(seed=seed)
        drawn = year.assign(topology=np.random.default_rng(seed).choice(names, len(year)))
        crossed = pd.concat([year.assign(topology=name) for name in names], ignore_index=True)
        for kind, table in (("one an hour", drawn), ("each for every hour", crossed)):
            groups = table.groupby("topology")
            apart = sum(calls(rows[year.columns], topology=name) for name, rows in groups)
            together = calls(table)
            ratios.append(together / apart)
            yield f"{kind}, seed {seed}", apart, together, ratios[-1]
    yield "geometric mean", "", "", geometric_mean(ratios)


def linear_limits(count, width, criteria, seed=0):
    """Random planes that each fail about as many rows, and together about half."""
    rng = np.random.default_rng(seed)
    rows, weights = rng.normal(size=(count, width)), rng.normal(size=(width, criteria))
    limits = np.quantile(rows @ weights, 0.5 ** (1 / criteria), axis=0)
    names = [f"limit{at}" for at in range(criteria)]

    def measure(point):
        return dict(zip(names, (point @ weights - limits).tolist(), strict=True))

    return rows, measure, (rows @ weights <= limits).all(axis=1), dict.fromkeys(names, "<= 0")


def criteria():
    """Several criteria, with measurements"""
    yield RUN
    work = load("feeder_36", 3000)
    loads = np.array([name.startswith("load") for name in work.rows.columns])
    relief = np.where(loads, -1, 1)
    assume = {
        name: askless.Convex() & askless.Monotone(sign * relief)
        for name, sign in zip(work.passes, (1, -1, 1), strict=True)
    }
    found = labelled(
        work.rows, work.measure, work.truth, passes=work.passes, assume=assume, budget=1000
    )
    yield "feeder, 3,000 x 36, 3 criteria", *found
    for count, width, limits in ((10_000, 25, 6), (100_000, 8, 20)):
        rows, measure, truth, passes = linear_limits(count, width, limits)
        found = labelled(rows, measure, truth, passes=passes, assume="halfspace")
        yield f"{count:,} x {width}, {limits} linear limits", *found


def many_levels(budget=3000):
    """Each level has its own plane. Memory is the peak that Python and NumPy allocate"""
    yield RUN
    for count, levels in ((1_000_000, 200), (250_000, 200)):
        rng = np.random.default_rng(0)
        values, codes = rng.normal(size=(count, 4)), rng.integers(levels, size=count)
        weights = 1 + 0.3 * rng.normal(size=(levels, 4))
        table = pd.DataFrame(values, columns=list("abcd"))
        table["site"] = pd.Categorical.from_codes(codes, [f"s{at}" for at in range(levels)])
        truth = np.einsum("ij,ij->i", values, weights[codes]) > 1

        def oracle(row, weights=weights):
            return weights[int(row["site"][1:])] @ [row[name] for name in "abcd"] > 1

        found = labelled(table, oracle, truth, assume="halfspace", budget=budget)
        tracemalloc.start()
        labelled(table, oracle, truth, assume="halfspace", budget=budget // 10)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        yield f"{count:,} rows, {levels} levels, peak {peak:.0f} MB", *found


if __name__ == "__main__":
    run_parts(real_columns, topologies, criteria, many_levels)
