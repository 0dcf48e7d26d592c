import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tuner.audio.processors import worker
from tuner.audio.processors.pool import Pool


def test_two_workers_serve_every_call(tmp_path):
    """Each call waits until both have begun, so the first two need a process each."""
    (tmp_path / "own.py").write_text("""import os, time
def process():
    open(f"{os.getpid()}.pid", "w").close()
    while sum(name.endswith(".pid") for name in os.listdir()) < 2:
        time.sleep(0.01)
    return float(os.getpid())""")
    pool, request = Pool(), ({"own": tmp_path / "own.py"}, "process", ())
    with ThreadPoolExecutor(2) as threads:
        pids = set(threads.map(lambda _: int(pool.run("", tmp_path, 30, *request)), range(8)))
    pool.close()
    assert len(pids - {os.getpid()}) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="It watches through a named pipe")
def test_a_hung_command_ends_when_its_worker_loses_tuner(tmp_path):
    """A killed Tuner leaves the worker with closed pipes, and nothing else."""
    os.mkfifo(tmp_path / "held")
    hang = [sys.executable, "-S", "-c", "import time; held = open('held', 'w'); time.sleep(100)"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-P", worker.__file__], cwd=tmp_path, **pipes) as child:
        child.stdin.write(pickle.dumps((100, {}, "", hang)))
        child.stdin.flush()
        with (tmp_path / "held").open() as held:
            child.stdin.close()
            assert held.read() == ""  # This returns only once the command has ended.
        assert child.wait(30) != 0
