"""An oracle that is a program, run once for each point."""

from __future__ import annotations

import re

from askless.answers import Answer, Failure
from askless.arguments import Arguments
from askless.errors import InputError
from askless.oracles import versions
from askless.oracles.child import Child, Slot, require_posix
from askless.oracles.credentials import Secrets, masked
from askless.oracles.protocol import REPLY_LIMIT, Caller, Oracle, PointCaller
from askless.oracles.template import Placeholders, Template, as_text
from askless.points import Floats

# Interpreters exit with 1 when a script dies, which is also the usual code for no. Both patterns
# err toward a failure, which costs a call, and away from a wrong no.
_NEVER_STARTED = re.compile(
    rb"^(?:ModuleNotFound|Import|Syntax|Indentation|Tab)Error\b|: No module named "
    rb"|: can't open file |^Error: (?:Cannot find module|Could not find or load main class)"
    rb"|^Error: Unable to access jarfile|^Can't locate \S+ in @INC|\(LoadError\)$"
    rb"|error while loading shared libraries|there is no package called"
    rb"|: command not found$|: \d+: \S+: not found$|: unbound variable$|: \d+: Syntax error: "
    rb"|: line \d+: (?:syntax error|\S+: No such file or directory$)",
    re.MULTILINE,
)
_TRACEBACK = re.compile(
    rb"Traceback \(most recent call last\):|^Fatal Python error"  # Python
    rb"|^Exception in thread |^[ \t]+at .*:\d+\)?$"  # Java, JavaScript
    rb"|^Execution halted|^ERROR: LoadError|^Stacktrace:|^stack traceback:"  # R, Julia, Lua
    rb"|^\S+:\d+:in [`']| at \S+ line \d+\.$"  # Ruby, Perl
    rb"|^goroutine \d+ \[|^thread '.*panicked at",  # Go, Rust
    re.MULTILINE,
)
_SHELL_CANNOT_RUN = (126, 127)


class Command(Oracle):
    """A program that gets a point through {column} placeholders and as JSON on standard input.

    Its last line of output is the answer. With `no_code`, exit code 0 is yes and `no_code` is no.
    """

    def __init__(self, template: Template, no_code: int | None = None) -> None:
        if no_code is not None and (isinstance(no_code, bool) or no_code not in range(1, 256)):
            raise InputError(f"no_code={no_code!r} is not an exit code from 1 to 255 (0 means yes)")
        self._text = as_text(template)
        self._no_code = no_code
        self.oracle_id = masked(self._text)

    def version(self) -> str:
        return versions.of_command(self._text)

    def check(self, arguments: Arguments) -> None:
        require_posix("a command")
        Placeholders(self._text, arguments.columns)

    def caller(self, arguments: Arguments, timeout: float | None) -> Caller:
        return _CommandCaller(self._text, self._no_code, arguments, timeout)


class _CommandCaller(PointCaller):
    def __init__(
        self, text: str, no_code: int | None, arguments: Arguments, timeout: float | None
    ) -> None:
        self._placeholders = Placeholders(text, arguments.columns)
        self._secrets = Secrets(text)
        self._no_code = no_code
        self._arguments = arguments
        self._timeout = timeout
        self._slot = Slot()

    def ask(self, point: Floats) -> Answer:
        with self._slot.use():
            child = self._slot.start(self._placeholders.fill(self._arguments.values(point)))
            child.send(self._arguments.json_line(point), last=True)
            child.wait(lambda: False, self._timeout)
            self._slot.empty()
            if child.code:
                return self._read_exit(child)
            return _read_last_line(child) if self._no_code is None else Answer.YES

    def _read_exit(self, child: Child) -> Answer:
        if never_started(child):
            raise child.exit_failure(Failure.OTHER, ", and some of its code could not be loaded")
        if child.code == self._no_code:
            if _TRACEBACK.search(child.err):
                raise child.exit_failure(Failure.CRASH, " after a traceback, which is not a no")
            return Answer.NO
        crashed = child.code not in _SHELL_CANNOT_RUN
        raise child.exit_failure(Failure.CRASH if crashed else Failure.OTHER)

    def scrub(self, detail: str) -> str:
        return self._secrets.scrub(detail)

    def close(self) -> None:
        self._slot.close()


def never_started(child: Child) -> bool:
    """Whether a child that exited in error lacked some of its own code."""
    return any(_NEVER_STARTED.search(output) for output in (child.err, child.out))


def _read_last_line(child: Child) -> Answer:
    lines = child.out.rstrip().splitlines()
    if not lines:
        raise child.failure(
            Failure.OTHER,
            "the command printed no answer: print yes or no as the last line, or give no_code "
            "(--no-code) if its exit code is the answer",
        )
    if len(lines) == 1 and len(child.out) >= REPLY_LIMIT:
        raise child.failure(Failure.OTHER, "the command's last line is longer than 1 MB")
    line = lines[-1].decode(errors="replace")
    if (answer := Answer.of_text(line)) is Answer.FAILED:
        raise child.failure(Failure.OTHER, f"the last line is not yes, no or skip: {line}")
    return answer
