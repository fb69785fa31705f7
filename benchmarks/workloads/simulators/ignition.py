"""Does a hydrogen and air mixture ignite within 1 ms at constant pressure? Needs Cantera.

Monotone in temperature but, because of the second explosion limit, not in pressure. The delay is
cut off at 20 ms.
"""

from functools import cache

import numpy as np
import pandas as pd

PASSES = {"delay_ms": "<= 1"}
_HORIZON_S = 0.02


@cache
def _gas():
    import cantera

    return cantera.Solution("h2o2.yaml")


def measure(row):
    import cantera

    gas = _gas()
    gas.set_equivalence_ratio(row["phi"], "H2", "O2:1,N2:3.76")
    gas.TP = row["T_K"], row["p_bar"] * 1e5
    reactor = cantera.IdealGasConstPressureReactor(gas, clone=False)
    network = cantera.ReactorNet([reactor])
    time, heat, ignited = 0.0, row["T_K"], row["T_K"] + 200
    while time < _HORIZON_S:
        later = network.step()
        if ignited <= reactor.T:
            time += (later - time) * (ignited - heat) / (reactor.T - heat)
            break
        time, heat = later, reactor.T
    return {"delay_ms": 1000 * min(time, _HORIZON_S)}


def rows(count=10_000, seed=0):
    rng = np.random.default_rng(seed)
    table = {"T_K": rng.uniform(800, 1300, count).round(1)}
    for name, ends in {"p_bar": (0.1, 50), "phi": (0.3, 3)}.items():
        table[name] = np.exp(rng.uniform(*np.log(ends), count)).round(3)
    return pd.DataFrame(table)
