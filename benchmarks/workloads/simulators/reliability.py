"""Two of OpenTURNS's use cases, in which failures are rare. A yes is safe.

`beam` is monotone, and a halfspace in logs. `flood` is monotone, and nearly a halfspace.
"""

from functools import cache

import numpy as np
import pandas as pd

PASSES = {"beam": {"deflection_m": "<= 0.23"}, "flood": {"water_m": "<= 56.5"}}
_COLUMNS = {"beam": ["E", "F", "L", "I"], "flood": ["Q", "Ks", "Zv", "Zm"]}


@cache
def _use_case(case):
    from openturns.usecases import cantilever_beam, flood_model

    return cantilever_beam.CantileverBeam() if case == "beam" else flood_model.FloodModel()


def measure(row, case):
    inputs, model = [float(row[name]) for name in _COLUMNS[case]], _use_case(case).model
    if case == "beam":
        return {"deflection_m": model(inputs)[0]}
    return {"water_m": row["Zv"] + model([*inputs, 300.0, 5000.0, 55.5, 3.0])[0]}


def rows(count, seed, case):
    import openturns

    distribution = _use_case(case).distribution
    openturns.RandomGenerator.SetSeed(seed)
    return pd.DataFrame(np.array(distribution.getSample(count))[:, :4], columns=_COLUMNS[case])
