"""A digest of an oracle's code. When it changes, stored answers are rechecked more thoroughly."""

from __future__ import annotations

import hashlib
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

# Other files that a command names are more likely to be its logs or outputs.
_SCRIPTS = (".sh", ".py", ".r", ".jl", ".m", ".js", ".pl", ".rb", ".awk", ".jar")


def of_function(function: Any) -> str:
    """Its instructions and constants, but not where it stands or how it is laid out."""
    code = getattr(function, "__code__", None)
    if code is None:
        return ""
    constants = [value for value in code.co_consts if isinstance(value, int | float | str)]
    return _digest(code.co_code + repr([constants, code.co_names]).encode())


def of_model(model: Any) -> str:
    """A linear model's weights. A pickle of any model would differ from process to process."""
    return _digest(repr([getattr(model, name, None) for name in ("coef_", "intercept_")]).encode())


def of_command(command: str) -> str:
    with suppress(ValueError):  # a command that cannot be split is refused before any call
        program, *arguments = shlex.split(command)
        return of_files(program, *(a for a in arguments if a.lower().endswith(_SCRIPTS)))
    return ""


def of_files(*paths: str) -> str:
    digests = []
    for path in paths:
        with suppress(OSError), Path(path).open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return _digest(b"".join(digests))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
