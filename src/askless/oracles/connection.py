"""One HTTP request, with a deadline for all of it, and with word of whether it was sent."""

from __future__ import annotations

import math
import socket
import threading
import time
import urllib.request
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import urllib3

from askless.answers import Failure
from askless.errors import InputError
from askless.oracles.credentials import masked
from askless.oracles.protocol import REPLY_LIMIT, CallFailed

_CONNECT_SECONDS = 9.05  # just past a multiple of the 3 s after which TCP sends again
_TURNED_AWAY = (429, 503)
_TRANSIENT = (408, 500, 502, 504)


class TurnedAway(CallFailed):
    """The test did not run, so another attempt is free, after at least `pause` seconds."""

    def __init__(self, detail: str, pause: float = 0.0) -> None:
        super().__init__(Failure.OTHER, detail)
        self.pause = pause


class Connection:
    """A socket's time-out restarts with every byte, so a timer cuts the socket at the deadline."""

    def __init__(self, url: str, headers: dict[str, str]) -> None:
        self._headers = headers
        self._manager = _pool_manager(url)
        self._socket: Any = None  # once the request has been sent, until its reply has been read
        self._is_cut = False
        pool: Any = self._manager.connection_from_url(url)
        note_sent = self._note_sent

        class Watched(pool.ConnectionCls):
            def getresponse(self) -> Any:
                note_sent(self.sock)
                return super().getresponse()

        Watched.__name__ = pool.ConnectionCls.__name__  # errors show it
        pool.ConnectionCls = Watched

    def post(self, url: str, body: bytes, deadline: float) -> bytearray:
        """The reply, if its status is a success. TimeoutError if the server took too long."""
        self._socket, self._is_cut = None, False
        seconds = max(deadline - time.monotonic(), 0.001)
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self._cut)
        if seconds < math.inf:
            timer.start()
        try:
            response, reply = self._exchange(url, body, seconds)
        except (urllib3.exceptions.HTTPError, OSError) as error:
            raise self._failure(error, deadline) from None
        finally:
            timer.cancel()
            self._socket = None
        if self._is_cut:  # a reply with no stated length looks whole wherever it is cut
            raise TimeoutError
        _check_status(response, reply)
        return reply

    def close(self) -> None:
        self._cut()
        self._manager.clear()

    def _exchange(self, url: str, body: bytes, seconds: float) -> tuple[Any, bytearray]:
        limit = seconds if seconds < math.inf else None
        response = self._manager.request(
            "POST",
            url,
            body=body,
            headers=self._headers,
            timeout=urllib3.Timeout(connect=min(seconds, _CONNECT_SECONDS), read=limit),
            retries=False,
            redirect=False,
            preload_content=False,
        )
        reply = bytearray()
        try:
            while len(reply) < REPLY_LIMIT and (chunk := response.read1(1 << 16)):
                reply += chunk
        finally:
            response.close()  # a reply that was read to its end has given its connection back
            response.release_conn()
        return response, reply

    def _failure(self, error: Exception, deadline: float) -> Exception:
        if self._socket is not None:
            late = time.monotonic() >= deadline
            return TimeoutError() if late else CallFailed(Failure.TRANSIENT, str(error))
        if isinstance(error, urllib3.exceptions.SSLError):
            return CallFailed(Failure.OTHER, str(error))
        return TurnedAway(f"no connection: {error}")

    def _note_sent(self, sent_on: Any) -> None:
        self._socket = sent_on
        if self._is_cut:
            self._cut()

    def _cut(self) -> None:
        self._is_cut = True
        with suppress(AttributeError, OSError):  # there is no socket, or no longer
            self._socket.shutdown(socket.SHUT_RDWR)


def _check_status(response: urllib3.BaseHTTPResponse, reply: bytearray) -> None:
    if response.status in (200, 201):
        return
    detail = f"HTTP {response.status} {response.reason}\n{reply.decode(errors='replace')}"
    if location := response.get_redirect_location():
        detail = f"HTTP {response.status}: redirects are not followed; give {masked(location)}"
    if response.status in _TURNED_AWAY:
        pause = None
        with suppress(urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
            pause = urllib3.Retry().get_retry_after(response)
        raise TurnedAway(detail, pause or 0.0)
    raise CallFailed(Failure.TRANSIENT if response.status in _TRANSIENT else Failure.OTHER, detail)


def _pool_manager(url: str) -> urllib3.PoolManager:
    """Direct, or through the proxy that the environment names for this URL."""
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
