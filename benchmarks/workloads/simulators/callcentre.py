"""Are 80% of a call centre's calls answered within 20 s over a simulated shift? Needs Ciw.

Noisy: each call takes the next seed, so answers near the boundary are close to coin flips.
"""

import itertools

import numpy as np
import pandas as pd

PASSES = {"answered": ">= 0.8"}
_SEEDS = itertools.count(1)


def measure(row):
    import ciw

    ciw.seed(next(_SEEDS))
    network = ciw.create_network(
        arrival_distributions=[ciw.dists.Exponential(row["calls_per_h"] / 3600)],
        service_distributions=[ciw.dists.Exponential(1 / row["handle_s"])],
        number_of_servers=[int(row["agents"])],
    )
    shift = ciw.Simulation(network)
    shift.simulate_until_max_time(4.5 * 3600)
    waits = [call.waiting_time for call in shift.get_all_records() if call.arrival_date > 1800]
    return {"answered": float(np.mean(np.array(waits) <= 20)) if waits else 0.0}


def expected(row):
    """The long-run share, by the Erlang C formula."""
    load, agents, blocked = row["calls_per_h"] * row["handle_s"] / 3600, int(row["agents"]), 1.0
    if load >= agents:
        return {"answered": 0.0}
    for k in range(1, agents + 1):
        blocked = load * blocked / (k + load * blocked)
    waits = blocked / (1 - load / agents * (1 - blocked))
    return {"answered": 1 - waits * np.exp(-(agents - load) * 20 / row["handle_s"])}


def rows(count=1000, seed=0):
    rng = np.random.default_rng(seed)
    ranges = {"agents": (3, 16), "calls_per_h": (40, 160), "handle_s": (120, 300)}
    return pd.DataFrame({name: rng.integers(*ends, count) for name, ends in ranges.items()})
