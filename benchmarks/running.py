"""Workers and noise: what surrounds the choice of questions."""

import time

import numpy as np

import askless
from benchmarks.measure import print_table, timed
from benchmarks.workloads import cases, pools

SLEEP = 0.05


def slow(oracle):
    return lambda point: time.sleep(SLEEP) or oracle(point)


def workers():
    rows, weights, offset = pools.make("gauss", 10_000, 10, seed=0)
    case = cases.dc_dispatch()
    points = case.draw(np.random.default_rng(0), 6000)
    good = points[[case.oracle(point) for point in points]]

    def label(count):
        oracle = slow(lambda point: point @ weights + offset >= 0)
        return askless.label(rows, oracle, assume="halfspace", workers=count)

    def learn(count):
        oracle = askless.PerWorker(lambda: slow(cases.dc_dispatch().oracle))
        options = {"bounds": (case.lower, case.upper), "budget": 500, "journal": False}
        return askless.learn_region(good[:1000], oracle, assume="convex", workers=count, **options)

    for name, run in (("Label gauss 10,000 × 10", label), ("Region on dc_dispatch", learn)):
        (one, alone), (eight, together) = timed(run, 1), timed(run, 8)
        covered = [f"{r.contains(good[1000:]).mean():.1%}" for r in (one, eight) if run is learn]
        yield name, one.calls, eight.calls, alone / together, " and ".join(covered)


def noise():
    right, ratios = 0, []
    for seed in range(100):
        rows, weights, offset = pools.make("gauss", 2000, 5, seed)
        truth, rng = rows @ weights + offset >= 0, np.random.default_rng(seed)

        def oracle(point, flips, weights=weights, offset=offset, rng=rng):
            return (point @ weights + offset >= 0) != (rng.random() < flips)

        plain = askless.label(rows, lambda x, ask=oracle: ask(x, 0), assume="halfspace")
        try:
            noisy = askless.label(
                rows, lambda x, ask=oracle: ask(x, 0.05), assume="halfspace", noise=0.05
            )
        except askless.AssumptionViolated:
            continue
        right += int((noisy.yes == truth).all() and (noisy.no != truth).all())
        ratios.append(noisy.calls / plain.calls)
    yield right, float(np.median(ratios)), max(ratios)


def main():
    header = ("Job", "Calls, 1 worker", "Calls, 8", "Times sooner", "Coverage")
    print_table("Workers, with an oracle that sleeps 50 ms", header, workers())
    header = ("Runs of 100 with every label right", "Calls against no noise, median", "Worst")
    print_table("5% of answers flipped, on gauss 2,000 × 5", header, noise())


if __name__ == "__main__":
    main()
