"""An oracle that is a program, run once for each point."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Literal

from askless.answers import VALUE, Answer, Failure, Outcome
from askless.errors import InputError
from askless.oracles import credentials, versions
from askless.oracles.child import OPEN_FILES, Child, Slot, require_posix
from askless.oracles.protocol import REPLY_LIMIT, Caller, CallFailed, Oracle, PointCaller, Terms
from askless.oracles.replies import read_reply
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
_CANNOT_TEST = 125  # as in `git bisect run`

NoCode = int | Literal["any"] | None


class Program(Oracle):
    """An oracle that is named by its command line."""

    open_files = OPEN_FILES

    def __init__(self, command: Template) -> None:
        self._text = as_text(command)
        self.oracle_id = credentials.concealed_id(self._text)
        self.format_1_id = credentials.format_1_id(self._text)

    def version(self) -> str:
        return versions.of_command(self._text)


class Command(Program):
    """A program that gets a point through {column} placeholders and as JSON on standard input.

    Its last line of output is the answer. With `no_code`, exit code 0 is yes and `no_code` is no.
    A run in which every answer is such a no with error output stops, unless `trust_no_code`.
    With `no_code="any"`, output is ignored, 125 is a skip, and any other error or signal is a no.
    """

    def __init__(
        self, template: Template, no_code: NoCode = None, *, trust_no_code: bool = False
    ) -> None:
        if isinstance(no_code, bool) or no_code not in (None, "any", *range(1, 256)):
            raise InputError(f"no_code={no_code!r} is not an exit code from 1 to 255 (0 means yes)")
        super().__init__(template)
        self._no_code = no_code
        self.noes_may_be_errors = no_code is not None and not trust_no_code

    def check(self, terms: Terms) -> None:
        require_posix("a command")
        Placeholders(self._text, terms.columns).check()

    def caller(self, terms: Terms) -> Caller:
        return _CommandCaller(self._text, self._no_code, self.noes_may_be_errors, terms)


class _CommandCaller(PointCaller):
    def __init__(self, text: str, no_code: NoCode, keep_errors: bool, terms: Terms) -> None:
        self.secrets = credentials.secrets_in(text)
        self._placeholders = Placeholders(text, terms.columns)
        self._no_code, self._keep_errors, self._terms = no_code, keep_errors, terms
        self._slot = Slot()

    def ask(self, point: Floats) -> Outcome:
        with self._slot.use(), self._placeholders.arguments(point) as argv:
            child = self._slot.start(argv)
            child.send(self._terms.columns.json_line(point), last=True)
            child.wait(lambda: False, self._terms.timeout)
            self._slot.empty()
            if self._no_code == "any":
                return self._read_any_exit(child)
            if child.code:
                self._check_exit(child)
            elif self._no_code is None or self._terms.criteria.names:
                return self._read_output(child, point)
            return self._read_exit(child, point)

    def _check_exit(self, child: Child) -> None:
        if never_started(child):
            raise child.exit_failure(Failure.OTHER, ", and some of its code could not be loaded")
        if child.code != self._no_code:
            crashed = child.code not in _SHELL_CANNOT_RUN
            raise child.exit_failure(Failure.CRASH if crashed else Failure.OTHER)
        if _TRACEBACK.search(child.err):
            raise child.exit_failure(Failure.CRASH, " after a traceback, which is not a no")

    def _read_exit(self, child: Child, point: Floats) -> Outcome:
        """The exit code is the answer, unless the last line is another one."""
        answer, printed = Answer.NO if child.code else Answer.YES, self._verdict(child, point)
        if printed is Answer.SKIP:
            return Outcome(printed)
        if printed is not answer and printed is not Answer.FAILED:
            remark = f", which means {answer.value}, but its last line means {printed.value}"
            remedy = ": leave out no_code (--no-code), or silence that line"
            raise child.exit_failure(Failure.OTHER, remark + remedy)
        return self._no(child) if child.code else Outcome(Answer.YES)

    def _read_any_exit(self, child: Child) -> Outcome:
        if child.code in _SHELL_CANNOT_RUN:
            raise child.exit_failure(Failure.OTHER)
        if child.code == _CANNOT_TEST:
            return Outcome(Answer.SKIP)
        return self._no(child) if child.code else Outcome(Answer.YES)

    def _no(self, child: Child) -> Outcome:
        """Its error output is kept, in case this turns out to be how the program always fails."""
        doubtful = self._keep_errors and child.err.strip()
        return Outcome(
            Answer.NO, detail=child.exit_failure(Failure.OTHER).detail if doubtful else ""
        )

    def _verdict(self, child: Child, point: Floats) -> Answer:
        """What the last line says by itself. Under `passes`, 1 and 0 are only measurements."""
        with suppress(CallFailed):
            said = self._read_output(child, point)
            is_lone = set(said.measurements or ()) == {VALUE}
            if said.measurements is None or (is_lone and not self._terms.criteria.names):
                return said.answer
        return Answer.FAILED

    def _read_output(self, child: Child, point: Floats) -> Outcome:
        output = child.out.rstrip()
        if not output:
            raise child.failure(
                Failure.OTHER,
                "the command printed no answer: print yes, no or its measurements as the last "
                "line, or give no_code (--no-code) if its exit code is the answer",
            )
        # JSON that is spread over several lines ends with a brace alone.
        start = output.rfind(b"\n{") if output.endswith(b"\n}") else _last_break(output)
        if start < 0 and len(child.out) >= REPLY_LIMIT:
            raise child.failure(Failure.OTHER, "the command's last line is longer than 1 MB")
        try:
            return read_reply(output[start + 1 :], point, self._terms)
        except CallFailed as error:
            raise child.failure(Failure.OTHER, error.detail) from None

    def close(self) -> None:
        self._slot.close()


def never_started(child: Child) -> bool:
    """Whether a child that exited in error lacked some of its own code."""
    return any(_NEVER_STARTED.search(output) for output in (child.err, child.out))


def _last_break(output: bytearray) -> int:
    return max(output.rfind(b"\n"), output.rfind(b"\r"))
