"""Directions as text: "load down, cores up" by name, "up, no claim" by position, or "all up"."""

from __future__ import annotations

import json
import re

from askless.errors import InputError

Directions = dict[str, int] | list[int] | int

_WAYS = {"up": 1, "down": -1, "no claim": 0}
_WORDS = {way: word for word, way in _WAYS.items()}
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_ITEM = re.compile(rf"(?:^|,)((?:\s*{_QUOTED})?[^,]*)")
_NAME_AND_WAY = re.compile(r"(?:(.*)\s)?(up|down|no claim)", re.DOTALL | re.IGNORECASE)
_HOW = (
    'write "monotone(memory up, load down)", "monotone(all up)", or one of up, down and '
    '"no claim" for each column. Put a name that holds a comma or bracket in double quotes'
)


def write(directions: Directions) -> str:
    if isinstance(directions, dict) and directions:
        return ", ".join(f"{_spelled(name)} {_WORDS[way]}" for name, way in directions.items())
    ways: list[int] = [0]
    if not isinstance(directions, dict):
        ways = [directions] if isinstance(directions, int) else directions or ways
    if len(set(ways)) == 1:
        return f"all {_WORDS[ways[0]]}"
    return ", ".join(_WORDS[way] for way in ways)


def _spelled(name: str) -> str:
    """The name itself if it could be taken for nothing else, or else a JSON string."""
    plain = name.isprintable() and name == name.strip() and not re.search(r'[,()&|"]', name)
    return name if plain and name not in ("", "all") else json.dumps(name, ensure_ascii=False)


def read(text: str) -> Directions:
    if not text.strip():
        raise InputError(f"monotone needs directions: {_HOW}")
    names, ways = zip(*map(_name_and_way, _ITEM.findall(text)), strict=True)
    if names == ("all",):
        return int(ways[0])
    if not any(names):
        return list(ways)
    if not all(names) or "all" in names:
        raise InputError(f"monotone({text}) names only some of its columns: {_HOW}")
    by_name: dict[str, int] = {}
    for name, way in zip(map(_unquoted, names), ways, strict=True):
        if by_name.setdefault(name, way) != way:
            raise InputError(f"monotone gives the column {name!r} two directions: keep one")
    return by_name


def _name_and_way(item: str) -> tuple[str, int]:
    found = _NAME_AND_WAY.fullmatch(item.strip())
    if found is None:
        raise InputError(f"monotone cannot read {item.strip()!r} as a direction: {_HOW}")
    return (found[1] or "").strip(), _WAYS[found[2].lower()]


def _unquoted(name: str) -> str:
    try:
        return str(json.loads(name)) if name.startswith('"') else name
    except ValueError:
        raise InputError(f"monotone cannot read the name {name}: quote it as in JSON") from None
