"""Writing a value into a command's argument, so that no program takes it for code.

An argument of its own needs nothing. Within a shell's script, a URL or JSON, the value is quoted
by the rules of that language. Within any other code only plain text may stand.
"""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from askless.errors import InputError

QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)

_SHELLS = {"sh", "ash", "bash", "dash", "ksh", "zsh"}
_PLAIN = re.compile(r"[\w.,:+/=@%-]+")
_JSON_SCALAR = re.compile(r"-?\d+(\.\d+)?([eE][+-]?\d+)?|true|false")
_CODE = re.compile(r"""[\s"'`(){};|&<>]""")
_IN_URL = re.compile(r"""https?://[^\s'"/?]*[/?][^\s'"]*$""")
# Where a shell reads text twice, or where its quotes cannot be followed by counting them.
_BEYOND_QUOTING = re.compile(r"""\b(?:eval|ssh|xargs)\b|`|<<|\(\(|\$'|(?:^|\s)#|".*\$\(""", re.S)


def in_url(text: str) -> str:
    """For a path or a query. Dots alone would be a step up the path."""
    return quote(text, safe="") if text.strip(".") else "%2E" * len(text)


def in_json_string(text: str) -> str:
    return json.dumps(text)[1:-1]


@dataclass(frozen=True)
class Place:
    """Where the placeholder `name` stands: its argument's other text, and the arguments before."""

    name: str
    earlier: Sequence[str]
    before: str
    after: str

    @cached_property
    def in_code(self) -> bool:
        return self._in_script or bool(_CODE.search(self.before + self.after))

    def spell(self, text: str) -> str:
        if _IN_URL.search(self.before):
            return in_url(text)
        if self._in_json:
            if _open_quote(self.before):
                return in_json_string(text)
            return text if _JSON_SCALAR.fullmatch(text) else json.dumps(text)
        if "\0" not in text and (_PLAIN.fullmatch(text) or not self.in_code):
            return text
        if "\0" not in text and self._shell_can_quote:
            quote = _open_quote(self.before)[:1]
            return quote + shlex.quote(text) + quote
        enclosed = self.before[-1:] + self.after[:1] in ("''", '""')
        if enclosed and _PLAIN.fullmatch(text.replace(" ", "_")):
            return text
        raise self._refusal(repr(text))

    def spell_all(self, texts: Sequence[str]) -> str:
        """Several words of a script."""
        if self.before[-1:].strip() or self.after[:1].strip(" \n;|&)<>"):
            raise self._refusal("a list")
        return " ".join(map(self.spell, texts))

    @cached_property
    def _readers(self) -> int:
        """How many shells read this argument as a script. `sh -c {name}` asks to run the value."""
        programs = set(map(os.path.basename, self.earlier))
        local = programs & _SHELLS and re.fullmatch(r"-\w*c", self.earlier[-1])
        return bool(local and self.before + self.after) + ("ssh" in programs)

    @property
    def _in_script(self) -> bool:
        return self._readers > 0

    @cached_property
    def _shell_can_quote(self) -> bool:
        if self._readers != 1 or _BEYOND_QUOTING.search(self.before + self.after):
            return False
        if opened := _open_quote(self.before):
            return not _CODE.search(opened[1:] + self.after.partition(opened[0])[0])
        return not self.before.endswith(("\\", "$"))

    @cached_property
    def _in_json(self) -> bool:
        try:
            parsed = json.loads(f"{self.before}0{self.after}")
        except ValueError:
            return False
        return isinstance(parsed, dict | list) and not self._in_script

    def _refusal(self, what: str) -> InputError:
        return InputError(
            f"{{{self.name}}} can be {what}, which cannot be quoted safely where the command has "
            "it: pass it as an argument of its own, or read the JSON on standard input"
        )


def _open_quote(text: str) -> str:
    """From the quote that is still open at the end of the text, if one is."""
    for match in re.finditer(rf"""{QUOTED.pattern}|(['"].*)""", text, re.DOTALL):
        if match[1]:
            return match[1]
    return ""
