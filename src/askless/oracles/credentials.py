"""Finding credentials, and keeping them out of an oracle's id and its error output."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import unquote, unquote_plus

MASK = "***"
# Any word in a query may be a credential with an unusual name.
QUERY_WORD = re.compile(r"(?<==)(?![\d.]{1,6}(?:&|$)|\*)[^&]+")

# These err toward hiding, which costs only a less readable message.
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
_SECRET_VARIABLE = re.compile(rf"(?:{_STEMS}|(?:^|_)(?:auth|pass|pat|jwt)|_pwd)s?\d*(?:_|$)", re.I)
_RANDOM_TEXT = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\w[\w+/=.~-]{15,}")
# This one errs the other way: what it matches may change without making another oracle.
_ONLY_GRANTS_ACCESS = re.compile(
    r"token(?!s|iz)|secret|passw|passphrase|pwd|credential|signature|auth(?!or\b)|cookie|jwt|bearer"
    r"|(?:api|access|subscription|functions)[_-]?key|^://|^-u\b|^--user\b",
    re.IGNORECASE,
)
_BACKSLASHES = r"\\{0,8}"  # each round of escaping doubles them
# Masking shorter text would mangle the numbers and words of a traceback, and so reveal it.
_SHORTEST_GIVEN, _SHORTEST_VARIABLE, _SHORTEST_ENCODED = 3, 6, 8
_DIGEST_ROUNDS = 100_000  # tens of milliseconds, for us once and for a guesser at every guess


def is_credential(name: str) -> bool:
    """Whether a value of this name grants access, and cannot be a setting of the test."""
    return bool(_ONLY_GRANTS_ACCESS.search(name))


def masked(text: str) -> str:
    """A command or URL without what its own words, or the environment's, mark as secret."""
    return _without_suspects(_without(text, _in_environment(by_name_only=True)))


def masked_url(url: str) -> str:
    return QUERY_WORD.sub(MASK, masked(url))


def format_1_id(text: str) -> str | None:
    """The id of a command or URL in a format 1 journal, if that tells it from other oracles.

    It does if all that it masks are credentials. `--config-key ***` could be any configuration.
    """
    is_clear = all(is_credential(name) for _, _, name in _suspects(text))
    return _without_suspects(text) if is_clear else None


def concealed_id(shown: str, *hidden: object) -> str:
    """An id that shows `shown` but for its secrets, and differs whenever anything given does."""
    safe = masked(shown)
    if safe == shown and not hidden:
        return shown
    content, salt = json.dumps([shown, *hidden]).encode(), json.dumps(safe).encode()
    return f"{safe} #{hashlib.pbkdf2_hmac('sha256', content, salt, _DIGEST_ROUNDS, 6).hex()}"


def secrets_in(text: str, others: Iterable[str] = ()) -> frozenset[str]:
    """The credentials of a command or URL, which may come back in its error output."""
    found = {text[start:end] for start, end, _ in _suspects(text)} | set(others)
    # The token of "Bearer TOKEN" and the password of "user:password" may come back alone.
    found |= {re.split(r"[ :=]", secret, maxsplit=1)[-1] for secret in found}
    found |= {part.partition("=")[2] for secret in found for part in secret.split("; ")}  # cookies
    found |= {decode(secret) for secret in found for decode in (unquote, unquote_plus)}
    return frozenset(secret for secret in found if len(secret) >= _SHORTEST_GIVEN)


def scrub(text: str, secrets: frozenset[str] = frozenset()) -> str:
    """The text without these secrets, those of the environment, or any that its own words mark."""
    return _without_suspects(_without(text, secrets | _in_environment(by_name_only=False)))


def _without_suspects(text: str) -> str:
    parts, position = [], 0
    for start, end, _ in sorted(_suspects(text)):
        if start >= position:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join(parts) + text[position:]


def _suspects(text: str) -> Iterator[tuple[int, int, str]]:
    """Where each possible credential starts and ends, and the words that introduce it."""
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            start, end = match.span(match.lastindex or 0)
            if not _PLACEHOLDER.fullmatch(text, start, end):
                yield start, end, text[match.start() : start]


def _in_environment(by_name_only: bool) -> frozenset[str]:
    """An id must be the same in the next shell, where random values such as job ids differ."""
    found = set()
    for name, value in os.environ.items():
        secret = _SECRET_VARIABLE.search(name) or (
            not by_name_only and _RANDOM_TEXT.fullmatch(value)
        )
        if secret and not os.path.exists(value):
            found |= {value.strip(), *value.splitlines()}
        if "://" in value:
            found |= secrets_in(value)
    return frozenset(secret for secret in found if len(secret) >= _SHORTEST_VARIABLE)


def _without(text: str, secrets: frozenset[str]) -> str:
    return _any_spelling(secrets).sub(MASK, text) if secrets else text


@lru_cache(maxsize=8)
def _any_spelling(secrets: frozenset[str]) -> re.Pattern[str]:
    forms = {form for secret in secrets for form in (secret, *_encodings(secret))}
    longest_first = sorted(forms, key=len, reverse=True)
    return re.compile("|".join("".join(map(_escapes, form)) for form in longest_first), re.I)


def _encodings(secret: str) -> Iterator[str]:
    """In hexadecimal, and in base 64 at each of its three alignments within a longer text."""
    raw = secret.encode(errors="replace")
    forms = [raw.hex()]
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        forms.append(encode(raw).decode())
        # Only whole groups of three bytes are spelt the same whatever surrounds them.
        forms += [encode(raw[at : len(raw) - (len(raw) - at) % 3]).decode() for at in range(3)]
    return (form for form in forms if len(form) >= _SHORTEST_ENCODED)


def _escapes(character: str) -> str:
    """A pattern for one character, as it is and as a URL, JSON, `repr`, HTML or a shell has it."""
    if character.isascii() and character.isalnum():
        return character
    raw = character.encode(errors="replace")
    escaped = {json.dumps(character)[1:-1], f"\\u{ord(character):04x}", repr(raw)[2:-1], character}
    spellings = [re.escape(text).replace("\\\\", _BACKSLASHES) for text in escaped - {"\\", "\\\\"}]
    spellings += ["".join(f"%(?:25)?{byte:02x}" for byte in raw), r"&#?\w{1,8};"]
    spellings += {" ": [r"\+"], "'": [r"""'["\\']{3,12}"""], "\\": [""]}.get(character, [])
    return f"(?:{_BACKSLASHES}(?:{'|'.join(spellings)}))"
