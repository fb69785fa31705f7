"""Named checks, and the records that running them gives."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from askless.errors import AsklessError, InputError

Number = float | Fraction
Verdict = Literal["pass", "illustrated", "fail", "open"]


class Finding(NamedTuple):
    """One comparison. `holds` is None for a question that no run can settle."""

    expected: str
    measured: str
    holds: bool | None


Experiment = Callable[[np.random.Generator], Iterable[Finding]]


@dataclass(frozen=True)
class Record:
    """The outcome of one check. `expected` and `measured` list its comparisons in one order.

    `pass` means that the claim held on a case that a broken algorithm fails. `illustrated` means
    that it held with so much room that a broken one would get by too.
    """

    name: str
    claim: str
    source: str
    expected: str
    measured: str
    verdict: Verdict


@dataclass(frozen=True)
class Check:
    name: str
    claim: str
    source: str
    experiment: Experiment
    if_it_holds: Verdict

    def run(self, seed: int) -> Record:
        findings: list[Finding] = []
        try:
            findings.extend(self.experiment(np.random.default_rng(seed)))
        except AsklessError as error:
            findings.append(Finding("no error", str(error), False))
        expected, measured, holds = zip(*findings, strict=True)
        return Record(
            self.name,
            self.claim,
            self.source,
            "; ".join(expected),
            "; ".join(measured),
            "fail" if False in holds else "open" if None in holds else self.if_it_holds,
        )


CHECKS: dict[str, Check] = {}


def check(source: str, if_it_holds: Verdict = "pass") -> Callable[[Experiment], Experiment]:
    """Register an experiment under its own name. Its docstring is the claim."""

    def register(experiment: Experiment) -> Experiment:
        name = experiment.__name__.replace("_", "-")
        CHECKS[name] = Check(name, experiment.__doc__ or name, source, experiment, if_it_holds)
        return experiment

    return register


def run(name: str | None = None, *, seed: int = 0) -> Iterator[Record]:
    """Run one check, or each in turn. An unknown name is refused before any is run."""
    if name is not None and name not in CHECKS:
        [nearest] = difflib.get_close_matches(name.lower(), CHECKS, n=1, cutoff=0)
        raise InputError(f"there is no check named {name!r}. Did you mean {nearest!r}?")
    return (each.run(seed) for each in CHECKS.values() if name in (None, each.name))


def equal(what: str, measured: object, expected: object) -> Finding:
    return Finding(f"{what} = {expected}", str(measured), bool(measured == expected))


def at_most(what: str, measured: Number, bound: Number) -> Finding:
    return Finding(f"{what} ≤ {_shown(bound)}", _shown(measured), bool(measured <= bound))


def at_least(what: str, measured: Number, bound: Number) -> Finding:
    return Finding(f"{what} ≥ {_shown(bound)}", _shown(measured), bool(measured >= bound))


def always(what: str, cases: Iterable[object]) -> Finding:
    """Holds if there are cases and each is true."""
    results = list(map(bool, cases))
    return Finding(what, f"{sum(results)} of {len(results)}", bool(results) and all(results))


def _shown(number: Number) -> str:
    return format(value := float(number), ",.0f" if 1000 <= value < 1e9 else ".3g")
