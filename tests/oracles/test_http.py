import base64
import json
import logging
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from askless.answers import Answer, Failure
from askless.errors import InputError
from askless.oracles import Http, endpoint

YES, NO, FAILED = Answer.YES, Answer.NO, Answer.FAILED


class Handler(BaseHTTPRequestHandler):
    """Gives the server's replies in turn, and the last one from then on."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"]))
        seen, replies = self.server.seen, self.server.replies
        seen.append((time.monotonic(), self.path, self.headers, self.body, self.client_address))
        with suppress(OSError):
            replies[min(len(seen), len(replies)) - 1](self)

    def log_message(self, *arguments):
        pass


def reply(body="", status=200, **headers):
    def send(handler):
        handler.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(body.encode())

    return send


def hang_up(handler):
    handler.close_connection = True


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setattr(endpoint, "_FIRST_PAUSE", 0.001)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}/test"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_replies_over_one_connection(ask, site):
    good = ["true", "false", "Yes\n", '"no"', '{"answer": 1}', '{"answer": "skip", "ms": 3}']
    bad = ["", "null", "0.5", '{"ok": true}', '{"answer": null}', "<html>", "[" * 5000]
    site.replies = [reply(body) for body in good + bad]
    outcomes = ask(Http(site.url), *[(0.1, 2)] * len(site.replies))
    assert [o.answer for o in outcomes] == [YES, NO, YES, NO, YES, Answer.SKIP] + [FAILED] * 7
    assert {body.strip() for _, _, _, body, _ in site.seen} == {b'{"x": 0.1, "y": 2}'}
    assert len({address for *_, address in site.seen}) == 1


def test_transient_trouble_is_retried(ask, site):
    site.replies = [reply("no", 503), hang_up, reply(status=429, Retry_After="soon"), reply("yes")]
    assert ask(Http(site.url), (0, 0))[0].answer is YES


@pytest.mark.parametrize(("status", "requests"), [(500, 4), (404, 1), (202, 1), (307, 1)])
def test_an_error_status_is_never_an_answer(ask, site, status, requests):
    site.replies = [reply("false", status, Location=site.url + "/elsewhere")]
    [outcome] = ask(Http(site.url, {"X-Key": "hunter2"}), (0, 0))
    assert (outcome.answer, outcome.cause) == (FAILED, Failure.OTHER)
    assert str(status) in outcome.detail
    assert [path for _, path, *_ in site.seen] == ["/test"] * requests


def test_retry_after_is_honoured_and_capped(ask, site, monkeypatch):
    monkeypatch.setattr(endpoint, "_LONGEST_PAUSE", 0.3)
    site.replies = [reply(status=429, Retry_After="9999"), reply("yes")]
    assert ask(Http(site.url), (0, 0), workers=2)[0].answer is YES
    assert site.seen[1][0] - site.seen[0][0] >= 0.3


def stream(chunk, pause):
    def send(handler):
        reply(Content_Length=10**12)(handler)
        while True:
            handler.wfile.write(chunk)
            time.sleep(pause)

    return send


def late(handler):
    time.sleep(1.2)
    reply("yes")(handler)


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (late, Failure.TIMEOUT),
        (stream(b" ", 0.05), Failure.TIMEOUT),
        (stream(b"yes" + b" " * 500_000, 0), Failure.OTHER),
    ],
)
def test_a_slow_or_endless_reply_fails_only_its_own_call(ask, site, trouble, cause):
    site.replies = [trouble, reply("no")]
    first, second = ask(Http(site.url), (0, 0), (1, 1), timeout=0.8)
    assert (first.answer, first.cause, second.answer) == (FAILED, cause, NO)


def test_a_reply_that_is_cut_short_is_no_answer(ask, site):
    site.replies = [lambda handler: (reply("1", Content_Length=4)(handler), hang_up(handler))]
    assert ask(Http(site.url), (0, 0))[0].answer is FAILED


def test_credentials_are_sent_and_never_shown(ask, site, caplog):
    def echo(handler):
        token = handler.headers["X-Access"].split()[1]
        reply(json.dumps([handler.path, str(handler.headers), token]), 401)(handler)

    site.replies = [echo]
    url = (
        site.url.replace("//", "//me:pass%40word@") + "?v=2&api_key=query-secret&access=odd-secret"
    )
    oracle = Http(url, {"X-Access": "Bearer header-secret"})
    with caplog.at_level(logging.DEBUG):
        [outcome] = ask(oracle, (0, 0))
    [(_, path, headers, *_)] = site.seen
    basic = base64.b64encode(b"me:pass@word").decode()
    assert (
        path.endswith("query-secret&access=odd-secret")
        and headers["Authorization"] == f"Basic {basic}"
    )
    assert oracle.oracle_id[:-8] == f"{site.url}?v=2&api_key=***&access=#"
    assert "POST /test" in caplog.text and "401" in outcome.detail
    for secret in ("query-secret", "odd-secret", "header-secret", "pass%40word", basic):
        assert secret not in repr(oracle) + outcome.detail + caplog.text


def test_a_proxy_from_the_environment_is_used(ask, site, monkeypatch):
    site.replies = [reply("yes")]
    monkeypatch.setenv("http_proxy", site.url.removesuffix("/test"))
    monkeypatch.setenv("no_proxy", "elsewhere.invalid")
    assert ask(Http("http://oracle.invalid/test"), (0, 0))[0].answer is YES
    assert site.seen[0][1] == "http://oracle.invalid/test"


@pytest.mark.parametrize(
    ("url", "headers"),
    [
        ("host/hunter2", None),
        ("file:///hunter2", None),
        ("http://me:hunter2/x@host/", None),
        ("http://host/", {"X-Key": "hunter2\r\nOther: 1"}),
        ("http://host/", {"Bearer hunter2": ""}),
        ("http://host/", ["X-Key: hunter2"]),
    ],
)
def test_bad_input_is_refused_without_being_shown(url, headers):
    with pytest.raises(InputError) as caught:
        Http(url, headers)
    assert "hunter2" not in str(caught.value)
