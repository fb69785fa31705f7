"""Pickling an oracle for a process that has none of this one's modules loaded."""

from __future__ import annotations

import io
import sys
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle


def dumps(thing: object) -> bytes:
    file = io.BytesIO()
    _Pickler(file).dump(thing)
    return file.getvalue()


class _Pickler(cloudpickle.Pickler):
    """Also sends code whole when its module was loaded from a path, as plug-ins and tests are.

    cloudpickle would send only its name, which no other process could import.
    """

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, FunctionType | type):
            module = sys.modules.get(thing.__module__)
            if module is not None and not _is_importable(module):
                cloudpickle.register_pickle_by_value(module)
        return super().reducer_override(thing)


def _is_importable(module: ModuleType) -> bool:
    package = module.__name__.partition(".")[0]
    file = getattr(module, "__file__", None) or ""
    if package == "__main__" or package in sys.stdlib_module_names or not file.endswith(".py"):
        return True
    for finder in sys.meta_path:  # importlib's own find_spec would answer from sys.modules
        if spec := finder.find_spec(package, None):
            places = spec.submodule_search_locations or [spec.origin or ""]
            return any(Path(file).resolve().is_relative_to(Path(at).resolve()) for at in places)
    return False
