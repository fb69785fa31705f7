"""A command line with {column} placeholders."""

from __future__ import annotations

import difflib
import itertools
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from askless.columns import Columns, Levels
from askless.errors import InputError
from askless.oracles.credentials import masked
from askless.oracles.quoting import QUOTED, Place
from askless.points import Floats

# Stands on both sides of a column's position while the template is split, so that the spaces and
# quotes in a column's name do not split it. No real argument can hold this character.
_MARK = "\0"
_AWK_STATEMENTS = {"print", "next", "exit", "getline", "nextfile"}
_FORMAT_SPEC = re.compile(r"(![rs]|:[+#,\d.]*[dfeg%])$")
_NEAR = 0.8  # difflib's ratio. Errs toward refusing: doubling the braces gets past it

Template = str | Sequence[str | os.PathLike[str]]


def as_text(template: Template) -> str:
    """One text for a command given as text or as a list of arguments."""
    if isinstance(template, list | tuple):
        template = shlex.join(map(str, template))
    if not isinstance(template, str) or not template.strip() or _MARK in template:
        raise InputError("a command must be text that names a program, as in './simulate {x}'")
    return template


def split(text: str) -> list[str]:
    """The arguments of a command, whose program must exist."""
    try:
        argv = shlex.split(text)
    except ValueError as error:
        raise InputError(f"the command cannot be split into arguments: {error}") from None
    if operator := re.search(r"\s(\|\|?|&&)\s", QUOTED.sub("_", text)):
        raise InputError(
            f"the command holds {operator[1]}, but no shell runs it: put it in a script, or in "
            "sh -c '...', or quote it to pass it as an argument"
        )
    if _MARK in argv[0]:
        raise InputError("the command starts with a placeholder: it must start with a program")
    if shutil.which(argv[0]) is None:
        remedy = "give its path, or put it on PATH"
        if os.path.isfile(argv[0]):
            remedy = "make it executable and give it as a path, or put its interpreter before it"
        elif "=" in argv[0]:
            remedy = "to set a variable, start the command with env"
        raise InputError(f"the program {masked(argv[0])!r} cannot be run: {remedy}")
    return argv


class Placeholders:
    """A template bound to columns. Values go into arguments that are already split.

    Columns that have a method `chosen(point)` stand for a list of items. The placeholders are then
    {items}, whose argument is repeated for each item, and {file}, which holds one on each line.
    """

    def __init__(self, text: str, columns: Columns) -> None:
        self._columns, self._chosen = columns, getattr(columns, "chosen", None)
        self._names = list(columns.names) if self._chosen is None else ["items", "file"]
        names = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        braces = rf"\{{(\{{(?:{names}|[\w .-]+)\}})\}}|\{{({names}|[^{{}}]*)\}}"
        argv = [argument.split(_MARK) for argument in split(re.sub(braces, self._mark, text))]
        self._argv = [self._with_places(argv[:at], parts) for at, parts in enumerate(argv)]
        self._places = [part for parts in self._argv for part in parts if isinstance(part, Place)]

    def check(self) -> None:
        """Every value that is known by now can be written where the command has it."""
        if self._chosen is not None:
            self._fill({"items": self._chosen(np.ones(len(self._columns))), "file": "file"})
            return
        for place in self._places:
            column = self._columns.kinds[self._names.index(place.name)]
            for code in range(len(column.values) if isinstance(column, Levels) else 1):
                place.spell(column.text(float(code)))

    @contextmanager
    def arguments(self, point: Floats) -> Iterator[list[str]]:
        if self._chosen is None:
            yield self._fill(self._columns.texts(point) if self._places else {})
            return
        items = self._chosen(point)
        with tempfile.TemporaryDirectory(prefix="askless-") as folder:
            file = Path(folder, "items.txt")
            file.write_bytes(b"".join(os.fsencode(item) + b"\n" for item in items))
            yield self._fill({"items": items, "file": str(file)})

    def _fill(self, texts: Mapping[str, str | list[str]]) -> list[str]:
        argv: list[str] = []
        for parts in self._argv:
            choices = (_spellings(p, texts[p.name]) if isinstance(p, Place) else [p] for p in parts)
            argv += map("".join, itertools.product(*choices))
        return argv

    def _with_places(self, earlier: list[list[str]], parts: list[str]) -> list[str | Place]:
        """Parts alternate between text and a column's position. A 0 stands in for other values."""
        arguments = ["0".join(other[::2]) for other in earlier]

        def place(at: int) -> Place:
            before, after = "0".join(parts[:at:2]), "0".join(parts[at + 1 :: 2])
            return Place(self._names[int(parts[at])], arguments, before, after)

        return [place(at) if at % 2 else part for at, part in enumerate(parts)]

    def _mark(self, match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        name, before, after = match[2], match.string[: match.start()], match.string[match.end() :]
        if before.endswith("$"):
            if name in self._names:
                raise InputError(
                    f"the command holds ${match[0]}: write {match[0]} for the column, "
                    f"or ${name} for a shell's variable"
                )
            return match[0]
        if name in self._names:
            return f"{_MARK}{self._names.index(name)}{_MARK}"
        if name in _AWK_STATEMENTS:
            return match[0]
        if name in self._columns.left_out:
            raise InputError(
                f"the command holds {match[0]}, which was left out: name it in columns"
            )
        near = self._nearest(name)
        unquoted = not re.search("['\"]", QUOTED.sub("", before))
        alone = re.search(r"\s(['\"])$", before) and after.startswith(before[-1])
        if near is not None or (name.isidentifier() and (unquoted or alone)):
            hint = f"did you mean {{{near}}}?" if near else f"the columns are {self._names}."
            raise InputError(
                f"the command holds {match[0]}, which is not a column: {hint} "
                f"Write {{{match[0]}}} to pass it on as it is."
            )
        return match[0]

    def _nearest(self, name: str) -> str | None:
        name = _FORMAT_SPEC.sub("", name).strip().casefold()
        if not name:
            return None
        is_word = re.fullmatch(r"[^\W\d][\w .-]*", name)
        likeness = {
            column: difflib.SequenceMatcher(None, name, column.casefold()).ratio()
            for column in self._names
        }
        for column in sorted(likeness, key=likeness.__getitem__, reverse=True):
            if _letters(column) == _letters(name) or (is_word and likeness[column] >= _NEAR):
                return column
        return None


def _spellings(place: Place, value: str | list[str]) -> list[str]:
    """One text for each argument that the value needs."""
    if isinstance(value, str):
        return [place.spell(value)]
    return [place.spell_all(value)] if place.in_code else list(map(place.spell, value))


def _letters(name: str) -> list[str]:
    """Equal for names that differ in case, spacing, the order of letters or a closing number."""
    return sorted(re.sub(r"[\s_.-]|(?<=\D)\d+$", "", name.casefold()))
