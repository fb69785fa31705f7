"""The tests that an oracle's measurements must pass."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from askless.answers import VALUE, Answer, Failure, Measurements, Outcome, without_limits
from askless.errors import InputError
from askless.points import Floats

Passes = str | Mapping[str, str | bool] | None

_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_TERM = re.compile(r"([^<>=!]*)(?:(<=|>=|==|<|>)([^<>=]+))?")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
_BOOLEANS = {"true": True, "false": False}
_EXAMPLES = "write it like '<= 4', or 'yield>=0.9,impurity<=0.04' for several measurements"
# The size of the headroom exactly at a limit, where only its sign says whether that passes.
_AT_THE_LIMIT = 1e-30


@dataclass(frozen=True)
class Limit:
    """One comparison, such as `<= 4`. A true or false measurement is compared with `==`."""

    sign: str
    bound: float | bool

    def headroom(self, measured: float | bool) -> float:
        """The distance inside the limit, negative outside it, and NaN if it cannot be judged."""
        passes = _COMPARISONS[self.sign](measured, self.bound)
        if isinstance(self.bound, bool):
            return (math.inf if passes else -math.inf) if measured in (0, 1) else math.nan
        if isinstance(measured, bool):
            return math.nan
        distance = abs(measured - self.bound) or _AT_THE_LIMIT
        return distance if passes else -distance

    def __str__(self) -> str:
        return f"{self.sign} {str(self.bound).lower().removesuffix('.0')}"


@dataclass(frozen=True)
class Criteria:
    """Named measurements, each with its limits. A point is a yes when all of them pass.

    With no names, the oracle gives the verdict itself.

    >>> from askless.answers import outcome_of
    >>> criteria = Criteria.parse("yield>=0.9,impurity<=0.04")
    >>> outcome = outcome_of({"yield": 0.95, "impurity": 0.05})
    >>> criteria.judge(outcome).answer, criteria.failing(outcome)
    (<Answer.NO: 'no'>, ['impurity'])
    """

    names: tuple[str, ...] = ()
    limits: tuple[tuple[Limit, ...], ...] = ()

    @classmethod
    def parse(cls, passes: Passes | Criteria) -> Criteria:
        """From None, text such as "<= 4" or "yield>=0.9,converged", or a dict of such tests."""
        if passes is None or isinstance(passes, Criteria):
            return passes or cls()
        if not isinstance(passes, str | Mapping) or not passes:
            raise InputError(f"passes={passes!r} holds no test: {_EXAMPLES}")
        terms = _read_text(passes) if isinstance(passes, str) else _read_dict(passes)
        by_name: dict[str, tuple[Limit, ...]] = {}
        for name, limit in terms:
            by_name[name] = (*by_name.get(name, ()), limit)
        for name, limits in by_name.items():
            _check_satisfiable(name, limits)
        return cls(tuple(by_name), tuple(by_name.values()))

    @classmethod
    def of_booleans(cls, names: Iterable[str]) -> Criteria:
        return cls.parse(dict.fromkeys(names, True) or None)

    def judge(self, outcome: Outcome) -> Outcome:
        """Decide from the measurements, whatever was decided before. A plain answer stands."""
        if outcome.measurements is None:
            return outcome
        if not self.names:
            return without_limits(outcome.measurements, outcome.seconds)
        headroom = self._measured_headroom(outcome.measurements)
        if unusable := [n for n, h in zip(self.names, headroom, strict=True) if math.isnan(h)]:
            detail = self._why_unusable(unusable[0], outcome.measurements)
            return replace(outcome, answer=Answer.FAILED, detail=detail, cause=Failure.OTHER)
        answer = Answer.YES if min(headroom) > 0 else Answer.NO
        return replace(outcome, answer=answer, detail="", cause=None)

    def headroom(self, outcome: Outcome) -> Floats:
        """The signed distance inside each criterion's limits; one value if there are no names.

        It is never 0. It is infinite for a plain yes or no, and NaN where it is not known: a
        plain no does not say which of several criteria failed.
        """
        if self.names and outcome.measurements is not None:
            return np.array(self._measured_headroom(outcome.measurements))
        answer, count = self.judge(outcome).answer, max(len(self.names), 1)
        if answer is Answer.YES:
            return np.full(count, np.inf)
        return np.full(count, -np.inf if answer is Answer.NO and count == 1 else np.nan)

    def failing(self, outcome: Outcome) -> list[str]:
        """The criteria that this outcome is known to fail."""
        return [n for n, h in zip(self.names, self.headroom(outcome), strict=False) if h < 0]

    def to_json(self) -> dict[str, str] | None:
        tests = (", ".join(map(str, limits)) for limits in self.limits)
        return dict(zip(self.names, tests, strict=True)) or None

    @classmethod
    def from_json(cls, data: Mapping[str, str] | None) -> Criteria:
        return cls.parse(data)

    def __str__(self) -> str:
        """Text that `parse` reads back."""
        return ", ".join(
            str(limit) if self.names == (VALUE,) else f"{name} {limit}"
            for name, limits in zip(self.names, self.limits, strict=True)
            for limit in limits
        )

    def _measured_headroom(self, measurements: Measurements) -> list[float]:
        measurements = self._by_criterion(measurements)
        return [
            min(limit.headroom(measurements.get(name, math.nan)) for limit in limits)
            for name, limits in zip(self.names, self.limits, strict=True)
        ]

    def _by_criterion(self, measurements: Measurements) -> Measurements:
        """A lone number is the measurement of a lone criterion, whatever that is called."""
        if len(self.names) == 1 and measurements.keys() == {VALUE}:
            return {self.names[0]: measurements[VALUE]}
        return measurements

    def _why_unusable(self, name: str, measurements: Measurements) -> str:
        measurements = self._by_criterion(measurements)
        if name in measurements:
            got = "no number" if math.isnan(measurements[name]) else measurements[name]
            return f"the oracle gave {got} for {name!r}, which passes='{self}' cannot judge"
        if measurements.keys() == {VALUE}:
            return f"the oracle gave one number, and passes needs {list(self.names)} by name"
        if name == VALUE:
            example = f"{next(iter(measurements))} {self.limits[0][0]}"
            return f"the oracle gave {list(measurements)}: name one, as in passes='{example}'"
        return f"the oracle gave no {name!r}, which passes needs: it gave {list(measurements)}"


def _read_text(text: str) -> list[tuple[str, Limit]]:
    terms = [_read_term(term) for term in text.split(",")]
    if len({bool(name) for name, _ in terms}) > 1:
        raise InputError(f"passes={text!r} names only some measurements: {_EXAMPLES}")
    return [(name or VALUE, limit) for name, limit in terms]


def _read_dict(tests: Mapping[str, str | bool]) -> list[tuple[str, Limit]]:
    terms = []
    for name, test in tests.items():
        text = f"== {test}" if isinstance(test, bool) else test
        read = [_read_term(term) for term in text.split(",")] if isinstance(text, str) else []
        if not isinstance(name, str) or not read or any(named for named, _ in read):
            raise InputError(
                f"passes has {name!r}: {test!r}, which is not a name and a test: write it like "
                "{'yield': '>= 0.9', 'converged': True}"
            )
        terms += [(name, limit) for _, limit in read]
    return terms


def _read_term(term: str) -> tuple[str, Limit]:
    """A name, which may be empty, and its limit. A name alone must be true."""
    if match := _TERM.fullmatch(term.strip()):
        name, sign, bound = match[1].strip(), match[2], (match[3] or "").strip().lower()
        if sign is None and re.match(r"[^\W\d]", name):
            return name, Limit("==", True)
        if sign == "==" and bound in _BOOLEANS:
            return name, Limit(sign, _BOOLEANS[bound])
        if _NUMBER.fullmatch(bound) and math.isfinite(float(bound)):
            return name, Limit(sign, float(bound))
    raise InputError(f"passes cannot read {term.strip()!r}: {_EXAMPLES}")


def _check_satisfiable(name: str, limits: tuple[Limit, ...]) -> None:
    """The values that pass form an interval, so if there is one, it is at or next to a bound."""
    bounds = [limit.bound for limit in limits]
    nearby = [math.nextafter(bound, way) for bound in bounds for way in (-math.inf, math.inf)]
    one_kind = len({isinstance(bound, bool) for bound in bounds}) == 1
    if not one_kind or not any(all(x.headroom(v) > 0 for x in limits) for v in bounds + nearby):
        raise InputError(f"nothing passes {name} {' and '.join(map(str, limits))}")
