"""Every simulator and case as a table with known truth, behind one interface.

    work = load("reactor", 3000)
    askless.label(work.rows, work.oracle, assume=work.assume)
    askless.label(work.rows, work.measure, passes=work.passes, assume=work.assume)
    work.truth, work.measurements

Real rows are looked up in a cache on disk, and made-up points are simulated.
`python -m benchmarks.workloads.tables` fills the cache.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from benchmarks.workloads.cases import CASES, LOAD_BUSES, Case, dc_dispatch, meets
from benchmarks.workloads.simulators import (
    callcentre,
    deployed,
    feeder,
    ignition,
    reactor,
    reliability,
)
from benchmarks.workloads.storage import cached


@dataclass(frozen=True, eq=False)
class Workload:
    """`assume` holds for the verdict and for each criterion, in the logs of the `log` columns.

    `tabulate` measures a whole table at once. If the simulator is `noisy`, it gives what to expect.
    """

    name: str
    size: int
    draw: Callable[[int, int], pd.DataFrame]
    simulate: Callable[[Mapping], dict[str, float]]
    passes: dict[str, str]
    assume: str = "none"
    log: tuple[str, ...] = ()
    tabulate: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    noisy: bool = False
    seed: int = 0

    @cached_property
    def rows(self) -> pd.DataFrame:
        return cached(f"{self._stem}-rows", lambda: self.draw(self.size, self.seed))

    @cached_property
    def measurements(self) -> pd.DataFrame:
        tabulate = self.tabulate or partial(_row_by_row, self.simulate)
        return cached(f"{self._stem}-measurements", lambda: tabulate(self.rows))

    @cached_property
    def truth(self) -> np.ndarray:
        return meets(self.measurements, self.passes)

    @cached_property
    def headroom(self) -> np.ndarray:
        """How far each measurement is inside its limit."""
        limits = {name: text.split() for name, text in self.passes.items()}
        gaps = [
            (self.measurements[name] - float(limit)) * (1 if ">" in sign else -1)
            for name, (sign, limit) in limits.items()
        ]
        return np.column_stack(gaps)

    @cached_property
    def features(self) -> np.ndarray:
        """For peers: one-hot, in logs where asked, and standardized."""
        logged = self.rows.assign(**{name: np.log(self.rows[name]) for name in self.log})
        values = pd.get_dummies(logged).to_numpy(dtype=float)
        return (values - values.mean(axis=0)) / values.std(axis=0)

    def measure(self, point) -> dict[str, float]:
        """The measurements at a point, given by name or in the order of the columns."""
        names = self._names
        values = (
            tuple(point[name] for name in names) if isinstance(point, Mapping) else tuple(point)
        )
        known = None if self.noisy else self._by_row.get(values)
        return dict(known or self.simulate(dict(zip(names, values, strict=True))))

    def oracle(self, point) -> bool:
        return bool(meets(self.measure(point), self.passes))

    @property
    def _stem(self) -> str:
        return f"{self.name}-{self.size}-{self.seed}"

    @cached_property
    def _names(self) -> list[str]:
        return list(self.rows.columns)

    @cached_property
    def _by_row(self) -> dict[tuple, dict[str, float]]:
        rows = self.rows.itertuples(index=False, name=None)
        return dict(zip(rows, self.measurements.to_dict("records"), strict=True))


def _row_by_row(simulate: Callable, table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(map(simulate, table.to_dict("records")))


def of_case(name: str, build: Callable[[], Case], passes: dict[str, str], assume: str) -> Workload:
    case = cache(build)  # built only when the cache on disk does not do

    def draw(count: int, seed: int) -> pd.DataFrame:
        return pd.DataFrame(case().draw(np.random.default_rng(seed), count), columns=case().columns)

    return Workload(
        name, 10_000, draw, lambda row: case().measure(np.array([*row.values()])), passes, assume
    )


def _feeder(width: int) -> Workload:
    draw = partial(feeder.rows, wide=width == 36)
    return Workload(f"feeder_{width}", 8760, draw, feeder.measure, feeder.PASSES, "convex")


def _deployed(model: str, assume: str) -> Workload:
    simulate, tabulate = (partial(f, model=model) for f in (deployed.measure, deployed.measure_all))
    return Workload(
        model, 6366, deployed.rows, simulate, deployed.PASSES, assume, tabulate=tabulate
    )


def _reliability(case: str, assume: str) -> Workload:
    draw, simulate = (partial(f, case=case) for f in (reliability.rows, reliability.measure))
    return Workload(case, 100_000, draw, simulate, reliability.PASSES[case], assume)


_DEPLOYED_DIRECTIONS = (
    "rate_marriage down, age down, yrs_married up, children up, religious down, educ down"
)
_ALL = (
    of_case("corr_stress", CASES["corr_stress"], {"eigenvalue": ">= 0"}, "convex"),
    of_case("wine_confident", CASES["wine_confident"], {"confidence": ">= 0.9"}, "none"),
    of_case("schedulability", CASES["schedulability"], {"speed": "<= 1"}, "monotone(all down)"),
    _feeder(4),
    _feeder(36),
    of_case("dc_dispatch_5", dc_dispatch, {"overload_mw": "<= 0"}, "convex"),
    of_case(
        "dc_dispatch_12", partial(dc_dispatch, LOAD_BUSES[:12]), {"overload_mw": "<= 0"}, "convex"
    ),
    of_case("ac_limits", CASES["ac_limits"], {"voltage_room": ">= 0", "loading": "<= 1"}, "convex"),
    _deployed("gbm", "none"),
    _deployed("gbm_mono", f"monotone({_DEPLOYED_DIRECTIONS})"),
    _deployed("logistic", "halfspace"),
    _reliability("flood", "monotone(Q down, Ks up, Zv down, Zm up)"),
    _reliability("beam", "monotone(E up, F down, L down, I up)"),
    Workload(
        "callcentre",
        1000,
        callcentre.rows,
        callcentre.measure,
        callcentre.PASSES,
        tabulate=partial(_row_by_row, callcentre.expected),
        noisy=True,
    ),
    Workload("reactor", 10_000, reactor.rows, reactor.measure, reactor.PASSES),
    Workload(
        "ignition", 10_000, ignition.rows, ignition.measure, ignition.PASSES, log=("p_bar", "phi")
    ),
)
WORKLOADS = {workload.name: workload for workload in _ALL}


@cache
def load(name: str, size: int | None = None, seed: int = 0) -> Workload:
    """Each size and seed is another table, which is simulated in full the first time."""
    return replace(WORKLOADS[name], size=size or WORKLOADS[name].size, seed=seed)


if __name__ == "__main__":
    for name in WORKLOADS:
        print(f"{name}: {load(name).truth.mean():.2%} of the rows pass", flush=True)
