"""A command line with {column} placeholders."""

from __future__ import annotations

import difflib
import os
import re
import shlex
import shutil
from collections.abc import Sequence

from askless.arguments import Values
from askless.errors import InputError
from askless.oracles.credentials import masked

# Stands on both sides of a column's position while the template is split, so that the spaces and
# quotes in a column's name do not split it. No real argument can hold this character.
_MARK = "\0"
_AWK_STATEMENTS = {"print", "next", "exit", "getline", "nextfile"}
_FORMAT_SPEC = re.compile(r"(![rs]|:[+#,\d.]*[dfeg%])$")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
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
    if operator := re.search(r"\s(\|\|?|&&)\s", _QUOTED.sub("_", text)):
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
    """A template bound to columns. Values go into arguments that are already split."""

    def __init__(self, text: str, columns: Sequence[str]) -> None:
        self._columns = list(columns)
        names = "|".join(map(re.escape, sorted(columns, key=len, reverse=True)))
        braces = rf"\{{(\{{(?:{names}|[\w .-]+)\}})\}}|\{{({names}|[^{{}}]*)\}}"
        self._argv = [argument.split(_MARK) for argument in split(re.sub(braces, self._mark, text))]

    def fill(self, values: Values) -> list[str]:
        texts = [str(value) for value in values.values()]
        return [
            "".join(texts[int(part)] if at % 2 else part for at, part in enumerate(parts))
            for parts in self._argv
        ]

    def _mark(self, match: re.Match[str]) -> str:
        if match[1]:
            return match[1]
        name, before, after = match[2], match.string[: match.start()], match.string[match.end() :]
        if before.endswith("$"):
            if name in self._columns:
                raise InputError(
                    f"the command holds ${match[0]}: write {match[0]} for the column, "
                    f"or ${name} for a shell's variable"
                )
            return match[0]
        if name in self._columns:
            return f"{_MARK}{self._columns.index(name)}{_MARK}"
        if name in _AWK_STATEMENTS:
            return match[0]
        near = self._nearest(name)
        unquoted = not re.search("['\"]", _QUOTED.sub("", before))
        alone = re.search(r"\s(['\"])$", before) and after.startswith(before[-1])
        if near is not None or (name.isidentifier() and (unquoted or alone)):
            hint = f"did you mean {{{near}}}?" if near else f"the columns are {self._columns}."
            raise InputError(
                f"the command holds {match[0]}, which is not a numeric column: {hint} "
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
            for column in self._columns
        }
        for column in sorted(likeness, key=likeness.__getitem__, reverse=True):
            if _letters(column) == _letters(name) or (is_word and likeness[column] >= _NEAR):
                return column
        return None


def _letters(name: str) -> list[str]:
    """Equal for names that differ in case, spacing, the order of letters or a closing number."""
    return sorted(re.sub(r"[\s_.-]|(?<=\D)\d+$", "", name.casefold()))
