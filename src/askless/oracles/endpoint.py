"""An oracle that is an HTTP endpoint."""

from __future__ import annotations

import base64
import hashlib
import logging
import math
import random
import re
import threading
import time
from collections.abc import Mapping
from urllib.parse import SplitResult, unquote_to_bytes, urlsplit

from askless.answers import Failure, Outcome
from askless.errors import InputError
from askless.oracles import credentials
from askless.oracles.bodies import Body, Request, as_body_text
from askless.oracles.protocol import Caller, CallFailed, Oracle, PointCaller, Terms
from askless.oracles.replies import Reply, read_paths, read_reply
from askless.points import Floats

_ATTEMPTS = 4
_FIRST_PAUSE = 0.25  # seconds, doubled after each attempt
_LONGEST_PAUSE = 60.0  # the cap on Retry-After
_PLAIN_HEADERS = ("accept", "content-type", "user-agent")  # any other may hold a credential
# urllib3 logs each request's query, and the whole URL in some warnings.
_LOGGERS = ("urllib3.connection", "urllib3.connectionpool")


class Http(Oracle):
    """A URL that gets each point by POST, and replies with the answer or the measurements.

    `body` is JSON with placeholders: {column}, or {point}, {values} and {names} for all columns.
    `reply` is the path to the value in the reply, or a dict with a path for each measurement.

    >>> model = Http("http://localhost:5000/invocations",
    ...              body={"dataframe_records": ["{point}"]}, reply="predictions.0")
    """

    open_files = 1

    def __init__(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        *,
        body: Body | None = None,
        reply: Reply | None = None,
    ) -> None:
        parts = _checked_url(url)
        login, _, host = parts.netloc.rpartition("@")
        given = _checked_headers({} if headers is None else headers)
        self.url = parts._replace(netloc=host, fragment="").geturl()
        self.body = None if body is None else as_body_text(body)
        self.paths = None if reply is None else read_paths(reply)
        self.headers = {"content-type": "application/json"} | _basic_authentication(login) | given
        private = [value for name, value in self.headers.items() if name not in _PLAIN_HEADERS]
        words = credentials.QUERY_WORD.findall(credentials.masked(self.url))
        self.secrets = credentials.secrets_in(f"{url} {self.body}", private + words)
        self._name(login.rpartition(":")[0], given)

    def check(self, terms: Terms) -> None:
        Request(self.url, self.body, terms.columns)

    def caller(self, terms: Terms) -> Caller:
        return _HttpCaller(self, terms)

    def _name(self, user: str, headers: dict[str, str]) -> None:
        """All that may select another test is part of the id. A new token or password is not."""
        settings = [
            (name, value)
            for name, value in sorted(headers.items())
            if name not in _PLAIN_HEADERS
            and not credentials.is_credential(name)
            and not value.lower().startswith("bearer ")
        ]
        shown = credentials.masked_url(self.url)
        hidden = [self.url, user, settings, self.body, self.paths]
        is_bare = shown == self.url and not any(hidden[1:])
        self.oracle_id = credentials.concealed_id(shown, *([] if is_bare else hidden))
        former = credentials.format_1_id(self.url)
        if former is not None and self.body is None and self.paths is None:
            self.format_1_id = credentials.QUERY_WORD.sub(_format_1_digest, former)


def _checked_url(url: str) -> SplitResult:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except (ValueError, TypeError, AttributeError):
        usable = False
    if not usable or re.search(r"[\x00-\x20]", re.sub(r"\{[ -z]*\}", "", url)):
        # The text is not shown: in a malformed URL a password cannot be found and masked.
        raise InputError(
            "the oracle's URL must look like https://host[:port]/path, with no spaces and "
            "with any special character of a password percent-encoded"
        )
    return parts


def _checked_headers(headers: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(headers, Mapping):
        raise InputError("headers must be a dict, as in {'Authorization': 'Bearer ...'}")
    for position, (name, value) in enumerate(headers.items(), 1):
        if not isinstance(name, str) or not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise InputError(f"the name of header {position} must be one word, as in X-Api-Key")
        if not isinstance(value, str) or not re.fullmatch(r"[\t -~]*", value.strip()):
            raise InputError(f"the value of the header {name} must be one line of ASCII text")
    return {name.lower(): value.strip() for name, value in headers.items()}


def _basic_authentication(login: str) -> dict[str, str]:
    pair = unquote_to_bytes(login if ":" in login else f"{login}:")
    return {"authorization": f"Basic {base64.b64encode(pair).decode()}"} if login else {}


def _format_1_digest(word: re.Match[str]) -> str:
    return f"#{hashlib.sha256(word[0].encode()).hexdigest()[:8]}"


class _HttpCaller(PointCaller):
    """A call holds at most one request that may have run the test, so the budget counts them."""

    def __init__(self, oracle: Http, terms: Terms) -> None:
        from askless.oracles.connection import Connection  # urllib3 is slow to import

        self.secrets, self._paths, self._terms = oracle.secrets, oracle.paths, terms
        self._request = Request(oracle.url, oracle.body, terms.columns)
        self._connection = Connection(oracle.url, oracle.headers)
        self._closed = threading.Event()
        self._setbacks = 0  # transient failures in a row
        for name in _LOGGERS:
            logging.getLogger(name).addFilter(self._scrub_record)

    def ask(self, point: Floats) -> Outcome:
        if self._setbacks:
            self._closed.wait(_back_off(min(self._setbacks, _ATTEMPTS - 1)))
        try:
            reply = self._post(self._request.url(point), self._request.body(point))
        except TimeoutError:
            raise CallFailed(Failure.TIMEOUT, f"no answer within {self._terms.timeout} s") from None
        except CallFailed as error:
            self._setbacks = self._setbacks + 1 if error.cause is Failure.TRANSIENT else 0
            raise
        self._setbacks = 0
        return read_reply(reply, point, self._terms, self._paths)

    def _post(self, url: str, body: bytes) -> bytearray:
        from askless.oracles.connection import TurnedAway

        deadline = time.monotonic() + (self._terms.timeout or math.inf)
        attempts, detail = 0, "the run stopped"
        while not self._closed.is_set():
            try:
                return self._connection.post(url, body, deadline)
            except TurnedAway as error:
                attempts, detail = attempts + 1, error.detail
                pause = min(max(error.pause, _back_off(attempts)), _LONGEST_PAUSE)
            if attempts == _ATTEMPTS or time.monotonic() + pause >= deadline:
                break
            self._closed.wait(pause)
        raise CallFailed(Failure.OTHER, f"gave up after attempt {attempts}: {detail}")

    def _scrub_record(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = credentials.scrub(record.getMessage(), self.secrets), None
        return True

    def close(self) -> None:
        self._closed.set()
        self._connection.close()
        for name in _LOGGERS:
            logging.getLogger(name).removeFilter(self._scrub_record)


def _back_off(failures: int) -> float:
    """Jitter keeps workers that were refused together from returning together."""
    return _FIRST_PAUSE * 2.0 ** (failures - 1) * random.SystemRandom().uniform(0.5, 1)
