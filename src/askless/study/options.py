"""The options of a study, checked before any call."""

from __future__ import annotations

import difflib
import numbers
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from askless.answers import Failure
from askless.assumptions import registry
from askless.errors import InputError
from askless.journal import Task
from askless.points import Floats
from askless.space import Bounds, ByColumn, Space, space_of
from askless.tables import Table, origin_of

JournalOption = str | os.PathLike[str] | Literal[False] | None


@dataclass(frozen=True)
class Options:
    """`askless.label` and `askless.learn_region` say what each option means."""

    assume: Any
    columns: Sequence[str] | None = None
    bounds: Bounds | None = None
    steps: ByColumn | None = None
    margin: ByColumn | None = None
    budget: int | None = None
    audit: int | None = None
    synthesize: bool = True
    journal: JournalOption = None
    oracle_id: str | None = None
    known: Any = None
    seed: int = 0
    noise: float = 0.0
    delta: float = 0.05
    epsilon: float = 0.01
    check_examples: bool = False
    retries: int = 0
    timeout_means_no: bool = False
    crash_means_no: bool = False

    @classmethod
    def of(cls, given: dict[str, Any]) -> Options:
        """None stands for the default."""
        names = [field.name for field in fields(cls)]
        for name in given.keys() - names:
            close = difflib.get_close_matches(name, names, n=1) or [", ".join(names)]
            raise InputError(f"there is no option {name!r}. Try {close[0]}")
        chosen = {name: value for name, value in given.items() if value is not None}
        chosen["assume"] = registry.parse(given["assume"])
        return cls(**chosen)

    def __post_init__(self) -> None:
        for name in ("budget", "audit", "seed", "retries"):
            if getattr(self, name) is not None:
                require_count(name, getattr(self, name))
        for name in ("synthesize", "check_examples", "timeout_means_no", "crash_means_no"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise InputError(f"{name} must be True or False, not {getattr(self, name)!r}")
        _require_between("epsilon", self.epsilon, 1.0)
        _require_between("delta", self.delta, 1.0)
        if self.noise != 0:
            _require_between("noise", self.noise, 0.5)
        if not (self.journal in (None, False) or isinstance(self.journal, str | os.PathLike)):
            raise InputError(f"journal must be a path, None or False, not {self.journal!r}")
        if not isinstance(self.oracle_id, str | None):
            raise InputError(f"oracle_id must be text, not {self.oracle_id!r}")

    def space(self, rows: Floats, table: Table) -> Space:
        """The space of some rows of a table."""
        blind = self.steps is None and not len(rows)
        steps = self.assume.default_steps() if blind else self.steps
        return space_of(
            rows,
            table.columns,
            bounds=self.limits,
            steps=steps,
            margin=self.margin,
            single=table.single,
        )

    @property
    def limits(self) -> Bounds | None:
        return self.assume.default_bounds() if self.bounds is None else self.bounds

    def task(
        self, job: Literal["labels", "region"], table: Table, space: Space, drawn: int = 0
    ) -> Task:
        declared = {Failure.TIMEOUT: self.timeout_means_no, Failure.CRASH: self.crash_means_no}
        return Task(
            job=job,
            assumption=self.assume,
            space=space,
            rows=table.values,
            row_count=len(table.values),
            named=table.named,
            integer=table.integer,
            seed=int(self.seed),
            synthesize=bool(self.synthesize),
            audit=30 if self.audit is None else int(self.audit),
            epsilon=float(self.epsilon),
            delta=float(self.delta),
            noise=float(self.noise),
            retries=int(self.retries),
            means_no=[cause.value for cause, chosen in declared.items() if chosen],
            check_examples=bool(self.check_examples),
            drawn=drawn,
            source=origin_of(table),
        )


def require_count(name: str, value: object, least: int = 0) -> None:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")


def _require_between(name: str, value: Any, most: float) -> None:
    if not isinstance(value, numbers.Real) or not 0 < float(value) < most:
        raise InputError(f"{name} must be above 0 and below {most:g}, not {value!r}")
