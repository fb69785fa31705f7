"""A batch reaction A + B -> product -> impurity, with Arrhenius rates and made-up constants.

The good set is a curved band, neither convex nor monotone. Impurity and leftover are each
monotone, and yield is not.
"""

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp

PASSES = {"yield": ">= 0.9", "impurity": "<= 0.04", "leftover": "<= 0.35"}


def measure(row):
    warmth = (1 / 333.15 - 1 / (row["temp_c"] + 273.15)) / 8.314
    forming, decaying = 0.06 * np.exp(55e3 * warmth), 2.2e-4 * np.exp(80e3 * warmth)

    def rates(_, amounts):
        formed, lost = forming * amounts[0] * amounts[1], decaying * amounts[2]
        return [-formed, -formed, formed - lost, lost]

    start, span = [1, row["equiv"], 0, 0], (0, row["time_min"])
    end = solve_ivp(rates, span, start, method="LSODA", rtol=1e-8, atol=1e-10).y[:, -1].tolist()
    return {"yield": end[2], "impurity": end[3], "leftover": end[1]}


def rows(count=10_000, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "temp_c": rng.uniform(45, 80, count).round(1),
            "time_min": rng.integers(30, 360, count),
            "equiv": rng.uniform(1.0, 1.4, count).round(2),
        }
    )
