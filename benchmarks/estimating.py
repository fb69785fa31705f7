"""Labelling with no assumption, beside its peers."""

import time

import numpy as np

import askless
from benchmarks import peers_estimating as peers
from benchmarks.measure import geometric_mean, run_parts
from benchmarks.workloads.tables import load

SEEDS = range(3)
TABLES = (
    *("wine_confident", "ac_limits", "dc_dispatch_5", "dc_dispatch_12", "corr_stress"),
    *("schedulability", "reactor", "ignition", "feeder_4", "feeder_36", "gbm"),
)
SMOOTH = ("feeder_4", "feeder_36", "ignition", "reactor", "ac_limits")


def estimated(work, measured=False, **options):
    oracle, passes = (work.measure, work.passes) if measured else (work.oracle, None)
    options |= {"passes": passes, "log": list(work.log) or None, "journal": False}
    return askless.label(work.rows, oracle, assume="none", **options)


def best_peers(work):
    """The calls of both peers, with every setting chosen in hindsight."""
    pac, bargain, rng = [], [], np.random.default_rng(0)
    for gamma in (0.1, 0.5, 2.5):
        stops = (100, 200, 350, 500, 750, 1100)
        for asked, scores in peers.active_svm(work.features, work.truth, gamma, stops, rng):
            known = asked, scores, work.truth
            for size in (300, 475, 630, 780):
                pac.append(np.median([peers.pac_labels(*known, size, rng) for _ in range(9)]))
            bargain.append(np.median([peers.bargain(*known, rng) for _ in range(9)]))
    return int(min(pac)), int(min(bargain))


def calls():
    """Calls to reach 1% at 95%, test included (mean of 3 seeds)"""
    yield "Table", "askless", "Most wrong", "SVM, PAC labels", "SVM, BARGAIN", "÷ best peer"
    ratios = []
    for work in map(load, TABLES):
        runs, others = [estimated(work, seed=seed) for seed in SEEDS], best_peers(work)
        mean = round(np.mean([run.calls for run in runs]))
        wrong = max(np.mean(run.yes != work.truth) for run in runs)
        ratios.append(mean / min(others))
        yield work.name, mean, f"{wrong:.2%}", *others, ratios[-1]
    yield "Geometric mean", "", "", "", "", geometric_mean(ratios)


def with_measurements():
    """With measurements: calls to reach 1%, and wrong guesses at a budget (askless / AK-MCS)"""
    budgets, ratios = (50, 100, 200), []
    yield "Table", "Calls", *(f"Wrong at {budget}" for budget in budgets)
    for work in map(load, SMOOTH):
        mean = round(np.mean([estimated(work, True, seed=seed).calls for seed in SEEDS]))
        guesses = peers.ak_mcs(work.features, work.headroom, budgets, np.random.default_rng(0))
        pairs = [
            [
                int((guess != work.truth).sum())
                for guess in (estimated(work, True, budget=n).guess, peer)
            ]
            for n, peer in zip(budgets, guesses, strict=True)
        ]
        ratios += [(ours + 1) / (theirs + 1) for ours, theirs in pairs]
        yield work.name, mean, *(f"{ours} / {theirs}" for ours, theirs in pairs)
    yield "Geometric mean of the ratios, each count plus 1", "", "", "", geometric_mean(ratios)


def hard_cases():
    """A rare class, and an oracle that is noisy near its boundary"""
    yield "Table", "Rows", "Calls", "Failing rows found"
    for work in map(load, ("flood", "callcentre")):
        runs = [estimated(work, seed=seed) for seed in SEEDS[: 1 if work.noisy else None]]
        found = min(run.no[~work.truth].mean() for run in runs)
        yield work.name, len(work.rows), max(run.calls for run in runs), f"{found:.0%}"


def compute():
    """Compute, on Gaussian rows with a curved boundary"""
    yield "Table", "Calls", "ms a call"
    for count, width in ((1_000_000, 10), (10_000, 100)):
        rows, start = np.random.default_rng(0).normal(size=(count, width)), time.process_time()
        labels = askless.label(rows, lambda x: x[:5].sum() + x[5] ** 2 / 2 > 1, assume="none")
        yield (
            f"{count:,} × {width}",
            labels.calls,
            1000 * (time.process_time() - start) / labels.calls,
        )


if __name__ == "__main__":
    run_parts(calls, with_measurements, hard_cases, compute)
