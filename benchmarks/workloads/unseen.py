"""Workloads that no chooser was tuned on. Whoever tunes on one must move it to `tables.py`."""

from functools import cache, partial

import numpy as np
import pandas as pd

from benchmarks.workloads.cases import dc_dispatch
from benchmarks.workloads.tables import Workload, of_case


def _uniform(ranges, count, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({name: rng.uniform(*ends, count).round(4) for name, ends in ranges.items()})


@cache
def _methane():
    import cantera

    return cantera.Solution("gri30.yaml")


def _flame(row):
    """A lean methane flame at equilibrium, by Cantera: hot enough to hold, and low in NO?"""
    gas = _methane()
    gas.set_equivalence_ratio(row["phi"], "CH4", {"O2": 1, "N2": 3.76, "CO2": row["dilution"]})
    gas.TP = row["inlet_K"], 1e5 * row["bar"]
    gas.equilibrate("HP")
    return {"flame_K": float(gas.T), "no_ppm": 1e6 * float(gas["NO"].X[0])}


@cache
def _use_case(name):
    from openturns.usecases import stiffened_panel, wingweight_function

    case = {"wing": wingweight_function.WingWeightModel, "panel": stiffened_panel.StiffenedPanel}
    return case[name]()


def _sampled(name, count, seed):
    import openturns

    openturns.RandomGenerator.SetSeed(seed)
    case = _use_case(name)
    distribution = getattr(case, "distribution", None) or case.inputDistribution
    return pd.DataFrame(np.array(distribution.getSample(count))).add_prefix("x")


def _evaluated(name, row):
    return {"value": _use_case(name).model([*row.values()])[0]}


@cache
def _visits():
    """The RAND Health Insurance Experiment, from statsmodels: who will see a doctor?"""
    from sklearn.linear_model import LogisticRegression
    from statsmodels.datasets import randhie

    people = randhie.load_pandas().data
    rows = people.drop(columns="mdvis").astype(float)
    return rows, LogisticRegression(max_iter=2000).fit(rows.to_numpy(), people["mdvis"] > 1)


def _will_visit(row):
    return {"probability": float(_visits()[1].predict_proba([[*row.values()]])[0, 1])}


@cache
def _growth_rates():
    """Quarterly growth of five series in statsmodels' US macroeconomic data."""
    from statsmodels.datasets import macrodata

    series = macrodata.load_pandas().data[["realgdp", "realcons", "realinv", "realgovt", "m1"]]
    return 100 * np.diff(np.log(series.to_numpy()), axis=0)


def _shortfall(row):
    """The mean loss of these exposures in their worst 5% of quarters."""
    losses = np.sort(-_growth_rates() @ [*row.values()])
    return {"shortfall": float(losses[-len(losses) // 20 :].mean())}


_BURNER = {"phi": (0.45, 0.75), "inlet_K": (300, 700), "dilution": (0, 0.5), "bar": (1, 20)}
UNSEEN = (
    Workload(
        "doctor_visits",
        20_190,
        lambda count, seed: _visits()[0][:count],
        _will_visit,
        {"probability": "> 0.5"},
        "halfspace",
    ),
    of_case(
        "dispatch_rts24",
        partial(dc_dispatch, (3, 6, 9, 10, 14, 18), "case24_ieee_rts"),
        {"overload_mw": "<= 0"},
        "convex",
    ),
    Workload(
        "shortfall",
        5000,
        partial(_uniform, {f"exposure{at}": (-0.5, 1) for at in range(5)}),
        _shortfall,
        {"shortfall": "<= 5"},
        "convex",
    ),
    Workload(
        "burner",
        5000,
        partial(_uniform, _BURNER),
        _flame,
        {"flame_K": ">= 1600"},
        "monotone(phi up, inlet_K up, dilution down, bar up)",
    ),
    Workload(
        "wing_weight",
        10_000,
        partial(_sampled, "wing"),
        partial(_evaluated, "wing"),
        {"value": "<= 300"},
    ),
    Workload(
        "panel",
        10_000,
        partial(_sampled, "panel"),
        partial(_evaluated, "panel"),
        {"value": ">= 185"},
    ),
)
