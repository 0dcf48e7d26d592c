"""The processes that run processors. Each is kept for the next call, unless it has failed."""

import atexit
import os
import pickle
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any

from tuner.audio.processors import worker
from tuner.errors import ProcessorError

_KEPT = 2
"""A pair's options are rendered on two threads."""
_POLL_S = 0.05
_PATIENCE_S = 0.5
"""After Stop, a processor has this long to finish."""
_MOST_SAID = 200


class _Process:
    def __init__(self, digest: str, folder: Path) -> None:
        self.key = digest, folder
        self._last_line = b""
        self.popen = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env={"OPENBLAS_NUM_THREADS": "1"} | dict(os.environ),
            start_new_session=True,
        )
        self._reader = Thread(target=self._read_what_is_printed, daemon=True)
        self._reader.start()

    def exchange(self, request: object, replies: SimpleQueue[tuple[str, Any]]) -> None:
        assert self.popen.stdin
        assert self.popen.stdout
        self._last_line = b""
        try:
            pickle.dump(request, self.popen.stdin)
            self.popen.stdin.flush()
            replies.put(pickle.load(self.popen.stdout))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            replies.put(("crashed", None))

    def end(self) -> str:
        """End the process, and give the last line that it printed."""
        if self.popen.returncode is None:
            worker.end_with_children(self.popen.pid)
        self.popen.wait()
        self._reader.join(_PATIENCE_S)
        for pipe in filter(None, (self.popen.stdin, self.popen.stdout)):
            with suppress(OSError):
                pipe.close()
        return self._last_line.decode(errors="replace")

    def _read_what_is_printed(self) -> None:
        assert self.popen.stderr
        with self.popen.stderr as printed:
            while line := printed.readline(2**16):
                self._last_line = line.strip() or self._last_line


class Pool:
    def __init__(self) -> None:
        self._lock = Lock()
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        self._stops_s: deque[float] = deque()

    def run(self, digest: str, folder: Path, limit_s: float, *request: object) -> Any:
        """Give a worker's reply. A ``ProcessorError`` says what the processor did instead."""
        process, fault = self._taken(digest, folder), "was interrupted"
        replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        try:
            Thread(
                target=process.exchange, args=((limit_s, *request), replies), daemon=True
            ).start()
            fault, reply = self._awaited(replies, limit_s)
        finally:
            said = self._released(process, keep=not fault)
        if fault:
            cause = " ".join(fault.split())[:_MOST_SAID]
            raise ProcessorError(cause + f" (it last printed “{said[:_MOST_SAID]}”)" * bool(said))
        return reply

    def begin_stop(self) -> None:
        """Give up on any call that does not finish promptly, until ``end_stop``."""
        with self._lock:
            self._stops_s.append(time.monotonic())

    def end_stop(self) -> None:
        with self._lock:
            self._stops_s.popleft()

    def close(self) -> None:
        """End every process. A later call starts another."""
        with self._lock:
            idle, self._idle = self._idle, []
            for process in self._busy:
                worker.end_with_children(process.popen.pid)
        for process in idle:
            process.end()

    def _awaited(self, replies: SimpleQueue[tuple[str, Any]], limit_s: float) -> tuple[str, Any]:
        deadline_s = time.monotonic() + limit_s
        while time.monotonic() < deadline_s:
            with self._lock:
                if self._stops_s and time.monotonic() > self._stops_s[0] + _PATIENCE_S:
                    return "was stopped before it had finished", None
            with suppress(Empty):
                return replies.get(timeout=_POLL_S)
        return f"did not finish within its time limit of {limit_s:.3g} s", None

    def _taken(self, digest: str, folder: Path) -> _Process:
        with self._lock:
            fitting = [each for each in self._idle if each.key == (digest, folder)]
            if fitting:
                self._idle.remove(process := fitting[-1])
            else:
                try:
                    process = _Process(digest, folder)
                except OSError as error:
                    raise ProcessorError(f"could not be started ({error.strerror})") from error
            self._busy.add(process)
        return process

    def _released(self, process: _Process, keep: bool) -> str:
        with self._lock:
            self._busy.remove(process)
            if keep:
                self._idle.append(process)
                if len(self._idle) <= _KEPT:
                    return ""
                process = self._idle.pop(0)
        return process.end()


POOL = Pool()
atexit.register(POOL.close)
