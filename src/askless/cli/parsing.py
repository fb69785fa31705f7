"""From the text of flags to the library's arguments."""

from __future__ import annotations

import operator
import os
import re
import string
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import reduce
from typing import Any, TypeVar

import click

from askless import oracles, tables
from askless.assumptions import registry
from askless.assumptions.protocol import Assumption
from askless.errors import InputError
from askless.tables.table import find_column

Value = TypeVar("Value")
Flags = dict[str, Any]

ORACLES = ("python", "command", "server", "url", "prompt")
_NEEDS = {"no_code": "command", "header": "url", "vectorized": "python"}


def take_read_options(given: Flags) -> tables.ReadOptions:
    return tables.ReadOptions(**{f.name: given.pop(f.name) for f in fields(tables.ReadOptions)})


def names(texts: Sequence[str]) -> list[str]:
    """From "a,b", or from the flag repeated. A comma within a name is written with a backslash."""
    parts = (part for text in texts for part in re.split(r"(?<!\\),", text))
    return [part.replace("\\,", ",").strip() for part in parts if part.strip()]


def by_column(
    texts: Sequence[str], flag: str, columns: Sequence[str], read: Callable[[str], Value]
) -> dict[str, Value] | None:
    """From "a=1,b=2", or from one value for all columns."""
    values: dict[str, Value] = {}
    for part in names(texts):
        name, _, text = part.rpartition("=")
        try:
            value = read(text)
        except ValueError:
            example = "temp=20:90" if read is interval else "temp=0.5"
            raise InputError(f"{flag} cannot read {part!r}: write it like {example}") from None
        if not name and not columns:
            raise InputError(f"{flag} needs the name of each column, as in {flag} temp={text}")
        if name:
            values[find_column(name.strip(), columns) or name.strip()] = value
        elif values:
            raise InputError(f"{flag} has {part!r} without a column: decimals are written 0.5")
        else:
            values = dict.fromkeys(columns, value)
    return values or None


def interval(text: str) -> tuple[float, float]:
    low, high = text.split(":")
    return float(low), float(high)


def take_assumption(given: Flags, columns: Sequence[str]) -> Assumption:
    text, up, down = given.pop("assume"), names(given.pop("up")), names(given.pop("down"))
    # As askless itself prints it, such as "monotone(memory up, load down)".
    if spelled := re.search(r"(?<=monotone)\((.*)\)", text):
        text = text.replace(spelled[0], "")
        for name, way in re.findall(r"\s*(.+?) (up|down)(?:,|$)", spelled[1]):
            (up if way == "up" else down).append(name)
    up, down = ([find_column(name, columns) or name for name in way] for way in (up, down))
    for name in set(up) & set(down):
        raise InputError(f"the column {name!r} is in both --up and --down")
    if ("monotone" in text.lower()) != bool(up or down):
        raise InputError(
            "monotone goes with --up and --down, as in: --assume monotone --up memory --down load, "
            "or --assume 'convex&monotone' --down load"
        )

    def one(name: str) -> Assumption:
        name = name.strip().lower()
        if name == "monotone":
            directions = dict.fromkeys(up, 1) | dict.fromkeys(down, -1)
            return registry.from_json({"name": name, "directions": directions})
        if name not in ("halfspace", "convex"):
            raise InputError(f"--assume takes halfspace, convex or monotone, not {name!r}")
        return registry.parse(name)

    sides = (reduce(operator.and_, map(one, side.split("&"))) for side in text.split("|"))
    return reduce(operator.or_, sides)


def take_oracle(given: Flags, instead: str, needed: bool = True) -> oracles.Oracle | None:
    """The one oracle that the flags name. `instead` is the flag that does without one."""
    flags = {name: given.pop(name) for name in (*ORACLES, *_NEEDS)}
    used = {name for name, value in flags.items() if value or (value == 0 and value is not False)}
    if len(used & set(ORACLES)) != needed:
        choices = ", ".join(f"--{name}" for name in ORACLES)
        raise InputError(f"give exactly one of {choices} and {instead}")
    for name in used & set(_NEEDS):
        if _NEEDS[name] not in used:
            raise InputError(f"--{name.replace('_', '-')} goes with --{_NEEDS[name]}")
    if "python" in used:
        function = oracles.load_function(flags["python"])
        return oracles.Vectorized(function) if flags["vectorized"] else function
    if "command" in used:
        return oracles.Command(flags["command"], no_code=flags["no_code"])
    if "server" in used:
        return oracles.Server(flags["server"])
    if "url" in used:
        return oracles.Http(flags["url"], dict(map(_header, flags["header"])))
    return oracles.Person(_prompt) if needed else None


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    if not colon:  # the text is not shown, since it may be a credential
        raise InputError("--header must be written 'Name: value'")
    for variable in string.Template(value).get_identifiers():
        if variable not in os.environ:
            raise InputError(f"--header {name} uses ${variable}, which is not set")
    return name.strip(), string.Template(value).safe_substitute(os.environ).strip()


def _prompt(values: dict[str, Any]) -> str:
    shown = ", ".join(f"{name} = {value}" for name, value in values.items())
    click.echo(f"{shown}\n  yes, no, skip or undo? ", nl=False, err=True)
    line = sys.stdin.readline()
    if not line:
        raise KeyboardInterrupt
    return line
