"""The model of a measurement's size, as a member of the committee."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from askless.assumptions.choosing import measured
from askless.estimating.features import Features
from askless.estimating.model import coarse
from askless.points import Floats


@dataclass(frozen=True, eq=False)
class Regression:
    logs: Floats | None = None
    model: measured.HeadroomModel | None = None

    def refit(self, rows: Features, headroom: Floats, review: bool) -> Regression:
        logs = self.logs
        if review or logs is None:
            logs = measured.tune(rows.plain, headroom, logs)
        if logs is None:
            return Regression()
        return Regression(coarse(logs), measured.fit(rows.plain, headroom, coarse(logs)))

    def chance(self, rows: Features) -> Floats:
        return np.full(len(rows), 0.5) if self.model is None else self.model.chance(rows.plain)
