"""Hourly security of the Baran-Wu 33-bus feeder with four solar plants, by AC power flow.

A row holds three zones' load factors and the sun, or if `wide` 32 loads and 4 plants in MW. An
optional `topology` moves an open point. Each criterion is monotone, and the whole is very nearly
convex. The network is pandapower's. A fixed-point iteration stands in for its slower solver, and
running this module compares the two.
"""

from functools import cache

import numpy as np
import pandas as pd

from benchmarks.workloads.storage import cached

PASSES = {"lowest_voltage": ">= 0.95", "highest_voltage": "<= 1.05", "current_ka": "<= 0.14"}
SWITCHED_LINES = {"normal": [], "tie_a": [6, 32], "tie_b": [27, 36]}
_SOURCE_VOLTAGE, _BASE_KV = 1.015, 12.66
_PLANT_BUSES, _PLANT_MW = np.array([17, 21, 24, 32]), np.array([0.8, 0.6, 0.6, 0.9])
_ZONE = np.repeat([0, 1, 2], [17, 7, 8])
_LOADS, _PLANTS = [f"load{i}" for i in range(32)], [f"pv{i}" for i in range(4)]


def _network():
    from pandapower.networks import case33bw

    return case33bw()


@cache
def _nominal_loads():
    loads = cached("feeder-loads", lambda: _network().load[["p_mw", "q_mvar"]])
    return loads.p_mw.to_numpy() + 1j * loads.q_mvar.to_numpy()


@cache
def _impedances(topology):
    """The voltage at each bus but the source, per unit of current fed in at each."""
    fields = ["from_bus", "to_bus", "r_ohm_per_km", "x_ohm_per_km", "length_km", "in_service"]
    lines = cached("feeder-lines", lambda: _network().line[fields])
    lines = lines[lines.in_service ^ lines.index.isin(SWITCHED_LINES[topology])]
    ohms = ((lines.r_ohm_per_km + 1j * lines.x_ohm_per_km) * lines.length_km).to_numpy()
    incidence = (np.eye(33)[lines.from_bus] - np.eye(33)[lines.to_bus])[:, 1:]
    return np.linalg.inv(incidence.T * (_BASE_KV**2 / ohms) @ incidence)


def _powers(row):
    """The complex power of each load, and the output of each plant."""
    if "pv" in row:
        factors = np.array([row["res"], row["com"], row["ind"]])[_ZONE]
        return _nominal_loads() * factors, _PLANT_MW * row["pv"]
    factors = np.array([row[name] for name in _LOADS]) / _nominal_loads().real
    return _nominal_loads() * factors, np.array([row[name] for name in _PLANTS])


def measure(row):
    drawn, plants = _powers(row)
    drawn[_PLANT_BUSES - 1] -= plants
    impedances, voltages = _impedances(row.get("topology", "normal")), np.full(32, _SOURCE_VOLTAGE)
    for _ in range(200):
        currents = np.conj(drawn / voltages)
        before, voltages = voltages, _SOURCE_VOLTAGE - impedances @ currents
        if np.abs(voltages - before).max() < 1e-11:
            sizes = np.append(np.abs(voltages), _SOURCE_VOLTAGE)
            found = sizes.min(), sizes.max(), abs(currents.sum()) / (3**0.5 * _BASE_KV)
            return dict(zip(PASSES, map(float, found), strict=True))
    raise RuntimeError("the power flow did not converge")


def rows(count=8760, seed=0, wide=False):
    rng = np.random.default_rng(seed)
    day, hour = np.divmod(np.arange(8760), 24)
    winter, workday = np.cos(2 * np.pi * (day - 15) / 365), day % 7 < 5

    def peak(at, width):
        return np.exp(-0.5 * ((hour - at) / width) ** 2)

    zones = np.c_[
        (0.33 + 0.2 * peak(8, 1.5) + 0.45 * peak(19, 2.2)) * (1 + 0.2 * winter),
        (0.3 + 0.55 * peak(13, 3.5) * np.where(workday, 1, 0.4)) * (1 - 0.1 * winter),
        0.35 + 0.4 * ((hour >= 6) & (hour < 20) & workday),
    ] * rng.lognormal(0, 0.07, (8760, 3))
    height = np.cos((hour - 12.5) / (12 - 4 * winter) * np.pi).clip(0, 1) * (abs(hour - 12.5) < 8)
    sun = height * (0.75 - 0.25 * winter) * rng.beta(4, 1.3, 365)[day] * 1.45
    if wide:
        loads = zones[:, _ZONE] * _nominal_loads().real * rng.lognormal(0, 0.12, (8760, 32))
        plants = sun[:, None] * _PLANT_MW * rng.uniform(0.85, 1, (8760, 4))
        year = pd.DataFrame(np.c_[loads, plants].round(4), columns=_LOADS + _PLANTS)
    else:
        year = pd.DataFrame(np.c_[zones, sun].round(3), columns=["res", "com", "ind", "pv"])
    return year.iloc[np.sort(rng.choice(8760, count, replace=False))].reset_index(drop=True)


def _by_pandapower(row):
    import pandapower

    net, (loads, plants) = _network(), _powers(row)
    net.ext_grid["vm_pu"], net.load["p_mw"], net.load["q_mvar"] = (
        _SOURCE_VOLTAGE,
        loads.real,
        loads.imag,
    )
    net.line["in_service"] ^= net.line.index.isin(SWITCHED_LINES[row["topology"]])
    pandapower.create_sgens(net, _PLANT_BUSES, plants)
    pandapower.runpp(net, numba=False)
    return net.res_bus.vm_pu.min(), net.res_bus.vm_pu.max(), net.res_line.i_ka.iloc[0]


if __name__ == "__main__":
    sample = rows(12, wide=True).assign(topology=list(SWITCHED_LINES) * 4).to_dict("records")
    gaps = [np.subtract([*measure(row).values()], _by_pandapower(row)) for row in sample]
    print(f"The largest difference from pandapower is {np.abs(gaps).max():.1e}.")
