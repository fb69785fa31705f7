"""Reading what a command, a server or an HTTP endpoint says."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from askless.answers import VALUE, Answer, Failure, Outcome, outcome_of
from askless.errors import InputError
from askless.oracles.protocol import REPLY_LIMIT, CallFailed, Terms
from askless.points import Floats

Reply = str | Mapping[str, str]
Paths = dict[str, list[str]]  # for each measurement, the keys that lead to it


def read_reply(
    reply: bytes | bytearray, point: Floats, terms: Terms, paths: Paths | None = None
) -> Outcome:
    """A word, a number or JSON. An object may repeat the "point" that was asked.

    An object's "answer" stands for all of it, unless the object also holds a criterion.
    """
    if len(reply) >= REPLY_LIMIT:
        raise CallFailed(Failure.OTHER, "the reply is longer than 1 MB")
    text = reply.decode(errors="replace")
    value = _parsed(text)
    if paths:
        found = {name: _follow(value, keys, text) for name, keys in paths.items()}
        value = found[VALUE] if found.keys() == {VALUE} else found
    elif isinstance(value, dict):
        if "point" in value and value.pop("point") != terms.columns.json_values(point):
            raise CallFailed(Failure.OTHER, f"the reply is about another point: {text}")
        if value.keys().isdisjoint(terms.criteria.names):
            value = value.get("answer", value)
    outcome = outcome_of(_word(value))
    if outcome.answer is Answer.FAILED and outcome.measurements is None:
        raise CallFailed(Failure.OTHER, f"the reply holds no yes, no, skip or number: {text}")
    return outcome


def read_paths(reply: Reply) -> Paths:
    """From "outputs.0.data", from "a=PATH,b=PATH" or from a dict of paths."""
    if isinstance(reply, str):
        parts = [part.rpartition("=") for part in reply.split(",")]
        named = {name.strip() or VALUE: path for name, _, path in parts}
        reply = named if len(named) == len(parts) else {}
    paths = {}
    if isinstance(reply, Mapping) and all(isinstance(path, str) for path in reply.values()):
        for name, path in reply.items():
            paths[str(name)] = re.findall(r"[^.\[\]]+", path.strip().removeprefix("$"))
    if not paths or not all(paths.values()):
        raise InputError(
            "reply must be a path such as 'predictions.0', or one for each measurement, as in "
            "'yield=outputs.0.data,impurity=outputs.1.data'"
        )
    return paths


def _parsed(text: str) -> Any:
    """JSON, or a number in a form that JSON lacks, such as .5 or inf, or else the text."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(ValueError):
        return float(text)
    return text


def _word(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    number = _parsed(value)
    return number if isinstance(number, int | float) else Answer.of_text(value)


def _follow(value: Any, keys: list[str], text: str) -> Any:
    for key in keys:
        if (value := _members(value).get(key)) is None:
            raise CallFailed(
                Failure.OTHER, f"the reply has no {key!r} for {'.'.join(keys)}: {text}"
            )
    while isinstance(value, list) and len(value) == 1:  # a batch of one, or a tensor of one value
        [value] = value
    return value


def _members(value: Any) -> dict[str, Any]:
    """A list's members go by position, and also by name if they are named tensors or pairs."""
    if not isinstance(value, list):
        return value if isinstance(value, dict) else {}
    by_name = {}
    for member in value:
        match member:
            case {"name": str(name)}:
                by_name[name] = member
            case [str(label), score]:
                by_name[label] = score
    return {str(at): member for at, member in enumerate(value)} | by_name
