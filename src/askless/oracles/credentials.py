"""Finding the credentials in a URL or a command, and keeping them out of text."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote, unquote_plus

MASK = "***"

# These err toward hiding: the cost is an id that tells two oracles apart a little less well.
_STEMS = r"token|secret|passw(?:or)?d|passphrase|credentials?|signature|authorization|cookie|key"
_NAME = rf"(?:[\w.-]*(?:{_STEMS})(?:[_-]?id)?|(?:[\w.-]*[_.-])?(?:auth|sig|pass|pwd|jwt|bearer))"
_VALUE = r"""(?:"([^"]+)"|'([^']+)'|([^\s'"]+))"""
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"://([^/\s?#]+)@",
        rf"[?&](?:{_NAME}|code|session(?:_?id)?)=([^\s'\"&#]+)",
        rf"(?<![\w.?&-]){_NAME}={_VALUE}",
        rf"(?<![\w.-])--?{_NAME}\s+(?!-){_VALUE}",
        rf"(?<![\w.-]){_NAME}\\?['\"]?:\s*(?:(?:bearer|basic|token)\s+)?{_VALUE}",
        r"(?<![\w.-])(?:-u|--user)[\s=]+['\"]?([^\s'\":]+:[^\s'\"]+)",
    )
]
_PLACEHOLDER = re.compile(r"\{[^{}]*[},]*")


def _spans(text: str) -> list[tuple[int, int]]:
    found = (match for pattern in _PATTERNS for match in pattern.finditer(text))
    spans = {match.span(match.lastindex or 0) for match in found}
    return sorted(span for span in spans if not _PLACEHOLDER.fullmatch(text, *span))


def masked(text: str) -> str:
    """A command or URL with a mask for each credential, so that a new token keeps the journal."""
    parts, position = [], 0
    for start, end in _spans(text):
        if start >= position:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join(parts) + text[position:]


class Secrets:
    """The credentials of one oracle, which may come back in its error output."""

    def __init__(self, text: str, others: Iterable[str] = ()) -> None:
        found = {text[start:end] for start, end in _spans(text)} | set(others)
        # The token of "Bearer TOKEN" and the password of "user:password" may come back alone.
        found |= {re.split(r"[ :]", secret, maxsplit=1)[-1] for secret in found}
        found |= {form(secret) for secret in found for form in (unquote, unquote_plus, quote)}
        # Masking a shorter text would mangle every number in a traceback, and so reveal it.
        self._secrets = sorted((s for s in found if len(s) > 2), key=len, reverse=True)

    def scrub(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text
