"""The command line. Nothing else in askless prints or exits."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import click

from askless.cli import console
from askless.cli.commands import askless
from askless.errors import AsklessError, AssumptionViolated, InputError, OracleFailed
from askless.signals import ending_like_ctrl_c

_EXIT_CODES = {InputError: 2, OracleFailed: 4, AssumptionViolated: 3}  # a flaky oracle is both
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        with console.logging_to_stderr(), ending_like_ctrl_c():
            words = list(sys.argv[1:] if arguments is None else arguments)
            code = askless.main(arguments, prog_name="askless", standalone_mode=False, obj=words)
    except click.ClickException as error:
        error.show()
        code = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        console.error("interrupted. Every answer so far is kept, and the same command resumes.")
        code = _INTERRUPTED
    except AsklessError as error:
        console.error(str(error))
        code = next(code for kind, code in _EXIT_CODES.items() if isinstance(error, kind))
    sys.exit(code or 0)
