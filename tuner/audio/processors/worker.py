"""A program that runs a processor for Tuner, one request after another, until Tuner has gone.

It imports nothing of Tuner's, so that it starts quickly. Requests and replies are pickles on the
pipes that it was started with. Whatever the processor prints goes to standard error.
"""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from types import CodeType
from typing import IO, Any

_GRACE_S = 2


class _FromSource(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        """Compile the text that was agreed to, and never use a cached compilation."""
        return self.source_to_code(self.get_data(self.get_filename(fullname)), self.path)


class _LocalModules:
    """Finds the modules beside the processor that were agreed to, and no others there."""

    def __init__(self, paths: Mapping[str, Path]) -> None:
        self._paths = paths

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if (path := self._paths.get(name)) is None:
            return None
        if path.is_dir():  # As in any script, a plain folder gives way to an installed package.
            is_installed = name in sys.stdlib_module_names or PathFinder.find_spec(name)
            return (
                None
                if is_installed and "." not in name
                else ModuleSpec(name, None, is_package=True)
            )
        loader = _FromSource(name, str(path)) if path.suffix == ".py" else None
        spec = spec_from_file_location(name, path, loader=loader)
        if spec and spec.submodule_search_locations:
            spec.submodule_search_locations = []
        return spec


def end_with_children(pid: int) -> None:
    """End a worker, and every program that it has started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _loaded(modules: Mapping[str, Path], function: str) -> Callable[..., object]:
    """Import the first of the modules, and give its function."""
    finder, name = _LocalModules(modules), next(iter(modules))
    sys.meta_path.insert(0, finder)
    spec = finder.find_spec(name)
    assert spec
    assert spec.loader
    module = module_from_spec(spec)
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    found: Callable[..., object] = getattr(module, function)
    return found


def _run_command(arguments: list[str]) -> str:
    """Run a command, and say how it failed if it did."""
    environment = dict(os.environ)
    if getattr(sys, "frozen", False):  # The self-contained app's libraries suit no other program.
        environment["LD_LIBRARY_PATH"] = environment.get("LD_LIBRARY_PATH_ORIG", "")
    status = subprocess.run(arguments, env=environment).returncode
    return f"ended with status {status}" if status else ""


def _failure(error: Exception, modules: Mapping[str, Path]) -> str:
    own = {str(path) for path in modules.values()}
    frames = [each for each in traceback.extract_tb(error.__traceback__) if each.filename in own]
    place = f" at line {frames[-1].lineno} of {Path(frames[-1].filename).name}" if frames else ""
    return f"failed{place} with {type(error).__name__}: {error}"


def _listen(pipe: IO[bytes], requests: SimpleQueue[Any]) -> None:
    """Pass on each request. The pipe closes when Tuner ends, however that comes about."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        end_with_children(os.getpid())


def main() -> None:
    incoming, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)  # type: ignore[union-attr]
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    process = None
    while True:
        limit_s, modules, function, arguments = requests.get()
        # Compiled code that hangs can keep every Python thread waiting, but not this timer.
        faulthandler.dump_traceback_later(limit_s + _GRACE_S, exit=True)
        fault, sound = "", None
        try:
            if function:
                import numpy as np

                process = process or _loaded(modules, function)
                sound = np.asarray(process(*arguments))
                if sound.dtype.kind != "f":
                    fault, sound = "did not return an array of floating-point samples", None
            else:
                fault = _run_command(arguments)
        except Exception as error:
            fault = _failure(error, modules)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump((fault, sound), replies)
        replies.flush()


if __name__ == "__main__":
    main()
