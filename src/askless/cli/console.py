"""Results go to standard output; progress, notes and errors go to standard error."""

from __future__ import annotations

import io
import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

logger = logging.getLogger("askless")


def note(text: str) -> None:
    logger.info("%s", text)


def error(text: str) -> None:
    label = "askless:" if os.environ.get("NO_COLOR") else click.style("askless:", fg="red")
    click.echo(f"{label} {text}", err=True)


def summarise(
    text: str, facts: dict[str, Any], as_json: bool, output: str | None = None, result: bool = False
) -> None:
    """The closing summary. It makes way for an output of "-", and --quiet spares a `result`."""
    if as_json:
        click.echo(json.dumps(facts))
    elif result or not is_quiet():
        click.echo(text, err=output == "-")


def set_quiet(quiet: bool) -> None:
    logger.setLevel(logging.ERROR if quiet else logging.INFO)


def is_quiet() -> bool:
    return not logger.isEnabledFor(logging.INFO)


@contextmanager
def logging_to_stderr() -> Iterator[None]:
    """Also lets standard output, like standard error, escape what its encoding lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    handler, level = logging.StreamHandler(), logger.level
    logger.addHandler(handler)
    logger.propagate = False  # an oracle that sets up logging would print every note twice
    set_quiet(False)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = True


@contextmanager
def oracle_prints_to_stderr() -> Iterator[None]:
    """At the level of the file descriptor, since solvers print from C."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        if os.name == "posix":
            import ctypes

            ctypes.CDLL(None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)
