"""An HTTP request's URL and body, with {column} placeholders."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from askless.columns import Columns, Values
from askless.errors import InputError
from askless.oracles.quoting import in_json_string, in_url
from askless.points import Floats

Body = str | Mapping[str, Any] | Sequence[Any]

_STRING = r'"(?:\\.|[^"\\])*"'
_EXAMPLE = """as in '{"instances": [{values}]}'"""


def as_body_text(body: Body) -> str:
    """In a dict or a list, a string that is one placeholder stands for the value itself."""
    if isinstance(body, str):
        return body
    try:
        text = json.dumps(body, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"body must be JSON text, a dict or a list: {error}") from None
    return re.sub(_STRING, lambda s: re.sub(r'^"(\{[^{}"]+\})"$', r"\1", s[0]), text)


class Request:
    """Templates bound to columns. With no body, the point goes as one JSON object."""

    def __init__(self, url: str, body: str | None, columns: Columns) -> None:
        self._url, self._body, self._columns = url, body, columns
        self._in_url = re.compile(_placeholder(columns.names))
        self._in_body = re.compile(_placeholder([*columns.names, "point", "values", "names"]))
        if self._in_url.search(re.split(r"(?<![:/])[/?]", url)[0]):
            raise InputError("a placeholder may stand in the URL's path or query, not in its host")
        if body is not None:
            self._check(body)

    def url(self, point: Floats) -> str:
        if not self._in_url.search(self._url):
            return self._url
        texts = self._columns.texts(point)
        return self._in_url.sub(lambda match: in_url(texts[match[1]]), self._url)

    def body(self, point: Floats) -> bytes:
        if self._body is None:
            return self._columns.json_line(point)
        return self._filled(self._body, self._columns.json_values(point)).encode()

    def _filled(self, body: str, point: Values) -> str:
        values = {"point": point, "values": list(point.values()), "names": list(point)} | point

        def as_text(match: re.Match[str]) -> str:
            value = values[match[1]]
            return in_json_string(value if isinstance(value, str) else json.dumps(value))

        def fill(match: re.Match[str]) -> str:
            if match[1] is None:
                return self._in_body.sub(as_text, match[0])
            return json.dumps(values[match[1]])

        return re.sub(f"{self._in_body.pattern}|{_STRING}", fill, body)

    def _check(self, body: str) -> None:
        names = self._columns.names
        sample = self._filled(body, dict.fromkeys(names, 0))
        outside_text = re.sub(r'"\{([\w .-]+)\}"|' + _STRING, r"{\1}", sample)
        if slip := re.search(r"\{[\w .-]*\w[\w .-]*\}", outside_text):
            raise InputError(
                f"the body holds {slip[0]}, which is not {{point}}, {{values}}, {{names}} or one "
                f"of the columns {list(names)}"
            )
        if not self._in_body.search(body) and not self._in_url.search(self._url):
            raise InputError(f"the body has no placeholder for the point, {_EXAMPLE}")
        try:
            json.loads(sample)
        except (ValueError, RecursionError) as error:
            raise InputError(f"the body must be JSON, {_EXAMPLE}: {error}") from None


def _placeholder(names: Iterable[str]) -> str:
    return rf"\{{({'|'.join(map(re.escape, names))})\}}"
