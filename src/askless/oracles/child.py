"""A child process that can be read without blocking and ended with all its descendants."""

from __future__ import annotations

import array
import errno
import math
import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress

from askless.answers import Failure
from askless.errors import InputError
from askless.oracles.protocol import DETAIL_LIMIT, REPLY_LIMIT, CallFailed

# Time for a long-lived process to start, on top of the time-out. Errs toward waiting.
START_SECONDS = 60.0
# Time between SIGTERM, which wrappers such as srun and docker pass on, and SIGKILL.
GRACE_SECONDS = 0.5
# Time for output to arrive after the exit, as through `tee`. Errs toward reading the last line.
_LINGER_SECONDS = 1.0
_FIRST_TICK, _LAST_TICK = 0.001, 0.05
# A call may print 64 MB and 64 kB more each second: a long log passes, a print loop does not.
_OUTPUT_LIMIT, _OUTPUT_PER_SECOND = 64 << 20, 64 << 10
# The tail that is shown starts at a line or word: half a credential could not be masked.
_TAIL_BYTES = DETAIL_LIMIT * 3 // 4
MORE_FILES = "use fewer workers, or raise the limit on open files with ulimit -n"
OPEN_FILES = 5  # both ends of a child's input, its two outputs and its guard's input
# The guard's input closes when this process dies, even by SIGKILL, and it then ends the group.
# It starts first and is then told the group, so a command is unguarded for an instant only.
_GUARD = ("/bin/sh", "-c", 'read group && { read line; kill -s KILL -- "-$group"; }')


def require_posix(what: str) -> None:
    if os.name != "posix":
        raise InputError(f"{what} needs process groups: use Linux, macOS or WSL")


class Child:
    """A process in a session of its own. `out` and `err` hold the tails of what it has printed."""

    def __init__(
        self, argv: Sequence[str], env: Mapping[str, str] | None = None, keep: int = REPLY_LIMIT
    ) -> None:
        self.out, self.err = bytearray(), bytearray()
        self._keep = keep
        self._unsent = memoryview(b"")
        self._last_input = False
        self._exited_at = math.inf
        self._ending = threading.Lock()
        self._ended = False
        # Our copy of the reading end shows how much is unread, and rules out SIGPIPE.
        reading, writing = os.pipe()
        os.set_blocking(writing, False)
        self._unread, self._stdin = open(reading, "rb", 0), open(writing, "wb", 0)  # noqa: SIM115
        pipe, null = subprocess.PIPE, subprocess.DEVNULL
        with ExitStack() as undo:
            undo.callback(self._unread.close)
            undo.callback(self._stdin.close)
            self._guard = subprocess.Popen(
                _GUARD, bufsize=0, stdin=pipe, stdout=null, stderr=null, start_new_session=True
            )
            undo.callback(self._guard.communicate)
            self._process = subprocess.Popen(
                argv, stdin=reading, stdout=pipe, stderr=pipe, env=env, start_new_session=True
            )
            undo.callback(self._signal_group, signal.SIGKILL)
            assert self._guard.stdin
            self._guard.stdin.write(b"%d\n" % self._process.pid)
            undo.pop_all()
        assert self._process.stdout and self._process.stderr
        self._selector = selectors.PollSelector()
        self._selector.register(self._process.stdout, selectors.EVENT_READ, self.out)
        self._selector.register(self._process.stderr, selectors.EVENT_READ, self.err)

    @property
    def code(self) -> int | None:
        """The exit code, minus the signal's number if one ended it, or None while it runs."""
        return self._process.poll()

    def send(self, data: bytes, *, last: bool = False) -> None:
        """Write what fits now; `wait` writes the rest. `last` then closes the child's input."""
        self._unsent, self._last_input = memoryview(bytes(self._unsent) + data), last
        self._write()

    def has_read_all(self) -> bool:
        import fcntl
        import termios

        count = array.array("i", [0])
        fcntl.ioctl(self._unread, termios.FIONREAD, count)
        return not self._unsent and not count[0]

    def wait(self, done: Callable[[], bool], timeout: float | None) -> bool:
        """Exchange data until `done()`, and return True, or the child's end, and return False.

        All that the child printed before `done()` came true has been read by then.
        """
        start, printed, tick = time.monotonic(), 0, _FIRST_TICK
        while True:
            self._write()
            finished, running = done(), self.code is None
            printed += (count := self._read(0 if finished else tick))
            now = time.monotonic()
            if finished and not count:
                return True
            if not running:
                self._exited_at = min(self._exited_at, now)
                if not self._selector.get_map() or now > self._exited_at + _LINGER_SECONDS:
                    return done()
            if printed > _OUTPUT_LIMIT + _OUTPUT_PER_SECOND * (now - start):
                raise self.failure(Failure.OTHER, f"cut off after printing {printed >> 20} MB")
            if timeout is not None and now > start + timeout and self.code is None and not done():
                raise self.failure(Failure.TIMEOUT, f"no answer within {timeout:g} s")
            tick = _FIRST_TICK if count else min(2 * tick, _LAST_TICK)

    def wait_to_start(self, started: Callable[[], bool], timeout: float | None) -> None:
        """Like `wait`. No failure here is about a point, so none may be declared a no."""
        try:
            if not self.wait(started, timeout and timeout + START_SECONDS):
                raise self.exit_failure(Failure.OTHER)
        except CallFailed as error:
            raise CallFailed(Failure.OTHER, f"the oracle did not start: {error.detail}") from None

    def failure(self, cause: Failure, what: str) -> CallFailed:
        """What happened, and the tail of the child's error output, or else of its output."""
        tail = self.err.strip() or self.out
        if len(tail) > _TAIL_BYTES:
            tail = tail[-_TAIL_BYTES:].partition(b"\n")[2] or tail[-_TAIL_BYTES:].partition(b" ")[2]
        return CallFailed(cause, f"{what}\n{tail.decode(errors='replace')}")

    def exit_failure(self, cause: Failure, remark: str = "") -> CallFailed:
        code = self.code or 0
        how = f"killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return self.failure(cause, how + remark)

    def end(self) -> None:
        """End the child and its descendants. Any thread may do so, more than once."""
        with self._ending:
            if self._ended:
                return
            try:
                if self.code is None:
                    self._end_tree()
            finally:
                self._signal_group(signal.SIGKILL)
                self._guard.kill()
                self._guard.communicate()
                self._process.wait()
                self._ended = True

    def close(self) -> None:
        """End the child and free its pipes. No other thread may be waiting on it."""
        self.end()
        self._selector.close()
        for file in (self._stdin, self._unread, self._process.stdout, self._process.stderr):
            assert file
            file.close()

    def _end_tree(self) -> None:
        """Some descendants leave the group: `timeout` and `mpirun` start groups of their own."""
        import psutil

        descendants = []
        with suppress(psutil.Error):
            descendants = psutil.Process(self._process.pid).children(recursive=True)
        try:
            self._signal_group(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(GRACE_SECONDS)
        finally:
            for descendant in descendants:
                with suppress(psutil.Error):
                    descendant.kill()

    def _signal_group(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)

    def _write(self) -> None:
        if self._unsent:
            self._unsent = self._unsent[self._stdin.write(self._unsent) or 0 :]
        if self._last_input and not self._unsent:
            self._stdin.close()

    def _read(self, seconds: float) -> int:
        """Wait for output or for room to write. Return the number of bytes read."""
        if sending := bool(self._unsent):
            self._selector.register(self._stdin, selectors.EVENT_WRITE)
        ready = self._selector.select(seconds)
        if sending:
            self._selector.unregister(self._stdin)
        count = 0
        for key, _ in ready:
            if key.data is None:
                continue
            if not (chunk := os.read(key.fd, 1 << 16)):
                self._selector.unregister(key.fileobj)
            key.data.extend(chunk)
            del key.data[: -self._keep if key.data is self.out else -REPLY_LIMIT]
            count += len(chunk)
        return count


class Slot:
    """Holds a caller's child, so that another thread can end it at any moment."""

    def __init__(self, keep: int = REPLY_LIMIT) -> None:
        self.child: Child | None = None
        self._keep = keep
        self._closed = False
        self._starting = threading.Lock()
        self._in_use = threading.RLock()

    @contextmanager
    def use(self) -> Iterator[None]:
        """Around a call. After any failure the child is ended, so that no late reply is read."""
        with self._in_use:
            try:
                yield
            except BaseException as error:
                self.empty()
                if self._closed and isinstance(error, CallFailed):
                    raise _stopped() from None  # our own signal is no crash of the oracle
                raise
            if self._closed:
                raise _stopped()  # nor is what it said on getting that signal an answer

    def start(self, argv: Sequence[str], env: Mapping[str, str] | None = None) -> Child:
        self.empty()
        with self._starting:
            if self._closed:
                raise _stopped()
            try:
                self.child = Child(argv, env, self._keep)
            except OSError as error:
                remedy = f": {MORE_FILES}" if error.errno == errno.EMFILE else ""
                detail = f"the oracle did not start: {error}{remedy}"
                raise CallFailed(Failure.OTHER, detail) from error
            return self.child

    def empty(self) -> None:
        if self.child is not None:
            self.child.close()
            self.child = None

    def close(self, *, gently: bool = False) -> None:
        """End the child. `gently` first gives an idle one the end of its input, and a moment."""
        with self._starting:
            self._closed = True
            child = self.child
        if gently and child and self._in_use.acquire(blocking=False):
            try:
                with suppress(CallFailed):
                    if self.child:
                        child.send(b"", last=True)
                        child.wait(lambda: False, GRACE_SECONDS)
            finally:
                self._in_use.release()
        if child:
            child.end()
        with self._in_use:
            self.empty()


def _stopped() -> CallFailed:
    return CallFailed(Failure.OTHER, "the run stopped during this call")
