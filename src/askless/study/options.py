"""The one list of options, checked before any call."""

from __future__ import annotations

import difflib
import numbers
import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from askless import tables
from askless.answers import Failure
from askless.assumptions import registry
from askless.assumptions.protocol import Assumption
from askless.criteria import Criteria, Passes
from askless.errors import InputError
from askless.journal import Task
from askless.points import Floats
from askless.space import Bounds, ByColumn, Space, space_of

JournalOption = str | os.PathLike[str] | Literal[False] | None


@dataclass(frozen=True, kw_only=True)
class Options:
    """What to study. `askless.label` and `askless.learn_region` say what each option means."""

    assume: Assumption | str | Mapping[str, Assumption | str]
    passes: Passes = None
    columns: Sequence[str] | None = None
    levels: Mapping[str, Sequence[Any]] | None = None
    log: Sequence[str] | None = None
    bounds: Bounds | None = None
    steps: ByColumn | None = None
    margin: ByColumn | None = None
    budget: int | None = None
    audit: int | None = None
    max_error: float | None = None
    delta: float = 0.05
    epsilon: float = 0.01
    check_examples: bool = False
    synthesize: bool = True
    journal: JournalOption = None
    oracle_id: str | None = None
    known: Any = None
    retries: int = 0
    timeout_means_no: bool = False
    crash_means_no: bool = False
    noise: float | None = None
    seed: int = 0

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """None stands for the default."""
        names = [field.name for field in fields(cls)]
        for name in given.keys() - names:
            close = difflib.get_close_matches(name, names, n=1) or [", ".join(names)]
            raise InputError(f"there is no option {name!r}. Try {close[0]}")
        chosen: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        return cls(assume=chosen.pop("assume", None), **chosen)

    def __post_init__(self) -> None:
        for name in ("budget", "audit", "seed", "retries"):
            if getattr(self, name) is not None:
                require_count(name, getattr(self, name))
        for name in ("synthesize", "check_examples", "timeout_means_no", "crash_means_no"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise InputError(f"{name} must be True or False, not {getattr(self, name)!r}")
        for name in ("epsilon", "delta", "max_error"):
            if getattr(self, name) is not None:
                _require_between(name, getattr(self, name), 1.0)
        if self.noise not in (None, 0):
            _require_between("noise", self.noise, 0.5)
        if not (self.journal in (None, False) or isinstance(self.journal, str | os.PathLike)):
            raise InputError(f"journal must be a path, None or False, not {self.journal!r}")
        if not isinstance(self.oracle_id, str | None):
            raise InputError(f"oracle_id must be text, not {self.oracle_id!r}")
        _ = self.assumption, self.criteria  # parsed now, so that a mistake costs no reading

    @cached_property
    def assumption(self) -> Any:
        """One assumption, or a dict of them by criterion."""
        return registry.parse_assume(self.assume)

    @cached_property
    def criteria(self) -> Criteria:
        return Criteria.parse(self.passes)

    @property
    def limits(self) -> Bounds | None:
        """The bounds that were given, by the user or else by the assumption."""
        return self._any_assumption.default_bounds() if self.bounds is None else self.bounds

    def table(self, data: Any, what: str) -> tables.Table:
        return tables.as_table(
            data, columns=self.columns, levels=self.levels, log=self.log, what=what
        )

    def space(self, rows: Floats, table: tables.Table, for_region: bool) -> Space:
        """The space of some rows of a table."""
        blind = self.steps is None and not len(rows)
        steps = self._any_assumption.default_steps() if blind else self.steps
        return space_of(
            rows,
            table.description,
            bounds=self.limits,
            steps=steps,
            margin=self.margin,
            for_region=for_region,
        )

    def task(self, job: str, table: tables.Table, space: Space, drawn: int = 0) -> Task:
        declared = {Failure.TIMEOUT: self.timeout_means_no, Failure.CRASH: self.crash_means_no}
        complete = table.spread(np.ones(len(table.values), dtype=bool), False)
        return Task(
            job=job,
            assume=self.assumption,
            criteria=self.criteria,
            columns=table.description.with_steps(space.steps),
            space=space,
            rows=table.values,
            row_count=len(table.values),
            gaps=np.flatnonzero(~complete).tolist(),
            seed=int(self.seed),
            synthesize=bool(self.synthesize),
            audit=None if self.audit is None else int(self.audit),
            max_error=None if self.max_error is None else float(self.max_error),
            epsilon=float(self.epsilon),
            delta=float(self.delta),
            noise=float(self.noise or 0),
            retries=int(self.retries),
            means_no=[cause.value for cause, chosen in declared.items() if chosen],
            check_examples=bool(self.check_examples),
            drawn=drawn,
            source=tables.origin_of(table),
        )

    @property
    def _any_assumption(self) -> Assumption:
        by_criterion = isinstance(self.assumption, Mapping)
        return next(iter(self.assumption.values())) if by_criterion else self.assumption


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    """What to study, and where the calls run."""

    workers: int = 1
    processes: bool = False
    executor: Executor | None = None
    timeout: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("workers", self.workers, least=1)


def require_count(name: str, value: object, least: int = 0) -> None:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")


def _require_between(name: str, value: Any, most: float) -> None:
    if not isinstance(value, numbers.Real) or not 0 < float(value) < most:
        raise InputError(f"{name} must be above 0 and below {most:g}, not {value!r}")
