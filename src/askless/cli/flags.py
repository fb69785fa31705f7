"""The flags that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click
from click import option

from askless.cli import console

Decorator = Callable[[Any], Any]
FILE = click.Path(allow_dash=True, readable=False)  # for completion; the reader names any trouble


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def output(help: str, default: str | None = None) -> Decorator:
    return option("-o", "--output", type=FILE, default=default, show_default=True, help=help)


quiet = option(
    "-q",
    "--quiet",
    is_flag=True,
    expose_value=False,
    callback=lambda _context, _flag, value: console.set_quiet(value),
    help="Print nothing but results and errors.",
)
summary = together(
    option("--json", "as_json", is_flag=True, help="Print the summary as JSON, alone."), quiet
)

assumption = together(
    option(
        "--assume",
        required=True,
        multiple=True,
        metavar="A",
        help="halfspace, convex or monotone, joined by & (both hold) or | (one holds); none, to "
        "estimate; or CRITERION=A, once for each.",
    ),
    option("--up", multiple=True, metavar="A,B", help="Monotone: more of these never hurts."),
    option("--down", multiple=True, metavar="A,B", help="Monotone: more of these never helps."),
)

space = together(
    option(
        "--bounds",
        multiple=True,
        metavar="A=LOW:HIGH",
        help="Where the oracle may be asked; LOW:HIGH for all columns [the box of the data].",
    ),
    option("--steps", multiple=True, metavar="A=STEP", help="The grid of made-up points."),
    option("--margin", multiple=True, metavar="A=SIZE", help="How far a value may be misread."),
)

study = together(
    option("--passes", metavar="TEST", help="For numbers: '<=4', or 'yield>=0.9,impurity<=0.04'."),
    option("--budget", type=int, metavar="N", help="The most calls in this run."),
    option("--max-error", type=float, metavar="P", help="The share of errors to rule out [0.01]."),
    option("--audit", type=int, metavar="N", help="Spend this many calls on the audit instead."),
    option("--delta", type=float, metavar="P", help="The chance that a bound fails [0.05]."),
    option("--journal", type=FILE, help="Keeps every answer, and resumes [OUTPUT.journal]."),
    option("--oracle-id", metavar="NAME", help="Names the oracle, and vouches it is unchanged."),
    option("--known", type=FILE, help="A table of earlier results, with an answer column."),
    option("--seed", type=int, metavar="N", help="The same seed gives the same questions [0]."),
)
