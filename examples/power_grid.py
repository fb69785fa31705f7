"""A power grid's safe loads, as constraints in an optimiser. Run: python -m examples.power_grid

The oracle says whether the New England 39-bus grid can serve five loads within its line and
generator limits. A planner who has no model of the grid gets the region as an LP file, and asks
how much load two of the buses can take together while the others stay at their base load.
"""

from pathlib import Path

import highspy
import numpy as np
import polars as pl
from matplotlib.figure import Figure

import askless
from benchmarks.workloads.cases import dc_dispatch
from examples import run_in_new_folder

FIXED_MW = {"bus4_mw": 500, "bus7_mw": 233.8, "bus8_mw": 522}
GROWING = ["bus20_mw", "bus28_mw"]


def main():
    grid = dc_dispatch()

    def can_serve(loads):
        return grid.oracle([loads[name] for name in grid.columns])

    # Stands in for an operator's log of the hours in which all went well.
    hours = pl.DataFrame(grid.draw(np.random.default_rng(0), 5000).round(1), schema=grid.columns)
    good_hours = hours.filter([can_serve(hour) for hour in hours.iter_rows(named=True)])

    bounds = grid.lower, grid.upper
    region = askless.learn_region(good_hours, can_serve, assume="convex", bounds=bounds, budget=300)
    region.save("region.json")
    print(region.summary())

    safe = region.constraints(max_rows=50)
    Path("safe.lp").write_text(safe.to_lp())
    print(f"\nsafe.lp has {len(safe.b)} inequalities, which cover at least {safe.coverage:.1%}.")

    best = most_load("safe.lp")
    print("Optimum:", ", ".join(f"{name}={best[name]:.1f}" for name in GROWING))
    print("The oracle says:", "yes" if can_serve(best) else "no")
    draw(grid, safe, best, can_serve)


def most_load(path):
    """The planner's side: it needs only the file and an LP solver."""
    solver = highspy.Highs()
    solver.silent()
    solver.readModel(path)
    names = solver.getLp().col_names_
    for name, load in FIXED_MW.items():
        solver.changeColBounds(names.index(name), load, load)
    for name in GROWING:
        solver.changeColCost(names.index(name), 1)
    solver.setMaximize()
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        raise RuntimeError(f"no optimum: {solver.getModelStatus()}")
    return dict(zip(names, solver.getSolution().col_value, strict=True))


def draw(grid, safe, best, can_serve):
    """The true edge takes thousands of further calls, which only this picture needs."""

    def ceiling(second):
        low, high = 0, grid.upper[-2]
        while high - low > 0.5:
            middle = (low + high) / 2
            served = can_serve(FIXED_MW | dict(zip(GROWING, (middle, second), strict=True)))
            low, high = (middle, high) if served else (low, middle)
        return low

    ax = Figure(figsize=(8, 4.6), dpi=120, layout="constrained").subplots()
    x, y = np.meshgrid(np.linspace(0, 1400, 400), np.linspace(0, grid.upper[-1], 200))
    loads = np.stack(np.broadcast_arrays(*FIXED_MW.values(), x, y), axis=-1)
    ax.contourf(x, y, (safe.b - loads @ safe.A.T).min(axis=-1), [0, np.inf], colors="#cbe3f4")
    ax.fill([], [], "#cbe3f4", label="allowed by safe.lp")
    ax.plot([ceiling(second) for second in y[:, 0]], y[:, 0], "--", c="0.3", label="true edge")
    ax.plot(*(best[name] for name in GROWING), "*", c="#0072b2", ms=15, label="optimum")
    ax.set(xlabel="Load at bus 20 (MW)", ylabel="Load at bus 28 (MW)")
    ax.set_title("Safe loads, with buses 4, 7 and 8 at their base load", loc="left")
    ax.legend(frameon=False)
    ax.figure.savefig("power_grid.png")


if __name__ == "__main__":
    run_in_new_folder(main)
