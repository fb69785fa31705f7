"""The flags that name an oracle and say where its calls run."""

from __future__ import annotations

import os
import string
import sys
from typing import TYPE_CHECKING, Any

import click
from click import option

from askless.cli.flags import together
from askless.errors import InputError

if TYPE_CHECKING:
    from askless.oracles import Oracle

ORACLES = ("python", "command", "server", "url", "prompt")
_NEEDS = {
    "no_code": "command",
    "trust_no_code": "no_code",
    "header": "url",
    "body": "url",
    "reply": "url",
    "vectorized": "python",
}

oracle = together(
    option("--python", metavar="FILE.py:FUNCTION", help="Oracle: a function of a dict."),
    option("--command", metavar="TEMPLATE", help="Oracle: a command with {column} placeholders."),
    option("--server", metavar="COMMAND", help="Oracle: a program that answers line by line."),
    option("--url", metavar="URL", help="Oracle: an HTTP endpoint that takes JSON."),
    option("--prompt", is_flag=True, help="Oracle: you, at the terminal."),
    option("--no-code", type=int, metavar="N", help="With --command: exit 0 is yes, N is no."),
    option(
        "--trust-no-code", is_flag=True, help="Noes that write errors are real, even with no yes."
    ),
    option(
        "--header", multiple=True, metavar="'NAME: VALUE'", help="With --url; reads $VARIABLES."
    ),
    option("--body", metavar="JSON", help="With --url: the request, with {column} placeholders."),
    option("--reply", metavar="PATH", help="With --url: where the value is, as in predictions.0."),
    option("--vectorized", is_flag=True, help="With --python: it takes --workers points at once."),
    option("--workers", type=int, default=1, metavar="N", help="Calls in flight at once."),
    option("--processes", is_flag=True, help="Run a Python oracle in processes, not threads."),
    option("--dask", metavar="ADDRESS", help="Run calls on this Dask scheduler."),
    option("--timeout", type=float, metavar="SECONDS", help="End a call that takes longer."),
    option("--retries", type=int, metavar="N", help="Try a failed call again [0]."),
    option("--timeout-means-no", is_flag=True, help="Count a time-out as a no."),
    option("--crash-means-no", is_flag=True, help="Count a crash as a no."),
    option("--noise", type=float, metavar="P", help="The share of answers flipped at random."),
)


def take_oracle(given: dict[str, Any], instead: str, needed: bool = True) -> Oracle | None:
    """The one oracle that the flags name. `instead` is the flag that does without one."""
    from askless import oracles  # here, so that --help does not wait for NumPy

    flags = {name: given.pop(name) for name in (*ORACLES, *_NEEDS)}
    used = {name for name, value in flags.items() if value or (value == 0 and value is not False)}
    if len(used & set(ORACLES)) != needed:
        choices = ", ".join(f"--{name}" for name in ORACLES)
        raise InputError(f"give exactly one of {choices} and {instead}")
    for name in used & set(_NEEDS):
        if _NEEDS[name] not in used:
            raise InputError(f"--{name} goes with --{_NEEDS[name]}".replace("_", "-"))
    if "python" in used:
        function = oracles.load_function(flags["python"])
        return oracles.Vectorized(function) if flags["vectorized"] else function
    if "command" in used:
        return oracles.Command(
            flags["command"], flags["no_code"], trust_no_code=flags["trust_no_code"]
        )
    if "server" in used:
        return oracles.Server(flags["server"])
    if "url" in used:
        headers = dict(map(_header, flags["header"]))
        return oracles.Http(flags["url"], headers, body=flags["body"], reply=flags["reply"])
    return oracles.Person(_prompt) if needed else None


def _header(text: str) -> tuple[str, str]:
    name, colon, value = text.partition(":")
    if not colon:  # the text is not shown, since it may be a credential
        raise InputError("--header must be written 'Name: value'")
    for variable in string.Template(value).get_identifiers():
        if variable not in os.environ:
            raise InputError(f"--header {name} uses ${variable}, which is not set")
    return name.strip(), string.Template(value).safe_substitute(os.environ).strip()


def _prompt(values: dict[str, Any], wanted: str) -> str:
    shown = ", ".join(f"{name} = {value}" for name, value in values.items())
    click.echo(f"{shown}\n  {wanted}? ", nl=False, err=True)
    line = sys.stdin.readline()
    if not line:
        raise KeyboardInterrupt
    return line
