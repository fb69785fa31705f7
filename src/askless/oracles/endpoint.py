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
from contextlib import suppress
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes, urlsplit

from askless.answers import Answer, Failure
from askless.arguments import Arguments
from askless.errors import InputError
from askless.oracles.credentials import Secrets, masked
from askless.oracles.protocol import REPLY_LIMIT, Caller, CallFailed, Oracle, PointCaller
from askless.oracles.replies import read_reply
from askless.points import Floats

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse, PoolManager

_ATTEMPTS = 4
_FIRST_PAUSE = 0.25  # seconds, doubled after each attempt
_LONGEST_PAUSE = 60.0  # the cap on Retry-After
_CONNECT_SECONDS = 9.05  # just past a multiple of the 3 s after which TCP sends again
_TRANSIENT = (408, 429, 500, 502, 503, 504)
_PLAIN_HEADERS = ("accept", "content-type", "user-agent")  # any other may hold a credential
_QUERY_WORD = re.compile(r"(?<==)(?![\d.]{1,6}(?:&|$)|\*)[^&]+")


class Http(Oracle):
    """A URL that gets each point as a JSON object by POST, and replies with the answer."""

    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except (ValueError, TypeError, AttributeError):
            usable = False
        if not usable or re.search(r"[\x00-\x20]", url):
            # The text is not shown: in a malformed URL a password cannot be found and masked.
            raise InputError(
                "the oracle's URL must look like https://host[:port]/path, with no spaces and "
                "with any special character of a password percent-encoded"
            )
        user, _, host = parts.netloc.rpartition("@")
        self._url = parts._replace(netloc=host, fragment="").geturl()
        self._headers = {"content-type": "application/json"}
        if user:
            pair = unquote_to_bytes(user if ":" in user else f"{user}:")
            self._headers["authorization"] = f"Basic {base64.b64encode(pair).decode()}"
        self._headers |= _checked({} if headers is None else headers)
        private = (value for name, value in self._headers.items() if name not in _PLAIN_HEADERS)
        self._secrets = Secrets(url, [*private, *_QUERY_WORD.findall(masked(self._url))])
        # Any word in a query may be a credential with an unusual name, so only its digest is kept.
        self.oracle_id = _QUERY_WORD.sub(_digest, masked(self._url))

    def caller(self, arguments: Arguments, timeout: float | None) -> Caller:
        return _HttpCaller(self._url, self._headers, self._secrets, arguments, timeout)


def _checked(headers: Mapping[str, str]) -> dict[str, str]:
    if not isinstance(headers, Mapping):
        raise InputError("headers must be a dict, as in {'Authorization': 'Bearer ...'}")
    for position, (name, value) in enumerate(headers.items(), 1):
        if not isinstance(name, str) or not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
            raise InputError(f"the name of header {position} must be one word, as in X-Api-Key")
        if not isinstance(value, str) or not re.fullmatch(r"[\t -~]*", value.strip()):
            raise InputError(f"the value of the header {name} must be one line of ASCII text")
    return {name.lower(): value.strip() for name, value in headers.items()}


class _Transient(CallFailed):
    """Worth another attempt, after at least `pause` seconds."""

    def __init__(self, detail: str, pause: float = 0.0) -> None:
        super().__init__(Failure.OTHER, detail)
        self.pause = pause


class _HttpCaller(PointCaller):
    def __init__(
        self,
        url: str,
        headers: dict[str, str],
        secrets: Secrets,
        arguments: Arguments,
        timeout: float | None,
    ) -> None:
        self._url = url
        self._headers = headers
        self._secrets = secrets
        self._arguments = arguments
        self._timeout = timeout
        self._closed = threading.Event()
        self._pool = _connection_pool(url)
        # urllib3 logs each request's query, and the whole URL in some warnings.
        self._loggers = [
            logging.getLogger(f"urllib3.{m}") for m in ("connection", "connectionpool")
        ]
        for logger in self._loggers:
            logger.addFilter(self._scrub_record)

    def ask(self, point: Floats) -> Answer:
        body, attempt = self._arguments.json_line(point), 0
        while True:
            try:
                return read_reply(self._post(body), self._arguments.values(point))
            except _Transient as error:
                # Jitter keeps workers that were refused together from returning together.
                back_off = _FIRST_PAUSE * 2**attempt * random.SystemRandom().uniform(0.5, 1)
                pause = min(max(error.pause, back_off), _LONGEST_PAUSE)
                attempt += 1
                if attempt == _ATTEMPTS or self._closed.wait(pause):
                    detail = f"after {attempt} attempts: {error.detail}"
                    raise CallFailed(Failure.OTHER, detail) from None

    def _post(self, body: bytes) -> bytearray:
        import urllib3

        deadline = time.monotonic() + (self._timeout or math.inf)
        try:
            response = self._pool.request(
                "POST",
                self._url,
                body=body,
                headers=self._headers,
                timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=self._timeout),
                retries=False,
                redirect=False,
                preload_content=False,
            )
            reply = self._read(response, deadline)
        except (urllib3.exceptions.ReadTimeoutError, TimeoutError) as error:
            # A stalled TLS handshake differs only in the limit named, and then nothing was asked.
            if self._timeout is None or f"timeout={_CONNECT_SECONDS})" in str(error):
                raise _Transient(f"no connection: {error}") from None
            raise CallFailed(Failure.TIMEOUT, f"no answer within {self._timeout:g} s") from None
        except urllib3.exceptions.SSLError as error:
            raise CallFailed(Failure.OTHER, str(error)) from None
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise _Transient(str(error)) from None
        _check_status(response, reply)
        return reply

    def _read(self, response: BaseHTTPResponse, deadline: float) -> bytearray:
        reply = bytearray()
        try:
            while len(reply) < REPLY_LIMIT and (chunk := response.read1(1 << 16)):
                reply += chunk
                if time.monotonic() > deadline or self._closed.is_set():
                    raise TimeoutError
        finally:
            response.close()  # a reply that was read to its end has given its connection back
            response.release_conn()
        return reply

    def scrub(self, detail: str) -> str:
        return self._secrets.scrub(detail)

    def _scrub_record(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self.scrub(record.getMessage()), None
        return True

    def close(self) -> None:
        self._closed.set()
        self._pool.clear()
        for logger in self._loggers:
            logger.removeFilter(self._scrub_record)


def _check_status(response: BaseHTTPResponse, reply: bytearray) -> None:
    import urllib3

    if response.status in (200, 201):
        return
    detail = f"HTTP {response.status} {response.reason}\n{reply.decode(errors='replace')}"
    if location := response.get_redirect_location():
        detail = f"HTTP {response.status}: redirects are not followed; give {masked(location)}"
    if response.status not in _TRANSIENT:
        raise CallFailed(Failure.OTHER, detail)
    pause = None
    with suppress(urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        pause = urllib3.Retry().get_retry_after(response)
    raise _Transient(detail, pause or 0.0)


def _connection_pool(url: str) -> PoolManager:
    """Direct, or through the proxy that the environment names for this URL."""
    import urllib.request

    import urllib3

    parts = urlsplit(url)
    proxy = urllib.request.getproxies().get(parts.scheme)
    local = parts.hostname in ("localhost", "127.0.0.1", "::1")
    if not proxy or local or urllib.request.proxy_bypass(parts.netloc):
        return urllib3.PoolManager()
    try:
        address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        login = unquote_to_bytes(address.auth).decode("latin-1") if address.auth else None
        headers = urllib3.make_headers(proxy_basic_auth=login)
        return urllib3.ProxyManager(address._replace(auth=None).url, proxy_headers=headers)
    except ValueError:
        raise InputError(f"{parts.scheme}_proxy must be an http:// or https:// URL") from None


def _digest(word: re.Match[str]) -> str:
    return f"#{hashlib.sha256(word[0].encode()).hexdigest()[:8]}"
