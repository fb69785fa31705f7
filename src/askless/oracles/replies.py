"""Reading the reply of a server or an HTTP endpoint."""

from __future__ import annotations

import json

from askless.answers import Answer, Failure
from askless.arguments import Values
from askless.oracles.protocol import REPLY_LIMIT, CallFailed


def read_reply(reply: bytes | bytearray, question: Values) -> Answer:
    """A word, JSON's true or false, or {"answer": either}, which may repeat the "point" asked."""
    if len(reply) >= REPLY_LIMIT:
        raise CallFailed(Failure.OTHER, "the reply is longer than 1 MB")
    text = reply.decode(errors="replace")
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = text
    if isinstance(value, dict):
        if value.get("point", question) != question:
            raise CallFailed(Failure.OTHER, f"the reply is about another point: {text}")
        value = value.get("answer")
    answer = Answer.of_text(value) if isinstance(value, str) else Answer.of(value)
    if answer is Answer.FAILED:
        raise CallFailed(Failure.OTHER, f'the reply is not yes, no or {{"answer": ...}}: {text}')
    return answer
