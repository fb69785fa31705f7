import base64
import json
import logging
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

import askless
from askless.answers import Answer, Failure
from askless.columns import Columns, Levels, Number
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
    bad = [
        "",
        "null",
        "0.5",
        '{"ok": true, "error": "busy"}',
        '{"answer": null}',
        "<html>",
        "[" * 5000,
    ]
    site.replies = [reply(body) for body in good + bad]
    outcomes = ask(Http(site.url), *[(0.1, 2)] * len(site.replies))
    assert [o.answer for o in outcomes] == [YES, NO, YES, NO, YES, Answer.SKIP] + [FAILED] * 7
    assert {body.strip() for _, _, _, body, _ in site.seen} == {b'{"x": 0.1, "y": 2}'}
    assert len({address for *_, address in site.seen}) == 1


def test_a_request_that_was_turned_away_is_sent_again_for_free(ask, site):
    site.replies = [reply("no", 503), reply(status=429, Retry_After="soon"), reply("yes")]
    assert ask(Http(site.url), (0, 0))[0].answer is YES


@pytest.mark.parametrize("trouble", [hang_up, *(reply("no", s) for s in (408, 500, 502, 504))])
def test_a_request_that_may_have_run_is_a_call(ask, site, trouble):
    site.replies = [trouble]
    assert [o.cause for o in ask(Http(site.url), (0, 0), (0, 0))] == [Failure.TRANSIENT] * 2
    assert len(site.seen) == 2


@pytest.mark.parametrize(("status", "requests"), [(503, 4), (404, 1), (202, 1), (307, 1)])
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


def trickle(start, chunk):
    def send(handler):
        handler.wfile.write(start)
        while True:
            time.sleep(0.05)
            handler.wfile.write(chunk)

    return send


def late(handler):
    time.sleep(1.2)
    reply("yes")(handler)


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        (late, Failure.TIMEOUT),
        (trickle(b"", b"HTTP/1.1 100 Continue\r\n\r\n"), Failure.TIMEOUT),
        (trickle(b"HTTP/1.1 200 OK\r\nX: ", b"x"), Failure.TIMEOUT),
        (trickle(b"HTTP/1.0 200 OK\r\n\r\nyes", b" "), Failure.TIMEOUT),
        (reply(status=429, Retry_After="50"), Failure.OTHER),
        (stream(b" ", 0.05), Failure.TIMEOUT),
        (stream(b"yes" + b" " * 500_000, 0), Failure.OTHER),
    ],
)
def test_a_slow_or_endless_reply_fails_only_its_own_call(ask, site, trouble, cause):
    site.replies = [trouble, reply("no")]
    first, second = ask(Http(site.url), (0, 0), (1, 1), timeout=0.6)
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
    assert oracle.format_1_id[:-8] == f"{site.url}?v=2&api_key=***&access=#"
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


def test_what_selects_a_test_changes_the_id_and_a_new_token_does_not():
    url = "http://host/test"
    different = [
        *(Http(f"{url}?config_key={level}") for level in ("loose", "strict")),
        *(Http(url, {"X-Model": level}) for level in ("loose", "strict")),
        *(Http(url, reply=path) for path in ("a", "b")),
        *(Http(url, body=[level, "{x}"]) for level in ("loose", "strict")),
        Http(url),
    ]
    assert len({oracle.oracle_id for oracle in different}) == len(different)
    assert Http(url, {"Authorization": "a", "X-Api-Key": "b"}).oracle_id == url


def tensor(name, data):
    return {"name": name, "shape": [1, len(data)], "datatype": "FP32", "data": data}


@pytest.mark.parametrize(
    ("body", "sent", "answered", "path"),
    [
        pytest.param(
            '{"dataframe_split": {"columns": {names}, "data": [{values}]}}',
            {"dataframe_split": {"columns": ["x", "y"], "data": [[0.5, 2]]}},
            {"predictions": [0.75]},
            "predictions",
            id="MLflow",
        ),
        pytest.param(
            {"dataframe_records": ["{point}"]},
            {"dataframe_records": [{"x": 0.5, "y": 2}]},
            {"predictions": [{"risk": 0.75, "note": "high"}]},
            "predictions.0",
            id="MLflow with a frame",
        ),
        pytest.param(
            {"inputs": [tensor("input0", ["{x}", "{y}"])]},
            {"inputs": [tensor("input0", [0.5, 2])]},
            {"model_name": "m", "outputs": [tensor("label", [1]), tensor("p", [0.25, 0.75])]},
            {"risk": "outputs.p.data.1", "label": "$.outputs[0].data"},
            id="KServe",
        ),
        pytest.param(
            '{"instances": [[{x}, {y}]]}',
            {"instances": [[0.5, 2]]},
            {"predictions": [[0.75]]},
            "predictions",
            id="TensorFlow Serving",
        ),
        pytest.param(
            '{"examples": [{point}]}',
            {"examples": [{"x": 0.5, "y": 2}]},
            {"results": [[["good", 0.25], ["bad", 0.75]]]},
            "risk=results.0.bad",
            id="TensorFlow Serving's classify",
        ),
    ],
)
def test_model_servers(ask, site, body, sent, answered, path):
    site.replies = [reply(json.dumps(answered)), reply('{"error": "no such model"}')]
    outcomes = ask(Http(site.url, body=body, reply=path), *[(0.5, 2)] * 2, passes="risk == 0.75")
    assert json.loads(site.seen[0][3]) == sent
    assert [o.answer for o in outcomes] == [YES, FAILED] and "no such model" in outcomes[1].detail


def test_an_answer_beside_measurements(ask, site):
    site.replies = [reply('{"answer": "yes", "cached": false, "ms": 7}')]
    cases = {None: YES, "ms<5": NO, "ms<9": YES}
    assert {p: ask(Http(site.url), (0, 0), passes=p)[0].answer for p in cases} == cases


def test_text_stays_text(ask, site):
    site.replies, odd = [reply("yes")], '../a b"&{x}\\'
    oracle = Http(site.url + "/{the city}?x={x}", body='{"a": {the city}, "b": "in {the city}"}')
    ask(oracle, (0, 0.5), (1, 0), columns=Columns((Levels("the city", [odd, ".."]), Number("x"))))
    assert site.seen[0][1] == "/test/..%2Fa%20b%22%26%7Bx%7D%5C?x=0.5"
    assert site.seen[1][1] == "/test/%2E%2E?x=0.0"
    assert json.loads(site.seen[0][3]) == {"a": odd, "b": f"in {odd}"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"body": "[{x}, {z}]"}, "holds {z}"),
        ({"body": '[{x}, "{z}"]'}, "holds {z}"),
        ({"body": "x={x}"}, "must be JSON"),
        ({"body": {"a": 1}}, "no placeholder"),
        ({"reply": "a,b"}, "must be a path"),
        ({"reply": 0}, "must be a path"),
    ],
)
def test_a_bad_template_is_refused_before_any_call(ask, site, options, cause):
    with pytest.raises(InputError, match=cause):
        ask(Http(site.url, **options))


def test_the_budget_holds_for_requests_and_passing_trouble_leaves_no_row_unknown(site):
    site.replies = [reply(status=504)]
    with pytest.raises(askless.OracleFailed, match="504"):
        askless.label(np.eye(9), Http(site.url), assume="halfspace", budget=4)
    assert len(site.seen) == 4
    site.seen, site.replies = [], [reply(status=502), hang_up, reply("yes")]
    labels = askless.label(np.eye(1), Http(site.url), assume="halfspace", audit=0)
    assert labels.yes.all() and labels.calls == len(site.seen) == 3
