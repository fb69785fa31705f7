"""Which task sets meet their deadlines? Run: python -m examples.deadlines

Five periodic tasks share one processor under rate-monotonic priorities. A row holds their
worst-case execution times, and the oracle is a response-time analysis.
"""

import numpy as np
import polars as pl
from matplotlib.figure import Figure

import askless
from benchmarks.workloads.cases import schedulability
from examples import run_in_new_folder

PERIODS_MS = np.array([25, 40, 59, 80, 100])
# Liu and Layland: five tasks that use no more of the processor than this always fit.
UTILISATION_BOUND = 5 * (2 ** (1 / 5) - 1)


def main():
    case = schedulability()
    times = case.draw(np.random.default_rng(0), 2000).round(1)
    task_sets = pl.DataFrame(times, schema=case.columns)

    def meets_deadlines(row):
        return case.oracle([row[name] for name in case.columns])

    # A task that runs for longer never helps. Convexity would be a false claim here.
    longer_never_helps = askless.Monotone([-1] * 5)
    labels = askless.label(task_sets, meets_deadlines, assume=longer_never_helps)
    labels.to_frame().write_csv("task_sets.labels.csv")
    print(labels.summary())

    utilisation = (times / PERIODS_MS).sum(axis=1)
    passed = (utilisation <= UTILISATION_BOUND).sum()
    print(f"\nThe utilisation bound accepts only {passed:,} of the {labels.yes.sum():,} that fit.")

    inferred_misses = np.flatnonzero(labels.no & ~labels.asked)
    lightest = inferred_misses[utilisation[inferred_misses].argmin()]
    print(f"\n{times[lightest].tolist()} uses only {utilisation[lightest]:.0%} of the processor.")
    print(f"It was never analysed, yet it is a {labels.why(lightest)}")
    draw(labels, utilisation)


def draw(labels, utilisation):
    groups = {
        "meets deadlines: inferred": (labels.yes & ~labels.asked, "#9cc9e8"),
        "meets deadlines: asked": (labels.yes & labels.asked, "#0072b2"),
        "misses one: asked": (labels.no & labels.asked, "#c85200"),
        "misses one: inferred": (labels.no & ~labels.asked, "#f5c49a"),
    }
    rows, colours = zip(*groups.values(), strict=True)
    ax = Figure(figsize=(8, 4.2), dpi=120, layout="constrained").subplots()
    shares = [utilisation[group] for group in rows]
    ax.hist(shares, bins=60, stacked=True, color=colours, label=list(groups), rwidth=0.9)
    ax.axvline(UTILISATION_BOUND, color="0.2", ls="dashed", lw=1, label="Liu and Layland's bound")
    ax.set(xlabel="Processor utilisation", ylabel="Task sets")
    ax.set_title(f"{len(utilisation):,} task sets decided by {labels.calls} analyses", loc="left")
    ax.legend(frameon=False)
    ax.figure.savefig("deadlines.png")


if __name__ == "__main__":
    run_in_new_folder(main)
