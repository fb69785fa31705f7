"""What measurements save, and what misleading ones cost."""

import numpy as np
from scipy.special import expit

import askless
from benchmarks.measure import QUIET, geometric_mean, run_parts
from benchmarks.workloads import pools
from benchmarks.workloads.tables import load

ORACLES = {
    "ac_limits": 10_000,
    "dc_dispatch_5": 10_000,
    "dc_dispatch_12": 2000,
    "corr_stress": 2000,
    "schedulability": 2000,
    "flood": 100_000,
    "beam": 100_000,
}


def calls_for(rows, oracle, truth, **options):
    labels = askless.label(rows, oracle, **QUIET, **options)
    assert (labels.yes == truth).all() and (labels.no != truth).all()
    return labels.calls


def halfspace():
    """Calls to prove every row under a halfspace (median of 3 seeds)"""
    yield "Table", "4 × (columns + 1)", "Yes or no", "Linear", "Logistic"
    for table in pools.SUITE:
        runs = []
        for seed in range(3):
            rows, weights, offset = pools.make(*table, seed)
            heights = rows @ weights + offset
            unit = heights.std() / 3
            forms = (lambda h: h >= 0, None), (lambda h: h, ">= 0"), (expit, ">= 0.5")
            runs.append([])
            for form, passes in forms:

                def oracle(x, form=form, w=weights, b=offset, unit=unit):
                    return form((x @ w + b) / unit)

                runs[-1].append(
                    calls_for(rows, oracle, heights >= 0, assume="halfspace", passes=passes)
                )
        medians = np.median(runs, axis=0).astype(int).tolist()
        yield "{} {:,} × {}".format(*table), 4 * (table[2] + 1), *medians


def simulators():
    """Calls to prove every row of a simulator"""
    yield "Oracle", "Rows", "Assumption", "Yes or no", "Measured", "Times fewer"
    gains = []
    for name, count in ORACLES.items():
        work = load(name)
        rows, truth, options = work.rows[:count], work.truth[:count], {"assume": work.assume}
        plain = calls_for(rows, work.oracle, truth, **options)
        measured = calls_for(rows, work.measure, truth, passes=work.passes, **options)
        gains.append(plain / measured)
        yield name, count, work.assume.partition("(")[0], plain, measured, gains[-1]
    yield "Geometric mean", "", "", "", "", geometric_mean(gains)


def misleading():
    """Calls with a misleading measurement, over those of yes or no alone (mean of 3 seeds)"""
    yield "Assumption", "Random size", "Step", "Cut off near the limit"
    rng = np.random.default_rng(0)
    forms = (
        lambda h: np.sign(h) * rng.lognormal(),
        lambda h: np.floor(2 * h) + 0.5,
        lambda h: np.clip(h, -0.02, 0.02),
    )
    rules = {
        "halfspace": lambda x: x @ [1, -2, 0.5, 1] + 0.3,
        "convex": lambda x: 2.5 - np.abs(x[..., 0] + x[..., 1]) - np.square(x[..., 2:]).sum(-1) / 2,
        "monotone(all up)": lambda x: np.tanh(x).sum(-1) + np.minimum(x[..., 0], x[..., 1]),
    }
    for assume, rule in rules.items():
        totals = np.zeros(4)
        for seed in range(3):
            rows = np.random.default_rng(seed).normal(size=(1500, 4))
            known = {"truth": rule(rows) > 0, "assume": assume}
            totals[0] += calls_for(rows, lambda x, r=rule: r(x) > 0, **known)
            for at, form in enumerate(forms, 1):
                totals[at] += calls_for(
                    rows, lambda x, f=form, r=rule: f(r(x)), passes="> 0", **known
                )
        yield assume.partition("(")[0], *(totals[1:] / totals[0]).tolist()


if __name__ == "__main__":
    run_parts(halfspace, simulators, misleading)
