"""The assumptions: one package each, behind the protocol in `protocol.py`."""

from __future__ import annotations

import importlib
from functools import reduce
from typing import Any

from askless.assumptions.protocol import Assumption
from askless.errors import InputError

# Stored name: package and class. Imported on use, so that a run loads only what it needs.
_REGISTRY = {
    "halfspace": ("halfspace", "Halfspace"),
    "convex": ("convex", "Convex"),
    "monotone": ("monotone", "Monotone"),
    "one-of": ("oneof", "OneOf"),
    "both": ("combined", "Both"),
    "either": ("combined", "Either"),
}
PLAIN_NAMES = ("halfspace", "convex")  # those that take no arguments


def parse(assume: object) -> Assumption:
    """An assumption, from itself or from names such as "convex" and "halfspace|convex"."""
    if isinstance(assume, Assumption):
        return assume
    if isinstance(assume, str):
        names = [name.strip().lower() for name in assume.split("|")]
        if all(name in PLAIN_NAMES for name in names):
            return reduce(either, (_class(name)() for name in names))
    raise InputError(
        'assume must be "halfspace", "convex", or Halfspace(), Convex(), Monotone(directions) '
        f"or OneOf(table), joined by & or |; not {assume!r}"
    )


def from_json(stored: dict[str, Any]) -> Assumption:
    return _class(stored["name"]).from_json(stored)


def both(first: object, second: object) -> Assumption:
    return _class("both")(parse(first), parse(second))


def either(first: object, second: object) -> Assumption:
    return _class("either")(parse(first), parse(second))


def _class(name: str) -> Any:
    package, attribute = _REGISTRY[name]
    return getattr(importlib.import_module(f"{__name__}.{package}"), attribute)
