"""A space as JSON. Reading trusts nothing, since a file may have been cut or edited."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np

from askless.points import Bools, Floats, distinct
from askless.space.combinations import Combinations
from askless.space.flat import Flat

_FORMAT_1_FIELDS = 11  # the first fields of a space, which every space stores
_VECTORS = ("lower", "upper", "steps", "least_margin", "centre", "scale")
_FLAGS = ("given", "single", "categorical", "log")


def plain_json(space: Any) -> dict[str, Any]:
    def listed(value: Any) -> Any:
        if isinstance(value, Flat):
            return {field.name: listed(getattr(value, field.name)) for field in fields(value)}
        return np.asarray(value).tolist()

    return {f.name: listed(getattr(space, f.name)) for f in fields(space)[:_FORMAT_1_FIELDS]}


def shortened(stored: dict[str, Any]) -> dict[str, Any]:
    """Without the identity matrix of a full flat, which hundreds of parts would repeat."""
    is_full = len(stored["flat"]["free"]) == len(stored["columns"])
    return stored | {"flat": None} if is_full else stored


def read(new_space: Callable[..., Any], stored: Any) -> Any:
    try:
        return _space(new_space, stored)
    except KeyError as error:
        raise ValueError(f"its space has no {error}") from None
    except (TypeError, AttributeError, OverflowError) as error:
        raise ValueError(f"its space is malformed: {error}") from None


def _space(new_space: Callable[..., Any], stored: dict[str, Any]) -> Any:
    columns = stored["columns"]
    is_text = isinstance(columns, list) and all(isinstance(name, str) for name in columns)
    _require(is_text and 0 < len(set(columns)) == len(columns), "columns must be distinct names")
    width = len(columns)
    stored = {"categorical": [False] * width, "log": [False] * width} | stored
    found: dict[str, Any] = {name: _numbers(stored, name, width) for name in _VECTORS}
    found |= {name: _flags(stored, name, width) for name in _FLAGS}
    found["relative_margin"] = float(_numbers(stored, "relative_margin"))
    for name in ("steps", "least_margin", "relative_margin"):
        _require(np.all(found[name] >= 0), f"{name} must not be negative")
    _require(np.all(found["scale"] > 0), "scale must be positive")
    _require(np.all(found["lower"] <= found["upper"]), "bounds must not run backwards")
    log, categorical = found["log"], found["categorical"]
    _require(np.all(found["lower"][log] > 0), "log columns must be positive")
    if categorical.any():
        others = [name for name, hidden in zip(columns, categorical, strict=True) if not hidden]
        found["combinations"] = _combinations(stored, categorical)
        _require(bool(stored["parts"]) == bool(others), "parts must fit its columns")
        found["parts"] = tuple(
            _inner(new_space, part, others, log[~categorical]) for part in stored["parts"]
        )
    elif log.any():
        found["logs"] = _inner(new_space, stored["logs"], columns, np.zeros(width, dtype=bool))
    flat = Flat.full(width) if stored["flat"] is None else _flat(stored["flat"], width)
    return new_space(columns=tuple(columns), flat=flat, **found)


def _inner(new_space: Callable[..., Any], stored: Any, columns: list[str], log: Bools) -> Any:
    # Checked before reading it, so that spaces cannot nest without end.
    fits = stored["columns"] == columns and "categorical" not in stored
    _require(fits and stored.get("log", [False] * len(log)) == log.tolist(), "parts must fit it")
    return _space(new_space, stored)


def _flat(stored: dict[str, Any], width: int) -> Flat:
    free = _numbers(stored, "free", len(stored["free"]))
    is_sorted = np.isin(free, np.arange(width)).all() and (np.diff(free) > 0).all()
    _require(is_sorted, "flat.free must hold positions of columns, in rising order")
    slopes = _numbers(stored, "slopes", len(free), width)
    offset, tolerance = _numbers(stored, "offset", width), _numbers(stored, "tolerance", width)
    flat = Flat(free.astype(np.intp), slopes, offset, tolerance)
    unmoved = (
        np.array_equal(slopes[:, flat.free], np.eye(len(free))) and not offset[flat.free].any()
    )
    _require(unmoved, "flat must leave its free columns as they are")
    _require(np.all(tolerance >= 0), "flat.tolerance must not be negative")
    return flat


def _combinations(stored: dict[str, Any], categorical: Bools) -> Combinations:
    codes = _numbers(stored, "combinations", len(stored["combinations"]), int(categorical.sum()))
    are_codes = len(codes) and np.all((codes >= 0) & (codes % 1 == 0))
    _require(
        are_codes and len(distinct(codes)) == len(codes), "combinations must be distinct codes"
    )
    return Combinations(categorical, codes)


def _flags(stored: dict[str, Any], name: str, width: int) -> Bools:
    flags = _numbers(stored, name, width)
    _require(np.isin(flags, (0, 1)).all(), f"{name} must be true or false for each column")
    return flags.astype(bool)


def _numbers(stored: dict[str, Any], name: str, *shape: int) -> Floats:
    try:
        numbers = np.array(stored[name])
    except ValueError:  # lists of unequal lengths
        numbers = np.array(None)
    fits = numbers.shape == shape or (numbers.size == 0 and 0 in shape)
    usable = fits and numbers.dtype.kind in "bif" and np.isfinite(numbers).all()
    count = " by ".join(map(str, shape))
    _require(usable, f"{name} must be {f'{count} finite numbers' if shape else 'a finite number'}")
    return numbers.astype(float).reshape(shape)


def _require(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(f"its space's {what}")
