"""Finding an assumption by its name, and the one parser of `assume`.

Another package adds its own with an entry point in the group `askless.assumptions`.
"""

from __future__ import annotations

import operator
import pkgutil
import re
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

from askless.errors import InputError

# Imported on use, so that a run loads only what it needs.
_BUILT_IN = {
    "halfspace": "askless.assumptions.halfspace:Halfspace",
    "convex": "askless.assumptions.convex:Convex",
    "monotone": "askless.assumptions.monotone:Monotone",
    "one-of": "askless.assumptions.oneof:OneOf",
    "both": "askless.assumptions.combined:Both",
    "either": "askless.assumptions.combined:Either",
    "none": "askless.assumptions.unshaped:Unshaped",
}
_NOT_FROM_TEXT = ("one-of", "both", "either")
_ENTRY_POINTS = "askless.assumptions"
_MOST_TERMS = 64

_QUOTED_OR_SIGN = re.compile(r'"(?:[^"\\]|\\.)*"|[()&|;]')
_TERM = re.compile(r"\s*([\w.-]+)\s*(?:\((.*)\))?\s*", re.DOTALL)
_CRITERION = re.compile(r"([^:=()]+)[:=](.*)", re.DOTALL)
_HOW = (
    'assume must be "halfspace", "convex", "monotone(a up, b down)" or "none"; or Halfspace(), '
    "Convex(), Monotone(directions) or OneOf(table); joined by & or |"
)

_defined: dict[str, type] = {}


def remember(name: str, kind: type) -> None:
    """Note a class as it is defined, so that a script's own assumption needs no entry point."""
    _defined[name] = kind


def class_named(name: str) -> Any:
    if name in _BUILT_IN:
        return pkgutil.resolve_name(_BUILT_IN[name])
    if name in _defined:
        return _defined[name]
    from importlib.metadata import entry_points  # slow to import, and seldom needed

    for entry_point in entry_points(group=_ENTRY_POINTS, name=name):
        return entry_point.load()
    raise InputError(
        f"there is no assumption {name!r}: {_HOW}. One from another package needs that package "
        f"installed, with an entry point in {_ENTRY_POINTS!r}"
    )


class ByCriterion(dict[str, Any]):
    """An assumption for each criterion. As text: "yield: convex; impurity: monotone(T down)"."""

    name = "by-criterion"

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, "criteria": {key: one.to_json() for key, one in self.items()}}

    def __str__(self) -> str:
        return "; ".join(f"{criterion}: {one}" for criterion, one in self.items())


def from_json(stored: dict[str, Any]) -> Any:
    if stored["name"] == ByCriterion.name:
        return ByCriterion({key: from_json(one) for key, one in stored["criteria"].items()})
    return class_named(stored["name"]).from_json(stored)


def parse_assume(assume: object) -> Any:
    """The option `assume`: one assumption, or one for each criterion."""
    if isinstance(assume, str):
        parts = [_CRITERION.fullmatch(part) for part in split(assume, ";") if part.strip()]
        if parts and all(parts):
            assume = {part[1].strip(): part[2] for part in parts if part}
    if not isinstance(assume, Mapping) or not assume:
        return parse(assume)
    return ByCriterion({str(criterion): parse_shape(one) for criterion, one in assume.items()})


def parse_shape(assume: object) -> Any:
    """An assumption that is a part of a larger one, which "none" cannot be."""
    parsed = parse(assume)
    if parsed.name == "none":
        raise InputError('"none" claims nothing, so it cannot be joined: use assume="none" alone')
    return parsed


def parse(assume: object) -> Any:
    """An assumption, from itself or from text such as "convex & monotone(load down)"."""
    if isinstance(assume, tuple(_defined.values())):
        return assume
    if not isinstance(assume, str):
        raise InputError(f"{_HOW}; not {assume!r}")
    sides = [list(split(side, "&")) for side in split(assume, "|")]
    if (count := sum(map(len, sides))) > _MOST_TERMS:
        raise InputError(f"assume has {count:,} terms, and the limit is {_MOST_TERMS}")
    return reduce(operator.or_, (reduce(operator.and_, map(_term, side)) for side in sides))


def split(text: str, sign: str) -> Iterator[str]:
    """The parts between the signs that stand outside brackets and quotes."""
    depth = start = 0
    for found in _QUOTED_OR_SIGN.finditer(text):
        depth += (found[0] == "(") - (found[0] == ")")
        if found[0] == sign and not depth:
            yield text[start : found.start()]
            start = found.end()
    yield text[start:]


def _term(text: str) -> Any:
    found = _TERM.fullmatch(text)
    if found is None or found[1].lower() in _NOT_FROM_TEXT:
        raise InputError(f"{_HOW}; not {text.strip()!r}")
    name = found[1].lower() if found[1].lower() in _BUILT_IN else found[1]
    return class_named(name).from_text(found[2] or "")
